/* The operator's log: one line per event, on standard error. */
#pragma once

#include "base/common.h"

#include <stdbool.h>

void log_event(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same for an error. Always false, for `return log_error(...)`. */
bool log_error(const char *format, ...) PRINTF_LIKE(1, 2);
