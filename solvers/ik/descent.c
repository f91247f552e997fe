/* Each lane holds one descent, and takes the next from the list when its own ends. All work is in
 * the target's frame: the tip's pose there is the error, and a free axis is a row left out.
 *
 * A descent first aims at the target itself. If it stalls near a wide tolerance it goes on
 * "relaxed", counting only the part of each error that lies beyond the tolerance. */
#include "solvers/ik/descent.h"

#include "solvers/dispatch.h"
#include "solvers/ik/lanes.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    GROUPS = 2 /* one group's divisions overlap with the other's arithmetic */
};

const Effort effort_none = {.steps = 0};

/* On the diagonal, this leaves a row out of the step. */
static const double ignored_row = 1e30;

/* A null-space step towards the reference covers this share of the way, and at most so many
 * radians. */
static const double pull_share = 0.7, longest_pull = 1.5;

typedef struct {
    const IkProblem *problem;
    const Chain *chain;
    double lever;
    double weights[POSE_AXES];
    double aim, relax_below; /* costs */
    struct {
        double middle, turns_per_unit, unit;
        bool stops; /* false if it can pass from one limit round to the other */
    } joints[CHAIN_MAX_JOINTS];
    Descent *next, *end;
} Engine;

typedef struct {
    Descent *descents[LANE_COUNT]; /* NULL in an idle lane */
    LaneMask busy, oriented, relaxed, ended;
    LaneFrame view;
    Lanes aim, gain, patience, least_damping;
    Lanes pulls_left, steps_left, stalls, damping;
    Lanes cost, error[POSE_AXES]; /* the error is the motion that is still to be made */
    LaneMask counted[POSE_AXES];
    Lanes best_cost, best_miss[POSE_AXES];
    Lanes normal[POSE_AXES][POSE_AXES];
    Lanes joints[CHAIN_MAX_JOINTS], best_joints[CHAIN_MAX_JOINTS], reference[CHAIN_MAX_JOINTS];
    Lanes jacobian[CHAIN_MAX_JOINTS][POSE_AXES];
    LaneLine lines[CHAIN_MAX_AXES];
} Group;

static void engine_set_tolerance(Engine *engine) {
    const Tolerance *tolerance = &engine->problem->tolerance;
    double tightest = 1e-6, widest = 0;
    for (size_t i = 0; i < POSE_AXES; i++) {
        bool turns = i >= 3;
        double length = turns ? tolerance->rotation : tolerance->position;
        double allowed = isfinite(length) ? length : tolerance->axes[i];
        double scale = turns ? engine->lever : 1;
        engine->weights[i] = scale * scale;
        tightest = clamp(allowed * scale, 0, tightest);
        widest += square(allowed * scale);
    }
    engine->aim = square(0.9 * tightest);
    engine->relax_below = 4 * widest;
}

static void engine_init(Engine *engine, const IkProblem *problem) {
    engine->problem = problem;
    engine->chain = &problem->arm->chain;
    engine->lever = ik_lever(problem);
    engine_set_tolerance(engine);
    for (size_t j = 0; j < engine->chain->joint_count; j++) {
        const Joint *joint = &engine->chain->joints[j];
        Range bounds = problem->bounds[j];
        engine->joints[j].middle = range_middle(bounds);
        engine->joints[j].turns_per_unit = joint->periodic ? M_1_PI / 2 : 0;
        engine->joints[j].unit = joint->prismatic ? engine->lever : 1;
        engine->joints[j].stops = !joint->periodic || bounds.upper - bounds.lower < 2 * M_PI;
    }
}

