#include "server/exchange.h"

#include "handlers/csv_reply.h"

#include <microhttpd.h>
#include <stdarg.h>
#include <stdio.h>

bool respond(Exchange *exchange, Status status, const char *content_type, Buffer *body) {
    Response *response = &exchange->response;
    buffer_free(&response->body);
    response->status = status;
    response->content_type = content_type;
    if (body)
        response->body = buffer_take(body);
    return true;
}

void write_warnings(Buffer *out, const Buffer *warnings) {
    if (!warnings->size)
        return;
    write_array(out, "warnings");
    write_raw(out, NULL, warnings->data, warnings->size);
    write_array_end(out);
}

void write_problem(Buffer *out, const Problem *problem) {
    write_object(out, NULL);
    write_text(out, "type", "about:blank");
    write_text(out, "title", MHD_get_reason_phrase_for(problem->status));
    write_integer(out, "status", problem->status);
    write_text(out, "detail", problem->detail);
    if (*problem->field)
        write_text(out, "field", problem->field);
}

bool respond_with_problem(Exchange *exchange, const Problem *problem) {
    Buffer body = {0};
    write_problem(&body, problem);
    write_object_end(&body);
    return respond(exchange, problem->status, PROBLEM_TYPE, &body);
}

bool respond_problem(Exchange *exchange, Status status, const char *format, ...) {
    Problem problem = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.detail, sizeof problem.detail, format, arguments);
    va_end(arguments);
    return respond_with_problem(exchange, &problem);
}

bool respond_json(Exchange *exchange, Status status, Buffer *json, const char *table) {
    Buffer csv = {0};
    if (!exchange->accepts_csv || json->failed || !csv_from_reply(json, table, &csv))
        return respond(exchange, status, JSON_TYPE, json);
    buffer_free(json);
    return respond(exchange, status, CSV_TYPE, &csv);
}

void respond_header(Exchange *exchange, const char *name, const char *value) {
    buffer_append(&exchange->response.headers, name, strlen(name) + 1);
    buffer_append(&exchange->response.headers, value, strlen(value) + 1);
}
