/* Where the person has walked and the robot has yet to: ground that is known to be free. */
#pragma once

#include "solvers/geometry/vector2.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    TRAIL_CAPACITY = 48
};

/* Oldest first. The person is a little past the last point. Start from zero. */
typedef struct {
    uint8_t count;
    Vector2 points[TRAIL_CAPACITY];
} Trail;

/* Adds the person's position, and cuts off any loop or dead end that it closes. A full trail gives
 * up the point that matters least to its shape. */
void trail_extend(Trail *trail, Vector2 person, Vector2 robot);

/* Drops what lies before the point that is nearest to the robot. */
void trail_advance(Trail *trail, Vector2 robot);

/* From a point to the trail, which ends at `person`. */
double trail_distance(const Trail *trail, Vector2 person, Vector2 point);

/* Whether the trail bends, shortly before `person`, enough to put a wall in the line of sight. */
bool trail_turns_corner(const Trail *trail, Vector2 person);

/* How far from the robot the trail, which ends at `person`, stays within `tolerance` of a straight
 * line; INFINITY if it does to its end or beyond `limit`. */
double trail_straight_length(const Trail *trail, Vector2 robot, Vector2 person, double tolerance,
                             double limit);

/* A place on the trail, which only moves on. Start from zero. */
typedef struct {
    int leg;
    double share;
} TrailCursor;

/* The first point from the cursor on that is `reach` or more from `from`. The last leg leads to
 * `person`, who is the answer if there is no such point. */
Vector2 trail_look_ahead(const Trail *trail, TrailCursor *cursor, Vector2 from, double reach,
                         Vector2 person);
