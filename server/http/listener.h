/* The listening socket. */
#pragma once

#include <stdbool.h>

typedef struct {
    int socket;
    bool loopback;
    char address[96]; /* as bound: "127.0.0.1:8080" or "[::1]:8080" */
} Listener;

/* `address` is HOST:PORT; port 0 takes any that is free. False after logging the cause. */
bool listener_open(Listener *listener, const char *address);
