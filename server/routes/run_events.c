#include "server/routes/run_events.h"

#include "base/clock.h"

#include <stdlib.h>

enum {
    HEARTBEAT_US = 5000000
};

/* A browser reconnects to a stream that has ended, and sends its last id. A 204 then stops it. */
#define LAST_EVENT_ID "ended"

typedef struct {
    const Exchange *exchange;
    bool is_entitled; /* whether the run is shared or not */
    Run *run;
    RunStatus status;
    double progress;
    int64_t sent_us;
} Watch;

static void write_event(Buffer *out, int64_t id, RunStatus status, double progress) {
    Buffer data = {0};
    write_object(&data, NULL);
    write_text(&data, "id", run_id_text(id, (char[RUN_ID_SIZE]){0}));
    write_text(&data, "status", run_status_names[status]);
    write_number(&data, "progress", status == RUN_SUCCEEDED ? 1 : progress);
    write_object_end(&data);
    buffer_printf(out, "data: %s\n\n", buffer_text(&data));
    buffer_free(&data);
    if (run_has_ended(status))
        buffer_append_text(out, "id: " LAST_EVENT_ID "\n\n");
}

static bool poll_watch(void *context, Buffer *out) {
    Watch *watch = context;
    if (!access_still_holds(&watch->exchange->service->access, watch->exchange) ||
        !(watch->is_entitled || watch->run->shared))
        return false;
    Watch now = {watch->exchange,
                 watch->is_entitled,
                 watch->run,
                 watch->run->status,
                 watch->run->execution.supervision.progress,
                 clock_steady_us()};
    if (now.status != watch->status || now.progress != watch->progress ||
        now.sent_us - watch->sent_us > HEARTBEAT_US) {
        write_event(out, now.run->record.id, now.status, now.progress);
        *watch = now;
    }
    return !run_has_ended(now.status);
}

static void close_watch(void *context) {
    run_release(((Watch *)context)->run);
    free(context);
}

void respond_events(Exchange *exchange, const RunRecord *record, Run *live, bool reads_all) {
    if (run_has_ended(record->status) && strcmp(exchange->last_event_id, LAST_EVENT_ID) == 0) {
        run_release(live);
        respond(exchange, STATUS_NO_CONTENT, NULL, NULL);
        return;
    }
    Buffer events = {0};
    Watch *watch = live && strcmp(exchange->method, "HEAD") != 0 ? malloc(sizeof *watch) : NULL;
    if (watch) {
        *watch = (Watch){.exchange = exchange,
                         .is_entitled = reads_all || strcmp(record->owner, exchange->who.user) == 0,
                         .run = live,
                         .status = RUN_STATUS_COUNT};
        exchange->response.stream = (HttpStream){poll_watch, close_watch, watch};
    } else {
        run_release(live);
        write_event(&events, record->id, record->status, 0);
    }
    respond_header(exchange, "Cache-Control", "no-cache");
    respond(exchange, STATUS_OK, "text/event-stream", &events);
}
