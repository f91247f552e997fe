#include "solvers/navigation/pose_jump.h"

enum {
    LEAST_VOTES = 4
};

static const double least_jump = 0.025;                 /* m */
static const double fitting = 0.04, clear_lead = 0.015; /* m along a beam */
static const double farthest_voter = 5;                 /* m */

bool pose_jump_matters(PoseJump jump, const Footprint *footprint) {
    double swing = footprint->radius * fabs(pose_turn(jump.from, jump.to));
    return pose_distance(jump.from, jump.to) + swing > least_jump;
}

bool pose_jump_is_correction(PoseJump jump, const ObstacleMemory *hits, const Sight *sight) {
    PlanarShift shift = shift_between(jump.from, jump.to);
    int jumped = 0, stayed = 0, met = 0, passed = 0;
    for (size_t i = 0; i < hits->count; i++) {
        Vector2 hit = obstacle_memory_point(hits, i);
        if (vector2_squared(vector2_subtract(hit, shift.from)) > square(farthest_voter))
            continue;
        double beyond = sight_beyond(sight, shift_point(shift, hit));
        double there = fabs(beyond), here = fabs(sight_beyond(sight, hit));
        jumped += there < fitting && there + clear_lead < here;
        stayed += here < fitting && here + clear_lead < there;
        met += there < fitting;
        passed += beyond > 2 * fitting;
    }
    /* In another room some hits fit by chance, but the beams pass through more of them. */
    return jumped >= LEAST_VOTES && jumped > 2 * stayed && met > passed;
}