static void lane_start(const Engine *engine, Group *group, size_t lane, bool relaxed) {
    const Descent *descent = group->descents[lane];
    const Effort *effort = descent->effort;
    lanes_set_frame(&group->view, lane, descent->view);
    for (size_t j = 0; j < engine->chain->joint_count; j++)
        group->joints[j][lane] = descent->fit.joints[j];
    group->oriented[lane] = -(int64_t)descent->oriented;
    group->relaxed[lane] = -(int64_t)relaxed;
    group->aim[lane] =
        effort->exact ? square(1e-12 * engine->lever) : engine->aim * (relaxed ? 0.003 : 1);
    group->gain[lane] = effort->gain;
    group->patience[lane] = effort->patience;
    group->damping[lane] = effort->damping;
    group->least_damping[lane] = effort->eases ? 0 : effort->damping;
    group->steps_left[lane] = effort->steps;
    group->pulls_left[lane] = relaxed ? 0 : effort->pulls;
    for (size_t j = 0; effort->pulls && j < engine->chain->joint_count; j++)
        group->reference[j][lane] = descent->reference[j];
    group->stalls[lane] = 0;
    group->best_cost[lane] = INFINITY;
}

static void lane_take_next(Engine *engine, Group *group, size_t lane) {
    bool any_left = engine->next < engine->end;
    group->descents[lane] = any_left ? engine->next++ : NULL;
    group->busy[lane] = -(int64_t)any_left;
    if (any_left)
        lane_start(engine, group, lane, false);
}

/* Judges the lane's best forward pass. */
static void lane_judge(const Engine *engine, const Group *group, size_t lane, IkFit *fit) {
    const Tolerance *tolerance = &engine->problem->tolerance;
    double turn_doubt =
        1e-11 + engine->problem->turn_rounding; /* the first from the lanes' sines */
    double shift_doubt = turn_doubt * engine->lever;
    double miss[POSE_AXES];
    for (size_t i = 0; i < POSE_AXES; i++)
        miss[i] = fabs(group->best_miss[i][lane]);
    double chord = vector3_length((Vector3){miss[3], miss[4], miss[5]});
    double arc_per_chord = chord < 1e-5 ? 1 : 2 * asin(clamp(chord / 2, 0, 1)) / chord;
    fit->collides = false;
    fit->cost = group->best_cost[lane];
    fit->position_error = vector3_length((Vector3){miss[0], miss[1], miss[2]});
    fit->rotation_error = chord * arc_per_chord;
    /* The axis of a half turn is lost in rounding, so no tolerance admits one. */
    fit->solved = isfinite(fit->cost) && fit->rotation_error < M_PI - 1e-4 &&
                  fit->position_error + shift_doubt <= tolerance->position &&
                  fit->rotation_error + turn_doubt <= tolerance->rotation;
    for (size_t i = 0; i < 3; i++)
        fit->solved &= miss[i] + shift_doubt <= tolerance->axes[i] &&
                       miss[3 + i] * arc_per_chord + turn_doubt <= tolerance->axes[3 + i];
    for (size_t j = 0; j < engine->chain->joint_count; j++)
        fit->joints[j] = group->best_joints[j][lane];
}

static void lane_end(Engine *engine, Group *group, size_t lane) {
    Descent *descent = group->descents[lane];
    lane_judge(engine, group, lane, &descent->fit);
    if (!descent->fit.solved && descent->fit.cost < engine->relax_below && descent->effort->steps &&
        !group->relaxed[lane])
        lane_start(engine, group, lane, true);
    else
        lane_take_next(engine, group, lane);
}

/* Wraps by whole turns towards mid-range, then clamps. */
static void confine(const Engine *engine, Group *group) {
    for (size_t j = 0; j < engine->chain->joint_count; j++) {
        Range bounds = engine->problem->bounds[j];
        Lanes offset = group->joints[j] - engine->joints[j].middle;
        Lanes turns = (offset * engine->joints[j].turns_per_unit + LANES_ROUNDER) - LANES_ROUNDER;
        group->joints[j] = lanes_clamp(group->joints[j] - turns * (2 * M_PI),
                                       lanes_of(bounds.lower), lanes_of(bounds.upper));
    }
}

