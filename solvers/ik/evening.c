/* Lowers the integral of the fourth power of the joints' pace. A whole stretch is bent at a time,
 * most in its middle, along the gradient's part in the null space, and solved again. Wide stretches
 * go before narrow ones, so the work does not depend on how finely the path is sampled. */
#include "solvers/ik/evening.h"

#include "solvers/scalar.h"

#include <stdlib.h>
#include <string.h>

enum {
    SWEEPS = 8,
    WIDTHS = 3,
    HALVINGS = 3,
    BATCH = 16
};

static const double spike_pace = 3.5;  /* times the median */
static const double spike_reach = 1.5; /* rad of travel, on each side, that may change */
static const double boldest_bend = 0.4;

static const Effort resolve = {.damping = 0.1, .gain = 0.8, .patience = 2, .steps = 20};

typedef struct {
    const IkBatch *batch;
    const Steering *steering;
    size_t joint_count;
} Evening;

/* From the point before, in levers and radians; 0 unless both are solved. */
static double tip_step(const IkProblem *problem, const ArmWaypoint *point) {
    if (point[-1].status != IK_SOLVED || point->status != IK_SOLVED)
        return 0;
    const Frame *from = &point[-1].target.pose, *to = &point->target.pose;
    double turn = vector3_distance(from->z, to->z);
    if (!problem->free_tool_axis)
        turn = fmax(turn, vector3_distance(from->x, to->x));
    return vector3_distance(from->origin, to->origin) / ik_lever(problem) + turn;
}

static double joint_step(const IkProblem *problem, const ArmWaypoint *point) {
    double most = 0;
    for (size_t j = 0; j < problem->arm->chain.joint_count; j++)
        most = fmax(most, fabs(point->fit.joints[j] - point[-1].fit.joints[j]) /
                              ik_joint_unit(problem, j));
    return most;
}

