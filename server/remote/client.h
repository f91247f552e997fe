/* A worker's HTTP connection to its daemon, for one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "server/settings.h"

#include <curl/curl.h>

typedef struct {
    const Settings *settings;
    CURL *curl;
    /* Asked about once a second during a request; true ends it. NULL allows it one lease's time. */
    bool (*gives_up)(void *context);
    void *context;
    char error[CURL_ERROR_SIZE]; /* why the last request had no answer */
} Client;

/* Close it in any case. */
bool client_open(Client *client, const Settings *settings, bool (*gives_up)(void *context),
                 void *context);
void client_close(Client *client);

/* Returns the status, or 0 if there was no answer. `reply` is emptied first. */
long client_post(Client *client, const char *path, const char *content_type, const Buffer *body,
                 Buffer *reply);
