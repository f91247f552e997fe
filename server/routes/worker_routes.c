/* The routes that remote workers call. */
#include "base/clock.h"
#include "handlers/resources/resource.h"
#include "server/remote/handover.h"
#include "server/remote/leases.h"
#include "server/routes/routes.h"
#include "server/runs/states.h"

#include <stdlib.h>

enum {
    MAX_MESSAGE = 96 * 1024 /* holds a heartbeat with every slot busy */
};

static bool refuse_without_broker(Exchange *exchange) {
    return respond_problem(exchange, STATUS_CONFLICT,
                           "this daemon takes no workers; start it with --nats");
}

/* Close the call in any case. */
static const Field *open_message(Call *call, const Exchange *exchange, const char *names) {
    size_t size = exchange->body.size;
    Request request = {buffer_text(&exchange->body), size <= MAX_MESSAGE ? size : 0, "", ""};
    call_open(call, &request, BODY_JSON, &(Caller){.user = ""});
    if (size > MAX_MESSAGE)
        call_fail(call, STATUS_TOO_LARGE, "this body may hold %d bytes", MAX_MESSAGE);
    /* The version is checked before the fields, since another version may have other fields. */
    const char *version = field_text(field_at(&call->root, "version"));
    if (strcmp(version, ROBOSOLVE_VERSION) != 0)
        call_fail(call, STATUS_CONFLICT,
                  "the worker has version %.40s and the daemon " ROBOSOLVE_VERSION
                  "; they must be the same",
                  version);
    return call_fields(call, names);
}

static const char *read_name(Field field) {
    const char *name = field_text(field);
    if (!resource_name_is_valid(name))
        field_fail(field, "must be %s", resource_name_rule);
    return name;
}

/* Renews the leases that the worker still holds, and lists the others for it to drop. */
static void renew_leases(Call *call, Remote *remote, const RemoteWorker *worker,
                         const Field *runs) {
    size_t count = field_array(*runs, 0, MAX_SLOTS);
    write_array(&call->reply, "stop");
    for (size_t i = 0; i < count; i++) {
        Field run = field_item(runs, i);
        field_object(run, "id lease progress");
        Ticket *ticket = leases_ticket(remote, strtoll(field_text(field_at(&run, "id")), NULL, 10));
        int64_t lease = field_integer(field_at(&run, "lease"), 1, MAX_LEASE);
        double progress = field_number(field_at(&run, "progress"), 0, 1);
        if (ticket && ticket->lease == lease && ticket_is_held_by(ticket, worker)) {
            ticket->deadline_us = worker->deadline_us;
            ticket->run->execution.supervision.progress = progress;
        } else {
            write_integer(&call->reply, NULL, lease);
        }
    }
    write_array_end(&call->reply);
}

static void take_heartbeat(Call *call, const Field *beat, Remote *remote, const char *user) {
    const char *name = read_name(field_at(beat, "worker"));
    const char *build = field_text(field_at(beat, "build"));
    size_t slots = (size_t)field_integer(field_at(beat, "slots"), 0, MAX_SLOTS);
    bool leaving = field_bool_or(field_at(beat, "leaving"), false);
    if (!call_ok(call))
        return;
    RemoteWorker *worker = leases_worker(remote, user, name);
    if (!worker && !(worker = leases_enlist(remote, user, name))) {
        call_fail(call, STATUS_BUSY, "the daemon has as many workers as it can take");
        return;
    }
    bool changed = leaving || slots != worker->slots;
    COPY_TEXT(worker->build, build);
    worker->slots = leaving ? 0 : slots;
    worker->leaving = leaving;
    if (changed)
        leases_announce(remote);
    worker->deadline_us = clock_steady_us() + LEASE_US;
    Field runs = field_at(beat, "runs");
    renew_leases(call, remote, worker, &runs);
    for (Ticket *ticket = remote->tickets; leaving && ticket; ticket = ticket->next)
        if (ticket_is_held_by(ticket, worker))
            ticket->deadline_us = 0;
    write_text(&call->reply, "queue", remote->broker_works ? remote->broker.queue : NULL);
    write_object_end(&call->reply);
}

/* Answered on the I/O thread, so that no queue of work can make a live worker look dead. */
bool serve_heartbeat(Exchange *exchange) {
    Remote *remote = exchange->service->remote;
    if (!remote)
        return refuse_without_broker(exchange);
    Call call;
    const Field *beat = open_message(&call, exchange, "version worker build slots leaving runs");
    pthread_mutex_lock(&remote->lock);
    take_heartbeat(&call, beat, remote, exchange->who.user);
    pthread_mutex_unlock(&remote->lock);
    if (call_ok(&call))
        respond(exchange, STATUS_OK, JSON_TYPE, &call.reply);
    else
        respond_with_problem(exchange, &call.problem);
    call_close(&call);
    return true;
}

