/* POST /v1/OPERATION: makes a run of a request, and a response of the run's answer. */
#include "server/routes/routes.h"
#include "server/runs/states.h"

#include <ctype.h>
#include <stdio.h>

enum {
    WARNINGS_HEADER_LIMIT = 2000
};

static void respond_accepted(Exchange *exchange, const RunAnswer *answer) {
    char text[RUN_ID_SIZE], location[64];
    snprintf(location, sizeof location, "/v1/runs/%s", run_id_text(answer->id, text));
    respond_header(exchange, "Location", location);
    respond_header(exchange, "Preference-Applied", "respond-async");
    Buffer body = {0};
    write_object(&body, NULL);
    write_text(&body, "run_id", text);
    write_text(&body, "status", run_status_names[answer->status]);
    write_object_end(&body);
    respond(exchange, STATUS_ACCEPTED, JSON_TYPE, &body);
}

/* A CSV or binary reply has no place for warnings but a header. */
static void add_warnings_header(Exchange *exchange, const Buffer *warnings) {
    char text[WARNINGS_HEADER_LIMIT];
    COPY_TEXT(text, buffer_text(warnings));
    for (char *letter = text; *letter; letter++)
        if (!isprint((unsigned char)*letter))
            *letter = '?';
    respond_header(exchange, "Run-Warnings", text);
}

void respond_answer(Exchange *exchange, RunAnswer *answer) {
    exchange->operation = answer->operation;
    if (answer->warnings.size && (exchange->accepts_csv || answer->binary))
        add_warnings_header(exchange, &answer->warnings);
    if (answer->reply_status == STATUS_ACCEPTED)
        respond_accepted(exchange, answer);
    else if (answer->status != RUN_SUCCEEDED)
        respond(exchange, answer->reply_status, PROBLEM_TYPE, &answer->result);
    else
        respond(exchange, STATUS_OK, answer->binary ? BINARY_TYPE : JSON_TYPE, &answer->result);
}

static void convert_and_finish(Job *job) {
    Exchange *exchange = (Exchange *)job;
    respond_as_table(exchange, exchange->operation->table);
    http_finish(exchange->service->http, exchange);
}

static void take_answer(void *context, RunAnswer *answer) {
    Exchange *exchange = context;
    if (answer->id)
        respond_header(exchange, "Run-Id", run_id_text(answer->id, (char[RUN_ID_SIZE]){0}));
    respond_answer(exchange, answer);
    /* This may be the thread that commits for everybody, so CSV is made in the requests pool. */
    bool converts = exchange->accepts_csv && exchange->response.status == STATUS_OK &&
                    answer->operation && answer->operation->table;
    if (!converts || router_push(exchange, convert_and_finish, exchange->response.body.size > MIB))
        http_finish(exchange->service->http, exchange);
}

void submit_run(Exchange *exchange, const Operation *operation, RunRecord *record) {
    record->flags |= (exchange->prefers_async ? RUN_ASYNC : 0) |
                     (exchange->who.role == ROLE_ADMIN ? RUN_BY_ADMIN : 0);
    COPY_TEXT(record->owner, exchange->who.user);
    COPY_TEXT(record->key, exchange->idempotency_key);
    runs_submit(&exchange->service->runs, operation, record,
                (RunClient){take_answer, exchange, &exchange->abandoned});
}

bool serve_operation(Exchange *exchange) {
    RunRecord record = {.request = buffer_take(&exchange->body),
                        .query = buffer_take(&exchange->query)};
    if (body_type_of(exchange->content_type) != BODY_JSON)
        buffer_append_text(&record.content_type, exchange->content_type);
    submit_run(exchange, exchange->operation, &record);
    return false;
}
