#include "server/http/connection.h"

#include "base/budget.h"
#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

enum {
    SMALL_BODY = 64 * 1024,     /* always has room, so that a control step gets through */
    DRAINED_BODY = 1024 * 1024, /* a refused body up to this is read, which keeps the connection */
    SLOWEST_BYTES_PER_S = 16 * 1024,
    STREAM_BLOCK = 4096,
};

typedef enum {
    IDLE,
    READING_HEADERS,
    READING_BODY,
    WORKING,
    ANSWERED,
    SENDING
} Phase;

struct Connection {
    Exchange exchange; /* first, so that an exchange leads to its connection */
    Connections *set;
    Connection *next, **link;
    struct MHD_Connection *handle;
    int socket;
    Phase phase;
    int64_t deadline_us;
    size_t received, charged; /* body bytes seen, and bytes counted as buffered */
    size_t stream_sent;
    bool surplus, has_nul, must_linger, stream_waits, stream_ended;
};

static void allow_time(Connection *connection, size_t bytes) {
    const Connections *set = connection->set;
    connection->deadline_us = set->now_us + set->settings->client_timeout * MICROSECONDS +
                              (int64_t)bytes * MICROSECONDS / SLOWEST_BYTES_PER_S;
}

void connection_notify(void *context, struct MHD_Connection *handle, void **state,
                       enum MHD_ConnectionNotificationCode code) {
    Connections *set = context;
    Connection *connection = *state;
    if (code == MHD_CONNECTION_NOTIFY_STARTED &&
        (*state = connection = malloc(sizeof *connection))) {
        *connection = (Connection){
            .set = set,
            .next = set->all,
            .link = &set->all,
            .handle = handle,
            .socket =
                MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
            .surplus = ++set->load.connections > set->connection_limit};
        if (set->all)
            set->all->link = &connection->next;
        set->all = connection;
        allow_time(connection, 0);
    } else if (connection) {
        connection_end_request(set, handle, (void **)&connection, 0);
        if (connection->must_linger)
            linger_add(&set->linger, connection->socket, set->now_us);
        *connection->link = connection->next;
        if (connection->next)
            connection->next->link = connection->link;
        set->load.connections--;
        free(connection);
    }
}

void *connection_begin_request(void *context, const char *target, struct MHD_Connection *handle) {
    Connections *set = context;
    Connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (connection) {
        connection->phase = READING_HEADERS;
        connection->has_nul = strstr(target, "%00"); /* decoding would cut the path there */
        allow_time(connection, 0);
        set->active++;
    }
    return connection;
}

static void charge(Connection *connection, size_t bytes) {
    bytes = bytes > SMALL_BODY ? bytes : 0;
    connection->set->load.buffered_bytes += bytes - connection->charged;
    connection->charged = bytes;
}

void connection_end_request(void *context, struct MHD_Connection *handle, void **state,
                            enum MHD_RequestTerminationCode code) {
    (void)handle, (void)code;
    Connections *set = context;
    Connection *connection = *state;
    if (!connection || connection->phase == IDLE)
        return;
    Exchange *exchange = &connection->exchange;
    if (exchange->response.stream.poll)
        exchange->response.stream.close(exchange->response.stream.context);
    buffer_free(&exchange->query);
    buffer_free(&exchange->body);
    buffer_free(&exchange->response.body);
    buffer_free(&exchange->response.headers);
    memset(exchange, 0, sizeof *exchange);
    charge(connection, 0);
    connection->received = connection->stream_sent = 0;
    connection->stream_ended = false;
    connection->phase = IDLE;
    allow_time(connection, 0);
    set->active--;
}

static enum MHD_Result take_argument(void *context, enum MHD_ValueKind kind, const char *key,
                                     const char *value) {
    (void)kind;
    Buffer *query = context;
    if (*key && (!value || *value)) { /* `?status=` leaves it out, and `?shared` is true */
        if (!query->size)
            write_object(query, NULL);
        write_text(query, key, value ? value : "true");
    }
    return MHD_YES;
}

