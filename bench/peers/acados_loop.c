/* Runs the paper's controller in closed loop on an installed acados, through its C interface.
 *
 * usage: acados_loop CONDENSED_STAGES WARM_QP < problem
 *   CONDENSED_STAGES  what partial condensing leaves of the horizon; 0 condenses it fully
 *   WARM_QP           HPIPM's warm_start level
 *   problem           steps, the wheels' gain, steps + 21 reference poses, each step's pose noise
 * Prints v, omega and the pose after each step, then the mean CPU seconds of a solve and the number
 * of solves that did not converge. Only ocp_nlp_solve is timed.
 *
 * It is SQP with a Gauss-Newton Hessian, the RK4 step in closed form with exact derivatives, and a
 * start from the last solution, shifted. The state also carries the last omega, for the rate cost.
 */
#include <acados/utils/external_function_generic.h>
#include <acados_c/ocp_nlp_interface.h>
#include <blasfeo_d_aux.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    N = 20,
    NX = 4,
    NU = 2,
    STATE_RESIDUALS = 4,
    RESIDUALS = 7
};

#define DT 0.1
#define TOLERANCE 1e-4 /* acados' default of 1e-6 is slower, for the same tracking */

typedef struct {
    external_function_generic function; /* first, since acados passes its address back */
    int controls;                       /* none at the last stage */
    const double *reference;
} Stage;

typedef struct {
    ocp_nlp_config *config;
    ocp_nlp_dims *dims;
    ocp_nlp_in *in;
    ocp_nlp_out *out;
    ocp_nlp_solver *solver;
    external_function_generic dynamics;
    Stage stages[N + 1];
} Controller;

static size_t workspace_size(void *self) {
    return 0;
}

static void ignore_workspace(void *self, void *workspace) {
}

static void unpack(const void *argument, int count, double *values) {
    const struct blasfeo_dvec_args *vector = argument;
    for (int i = 0; i < count; i++)
        values[i] = BLASFEO_DVECEL(vector->x, vector->xi + i);
}

/* Gives the next state, and its derivatives by u and then x, a column for each component. */
static void move(const double *x, const double *u, double *next, double slopes[NX][NU + NX]) {
    double half = DT * u[1] / 2, cosine = cos(x[2] + half), sine = sin(x[2] + half);
    double by_v = DT * (2 + cos(half)) / 3, by_omega = -DT * DT * u[0] * sin(half) / 6;
    double dx = u[0] * by_v * cosine, dy = u[0] * by_v * sine;
    const double state[NX] = {x[0] + dx, x[1] + dy, x[2] + DT * u[1], u[1]};
    const double columns[NX][NU + NX] = {
        {by_v * cosine, by_omega * cosine - dy * DT / 2, 1, 0, -dy, 0},
        {by_v * sine, by_omega * sine + dx * DT / 2, 0, 1, dx, 0},
        {0, DT, 0, 0, 1, 0},
        {0, 1, 0, 0, 0, 0}};
    memcpy(next, state, sizeof state);
    memcpy(slopes, columns, sizeof columns);
}

static void dynamics(void *self, ext_fun_arg_t *in_types, void **in, ext_fun_arg_t *out_types,
                     void **out) {
    double x[NX], u[NU], next[NX], slopes[NX][NU + NX];
    unpack(in[0], NX, x);
    unpack(in[1], NU, u);
    move(x, u, next, slopes);
    const struct blasfeo_dvec_args *value = out[0];
    const struct blasfeo_dmat_args *jacobian = out[1];
    blasfeo_pack_dvec(NX, next, 1, value->x, value->xi);
    blasfeo_pack_dmat(NU + NX, NX, slopes[0], NU + NX, jacobian->A, jacobian->ai, jacobian->aj);
}

