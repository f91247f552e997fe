#include "solvers/drive/dead_band.h"

#include "solvers/scalar.h"

static const double patience = 0.25; /* s */
static const double fading_time = 2; /* s */
static const double telling = 8;     /* standard deviations of the pose */
static const double growth = 3;      /* 1/s: quick enough to end before the watchdog's patience */

/* What needs more than this, in m/s, rad/s or as a share of the limit, is no dead band. */
static const double most_v = 0.12, most_omega = 0.7, most_share = 0.6;
static const Control negligible = {1e-3, 1e-2};

/* A small v is outside the wheels' dead band if omega is large, and the other way round. */
static bool is_straight(Control command) {
    return fabs(command.omega) < most_omega / 4;
}

static bool is_on_the_spot(Control command) {
    return fabs(command.v) < most_v / 4;
}

/* Whether the wheels plainly did far less than they were asked. */
static bool is_ignored(Standstill standstill, double moved, double noise, double lag) {
    double asked = fabsf(standstill.asked);
    return standstill.waited > patience + lag && asked > telling * noise && moved < asked / 4;
}

static float raised(float least, double acting, double most, double elapsed) {
    return fabs(acting) < most ? (float)clamp(fabs(acting) * (1 + growth * elapsed), least, most)
                               : least;
}

bool dead_band_learn(DeadBand *band, const Watchdog *watchdog, const WatchdogInput *input,
                     double lag) {
    if (watchdog->blocked) {
        *band = (DeadBand){0};
        return false;
    }
    Noise noise = noise_assumed(&watchdog->noise, input->noise);
    const NmpcLimits *limits = input->limits;
    double distance = vector2_length((Vector2){watchdog->moved[0], watchdog->moved[1]});
    lag += watchdog_pose_is_old(watchdog) ? watchdog->feed.age : 0;
    bool stands = is_ignored(watchdog->driving, distance, noise.position, lag);
    bool faces = is_ignored(watchdog->turning, fabsf(watchdog->moved[2]), noise.heading, lag);
    if (stands && is_straight(input->acting))
        band->v = raised(band->v, input->acting.v, fmin(most_v, most_share * limits->v_max),
                         input->elapsed);
    if (faces && is_on_the_spot(input->acting))
        band->omega = raised(band->omega, input->acting.omega,
                             fmin(most_omega, most_share * limits->omega_max), input->elapsed);
    /* Slow motors look like a dead band at their first start, so it fades while it is not needed.
     */
    float kept = (float)(fading_time / (fading_time + input->elapsed));
    band->v *= !stands && fabs(input->acting.v) > 1.2 * band->v ? kept : 1;
    band->omega *= !faces && fabs(input->acting.omega) > 1.2 * band->omega ? kept : 1;
    return stands || faces;
}

Control dead_band_lift(DeadBand band, Control command) {
    double v = fabs(command.v), omega = fabs(command.omega);
    if (v > negligible.v && v < band.v && is_straight(command))
        command.v = copysign(band.v, command.v);
    else if (omega > negligible.omega && omega < band.omega && is_on_the_spot(command))
        command.omega = copysign(band.omega, command.omega);
    return command;
}
