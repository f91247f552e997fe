#include "solvers/nmpc/nlp.h"

#include "solvers/nmpc/motion.h"

#include <string.h>
#include <sys/param.h>

enum {
    THETA = 2, /* within a pose */
    NONE = -1,
};

typedef struct {
    const NmpcProblem *problem;
    const double *point;
    NlpValues *values;
} Walk;

static int steps(const NmpcProblem *problem) {
    return (int)problem->config.horizon;
}

static bool has_midpoints(const NmpcProblem *problem) {
    return problem->transcription == TRANSCRIPTION_HERMITE_SIMPSON;
}

static int pose_index(int k) {
    return 3 * k;
}

/* The last control also serves the last node. */
static int control_index(const NmpcProblem *problem, int k) {
    return pose_index(steps(problem) + 1) + 2 * (k < steps(problem) ? k : k - 1);
}

static int midpoint_index(const NmpcProblem *problem, int k) {
    return 5 * steps(problem) + 3 + 3 * k;
}

static int defects(const NmpcProblem *problem) {
    return (has_midpoints(problem) ? 6 : 3) * steps(problem);
}

static double change_limit(const NmpcProblem *problem, int part) {
    const NmpcConfig *config = &problem->config;
    return config->dt * (part ? config->limits.alpha_max : config->limits.accel_max);
}

int nlp_variables(const NmpcProblem *problem) {
    return midpoint_index(problem, has_midpoints(problem) ? steps(problem) : 0);
}

int nlp_constraints(const NmpcProblem *problem) {
    int count = defects(problem);
    for (int part = 0; part < 2; part++)
        count += isfinite(change_limit(problem, part)) ? steps(problem) - 1 : 0;
    return count;
}

static void set_control(double *point, int index, Control control) {
    point[index] = control.v;
    point[index + 1] = control.omega;
}

void nlp_variable_bounds(const NmpcProblem *problem, double *low, double *high) {
    const NmpcConfig *config = &problem->config;
    for (int i = 0; i < nlp_variables(problem); i++) {
        high[i] = i < pose_index(1) ? 0 : INFINITY;
        low[i] = -high[i];
    }
    for (int k = 0; k < steps(problem); k++) {
        const Control *previous = k == 0 && problem->has_previous ? &problem->previous : NULL;
        Control least = {-INFINITY, -INFINITY}, most = {INFINITY, INFINITY};
        int index = control_index(problem, k);
        set_control(low, index, nmpc_limit(&config->limits, least, previous, config->dt));
        set_control(high, index, nmpc_limit(&config->limits, most, previous, config->dt));
    }
}

void nlp_constraint_bounds(const NmpcProblem *problem, double *low, double *high) {
    int row = 0;
    for (; row < defects(problem); row++)
        low[row] = high[row] = 0;
    for (int part = 0; part < 2; part++) {
        for (int k = 1; k < steps(problem) && isfinite(change_limit(problem, part)); k++, row++) {
            high[row] = change_limit(problem, part);
            low[row] = -high[row];
        }
    }
}

static void set_pose(double *point, int index, PlanarPose pose) {
    point[index] = pose.x;
    point[index + 1] = pose.y;
    point[index + THETA] = pose.theta;
}

/* The middle of the cubic through two knots and their velocities. */
static PlanarPose midpoint(const Knot *a, const Knot *b, double dt) {
    return (PlanarPose){
        (a->pose.x + b->pose.x) / 2 +
            dt / 8 * (a->control.v * a->heading.x - b->control.v * b->heading.x),
        (a->pose.y + b->pose.y) / 2 +
            dt / 8 * (a->control.v * a->heading.y - b->control.v * b->heading.y),
        (a->pose.theta + b->pose.theta) / 2 + dt / 8 * (a->control.omega - b->control.omega),
    };
}

void nlp_point(const NmpcProblem *problem, const Control *controls, double *point) {
    Knot node = {.heading = direction_of(problem->state.theta), .control = controls[0]};
    set_pose(point, pose_index(0), node.pose);
    for (int k = 0; k < steps(problem); k++) {
        Knot next = motion_next_node(problem, &node, controls, (size_t)k);
        set_control(point, control_index(problem, k), controls[k]);
        set_pose(point, pose_index(k + 1), next.pose);
        if (has_midpoints(problem))
            set_pose(point, midpoint_index(problem, k), midpoint(&node, &next, problem->config.dt));
        node = next;
    }
}