/* 1 - cos e is twice the square of sin(e / 2). */
static void residuals(void *self, ext_fun_arg_t *in_types, void **in, ext_fun_arg_t *out_types,
                      void **out) {
    const Stage *stage = self;
    double x[NX], u[NU] = {0};
    unpack(in[0], NX, x);
    unpack(in[1], stage->controls, u);
    const double *reference = stage->reference;
    double sine = sin((x[2] - reference[2]) / 2), cosine = cos((x[2] - reference[2]) / 2);
    double values[RESIDUALS] = {
        x[0] - reference[0], x[1] - reference[1], sine, 2 * sine * cosine, u[0], u[1], u[1] - x[3]};
    double slopes[RESIDUALS][NU + NX] = {
        {[2] = 1}, {[3] = 1}, {[4] = cosine / 2}, {[4] = 1 - 2 * sine * sine},
        {[0] = 1}, {[1] = 1}, {[1] = 1, [5] = -1}};
    int count = stage->controls ? RESIDUALS : STATE_RESIDUALS;
    blasfeo_pack_dvec(count, values, 1, out[0], 0);
    blasfeo_pack_dmat(stage->controls + NX, count, slopes[0] + NU - stage->controls, NU + NX,
                      out[1], 0, 0);
}

static ocp_nlp_config *create_config(int condensed_stages) {
    ocp_nlp_plan_t *plan = ocp_nlp_plan_create(N);
    plan->nlp_solver = SQP;
    plan->ocp_qp_solver_plan.qp_solver = plan->relaxed_ocp_qp_solver_plan.qp_solver =
        condensed_stages ? PARTIAL_CONDENSING_HPIPM : FULL_CONDENSING_HPIPM;
    for (int k = 0; k <= N; k++) {
        plan->nlp_cost[k] = NONLINEAR_LS;
        plan->nlp_constraints[k] = BGH;
        if (k < N)
            plan->nlp_dynamics[k] = DISCRETE_MODEL;
    }
    return ocp_nlp_config_create(*plan);
}

static ocp_nlp_dims *create_dims(ocp_nlp_config *config) {
    ocp_nlp_dims *dims = ocp_nlp_dims_create(config);
    int nx[N + 1], nu[N + 1], none[N + 1] = {0};
    for (int k = 0; k <= N; k++) {
        nx[k] = NX;
        nu[k] = k < N ? NU : 0;
    }
    ocp_nlp_dims_set_opt_vars(config, dims, "nx", nx);
    ocp_nlp_dims_set_opt_vars(config, dims, "nu", nu);
    ocp_nlp_dims_set_opt_vars(config, dims, "nz", none);
    ocp_nlp_dims_set_opt_vars(config, dims, "ns", none);
    for (int k = 0; k <= N; k++) {
        int fixed = k == 0 ? NX : 0, count = k < N ? RESIDUALS : STATE_RESIDUALS;
        ocp_nlp_dims_set_constraints(config, dims, k, "nbx", &fixed);
        ocp_nlp_dims_set_constraints(config, dims, k, "nbu", &nu[k]);
        ocp_nlp_dims_set_constraints(config, dims, k, "nbxe", &fixed);
        ocp_nlp_dims_set_cost(config, dims, k, "ny", &count);
    }
    return dims;
}

static void constrain(Controller *c, int stage, const char *field, void *value) {
    ocp_nlp_constraints_model_set(c->config, c->dims, c->in, c->out, stage, field, value);
}

static void define_stage(Controller *c, int k) {
    /* The paper's weights. acados halves their sum, which moves no minimum. */
    double position = k < N ? 50 : 100;
    const double diagonal[RESIDUALS] = {position, position, 2 * 10, 5, 0.1, 0.5, k ? 5 : 0};
    double weights[RESIDUALS * RESIDUALS] = {0}, zeros[RESIDUALS] = {0}, scaling = 1;
    int count = k < N ? RESIDUALS : STATE_RESIDUALS, indices[NX] = {0, 1, 2, 3};
    for (int i = 0; i < count; i++)
        weights[i * count + i] = diagonal[i];
    c->stages[k] = (Stage){{residuals, workspace_size, ignore_workspace}, k < N ? NU : 0, NULL};
    ocp_nlp_cost_model_set(c->config, c->dims, c->in, k, "W", weights);
    ocp_nlp_cost_model_set(c->config, c->dims, c->in, k, "yref", zeros);
    ocp_nlp_cost_model_set(c->config, c->dims, c->in, k, "scaling", &scaling);
    ocp_nlp_cost_model_set(c->config, c->dims, c->in, k, "nls_y_fun_jac", &c->stages[k]);
    if (k == N)
        return;
    ocp_nlp_dynamics_model_set(c->config, c->dims, c->in, k, "disc_dyn_fun_jac", &c->dynamics);
    constrain(c, k, "idxbu", indices);
    constrain(c, k, "lbu", (double[]){0, -1.5});
    constrain(c, k, "ubu", (double[]){0.22, 1.5});
    if (k == 0) {
        constrain(c, k, "idxbx", indices);
        constrain(c, k, "idxbxe", indices);
    }
}

