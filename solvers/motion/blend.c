#include "solvers/motion/blend.h"

#include "solvers/scalar.h"

enum {
    HALVINGS = 6,
    LEAST_PARTS = 4,
    MOST_PARTS = 32
};

static const double part_sag = 5e-4;     /* rad: the proof of a parabola gives this much away */
static const double paced_length = 0.02; /* rad: the longest span over which a speed is judged */
static const double least_length = 1e-12;

/* Caps the last span's pace by the tool's speed. */
static void limit_tool_speed(MotionPlanner *planner, double speed) {
    const double nudge = 1e-4;
    SplineSpan *span = spline_span(&planner->spline, planner->spline.count - 1);
    for (int half = 0; half <= 2; half++) {
        Vector3 points[2];
        for (int side = 0; side < 2; side++) {
            SplineKnot at;
            spline_evaluate(span, planner->joint_count, half / 2.0 + side * nudge, at.joints,
                            at.slope);
            points[side] = planner_tool_pose(planner, at.joints).origin;
        }
        span->pace =
            fmin(span->pace, speed * nudge * span->length / vector3_distance(points[0], points[1]));
    }
}

/* Adds the parabola, or line, that leaves `from` and has `slope` after `length`. */
static bool add_parabola(MotionPlanner *planner, const SplineKnot *from, const double *slope,
                         double length, size_t parts, double speed) {
    if (isfinite(speed))
        parts = (size_t)fmax((double)parts, ceil(length / paced_length));
    SplineSpan like = {.start = NAN, .length = length / (double)parts, .pace = INFINITY};
    SplineKnot here = *from, next;
    for (size_t part = 1; part <= parts; part++) {
        double share = (double)part / (double)parts;
        for (size_t j = 0; j < planner->joint_count; j++) {
            next.slope[j] = from->slope[j] + share * (slope[j] - from->slope[j]);
            next.joints[j] =
                from->joints[j] + share * length * (from->slope[j] + next.slope[j]) / 2;
        }
        if (!planner_add_span(planner, &like, &here, &next))
            return false;
        if (isfinite(speed))
            limit_tool_speed(planner, speed);
        here = next;
    }
    return true;
}

/* The straight move from waypoint `index` to the next. */
typedef struct {
    SplineKnot start; /* with a slope of unit length */
    double length;
} Leg;

static Leg leg_from(const MotionPlanner *planner, size_t index) {
    const double *from = planner_waypoint(planner, index), *to = from + planner->joint_count;
    Leg leg = {.length = joint_distance(from, to, planner->joint_count)};
    for (size_t j = 0; j < planner->joint_count; j++) {
        leg.start.joints[j] = from[j];
        leg.start.slope[j] = leg.length > 0 ? (to[j] - from[j]) / leg.length : 0;
    }
    return leg;
}

static SplineKnot knot_on(const MotionPlanner *planner, const Leg *leg, double distance) {
    SplineKnot knot = leg->start;
    for (size_t j = 0; j < planner->joint_count; j++)
        knot.joints[j] += distance * knot.slope[j];
    return knot;
}

static bool add_straight(MotionPlanner *planner, const Leg *leg, double from, double to,
                         double speed) {
    SplineKnot start = knot_on(planner, leg, from);
    return to - from < least_length ||
           add_parabola(planner, &start, start.slope, to - from, 1, speed);
}

/* Adds the rest of a leg and its rounded corner with the next. `*used` is the length that the
 * previous corner cut from this leg, and becomes what this corner cuts from the next. */
static bool add_corner(MotionPlanner *planner, const Leg *leg, const Leg *next, double next_room,
                       double *used, double speed) {
    double turn = joint_distance(leg->start.slope, next->start.slope, planner->joint_count);
    double cut = fmin(leg->length - *used, next_room);
    bool rounds = planner->setup.blends && turn < 1.99 && cut > least_length;
    size_t spans = planner->spline.count;
    for (int halvings = 0; rounds && halvings <= HALVINGS; halvings++, cut /= 2) {
        SplineKnot entry = knot_on(planner, leg, leg->length - cut);
        double parts = clamp(ceil(sqrt(turn * cut / (4 * part_sag))), LEAST_PARTS, MOST_PARTS);
        if (!add_straight(planner, leg, *used, leg->length - cut, speed))
            return false;
        size_t first = planner->spline.count;
        if (!add_parabola(planner, &entry, next->start.slope, 2 * cut, (size_t)parts, speed))
            return false;
        if (planner_prove_spans(planner, first)) {
            *used = cut;
            return true;
        }
        spline_truncate(&planner->spline, spans);
    }
    bool added = add_straight(planner, leg, *used, leg->length, speed);
    spline_rest(&planner->spline);
    *used = 0;
    return added;
}

bool blend_waypoints(MotionPlanner *planner, size_t first, double speed) {
    size_t last = planner->waypoint_count - 1;
    if (!planner->setup.timed || first == last)
        return true;
    Leg leg = leg_from(planner, first);
    double used = 0;
    for (size_t i = first + 1; i < last; i++) {
        Leg next = leg_from(planner, i);
        if (!add_corner(planner, &leg, &next, next.length / (i + 1 < last ? 2 : 1), &used, speed))
            return false;
        leg = next;
    }
    bool added = add_straight(planner, &leg, used, leg.length, speed);
    spline_rest(&planner->spline);
    return added;
}
