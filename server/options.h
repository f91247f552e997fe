/* The command line. Each flag is also an environment variable: --tls-key is ROBOSOLVE_TLS_KEY. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    COMMAND_SERVE = 1,
    COMMAND_WORKER = 2,
    COMMAND_TOKEN = 4,
    COMMAND_BACKUP = 8
} Command;

/* Texts are "" when not given. Sizes are bytes and times are seconds. */
typedef struct {
    const char *listen, *data, *cors, *tls_cert, *tls_key, *nats, *server, *user, *role;
    int64_t workers, queue_limit, time_limit, drain;
    int64_t max_body, max_buffered, max_connections, client_timeout;
    int64_t keep_age, keep_size, step_log_size, min_free;
    const char *token; /* ROBOSOLVE_TOKEN: never a flag, since other users can read those */
    char **operands;
    int operand_count;
    bool help;
} Options;

/* `arguments[0]` is the command's name. False after printing what is wrong. */
bool options_parse(Options *options, Command command, int count, char **arguments);
void options_print_help(void);
