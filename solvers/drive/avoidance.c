#include "solvers/drive/avoidance.h"

static const double least_speed = 0.05; /* m/s at which a timed reference is passed along */
static const double look_share = 0.9;   /* of max_deviation, so that a look cannot end off_path */
static const double least_parking_room = 0.25; /* m from the goal at which parking takes over */

Control avoidance_velocity(const PoseFilter *filter, const History *history, double delay) {
    Control velocity = {filter->driving.speed, filter->turning.speed};
    if (!(delay > 0))
        return velocity;
    Control sent = history_mean(history, 0, delay);
    double left = exp(-delay / fmax(filter->motor_time, 0));
    return (Control){sent.v + left * (velocity.v - sent.v),
                     sent.omega + left * (velocity.omega - sent.omega)};
}

RobotMotion avoidance_motion(const LoopState *state, const Drive *drive, const Situation *situation,
                             double ramp) {
    const PoseFilter *filter = &state->filter;
    double motor_time = fmax(filter->motor_time, 0);
    Control velocity = avoidance_velocity(filter, &state->history, drive->delay);
    return (RobotMotion){.limits = drive->config.limits,
                         .response = filter_response(filter),
                         .present = situation->present,
                         .pose = situation->origin,
                         .lead = drive->delay + motor_time,
                         .motor_time = motor_time,
                         .velocity = velocity,
                         .driven = filter->driven,
                         .previous = state->command,
                         .elapsed = situation->elapsed,
                         .ramp = ramp,
                         .period = situation->period};
}

void avoidance_move_on(RobotMotion *motion, PlanarPose measured) {
    double turn = pose_turn(motion->present, measured);
    Vector2 ahead = vector2_turned(pose_offset(motion->present, motion->pose), direction_of(turn));
    motion->pose =
        (PlanarPose){measured.x + ahead.x, measured.y + ahead.y, motion->pose.theta + turn};
    motion->present = measured;
    motion->ramp = motion->period;
}

static double cruising_speed(const Situation *situation) {
    const Trajectory *trajectory = situation->trajectory;
    double top = situation->config->limits.v_max;
    bool is_given = trajectory->kind == TRAJECTORY_UNTIMED && trajectory->speed > 0;
    return is_given ? fmin(trajectory->speed, top) : top;
}

/* A detour may be a short cut, after which the robot waits for a timed reference. */
static double share_of_pace(const Situation *situation, const Outlook *outlook) {
    PlanarPose due = outlook->reference[0];
    double lead = vector2_dot(pose_offset(due, situation->origin), direction_of(due.theta));
    return clamp(1 - copysign(1, outlook->now.v) * lead / situation_reach(situation, 0.5), 0.1, 1);
}

/* How far along the path the robot has got. On a detour that never goes back, or the obstacle would
 * drop out of sight and the robot return to it. */
static double progress_along(const LoopState *state, const Drive *drive, const Situation *situation,
                             bool same_path) {
    const Path *path = situation_path(situation);
    if (!drive->navigator->memory.engaged || !same_path)
        return path_distance(path, progress_nearest(&state->generator.progress, situation));
    double from = fmin(state->passed, path_length(path));
    double off = pose_distance(situation->origin, path_pose(path, path_cursor_at(path, from)));
    PathSearch search = {.pose = situation->origin, .from = from, .to = from + 1.5 * off};
    return clamp(path_distance(path, path_find(path, &search)), search.from, search.to);
}

static Guidance pass_along_path(LoopState *state, Navigator *navigator, const Situation *situation,
                                double from, PathAhead *ahead) {
    const Path *path = situation_path(situation);
    double length = path_length(path);
    for (; !ahead->ends && ahead->count < PATH_AHEAD_MAX_POSES; ahead->count++) {
        double along = from + ahead->spacing * (double)ahead->count;
        ahead->ends = along >= length;
        ahead->poses[ahead->count] = path_pose(path, path_cursor_at(path, fmin(along, length)));
    }
    Guidance guidance = navigator_pass(navigator, ahead);
    guidance.remaining = length - from;
    if (guidance.way != WAY_CLEAR) {
        Progress *progress = &state->generator.progress;
        double speed = fabs(state->command.v);
        progress->cursor = path_cursor_at(path, fmin(from + speed * situation->period, length));
        progress->cursor.speed = (float)speed;
        progress->travelled = state->passed = (float)from;
    }
    return guidance;
}

/* During a detour, a shape's time is set back to where the robot is. */
static Guidance pass_along_shape(LoopState *state, Navigator *navigator, const Situation *situation,
                                 double pace, PathAhead *ahead) {
    ReferenceGenerator *generator = &state->generator;
    const Trajectory *trajectory = situation->trajectory;
    double step = ahead->spacing / pace, time = situation->time - generator->late;
    if (navigator->memory.engaged) {
        PlanarPose pose;
        trajectory_sample(trajectory, &situation->config->limits, time, 0, 1, &pose);
        double lead = vector2_dot(pose_offset(pose, situation->origin), direction_of(pose.theta));
        double gained = clamp(lead / pace, 0, fmin(generator->late, 4 * situation->elapsed));
        generator->late -= (float)gained;
        time += gained;
    }
    ahead->count = (size_t)clamp(0.8 * trajectory->shape.period / step, 2, PATH_AHEAD_MAX_POSES);
    trajectory_sample(trajectory, &situation->config->limits, time, step, ahead->count,
                      ahead->poses);
    Guidance guidance = navigator_pass(navigator, ahead);
    guidance.remaining = INFINITY;
    return guidance;
}

