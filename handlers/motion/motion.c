#include "handlers/motion/motion.h"

#include "handlers/robot/pose.h"
#include "solvers/scalar.h"

enum {
    MAX_SAMPLED_VALUES = 10000000 /* samples times joints */
};

static const double default_dt = 0.01, time_to_full_speed = 0.5; /* s */
static const double least_rate = 1e-6, most_rate = 1e6;
static const double limit_rounding = 1e-4;
/* For a joint whose speed nobody has given. */
static const double cautious_turning = 1, cautious_sliding = 0.25;

/* An arm with few joints, whose file rounds its angles, can come no closer. Others come exactly. */
static const double position_tolerance = 1e-5, rotation_tolerance = 1e-4;

/* One number for all joints, or one for each. Left alone if the field is absent. */
static void read_rates(Field field, size_t joint_count, double *rates) {
    if (json_is_array(field.json))
        field_numbers(field, rates, joint_count, least_rate, most_rate);
    else
        for (size_t j = 0; field_given(field) && j < joint_count; j++)
            rates[j] = field_number(field, least_rate, most_rate);
}

static void read_limits(Field field, const Robot *robot, bool timed, JointRates *limits) {
    const Chain *chain = &robot->arm.chain;
    if (field_given(field))
        field_object(field, "velocity acceleration");
    Field velocity = field_at(&field, "velocity");
    read_rates(velocity, chain->joint_count, limits->velocity);
    for (size_t j = 0; j < chain->joint_count; j++) {
        const Joint *joint = &chain->joints[j];
        if (field_given(velocity)) {
            limits->velocity[j] = fmin(limits->velocity[j], joint->velocity);
        } else if (isfinite(joint->velocity)) {
            limits->velocity[j] = joint->velocity;
        } else {
            limits->velocity[j] = joint->prismatic ? cautious_sliding : cautious_turning;
            if (timed)
                call_warn(
                    field.call,
                    "the robot gives no speed for '%s', so such joints are held to %g rad/s or "
                    "%g m/s; set limits.velocity",
                    robot->joint_names[j], cautious_turning, cautious_sliding);
            timed = false;
        }
        limits->acceleration[j] = limits->velocity[j] / time_to_full_speed;
    }
    read_rates(field_at(&field, "acceleration"), chain->joint_count, limits->acceleration);
    for (size_t j = 0; j < chain->joint_count; j++) {
        limits->velocity[j] *= 1 - MOTION_LIMIT_MARGIN;
        limits->acceleration[j] *= 1 - MOTION_LIMIT_MARGIN;
    }
}

void motion_read_joints(Field field, const Chain *chain, double *joints) {
    joints_read(field, chain, joints);
    for (size_t j = 0; j < chain->joint_count; j++) {
        double inside =
            clamp(joints[j], chain->joints[j].limits.lower, chain->joints[j].limits.upper);
        if (fabs(inside - joints[j]) <= limit_rounding)
            joints[j] = inside;
    }
}

static void read_start(Field field, const Robot *robot, bool from_home, double *start) {
    const Chain *chain = &robot->arm.chain;
    if (from_home && !field_given(field)) {
        memcpy(start, chain->home, chain->joint_count * sizeof *start);
        return;
    }
    motion_read_joints(field, chain, start);
    for (size_t j = 0; j < chain->joint_count; j++) {
        Range limits = chain->joints[j].limits;
        if (start[j] < limits.lower || start[j] > limits.upper)
            field_fail(field_item(&field, j),
                       "is %.10g, outside the limits of '%s': %.10g to %.10g", start[j],
                       robot->joint_names[j], limits.lower, limits.upper);
    }
}

