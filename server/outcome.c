#include "server/outcome.h"

#include "base/clock.h"
#include "handlers/resource.h"
#include "server/lane.h"
#include "solvers/dispatch.h"

#include <sched.h>

enum {
    GIVE_WAY_US = 500
};

void supervision_stop(Supervision *supervision, Stop reason) {
    atomic_compare_exchange_strong(&supervision->stop, &(Stop){STOP_NONE}, reason);
}

/* Whatever its priority, a busy thread may keep its core until the kernel's next tick, some 4 ms.
 * So while robots are being driven, long work offers the core much more often. */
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
    lane_for_each(((Supervision *)context)->helpers, count, body, argument);
}

static void supervise(Call *call, Supervision *supervision, int64_t start_us) {
    double limit_s = (double)supervision->time_limit_us / MICROSECONDS;
    limit_s = field_number_or(field_at(&call->root, "time_limit"), limit_s, 0.001, limit_s);
    supervision->deadline_us = start_us + (int64_t)(limit_s * MICROSECONDS);
    call->task = (Task){.report = report,
                        .for_each = supervision->helpers ? for_each : NULL,
                        .context = supervision,
                        .span = 1};
}

void outcome_execute(Outcome *outcome, const Operation *operation, const Request *request,
                     const Caller *caller, Supervision *supervision) {
    int64_t start_us = clock_steady_us();
    Call call;
    call_open(&call, request, operation->bodies, caller);
    supervise(&call, supervision, start_us);
    bool answered = call_ok(&call) && operation->handler(&call);
    if (answered && call.model.size)
        call_model_end(&call);
    if (call.reply.failed || call.model.failed || call.warnings.failed)
        call_out_of_memory(&call);
    if (!answered && supervision->stop == STOP_NONE)
        call_fail(&call, STATUS_INTERNAL, "%s ended without an answer", operation->name);

    /* After a stop a solver may have skipped work, so even a whole reply is not to be trusted. */
    *outcome = (Outcome){.succeeded = answered && call_ok(&call) && !supervision->stop,
                         .deferred = call.deferred,
                         .awaits_load = call.awaits_load,
                         .problem = call.problem,
                         .reply = buffer_take(&call.reply),
                         .binary = call.binary_reply,
                         .warnings = buffer_take(&call.warnings),
                         .sharing = sharing_of(&call),
                         .model = buffer_take(&call.model)};
    COPY_TEXT(outcome->model_name, call.model_name ? call.model_name : "");
    call_write_pins(&call, &outcome->pins);
    call_close(&call);
    outcome->compute_us = clock_steady_us() - start_us;
}

void outcome_free(Outcome *outcome) {
    buffer_free(&outcome->reply);
    buffer_free(&outcome->warnings);
    buffer_free(&outcome->pins);
    buffer_free(&outcome->model);
}

const char *build_name(void) {
    return dispatch_is_wide() ? ROBOSOLVE_VERSION " " WIDE_FEATURE : ROBOSOLVE_VERSION " baseline";
}
