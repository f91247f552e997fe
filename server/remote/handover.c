#include "server/remote/handover.h"

#include "handlers/resource.h"
#include "server/runner.h"
#include "server/service.h"

#include <stdio.h>

enum {
    MAX_DEPTH = 32
};

static bool admit_nothing(void *context, double cost_us) {
    (void)context, (void)cost_us;
    return false;
}

/* Runs the handler up to its costly work, as the run's owner. That checks their access, and finds
 * the inputs, the model's name and the sharing, so that a worker has no say in any of them. */
static bool rehearse(Run *run) {
    RunRecord *record = &run->record;
    Outcome *outcome = &run->outcome;
    Caller caller = run_caller(run);
    caller.admit = admit_nothing;
    caller.queued = true;
    Request request = run_request(record);
    outcome_execute(outcome, run->operation, &request, &caller, &run->supervision);
    if (outcome->deferred && outcome->pins.size > record->pins.size) {
        buffer_free(&record->pins);
        record->pins = buffer_take(&outcome->pins);
    }
    outcome_free(outcome);
    outcome->succeeded = false;
    return outcome->deferred && !outcome->problem.status;
}

static bool pack_resource(Catalog *catalog, const char *pin, Buffer *out) {
    char collection[32], reference[2 * NAME_SIZE], name[NAME_SIZE];
    int64_t version;
    if (sscanf(pin, " %31[^/]/%129s", collection, reference) != 2 ||
        !resource_parse_reference(reference, name, &version))
        return false;
    ResourceInfo info;
    ResourceSource source = {0};
    Resource *resource =
        catalog_acquire(catalog, resource_type_find(collection), name, version, &info);
    bool fetched = resource && catalog_fetch(catalog, &info, &source);
    catalog_release(catalog, resource);
    part_write_text(out, collection);
    part_write_text(out, name);
    part_write_integer(out, version);
    part_write_buffer(out, &source.content_type);
    part_write_buffer(out, &source.query);
    part_write_buffer(out, &source.body);
    resource_source_free(&source);
    return fetched;
}

bool handover_pack_inputs(Run *run, Buffer *inputs) {
    Service *service = run->service;
    RunRecord *record = &run->record;
    bool async = record->flags & RUN_ASYNC;
    runner_begin_attempt(run);
    bool packed = (!async || runs_load(service->store, record, PAYLOAD_REQUEST)) && rehearse(run);
    if (packed) {
        part_write_text(inputs, record->operation);
        part_write_integer(inputs, run->supervision.time_limit_us);
        part_write_buffer(inputs, &record->pins);
        part_write_buffer(inputs, &record->content_type);
        part_write_buffer(inputs, &record->query);
        part_write_buffer(inputs, &record->request);
    }
    if (async)
        buffer_free(&record->request);
    for (const char *pin = buffer_text(&record->pins); packed && *pin && pin[1];
         pin = strchrnul(pin + 1, ' '))
        packed = pack_resource(service->library.catalog, pin, inputs);
    return packed && !inputs->failed;
}

/* The end of a value laid out as base/writer.h does, or NULL. The daemon walks replies without
 * checks when it makes CSV of them, and jansson would let spaces through. */
static const char *skip_compact(const char *at, int depth) {
    if (*at == '"') {
        for (at++; *at && *at != '"'; at++)
            at += *at == '\\' && at[1];
        return *at ? at + 1 : NULL;
    }
    if (*at != '{' && *at != '[') {
        size_t length = strspn(at, "0123456789+-.eEtrufalsn");
        return length ? at + length : NULL;
    }
    char closing = *at == '{' ? '}' : ']';
    if (at[1] == closing)
        return at + 2;
    do {
        at++;
        if (closing == '}' && (*at != '"' || !(at = skip_compact(at, 0)) || *at++ != ':'))
            return NULL;
        at = depth ? skip_compact(at, depth - 1) : NULL;
    } while (at && *at == ',');
    return at && *at == closing ? at + 1 : NULL;
}

static bool is_compact(const char *opening, const Buffer *text, const char *closing) {
    Buffer whole = {0};
    buffer_append_text(&whole, opening);
    buffer_append(&whole, buffer_text(text), text->size);
    buffer_append_text(&whole, closing);
    bool valid = !whole.failed && skip_compact(whole.data, MAX_DEPTH) == whole.data + whole.size;
    buffer_free(&whole);
    return valid;
}

bool handover_unpack_outcome(Run *run, PartReader *parts) {
    Outcome *outcome = &run->outcome;
    Problem *problem = &outcome->problem;
    Ending ending = (Ending)part_read_integer(parts, ENDING_COUNT - 1);
    outcome->compute_us = part_read_integer(parts, INT64_C(1) << 53);
    problem->status = (Status)part_read_integer(parts, STATUS_DISK_FULL);
    COPY_TEXT(problem->field, part_read(parts, NULL));
    COPY_TEXT(problem->detail, part_read(parts, NULL));
    part_read_buffer(parts, &outcome->warnings);
    part_read_buffer(parts, &outcome->reply);
    part_read_buffer(parts, &outcome->model);
    parts->failed |= (ending == ENDING_JSON && !is_compact("", &outcome->reply, "}")) ||
                     !is_compact("[", &outcome->warnings, "]") ||
                     (ending == ENDING_PROBLEM && problem->status < STATUS_UNREADABLE) ||
                     (outcome->model.size && (ending != ENDING_JSON || !*outcome->model_name));
    if (parts->failed || ending == ENDING_DECLINED) {
        outcome_free(outcome);
        return false;
    }
    outcome->succeeded = ending == ENDING_JSON || ending == ENDING_BINARY;
    outcome->binary = ending == ENDING_BINARY;
    if (ending == ENDING_TIME_LIMIT)
        supervision_stop(&run->supervision, STOP_TIME_LIMIT);
    return true;
}