/* The rotation back to the target, as its axis times the chord 2 sin(angle / 2). */
static LaneVector rotation_miss(const LaneFrame *tip, bool free_tool_axis) {
    LaneVector sine = {tip->z.y, -tip->z.x, lanes_of(0)};
    Lanes cosine = tip->z.z;
    if (!free_tool_axis) {
        sine = (LaneVector){tip->z.y - tip->y.z, tip->x.z - tip->z.x, tip->y.x - tip->x.y};
        sine = lanes_scale(sine, lanes_of(0.5));
        cosine = (tip->x.x + tip->y.y + tip->z.z - 1) * 0.5;
    }
    LaneMask acute = cosine > 0;
    sine.x += lanes_where(~acute, lanes_of(1e-100)); /* an exact half turn needs some axis */
    Lanes above = lanes_select(acute, lanes_of(2), 2 - 2 * cosine);
    Lanes below = lanes_select(acute, 1 + cosine, lanes_dot(sine, sine));
    return lanes_scale(sine, lanes_sqrt(above / below));
}

/* Subtracts the tolerance from three rows of the error. A tolerance on their length is shared out
 * between the rows, in proportion to each one's error. */
static void forgive_slack(const Engine *engine, Group *group, size_t first, double length) {
    Lanes *error = &group->error[first];
    Lanes whole = error[0] * error[0] + error[1] * error[1] + error[2] * error[2] + 1e-100;
    Lanes arc_excess = whole * (1.0 / 24 + whole * (3.0 / 640 + whole * 0.0011));
    for (size_t i = 0; i < 3; i++) {
        Lanes box = length * lanes_sqrt(0.97 * error[i] * error[i] / whole + 0.01);
        if (isinf(length))
            box = lanes_of(engine->problem->tolerance.axes[first + i]);
        if (first)
            box /= 1 + arc_excess;
        double end_of_aim = 0.1 * sqrt(engine->aim / engine->weights[first]);
        Lanes slack =
            lanes_where(group->relaxed & (box > 2 * end_of_aim), 0.995 * box - end_of_aim);
        error[i] -= lanes_clamp(error[i], -slack, slack);
        /* A row that is within its tolerance is left out of the step, unless that tolerance is so
         * tight that the step would break it again. */
        group->counted[first + i] &= (error[i] != 0) | (slack < 1e-4);
    }
}

static void count_error(const Engine *engine, Group *group, const Lanes *miss) {
    for (size_t i = 0; i < POSE_AXES; i++) {
        group->error[i] = miss[i];
        group->counted[i] = i < 3 ? ~(LaneMask){0} : group->oriented;
    }
    if (engine->problem->free_tool_axis)
        group->counted[POSE_AXES - 1] = (LaneMask){0};
    if (lanes_any(group->relaxed)) {
        forgive_slack(engine, group, 0, engine->problem->tolerance.position);
        forgive_slack(engine, group, 3, engine->problem->tolerance.rotation);
    }
    Lanes cost = {0};
    for (size_t i = 0; i < POSE_AXES; i++)
        cost += engine->weights[i] * group->error[i] * group->error[i];
    group->cost = cost;
}

/* A step that makes things worse is kept, since that crosses curved valleys fastest, but the next
 * is damped more. The best point is what the descent answers with. */
static void track_progress(const Engine *engine, Group *group, const Lanes *miss) {
    LaneMask better = group->cost < group->best_cost;
    LaneMask gained = group->cost < group->gain * group->best_cost;
    group->best_cost = lanes_select(better, group->cost, group->best_cost);
    for (size_t i = 0; i < POSE_AXES; i++)
        group->best_miss[i] = lanes_select(better, miss[i], group->best_miss[i]);
    for (size_t j = 0; j < engine->chain->joint_count; j++)
        group->best_joints[j] = lanes_select(better, group->joints[j], group->best_joints[j]);
    group->damping =
        lanes_select(better, (group->damping + group->least_damping) * 0.5, group->damping * 4);
    group->stalls = lanes_where(~gained, group->stalls + 1);
    group->steps_left -= 1;
    group->ended = group->busy & ((group->cost <= group->aim) | (group->steps_left < 0) |
                                  (group->stalls >= group->patience));
}

static LaneVector evaluate(const Engine *engine, Group *group) {
    confine(engine, group);
    LaneFrame tip = lanes_forward(engine->chain, &group->view, &engine->problem->tip, group->joints,
                                  group->lines);
    LaneVector turn = rotation_miss(&tip, engine->problem->free_tool_axis);
    Lanes miss[POSE_AXES] = {-tip.origin.x,
                             -tip.origin.y,
                             -tip.origin.z,
                             lanes_where(group->oriented, turn.x),
                             lanes_where(group->oriented, turn.y),
                             lanes_where(group->oriented, turn.z)};
    count_error(engine, group, miss);
    track_progress(engine, group, miss);
    return tip.origin;
}

