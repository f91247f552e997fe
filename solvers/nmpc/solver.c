#include "solvers/nmpc/solver.h"

#include "solvers/nmpc/riccati.h"

#include <string.h>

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

NmpcResult nmpc_solve(NmpcSolver *solver, const NmpcProblem *problem, Control *controls) {
    return riccati_solve(&solver->sweep, problem, controls);
}

NmpcResult nmpc_solve_globally(NmpcSolver *solver, const NmpcProblem *problem, const Control *guess,
                               Control *controls) {
    size_t size = problem->config.horizon * sizeof *controls;
    if (guess)
        memmove(controls, guess, size);
    else
        memset(controls, 0, size);
    return nmpc_solve(solver, problem, controls);
}
