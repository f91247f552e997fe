#include "server/runs/states.h"

#include "base/budget.h"
#include "base/clock.h"
#include "base/log.h"
#include "handlers/resources/resource.h"
#include "server/problem.h"
#include "server/runs/answers.h"
#include "server/runs/idempotency.h"
#include "server/runs/journal.h"

#include <sys/param.h>
#include <unistd.h>

enum {
    QUICK_COST_US = 2000,
    SMALL_BODY = 64 * 1024,     /* about a millisecond of parsing */
    CONTROL_BODY = 1024 * 1024, /* a step with a long inline path still must not wait */
    MAX_ATTEMPTS = 5,
    SUSPECT_ATTEMPTS = 2,
    SUSPECT_POLL_US = 20000,
    ASYNC_MEMORY_PATIENCE_S = 30,
    QUEUE_SHARE = 2, /* queued runs may hold the memory budget divided by this */
};

static const JobClass small_requests = {2}, large_requests = {2}, costly_steps = {2};
static const JobClass lendable_runs = {SIZE_MAX}, local_runs = {SIZE_MAX};

static const char server_stopped_detail[] = "the server stopped first; send it again";

static void dispatch(Run *run);

/* Leaving. */

/* Requests with the same Idempotency-Key are dispatched again once the first has a row or has
 * ended. */
static void release_repeats(Run *run) {
    if (!*run->key)
        return;
    pthread_mutex_lock(&run->runs->lock);
    Run *repeat = run->repeats;
    run->repeats = NULL;
    pthread_mutex_unlock(&run->runs->lock);
    for (Run *next; repeat; repeat = next) {
        next = (Run *)repeat->job.next;
        dispatch(repeat);
    }
}

/* The run is gone before its client hears, so that the client's next request cannot meet it. */
static void retire(Run *run, RunStatus status, RunClient client, RunAnswer answer) {
    execution_drop_job(&run->execution);
    run_unregister(run, status);
    buffer_free(&run->record.request);
    release_repeats(run);
    client_tell(client, answer);
    run_release(run);
}

static void turn_away(Run *run, Status status, const char *detail) {
    retire(run, RUN_FAILED, run_take_client(run), journal_refusal(status, detail));
}

static void push(Run *run, Pool *pool, const JobClass *class, void (*step)(Job *job)) {
    run->job.run = step;
    if (!pool_push(pool, &run->job, class, run->record.owner, POOL_MOST_WAITING))
        turn_away(run, STATUS_BUSY, busy_detail);
}

/* `obstacle` is why it has no row, or NULL. */
static void finish(Run *run, const char *obstacle) {
    RunClient client = run_take_client(run);
    run_count(run);
    RunAnswer answer =
        obstacle ? journal_unlogged_answer(run, obstacle, true) : journal_answer(&run->record);
    if (!obstacle)
        answer.warnings = buffer_take(&run->execution.outcome.warnings);
    retire(run, run->record.status, client, answer);
}

/* Ending. */

static RunStatus explain(Run *run, RunStatus status, Status reply_status, const char *detail) {
    Outcome *outcome = &run->execution.outcome;
    outcome->succeeded = false;
    outcome->problem = (Problem){.status = reply_status};
    COPY_TEXT(outcome->problem.detail, detail);
    return status;
}

static RunStatus judge(Run *run) {
    StopReason stop = run_stop_reason(run);
    if (stop == STOP_CANCELLED)
        return explain(run, RUN_CANCELLED, STATUS_CONFLICT, "the run was cancelled");
    if (run->execution.outcome.succeeded)
        return RUN_SUCCEEDED;
    if (stop == STOP_CLIENT_LEFT)
        return explain(run, RUN_CANCELLED, STATUS_CONFLICT,
                       "the run was cancelled because its client hung up; send the header Prefer: "
                       "respond-async for a run that outlives its connection");
    if (stop == STOP_TIME_LIMIT)
        return explain(run, RUN_FAILED, STATUS_INVALID,
                       "the run passed its time limit (time_limit, or the server's --time-limit)");
    if (stop == STOP_SHUTDOWN)
        return explain(run, RUN_FAILED, STATUS_BUSY, server_stopped_detail);
    return RUN_FAILED;
}

static void after_insert(void *context, bool committed) {
    Run *run = context;
    run->runs->backlog_bytes -= run->weight;
    run->has_row = committed;
    if (!committed)
        payloads_discard(&run->runs->store->payloads, run->record.id);
    finish(run, committed ? NULL : disk_full_detail);
}