/* 0 where the tip hardly moves. */
static double pace_at(const IkProblem *problem, const ArmWaypoint *point) {
    double step = tip_step(problem, point);
    return step > 1e-5 ? joint_step(problem, point) / step : 0;
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

Pace evening_pace(const IkProblem *problem, const ArmWaypoint *points, size_t count) {
    float paces[EVENING_MAX_POINTS];
    size_t steps = 0;
    for (size_t i = 1; i < count; i++) {
        paces[steps] = (float)pace_at(problem, &points[i]);
        steps += paces[steps] > 0;
    }
    qsort(paces, steps, sizeof *paces, ascending);
    return steps ? (Pace){paces[steps / 2], paces[steps - 1]} : (Pace){0, 0};
}

/* The cost of one joint's move over a step, and its slope. */
static double move_cost(const Evening *evening, size_t j, double move, double tip, double *slope) {
    double pace = move / ik_joint_unit(&evening->batch->problem, j) / (tip + 1e-5);
    *slope = 4 * pace * pace * pace;
    return square(pace * pace) * (tip + 1e-5);
}

/* Infinite if a step is over the limit. */
static double stretch_cost(const Evening *evening, const ArmWaypoint *points, size_t last,
                           bool of_trial) {
    double cost = 0, slope = 0;
    for (size_t i = 1; i <= last; i++) {
        const double *from = (of_trial ? &points[i - 1].trial : &points[i - 1].fit)->joints;
        const double *to = (of_trial ? &points[i].trial : &points[i].fit)->joints;
        double tip = tip_step(&evening->batch->problem, &points[i]);
        for (size_t j = 0; j < evening->joint_count; j++) {
            if (fabs(to[j] - from[j]) > evening->batch->max_joint_steps[j])
                return INFINITY;
            cost += move_cost(evening, j, to[j] - from[j], tip, &slope);
        }
    }
    return cost;
}

static double share_of_bend(size_t i, size_t last) {
    return square(sin(M_PI * (double)i / (double)last));
}

/* The unit joint move, for the stretch's middle, that lowers the cost fastest. False if none does.
 */
static bool find_bend(const Evening *evening, const ArmWaypoint *points, size_t last,
                      double *bend) {
    const IkProblem *problem = &evening->batch->problem;
    size_t n = evening->joint_count;
    memset(bend, 0, n * sizeof *bend);
    for (size_t i = 1; i < last; i++) {
        const double *here = points[i].fit.joints;
        double before = tip_step(problem, &points[i]), after = tip_step(problem, &points[i + 1]);
        double force[CHAIN_MAX_JOINTS];
        for (size_t j = 0; j < n; j++) {
            double in = 0, out = 0;
            move_cost(evening, j, here[j] - points[i - 1].fit.joints[j], before, &in);
            move_cost(evening, j, points[i + 1].fit.joints[j] - here[j], after, &out);
            force[j] = (out - in) * share_of_bend(i, last);
        }
        steering_project(evening->steering, here, points[i].target.oriented, force);
        for (size_t j = 0; j < n; j++)
            bend[j] += force[j];
    }
    double squared = 0;
    for (size_t j = 0; j < n; j++)
        squared += square(bend[j]);
    for (size_t j = 0; squared > 1e-12 && j < n; j++)
        bend[j] *= ik_joint_unit(problem, j) / sqrt(squared);
    return squared > 1e-12;
}

/* Sets each point's trial. False if one is not solved. */
static bool try_bend(const Evening *evening, ArmWaypoint *points, size_t last, const double *bend,
                     double size) {
    const IkProblem *problem = &evening->batch->problem;
    points[0].trial = points[0].fit;
    points[last].trial = points[last].fit;
    for (size_t first = 1; first < last; first += BATCH) {
        size_t count = last - first < BATCH ? last - first : BATCH;
        Descent descents[BATCH];
        Frame views[BATCH];
        for (size_t k = 0; k < count; k++) {
            const ArmWaypoint *point = &points[first + k];
            double share = size * share_of_bend(first + k, last);
            for (size_t j = 0; j < evening->joint_count; j++)
                descents[k].fit.joints[j] = point->fit.joints[j] + share * bend[j];
            views[k] = ik_view(problem, &point->target);
            descent_aim(&descents[k], &views[k], &point->target, &resolve);
        }
        descents_run(problem, descents, count);
        for (size_t k = 0; k < count; k++) {
            ArmWaypoint *point = &points[first + k];
            point->trial = descents[k].fit;
            ik_nearest_turns(problem, point->fit.joints, point->trial.joints);
            if (!point->trial.solved)
                return false;
        }
    }
    return true;
}

static bool trial_is_free(const Evening *evening, ArmWaypoint *points, size_t last) {
    for (size_t first = 1; first < last; first += FLOAT_LANES) {
        IkFit *fits[FLOAT_LANES];
        size_t count = last - first < FLOAT_LANES ? last - first : FLOAT_LANES;
        for (size_t k = 0; k < count; k++)
            fits[k] = &points[first + k].trial;
        ik_check_fits(&evening->batch->problem, fits, count);
        for (size_t k = 0; k < count; k++)
            if (!fits[k]->solved)
                return false;
    }
    return true;
}

static bool bend_stretch(const Evening *evening, ArmWaypoint *points, size_t last, double size) {
    double bend[CHAIN_MAX_JOINTS], cost = stretch_cost(evening, points, last, false);
    if (!find_bend(evening, points, last, bend))
        return false;
    for (int halving = 0; halving < HALVINGS; halving++, size /= 3) {
        if (!try_bend(evening, points, last, bend, size) ||
            stretch_cost(evening, points, last, true) > 0.99 * cost ||
            !trial_is_free(evening, points, last))
            continue;
        for (size_t i = 1; i < last; i++)
            points[i].fit = points[i].trial;
        return true;
    }
    return false;
}

static void flatten(const Evening *evening, ArmWaypoint *points, size_t last, const Task *task) {
    bool gained = true;
    for (int sweep = 0; gained && sweep < SWEEPS; sweep++) {
        gained = false;
        for (size_t level = 0, width = last; level <= WIDTHS && width >= 2; level++, width /= 2)
            for (size_t first = 0; first + width <= last && !task_cancelled(task);
                 first += width / 2)
                gained |= bend_stretch(evening, points + first, width,
                                       boldest_bend / (double)(level + 1));
    }
}

/* The point at which the travel from `index` runs out, or the solved points do. */
static size_t reach_from(const IkProblem *problem, const ArmWaypoint *points, size_t index,
                         size_t end) {
    for (double travel = 0; index != end && !points[index].is_pinned && travel < spike_reach;) {
        size_t next = end > index ? index + 1 : index - 1;
        if (points[next].status != IK_SOLVED)
            break;
        travel += joint_step(problem, &points[end > index ? next : index]);
        index = next;
    }
    return index;
}

void evening_run(const IkBatch *batch, const Steering *steering, ArmWaypoint *points, size_t count,
                 const Task *task) {
    const IkProblem *problem = &batch->problem;
    Evening evening = {batch, steering, problem->arm->chain.joint_count};
    if (steering->ranks[points->target.oriented] >= evening.joint_count)
        return;
    double too_fast = spike_pace * evening_pace(problem, points, count).median;
    for (size_t i = 1; i < count; i++) {
        if (pace_at(problem, &points[i]) <= too_fast)
            continue;
        size_t first = reach_from(problem, points, i - 1, 0);
        while (i + 1 < count && !points[i].is_pinned && pace_at(problem, &points[i + 1]) > too_fast)
            i++;
        i = reach_from(problem, points, i, count - 1);
        flatten(&evening, points + first, i - first, task);
    }
}
