#include "server/problem.h"

#include <microhttpd.h>

const char busy_detail[] = "the server is busy or stopping; try again";
const char disk_full_detail[] = "the server's disk is nearly full or cannot be written, so nothing "
                                "was stored; free some space, or delete old runs";

void write_problem(Buffer *out, const Problem *problem) {
    write_object(out, NULL);
    write_text(out, "type", "about:blank");
    write_text(out, "title", MHD_get_reason_phrase_for(problem->status));
    write_integer(out, "status", problem->status);
    write_text(out, "detail", problem->detail);
    if (*problem->field)
        write_text(out, "field", problem->field);
}

void write_warnings(Buffer *out, const Buffer *warnings) {
    if (!warnings->size)
        return;
    write_array(out, "warnings");
    write_raw(out, NULL, warnings->data, warnings->size);
    write_array_end(out);
}

bool call_disk_full(Call *call) {
    return call_fail(call, STATUS_DISK_FULL, "%s", disk_full_detail);
}

bool call_check_written(Call *call, WriteResult result) {
    if (result == WRITE_UNFLUSHED)
        return call_fail(call, STATUS_DISK_FULL,
                         "the change is in force, but the server's disk did not flush it, so a "
                         "power cut may undo it");
    return result == WRITE_DURABLE || call_disk_full(call);
}
