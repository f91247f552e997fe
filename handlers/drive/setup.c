#include "handlers/drive/setup.h"

#include <stdio.h>

static const double piece_cost_us = 0.3;
static const double usual_max_deviation = 3; /* m */

const char *const drive_status_names[DRIVE_STATUSES] = {
    [DRIVE_TRACKING] = "tracking",   [DRIVE_ARRIVED] = "arrived",
    [DRIVE_NEAR_GOAL] = "near_goal", [DRIVE_BLOCKED] = "blocked",
    [DRIVE_STALE] = "stale",         [DRIVE_PAUSED] = "paused",
    [DRIVE_OFF_PATH] = "off_path",   [DRIVE_OBSTRUCTED] = "obstructed"};

Control read_velocity(Field field) {
    double values[2] = {0, 0};
    if (field_given(field))
        field_numbers(field, values, 2, -100, 100);
    return (Control){values[0], values[1]};
}

void read_drive_bounds(const Field *request, Drive *drive) {
    Field tolerance = field_at(request, "goal_tolerance");
    if (field_given(tolerance))
        field_object(tolerance, "position heading");
    drive->tolerance.position = field_number_or(field_at(&tolerance, "position"), 0, 1e-3, 10);
    drive->tolerance.heading = field_number_or(field_at(&tolerance, "heading"), 0, 1e-3, 10);
    drive->max_deviation =
        field_number_or(field_at(request, "max_deviation"), usual_max_deviation, 1e-3, 1e9);
}

void write_goal_error(Buffer *out, GoalTolerance miss) {
    write_object(out, "goal_error");
    write_number(out, "position", miss.position);
    write_number(out, "heading", miss.heading);
    write_object_end(out);
}

void warn_of_skipping(Call *call, double skipped) {
    if (skipped > 0)
        call_warn(call, "the robot joins the path where it is nearest, which skips %.2f m of it",
                  skipped);
}

bool check_drivable(Field config, const NmpcLimits *limits, const Trajectory *trajectory) {
    if (limits->v_max < 1e-3)
        return field_fail(field_at(&config, "v_max"), "must be at least 0.001 to drive, not %g",
                          limits->v_max);
    if (limits->v_min > 0 && trajectory->kind != TRAJECTORY_SHAPE)
        return field_fail(field_at(&config, "v_min"),
                          "must be 0 or less, so that the robot can stop at the last point, not %g",
                          limits->v_min);
    return true;
}

/* It grows with the pieces that the horizon can span, never with the rest. */
double path_step_cost_us(const Drive *drive) {
    const NmpcConfig *config = &drive->config;
    if (drive->trajectory->kind != TRAJECTORY_UNTIMED)
        return 0;
    const Path *path = trajectory_path(drive->trajectory, &config->limits);
    double speed = fmax(config->limits.v_max, -config->limits.v_min);
    double span = speed * config->dt * (double)config->horizon;
    return piece_cost_us * (double)path->count * fmin(1, span / path_length(path));
}

void warn_of_excesses(Call *call, const Excess excesses[DEMAND_KINDS], bool scanned) {
    static const struct {
        const char *what, *unit, *limit;
    } words[DEMAND_KINDS] = {
        [DEMAND_SPEED] = {"a speed", "m/s", "v_max"},
        [DEMAND_LOW_SPEED] = {"a speed", "m/s", "v_min"},
        [DEMAND_TURN_RATE] = {"a turn rate", "rad/s", "omega_max"},
        [DEMAND_ACCELERATION] = {"an acceleration", "m/s^2", "accel_max"},
        [DEMAND_TURN_ACCELERATION] = {"a turning acceleration", "rad/s^2", "alpha_max"},
    };
    for (int demand = 0; demand < DEMAND_KINDS; demand++) {
        const Excess *excess = &excesses[demand];
        if (!excess->found)
            continue;
        char span[96] = "";
        if (scanned && excess->last > excess->first)
            snprintf(span, sizeof span, " (first exceeded at t = %.2f s, last at t = %.2f s)",
                     excess->first, excess->last);
        call_warn(call,
                  "the robot cannot follow the trajectory at t = %.2f s, near (%.3f, %.3f): it "
                  "needs %s of %.3g %s, and %s is %g%s",
                  excess->time, excess->place.x, excess->place.y, words[demand].what,
                  excess->needed, words[demand].unit, words[demand].limit, excess->limit, span);
    }
}
