#include "server/remote/leases.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/runs/states.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    TICK_US = 250000,
    PROBE_INTERVAL_US = 1000000,
    OFFER_US = 2000000,
    MAX_OFFERS = 5 /* with a slot free all the while; then the run stays here */
};

/* Runs.tell_remote. If the run is being claimed, the claiming thread ends it. */
static void notice(void *context, Run *stopped) {
    Remote *remote = context;
    pthread_mutex_lock(&remote->lock);
    Ticket *ticket = stopped ? leases_ticket(remote, stopped->record.id) : NULL;
    Run *withdrawn =
        ticket && ticket->state != TICKET_CLAIMING ? leases_take(remote, ticket) : NULL;
    leases_announce(remote);
    pthread_mutex_unlock(&remote->lock);
    if (withdrawn)
        run_end(withdrawn);
}

/* The next four are entered and left with the lock held, and let go of it in between. */

static void take_back(Remote *remote, Ticket *ticket, bool worker_failed) {
    Run *run = leases_take(remote, ticket);
    pthread_mutex_unlock(&remote->lock);
    run_requeue(run, worker_failed);
    pthread_mutex_lock(&remote->lock);
}

static void publish(Remote *remote, Ticket *ticket, int64_t now_us) {
    int64_t run_id = ticket->run->record.id;
    ticket->offers++;
    ticket->deadline_us = now_us + OFFER_US;
    pthread_mutex_unlock(&remote->lock);
    bool published = broker_publish(&remote->broker, run_id);
    pthread_mutex_lock(&remote->lock);
    remote->broker_works = published;
    leases_announce(remote);
}

static void probe_broker(Remote *remote) {
    pthread_mutex_unlock(&remote->lock);
    bool works = broker_keep_queue(&remote->broker);
    pthread_mutex_lock(&remote->lock);
    if (works && !remote->broker_works)
        log_event("the broker is ready");
    remote->broker_works = works;
    leases_announce(remote);
}

/* Acts on the first ticket that needs it; false if none does. */
static bool tend_one_ticket(Remote *remote, int64_t now_us) {
    bool open = leases_are_open(remote);
    bool has_free_slot = leases_count(remote, TICKET_CLAIMING) < leases_slots(remote);
    for (Ticket *ticket = remote->tickets; ticket; ticket = ticket->next) {
        bool due = now_us > ticket->deadline_us;
        if (ticket->state == TICKET_OFFERED && ticket->run->execution.supervision.stop) {
            take_back(remote, ticket, false);
        } else if (ticket->state == TICKET_LEASED && (due || remote->recalled)) {
            /* A worker that says goodbye sets the deadline to 0. */
            take_back(remote, ticket, due && ticket->deadline_us);
        } else if (ticket->state != TICKET_OFFERED || (open && !(due && has_free_slot))) {
            continue;
        } else if (open && ticket->offers < MAX_OFFERS) {
            publish(remote, ticket, now_us);
        } else {
            ticket->run->stays_local = open;
            take_back(remote, ticket, false);
        }
        return true;
    }
    return false;
}

static void *dispatch(void *argument) {
    Remote *remote = argument;
    pthread_setname_np(pthread_self(), "dispatch");
    pthread_mutex_lock(&remote->lock);

    for (int64_t probe_at_us = 0; !remote->recalled || remote->tickets;) {
        if (!remote->recalled && clock_steady_us() >= probe_at_us) {
            probe_broker(remote);
            probe_at_us = clock_steady_us() + PROBE_INTERVAL_US;
        }
        int64_t now_us = clock_steady_us(), wake_us = now_us + TICK_US;
        leases_expire(remote, now_us);
        if (!leases_offer_next(remote) && !tend_one_ticket(remote, now_us)) {
            pthread_cond_timedwait(
                &remote->changed, &remote->lock,
                &(struct timespec){wake_us / MICROSECONDS, wake_us % MICROSECONDS * 1000});
        }
    }
    pthread_mutex_unlock(&remote->lock);
    nats_ReleaseThreadMemory();
    return NULL;
}

bool remote_start(Remote **started, Runs *runs) {
    const Settings *settings = runs->settings;
    if (!*settings->nats)
        return true;
    Remote *remote = *started = broker_check_url(settings->nats) ? malloc(sizeof *remote) : NULL;
    if (!remote)
        return false;
    *remote = (Remote){.runs = runs,
                       .broker = {.url = settings->nats, .certificates = settings->tls_cert},
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&remote->changed, &steady);
    unsigned char name[QUEUE_NAME_SIZE / 2];
    randombytes_buf(name, sizeof name);
    sodium_bin2hex(remote->broker.queue, QUEUE_NAME_SIZE, name, sizeof name);
    runs->remote = remote;
    runs->tell_remote = notice;
    remote->started = pthread_create(&remote->thread, NULL, dispatch, remote) == 0;
    return remote->started || log_error("cannot start the threads for remote workers");
}

void remote_recall(Remote *remote) {
    if (!remote)
        return;
    pthread_mutex_lock(&remote->lock);
    remote->recalled = true;
    leases_announce(remote);
    pthread_mutex_unlock(&remote->lock);
}

void remote_stop(Remote *remote) {
    if (remote && remote->started)
        pthread_join(remote->thread, NULL);
}

void remote_destroy(Remote *remote) {
    if (!remote)
        return;
    for (RemoteWorker *worker = remote->workers, *next; worker; worker = next) {
        next = worker->next;
        free(worker);
    }

    broker_close(&remote->broker);
    free(remote);
}
