#include "server/remote/handover.h"

#include "base/json_walker.h"
#include "server/runs/states.h"

static bool pack_resource(ResourceIndex *index, const ResourceInfo *info, Buffer *out) {
    ResourceSource source;
    bool fetched = resource_fetch(index, info, &source);
    part_write_text(out, info->type->collection);
    part_write_text(out, info->name);
    part_write_integer(out, info->version);
    part_write_buffer(out, &source.content_type);
    part_write_buffer(out, &source.query);
    part_write_buffer(out, &source.body);
    resource_source_free(&source);
    return fetched;
}

/* The daemon prepares the run itself, to check the owner's access and to find the inputs, the
 * model's name and the sharing. A worker can change none of those. */
bool handover_pack_inputs(Run *run, Buffer *inputs) {
    const RunRecord *record = &run->record;
    const Call *call = &run->execution.call;
    bool packed = run_begin_attempt(run);
    if (packed) {
        part_write_text(inputs, record->operation);
        part_write_integer(inputs, run->execution.supervision.time_limit_us);
        part_write_buffer(inputs, &record->pins);
        part_write_buffer(inputs, &record->content_type);
        part_write_buffer(inputs, &record->query);
        part_write_buffer(inputs, &record->request);
    }
    for (size_t i = 0; packed && i < call->resource_count; i++)
        packed =
            pack_resource(call->caller.resources, resource_identity(call->resources[i]), inputs);
    return packed && !inputs->failed;
}

static bool is_json(const char *opening, const Buffer *text, const char *closing) {
    Buffer whole = {0};
    buffer_append_text(&whole, opening);
    buffer_append(&whole, buffer_text(text), text->size);
    buffer_append_text(&whole, closing);
    bool valid = !whole.failed && json_is_whole(whole.data, whole.size);
    buffer_free(&whole);
    return valid;
}

bool handover_unpack_outcome(Run *run, PartReader *parts) {
    Outcome *outcome = &run->execution.outcome;
    Problem *problem = &outcome->problem;
    Ending ending = (Ending)part_read_integer(parts, ENDING_COUNT - 1);
    int64_t compute_us = part_read_integer(parts, INT64_C(1) << 53);
    problem->status = (Status)part_read_integer(parts, STATUS_DISK_FULL);
    COPY_TEXT(problem->field, part_read(parts, NULL));
    COPY_TEXT(problem->detail, part_read(parts, NULL));
    part_read_buffer(parts, &outcome->warnings);
    part_read_buffer(parts, &outcome->reply);
    part_read_buffer(parts, &outcome->model);
    parts->failed |= (ending == ENDING_JSON && (*buffer_text(&outcome->reply) != '{' ||
                                                !is_json("", &outcome->reply, "}"))) ||
                     !is_json("[", &outcome->warnings, "]") ||
                     (ending == ENDING_PROBLEM && problem->status < STATUS_UNREADABLE) ||
                     (outcome->model.size > 0) != (ending == ENDING_JSON && run->operation->trains);
    if (parts->failed || ending == ENDING_DECLINED) {
        outcome_free(outcome);
        return false;
    }
    outcome->compute_us = compute_us;
    outcome->succeeded = ending == ENDING_JSON || ending == ENDING_BINARY;
    outcome->binary = ending == ENDING_BINARY;
    if (ending == ENDING_TIME_LIMIT)
        supervision_stop(&run->execution.supervision, STOP_TIME_LIMIT);
    return true;
}
