#include "server/run_events.h"

#include "base/clock.h"

#include <stdlib.h>

enum {
    HEARTBEAT_US = 5000000
};

typedef struct {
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
}

static bool poll_watch(void *context, Buffer *out) {
    Watch *watch = context;
    Watch now = {watch->run, watch->run->status, watch->run->supervision.progress,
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

void respond_events(Exchange *exchange, const RunRecord *record, Run *live) {
    Buffer events = {0};
    Watch *watch = live && strcmp(exchange->method, "HEAD") != 0 ? malloc(sizeof *watch) : NULL;
    if (watch) {
        *watch = (Watch){.run = live, .status = RUN_STATUS_COUNT};
        exchange->response.stream = (Stream){poll_watch, close_watch, watch};
    } else {
        run_release(live);
        write_event(&events, record->id, record->status, 0);
    }
    respond_header(exchange, "Cache-Control", "no-cache");
    respond(exchange, STATUS_OK, "text/event-stream", &events);
}
