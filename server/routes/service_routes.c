/* Routes about the service itself, and its static files. */
#include "base/embedded.h"
#include "server/routes/routes.h"

#include <stdio.h>

static const char dashboard_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static bool respond_status(Exchange *exchange, const char *status) {
    Buffer body = {0};
    write_object(&body, NULL);
    write_text(&body, "status", status);
    write_text(&body, "version", ROBOSOLVE_VERSION);
    write_object_end(&body);
    return respond(exchange, STATUS_OK, JSON_TYPE, &body);
}

bool serve_health(Exchange *exchange) {
    return respond_status(exchange, "ok");
}

bool route_readiness(Exchange *exchange, Call *call) {
    (void)call;
    Service *service = exchange->service;
    if (service->runs.stopping)
        return respond_problem(exchange, STATUS_BUSY, "the server is stopping");
    if (!store_is_writable(service->store))
        return respond_problem(exchange, STATUS_BUSY,
                               "the disk is nearly full or cannot be written: uploads and async "
                               "runs are refused, and quick operations answer unlogged");
    return respond_status(exchange, "ready");
}

static bool respond_embedded(Exchange *exchange, const EmbeddedFile *file) {
    if (!file)
        return respond_problem(exchange, STATUS_NOT_FOUND, "there is no file %.120s",
                               exchange->path);
    Buffer body = {0};
    buffer_append(&body, file->data, file->size);
    respond_header(exchange, "Content-Security-Policy", dashboard_policy);
    respond_header(exchange, "X-Content-Type-Options", "nosniff");
    respond_header(exchange, "Cache-Control", "no-cache");
    return respond(exchange, STATUS_OK, embedded_media_type(file), &body);
}

bool serve_reference(Exchange *exchange) {
    return respond_embedded(exchange, embedded_find("openapi.yaml"));
}

/* /assets/ holds the dashboard's own files, and the folders of the libraries and the example
 * requests that it uses. */
bool serve_dashboard(Exchange *exchange) {
    const char *name = strcmp(exchange->path, "/") == 0 ? "index.html" : exchange->subject;
    bool is_outside = strncmp(name, "vendor/", 7) == 0 || strncmp(name, "examples/", 9) == 0;
    char path[sizeof exchange->subject + 32];
    snprintf(path, sizeof path, "%s%s", is_outside ? "" : "server/dashboard/", name);
    return respond_embedded(exchange, embedded_find(path));
}

bool route_identity(Exchange *exchange, Call *call) {
    call_fields(call, "");
    write_text(&call->reply, "user", exchange->who.user);
    write_text(&call->reply, "role", role_names[exchange->who.role]);
    write_text(&call->reply, "build", build_name());
    return true;
}

/* Only a bare type is repeated from the upload, and only for a format that no browser runs. */
static const char *download_type(const char *content_type) {
    static const char *const repeated[] = {
        "application/zip",
        "application/gzip",
        "application/x-tar",
        "image/png",
        "image/x-portable-graymap",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"};
    for (size_t i = 0; i < COUNT_OF(repeated); i++)
        if (strcmp(content_type, repeated[i]) == 0)
            return repeated[i];
    BodyType type = body_type_of(content_type);
    return type == BODY_JSON  ? JSON_TYPE
           : type == BODY_CSV ? "text/csv"
           : type == BODY_XML ? "application/xml"
                              : BINARY_TYPE;
}

bool respond_upload(Exchange *exchange, const char *content_type, Buffer *body) {
    respond_header(exchange, "Content-Security-Policy", "sandbox; default-src 'none'");
    respond_header(exchange, "X-Content-Type-Options", "nosniff");
    respond_header(exchange, "Content-Disposition", "attachment");
    return respond(exchange, STATUS_OK, download_type(content_type), body);
}
