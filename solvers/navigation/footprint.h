/* A robot's outline in its own frame: a disc about the origin, or a polygon, convex or not. */
#pragma once

#include "solvers/geometry/vector2.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    FOOTPRINT_MAX_CORNERS = 64
};

typedef struct {
    size_t count; /* 0 for a disc */
    Vector2 corners[FOOTPRINT_MAX_CORNERS];
    Vector2 low, high; /* the box round it */
    double radius;     /* of the circle that it sweeps when turning on the spot */
    double half_width; /* of the lane that it needs when driving straight */
    double stride;     /* m of straight driving over which the outlines at both ends miss little */
} Footprint;

typedef struct {
    double gap;     /* m from the outline; negative inside */
    Vector2 normal; /* the unit vector along which the point would widen that gap */
} OutlineGap;

void footprint_of_disc(Footprint *footprint, double radius);

/* From 3 or more corners, in order either way round. False if edges cross or enclose no area. */
bool footprint_of_polygon(Footprint *footprint, const Vector2 *corners, size_t count);

/* Exact, for a point in the robot's frame. */
OutlineGap footprint_gap(const Footprint *footprint, Vector2 point);

/* The square of the distance from the box, which is never more than the gap, and much cheaper. */
static inline double footprint_box_squared(const Footprint *footprint, Vector2 point) {
    return square(point.x - clamp(point.x, footprint->low.x, footprint->high.x)) +
           square(point.y - clamp(point.y, footprint->low.y, footprint->high.y));
}

/* Whether a point lies so far inside that no sensor's noise explains it. */
static inline bool footprint_hides(const Footprint *footprint, Vector2 point) {
    return footprint_box_squared(footprint, point) == 0 &&
           footprint_gap(footprint, point).gap < -0.02;
}
