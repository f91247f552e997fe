#include "solvers/nmpc/paper.h"

#include "solvers/nmpc/starts.h"
#include "solvers/scalar.h"

/* The policy drives within this distance (m, the paper's) and heading error (rad) of the reference.
 * It has seen no larger heading error. */
#define POLICY_DISTANCE 0.02
#define POLICY_HEADING 0.6

/* Leaves mean errors within 10 micrometres, and commands within 0.001, of a tight solve's. */
#define STEP_TOLERANCE 1e-4

typedef struct {
    ControllerKind kind;
    const NeuralModel *model;
    NmpcSolver *solver;
} PaperController;

NmpcProblem paper_problem(const ControlRequest *request) {
    const NmpcLimits *limits = &request->config->limits;
    bool limited = isfinite(limits->accel_max) || isfinite(limits->alpha_max);
    return (NmpcProblem){.config = *request->config,
                         .state = request->pose,
                         .reference = request->reference,
                         .has_previous = limited && request->has_previous,
                         .previous = request->previous,
                         .tolerance = STEP_TOLERANCE};
}

static void consult(const NeuralModel *model, NetRole role, const NmpcProblem *problem,
                    double noise, float *outputs) {
    float inputs[NEURAL_MAX_INPUTS];
    neural_inputs(role, problem, noise, inputs);
    network_forward(model->networks[role], inputs, outputs);
}

/* Descends from the plan, or searches when there is none. */
static bool replan(NmpcSolver *solver, const NmpcProblem *problem, ControlAnswer *answer) {
    NmpcResult result = answer->has_plan ? nmpc_solve(solver, problem, answer->plan)
                                         : nmpc_solve_globally(solver, problem, NULL, answer->plan);
    answer->command = answer->plan[0];
    answer->iterations += result.iterations;
    answer->has_plan = result.status != NMPC_FAILED;
    return answer->has_plan;
}

/* Far from the reference the guess could lead to another minimum than RK4's own start does, so
 * there it is dropped. Both solvers rebuild the poses from the guessed controls. */
static bool plan_from_guess(const PaperController *paper, const NmpcProblem *problem,
                            ControlAnswer *answer) {
    float outputs[5 * NEURAL_MAX_HORIZON + 3];
    Control guess[NEURAL_MAX_HORIZON];
    size_t horizon = problem->config.horizon;
    consult(paper->model, NET_WARM_START, problem, 0, outputs);
    for (size_t k = 0; k < horizon; k++)
        guess[k] = neural_decode_control(&problem->config.limits, outputs + 2 * k);
    NmpcResult result = nmpc_solve(paper->solver, problem, guess);
    answer->iterations += result.iterations;
    if (result.status != NMPC_CONVERGED || !start_suffices(problem, guess))
        return false;
    for (size_t k = 0; k < horizon; k++)
        answer->plan[k] = guess[k];
    answer->has_plan = true;
    answer->command = guess[0];
    return true;
}

static bool follow_policy(const PaperController *paper, const NmpcProblem *problem,
                          ControlAnswer *answer) {
    PlanarPose pose = problem->state, wanted = problem->reference[0];
    if (square(pose.x - wanted.x) + square(pose.y - wanted.y) > square(POLICY_DISTANCE) ||
        fabs(wrap_angle(pose.theta - wanted.theta)) > POLICY_HEADING)
        return false;
    float outputs[2];
    consult(paper->model, NET_POLICY, problem, 0, outputs);
    answer->command = neural_decode_control(&problem->config.limits, outputs);
    answer->has_plan = false;
    return isfinite(answer->command.v) && isfinite(answer->command.omega);
}

static bool command(void *context, const ControlRequest *request, ControlAnswer *answer) {
    const PaperController *paper = context;
    NmpcProblem problem = paper_problem(request);
    float collocate = paper->kind == CONTROLLER_HERMITE_SIMPSON;
    answer->iterations = 0;
    answer->fallback = false;
    if (paper->kind == CONTROLLER_SELECTOR) {
        consult(paper->model, NET_SELECTOR, &problem, request->noise, &collocate);
    } else if (controller_needs_model(paper->kind)) {
        if (paper->kind == CONTROLLER_POLICY ? follow_policy(paper, &problem, answer)
                                             : plan_from_guess(paper, &problem, answer))
            return true;
        answer->fallback = true;
    }
    problem.transcription = collocate > 0.5F ? TRANSCRIPTION_HERMITE_SIMPSON : TRANSCRIPTION_RK4;
    return replan(paper->solver, &problem, answer);
}

size_t paper_size(size_t horizon) {
    return sizeof(PaperController) + nmpc_solver_size(horizon);
}

Controller paper_init(void *memory, const ControllerChoice *choice, const Task *task) {
    PaperController *paper = memory;
    *paper = (PaperController){
        choice->kind, choice->model,
        nmpc_solver_init(paper + 1, choice->config.horizon, choice->solver, task)};
    return (Controller){.command = command, .context = paper};
}
