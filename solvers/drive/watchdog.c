#include "solvers/drive/watchdog.h"

#include "solvers/drive/limits.h"
#include "solvers/drive/planar_codec.h"

static const double patience = 0.75;   /* s; longer than a motor takes to start */
static const double usual_lag = 0.17;  /* s */
static const double longest_stale = 1; /* s of braking */

/* s: a command counts as acting for at most this long, since the robot may have stopped while its
 * client was away. */
static const double longest_absence = 0.25;

/* Shares of the commanded motion: under the first the robot counts as standing, and the second is
 * the least that a working one achieves. */
static const double creep = 0.05, weakest = 0.4;

/* m. A pose that far beside the turning centre may stay put while the robot circles it. */
static const double largest_offset = 0.12;

/* Wheels ignore small commands, so only this much (m and rad) is worth judging, or else what
 * the limits allow in about `least_time`. */
static const double least_distance = 0.05, least_turn = 0.3, least_time = 0.5;

/* s. Slow motors and a jump of the map go against a command too, but not for this long. */
static const double longest_contrary = 1.5;
static const double pivot_radius = 0.3; /* m; a tighter turn is judged by its heading */

/* In standard deviations of the pose. Noise alone hardly ever moves it by the first. Commanded to
 * move by the others, even a weak robot exceeds that. */
static const double beyond_noise = 5.3, telling_distance = 21, telling_turn = 40;

/* False if the pose has moved or nothing is asked of it. The standstill then ends, but a move far
 * short of what was asked may be noise, and only shortens it. */
static bool goes_on(Standstill *standstill, double speed, double elapsed, double moved,
                    double noise) {
    double asked = standstill->asked + speed * elapsed;
    /* A single call can never make the robot blocked, and time spent on far smaller commands does
     * not count. */
    double waited = fmin(standstill->waited + fmin(elapsed, patience / 2), 2 * fabs(asked / speed));
    bool stands = speed != 0 && moved <= beyond_noise * noise + creep * fabs(asked);
    double kept = stands ? 1 : speed == 0 ? 0 : clamp(1 - moved / (weakest * fabs(asked)), 0, 1);
    *standstill = (Standstill){(float)(kept * asked), (float)(kept * waited)};
    return stands;
}

/* What was asked in the last moment cannot have shown yet. */
static bool is_too_long(Standstill standstill, double speed, double least, double telling) {
    return standstill.waited > patience - 1e-3 &&
           fabsf(standstill.asked) > fmax(least, telling + usual_lag * fabs(speed));
}

static void forget_standstills(Watchdog *watchdog) {
    watchdog->driving = watchdog->turning = (Standstill){0};
    watchdog->moved[0] = watchdog->moved[1] = watchdog->moved[2] = watchdog->contrary = 0;
}

/* Checks that a move went the way it was commanded. With swapped motors or a mirrored pose, the
 * drive would otherwise never end. */
static void note_direction(Watchdog *watchdog, Standstill before, double speed, double elapsed,
                           double moved) {
    double time = fmin(before.waited + elapsed, patience / 2);
    bool against = moved * speed < 0 && before.asked * speed >= 0;
    watchdog->contrary =
        (float)clamp(watchdog->contrary + (against ? time : -time), 0, 2 * longest_contrary);
}

static bool is_stuck(Watchdog *watchdog, const WatchdogInput *input, double elapsed, Vector2 move,
                     double turn) {
    Noise noise = noise_assumed(&watchdog->noise, input->noise);
    float *moved = watchdog->moved;
    Vector2 shift = {moved[0] + move.x, moved[1] + move.y};
    double distance = vector2_length(shift), angle = moved[2] + turn;
    double v = input->acting.v;
    v = copysign(fmax(0, fabs(v) - largest_offset * fabs(input->acting.omega)), v);
    Standstill driving = watchdog->driving, turning = watchdog->turning;
    bool stands = goes_on(&watchdog->driving, v, elapsed, distance, noise.position);
    bool pivots = fabs(input->acting.v) < pivot_radius * fabs(input->acting.omega);
    /* A robot that drives may well be steered and go straight, as when its wheels are unequal or
     * saturated. Only a frozen heading stays exactly the same in a tight turn. */
    bool drives = !stands && fabs(v) > least_distance / patience && !(pivots && turn == 0);
    bool faces = goes_on(&watchdog->turning, drives ? 0 : input->acting.omega, elapsed, fabs(angle),
                         noise.heading);
    if (pivots && !faces && !drives)
        note_direction(watchdog, turning, input->acting.omega, elapsed, angle);
    else if (!pivots && !stands && v != 0)
        note_direction(watchdog, driving, v, elapsed,
                       vector2_dot(shift, direction_of(input->measured.theta)));
    moved[0] = stands ? (float)shift.x : 0;
    moved[1] = stands ? (float)shift.y : 0;
    moved[2] = faces ? (float)angle : 0;

    /* An exactly repeated pose needs no allowance for noise. */
    if ((distance == 0 && angle == 0) || watchdog->feed.age > patience - 1e-3)
        noise = (Noise){0, 0};
    const NmpcLimits *limits = input->limits;
    double distance_needed =
        fmin(least_distance, least_time * fmin(limits->v_max, least_time * limits->accel_max));
    double turn_needed =
        fmin(least_turn, least_time * fmin(limits->omega_max, least_time * limits->alpha_max));
    return watchdog->contrary > longest_contrary ||
           is_too_long(watchdog->driving, v, distance_needed, telling_distance * noise.position) ||
           is_too_long(watchdog->turning, input->acting.omega, turn_needed,
                       telling_turn * noise.heading);
}