void nlp_controls(const NmpcProblem *problem, const double *point, Control *controls) {
    for (int k = 0; k < steps(problem); k++) {
        int index = control_index(problem, k);
        controls[k] = (Control){point[index], point[index + 1]};
    }
}

static double variable(const Walk *walk, int index) {
    return walk->point && index != NONE ? walk->point[index] : 0;
}

static void add_to(double *vector, int index, double amount) {
    if (vector)
        vector[index] += amount;
}

static void add_entry(Triplets *matrix, int row, int column, double value) {
    if (matrix->rows) {
        matrix->rows[matrix->count] = row;
        matrix->columns[matrix->count] = column;
    }
    if (matrix->values)
        matrix->values[matrix->count] = value;
    matrix->count++;
}

static void add_curvature(const Walk *walk, int i, int j, double value) {
    add_entry(&walk->values->hessian, MAX(i, j), MIN(i, j), value);
}

/* The objective. */

/* weight * (variable `plus` - variable `minus` - target)^2 */
static void add_square(const Walk *walk, double weight, int plus, int minus, double target) {
    NlpValues *values = walk->values;
    double residual = variable(walk, plus) - variable(walk, minus) - target;
    double curvature = 2 * weight * values->objective_weight;
    values->objective += weight * square(residual);
    add_to(values->gradient, plus, 2 * weight * residual);
    add_curvature(walk, plus, plus, curvature);
    if (minus == NONE)
        return;
    add_to(values->gradient, minus, -2 * weight * residual);
    add_curvature(walk, minus, minus, curvature);
    add_curvature(walk, plus, minus, -curvature);
}

static void add_pose_cost(const Walk *walk, int k) {
    const NmpcProblem *problem = walk->problem;
    const NmpcWeights *weights = &problem->config.weights;
    PlanarPose wanted = problem->reference[k];
    int pose = pose_index(k), theta = pose + THETA;
    double weight = k < steps(problem) ? weights->position : weights->terminal;
    add_square(walk, weight, pose, NONE, wanted.x - problem->state.x);
    add_square(walk, weight, pose + 1, NONE, wanted.y - problem->state.y);

    NlpValues *values = walk->values;
    Vector2 error = direction_of(variable(walk, theta) + (problem->state.theta - wanted.theta));
    values->objective += heading_cost(weights, error, (Vector2){1, 0});
    add_to(values->gradient, theta, heading_slope(weights, error));
    add_curvature(walk, theta, theta, values->objective_weight * heading_curvature(weights, error));
}

static void add_control_cost(const Walk *walk, int k) {
    const NmpcProblem *problem = walk->problem;
    const NmpcWeights *weights = &problem->config.weights;
    Control feedforward = problem->feedforward ? problem->feedforward[k] : (Control){0};
    int control = control_index(problem, k);
    add_square(walk, weights->v, control, NONE, feedforward.v);
    add_square(walk, weights->omega, control + 1, NONE, feedforward.omega);
    if (k == 0 && !problem->has_previous)
        return;
    Control before = k == 0 ? control_minus(problem->previous_feedforward, problem->previous)
                     : problem->feedforward ? problem->feedforward[k - 1]
                                            : (Control){0};
    Control change = control_minus(feedforward, before);
    add_square(walk, weights->v_rate, control, k ? control - 2 : NONE, change.v);
    add_square(walk, weights->omega_rate, control + 1, k ? control - 1 : NONE, change.omega);
}

/* The constraints. */

static void add_linear(const Walk *walk, int row, double factor, int index) {
    add_to(walk->values->constraints, row, factor * variable(walk, index));
    add_entry(&walk->values->jacobian, row, index, factor);
}

static void add_pose(const Walk *walk, int row, double factor, int pose) {
    for (int i = 0; i < 3; i++)
        add_linear(walk, row + i, factor, pose + i);
}

