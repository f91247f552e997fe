#include "server/remote/roster.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/runner.h"
#include "server/service.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    HANDOVER_THREADS = 4,
    TICK_US = 250000,
    PROBE_INTERVAL_US = 1000000,
    OFFER_US = 2000000,
    MAX_OFFERS = 5 /* with a slot free all the while; then the run stays here */
};

/* The waiting lane has one thread, which stays here until a slot is free again. So the lane picks
 * each next run, by the users' turns, at the last moment. */
static void hand_out(Job *job) {
    Run *run = (Run *)job;
    Remote *remote = run->service->remote;
    pthread_mutex_lock(&remote->lock);
    bool offered = !run->supervision.stop && roster_is_open(remote) && roster_add(remote, run);
    while (offered && roster_is_open(remote) &&
           roster_count(remote, TICKET_OFFERED) >= roster_slots(remote))
        pthread_cond_wait(&remote->changed, &remote->lock);
    pthread_mutex_unlock(&remote->lock);
    if (!offered)
        runner_queue(run);
}

bool remote_take(Remote *remote, Run *run) {
    if (!remote || !run->has_row || run->stays_local)
        return false;
    pthread_mutex_lock(&remote->lock);
    run->job.run = hand_out;
    bool taken = roster_is_open(remote) &&
                 lane_push(remote->waiting, &run->job, run->record.owner, SIZE_MAX);
    pthread_mutex_unlock(&remote->lock);
    return taken;
}

bool remote_withdraw(Remote *remote, Run *run) {
    if (!remote)
        return false;
    if (lane_remove(remote->waiting, &run->job))
        return true;
    pthread_mutex_lock(&remote->lock);
    Ticket *ticket = roster_ticket(remote, run->record.id);
    bool withdrawn = ticket && ticket->state != TICKET_CLAIMING && roster_take(remote, ticket);
    pthread_mutex_unlock(&remote->lock);
    return withdrawn;
}

size_t remote_waiting(Remote *remote, const char *user) {
    return remote ? lane_load(remote->waiting, user).waiting : 0;
}

/* Moves the runs that wait in the long lane, oldest first, now that there are workers for them. */
static void adopt_backlog(Service *service) {
    Job *backlog = NULL;
    pthread_mutex_lock(&service->runs.lock);
    for (Run *run = service->runs.first; run; run = run->next) {
        if (lane_remove(service->long_lane, &run->job)) {
            run->job.next = backlog;
            backlog = &run->job;
        }
    }
    pthread_mutex_unlock(&service->runs.lock);
    for (Job *next; backlog; backlog = next) {
        next = backlog->next;
        runner_queue((Run *)backlog);
    }
}

/* The next four are entered and left with the lock held, and let go of it in between. */

static void take_back(Remote *remote, Ticket *ticket, bool worker_failed) {
    bool was_leased = ticket->state == TICKET_LEASED;
    Run *run = roster_take(remote, ticket);
    pthread_mutex_unlock(&remote->lock);
    if (was_leased)
        runner_requeue(run, worker_failed);
    else
        runner_queue(run);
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
    roster_announce(remote);
}

static void probe_broker(Remote *remote) {
    pthread_mutex_unlock(&remote->lock);
    bool works = broker_keep_queue(&remote->broker);
    pthread_mutex_lock(&remote->lock);
    if (works && !remote->broker_works)
        log_event("the broker is ready");
    remote->broker_works = works;
    roster_announce(remote);
}

/* Acts on the first ticket that needs it; false if none does. */
static bool tend_one_ticket(Remote *remote, int64_t now_us) {
    bool open = roster_is_open(remote);
    bool has_free_slot = roster_count(remote, TICKET_CLAIMING) < roster_slots(remote);
    for (Ticket *ticket = remote->tickets; ticket; ticket = ticket->next) {
        bool due = now_us > ticket->deadline_us;
        if (ticket->state == TICKET_LEASED && (due || remote->recalled)) {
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
    bool was_open = false;
    for (int64_t probe_at_us = 0; !remote->recalled || remote->tickets;) {
        if (!remote->recalled && clock_steady_us() >= probe_at_us) {
            probe_broker(remote);
            probe_at_us = clock_steady_us() + PROBE_INTERVAL_US;
        }
        int64_t now_us = clock_steady_us(), wake_us = now_us + TICK_US;
        roster_expire(remote, now_us);
        if (was_open != roster_is_open(remote) && (was_open = !was_open)) {
            pthread_mutex_unlock(&remote->lock);
            adopt_backlog(remote->service);
            pthread_mutex_lock(&remote->lock);
        } else if (!tend_one_ticket(remote, now_us)) {
            pthread_cond_timedwait(
                &remote->changed, &remote->lock,
                &(struct timespec){wake_us / MICROSECONDS, wake_us % MICROSECONDS * 1000});
        }
    }
    pthread_mutex_unlock(&remote->lock);
    nats_ReleaseThreadMemory();
    return NULL;
}

bool remote_start(Service *service) {
    const char *url = service->options->nats;
    if (!*url)
        return true;
    Remote *remote = broker_check_url(url) ? malloc(sizeof *remote) : NULL;
    if (!remote)
        return false;
    *remote = (Remote){.service = service,
                       .waiting = lane_start("offer", 1, 0),
                       .handover = lane_start("handover", HANDOVER_THREADS, 0),
                       .broker = {.url = url},
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&remote->changed, &steady);
    unsigned char name[QUEUE_NAME_SIZE / 2];
    randombytes_buf(name, sizeof name);
    sodium_bin2hex(remote->broker.queue, QUEUE_NAME_SIZE, name, sizeof name);
    service->remote = remote;
    remote->started = remote->waiting && remote->handover &&
                      pthread_create(&remote->thread, NULL, dispatch, remote) == 0;
    return remote->started || log_error("cannot start the threads for remote workers");
}

void remote_recall(Remote *remote) {
    if (!remote)
        return;
    pthread_mutex_lock(&remote->lock);
    remote->recalled = true;
    roster_announce(remote);
    pthread_mutex_unlock(&remote->lock);
}

void remote_stop(Remote *remote) {
    if (!remote)
        return;
    lane_stop(remote->waiting);
    lane_stop(remote->handover);
    if (remote->started)
        pthread_join(remote->thread, NULL);
}

void remote_destroy(Remote *remote) {
    if (!remote)
        return;
    for (Member *member = remote->members, *next; member; member = next) {
        next = member->next;
        free(member);
    }
    lane_destroy(remote->waiting);
    lane_destroy(remote->handover);
    broker_close(&remote->broker);
    free(remote);
}