/* The shorter of the last two intervals between poses, so that a robot at rest is not taken for a
 * slow sensor. */
bool watchdog_pose_is_old(const Watchdog *watchdog) {
    const PoseFeed *feed = &watchdog->feed;
    return feed->age > 0 && feed->age < 1.25F * fminf(feed->gaps[0], feed->gaps[1]);
}

static void time_feed(PoseFeed *feed, double elapsed, bool changed) {
    float age = (float)fmin(feed->age + elapsed, 2 * patience);
    if (changed && age < patience) {
        feed->gaps[1] = feed->gaps[0] > 0 ? feed->gaps[0] : age;
        feed->gaps[0] = age;
    }
    feed->age = changed ? 0 : age;
}

static void measure_noise(Watchdog *watchdog, const WatchdogInput *input, Vector2 move,
                          double turn) {
    float *asked = watchdog->feed.asked;
    PlanarPose expected = {asked[0] + input->acting.v * input->elapsed, 0,
                           asked[1] + input->acting.omega * input->elapsed};
    bool old = watchdog_pose_is_old(watchdog);
    asked[0] = old ? (float)expected.x : 0;
    asked[1] = old ? (float)expected.theta : 0;
    if (old)
        return;
    Vector2 heading = direction_of(watchdog->measured.theta + expected.theta / 2);
    noise_observe(&watchdog->noise, expected,
                  (PlanarPose){vector2_dot(heading, move), vector2_cross(heading, move), turn});
}

static void watch_pose(Watchdog *watchdog, const WatchdogInput *input) {
    Vector2 move = pose_offset(watchdog->measured, input->measured);
    double turn = pose_turn(watchdog->measured, input->measured);
    time_feed(&watchdog->feed, input->elapsed, move.x != 0 || move.y != 0 || turn != 0);
    bool was_away = input->elapsed > fmax(0.5, 3 * input->period);
    if (was_away)
        watchdog->feed.asked[0] = watchdog->feed.asked[1] = 0;
    else
        measure_noise(watchdog, input, move, turn);
    watchdog->blocked |=
        is_stuck(watchdog, input, was_away ? longest_absence : input->elapsed, move, turn);
}

DriveStatus watchdog_update(Watchdog *watchdog, const WatchdogInput *input) {
    if (watchdog->blocked) {
        forget_standstills(watchdog);
        watchdog->blocked = !input->resume;
    }
    if (watchdog->started && input->elapsed == 0) {
        watchdog->repeats += watchdog->repeats <= WATCHDOG_MOST_REPEATS;
    } else {
        if (watchdog->started)
            watch_pose(watchdog, input);
        watchdog->measured = input->measured;
        watchdog->repeats = 0;
        watchdog->started = true;
    }
    bool stale = input->stale || watchdog->repeats > WATCHDOG_MOST_REPEATS;
    double passed = input->elapsed > 0 ? input->elapsed : input->period;
    watchdog->stale_for = stale ? (float)fmin(watchdog->stale_for + passed, longest_stale) : 0;
    if (watchdog->blocked)
        return DRIVE_BLOCKED;
    return stale ? DRIVE_STALE : input->pause ? DRIVE_PAUSED : DRIVE_TRACKING;
}

DriveStatus watchdog_add_stale(Watchdog *watchdog, double seconds) {
    watchdog->stale_for = (float)clamp(seconds, watchdog->stale_for, longest_stale);
    return DRIVE_STALE;
}

Control watchdog_brake(const Watchdog *watchdog, const WatchdogInput *input, DriveStatus status,
                       Control previous) {
    if (status == DRIVE_BLOCKED)
        return (Control){0, 0};
    /* Times since 1970 are rounded to 0.2 us, so a little less than `elapsed` may have passed. */
    if (status != DRIVE_STALE)
        return limits_brake(input->limits, previous, 0.9999 * input->elapsed);
    /* With the clock frozen, each call counts for the usual period. */
    double passed = input->elapsed > 0 ? input->elapsed : input->period;
    double left = longest_stale - watchdog->stale_for, kept = left / (left + passed);
    Control gentle = limits_brake(input->limits, previous, 0.9999 * passed);
    Control urgent = {kept * previous.v, kept * previous.omega};
    return fabs(urgent.v) + fabs(urgent.omega) < fabs(gentle.v) + fabs(gentle.omega) ? urgent
                                                                                     : gentle;
}

void watchdog_lay_out(Codec *codec, Watchdog *watchdog) {
    codec_pose(codec, &watchdog->measured);
    codec_floats(codec, &watchdog->feed.age, 1, 0, 2 * patience);
    codec_floats(codec, watchdog->feed.gaps, 2, 0, patience);
    codec_finite_floats(codec, watchdog->feed.asked, 2);
    noise_lay_out(codec, &watchdog->noise);
    codec_finite_floats(codec, watchdog->moved, 3);
    Standstill *standstills[] = {&watchdog->driving, &watchdog->turning};
    for (int i = 0; i < 2; i++) {
        codec_finite_floats(codec, &standstills[i]->asked, 1);
        codec_nonnegative(codec, &standstills[i]->waited);
    }
    codec_floats(codec, &watchdog->contrary, 1, 0, 2 * longest_contrary);
    codec_floats(codec, &watchdog->stale_for, 1, 0, longest_stale);
    CODEC_UNSIGNED(codec, &watchdog->repeats, WATCHDOG_MOST_REPEATS + 1);
    CODEC_UNSIGNED(codec, &watchdog->started, 1);
    CODEC_UNSIGNED(codec, &watchdog->blocked, 1);
}