/* factor * (v cos a, v sin a, omega), where the heading a is the pose's after `lead` seconds. */
static void add_velocity(const Walk *walk, int row, double factor, int pose, int control,
                         double lead) {
    NlpValues *values = walk->values;
    int theta = pose + THETA, omega = control + 1;
    double v = variable(walk, control);
    Vector2 heading = direction_of(walk->problem->state.theta + variable(walk, theta) +
                                   lead * variable(walk, omega));
    const double along[2] = {factor * heading.x, factor * heading.y};
    const double across[2] = {-along[1], along[0]};
    double by_heading = 0, by_both = 0;
    for (int i = 0; i < 2; i++) {
        add_to(values->constraints, row + i, v * along[i]);
        add_entry(&values->jacobian, row + i, control, along[i]);
        add_entry(&values->jacobian, row + i, theta, v * across[i]);
        if (lead > 0)
            add_entry(&values->jacobian, row + i, omega, lead * v * across[i]);
        double multiplier = values->multipliers ? values->multipliers[row + i] : 0;
        by_heading -= multiplier * v * along[i];
        by_both += multiplier * across[i];
    }
    add_linear(walk, row + THETA, factor, omega);
    add_curvature(walk, theta, theta, by_heading);
    add_curvature(walk, control, theta, by_both);
    if (lead > 0) {
        add_curvature(walk, omega, theta, lead * by_heading);
        add_curvature(walk, omega, omega, lead * lead * by_heading);
        add_curvature(walk, omega, control, lead * by_both);
    }
}

/* The second and third of the four Runge-Kutta slopes are equal for this model. */
static void add_rk4_defect(const Walk *walk, int k) {
    double dt = walk->problem->config.dt;
    int row = 3 * k, pose = pose_index(k), control = control_index(walk->problem, k);
    add_pose(walk, row, 1, pose_index(k + 1));
    add_pose(walk, row, -1, pose);
    add_velocity(walk, row, -dt / 6, pose, control, 0);
    add_velocity(walk, row, -dt * 2 / 3, pose, control, dt / 2);
    add_velocity(walk, row, -dt / 6, pose, control, dt);
}

static void add_hermite_simpson_defects(const Walk *walk, int k) {
    double dt = walk->problem->config.dt;
    int hermite = 6 * k, simpson = hermite + 3, middle = midpoint_index(walk->problem, k);
    add_pose(walk, hermite, 1, middle);
    for (int end = 0; end < 2; end++) {
        int pose = pose_index(k + end), control = control_index(walk->problem, k + end);
        double sign = end ? 1 : -1;
        add_pose(walk, hermite, -0.5, pose);
        add_velocity(walk, hermite, sign * dt / 8, pose, control, 0);
        add_pose(walk, simpson, sign, pose);
        add_velocity(walk, simpson, -dt / 6, pose, control, 0);
        add_velocity(walk, simpson, -dt / 3, middle, control, 0);
    }
}

static void add_changes(const Walk *walk) {
    const NmpcProblem *problem = walk->problem;
    int row = defects(problem);
    for (int part = 0; part < 2; part++) {
        for (int k = 1; k < steps(problem) && isfinite(change_limit(problem, part)); k++, row++) {
            add_linear(walk, row, 1, control_index(problem, k) + part);
            add_linear(walk, row, -1, control_index(problem, k - 1) + part);
        }
    }
}

void nlp_evaluate(const NmpcProblem *problem, const double *point, NlpValues *values) {
    values->objective = 0;
    values->jacobian.count = values->hessian.count = 0;
    if (values->gradient)
        memset(values->gradient, 0, (size_t)nlp_variables(problem) * sizeof(double));
    if (values->constraints)
        memset(values->constraints, 0, (size_t)nlp_constraints(problem) * sizeof(double));

    const Walk walk = {problem, point, values};
    for (int k = 0; k < steps(problem); k++) {
        add_pose_cost(&walk, k);
        add_control_cost(&walk, k);
        if (has_midpoints(problem))
            add_hermite_simpson_defects(&walk, k);
        else
            add_rk4_defect(&walk, k);
    }
    add_pose_cost(&walk, steps(problem));
    add_changes(&walk);
}
