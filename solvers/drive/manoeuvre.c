#include "solvers/drive/manoeuvre.h"

/* Errors shrink at these rates (1/s). Steering is the quicker, or the robot would orbit its goal.
 */
static const double closing_rate = 1.5, steering_rate = 3;
static const double widest_bearing = 0.6; /* rad; beyond it the robot turns on the spot */

/* The last centimetres of a path are closed with this time constant (s), so that slow motors keep
 * up. */
static const double landing_time = 0.4;

static double closing_speed(double error, double rate, double most, double accel, double period) {
    double size = fabs(error);
    double speed = fmin(size * fmin(rate, rate / (5 * period)), braking_speed(size, accel, period));
    return copysign(fmin(speed, most), error);
}

static double driving(const Situation *situation, double distance) {
    const SpeedProfile *profile = &situation->profile;
    return closing_speed(distance, closing_rate,
                         distance < 0 ? profile->backward : profile->forward, profile->accel,
                         situation->period);
}

static double steering(const Situation *situation, double turn) {
    const SpeedProfile *profile = &situation->profile;
    return closing_speed(turn, steering_rate, profile->turning, profile->alpha, situation->period);
}

/* Steers along the reference's velocity plus a pull towards it, and drives once roughly facing that
 * way. Reversing is for short distances and for a reference that reverses: sensors look ahead. */
static Control seek(const Situation *situation, const Outlook *outlook) {
    PlanarPose wanted = outlook->reference[0];
    const NmpcLimits *limits = &situation->config->limits;
    Vector2 offset = pose_offset(situation->pose, wanted);
    double distance = vector2_length(offset);
    Vector2 velocity = vector2_scale(direction_of(wanted.theta), outlook->now.v);
    if (distance > 0)
        velocity =
            vector2_add(velocity, vector2_scale(offset, driving(situation, distance) / distance));

    double bearing = wrap_angle(vector2_angle(velocity) - situation->pose.theta);
    double speed = vector2_length(velocity);
    bool short_way = outlook->now.v == 0 && distance < -2 * limits->v_min;
    if (outlook->now.v < 0 || (short_way && fabs(bearing) > M_PI / 2)) {
        bearing = wrap_angle(bearing + M_PI);
        speed = -speed;
    }
    /* With the goal dead astern, noise must not change which way the robot turns. */
    if (fabs(bearing) > 2.8 && bearing * situation->previous.omega < 0)
        bearing = -bearing;
    speed = clamp(speed, limits->v_min, limits->v_max);
    return (Control){speed * fmax(0, 1 - square(bearing / widest_bearing)),
                     steering(situation, bearing)};
}

static Control settle(const Situation *situation, const Outlook *outlook) {
    PlanarPose wanted = outlook->reference[0];
    double turn = pose_turn(situation->pose, wanted);
    if (!outlook->ended) {
        if (fabs(turn) > 2.8 && turn * situation->previous.omega < 0)
            turn = -turn;
        return (Control){0, outlook->now.omega + steering(situation, turn)};
    }
    Vector2 offset = pose_offset(situation->pose, wanted);
    double ahead = outlook->placed ? 0 : vector2_dot(offset, direction_of(situation->pose.theta));
    bool turns = situation->trajectory->ends_facing &&
                 fabs(ahead) < 0.5 * situation->trajectory->tolerance + situation->spread;
    bool drives = ahead > 0 || limits_allow_reversing(&situation->config->limits);
    return (Control){drives ? driving(situation, ahead) : 0, turns ? steering(situation, turn) : 0};
}

Control manoeuvre_motion(DrivePhase phase, const Situation *situation, const Outlook *outlook) {
    if (phase == PHASE_SEEK)
        return seek(situation, outlook);
    return phase == PHASE_SETTLE ? settle(situation, outlook) : (Control){0, 0};
}

double manoeuvre_room(const Situation *situation, const Outlook *outlook, double speed) {
    Vector2 offset = pose_offset(situation->pose, outlook->reference[0]);
    double ahead = copysign(1, speed) * vector2_dot(offset, direction_of(situation->pose.theta));
    return fmax(0, outlook->remaining + ahead);
}

double manoeuvre_stopping_speed(const Situation *situation, double room) {
    double speed =
        braking_speed(room, 0.9 * situation->config->limits.accel_max, situation->period);
    return situation->trajectory->kind == TRAJECTORY_UNTIMED ? fmin(speed, room / landing_time)
                                                             : speed;
}
