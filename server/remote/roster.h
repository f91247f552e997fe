/* The connected workers, and the runs that are on offer to them or in their hands.
 * Private to the daemon's side of this folder. Hold `lock` for every function. */
#pragma once

#include "server/remote/broker.h"
#include "server/remote/remote.h"

typedef struct Member {
    struct Member *next;
    char user[USER_SIZE], name[USER_SIZE], build[sizeof((RunRecord){0}).build];
    size_t slots; /* 0 while it cannot reach the broker */
    int64_t deadline_us;
    bool leaving;
} Member;

typedef enum {
    TICKET_OFFERED,
    TICKET_CLAIMING, /* the claim's thread drives the run, and nobody else may take the ticket */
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
    Service *service;
    Lane *waiting;  /* runs, until a slot is free */
    Lane *handover; /* claims and outcomes, which may wait for the disk */
    Broker broker;  /* the dispatching thread's, but for the queue's name */
    pthread_t thread;
    bool started;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    Member *members;
    Ticket *tickets; /* oldest first */
    bool broker_works, recalled;
};

/* Call it after any change, to wake the threads that wait for one. */
void roster_announce(Remote *remote);

size_t roster_slots(const Remote *remote);
/* Whether new runs should go to the workers. */
bool roster_is_open(const Remote *remote);

Member *roster_member(const Remote *remote, const char *user, const char *name);
/* NULL past the limit on workers. */
Member *roster_enlist(Remote *remote, const char *user, const char *name);
/* Drops the workers that have said goodbye or fallen silent. */
void roster_expire(Remote *remote, int64_t now_us);

/* The tickets in that state or a later one. */
size_t roster_count(const Remote *remote, TicketState least);
bool roster_add(Remote *remote, Run *run);
Ticket *roster_ticket(const Remote *remote, int64_t run_id);
bool ticket_is_held_by(const Ticket *ticket, const Member *member);
/* Frees the ticket. The caller now drives the run that it returns. */
Run *roster_take(Remote *remote, Ticket *ticket);
