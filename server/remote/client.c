#include "server/remote/client.h"

#include "server/remote/protocol.h"

#include <stdio.h>

static size_t collect(char *bytes, size_t size, size_t count, void *context) {
    Buffer *reply = context;
    buffer_append(reply, bytes, size * count);
    return reply->failed ? 0 : size * count;
}

static int check_in(void *context, curl_off_t download, curl_off_t downloaded, curl_off_t upload,
                    curl_off_t uploaded) {
    (void)download, (void)downloaded, (void)upload, (void)uploaded;
    const Client *client = context;
    return client->gives_up(client->context);
}

bool client_open(Client *client, const Settings *settings, bool (*gives_up)(void *context),
                 void *context) {
    CURL *curl = curl_easy_init();
    *client = (Client){settings, curl, gives_up, context, ""};
    if (!curl)
        return false;
    if (*settings->token) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, settings->token);
    }
    if (*settings->tls_cert)
        curl_easy_setopt(curl, CURLOPT_CAINFO, settings->tls_cert);
    curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* the token goes to the daemon and nowhere else */
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->error);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    if (gives_up) {
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_in);
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, client);
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 120L);
    } else {
        curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)LEASE_US / 1000);
    }
    return true;
}

void client_close(Client *client) {
    curl_easy_cleanup(client->curl);
}

long client_post(Client *client, const char *path, const char *content_type, const Buffer *body,
                 Buffer *reply) {
    const char *server = client->settings->server;
    size_t length = strlen(server);
    Buffer url = {0};
    buffer_printf(&url, "%.*s%s", (int)(length - (server[length - 1] == '/')), server, path);
    char header[64];
    snprintf(header, sizeof header, "Content-Type: %s", content_type);
    struct curl_slist headers = {header, NULL};
    buffer_free(reply);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, &headers);
    curl_easy_setopt(client->curl, CURLOPT_URL, buffer_text(&url));
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->size);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, buffer_text(body));
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, reply);
    long status = 0;
    if (curl_easy_perform(client->curl) == CURLE_OK)
        curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    buffer_free(&url);
    return status;
}
