#include "server/http/linger.h"

#include "base/clock.h"
#include "base/common.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

static const int64_t linger_us = 5 * MICROSECONDS;

void linger_add(Linger *linger, int socket, int64_t now_us) {
    int kept = linger->count < LINGER_MAX ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (kept < 0)
        return;
    linger->sockets[linger->count] = (struct pollfd){.fd = kept, .events = POLLIN};
    linger->deadlines_us[linger->count++] = now_us + linger_us;
}

void linger_serve(Linger *linger, int64_t now_us) {
    for (size_t i = linger->count; i-- > 0;) {
        struct pollfd *socket = &linger->sockets[i];
        char waste[64 * KIB];
        bool ended = socket->revents && recv(socket->fd, waste, sizeof waste, MSG_DONTWAIT) <= 0;
        if (ended || now_us >= linger->deadlines_us[i]) {
            close(socket->fd);
            *socket = linger->sockets[--linger->count];
            linger->deadlines_us[i] = linger->deadlines_us[linger->count];
        }
    }
}
