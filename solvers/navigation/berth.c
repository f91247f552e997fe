#include "solvers/navigation/berth.h"

enum {
    HEADINGS = 72,
    LINE_SAMPLES = 4
};

static const double turning_room = 0.04, least_gap = 0.025, ample_gap = 0.08; /* m */
static const double much_later = 3;   /* s: a passer-by will have gone */
static const double line_radii = 3;   /* the line's length, in the robot's radii */
static const double turn_cost = 0.01; /* m of gap that is given up to enter a radian nearer */

static double gap_on_line(const LocalView *view, Vector2 goal, double heading, double length) {
    double gap = ample_gap;
    for (int i = 0; i < LINE_SAMPLES && gap > least_gap; i++) {
        PlanarPose end = {goal.x, goal.y, heading};
        gap = view_gap(view, pose_after_arc(end, -length * i / (LINE_SAMPLES - 1), 0), much_later,
                       gap);
    }
    return gap;
}

static bool has_room_to_turn(const LocalView *view, Vector2 goal) {
    for (int i = 0; i < HEADINGS; i += 3)
        if (view_gap(view, (PlanarPose){goal.x, goal.y, 2 * M_PI * i / HEADINGS}, much_later,
                     turning_room) < turning_room)
            return false;
    return true;
}

bool berth_find(const LocalView *view, Vector2 goal, const double *heading, Berth *berth) {
    const Footprint *footprint = &view->surroundings->footprint;
    Vector2 offset = vector2_subtract(goal, pose_place(view->robot->pose));
    double length = line_radii * footprint->radius, distance = vector2_length(offset);
    if (distance > view->thinned.reach || has_room_to_turn(view, goal))
        return false;
    double nearest = distance > footprint->radius ? vector2_angle(offset) : view->robot->pose.theta;
    double best = -INFINITY;
    for (int i = 0; i < (heading ? 1 : HEADINGS); i++) {
        double angle = heading ? *heading : 2 * M_PI * i / HEADINGS;
        double gap = gap_on_line(view, goal, angle, length);
        double merit = gap - turn_cost * fabs(wrap_angle(angle - nearest));
        if (gap <= least_gap || merit <= best)
            continue;
        Vector2 way = direction_of(angle), left = vector2_into(offset, way);
        best = merit;
        *berth =
            (Berth){.entrance = vector2_step(goal, -length, way),
                    .gap = gap,
                    .entered = left.x < length + footprint->radius && left.x > -footprint->radius &&
                               fabs(left.y) < 0.1 + 0.4 * fmax(left.x, 0)};
    }
    return isfinite(best);
}