static void end_without_row(Run *run) {
    Runs *runs = run->runs;
    const char *obstacle = journal_obstacle(run);
    if (!obstacle && run_is_step(run) && !step_join_backlog(run))
        obstacle = "the server's disk is too far behind";
    if (obstacle) {
        finish(run, obstacle);
        return;
    }
    if (run->record.request.size + run->record.result.size > PAYLOAD_INLINE_LIMIT)
        pool_step_aside();
    if (!journal_save_payloads(run)) {
        after_insert(run, false);
        return;
    }
    run->commit =
        (Commit){journal_write_row, after_insert, run, .outwaits_locks = run_is_step(run)};
    /* A batch thread's priority is too low for it to commit on behalf of robots. */
    Pool *pool = run_is_step(run) ? runs->control : runs->requests;
    bool has_time = !run->record.wait_us && !pool_load(pool, NULL).waiting;
    committer_submit(runs->store->committer, &run->commit, has_time);
}

static void park(Run *run) {
    pthread_mutex_lock(&run->runs->lock);
    run->job.next = run->runs->parked;
    run->runs->parked = &run->job;
    pthread_mutex_unlock(&run->runs->lock);
}

/* A result that cannot be stored still goes to a client that waits for it, and the row then says
 * so. A row that cannot be written now is left for runs_retry_rows, so that no pool waits. */
static void end_with_row(Run *run) {
    const char *obstacle = journal_obstacle(run);
    if (!obstacle && !journal_save_payloads(run))
        obstacle = disk_full_detail;
    if (!obstacle && journal_update(run)) {
        finish(run, NULL);
        return;
    }
    RunClient client = run_take_client(run);
    const char *cause = obstacle ? obstacle : disk_full_detail;
    RunAnswer answer = client.answer ? journal_unlogged_answer(run, cause, true) : (RunAnswer){0};
    if (client.answer || obstacle)
        journal_set_result(run, explain(run, RUN_FAILED, STATUS_DISK_FULL, cause));
    client_tell(client, answer);
    if (journal_update(run))
        finish(run, NULL);
    else
        park(run);
}

/* A shutdown is not the run's fault, so this attempt does not count. */
static void leave_for_next_start(Run *run) {
    if (run->record.status == RUN_RUNNING) {
        run->record.status = RUN_QUEUED;
        run->record.attempts--;
        journal_update(run);
    }
    retire(run, RUN_QUEUED, (RunClient){0}, (RunAnswer){0});
}

static void leave_queue(Run *run) {
    run->runs->queued_bytes -= run->weight;
    run->weight = 0;
}

void run_end(Run *run) {
    RunRecord *record = &run->record;
    Outcome *outcome = &run->execution.outcome;
    leave_queue(run);
    execution_drop_job(&run->execution);
    bool accepted = run_is_async(run) && run->has_row && !run->client.answer;
    if (accepted && !outcome->succeeded && run_stop_reason(run) == STOP_SHUTDOWN) {
        leave_for_next_start(run);
        return;
    }
    if (accepted && outcome->problem.status == STATUS_BUSY && !run_stop_reason(run) &&
        record->attempts < MAX_ATTEMPTS) {
        run_requeue(run, true); /* memory was short */
        return;
    }
    record->compute_us = outcome->compute_us;
    record->total_us = clock_steady_us() - run->created_us;
    if (!*record->build)
        COPY_TEXT(record->build, build_name());
    journal_set_result(run, judge(run));
    if (record->http_status == STATUS_INTERNAL)
        log_error("run %lld (%s): %s", (long long)record->id, record->operation,
                  outcome->problem.detail);

    if (record->status == RUN_SUCCEEDED && run->operation->trains && run->has_row &&
        journal_store_model(run))
        finish(run, NULL);
    else if (run->has_row)
        end_with_row(run);
    else
        end_without_row(run);
}

static void fail(Run *run, Status status, const char *detail) {
    explain(run, RUN_FAILED, status, detail);
    run_end(run);
}

/* Preparing and running. */

/* Once a run has a row, its owner's right to the pinned versions has been checked. They then stay
 * open to it, even if they are deleted or made private. */
static bool prepare(Run *run) {
    RunRecord *record = &run->record;
    Outcome *outcome = &run->execution.outcome;
    bool admin = record->flags & RUN_BY_ADMIN, replays = record->flags & RUN_REPLAY;
    Caller caller = {.resources = run->runs->resources->index,
                     .user = record->owner,
                     .reads_all = admin,
                     .writes_all = admin,
                     .pins = record->pins.size ? record->pins.data : NULL,
                     .queued = run->has_row,
                     .body_limit = run->has_row ? 0 : (size_t)run->runs->settings->max_body,
                     .is_robot = run_is_step(run),
                     .replays = replays,
                     .before_waiting = pool_step_aside};
    Request request = {buffer_text(&record->request), record->request.size,
                       buffer_text(&record->content_type), buffer_text(&record->query)};
    bool prepared = execution_prepare(&run->execution, run->operation, &request, &caller);
    if (prepared || !record->pins.size) {
        buffer_free(&record->pins);
        record->pins = buffer_take(&outcome->pins);
    }
    if (!run->has_row)
        run->shared = !replays && outcome->sharing == SHARING_SHARED;
    return prepared;
}

