/* The connected workers, and the runs that are on offer to them or in their hands.
 * For remote.c and the workers' routes. Hold `lock` for every function. */
#pragma once

#include "server/remote/broker.h"
#include "server/remote/remote.h"

typedef struct RemoteWorker {
    struct RemoteWorker *next;
    char user[USER_SIZE], name[USER_SIZE], build[sizeof((RunRecord){0}).build];
    size_t slots; /* 0 while it cannot reach the broker */
    int64_t deadline_us;
    bool leaving;
} RemoteWorker;

typedef enum {
    TICKET_OFFERED,
    TICKET_CLAIMING, /* the claim's thread owns the run, and nobody else may take the ticket */
    TICKET_LEASED
} TicketState;

typedef struct Ticket {
    struct Ticket *next;
    Run *run;
    TicketState state;
    int offers;
    int64_t deadline_us; /* of the offer, or of the lease */
    int64_t lease;
    char user[USER_SIZE], worker[USER_SIZE]; /* who has claimed it */
} Ticket;

struct Remote {
    Runs *runs;
    Broker broker; /* the dispatching thread's, but for the queue's name */
    pthread_t thread;
    bool started;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    RemoteWorker *workers;
    Ticket *tickets; /* oldest first */
    bool broker_works, recalled;
};

/* Call it after any change, to wake the threads that wait for one. */
void leases_announce(Remote *remote);

size_t leases_slots(const Remote *remote);
/* Whether new runs should go to the workers. */
bool leases_are_open(const Remote *remote);

RemoteWorker *leases_worker(const Remote *remote, const char *user, const char *name);
/* NULL past the limit on workers. */
RemoteWorker *leases_enlist(Remote *remote, const char *user, const char *name);
/* Drops the workers that have said goodbye or fallen silent. */
void leases_expire(Remote *remote, int64_t now_us);

/* The tickets in that state or a later one. */
size_t leases_count(const Remote *remote, TicketState least);
/* Borrows the next queued run, if a slot is free for it. False if it did not. */
bool leases_offer_next(Remote *remote);
Ticket *leases_ticket(const Remote *remote, int64_t run_id);
bool ticket_is_held_by(const Ticket *ticket, const RemoteWorker *worker);
/* Frees the ticket. The caller now owns the run that it returns. */
Run *leases_take(Remote *remote, Ticket *ticket);
