#include "server/http/listener.h"

#include "base/log.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct addrinfo *resolve(const char *address) {
    const char *colon = strrchr(address, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : -1;
    if (!colon || colon == address || end == colon + 1 || *end || port < 0 || port > 65535) {
        log_error("--listen takes HOST:PORT, such as 127.0.0.1:8080, not '%s'", address);
        return NULL;
    }
    bool bracketed = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracketed,
             address + bracketed);
    struct addrinfo *found = NULL;
    int code = getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code != 0)
        log_error("cannot listen on %s: %s", address, gai_strerror(code));
    return found;
}

static void describe(Listener *listener) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[64] = "", port[8] = "";
    getsockname(listener->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(listener->address, sizeof listener->address,
             bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    listener->loopback = strncmp(host, "127.", 4) == 0 || strcmp(host, "::1") == 0;
}

bool listener_open(Listener *listener, const char *address) {
    struct addrinfo *found = resolve(address);
    if (!found)
        return false;
    int descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool ok = descriptor >= 0 &&
              setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(descriptor, found->ai_addr, found->ai_addrlen) == 0 &&
              listen(descriptor, SOMAXCONN) == 0;
    if (ok) {
        listener->socket = descriptor;
        describe(listener);
    } else {
        log_error("cannot listen on %s: %s", address, strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
    }
    freeaddrinfo(found);
    return ok;
}
