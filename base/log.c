#include "base/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static void log_line(const char *level, const char *format, va_list arguments) {
    int cause = errno;
    char message[1024], stamp[32];
    vsnprintf(message, sizeof message, format, arguments);
    for (char *letter = message; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = ' ';
    struct tm parts;
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    fprintf(stderr, "%s %s%s\n", stamp, level, message);
    errno = cause;
}

void log_event(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_line("", format, arguments);
    va_end(arguments);
}

bool log_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_line("error: ", format, arguments);
    va_end(arguments);
    return false;
}
