/* Chooses between standing, turning to the person, pursuing them and making a detour. */
#include "solvers/drive/limits.h"
#include "solvers/follow/pursuit.h"
#include "solvers/follow/step.h"

#define TRAIL_TOLERANCE 0.08

/* For a dead band. Metres, seconds and radians; each is short of what makes the watchdog stop. */
#define IGNORED_TIME 0.3
#define IGNORED_DISTANCE 0.015
#define IGNORED_TURN 0.1
#define SMALL_SPEED 0.1
#define SMALL_TURN_RATE 0.6
#define ROUGHLY_FACING 0.3

#define TURNING_SPEED 0.2 /* m/s; slower than this, a turn is as good as on the spot */

#define ARRIVAL 0.01
#define SLACK 0.12          /* how far the person may stray before a holding robot moves */
#define FACING 0.03         /* rad; near enough for a person who stands */
#define RECEDING_SPEED 0.08 /* m/s */

static bool should_hold(bool holding, const Approach *now, double aim) {
    double gap = now->range - aim;
    bool too_near = now->range < now->settings->distance;
    if (gap < ARRIVAL && (now->forecast.standing || (too_near && now->receding < RECEDING_SPEED)))
        return true;
    return holding && gap <= SLACK && (too_near || now->receding <= RECEDING_SPEED);
}

/* Wheels ignore small commands. Sent on and on, those would pass for a blocked robot. */
static bool should_settle(const Follower *follower, const Approach *now, double aim) {
    Standstill driving = follower->watchdog.driving, turning = follower->watchdog.turning;
    bool ignored = (driving.waited > IGNORED_TIME && fabsf(driving.asked) > IGNORED_DISTANCE) ||
                   (turning.waited > IGNORED_TIME && fabsf(turning.asked) > IGNORED_TURN);
    bool small =
        fabs(follower->command.v) < SMALL_SPEED && fabs(follower->command.omega) < SMALL_TURN_RATE;
    return (follower->settled || (ignored && small)) && now->range - aim < 2 * SLACK &&
           (now->range > now->settings->distance - 2 * SLACK ||
            now->settings->config.limits.v_min == 0) &&
           fabs(bearing_from(now->robot, now->person)) < ROUGHLY_FACING;
}

static Control plan_command(const Follower *follower, const FollowStep *step, const Approach *now,
                            double aim) {
    static const Trail no_trail;
    const NmpcConfig *config = &now->settings->config;
    double v = follower->command.v;
    bool backing = now->range < now->settings->distance - (v < 0 ? 0 : SLACK);
    Pursuit pursuit = {.config = *config,
                       .robot = now->robot,
                       .previous = follower->command,
                       .person = &now->forecast,
                       .trail = follower->holding || backing ? &no_trail : &now->leader->trail,
                       .tolerance = TRAIL_TOLERANCE + leader_noise(now->leader),
                       .age = now->age,
                       .distance = aim};
    if (follower->period > config->dt) {
        double steps = ceil((double)config->horizon * config->dt / now->period - TIME_ROUNDING);
        pursuit.config.horizon = (size_t)clamp(steps, 1, (double)config->horizon);
        pursuit.config.dt = now->period;
    }
    /* It reverses only to make room, and does not advance while it holds. The limits leave room to
     * brake from the last command. */
    NmpcLimits *limits = &pursuit.config.limits;
    double braking = limits->accel_max * fmax(step->ramp, 1e-9);
    if (!backing)
        limits->v_min = clamp(v + braking, limits->v_min, 0);
    if (follower->holding)
        limits->v_max = clamp(v - braking, 0, limits->v_max);

    Control command = pursuit_plan(&pursuit, step->workspace);
    if (follower->holding && now->forecast.standing &&
        fabs(bearing_from(now->robot, now->person)) < FACING)
        command.omega = 0;
    return command;
}

static Guidance find_way(Follower *follower, const FollowStep *step, const Approach *now,
                         double aim) {
    Navigator *navigator = step->input->navigator;
    if (!navigator)
        return (Guidance){.way = WAY_CLEAR};
    Guidance looking = navigator_look(navigator, now->settings->max_deviation);
    if (looking.way == WAY_ROUND)
        return looking;
    if (!follower->holding)
        return detour_guide(&follower->detour, navigator, &follower->leader.trail, now, aim);
    detour_rest(&follower->detour, navigator);
    return (Guidance){.way = WAY_CLEAR};
}

void step_pursue(Follower *follower, const FollowStep *step, const Approach *now,
                 FollowOutput *output) {
    const NmpcLimits *limits = step->watched.limits;
    double aim = approach_aim(now);
    follower->settled = should_settle(follower, now, aim);
    follower->holding = follower->settled || should_hold(follower->holding, now, aim);
    Guidance guidance = find_way(follower, step, now, aim);
    if (guidance.way == WAY_OBSTRUCTED)
        step_obstruct(output);
    if (guidance.way == WAY_OBSTRUCTED || follower->settled) {
        output->command = limits_brake(limits, follower->command, step->ramp);
        return;
    }
    Control command =
        guidance.way == WAY_ROUND ? guidance.command : plan_command(follower, step, now, aim);
    double v = approach_speed(now, command.v);
    /* A way between obstacles holds only on its arc. */
    if (guidance.way == WAY_ROUND && command.v > TURNING_SPEED)
        command.omega *= fmax(v, TURNING_SPEED) / command.v;
    output->command =
        limits_command(limits, (Control){v, command.omega}, follower->command, step->ramp);
    output->status = follower->holding ? FOLLOW_WAITING : FOLLOW_FOLLOWING;
}
