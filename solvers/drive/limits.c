#include "solvers/drive/limits.h"

#include "solvers/scalar.h"

NmpcLimits limits_scaled(const NmpcLimits *limits, Control gain) {
    return (NmpcLimits){.v_min = gain.v * limits->v_min,
                        .v_max = gain.v * limits->v_max,
                        .omega_max = gain.omega * limits->omega_max,
                        .accel_max = gain.v * limits->accel_max,
                        .alpha_max = gain.omega * limits->alpha_max,
                        .decel_max = gain.v * limits->decel_max,
                        .lateral_accel_max = gain.v * gain.omega * limits->lateral_accel_max,
                        .wheel_track = gain.v / gain.omega * limits->wheel_track,
                        .wheel_speed_max = gain.v * limits->wheel_speed_max};
}

Control limits_cap(const NmpcLimits *limits, Control wanted) {
    Control command = nmpc_limit(limits, wanted, NULL, 0);
    double wheel = fabs(command.v) + fabs(command.omega) * limits->wheel_track / 2;
    double lateral = fabs(command.v * command.omega), share = 1;
    if (limits->wheel_speed_max > 0 && wheel > limits->wheel_speed_max)
        share = limits->wheel_speed_max / wheel;
    if (limits->lateral_accel_max > 0 && lateral > limits->lateral_accel_max)
        share = fmin(share, sqrt(limits->lateral_accel_max / lateral));
    return (Control){share * command.v, share * command.omega};
}

/* Through zero, the speed falls at one limit and rises again at the other. */
static double ramp(double from, double to, double rise, double fall, double dt) {
    double sign = from < 0 ? -1 : 1, speed = fabs(from), to_rest = speed / fall;
    double lowest = to_rest < dt ? -rise * (dt - to_rest) : speed - fall * dt;
    return sign * clamp(sign * to, lowest, speed + rise * dt);
}

/* The largest size that one of v and omega may have beside the other; `lever` is its share in a
 * wheel's speed, and `other_lever` the other's. */
static double room_beside(const NmpcLimits *limits, double other, double lever,
                          double other_lever) {
    double room = INFINITY;
    if (limits->wheel_speed_max > 0)
        room = fmax(0, limits->wheel_speed_max - other_lever * fabs(other)) / lever;
    return limits->lateral_accel_max > 0 ? fmin(room, limits->lateral_accel_max / fabs(other))
                                         : room;
}

Control limits_command(const NmpcLimits *limits, Control wanted, Control previous, double dt) {
    double accel = limits->accel_max, decel = limits_decel(limits), alpha = limits->alpha_max;
    double half_track = limits->wheel_track / 2;
    dt = clamp(dt, 1e-12, INFINITY);
    wanted = limits_cap(limits, isfinite(wanted.v + wanted.omega) ? wanted : (Control){0, 0});
    Control command = {ramp(previous.v, wanted.v, accel, decel, dt),
                       ramp(previous.omega, wanted.omega, alpha, alpha, dt)};
    if (!(limits->wheel_speed_max > 0 || limits->lateral_accel_max > 0))
        return command;
    /* Where one gets to its value before the other, the pair may be over a limit that both the last
     * and the wanted command keep. Speed gives way first, since steering holds the path. */
    double room = room_beside(limits, command.omega, 1, half_track);
    command.v = ramp(previous.v, clamp(command.v, -room, room), accel, decel, dt);
    room = room_beside(limits, command.v, half_track, 1);
    command.omega = ramp(previous.omega, clamp(command.omega, -room, room), alpha, alpha, dt);
    return command;
}

Control limits_brake(const NmpcLimits *limits, Control previous, double dt) {
    double needed =
        fmax(fabs(previous.v) / limits_decel(limits), fabs(previous.omega) / limits->alpha_max);
    double kept = needed > dt ? 1 - dt / needed : 0;
    return (Control){kept * previous.v, kept * previous.omega};
}