static void create(Controller *c, int condensed_stages, int warm_qp) {
    c->config = create_config(condensed_stages);
    c->dims = create_dims(c->config);
    void *options = ocp_nlp_solver_opts_create(c->config, c->dims);
    if (condensed_stages)
        ocp_nlp_solver_opts_set(c->config, options, "qp_cond_N", &condensed_stages);
    ocp_nlp_solver_opts_set(c->config, options, "qp_hpipm_mode", "SPEED");
    ocp_nlp_solver_opts_set(c->config, options, "qp_warm_start", &warm_qp);
    ocp_nlp_solver_opts_set(c->config, options, "warm_start_first_qp", &(bool){warm_qp > 0});
    ocp_nlp_solver_opts_set(c->config, options, "max_iter", &(int){100});
    const char *tolerances[] = {"tol_stat", "tol_eq", "tol_ineq", "tol_comp"};
    for (int i = 0; i < 4; i++)
        ocp_nlp_solver_opts_set(c->config, options, tolerances[i], &(double){TOLERANCE});
    c->in = ocp_nlp_in_create(c->config, c->dims);
    c->out = ocp_nlp_out_create(c->config, c->dims);
    c->dynamics = (external_function_generic){dynamics, workspace_size, ignore_workspace};
    for (int k = 0; k <= N; k++)
        define_stage(c, k);
    c->solver = ocp_nlp_solver_create(c->config, c->dims, options, c->in);
    ocp_nlp_precompute(c->solver, c->in, c->out);
}

static void shift(Controller *c, const char *field, int last) {
    double values[NX];
    for (int k = 0; k < last; k++) {
        ocp_nlp_out_get(c->config, c->dims, c->out, k + 1, field, values);
        ocp_nlp_out_set(c->config, c->dims, c->out, c->in, k, field, values);
    }
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double *read_numbers(size_t count) {
    double *values = calloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        if (!values || scanf("%lf", &values[i]) != 1)
            exit(2);
    return values;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const double *head = read_numbers(2), gain = head[1];
    size_t steps = (size_t)head[0], unconverged = 0;
    const double *reference = read_numbers(3 * (steps + N + 1)), *noise = read_numbers(3 * steps);
    static Controller c;
    create(&c, atoi(argv[1]), atoi(argv[2]));
    double pose[NX] = {reference[0], reference[1], reference[2]}, cpu = 0;
    for (int k = 0; k <= N; k++)
        ocp_nlp_out_set(c.config, c.dims, c.out, c.in, k, "x", pose);
    for (size_t step = 0; step < steps; step++) {
        double measured[NX] = {0}, u[NU], slopes[NX][NU + NX];
        for (size_t i = 0; i < 3; i++)
            measured[i] = pose[i] + noise[3 * step + i];
        constrain(&c, 0, "lbx", measured);
        constrain(&c, 0, "ubx", measured);
        for (size_t k = 0; k <= N; k++)
            c.stages[k].reference = reference + 3 * (step + k);
        double start = cpu_seconds();
        unconverged += ocp_nlp_solve(c.solver, c.in, c.out) != ACADOS_SUCCESS;
        cpu += cpu_seconds() - start;
        ocp_nlp_out_get(c.config, c.dims, c.out, 0, "u", u);
        move(pose, (double[]){gain * u[0], gain * u[1]}, pose, slopes);
        printf("%.9f %.9f %.9f %.9f %.9f\n", u[0], u[1], pose[0], pose[1], pose[2]);
        shift(&c, "x", N);
        shift(&c, "u", N - 1);
    }
    printf("%g %zu\n", cpu / (double)steps, unconverged);
    return 0;
}
