/* Copies a data directory, whether or not a daemon is serving from it. */
#pragma once

#include <stdbool.h>

/* `destination` must not exist or be empty. It appears only when whole, and is itself a data
 * directory. `other_file` names one more file to take along if it exists. Logs any failure. */
bool backup_create(const char *data, const char *destination, const char *other_file);