static void find_jacobian(const Engine *engine, Group *group, LaneVector tip) {
    size_t columns = 0;
    for (size_t i = 0; i < engine->chain->axis_count; i++) {
        const Axis *axis = &engine->chain->axes[i];
        Lanes rate = lanes_of(axis->rate * engine->joints[axis->joint].unit), zero = {0};
        LaneVector z = lanes_scale(group->lines[i].direction, rate);
        LaneVector arm = lanes_add_scaled(tip, lanes_of(-1), group->lines[i].point);
        LaneVector shift = {z.y * arm.z - z.z * arm.y, z.z * arm.x - z.x * arm.z,
                            z.x * arm.y - z.y * arm.x};
        if (axis->prismatic) {
            shift = z;
            z = (LaneVector){zero, zero, zero};
        }
        Lanes twist[POSE_AXES] = {shift.x, shift.y, shift.z, z.x, z.y, z.z};
        /* Joints are numbered as their first axes come; a further axis adds to the column. */
        bool first = axis->joint == columns;
        columns += first;
        Lanes *column = group->jacobian[axis->joint];
        for (size_t row = 0; row < POSE_AXES; row++)
            column[row] = first ? twist[row] : column[row] + twist[row];
    }
}

/* Leaves out each joint that rests on a bound and would push against it. */
static void freeze_joints(const Engine *engine, Group *group) {
    Lanes pull[POSE_AXES];
    for (size_t row = 0; row < POSE_AXES; row++)
        pull[row] = engine->weights[row] * group->error[row];
    for (size_t j = 0; j < engine->chain->joint_count; j++) {
        if (!engine->joints[j].stops)
            continue;
        Lanes *column = group->jacobian[j], push = {0};
        for (size_t row = 0; row < POSE_AXES; row++)
            push += column[row] * pull[row];
        Range bounds = engine->problem->bounds[j];
        LaneMask free = ((group->joints[j] > bounds.lower) | (push > 0)) &
                        ((group->joints[j] < bounds.upper) | (push < 0));
        for (size_t row = 0; row < POSE_AXES; row++)
            column[row] = lanes_where(free, column[row]);
    }
}

/* Moves the joints towards the reference, and leaves it to the step to undo what that does to the
 * tip. What remains is a move in the null space. Until the last pull no point counts as the best.
 */
static void pull_joints(const Engine *engine, Group *group) {
    LaneMask pulled = group->busy & (group->pulls_left > 0);
    if (!lanes_any(pulled))
        return;
    Lanes pulls[CHAIN_MAX_JOINTS], squared = lanes_of(1e-100);
    for (size_t j = 0; j < engine->chain->joint_count; j++) {
        Range bounds = engine->problem->bounds[j];
        Lanes way = group->reference[j] - group->joints[j];
        if (engine->joints[j].stops) {
            way = lanes_where((group->joints[j] > bounds.lower) & (group->joints[j] < bounds.upper),
                              way);
        } else {
            Lanes turns = (way * engine->joints[j].turns_per_unit + LANES_ROUNDER) - LANES_ROUNDER;
            way -= turns * (2 * M_PI);
        }
        pulls[j] = lanes_where(pulled, way * (1 / engine->joints[j].unit));
        squared += pulls[j] * pulls[j];
    }
    Lanes share =
        lanes_clamp(longest_pull / lanes_sqrt(squared), lanes_of(0), lanes_of(pull_share));
    for (size_t j = 0; j < engine->chain->joint_count; j++) {
        group->joints[j] += share * pulls[j] * engine->joints[j].unit;
        for (size_t row = 0; row < POSE_AXES; row++)
            group->error[row] -= group->jacobian[j][row] * (share * pulls[j]);
    }
    group->pulls_left -= 1;
    group->best_cost = lanes_select(pulled, lanes_of(INFINITY), group->best_cost);
    group->ended &= ~pulled;
}