static Guidance seek_goal(LoopState *state, Navigator *navigator, const Situation *situation) {
    const Path *path = situation_path(situation);
    double room = fmax(navigator->view.surroundings->footprint.radius, least_parking_room);
    PlanarPose end = path_end(path);
    NavigationGoal goal = {.position = pose_place(end),
                           .heading = situation->trajectory->ends_facing ? &end.theta : NULL,
                           .top_speed = cruising_speed(situation),
                           .handover = fmax(room, situation->tolerance.position)};
    state->passed = (float)path_length(path);
    Guidance guidance = navigator_seek(navigator, &goal);
    if (guidance.berthed)
        state->generator.parking = parking_last_try(end);
    return guidance;
}

static Guidance choose_way(LoopState *state, const Drive *drive, const Situation *situation,
                           const Outlook *outlook) {
    Navigator *navigator = drive->navigator;
    const ReferenceGenerator *generator = &state->generator;
    bool engaged = navigator->memory.engaged, same_path = !outlook->replanned;
    bool parked = generator->phase == PHASE_PARK && generator->parking.stage >= PARKING_FACE;
    bool waits = !outlook->on_path && !outlook->ended && fabs(outlook->now.v) < 1e-3 &&
                 outlook->deviation < least_parking_room;
    Guidance looking =
        navigator_look(navigator, look_share * situation->max_deviation - outlook->deviation);
    if (looking.way == WAY_ROUND) {
        looking.reference = outlook->reference[0];
        looking.remaining = outlook->to_go;
        return looking;
    }
    if (parked || (waits && !engaged)) {
        navigator_rest(navigator);
        return (Guidance){.way = WAY_CLEAR};
    }
    PathAhead ahead;
    ahead.count = 0;
    ahead.ends = false;
    ahead.spacing = path_ahead_spacing(&drive->surroundings->footprint);
    ahead.deviation = situation->max_deviation;
    double pace = fmax(fabs(outlook->now.v) / fmax(generator->share, 1), least_speed);
    ahead.speed =
        outlook->on_path ? cruising_speed(situation) : pace * share_of_pace(situation, outlook);
    if (situation->trajectory->kind == TRAJECTORY_SHAPE)
        return pass_along_shape(state, navigator, situation, pace, &ahead);
    double from = progress_along(state, drive, situation, same_path);
    if (from > path_length(situation_path(situation)) - ahead.spacing / 2)
        return seek_goal(state, navigator, situation);
    return pass_along_path(state, navigator, situation, from, &ahead);
}

/* In the form and at the steps of the controller's own. */
static void publish_plan(ControlLoop *loop, const Drive *drive, const Situation *situation) {
    const Navigator *navigator = drive->navigator;
    const RobotMotion *robot = navigator->view.robot;
    double look_ahead = steering_look_ahead(&robot->limits, &drive->surroundings->footprint);
    for (size_t k = 0; k < situation->config->horizon; k++) {
        double at = ((double)k + 0.5) * situation->config->dt / look_ahead * STEERING_HORIZON;
        const float *step = navigator->memory.plan.controls[(int)fmin(at, STEERING_HORIZON - 1)];
        Control motion = at < STEERING_HORIZON ? (Control){step[0], step[1]} : (Control){0, 0};
        loop->controls[k] =
            drive->controller.adapts ? motion : response_command(&robot->response, motion);
    }
}

Guidance avoidance_guide(ControlLoop *loop, const Drive *drive, const Situation *situation,
                         const Outlook *outlook) {
    LoopState *state = &loop->state;
    Guidance guidance = choose_way(state, drive, situation, outlook);
    if (guidance.way == WAY_CLEAR)
        return guidance;
    ReferenceGenerator *generator = &state->generator;
    BaseResponse response = filter_response(&state->filter);
    Control motion = response_motion(&response, state->command);
    generator->share = 0;
    generator->phase = PHASE_TRACK;
    state->plan_length = 0;
    state->feedforward[0] = generator->progress.v = (float)motion.v;
    state->feedforward[1] = generator->progress.omega = (float)motion.omega;
    if (guidance.way == WAY_ROUND)
        publish_plan(loop, drive, situation);
    return guidance;
}

void avoidance_shorten_validity(LoopState *state) {
    state->valid_for = (float)fmin(state->valid_for, BRIEF_VALIDITY * state->period);
}

void avoidance_check(LoopState *state, Navigator *navigator) {
    CheckedCommand checked = navigator_check(navigator, state->command, state->valid_for);
    state->command = checked.command;
    if (!checked.lasts)
        avoidance_shorten_validity(state);
}
