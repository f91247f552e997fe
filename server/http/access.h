/* Who may call: tokens, and the checks that keep web pages away. For the I/O thread. A thread of
 * its own reads the token file whenever that changes. */
#pragma once

#include "server/http/exchange.h"
#include "server/settings.h"

#include <sys/stat.h>

typedef struct {
    const Settings *settings;
    char admin_hash[TOKEN_HASH_SIZE];
    atomic_bool closed; /* a token is needed; this is never undone */
    pthread_mutex_t lock;
    Tokens tokens;

    pthread_t reader;
    int changes, watch; /* inotify's descriptor, and its watch on the data directory */
    bool reader_started;
    atomic_bool reading, ending;
    int waits; /* that requests have made for the reading under way */
    char path[PATH_MAX];
    struct stat loaded; /* the file that `tokens` came from */
} Access;

/* Off loopback with no token at all, writes a first admin token. A directory that is `guarded`, or
 * is served with ROBOSOLVE_TOKEN, needs tokens from then on. False after logging the cause. */
bool access_open(Access *access, const Settings *settings, bool loopback, bool guarded);
void access_close(Access *access);

/* Checks Host and Origin and answers a CORS preflight. False once it has set a response. */
bool access_screen_browser(Access *access, Exchange *exchange);

/* Sets `who`, or a 401. */
bool access_authenticate(Access *access, Exchange *exchange);

/* Whether the token of a request that was let in is still good. */
bool access_still_holds(Access *access, const Exchange *exchange);
