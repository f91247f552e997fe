#include "solvers/follow/trail.h"

#include <string.h>

#define SPACING 0.25

/* A shortcut must at least halve the way, which no right-angled corner does. It must also be too
 * short to hold a wall or a table: between two places where the person has been, or, since the
 * robot sees across that one, between them and the robot. */
#define SHORTCUT_GAIN 2
#define LONGEST_SHORTCUT 0.5
#define LONGEST_SEEN_SHORTCUT 1.0

#define CORNER_DEPTH 0.4 /* m from the line of sight */
#define CORNER_REACH 2.0 /* m from the person */

static Vector2 nearest_on_leg(Vector2 from, Vector2 to, Vector2 point) {
    Vector2 leg = vector2_subtract(to, from);
    double share = vector2_dot(vector2_subtract(point, from), leg) / vector2_squared(leg);
    return vector2_step(from, clamp(share, 0, 1), leg);
}

static double distance_to_leg(Vector2 from, Vector2 to, Vector2 point) {
    return vector2_distance(nearest_on_leg(from, to, point), point);
}

static void remove_points(Trail *trail, int first, int count) {
    trail->count = (uint8_t)(trail->count - count);
    memmove(trail->points + first, trail->points + first + count,
            (size_t)(trail->count - first) * sizeof(Vector2));
}

static void thin(Trail *trail) {
    const Vector2 *points = trail->points;
    int flattest = 1;
    double least = INFINITY;
    for (int i = 1; i + 1 < trail->count; i++) {
        double depth = distance_to_leg(points[i - 1], points[i + 1], points[i]);
        if (depth < least) {
            least = depth;
            flattest = i;
        }
    }
    remove_points(trail, flattest, 1);
}

static void cut_loop(Trail *trail, Vector2 person, Vector2 robot) {
    Vector2 later = person;
    double walked = 0;
    for (int i = trail->count; i-- > 0; later = trail->points[i]) {
        walked += vector2_distance(trail->points[i], later);
        double gap = vector2_distance(trail->points[i], person);
        if (gap < LONGEST_SHORTCUT && walked > SHORTCUT_GAIN * gap) {
            trail->count = (uint8_t)(i + 1);
            walked = gap;
        }
    }
    double range = vector2_distance(robot, person);
    if (range < LONGEST_SEEN_SHORTCUT &&
        walked + vector2_distance(robot, later) > SHORTCUT_GAIN * range)
        trail->count = 0;
}

void trail_extend(Trail *trail, Vector2 person, Vector2 robot) {
    cut_loop(trail, person, robot);
    if (trail->count && vector2_distance(trail->points[trail->count - 1], person) < SPACING)
        return;
    if (trail->count == TRAIL_CAPACITY)
        thin(trail);
    trail->points[trail->count++] = person;
}

void trail_advance(Trail *trail, Vector2 robot) {
    if (trail->count < 2)
        return;
    int leg = 0;
    Vector2 nearest = trail->points[0];
    for (int i = 0; i + 1 < trail->count; i++) {
        Vector2 point = nearest_on_leg(trail->points[i], trail->points[i + 1], robot);
        if (vector2_squared(vector2_subtract(point, robot)) <=
            vector2_squared(vector2_subtract(nearest, robot))) {
            nearest = point;
            leg = i;
        }
    }
    remove_points(trail, 0, leg);
    trail->points[0] = nearest;
}

double trail_distance(const Trail *trail, Vector2 person, Vector2 point) {
    double least = vector2_distance(person, point);
    for (int i = 0; i < trail->count; i++) {
        Vector2 next = i + 1 < trail->count ? trail->points[i + 1] : person;
        least = fmin(least, distance_to_leg(trail->points[i], next, point));
    }
    return least;
}

bool trail_turns_corner(const Trail *trail, Vector2 person) {
    for (const Vector2 *point = trail->points; point < trail->points + trail->count; point++)
        if (vector2_distance(*point, person) < CORNER_REACH &&
            distance_to_leg(trail->points[0], person, *point) > CORNER_DEPTH)
            return true;
    return false;
}

double trail_straight_length(const Trail *trail, Vector2 robot, Vector2 person, double tolerance,
                             double limit) {
    double length = 0;
    for (int end = 0; end <= trail->count && length < limit; end++) {
        Vector2 far = end < trail->count ? trail->points[end] : person;
        for (int i = 0; i < end; i++)
            if (distance_to_leg(robot, far, trail->points[i]) > tolerance)
                return length;
        length = vector2_distance(robot, far);
    }
    return INFINITY;
}

Vector2 trail_look_ahead(const Trail *trail, TrailCursor *cursor, Vector2 from, double reach,
                         Vector2 person) {
    for (; cursor->leg < trail->count; *cursor = (TrailCursor){cursor->leg + 1, 0}) {
        bool last = cursor->leg + 1 == trail->count;
        Vector2 start = trail->points[cursor->leg];
        Vector2 leg = vector2_subtract(last ? person : trail->points[cursor->leg + 1], start);
        Vector2 offset = vector2_subtract(vector2_step(start, cursor->share, leg), from);
        double inside = square(reach) - vector2_squared(offset);
        if (inside > 0) {
            /* Where the leg leaves the circle of that radius. */
            double along = vector2_dot(offset, leg), squared = vector2_squared(leg) + 1e-12;
            cursor->share += (sqrt(square(along) + squared * inside) - along) / squared;
        }
        if (cursor->share < 1 || last) {
            cursor->share = clamp(cursor->share, 0, 1);
            return vector2_step(start, cursor->share, leg);
        }
    }
    return person;
}
