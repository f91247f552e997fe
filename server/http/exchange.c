#include "server/http/exchange.h"

#include "handlers/requests/csv_reply.h"

#include <stdarg.h>
#include <stdio.h>

bool respond(Exchange *exchange, Status status, const char *content_type, Buffer *body) {
    HttpResponse *response = &exchange->response;
    buffer_free(&response->body);
    response->status = status;
    response->content_type = content_type;
    if (body)
        response->body = buffer_take(body);
    return true;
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

bool respond_as_table(Exchange *exchange, const char *table) {
    HttpResponse *response = &exchange->response;
    Buffer csv = {0};
    if (exchange->accepts_csv && !response->body.failed &&
        strcmp(response->content_type, JSON_TYPE) == 0 &&
        csv_from_reply(&response->body, table, &csv))
        respond(exchange, response->status, CSV_TYPE, &csv);
    return true;
}

void respond_header(Exchange *exchange, const char *name, const char *value) {
    buffer_append(&exchange->response.headers, name, strlen(name) + 1);
    buffer_append(&exchange->response.headers, value, strlen(value) + 1);
}
