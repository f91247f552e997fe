/* What the operator has asked for, by flags or by the environment. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Texts are "" when not given. Sizes are bytes and times are seconds. */
typedef struct {
    const char *listen, *data, *cors, *tls_cert, *tls_key, *nats, *server, *user, *role;
    int64_t workers, queue_limit, time_limit, drain;
    int64_t memory, max_body, max_connections, client_timeout;
    int64_t keep_age, keep_size, keep_steps_age, keep_steps_size; /* 0 keeps all */
    int64_t max_buffered, step_log_size, min_free;                /* -1 when not given */
    const char *token; /* ROBOSOLVE_TOKEN: never a flag, since other users can read those */
    char **operands;
    int operand_count;
    bool help;
} Settings;
