#include "solvers/nmpc/ipopt.h"

#include "base/budget.h"
#include "base/clock.h"
#include "solvers/nmpc/ipopt_library.h"
#include "solvers/nmpc/nlp.h"

#include <IpoptConfig.h>
#include <math.h>
#include <pthread.h>

#if IPOPT_VERSION_MAJOR == 3 && IPOPT_VERSION_MINOR < 14
typedef int Flag;
#else
typedef bool Flag;
#endif

enum {
    MAX_ITERATIONS = 500,
    LOCK_WAIT_US = 20000 /* between looks at the task */
};

/* IPOPT's linear solver keeps global state, and crashes when two threads are inside it. */
static pthread_mutex_t ipopt_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    const NmpcProblem *problem;
    const Task *task;
    int iterations;
} Job;

/* IPOPT fixes these signatures. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(readability-non-const-parameter)

static Flag objective(int n, double *point, Flag fresh, double *value, void *job) {
    NlpValues values = {0};
    nlp_evaluate(((Job *)job)->problem, point, &values);
    *value = values.objective;
    return true;
}

static Flag gradient(int n, double *point, Flag fresh, double *slopes, void *job) {
    nlp_evaluate(((Job *)job)->problem, point, &(NlpValues){.gradient = slopes});
    return true;
}

static Flag constraints(int n, double *point, Flag fresh, int m, double *rows, void *job) {
    nlp_evaluate(((Job *)job)->problem, point, &(NlpValues){.constraints = rows});
    return true;
}

static Flag jacobian(int n, double *point, Flag fresh, int m, int count, int *rows, int *columns,
                     double *entries, void *job) {
    NlpValues values = {.jacobian = {rows, columns, entries, 0}};
    nlp_evaluate(((Job *)job)->problem, point, &values);
    return true;
}

static Flag hessian(int n, double *point, Flag fresh, double objective_weight, int m,
                    double *multipliers, Flag fresh_multipliers, int count, int *rows, int *columns,
                    double *entries, void *job) {
    NlpValues values = {.hessian = {rows, columns, entries, 0},
                        .objective_weight = objective_weight,
                        .multipliers = multipliers};
    nlp_evaluate(((Job *)job)->problem, point, &values);
    return true;
}

static Flag go_on(int mode, int iteration, double value, double primal_error, double dual_error,
                  double barrier, double step, double damping, double dual_length,
                  double primal_length, int trials, void *job) {
    ((Job *)job)->iterations = iteration;
    return !task_cancelled(((Job *)job)->task);
}

// NOLINTEND(readability-non-const-parameter)
#pragma GCC diagnostic pop

static void set_options(const IpoptLibrary *library, IpoptProblem ipopt) {
    /* Otherwise an ipopt.opt in the working directory would change the answers. */
    library->AddIpoptStrOption(ipopt, "option_file_name", "");
    library->AddIpoptStrOption(ipopt, "sb", "yes");
    library->AddIpoptIntOption(ipopt, "print_level", 0);
    library->AddIpoptIntOption(ipopt, "max_iter", MAX_ITERATIONS);
    library->AddIpoptNumOption(ipopt, "tol", 1e-9);
    /* IPOPT's default barrier pushes a warm start so far from the limits that it may end in another
     * minimum. */
    library->AddIpoptNumOption(ipopt, "mu_init", 1e-3);
    library->AddIpoptNumOption(ipopt, "bound_relax_factor", 0);
    library->SetIntermediateCallback(ipopt, go_on);
}

static NmpcStatus status_of(enum ApplicationReturnStatus status) {
    switch (status) {
    case Solve_Succeeded:
    case Solved_To_Acceptable_Level:
        return NMPC_CONVERGED;
    case Maximum_Iterations_Exceeded:
        return NMPC_MAX_ITERATIONS;
    case Search_Direction_Becomes_Too_Small:
    case Restoration_Failed:
        return NMPC_STALLED;
    default:
        return NMPC_FAILED;
    }
}

/* False if the task is cancelled while another solve holds the lock. */
static bool take_turn(const Task *task) {
    while (!task_cancelled(task)) {
        int64_t until_us = clock_epoch_us() + LOCK_WAIT_US;
        struct timespec until = {until_us / MICROSECONDS, until_us % MICROSECONDS * 1000};
        if (pthread_mutex_timedlock(&ipopt_lock, &until) == 0)
            return true;
    }
    return false;
}

/* `bounds` has room for two of each variable and constraint. */
static NmpcStatus run(Job *job, double *point, double *bounds) {
    int n = nlp_variables(job->problem), m = nlp_constraints(job->problem);
    double *low = bounds, *high = low + n, *row_low = high + n, *row_high = row_low + m;
    nlp_variable_bounds(job->problem, low, high);
    nlp_constraint_bounds(job->problem, row_low, row_high);
    NlpValues sizes = {0};
    nlp_evaluate(job->problem, NULL, &sizes);

    NmpcStatus status = NMPC_FAILED;
    const IpoptLibrary *library = ipopt_library();
    if (!library || !take_turn(job->task))
        return status;
    IpoptProblem ipopt = library->CreateIpoptProblem(
        n, low, high, m, row_low, row_high, sizes.jacobian.count, sizes.hessian.count, 0, objective,
        constraints, gradient, jacobian, hessian);
    if (ipopt) {
        set_options(library, ipopt);
        status = status_of(library->IpoptSolve(ipopt, point, NULL, NULL, NULL, NULL, NULL, job));
        library->FreeIpoptProblem(ipopt);
    }
    pthread_mutex_unlock(&ipopt_lock);
    return status;
}

NmpcResult ipopt_solve(const NmpcProblem *problem, const Task *task, Control *controls) {
    nmpc_limit_all(problem, controls);
    NmpcResult result = {NMPC_FAILED, 0, nmpc_cost(problem, controls)};
    size_t n = (size_t)nlp_variables(problem), m = (size_t)nlp_constraints(problem);
    double *point = budget_malloc((3 * n + 2 * m) * sizeof *point);
    Control *found = budget_malloc(problem->config.horizon * sizeof *found);
    if (point && found && isfinite(result.cost)) {
        Job job = {problem, task, 0};
        nlp_point(problem, controls, point);
        result.status = run(&job, point, point + n);
        result.iterations = job.iterations;
        nlp_controls(problem, point, found);
        nmpc_limit_all(problem, found);
        /* Short of convergence the defects are open, and the controls may be worse than before. */
        double cost = nmpc_cost(problem, found);
        if (result.status == NMPC_CONVERGED || cost < result.cost) {
            result.cost = cost;
            for (size_t k = 0; k < problem->config.horizon; k++)
                controls[k] = found[k];
        }
    }
    budget_free(point);
    budget_free(found);
    return result;
}
