#include "solvers/ik/problem.h"

#include "base/budget.h"
#include "solvers/dispatch.h"
#include "solvers/ik/closed_form.h"
#include "solvers/scalar.h"

#include <float.h>

bool arm_prepare(Arm *arm) {
    arm->closed_form = closed_form_suits(arm);
    bool suited = seeds_suit(&arm->chain, &arm->reach);
    arm->seeds = suited ? seeds_create(&arm->chain, &arm->reach, !arm->closed_form) : NULL;
    return arm->seeds || !suited;
}

void arm_release(Arm *arm) {
    budget_free(arm->seeds);
}

Tolerance tolerance_of(double position, double rotation) {
    return (Tolerance){
        position, rotation, {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY}};
}

void ik_problem_init(IkProblem *problem, const Arm *arm) {
    *problem =
        (IkProblem){.arm = arm, .tip = arm->chain.tip, .tolerance = tolerance_of(1e-6, 1e-6)};
    for (size_t j = 0; j < arm->chain.joint_count; j++)
        problem->bounds[j] = arm->chain.joints[j].limits;
}

static double hand_length(const IkProblem *problem) {
    return vector3_distance(problem->tip.origin, problem->arm->reach.wrist);
}

double ik_lever(const IkProblem *problem) {
    return 0.3 * fmax(problem->arm->reach.length + hand_length(problem), 1e-3);
}

VECTORISED Frame ik_wrist(const IkProblem *problem, const Frame *view) {
    Frame hand = problem->tip;
    hand.origin = vector3_subtract(hand.origin, problem->arm->reach.wrist);
    Frame base_from_wrist = frame_compose(&hand, view);
    return frame_inverse(&base_from_wrist);
}

/* The largest error that a bound on its length and one on each of three axes allow. */
static double largest_error(double length, const double *axes) {
    return isfinite(length) ? length : vector3_length((Vector3){axes[0], axes[1], axes[2]});
}

bool ik_beyond_reach(const IkProblem *problem, const IkTarget *target, const Frame *wrist) {
    const Reach *reach = &problem->arm->reach;
    if (vector3_distance(wrist->origin, reach->centre) <= reach->radius)
        return false;
    const Tolerance *tolerance = &problem->tolerance;
    double radius =
        reach->radius * (1 + 1e-9) + largest_error(tolerance->position, tolerance->axes);
    Vector3 centre = frame_point(&problem->arm->chain.base, reach->centre);
    if (vector3_distance(target->pose.origin, centre) > radius + hand_length(problem))
        return true;
    if (!target->oriented)
        return false;

    /* The wrist may lie as far from where the target puts it as the tip's freedom swings it. */
    double swing =
        hand_length(problem) * fmin(2, largest_error(tolerance->rotation, tolerance->axes + 3));
    if (problem->free_tool_axis) {
        Vector3 hand = vector3_subtract(problem->tip.origin, reach->wrist);
        swing += 2 * vector3_length(vector3_cross(hand, problem->tip.z));
    }
    return vector3_distance(wrist->origin, reach->centre) > radius + swing;
}

void ik_check_fits(const IkProblem *problem, IkFit *const *fits, size_t count) {
    for (size_t next = 0; problem->checker && next < count;) {
        IkFit *solved[FLOAT_LANES];
        const double *joints[FLOAT_LANES];
        size_t lanes = 0;
        for (; next < count && lanes < FLOAT_LANES; next++) {
            solved[lanes] = fits[next];
            joints[lanes] = fits[next]->joints;
            lanes += fits[next]->solved;
        }
        Collision collisions[FLOAT_LANES];
        unsigned hit = lanes ? collision_each(problem->checker, joints, lanes, collisions) : 0;
        while (hit) {
            unsigned lane = floats_take_lane(&hit);
            solved[lane]->solved = false;
            solved[lane]->collides = true;
            solved[lane]->collision = collisions[lane];
        }
    }
}

double ik_turn_rounding(const IkProblem *problem, const double *reference) {
    double winding = 0;
    for (size_t j = 0; j < problem->arm->chain.joint_count; j++)
        if (problem->arm->chain.joints[j].periodic)
            winding +=
                fabs(clamp(reference[j], problem->bounds[j].lower, problem->bounds[j].upper));
    return 4 * DBL_EPSILON * winding;
}

void ik_nearest_turns(const IkProblem *problem, const double *reference, double *joints) {
    const Chain *chain = &problem->arm->chain;
    const double turn = 2 * M_PI;
    for (size_t j = 0; j < chain->joint_count; j++) {
        if (!chain->joints[j].periodic || fabs(reference[j] - joints[j]) <= M_PI)
            continue;
        /* The margin lets a joint that sits on one limit move to the other, a turn away. */
        Range bounds = problem->bounds[j];
        double turns = clamp(rint((reference[j] - joints[j]) / turn),
                             ceil((bounds.lower - joints[j]) / turn - 1e-14),
                             floor((bounds.upper - joints[j]) / turn + 1e-14));
        joints[j] = clamp(joints[j] + turns * turn, bounds.lower, bounds.upper);
    }
}