bool run_begin_attempt(Run *run) {
    RunRecord *record = &run->record;
    leave_queue(run);
    run->status = record->status = RUN_RUNNING;
    record->attempts++;
    record->wait_us = clock_steady_us() - run->created_us;
    /* The attempt is counted before it begins, in case the process does not survive it. */
    if (run->has_row)
        journal_update(run);
    if (run->execution.job)
        return true;
    if (record->request.size || runs_load(run->runs->store, record, PAYLOAD_REQUEST))
        return prepare(run);
    explain(run, RUN_FAILED, record->request.failed ? STATUS_BUSY : STATUS_INTERNAL,
            "the stored request could not be read");
    buffer_free(&record->request);
    return false;
}

static void attempt(Run *run) {
    Supervision *supervision = &run->execution.supervision;
    supervision->helpers = run->runs->batch;
    supervision->last_step_us = &run->runs->last_step_us;
    if (run_is_async(run))
        budget_set_thread(ASYNC_MEMORY_PATIENCE_S * MICROSECONDS, false);
    if (run_begin_attempt(run))
        execution_run(&run->execution);
}

/* Runs that were under way at two crashes go one at a time, so that the one at fault does not use
 * up the attempts of the others. */
static void run_queued(Job *job) {
    Run *run = (Run *)job;
    bool is_suspect = run->record.attempts >= SUSPECT_ATTEMPTS, has_turn = false;
    while (is_suspect && !run_stop_reason(run) &&
           !(has_turn = !pthread_mutex_trylock(&run->runs->suspects)))
        usleep(SUSPECT_POLL_US);
    if (!run_stop_reason(run))
        attempt(run);
    if (has_turn)
        pthread_mutex_unlock(&run->runs->suspects);
    run_end(run);
}

static void push_to_batch(Run *run) {
    Runs *runs = run->runs;
    if (runs->stopping && run_is_async(run))
        supervision_stop(&run->execution.supervision, STOP_SHUTDOWN);
    const JobClass *class = run->has_row && !run->stays_local ? &lendable_runs : &local_runs;
    run->job.run = run_queued;
    if (run_stop_reason(run) ||
        !pool_push(runs->batch, &run->job, class, run->record.owner, SIZE_MAX)) {
        supervision_stop(&run->execution.supervision, STOP_SHUTDOWN);
        run_end(run);
    } else if (runs->tell_remote) {
        runs->tell_remote(runs->remote, NULL);
    }
}

void run_requeue(Run *run, bool counted) {
    RunRecord *record = &run->record;
    bool was_running = record->status == RUN_RUNNING;
    record->attempts -= was_running && !counted;
    if (record->attempts >= MAX_ATTEMPTS) {
        fail(run, STATUS_INTERNAL,
             "the server or worker went down during each attempt at this run, so it is given up");
        return;
    }
    run->status = record->status = RUN_QUEUED;
    run->execution.supervision.progress = 0;
    run->execution.outcome.problem.status = 0;
    *record->worker = *record->build = '\0';
    if (was_running)
        journal_update(run);
    push_to_batch(run);
}

/* Why the queue cannot take the run, or NULL. */
static const char *join_queue(Run *run) {
    Runs *runs = run->runs;
    PoolLoad load = pool_load(runs->batch, run->record.owner);
    if (load.waiting >= (size_t)runs->settings->queue_limit)
        return "too many of your runs are waiting (--queue-limit); try again";
    size_t weight = run->record.request.capacity + call_size(&run->execution.call);
    if (runs->queued_bytes && runs->queued_bytes + weight > budget_limit() / QUEUE_SHARE)
        return "the runs that are waiting hold all the memory that they may (--memory); try again";
    runs->queued_bytes += run->weight = weight;
    return NULL;
}

