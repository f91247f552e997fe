/* libsvm cannot be interrupted, and takes seconds over thousands of points. A large solve therefore
 * runs on a thread of its own, which a cancelled caller leaves behind to finish and clean up. */
#include "solvers/weld/dual.h"

#include "base/budget.h"

#include <libsvm/svm.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum {
    SHRINKING_FROM = 200, /* points; below, libsvm's shrinking costs more than it saves */
    THREAD_FROM = 500,    /* points; below, a solve takes less than a tenth of a second */
    POLL_NS = 50000000,
    SECOND_NS = 1000000000
};

struct Dual {
    atomic_int holders;
    struct svm_problem problem;
    struct svm_parameter parameters;
    struct svm_node *nodes; /* libsvm's precomputed form: a serial number, a row, an end mark */
    struct svm_model *model;
};

static void print_nothing(const char *text) {
    (void)text;
}

static void silence_libsvm(void) {
    svm_set_print_string_function(print_nothing);
}

static void destroy(Dual *dual) {
    svm_free_and_destroy_model(&dual->model);
    budget_free(dual->problem.y);
    budget_free(dual->problem.x);
    budget_free(dual->nodes);
    budget_free(dual);
}

Dual *dual_create(size_t count, const double *targets, double penalty, double epsilon) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_libsvm);
    Dual *dual = budget_malloc(sizeof *dual);
    if (!dual)
        return NULL;
    *dual = (Dual){.holders = 1,
                   .problem = {(int)count, budget_malloc(count * sizeof *targets),
                               budget_malloc(count * sizeof(struct svm_node *))},
                   .parameters = {.svm_type = EPSILON_SVR,
                                  .kernel_type = PRECOMPUTED,
                                  .cache_size = 64,
                                  .eps = 1e-3,
                                  .C = penalty,
                                  .p = epsilon,
                                  .shrinking = count >= SHRINKING_FROM},
                   .nodes = budget_malloc(count * (count + 2) * sizeof(struct svm_node))};
    if (!dual->problem.y || !dual->problem.x || !dual->nodes) {
        destroy(dual); // NOLINT(clang-analyzer-unix.Malloc): it loses track of atomic members
        return NULL;
    }
    memcpy(dual->problem.y, targets, count * sizeof *targets);
    for (size_t i = 0; i < count; i++) {
        struct svm_node *row = dual->problem.x[i] = dual->nodes + i * (count + 2);
        for (size_t j = 0; j <= count; j++)
            row[j] = (struct svm_node){(int)j, (double)i + 1};
        row[count + 1] = (struct svm_node){-1, 0};
    }
    return dual;
}

void dual_release(Dual *dual) {
    if (dual && --dual->holders == 0)
        destroy(dual);
}

static void train(Dual *dual) {
    dual->model = svm_train(&dual->problem, &dual->parameters);
}

static void *train_and_release(void *dual) {
    train(dual);
    dual_release(dual);
    return NULL;
}

static bool train_on_thread(Dual *dual, const Task *task) {
    pthread_t thread;
    dual->holders++;
    if (pthread_create(&thread, NULL, train_and_release, dual) != 0) {
        dual->holders--;
        train(dual);
        return true;
    }
    while (!task_cancelled(task)) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + POLL_NS) / SECOND_NS;
        until.tv_nsec = (until.tv_nsec + POLL_NS) % SECOND_NS;
        if (pthread_timedjoin_np(thread, NULL, &until) == 0)
            return true;
    }
    pthread_detach(thread);
    return false;
}

bool dual_solve(Dual *dual, const double *kernel, double *beta, double *bias, const Task *task) {
    const size_t count = (size_t)dual->problem.l;
    struct svm_node **rows = dual->problem.x;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            rows[i][j + 1].value = rows[j][i + 1].value = *kernel++;
    if (count < THREAD_FROM)
        train(dual);
    else if (task_cancelled(task) || !train_on_thread(dual, task))
        return false;
    memset(beta, 0, count * sizeof *beta);
    for (int i = 0; i < dual->model->l; i++)
        beta[dual->model->sv_indices[i] - 1] = dual->model->sv_coef[0][i];
    *bias = -dual->model->rho[0];
    svm_free_and_destroy_model(&dual->model);
    return true;
}
