#include "server/remote/worker_slot.h"

#include "base/log.h"
#include "server/http/exchange.h"

#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PATH_SIZE = 64
};

/* The requests that uploaded a run's resources, borrowed from its inputs. */
typedef struct {
    Request items[CALL_MAX_RESOURCES];
    size_t count;
} Uploads;

void worker_write_greeting(const Worker *worker, Buffer *out) {
    write_object(out, NULL);
    write_text(out, "version", ROBOSOLVE_VERSION);
    write_text(out, "worker", worker->name);
}

static bool is_dropped(void *context) {
    return ((const Slot *)context)->dropped;
}

bool slot_open(Slot *slot, Worker *worker) {
    slot->worker = worker;
    return client_open(&slot->client, worker->settings, is_dropped, slot);
}

static long post(Slot *slot, const char *verb, const char *content_type, const Buffer *body,
                 Buffer *reply) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "/v1/runs/%lld/%s", (long long)slot->run_id, verb);
    return client_post(&slot->client, path, content_type, body, reply);
}

static bool claim(Slot *slot, Buffer *inputs) {
    Buffer body = {0};
    worker_write_greeting(slot->worker, &body);
    write_integer(&body, "lease", slot->lease);
    write_object_end(&body);
    bool granted = post(slot, "claim", JSON_TYPE, &body, inputs) == STATUS_OK;
    buffer_free(&body);
    pthread_mutex_lock(&slot->worker->lock);
    slot->granted = granted;
    pthread_mutex_unlock(&slot->worker->lock);
    return granted;
}

static Request read_request(PartReader *parts) {
    Request request;
    request.content_type = part_read(parts, NULL);
    request.query = part_read(parts, NULL);
    request.body = part_read(parts, &request.size);
    return request;
}

/* As in the daemon's store, `id` is what finds a version's upload. */
static bool fetch(void *context, const ResourceInfo *info, ResourceSource *source) {
    const Request *upload = &((const Uploads *)context)->items[info->id];
    buffer_append_text(&source->content_type, upload->content_type);
    buffer_append_text(&source->query, upload->query);
    buffer_append(&source->body, upload->body, upload->size);
    return true;
}

static bool list_resources(PartReader *parts, ResourceIndex *resources, Uploads *uploads) {
    while (!parts->failed && parts->next < parts->end && uploads->count < CALL_MAX_RESOURCES) {
        ResourceInfo info = {.type = resource_type_find(part_read(parts, NULL)),
                             .id = (int64_t)uploads->count};
        COPY_TEXT(info.name, part_read(parts, NULL));
        info.version = part_read_integer(parts, INT64_MAX);
        uploads->items[uploads->count++] = read_request(parts);
        if (!info.type || !resource_index_add(resources, &info, NULL))
            return false;
    }
    return !parts->failed;
}

static Ending ending_of(const Outcome *outcome, StopReason stop) {
    if (outcome->succeeded)
        return outcome->binary ? ENDING_BINARY : ENDING_JSON;
    if (stop == STOP_TIME_LIMIT)
        return ENDING_TIME_LIMIT;
    /* The daemon may have the resource or the memory that was lacking here. */
    Status status = outcome->problem.status;
    return status == STATUS_NOT_FOUND || status == STATUS_TOO_LARGE || status == STATUS_BUSY
               ? ENDING_DECLINED
               : ENDING_PROBLEM;
}

static Ending compute(Slot *slot, Buffer *inputs) {
    Execution *execution = &slot->execution;
    PartReader parts = part_reader(inputs);
    const Operation *operation = operation_find(part_read(&parts, NULL));
    slot->execution.supervision.time_limit_us = part_read_integer(&parts, INT64_MAX);
    Uploads uploads = {0};
    Caller caller = {.resources = resource_index_create(fetch, &uploads),
                     .user = "",
                     .pins = part_read(&parts, NULL),
                     .queued = true};
    Request request = read_request(&parts);
    bool ready =
        operation && caller.resources && list_resources(&parts, caller.resources, &uploads);
    if (ready && execution_prepare(execution, operation, &request, &caller))
        execution_run(execution);
    resource_index_destroy(caller.resources);
    return ready ? ending_of(&execution->outcome, execution->supervision.stop) : ENDING_DECLINED;
}

/* Tries until the daemon answers, or a heartbeat learns that the lease is gone. */
static long report(Slot *slot, Ending ending, const Outcome *outcome) {
    Buffer body = {0}, reply = {0};
    part_write_integer(&body, slot->lease);
    part_write_integer(&body, ending);
    part_write_integer(&body, outcome->compute_us);
    part_write_integer(&body, outcome->problem.status);
    part_write_text(&body, outcome->problem.field);
    part_write_text(&body, outcome->problem.detail);
    part_write_buffer(&body, &outcome->warnings);
    part_write_buffer(&body, outcome->succeeded ? &outcome->reply : &(Buffer){0});
    part_write_buffer(&body, outcome->succeeded ? &outcome->model : &(Buffer){0});
    long status = body.failed ? STATUS_TOO_LARGE : 0;
    while ((!status || status >= STATUS_INTERNAL) && !slot->dropped) {
        status = post(slot, "outcome", BINARY_TYPE, &body, &reply);
        if (!status || status >= STATUS_INTERNAL)
            usleep(HEARTBEAT_INTERVAL_US);
    }
    buffer_free(&body);
    buffer_free(&reply);
    return status;
}

static void run_slot(Job *job) {
    Slot *slot = (Slot *)job;
    Worker *worker = slot->worker;
    Buffer inputs = {0};
    if (claim(slot, &inputs)) {
        Ending ending = compute(slot, &inputs);
        buffer_free(&inputs);
        long status = report(slot, ending, &slot->execution.outcome);
        if (status == STATUS_TOO_LARGE) {
            ending = ENDING_DECLINED;
            status = report(slot, ending, &(Outcome){0});
        }
        if (status != STATUS_NO_CONTENT || ending == ENDING_DECLINED)
            log_event("run %lld is %s", (long long)slot->run_id,
                      status == STATUS_NO_CONTENT ? "left to the daemon" : "dropped");
        outcome_free(&slot->execution.outcome);
    }
    buffer_free(&inputs);
    pthread_mutex_lock(&worker->lock);
    slot->run_id = slot->lease = 0;
    slot->granted = false;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

void slot_start(Slot *slot, int64_t run_id) {
    uint64_t bits;
    randombytes_buf(&bits, sizeof bits);
    slot->run_id = run_id;
    slot->lease = 1 + (int64_t)(bits % (uint64_t)MAX_LEASE);
    slot->dropped = false;
    slot->execution = (Execution){.supervision.helpers = slot->worker->pool};
    slot->job.run = run_slot;
    static const JobClass runs = {SIZE_MAX};
    if (!pool_push(slot->worker->pool, &slot->job, &runs, "", SIZE_MAX))
        slot->run_id = slot->lease = 0;
}

void slot_drop(Slot *slot) {
    slot->dropped = true;
    supervision_stop(&slot->execution.supervision, STOP_CANCELLED);
}
