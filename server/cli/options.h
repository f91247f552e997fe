/* The command line. Each flag is also an environment variable: --tls-key is ROBOSOLVE_TLS_KEY. */
#pragma once

#include "server/settings.h"

typedef enum {
    COMMAND_SERVE = 1,
    COMMAND_WORKER = 2,
    COMMAND_TOKEN = 4,
    COMMAND_BACKUP = 8
} Command;

/* `arguments[0]` is the command's name. False after printing what is wrong. */
bool options_parse(Settings *settings, Command command, int count, char **arguments);
void options_print_help(void);
