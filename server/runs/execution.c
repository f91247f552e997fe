#include "server/runs/execution.h"

#include "base/clock.h"
#include "handlers/resources/resource.h"
#include "solvers/dispatch.h"

#include <cblas.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/utsname.h>

enum {
    GIVE_WAY_US = 500
};

void supervision_stop(Supervision *supervision, StopReason reason) {
    atomic_compare_exchange_strong(&supervision->stop, &(StopReason){STOP_NONE}, reason);
}

/* Whatever its priority, a busy thread may keep its core until the kernel's next tick, some 4 ms.
 * So while control steps are arriving, long work yields the core much more often. */
static void give_way(int64_t now_us) {
    static _Thread_local int64_t last_us;
    if (now_us - last_us < GIVE_WAY_US)
        return;
    sched_yield();
    last_us = clock_steady_us();
}

static bool report(void *context, double fraction) {
    Supervision *supervision = context;
    double known = supervision->progress;
    while (fraction > known && fraction <= 1 &&
           !atomic_compare_exchange_weak(&supervision->progress, &known, fraction))
        continue;
    int64_t now_us = clock_steady_us();
    if (supervision->last_step_us && now_us - *supervision->last_step_us < MICROSECONDS)
        give_way(now_us);
    if (now_us > supervision->deadline_us)
        supervision_stop(supervision, STOP_TIME_LIMIT);
    return supervision->stop == STOP_NONE;
}

static void for_each(void *context, size_t count, TaskBody *body, void *argument) {
    pool_for_each(((Supervision *)context)->helpers, count, body, argument);
}

static void close_call(Execution *execution) {
    call_close(&execution->call);
    execution->job = NULL;
}

/* After a stop a solver may have skipped work, so even a whole reply is not to be trusted. */
static void collect(Execution *execution, bool answered) {
    Call *call = &execution->call;
    Outcome *outcome = &execution->outcome;
    bool stopped = execution->supervision.stop;
    if (call->reply.failed || call->model.failed || call->warnings.failed)
        call_out_of_memory(call);
    if (!answered && !stopped)
        call_fail(call, STATUS_INTERNAL, "%s ended without an answer", execution->operation->name);
    outcome->succeeded = answered && call_ok(call) && !stopped;
    outcome->problem = call->problem;
    outcome->binary = call->binary_reply;
    outcome->unreadable = call->unreadable;
    outcome->reply = buffer_take(&call->reply);
    outcome->warnings = buffer_take(&call->warnings);
    outcome->model = buffer_take(&call->model);
    close_call(execution);
}

bool execution_prepare(Execution *execution, const Operation *operation, const Request *request,
                       const Caller *caller) {
    int64_t start_us = clock_steady_us();
    Call *call = &execution->call;
    Outcome *outcome = &execution->outcome;
    outcome_free(outcome);
    execution->operation = operation;
    call_open(call, request, operation->bodies, caller);
    call->trains = operation->trains;
    double limit_s = (double)execution->supervision.time_limit_us / MICROSECONDS;
    limit_s = field_number_or(field_at(&call->root, "time_limit"), limit_s, 0.001, limit_s);
    execution->allowed_us = (int64_t)(limit_s * MICROSECONDS);
    execution->job = call_ok(call) ? operation->handler->prepare(call) : NULL;

    *outcome = (Outcome){.sharing = call->sharing};
    COPY_TEXT(outcome->model_name, call->model_name);
    call_write_pins(call, &outcome->pins);
    call->caller.pins = NULL; /* borrowed, and needed no more */
    if (execution->job)
        call_suspend(call);
    else
        collect(execution, false);
    outcome->compute_us = clock_steady_us() - start_us;
    return execution->job != NULL;
}

void execution_run(Execution *execution) {
    int64_t start_us = clock_steady_us();
    Call *call = &execution->call;
    Supervision *supervision = &execution->supervision;
    supervision->deadline_us = start_us + execution->allowed_us - execution->outcome.compute_us;
    call_resume(call);
    call->task = (Task){.report = report,
                        .for_each = supervision->helpers ? for_each : NULL,
                        .context = supervision,
                        .span = 1};
    bool answered = execution->operation->handler->run(call, execution->job);
    if (answered && call->trains)
        call_model_end(call);
    collect(execution, answered);
    execution->outcome.compute_us += clock_steady_us() - start_us;
}

void execution_drop_job(Execution *execution) {
    if (!execution->job)
        return;
    call_resume(&execution->call);
    close_call(execution);
}

void outcome_free(Outcome *outcome) {
    buffer_free(&outcome->reply);
    buffer_free(&outcome->warnings);
    buffer_free(&outcome->pins);
    buffer_free(&outcome->model);
}

static char build[64];

static void describe_build(void) {
    struct utsname system;
    uname(&system);
    snprintf(build, sizeof build, ROBOSOLVE_VERSION " %.20s %s",
             dispatch_is_wide() ? WIDE_FEATURE : system.machine, openblas_get_corename());
}

const char *build_name(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_build);
    return build;
}
