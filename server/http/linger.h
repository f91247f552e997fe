/* Closing a socket with unread data resets it, and the client then loses our refusal of its upload.
 * So such a socket is kept for a few seconds, and what arrives on it is thrown away. */
#pragma once

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LINGER_MAX = 64
};

typedef struct {
    struct pollfd *sockets; /* room for LINGER_MAX, inside the loop's own poll set */
    int64_t deadlines_us[LINGER_MAX];
    size_t count;
} Linger;

/* Keeps a duplicate of the socket, if there is room. */
void linger_add(Linger *linger, int socket, int64_t now_us);

/* After a poll: drains the sockets, and closes those that have ended or are out of time. */
void linger_serve(Linger *linger, int64_t now_us);