static void enqueue(Run *run) {
    const char *obstacle = join_queue(run);
    if (obstacle) {
        turn_away(run, STATUS_BUSY, obstacle);
        return;
    }
    pool_step_aside();
    run_register(run);
    obstacle = journal_obstacle(run);
    WriteResult written = obstacle ? WRITE_FAILED : journal_accept(run);
    if (written == WRITE_UNFLUSHED) {
        fail(run, STATUS_DISK_FULL, disk_full_detail);
    } else if (written == WRITE_FAILED && (run_is_async(run) || run->operation->trains)) {
        leave_queue(run);
        turn_away(run, STATUS_DISK_FULL, obstacle ? obstacle : disk_full_detail);
    } else if (run_is_async(run) && call_holds_deleted(&run->execution.call)) {
        /* Only a committed row keeps a deletion from purging what a restart would need. */
        fail(run, STATUS_NOT_FOUND, "a resource that the request names was just deleted");
    } else {
        RunClient client = run_is_async(run) ? run_take_client(run) : (RunClient){0};
        RunAnswer accepted = {
            .id = run->record.id, .status = RUN_QUEUED, .reply_status = STATUS_ACCEPTED};
        release_repeats(run);
        push_to_batch(run);
        client_tell(client, accepted);
    }
}

static void run_at_once(Job *job) {
    Run *run = (Run *)job;
    run->record.attempts = 1;
    if (run_is_step(run) && run->record.request.size <= CONTROL_BODY)
        budget_set_thread(0, true); /* a costly one has left the control pool */
    if (run->execution.job && !run_stop_reason(run))
        execution_run(&run->execution);
    run_end(run);
}

static void receive(Job *job) {
    Run *run = (Run *)job;
    Runs *runs = run->runs;
    run->record.id = ids_next(&runs->store->ids);
    RunAnswer answer;
    KeyVerdict verdict = *run->key ? idempotency_claim(run, &answer) : KEY_IS_NEW;
    if (verdict == KEY_ANSWERS)
        retire(run, RUN_FAILED, run_take_client(run), answer);
    if (verdict != KEY_IS_NEW)
        return;

    if (!prepare(run) || (!run_is_async(run) && !run->operation->trains &&
                          run->execution.call.cost_us <= QUICK_COST_US)) {
        run_at_once(job);
    } else if (run_is_step(
                   run)) { /* it must neither hold up other robots nor wait behind trainings */
        run_register(run);
        push(run, runs->requests, &costly_steps, run_at_once);
    } else {
        enqueue(run);
    }
}

static void dispatch(Run *run) {
    size_t size = run->record.request.size;
    Pool *pool =
        run_is_step(run) && size <= CONTROL_BODY ? run->runs->control : run->runs->requests;
    push(run, pool, size <= SMALL_BODY ? &small_requests : &large_requests, receive);
}

void runs_submit(Runs *runs, const Operation *operation, RunRecord *record, RunClient client) {
    COPY_TEXT(record->operation, operation->name);
    bool whole = !record->request.failed && !record->query.failed && !record->content_type.failed;
    Run *run = run_create(runs, operation, record);
    if (!run || !whole) {
        run_release(run);
        client_tell(client, journal_refusal(STATUS_BUSY, "the server is out of memory; try again"));
        return;
    }
    run->client = client;
    if (run_is_step(run)) {
        runs->last_step_us = run->created_us;
        runs->unanswered_steps++;
    }
    dispatch(run);
}

/* Stopping, lending and resuming. */

void run_stop(Run *run, StopReason reason) {
    Runs *runs = run->runs;
    supervision_stop(&run->execution.supervision, reason);
    if (pool_remove(runs->batch, &run->job))
        run_end(run);
    else if (runs->tell_remote)
        runs->tell_remote(runs->remote, run);
}

void runs_retry_rows(Runs *runs) {
    pthread_mutex_lock(&runs->lock);
    Job *parked = runs->parked;
    runs->parked = NULL;
    pthread_mutex_unlock(&runs->lock);
    for (Job *next; parked; parked = next) {
        next = parked->next;
        if (journal_update((Run *)parked) || runs->stopping)
            finish((Run *)parked, NULL);
        else
            park((Run *)parked);
    }
}

void runs_lend(Runs *runs, bool lent) {
    pool_lend(runs->batch, lent ? &lendable_runs : NULL);
}

Run *runs_borrow(Runs *runs) {
    return (Run *)pool_take(runs->batch);
}

bool run_resume(Runs *runs, int64_t id) {
    RunRecord record;
    bool found = runs_find(runs->store, id, &record) == LOOKUP_FOUND;
    Run *run = run_create(runs, operation_find(record.operation), &record);
    if (!run || !found) {
        run_release(run);
        return log_error("cannot resume run %lld", (long long)id);
    }
    run->created_us -= MAX(0, clock_epoch_us() - ids_time_of(&runs->store->ids, id));
    run->has_row = true;
    run_register(run);
    if (!run->operation)
        fail(run, STATUS_CONFLICT, "this version of robosolve does not have the run's operation");
    else if (run_is_async(run))
        run_requeue(run, true);
    else
        fail(run, STATUS_BUSY, server_stopped_detail);
    return true;
}
