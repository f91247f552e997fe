/* Who may call: tokens, and the checks that keep web pages away. For the I/O thread only. */
#pragma once

#include "server/exchange.h"
#include "server/options.h"

#include <sys/stat.h>

typedef struct {
    const Options *options;
    bool closed; /* a token is needed; this is never undone */
    char admin_hash[TOKEN_HASH_SIZE];
    Tokens tokens;
    char path[PATH_MAX];
    struct stat loaded; /* the file that `tokens` came from */
} Access;

/* Off loopback with no token at all, writes a first admin token. False after logging the cause. */
bool access_open(Access *access, const Options *options, bool loopback);
void access_close(Access *access);

/* Checks Host and Origin and answers a CORS preflight. False once it has set a response. */
bool access_screen_browser(Access *access, Exchange *exchange);

/* Sets `who`, or a 401. */
bool access_authenticate(Access *access, Exchange *exchange);
