#include "server/run.h"

#include "base/clock.h"
#include "base/number.h"
#include "server/idempotency.h"
#include "server/service.h"

#include <stdlib.h>

Run *run_create(Service *service, const Operation *operation, RunRecord *record) {
    Run *run = malloc(sizeof *run);
    if (!run) {
        run_record_free(record);
        return NULL;
    }
    *run = (Run){.service = service,
                 .operation = operation,
                 .record = *record,
                 .supervision = {.time_limit_us = service->options->time_limit * MICROSECONDS},
                 .arrived_us = clock_steady_us(),
                 .status = RUN_QUEUED,
                 .shared = record->shared,
                 .references = 1};
    COPY_TEXT(run->key, record->key);
    return run;
}

static void destroy(Run *run) {
    run_record_free(&run->record);
    outcome_free(&run->outcome);
    free(run);
}

void run_release(Run *run) {
    if (!run)
        return;
    Register *runs = &run->service->runs;
    pthread_mutex_lock(&runs->lock);
    bool last = --run->references == 0;
    pthread_mutex_unlock(&runs->lock);
    if (last)
        destroy(run);
}

void run_register_locked(Run *run) {
    Register *runs = &run->service->runs;
    if (run->link)
        return;
    run->next = runs->first;
    run->link = &runs->first;
    if (run->next)
        run->next->link = &run->next;
    runs->first = run;
}

void run_register(Run *run) {
    pthread_mutex_lock(&run->service->runs.lock);
    run_register_locked(run);
    pthread_mutex_unlock(&run->service->runs.lock);
}

Run *run_find(Service *service, int64_t id) {
    pthread_mutex_lock(&service->runs.lock);
    Run *run = service->runs.first;
    while (run && run->record.id != id)
        run = run->next;
    if (run)
        run->references++;
    pthread_mutex_unlock(&service->runs.lock);
    return run;
}

Exchange *run_take_client(Run *run) {
    pthread_mutex_lock(&run->service->runs.lock);
    Exchange *client = run->client;
    run->client = NULL;
    pthread_mutex_unlock(&run->service->runs.lock);
    return client;
}

void run_retire(Run *run, RunStatus status) {
    Register *runs = &run->service->runs;
    pthread_mutex_lock(&runs->lock);
    run->status = status;
    bool watched = run->references > 1;
    if (run->link) {
        *run->link = run->next;
        if (run->next)
            run->next->link = run->link;
        run->link = NULL;
        pthread_cond_broadcast(&runs->run_ended);
    }
    pthread_mutex_unlock(&runs->lock);
    if (watched)
        http_poll_streams(run->service->http);
    idempotency_release_repeats(run);
    run_release(run);
}

bool run_await_end(Run *run, int64_t duration_us) {
    Register *runs = &run->service->runs;
    int64_t end_us = clock_epoch_us() + duration_us;
    struct timespec end = {end_us / MICROSECONDS, end_us % MICROSECONDS * 1000};
    pthread_mutex_lock(&runs->lock);
    while (run->link && pthread_cond_timedwait(&runs->run_ended, &runs->lock, &end) == 0)
        continue;
    bool ended = !run->link;
    pthread_mutex_unlock(&runs->lock);
    return ended;
}

bool run_write_row(Database *database, void *context) {
    Run *run = context;
    run->record.shared = run->shared;
    return run->has_row ? runs_update(database, &run->record)
                        : runs_insert(run->service->store, database, &run->record);
}

Caller run_caller(const Run *run) {
    const RunRecord *record = &run->record;
    bool admin = record->flags & RUN_BY_ADMIN;
    return (Caller){.catalog = run->service->library.catalog,
                    .user = record->owner,
                    .reads_all = admin,
                    .writes_all = admin,
                    .pins = record->pins.size ? record->pins.data : NULL};
}

Request run_request(const RunRecord *record) {
    return (Request){buffer_text(&record->request), record->request.size,
                     buffer_text(&record->content_type), buffer_text(&record->query)};
}

const char *run_id_text(int64_t id, char text[RUN_ID_SIZE]) {
    char digits[NUMBER_TEXT_MAX];
    *number_format_integer(digits, id) = '\0';
    copy_cut_to_fit(text, RUN_ID_SIZE, digits);
    return text;
}
