#include "solvers/drive/feasibility.h"

static const double rounding_margin = 0.005;

enum {
    CHUNK = 32,
    PROBE_STEPS = 8,
    MOST_LAP_STEPS = 2000
};

static void clear(Excess excesses[DEMAND_KINDS], const NmpcLimits *limits) {
    const double allowed[] = {limits->v_max, limits->v_min, limits->omega_max, limits->accel_max,
                              limits->alpha_max};
    for (int demand = 0; demand < DEMAND_KINDS; demand++)
        excesses[demand] = (Excess){.limit = allowed[demand], .needed = allowed[demand]};
}

static void note(Excess *excess, double sign, double needed, double time, PlanarPose place) {
    double margin = rounding_margin * fabs(excess->limit);
    if (!(sign * (needed - excess->limit) > margin))
        return;
    excess->first = excess->found ? fmin(excess->first, time) : time;
    excess->last = excess->found ? fmax(excess->last, time) : time;
    excess->found = true;
    if (sign * (needed - excess->needed) > margin) {
        excess->needed = needed;
        excess->time = time;
        excess->place = place;
    }
}

/* A corner within the step turns the heading away from the chord, but takes no less speed. */
static Control control_needed(const PlanarPose *poses, const NmpcConfig *config) {
    Vector2 chord = pose_offset(poses[0], poses[1]);
    bool backs = limits_allow_reversing(&config->limits) &&
                 vector2_dot(chord, direction_of(poses[0].theta)) < 0;
    return (Control){(backs ? -1 : 1) * vector2_length(chord) / config->dt,
                     pose_turn(poses[0], poses[1]) / config->dt};
}

/* A kink between straight legs needs a turn in no time, but if it is slight, an arc at the robot's
 * best turn rate hardly misses it. */
static bool is_slight_kink(const Trajectory *trajectory, const NmpcConfig *config, Control now) {
    double most = config->limits.omega_max, turn = now.omega * config->dt;
    double miss = fmax(fabs(now.v), config->limits.v_max / 4) * square(turn) / (8 * most);
    return trajectory->kind == TRAJECTORY_TIMED && fabs(now.omega) > most &&
           miss < trajectory->tolerance / 4;
}

static void scan(const Trajectory *trajectory, const NmpcConfig *config, double from, size_t steps,
                 Excess excesses[DEMAND_KINDS]) {
    PlanarPose poses[CHUNK + 1];
    Control last = {0, 0};
    double dt = config->dt;
    bool forgiven = false; /* never twice running: that is a bend, not a kink */
    for (size_t step = 0; step < steps; step++) {
        size_t k = step % CHUNK;
        double time = from + (double)step * dt;
        if (trajectory->kind == TRAJECTORY_TIMED && time + dt / 2 > trajectory->end)
            break;
        if (k == 0)
            trajectory_sample(trajectory, &config->limits, time, dt,
                              1 + (steps - step < CHUNK ? steps - step : CHUNK), poses);
        Control now = control_needed(&poses[k], config);
        forgiven = !forgiven && is_slight_kink(trajectory, config, now);
        if (forgiven)
            now.omega = last.omega;
        Control change = step ? control_minus(now, last) : (Control){0, 0};
        const double needed[] = {now.v, now.v, fabs(now.omega), fabs(change.v) / dt,
                                 fabs(change.omega) / dt};
        for (int demand = 0; demand < DEMAND_KINDS; demand++)
            note(&excesses[demand], demand == DEMAND_LOW_SPEED ? -1 : 1, needed[demand], time,
                 poses[k]);
        last = now;
    }
}

void feasibility_scan(const Trajectory *trajectory, const NmpcConfig *config, size_t steps,
                      Excess excesses[DEMAND_KINDS]) {
    clear(excesses, &config->limits);
    if (trajectory->kind != TRAJECTORY_UNTIMED)
        scan(trajectory, config, trajectory->start, steps, excesses);
}

void feasibility_probe(const Trajectory *trajectory, const NmpcConfig *config,
                       Excess excesses[DEMAND_KINDS]) {
    clear(excesses, &config->limits);
    if (trajectory->kind == TRAJECTORY_SHAPE)
        scan(trajectory, config, 0,
             (size_t)clamp(trajectory->shape.period / config->dt, 2, MOST_LAP_STEPS), excesses);
    for (int demand = 0; trajectory->kind == TRAJECTORY_TIMED && demand < DEMAND_KINDS; demand++) {
        double hardest = trajectory_schedule(trajectory, &config->limits)->hardest[demand];
        if (isfinite(excesses[demand].limit))
            scan(trajectory, config, fmax(trajectory->start, hardest - 2 * config->dt), PROBE_STEPS,
                 excesses);
    }
}
