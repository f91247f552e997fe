#include "server/runs/run.h"

#include "base/budget.h"
#include "base/clock.h"
#include "base/number.h"

const int64_t latency_bounds_us[LATENCY_BUCKETS - 1] = {
    50, 100, 250, 500, 1000, 2500, 5000, 25000, 100000, 1000000, 10000000, 100000000};

Run *run_create(Runs *runs, const Operation *operation, RunRecord *record) {
    Run *run = budget_malloc(sizeof *run);
    if (!run) {
        run_record_free(record);
        return NULL;
    }
    *run = (Run){.runs = runs,
                 .operation = operation,
                 .record = *record,
                 .execution.supervision.time_limit_us = runs->settings->time_limit * MICROSECONDS,
                 .created_us = clock_steady_us(),
                 .status = RUN_QUEUED,
                 .shared = record->shared,
                 .references = 1};
    COPY_TEXT(run->key, record->key);
    return run;
}

void run_release(Run *run) {
    if (!run)
        return;
    pthread_mutex_lock(&run->runs->lock);
    bool last = --run->references == 0;
    pthread_mutex_unlock(&run->runs->lock);
    if (last) {
        run_record_free(&run->record);
        outcome_free(&run->execution.outcome);
        budget_free(run);
    }
}

void run_register_locked(Run *run) {
    if (run->link)
        return;
    run->next = run->runs->first;
    run->link = &run->runs->first;
    if (run->next)
        run->next->link = &run->next;
    run->runs->first = run;
}

void run_register(Run *run) {
    pthread_mutex_lock(&run->runs->lock);
    run_register_locked(run);
    pthread_mutex_unlock(&run->runs->lock);
}

void run_unregister(Run *run, RunStatus status) {
    pthread_mutex_lock(&run->runs->lock);
    run->status = status;
    bool watched = run->references > 1;
    if (run->link) {
        *run->link = run->next;
        if (run->next)
            run->next->link = run->link;
        run->link = NULL;
        pthread_cond_broadcast(&run->runs->run_ended);
    }
    pthread_mutex_unlock(&run->runs->lock);
    if (watched && run->runs->tell_watchers)
        run->runs->tell_watchers(run->runs->watchers);
}

Run *run_pick(Runs *runs, bool (*picks)(const Run *run, const void *context), const void *context) {
    pthread_mutex_lock(&runs->lock);
    Run *run = runs->first;
    while (run && !picks(run, context))
        run = run->next;
    if (run)
        run->references++;
    pthread_mutex_unlock(&runs->lock);
    return run;
}

static bool has_id(const Run *run, const void *id) {
    return run->record.id == *(const int64_t *)id;
}

Run *run_find(Runs *runs, int64_t id) {
    return run_pick(runs, has_id, &id);
}

bool run_await_end(Run *run, int64_t duration_us) {
    Runs *runs = run->runs;
    int64_t end_us = clock_epoch_us() + duration_us;
    struct timespec end = {end_us / MICROSECONDS, end_us % MICROSECONDS * 1000};
    pool_step_aside();
    pthread_mutex_lock(&runs->lock);
    while (run->link && pthread_cond_timedwait(&runs->run_ended, &runs->lock, &end) == 0)
        continue;
    bool ended = !run->link;
    pthread_mutex_unlock(&runs->lock);
    return ended;
}

void run_count(const Run *run) {
    if (!run->operation)
        return;
    OperationCounts *counts = &run->runs->counts[run->operation - operations];
    int64_t latency_us = clock_steady_us() - run->created_us;
    size_t bucket = 0;
    while (bucket < COUNT_OF(latency_bounds_us) && latency_us > latency_bounds_us[bucket])
        bucket++;
    counts->runs[run->record.status]++;
    counts->latencies[bucket]++;
    counts->total_us += (uint64_t)latency_us;
    if (!run->has_row)
        counts->unlogged++;
}

const char *run_id_text(int64_t id, char text[RUN_ID_SIZE]) {
    char digits[NUMBER_TEXT_MAX];
    *number_format_integer(digits, id) = '\0';
    copy_cut_to_fit(text, RUN_ID_SIZE, digits);
    return text;
}
