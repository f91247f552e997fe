#include "server/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* A library's own thread may be older than any mask that we set, so a handler passes the signal
 * on instead. */
static int stop_signal[2];

static void on_stop_signal(int number) {
    int saved = errno;
    ssize_t written = write(stop_signal[1], &number, 1);
    (void)written;
    errno = saved;
}

int signals_watch(void) {
    if (pipe2(stop_signal, O_CLOEXEC | O_NONBLOCK) != 0)
        return -1;
    struct sigaction action = {.sa_handler = on_stop_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* nohup asks for it to stay ignored */
        sigaction(SIGHUP, &action, NULL);
    action.sa_flags |= SA_RESETHAND; /* a second Ctrl-C ends the wait, and loses nothing */
    sigaction(SIGINT, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return stop_signal[0];
}