typedef struct {
    double weight;
    size_t precision; /* the length of the range that gave it, short of any '*' */
    const char *place;
} Preference;

/* RFC 9110: the most precise media range that covers a type gives its weight. */
static Preference preference_for(const char *accept, const char *type) {
    Preference best = {0};
    for (const char *end; *(accept += strspn(accept, ", \t")); accept = end) {
        end = strchrnul(accept, ',');
        size_t length = strcspn(accept, "*;, \t");
        bool covers =
            strncasecmp(accept, type, length) == 0 && (accept[length] == '*' || !type[length]);
        const char *weight = strcasestr(accept, "q=");
        if (covers && (!best.place || length > best.precision))
            best =
                (Preference){weight && weight < end ? strtod(weight + 2, NULL) : 1, length, accept};
    }
    return best;
}

/* At equal weight, the type that is named wins, and then the one that is named first. */
static bool prefers_csv(const char *accept) {
    Preference csv = preference_for(accept, "text/csv"), json = preference_for(accept, JSON_TYPE);
    if (csv.weight != json.weight || !(csv.weight > 0))
        return csv.weight > json.weight;
    return csv.precision == strlen("text/csv") &&
           (json.precision < strlen(JSON_TYPE) || csv.place < json.place);
}

static enum MHD_Result take_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value) {
    (void)kind;
    Connection *connection = context;
    Exchange *exchange = &connection->exchange;
    if (strcasecmp(name, "Host") == 0)
        exchange->host = value;
    else if (strcasecmp(name, "Content-Type") == 0)
        exchange->content_type = value;
    else if (strcasecmp(name, "Authorization") == 0)
        exchange->authorization = value;
    else if (strcasecmp(name, "Origin") == 0)
        exchange->origin = value;
    else if (strcasecmp(name, "Idempotency-Key") == 0)
        exchange->idempotency_key = value;
    else if (strcasecmp(name, "If-Match") == 0)
        exchange->if_match = value;
    else if (strcasecmp(name, "If-None-Match") == 0)
        exchange->if_none_match = value;
    else if (strcasecmp(name, "Last-Event-ID") == 0)
        exchange->last_event_id = value;
    else if (strcasecmp(name, "Prefer") == 0)
        exchange->prefers_async |= strcasestr(value, "respond-async") != NULL;
    else if (strcasecmp(name, "Accept") == 0)
        exchange->accepts_csv = prefers_csv(value);
    else if (strcasecmp(name, "Content-Encoding") == 0 && strcasecmp(value, "identity") != 0)
        respond_problem(exchange, STATUS_UNREADABLE,
                        "Content-Encoding is not supported; send the body uncompressed");
    return MHD_YES;
}

/* A body on its own always fits, or a large result could never be read. */
static bool fits(const Connection *connection, size_t size) {
    const Connections *set = connection->set;
    size_t others = set->load.buffered_bytes - connection->charged;
    return size <= SMALL_BODY || !others || others + size <= (size_t)set->settings->max_buffered;
}

static void refuse_for_room(Exchange *exchange) {
    respond_problem(exchange, STATUS_BUSY,
                    "the server holds too many large bodies (--memory, --max-buffered); try again");
}

