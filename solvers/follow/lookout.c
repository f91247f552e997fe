/* What the follower sees round it, and whether it could stop in that. */
#include "solvers/drive/avoidance.h"
#include "solvers/follow/step.h"

#define FIRST_SAMPLES 3

static void learn_base(Follower *follower, const FollowStep *step) {
    const WatchdogInput *watched = &step->watched;
    const Watchdog *watchdog = &follower->watchdog;
    Noise noise = noise_assumed(&watchdog->noise, NOISE_UNKNOWN);
    /* Nothing is to be learned before the noise is known, or from wheels that are held. */
    if (!follower->navigates || watchdog->noise.samples < FIRST_SAMPLES || watchdog->blocked) {
        filter_start(&follower->filter, watched->measured, noise);
        filter_set_moving(&follower->filter, watched->acting);
    } else if (watched->elapsed > 0) {
        Movement movement = {.elapsed = watched->elapsed, .command = watched->acting};
        filter_update(&follower->filter, &movement, watched->measured, noise);
    }
}

ScanHealth step_look_round(Follower *follower, FollowStep *step, const Approach *now) {
    const FollowInput *input = step->input;
    Surroundings *surroundings = input->surroundings;
    learn_base(follower, step);
    if (now)
        detour_add_person(surroundings, now);
    MovingDisc *spare = surroundings->discs + surroundings->disc_count;
    surroundings->disc_count +=
        crowd_observe(&follower->crowd, &input->people, &follower->leader, &step->observed, spare);
    const PoseFilter *filter = &follower->filter;
    BaseResponse response = filter_response(filter);
    double delay = step->settings->delay, motor_time = fmax(filter->motor_time, 0);
    Control velocity = {filter->driving.speed, filter->turning.speed};
    /* While the clock stands the filter does too, but a robot that is seen to move must brake. */
    PlanarPose present = step->watched.elapsed > 0 ? filter->pose : input->robot;
    PlanarPose resting = response_move(&response, present, velocity, motor_time);
    step->motion =
        (RobotMotion){.limits = *step->watched.limits,
                      .response = response,
                      .present = present,
                      .pose = history_forecast(&follower->history, resting, &response, delay),
                      .lead = delay + motor_time,
                      .motor_time = motor_time,
                      .velocity = avoidance_velocity(filter, &follower->history, delay),
                      .driven = filter->driven,
                      .previous = follower->command,
                      .elapsed = step->watched.elapsed,
                      /* A frozen clock must not keep the robot from braking. */
                      .ramp = step->ramp > 0 ? step->ramp : step->watched.period,
                      .period = step->watched.period};
    return navigator_observe(input->navigator, surroundings, &step->motion);
}

void step_check_braking(const FollowStep *step, FollowOutput *output) {
    CheckedCommand checked =
        navigator_check(step->input->navigator, output->command, output->valid_for);
    /* A stop for a frozen input may be harder than any that the check would choose. */
    bool urgent = output->halt == DRIVE_STALE && fabs(output->command.v) < fabs(checked.command.v);
    output->command = urgent ? output->command : checked.command;
    if (!checked.lasts)
        output->valid_for = fmin(output->valid_for, BRIEF_VALIDITY * step->watched.period);
    if (output->status == FOLLOW_FOLLOWING && navigator_is_obstructed(step->input->navigator))
        step_obstruct(output);
}
