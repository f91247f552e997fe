#include "solvers/nmpc/solver.h"

#include "solvers/nmpc/ipopt.h"
#include "solvers/nmpc/riccati.h"
#include "solvers/nmpc/starts.h"

#include <string.h>

/* Costs that differ by less than this share belong to one minimum. */
#define SAME_COST 1e-8

struct NmpcSolver {
    SolverKind kind;
    const Task *task;
    Sweep sweep;
    Control *attempt;
};

size_t nmpc_solver_size(size_t horizon) {
    return sizeof(NmpcSolver) + (horizon + 1) * sizeof(Stage) + 2 * (horizon + 2) * sizeof(Knot) +
           horizon * sizeof(Control);
}

NmpcSolver *nmpc_solver_init(void *memory, size_t horizon, SolverKind kind, const Task *task) {
    NmpcSolver *solver = memory;
    solver->kind = kind;
    solver->task = task;
    solver->sweep.stages = (Stage *)(solver + 1);
    solver->sweep.path = (Knot *)(solver->sweep.stages + horizon + 1);
    solver->sweep.trial = solver->sweep.path + horizon + 2;
    solver->attempt = (Control *)(solver->sweep.trial + horizon + 2);
    return solver;
}

NmpcResult nmpc_improve(NmpcSolver *solver, const NmpcProblem *problem, int most_steps,
                        Control *controls) {
    return riccati_improve(&solver->sweep, problem, most_steps, controls);
}

NmpcResult nmpc_solve(NmpcSolver *solver, const NmpcProblem *problem, Control *controls) {
    return solver->kind == SOLVER_IPOPT ? ipopt_solve(problem, solver->task, controls)
                                        : riccati_solve(&solver->sweep, problem, controls);
}

/* Of two descents into one minimum the earlier stays, unless only the later converged. */
static bool is_better(NmpcResult result, NmpcResult best) {
    if (result.status == NMPC_FAILED || best.status == NMPC_FAILED)
        return best.status == NMPC_FAILED;
    double margin = SAME_COST * best.cost;
    bool surer = result.status == NMPC_CONVERGED && best.status != NMPC_CONVERGED;
    return result.cost < (surer ? best.cost + margin : best.cost - margin);
}

static bool is_settled(const NmpcProblem *problem, NmpcResult result, const Control *controls) {
    return result.status == NMPC_CONVERGED && start_suffices(problem, controls);
}

NmpcResult nmpc_solve_globally(NmpcSolver *solver, const NmpcProblem *problem, const Control *guess,
                               Control *controls) {
    size_t size = problem->config.horizon * sizeof *controls;
    int start = 0;
    if (guess)
        memmove(controls, guess, size);
    else
        start_controls(problem, start++, controls);
    NmpcResult best = nmpc_solve(solver, problem, controls);
    int iterations = best.iterations;
    bool settled = is_settled(problem, best, controls), unanimous = true;
    for (; !settled && start < (unanimous ? START_SCOUTS : START_COUNT); start++) {
        if (task_cancelled(solver->task) || !start_controls(problem, start, solver->attempt))
            continue;
        NmpcResult result = nmpc_solve(solver, problem, solver->attempt);
        iterations += result.iterations;
        unanimous &= fabs(result.cost - best.cost) <= SAME_COST * best.cost;
        if (is_better(result, best)) {
            best = result;
            memcpy(controls, solver->attempt, size);
            settled = is_settled(problem, best, controls);
        }
    }
    best.iterations = iterations;
    return best;
}
