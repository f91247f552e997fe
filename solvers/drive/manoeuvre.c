#include "solvers/drive/manoeuvre.h"

#include "solvers/drive/limits.h"

/* Errors shrink at these rates (1/s). Steering is the quicker, or the robot would orbit its goal.
 */
static const double closing_rate = 1.5, steering_rate = 3;
static const double widest_bearing = 0.6; /* rad; beyond it the robot turns on the spot */
static const double creeping_rate = 4, creeping_turn = 0.2; /* tolerances and rad a second */

/* The last centimetres of a path are closed with this time constant (s), so that slow motors keep
 * up. */
static const double landing_time = 0.4;

/* Wheels ignore tiny commands, so an error is closed at no less than `creep`, but for braking. */
static double closing_speed(double error, double rate, double creep, double most, double accel,
                            double period) {
    double size = fabs(error), quickest = fmin(1, 1 / (5 * period));
    double speed = fmin(quickest * fmax(size * rate, creep), braking_speed(size, accel, period));
    return copysign(fmin(speed, most), error);
}

double manoeuvre_driving(const Situation *situation, double distance) {
    const SpeedProfile *profile = &situation->profile;
    double creep = fmin(creeping_rate * situation->tolerance.position, profile->forward / 4);
    return closing_speed(distance, closing_rate, creep,
                         distance < 0 ? profile->backward : profile->forward, profile->accel,
                         situation->period);
}

/* With the goal dead astern, noise must not change which way the robot turns. */
static double steady_turn(const Situation *situation, double turn) {
    return fabs(turn) > 2.8 && turn * situation->previous.omega < 0 ? -turn : turn;
}

double manoeuvre_steering(const Situation *situation, double turn) {
    const SpeedProfile *profile = &situation->profile;
    return closing_speed(steady_turn(situation, turn), steering_rate, creeping_turn,
                         profile->pivoting, profile->alpha, situation->period);
}

Control manoeuvre_towards(const Situation *situation, double speed, double bearing) {
    const SpeedProfile *profile = &situation->profile;
    return (Control){speed * fmax(0, 1 - square(bearing / widest_bearing)),
                     closing_speed(steady_turn(situation, bearing), steering_rate, 0,
                                   profile->turning, profile->alpha, situation->period)};
}

/* Steers along the reference's velocity plus a pull towards it, and drives once roughly facing that
 * way. Reversing is for short distances and for a reference that reverses: sensors look ahead. */
Control manoeuvre_seek(const Situation *situation, const Outlook *outlook) {
    PlanarPose wanted = outlook->reference[0];
    const NmpcLimits *limits = &situation->config->limits;
    Vector2 offset = pose_offset(situation->pose, wanted);
    double distance = vector2_length(offset);
    Vector2 velocity = vector2_scale(direction_of(wanted.theta), outlook->now.v);
    if (distance > 0)
        velocity = vector2_add(
            velocity, vector2_scale(offset, manoeuvre_driving(situation, distance) / distance));

    double bearing = wrap_angle(vector2_angle(velocity) - situation->pose.theta);
    double speed = vector2_length(velocity);
    bool short_way = outlook->now.v == 0 && distance < -2 * limits->v_min;
    if (outlook->now.v < 0 || (short_way && fabs(bearing) > M_PI / 2)) {
        bearing = wrap_angle(bearing + M_PI);
        speed = -speed;
    }
    return manoeuvre_towards(situation, clamp(speed, limits->v_min, limits->v_max), bearing);
}

Control manoeuvre_align(const Situation *situation, const Outlook *outlook) {
    double turn = pose_turn(situation->pose, outlook->reference[0]);
    return (Control){0, outlook->now.omega + manoeuvre_steering(situation, turn)};
}

double manoeuvre_room(const Situation *situation, const Outlook *outlook, double speed) {
    Vector2 offset = pose_offset(situation->pose, outlook->reference[0]);
    double ahead = copysign(1, speed) * vector2_dot(offset, direction_of(situation->pose.theta));
    return fmax(0, outlook->remaining + ahead);
}

double manoeuvre_stopping_speed(const Situation *situation, const Outlook *outlook, double room) {
    double speed =
        braking_speed(room, 0.9 * limits_decel(&situation->config->limits), situation->period);
    double slack = fmax(0, situation->tolerance.position - TRAJECTORY_DEFAULT_TOLERANCE) / 2;
    return outlook->on_path ? fmin(speed, (room + slack) / landing_time) : speed;
}