/* The lower triangle of J J^T + damping / weights, which is 6 x 6 for any number of joints. */
static void form_normal(const Engine *engine, Group *group) {
    Lanes damping = group->damping * group->cost + 1e-14 * square(engine->lever);
#pragma GCC unroll 6
    for (size_t row = 0; row < POSE_AXES; row++) {
        Lanes sums[POSE_AXES] = {0};
        sums[row] = lanes_select(group->counted[row], damping * (1 / engine->weights[row]),
                                 lanes_of(ignored_row));
        for (size_t j = 0; j < engine->chain->joint_count; j++)
            for (size_t k = 0; k <= row; k++)
                sums[k] += group->jacobian[j][row] * group->jacobian[j][k];
        for (size_t k = 0; k <= row; k++)
            group->normal[row][k] = sums[k];
    }
}

/* Solves the normal equations by L D L^T, and moves the joints by J^T times the solution. */
static void take_step(const Engine *engine, Group *group) {
    Lanes(*a)[POSE_AXES] = group->normal, inverse[POSE_AXES], y[POSE_AXES];
    for (size_t i = 0; i < POSE_AXES; i++)
        y[i] = group->error[i];
#pragma GCC unroll 6
    for (size_t k = 0; k < POSE_AXES; k++) {
        inverse[k] = 1 / a[k][k];
#pragma GCC unroll 6
        for (size_t i = k + 1; i < POSE_AXES; i++) {
            Lanes factor = a[i][k] * inverse[k];
            y[i] -= factor * y[k];
            for (size_t j = k + 1; j <= i; j++)
                a[i][j] -= factor * a[j][k];
        }
    }
#pragma GCC unroll 6
    for (int k = POSE_AXES - 1; k >= 0; k--) {
        for (int i = POSE_AXES - 1; i > k; i--)
            y[k] -= a[i][k] * y[i];
        y[k] *= inverse[k];
    }
    for (size_t j = 0; j < engine->chain->joint_count; j++) {
        Lanes step = {0};
        for (size_t row = 0; row < POSE_AXES; row++)
            step += group->jacobian[j][row] * y[row];
        group->joints[j] += step * engine->joints[j].unit;
    }
}

static void group_init(Engine *engine, Group *group) {
    memset(group, 0, offsetof(Group, normal));
    memset(group->joints, 0, engine->chain->joint_count * sizeof(Lanes));
    memset(group->best_joints, 0, engine->chain->joint_count * sizeof(Lanes));
    memset(group->reference, 0, engine->chain->joint_count * sizeof(Lanes));
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        lane_take_next(engine, group, lane);
}

VECTORISED void descents_run(const IkProblem *problem, Descent *descents, size_t count) {
    Engine engine;
    engine_init(&engine, problem);
    engine.next = descents;
    engine.end = descents + count;
    Group groups[GROUPS], *active[GROUPS];
    size_t active_count = 0;
    for (; active_count < GROUPS && engine.next < engine.end; active_count++)
        group_init(&engine, active[active_count] = &groups[active_count]);

    while (active_count) {
        for (size_t g = 0; g < active_count; g++) {
            find_jacobian(&engine, active[g], evaluate(&engine, active[g]));
            freeze_joints(&engine, active[g]);
            pull_joints(&engine, active[g]);
            form_normal(&engine, active[g]);
        }
        for (size_t g = 0; g < active_count; g++)
            take_step(&engine, active[g]);
        for (size_t g = active_count; g--;) {
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                if (active[g]->ended[lane])
                    lane_end(&engine, active[g], lane);
            if (!lanes_any(active[g]->busy))
                active[g] = active[--active_count];
        }
    }
}

IkFit descent_judge(const IkProblem *problem, const IkTarget *target, const double *joints) {
    Frame view = ik_view(problem, target);
    Descent descent = {.view = &view, .oriented = target->oriented, .effort = &effort_none};
    memcpy(descent.fit.joints, joints, problem->arm->chain.joint_count * sizeof *joints);
    descents_run(problem, &descent, 1);
    return descent.fit;
}
