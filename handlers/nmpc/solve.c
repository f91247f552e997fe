/* POST /v1/nmpc/solve: one optimal control problem. */
#include "handlers/nmpc/config.h"
#include "handlers/operations.h"
#include "handlers/requests/planar.h"
#include "solvers/nmpc/starts.h"

#define CONTROL_LIMIT 1e6

static const char *const transcription_names[] = {
    [TRANSCRIPTION_RK4] = "rk4",
    [TRANSCRIPTION_HERMITE_SIMPSON] = "hermite_simpson",
};

static const char *const status_names[] = {
    [NMPC_CONVERGED] = "converged",
    [NMPC_MAX_ITERATIONS] = "max_iterations",
    [NMPC_STALLED] = "stalled",
    [NMPC_FAILED] = "failed",
};

/* Room for the `count` items of a list whose length follows from the horizon. */
static void *list_for_horizon(Field field, size_t horizon, size_t count, size_t size) {
    size_t given = json_array_size(field.json);
    if (json_is_array(field.json) && given != count)
        field_fail(field, "must have %zu items, because config.horizon is %zu, but has %zu", count,
                   horizon, given);
    return field_array(field, count, count) ? call_alloc(field.call, count, size) : NULL;
}

static Control read_control(Field field) {
    double pair[2] = {0};
    field_numbers(field, pair, 2, -CONTROL_LIMIT, CONTROL_LIMIT);
    return (Control){pair[0], pair[1]};
}

static const PlanarPose *read_reference(Field field, size_t horizon) {
    PlanarPose *poses = list_for_horizon(field, horizon, horizon + 1, sizeof *poses);
    for (size_t k = 0; poses && k <= horizon; k++)
        poses[k] = read_planar_pose(field_item(&field, k));
    return poses;
}

static const Control *read_guess(Field field, size_t horizon) {
    if (!field_given(field))
        return NULL;
    Control *controls = list_for_horizon(field, horizon, horizon, sizeof *controls);
    for (size_t k = 0; controls && k < horizon; k++)
        controls[k] = read_control(field_item(&field, k));
    return controls;
}

static NmpcProblem read_problem(const Field *request) {
    NmpcProblem problem = {0};
    problem.config = read_nmpc_config(field_at(request, "config"), &nmpc_paper_config);
    problem.state = read_planar_pose(field_at(request, "state"));
    problem.reference = read_reference(field_at(request, "reference"), problem.config.horizon);
    problem.transcription =
        (Transcription)field_choice_or(field_at(request, "transcription"), TRANSCRIPTION_RK4,
                                       transcription_names, COUNT_OF(transcription_names));
    Field previous = field_at(request, "previous_control");
    problem.has_previous = field_given(previous);
    if (problem.has_previous)
        problem.previous = read_control(previous);
    return problem;
}

static void write_solution(Buffer *out, NmpcResult result, const Control *controls,
                           const PlanarPose *states, size_t horizon) {
    write_text(out, "status", status_names[result.status]);
    write_array(out, "controls");
    for (size_t k = 0; k < horizon; k++)
        write_numbers(out, NULL, (double[]){controls[k].v, controls[k].omega}, 2);
    write_array_end(out);
    write_planar_poses(out, "states", states, horizon + 1);
    write_number(out, "cost", result.cost);
    write_integer(out, "iterations", result.iterations);
}

typedef struct {
    NmpcProblem problem;
    SolverKind kind;
    const Control *guess; /* or NULL */
} Solve;

static void *prepare(Call *call) {
    const Field *request = call_fields(
        call, "state reference config transcription solver initial_controls previous_control");
    Solve solve = {.problem = read_problem(request)};
    const NmpcConfig *config = &solve.problem.config;
    solve.kind = read_solver_kind(field_at(request, "solver"));
    solve.guess = read_guess(field_at(request, "initial_controls"), config->horizon);
    /* From a far start, a long horizon also takes more iterations. */
    double descents = START_COUNT * (1 + (double)config->horizon / 40);
    return call_estimate(call, call_copy(call, &solve, sizeof solve),
                         descents * nmpc_solve_cost_us(solve.kind, config));
}

static bool run(Call *call, void *job) {
    const Solve *solve = job;
    size_t horizon = solve->problem.config.horizon;
    void *memory = call_alloc(call, 1, nmpc_solver_size(horizon));
    Control *controls = call_alloc(call, horizon, sizeof *controls);
    PlanarPose *states = call_alloc(call, horizon + 1, sizeof *states);
    if (!memory || !controls || !states)
        return false;
    NmpcSolver *solver = nmpc_solver_init(memory, horizon, solve->kind, &call->task);
    NmpcResult result = nmpc_solve_globally(solver, &solve->problem, solve->guess, controls);
    if (task_cancelled(&call->task))
        return false;
    nmpc_predict(&solve->problem, controls, states);
    write_solution(&call->reply, result, controls, states, horizon);
    return true;
}

const Handler nmpc_solve_handler = {prepare, run};
