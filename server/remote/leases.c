#include "server/remote/leases.h"

#include "base/log.h"
#include "server/runs/states.h"

#include <stdlib.h>

enum {
    MAX_WORKERS = 256
};

void leases_announce(Remote *remote) {
    runs_lend(remote->runs, leases_are_open(remote));
    pthread_cond_broadcast(&remote->changed);
}

size_t leases_slots(const Remote *remote) {
    size_t slots = 0;
    for (const RemoteWorker *worker = remote->workers; worker; worker = worker->next)
        slots += worker->slots;
    return slots;
}

bool leases_are_open(const Remote *remote) {
    return remote->broker_works && !remote->recalled && leases_slots(remote) > 0;
}

RemoteWorker *leases_worker(const Remote *remote, const char *user, const char *name) {
    RemoteWorker *worker = remote->workers;
    while (worker && (strcmp(worker->user, user) != 0 || strcmp(worker->name, name) != 0))
        worker = worker->next;
    return worker;
}

RemoteWorker *leases_enlist(Remote *remote, const char *user, const char *name) {
    size_t count = 0;
    RemoteWorker **link = &remote->workers;
    for (; *link; link = &(*link)->next)
        count++;
    if (count == MAX_WORKERS || !(*link = calloc(1, sizeof **link)))
        return NULL;
    COPY_TEXT((*link)->user, user);
    COPY_TEXT((*link)->name, name);
    log_event("worker %s has connected, with a token of %s", name, user);
    return *link;
}

void leases_expire(Remote *remote, int64_t now_us) {
    for (RemoteWorker **link = &remote->workers, *worker; (worker = *link);) {
        if (!worker->leaving && now_us <= worker->deadline_us) {
            link = &worker->next;
            continue;
        }
        log_event("worker %s has %s", worker->name, worker->leaving ? "left" : "fallen silent");
        *link = worker->next;
        free(worker);
        leases_announce(remote);
    }
}

size_t leases_count(const Remote *remote, TicketState least) {
    size_t count = 0;
    for (const Ticket *ticket = remote->tickets; ticket; ticket = ticket->next)
        count += ticket->state >= least;
    return count;
}

bool leases_offer_next(Remote *remote) {
    if (!leases_are_open(remote) || leases_count(remote, TICKET_OFFERED) >= leases_slots(remote))
        return false;
    Ticket *ticket = calloc(1, sizeof *ticket), **link = &remote->tickets;
    if (!ticket || !(ticket->run = runs_borrow(remote->runs))) {
        free(ticket);
        return false;
    }
    while (*link)
        link = &(*link)->next;
    *link = ticket;
    return true;
}

Ticket *leases_ticket(const Remote *remote, int64_t run_id) {
    Ticket *ticket = remote->tickets;
    while (ticket && ticket->run->record.id != run_id)
        ticket = ticket->next;
    return ticket;
}

bool ticket_is_held_by(const Ticket *ticket, const RemoteWorker *worker) {
    return strcmp(ticket->user, worker->user) == 0 && strcmp(ticket->worker, worker->name) == 0;
}

Run *leases_take(Remote *remote, Ticket *ticket) {
    Ticket **link = &remote->tickets;
    while (*link != ticket)
        link = &(*link)->next;
    *link = ticket->next;
    Run *run = ticket->run;
    free(ticket);
    leases_announce(remote);
    return run;
}