/* Finds room for a body of `size` bytes, or refuses the request. */
static void make_room(Connection *connection, size_t size) {
    const Connections *set = connection->set;
    Exchange *exchange = &connection->exchange;
    size_t limit = MIN(MIN((size_t)set->settings->max_body, budget_limit() / 2),
                       MAX((size_t)set->settings->max_buffered, SMALL_BODY));

    budget_set_thread(0, exchange->operation && exchange->operation->control && size <= MIB);
    if (size > limit)
        respond_problem(exchange, STATUS_TOO_LARGE,
                        "the body is larger than the limit of %zu bytes (--max-body, or half of "
                        "--memory); send it in parts",
                        limit);
    else if (size > JSON_BODY_LIMIT && body_type_of(exchange->content_type) == BODY_JSON)
        respond_problem(
            exchange, STATUS_TOO_LARGE,
            "a JSON body may hold %zu MiB; send it in parts, or declare another Content-Type",
            JSON_BODY_LIMIT / MIB);
    else if (!fits(connection, size) ||
             (size > exchange->body.size &&
              !buffer_reserve(&exchange->body, size - exchange->body.size)))
        refuse_for_room(exchange);
    else
        charge(connection, size);
}

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room) {
    (void)position;
    Connection *connection = context;
    HttpResponse *response = &connection->exchange.response;
    if (connection->stream_sent == response->body.size) {
        if (connection->stream_ended || connection->set->draining)
            return MHD_CONTENT_READER_END_OF_STREAM;
        connection->stream_sent = response->body.size = 0;
        connection->stream_ended =
            !response->stream.poll(response->stream.context, &response->body);
    }
    size_t size = MIN(room, response->body.size - connection->stream_sent);
    if (size == 0 && connection->stream_ended)
        return MHD_CONTENT_READER_END_OF_STREAM;
    allow_time(connection, 0);
    if (size == 0) { /* returning 0 alone would spin */
        connection->stream_waits = true;
        MHD_suspend_connection(connection->handle);
        return 0;
    }
    memcpy(out, response->body.data + connection->stream_sent, size);
    connection->stream_sent += size;
    return (ssize_t)size;
}

static void add_headers(const Connection *connection, struct MHD_Response *out) {
    const HttpResponse *response = &connection->exchange.response;
    if (response->content_type)
        MHD_add_response_header(out, "Content-Type", response->content_type);
    if (response->status == STATUS_BUSY)
        MHD_add_response_header(out, "Retry-After", "1");
    if (connection->surplus || connection->set->draining)
        MHD_add_response_header(out, "Connection", "close");
    for (size_t at = 0; !response->headers.failed && at < response->headers.size;) {
        const char *name = response->headers.data + at, *value = name + strlen(name) + 1;
        MHD_add_response_header(out, name, value);
        at += strlen(name) + strlen(value) + 2;
    }
}

static enum MHD_Result send_response(Connection *connection) {
    Exchange *exchange = &connection->exchange;
    HttpResponse *response = &exchange->response;
    if (response->body.failed)
        respond_problem(
            exchange, STATUS_BUSY,
            "the server has too little memory free for this reply (--memory); try again");
    else if (strcmp(exchange->method, "GET") == 0 && !fits(connection, response->body.size))
        refuse_for_room(exchange);
    buffer_free(&exchange->body);
    charge(connection, response->body.size);
    allow_time(connection, response->body.size);
    connection->phase = SENDING;
    struct MHD_Response *out =
        response->stream.poll
            ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK, read_stream,
                                                connection, NULL)
            : MHD_create_response_from_buffer(response->body.size, response->body.data,
                                              MHD_RESPMEM_PERSISTENT);
    if (!out)
        return MHD_NO;
    add_headers(connection, out);
    enum MHD_Result result = MHD_queue_response(connection->handle, response->status, out);
    MHD_destroy_response(out);
    return result;
}

static enum MHD_Result take_headers(Connection *connection, const char *path, const char *method) {
    Connections *set = connection->set;
    Exchange *exchange = &connection->exchange;
    exchange->service = set->hooks.service;
    exchange->method = method;
    exchange->path = path;
    exchange->host = exchange->origin = exchange->authorization = "";
    exchange->content_type = exchange->idempotency_key = "";
    exchange->if_match = exchange->if_none_match = exchange->last_event_id = "";
    MHD_get_connection_values(connection->handle, MHD_HEADER_KIND, take_header, connection);
    MHD_get_connection_values(connection->handle, MHD_GET_ARGUMENT_KIND, take_argument,
                              &exchange->query);
    if (exchange->query.size)
        write_object_end(&exchange->query);
    const char *length =
        MHD_lookup_connection_value(connection->handle, MHD_HEADER_KIND, "Content-Length");
    size_t declared = length ? strtoull(length, NULL, 10) : 0;