/* NULL, with a response, unless the run is on offer. */
static Ticket *begin_claim(Exchange *exchange) {
    Remote *remote = exchange->service->remote;
    Call call;
    const Field *claim = open_message(&call, exchange, "version worker lease");
    const char *name = read_name(field_at(claim, "worker"));
    int64_t lease = field_integer(field_at(claim, "lease"), 1, MAX_LEASE);
    pthread_mutex_lock(&remote->lock);
    const RemoteWorker *worker = leases_worker(remote, exchange->who.user, name);
    Ticket *ticket = leases_ticket(remote, strtoll(exchange->subject, NULL, 10));
    if (call_ok(&call) && worker && ticket && ticket->state == TICKET_OFFERED) {
        ticket->state = TICKET_CLAIMING;
        ticket->lease = lease;
        ticket->deadline_us = clock_steady_us() + LEASE_US;
        COPY_TEXT(ticket->user, worker->user);
        COPY_TEXT(ticket->worker, name);
        COPY_TEXT(ticket->run->record.worker, name);
        COPY_TEXT(ticket->run->record.build, worker->build);
    } else {
        call_fail(&call, STATUS_CONFLICT, "the run is not on offer to this worker");
        respond_with_problem(exchange, &call.problem);
        ticket = NULL;
    }
    pthread_mutex_unlock(&remote->lock);
    call_close(&call);
    return ticket;
}

static void claim(Job *job) {
    Exchange *exchange = (Exchange *)job;
    Service *service = exchange->service;
    Remote *remote = service->remote;
    pool_step_aside();
    Ticket *ticket = begin_claim(exchange);
    Run *kept = NULL;
    if (ticket) {
        Buffer inputs = {0};
        bool packed = handover_pack_inputs(ticket->run, &inputs);
        pthread_mutex_lock(&remote->lock);
        if (packed && !ticket->run->execution.supervision.stop) {
            ticket->state = TICKET_LEASED;
            respond(exchange, STATUS_OK, BINARY_TYPE, &inputs);
        } else {
            kept = leases_take(remote, ticket);
            respond_problem(exchange, STATUS_CONFLICT, "the daemon keeps this run");
        }
        pthread_mutex_unlock(&remote->lock);
        buffer_free(&inputs);
    }
    http_finish(service->http, exchange);
    if (kept) {
        kept->stays_local = true;
        run_requeue(kept, false);
    }
}

static void take_outcome(Job *job) {
    Exchange *exchange = (Exchange *)job;
    Service *service = exchange->service;
    Remote *remote = service->remote;
    PartReader parts = part_reader(&exchange->body);
    int64_t lease = part_read_integer(&parts, MAX_LEASE);
    pthread_mutex_lock(&remote->lock);
    Ticket *ticket = leases_ticket(remote, strtoll(exchange->subject, NULL, 10));
    bool holds = ticket && ticket->state == TICKET_LEASED && ticket->lease == lease &&
                 strcmp(ticket->user, exchange->who.user) == 0;
    Run *run = holds ? leases_take(remote, ticket) : NULL;
    pthread_mutex_unlock(&remote->lock);

    bool usable = run && handover_unpack_outcome(run, &parts);
    if (!run)
        respond_problem(exchange, STATUS_CONFLICT, "this worker holds no lease on the run");
    else if (parts.failed)
        respond_problem(exchange, STATUS_UNREADABLE, "the outcome is malformed");
    else
        respond(exchange, STATUS_NO_CONTENT, NULL, NULL);
    http_finish(service->http, exchange);
    if (usable) {
        run_end(run);
    } else if (run) {
        run->stays_local = true;
        run_requeue(run, false);
    }
}

static bool serve_later(Exchange *exchange, void (*run)(Job *job)) {
    return exchange->service->remote ? router_push(exchange, run, false)
                                     : refuse_without_broker(exchange);
}

bool serve_claim(Exchange *exchange) {
    return serve_later(exchange, claim);
}

bool serve_outcome(Exchange *exchange) {
    return serve_later(exchange, take_outcome);
}

static void write_worker(Buffer *out, const Remote *remote, const RemoteWorker *worker) {
    int64_t running = 0;
    for (const Ticket *ticket = remote->tickets; ticket; ticket = ticket->next)
        running += ticket_is_held_by(ticket, worker);
    write_object(out, NULL);
    write_text(out, "name", worker->name);
    write_text(out, "user", worker->user);
    write_text(out, "build", worker->build);
    write_integer(out, "slots", (int64_t)worker->slots);
    write_integer(out, "running", running);
    write_object_end(out);
}

bool route_list_workers(Exchange *exchange, Call *call) {
    Remote *remote = exchange->service->remote;
    const char *broker = "none";
    call_fields(call, "");
    write_array(&call->reply, "workers");
    if (remote) {
        pthread_mutex_lock(&remote->lock);
        broker = remote->broker_works ? "up" : "down";
        for (const RemoteWorker *worker = remote->workers; worker; worker = worker->next)
            write_worker(&call->reply, remote, worker);
        pthread_mutex_unlock(&remote->lock);
    }
    write_array_end(&call->reply);
    write_text(&call->reply, "broker", broker);
    return true;
}