bool motion_read(const Field *request, bool from_home, bool timed, MotionRequest *motion) {
    if (!cell_read(request, &motion->cell))
        return false;
    const Robot *robot = motion->cell.robot;
    MotionSetup *setup = &motion->setup;
    ik_problem_init(&setup->problem, &robot->arm);
    setup->problem.tip = motion->cell.tip;
    setup->problem.checker = motion->cell.checker;
    setup->problem.tolerance = tolerance_of(position_tolerance, rotation_tolerance);
    setup->problem.seed = call_seed(request->call);
    setup->effort = field_number_or(field_at(request, "effort"), 1, 0.01, 100);
    setup->timed = timed;
    setup->blends = true;
    motion->dt = field_number_or(field_at(request, "dt"), default_dt, 0.001, 1);
    read_limits(field_at(request, "limits"), robot, timed, &setup->limits);
    read_start(field_at(request, "start"), robot, from_home, motion->start);
    return call_ok(request->call);
}

bool motion_check_duration(Call *call, const MotionRequest *motion, double duration) {
    size_t most = MAX_SAMPLED_VALUES / motion->cell.robot->arm.chain.joint_count;
    return duration / motion->dt <= (double)most ||
           call_fail(
               call, STATUS_TOO_LARGE,
               "the motion takes %.6g s or more, and a reply holds at most %zu samples of this "
               "robot; raise dt, or plan it in parts",
               duration, most);
}

static bool plan(Call *call, const MotionRequest *motion, const MotionSetup *setup,
                 MotionBuilder *build, const void *moves, MotionPlanner *planner,
                 MotionSampler *sampler) {
    if (!planner_start(planner, setup, motion->start, &call->task) || !build(planner, moves))
        return false;
    if (!setup->timed)
        return true;
    return sampler_start(sampler, planner, motion->dt) &&
           motion_check_duration(call, motion, sampler->duration) &&
           sampler_prove(sampler, planner);
}

static void write_motion(Buffer *out, const MotionRequest *motion, const MotionPlanner *planner) {
    write_text(out, "status", "planned");
    write_array(out, "joint_names");
    for (size_t j = 0; j < planner->joint_count; j++)
        write_text(out, NULL, motion->cell.robot->joint_names[j]);
    write_array_end(out);
    if (!motion->seam_count)
        write_matrix(out, "waypoints", planner_waypoint(planner, 0), planner->waypoint_count,
                     planner->joint_count);
}

/* A line or arc may be too short to get up to its speed. */
static void warn_of_slow_moves(Call *call, const MotionPlanner *planner) {
    const TimingCell *cells = timing_cells(&planner->timing);
    double fastest = 0;
    for (size_t i = 0; i < planner->timing.count; i++) {
        const SplineSpan *span = spline_span(&planner->spline, cells[i].span);
        fastest = fmax(cells[i].entry > 0 ? fastest : 0, sqrt(cells[i].exit) / span->pace);
        if (cells[i].exit == 0 && span->rule == PACE_CRUISE && fastest < 0.98)
            call_warn(
                call,
                "moves[%zu] is too short to reach its speed within the acceleration limits; it "
                "reaches %.0f%% of it",
                span->move, 100 * fastest);
    }
}

bool motion_run(Call *call, const MotionRequest *motion, MotionBuilder *build, const void *moves,
                bool *planned) {
    MotionPlanner planner;
    MotionSampler sampler;
    *planned = plan(call, motion, &motion->setup, build, moves, &planner, &sampler);
    if (!*planned && call_ok(call) && planner.failure.cause == MOTION_SAMPLES_COLLIDE) {
        /* With a sample at rest on each corner, the chords of a free move cut none. */
        MotionSetup stopping = motion->setup;
        stopping.blends = false;
        planner_release(&planner);
        *planned = plan(call, motion, &stopping, build, moves, &planner, &sampler);
    }
    cell_write_checked(&call->reply, &motion->cell);
    if (*planned)
        write_motion(&call->reply, motion, &planner);
    if (*planned && planner.turned.angle > rotation_tolerance)
        call_warn(call,
                  "moves[%zu] turns the tool by up to %.3g rad, since this arm has too few joints "
                  "to keep its orientation there; give `to` an orientation to forbid that",
                  planner.turned.move, planner.turned.angle);
    if (*planned && motion->setup.timed) {
        motion_write_trajectory(call, motion, &sampler);
        warn_of_slow_moves(call, &planner);
    }
    bool answered = *planned || (call_ok(call) && motion_write_failure(call, motion, &planner));
    planner_release(&planner);
    return answered;
}