    if (connection->surplus)
        respond_problem(exchange, STATUS_BUSY,
                        "the server has its %zu connections open (--max-connections); try again",
                        set->connection_limit);
    else if (connection->has_nul)
        respond_problem(exchange, STATUS_UNREADABLE, "the URL holds %%00");
    else if (!exchange->response.status)
        set->hooks.screen(exchange);
    if (!exchange->response.status)
        make_room(connection, declared);

    connection->phase = READING_BODY;
    allow_time(connection, 0);
    connection->must_linger =
        exchange->response.status &&
        (declared > DRAINED_BODY || exchange->response.status == STATUS_TOO_LARGE);
    return connection->must_linger ? send_response(connection) : MHD_YES;
}

/* No response can be queued in mid-upload, so a refused chunked body is read on, up to a point. */
static enum MHD_Result take_body(Connection *connection, const char *data, size_t size) {
    const Connections *set = connection->set;
    Exchange *exchange = &connection->exchange;
    connection->received += size;
    if (!exchange->response.status && connection->received > connection->charged)
        make_room(connection, connection->received);
    if (exchange->response.status) {
        buffer_free(&exchange->body);
        charge(connection, 0);
    } else {
        buffer_append(&exchange->body, data, size);
    }
    /* Bytes buy time, but never more than one timeout ahead: a trickle runs out, and so does a
     * stall after a fast start. */
    connection->deadline_us =
        MIN(connection->deadline_us + (int64_t)size * MICROSECONDS / SLOWEST_BYTES_PER_S,
            set->now_us + set->settings->client_timeout * MICROSECONDS);
    return connection->received <= (size_t)set->settings->max_body + GIB ? MHD_YES : MHD_NO;
}

enum MHD_Result connection_handle(void *context, struct MHD_Connection *handle, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state) {
    (void)version;
    Connections *set = context;
    Connection *connection = *state;
    if (!connection)
        return MHD_NO;
    if (connection->phase == READING_HEADERS)
        return take_headers(connection, path, method);
    if (*size) {
        size_t taken = *size;
        *size = 0;
        return take_body(connection, data, taken);
    }
    Exchange *exchange = &connection->exchange;
    if (exchange->response.status || set->hooks.serve(exchange))
        return send_response(connection);
    connection->phase = WORKING;
    set->load.unanswered++;
    MHD_suspend_connection(handle);
    return MHD_YES;
}

void connection_resume(Connections *set, Exchange *exchange) {
    Connection *connection = (Connection *)exchange;
    connection->phase = ANSWERED;
    allow_time(connection, 0);
    set->load.unanswered--;
    set->needs_run = true;
    MHD_resume_connection(connection->handle);
}

/* libmicrohttpd does not watch a suspended connection. */
static bool has_hung_up(const Connection *connection) {
    return poll(&(struct pollfd){.fd = connection->socket, .events = POLLRDHUP}, 1, 0) > 0;
}

void connections_tick(Connections *set) {
    for (Connection *connection = set->all; connection; connection = connection->next) {
        if (connection->phase == WORKING) {
            int64_t began_us =
                connection->deadline_us - set->settings->client_timeout * MICROSECONDS;
            if (set->now_us - began_us > MICROSECONDS / 2 && !connection->exchange.abandoned &&
                has_hung_up(connection))
                connection->exchange.abandoned = true;
        } else if (connection->stream_waits) {
            connection->stream_ended |= has_hung_up(connection);
            connection->stream_waits = false;
            set->needs_run = true;
            MHD_resume_connection(connection->handle);
        } else if (set->now_us > connection->deadline_us ||
                   (set->draining && connection->phase == READING_HEADERS)) {
            shutdown(connection->socket, SHUT_RDWR);
        }
    }
}
