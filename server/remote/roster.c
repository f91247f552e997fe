#include "server/remote/roster.h"

#include "base/log.h"

#include <stdlib.h>

enum {
    MAX_MEMBERS = 256
};

void roster_announce(Remote *remote) {
    pthread_cond_broadcast(&remote->changed);
}

size_t roster_slots(const Remote *remote) {
    size_t slots = 0;
    for (const Member *member = remote->members; member; member = member->next)
        slots += member->slots;
    return slots;
}

bool roster_is_open(const Remote *remote) {
    return remote->broker_works && !remote->recalled && roster_slots(remote) > 0;
}

Member *roster_member(const Remote *remote, const char *user, const char *name) {
    Member *member = remote->members;
    while (member && (strcmp(member->user, user) != 0 || strcmp(member->name, name) != 0))
        member = member->next;
    return member;
}

Member *roster_enlist(Remote *remote, const char *user, const char *name) {
    size_t count = 0;
    Member **link = &remote->members;
    for (; *link; link = &(*link)->next)
        count++;
    if (count == MAX_MEMBERS || !(*link = calloc(1, sizeof **link)))
        return NULL;
    COPY_TEXT((*link)->user, user);
    COPY_TEXT((*link)->name, name);
    log_event("worker %s has connected, with a token of %s", name, user);
    return *link;
}

void roster_expire(Remote *remote, int64_t now_us) {
    for (Member **link = &remote->members, *member; (member = *link);) {
        if (!member->leaving && now_us <= member->deadline_us) {
            link = &member->next;
            continue;
        }
        log_event("worker %s has %s", member->name, member->leaving ? "left" : "fallen silent");
        *link = member->next;
        free(member);
        roster_announce(remote);
    }
}

size_t roster_count(const Remote *remote, TicketState least) {
    size_t count = 0;
    for (const Ticket *ticket = remote->tickets; ticket; ticket = ticket->next)
        count += ticket->state >= least;
    return count;
}

bool roster_add(Remote *remote, Run *run) {
    Ticket **link = &remote->tickets;
    while (*link)
        link = &(*link)->next;
    if (!(*link = malloc(sizeof **link)))
        return false;
    **link = (Ticket){.run = run};
    roster_announce(remote);
    return true;
}

Ticket *roster_ticket(const Remote *remote, int64_t run_id) {
    Ticket *ticket = remote->tickets;
    while (ticket && ticket->run->record.id != run_id)
        ticket = ticket->next;
    return ticket;
}

bool ticket_is_held_by(const Ticket *ticket, const Member *member) {
    return strcmp(ticket->user, member->user) == 0 && strcmp(ticket->worker, member->name) == 0;
}

Run *roster_take(Remote *remote, Ticket *ticket) {
    Ticket **link = &remote->tickets;
    while (*link != ticket)
        link = &(*link)->next;
    *link = ticket->next;
    Run *run = ticket->run;
    free(ticket);
    roster_announce(remote);
    return run;
}
