#include "handlers/nmpc/config.h"

#include <math.h>

#define MAX_WEIGHT 1e9

typedef struct {
    const char *name;
    size_t offset;
    double low, high;
} Setting;

static const Setting settings[] = {
    {"dt", offsetof(NmpcConfig, dt), 1e-3, 10},
    {"v_min", offsetof(NmpcConfig, limits.v_min), -100, 100},
    {"v_max", offsetof(NmpcConfig, limits.v_max), 0, 100},
    {"omega_max", offsetof(NmpcConfig, limits.omega_max), 1e-3, 100},
    {"accel_max", offsetof(NmpcConfig, limits.accel_max), 1e-3, 1e6},
    {"alpha_max", offsetof(NmpcConfig, limits.alpha_max), 1e-3, 1e6},
    {"q_position", offsetof(NmpcConfig, weights.position), 0, MAX_WEIGHT},
    {"q_heading_cos", offsetof(NmpcConfig, weights.heading_cos), 0, MAX_WEIGHT},
    {"q_heading_sin", offsetof(NmpcConfig, weights.heading_sin), 0, MAX_WEIGHT},
    {"q_terminal", offsetof(NmpcConfig, weights.terminal), 0, MAX_WEIGHT},
    {"r_v", offsetof(NmpcConfig, weights.v), 0, MAX_WEIGHT},
    {"r_omega", offsetof(NmpcConfig, weights.omega), 0, MAX_WEIGHT},
    {"r_v_rate", offsetof(NmpcConfig, weights.v_rate), 0, MAX_WEIGHT},
    {"r_omega_rate", offsetof(NmpcConfig, weights.omega_rate), 0, MAX_WEIGHT},
};

#define SETTING_NAMES                                                                              \
    "horizon dt v_min v_max omega_max accel_max alpha_max q_position q_heading_cos q_heading_sin " \
    "q_terminal r_v r_omega r_v_rate r_omega_rate"
#define LOOP_NAMES                                                                                 \
    SETTING_NAMES                                                                                  \
    " decel_max lateral_accel_max wheel_track wheel_speed_max footprint radius clearance"

static double setting_value(const NmpcConfig *config, const Setting *setting) {
    return *(const double *)((const char *)config + setting->offset);
}

static NmpcConfig read_settings(Field field, const char *names, const NmpcConfig *defaults) {
    NmpcConfig config = *defaults;
    if (!field_given(field) || !field_object(field, names))
        return config;
    config.horizon = (size_t)field_integer_or(field_at(&field, "horizon"), (int64_t)config.horizon,
                                              1, NMPC_MAX_HORIZON);
    for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++) {
        Field member = field_at(&field, setting->name);
        if (field_given(member))
            *(double *)((char *)&config + setting->offset) =
                field_number(member, setting->low, setting->high);
    }
    if (config.limits.v_min > config.limits.v_max) {
        field_fail(field_at(&field, "v_min"), "must not be above v_max (%g), but is %g",
                   config.limits.v_max, config.limits.v_min);
        return *defaults;
    }
    return config;
}

NmpcConfig read_nmpc_config(Field field, const NmpcConfig *defaults) {
    return read_settings(field, SETTING_NAMES, defaults);
}

NmpcConfig read_loop_config(Field field, const NmpcConfig *defaults) {
    NmpcConfig config = read_settings(field, LOOP_NAMES, defaults);
    NmpcLimits *limits = &config.limits;
    Field track = field_at(&field, "wheel_track"), speed = field_at(&field, "wheel_speed_max");
    limits->decel_max = field_number_or(field_at(&field, "decel_max"), 0, 1e-3, 1e6);
    limits->lateral_accel_max =
        field_number_or(field_at(&field, "lateral_accel_max"), 0, 1e-3, 1e6);
    limits->wheel_track = field_number_or(track, 0, 1e-3, 100);
    limits->wheel_speed_max = field_number_or(speed, 0, 1e-3, 100);
    if (field_given(speed) && !field_given(track))
        field_fail(track, "is missing: wheel_speed_max needs the distance between the wheels");
    return config;
}

void write_nmpc_config(Buffer *out, const char *key, const NmpcConfig *config) {
    write_object(out, key);
    write_integer(out, "horizon", (int64_t)config->horizon);
    for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++)
        if (isfinite(setting_value(config, setting)))
            write_number(out, setting->name, setting_value(config, setting));
    write_object_end(out);
}

static bool check_same(Field field, const char *name, double trained, double asked) {
    if (trained == asked)
        return true;
    const char *advice = "train a model for this config with nmpc/train";
    if (isinf(trained))
        return field_fail(field, "was trained without %s, but config.%s is %.15g; %s", name, name,
                          asked, advice);
    if (isinf(asked))
        return field_fail(field, "was trained for %s %.15g, but config has no %s; %s", name,
                          trained, name, advice);
    return field_fail(field, "was trained for %s %.15g, but config.%s is %.15g; %s", name, trained,
                      name, asked, advice);
}

bool check_trained_config(Field field, const NmpcConfig *trained, const NmpcConfig *asked) {
    bool same = check_same(field, "horizon", (double)trained->horizon, (double)asked->horizon);
    for (const Setting *setting = settings; same && setting < settings + COUNT_OF(settings);
         setting++)
        same = check_same(field, setting->name, setting_value(trained, setting),
                          setting_value(asked, setting));
    return same;
}

SolverKind read_solver_kind(Field field) {
    static const char *const names[] = {[SOLVER_RICCATI] = "riccati", [SOLVER_IPOPT] = "ipopt"};
    return (SolverKind)field_choice_or(field, SOLVER_RICCATI, names, COUNT_OF(names));
}

double nmpc_solve_cost_us(SolverKind kind, const NmpcConfig *config) {
    double steps = (double)config->horizon;
    return kind == SOLVER_IPOPT ? 5000 + 300 * steps : 3 * steps;
}
