#include "server/cli/options.h"

#include "base/common.h"
#include "base/number.h"
#include "server/cli/machine.h"

#include <ctype.h>
#include <getopt.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum {
    TEXT,
    COUNT,
    SIZE,
    TIME,
    TIME_OR_SIZE /* its `offset` is the time's, and the size follows */
} FlagType;

typedef struct {
    const char *name, *value_name;
    unsigned commands;
    FlagType type;
    size_t offset;
    const char *fallback; /* NULL leaves a number at -1, for "chosen at run time" */
    int64_t least, most;
    const char *help;
} Flag;

#define AT(member) offsetof(Settings, member)
enum {
    SERVE = COMMAND_SERVE,
    WORKER = COMMAND_WORKER,
    TOKEN = COMMAND_TOKEN
};
static const int64_t huge = INT64_C(1) << 52, ten_years = INT64_C(3650) * 86400;

/* clang-format off */
static const Flag flags[] = {
    {"listen", "HOST:PORT", SERVE, TEXT, AT(listen), "127.0.0.1:8080", 0, 0, "address to serve on"},
    {"data", "DIR", SERVE | TOKEN | COMMAND_BACKUP, TEXT, AT(data), "data", 0, 0, "data directory"},
    {"workers", "N", SERVE | WORKER, COUNT, AT(workers), NULL, 1, 1024,
     "threads for long runs (one for each core)"},
    {"queue-limit", "N", SERVE, COUNT, AT(queue_limit), "1000", 1, 100000,
     "long runs that one user may have waiting"},
    {"time-limit", "TIME", SERVE, TIME, AT(time_limit), "1h", 1, ten_years,
     "longest that a run may compute"},
    {"drain", "TIME", SERVE, TIME, AT(drain), "30s", 0, 86400,
     "how long waiting clients get after SIGTERM"},
    {"memory", "SIZE", SERVE | WORKER, SIZE, AT(memory), NULL, 32 * MIB, huge,
     "for bodies, replies, parsed forms and caches (half of what there is)"},
    {"max-body", "SIZE", SERVE, SIZE, AT(max_body), "256M", KIB, 512 * MIB, "largest request body"},
    {"max-buffered", "SIZE", SERVE, SIZE, AT(max_buffered), NULL, KIB, huge,
     "the part of --memory for bodies in transit (any)"},
    {"max-connections", "N", SERVE, COUNT, AT(max_connections), "4096", 1, 1000000,
     "open connections"},
    {"client-timeout", "TIME", SERVE, TIME, AT(client_timeout), "30s", 1, 86400,
     "for an idle or stalled client"},
    {"keep-age", "TIME", SERVE, TIME, AT(keep_age), "0", 0, ten_years,
     "delete older runs; 0 keeps all"},
    {"keep-size", "SIZE", SERVE, SIZE, AT(keep_size), "0", 0, huge,
     "delete the oldest runs past this size; 0 keeps all"},
    {"keep-steps", "TIME|SIZE", SERVE, TIME_OR_SIZE, AT(keep_steps_age), "0", 0, huge,
     "delete the oldest control steps past this; 0 keeps all"},
    {"step-log-size", "SIZE", SERVE, SIZE, AT(step_log_size), NULL, 0, huge,
     "control steps go unlogged past this size (no limit)"},
    {"min-free", "SIZE", SERVE, SIZE, AT(min_free), NULL, 0, huge,
     "disk space to leave free (the lesser of 256M and 5%; for steps 10%)"},
    {"cors", "ORIGINS", SERVE, TEXT, AT(cors), "", 0, 0,
     "web origins that may call the API, with commas between"},
    {"tls-cert", "FILE", SERVE | WORKER, TEXT, AT(tls_cert), "", 0, 0,
     "certificate chain, PEM: to serve with, and to trust in a daemon or broker"},
    {"tls-key", "FILE", SERVE, TEXT, AT(tls_key), "", 0, 0, "private key, PEM"},
    {"nats", "URL", SERVE | WORKER, TEXT, AT(nats), "", 0, 0, "broker for remote workers"},
    {"server", "URL", WORKER, TEXT, AT(server), "", 0, 0, "the daemon that a worker works for"},
    {"user", "NAME", TOKEN, TEXT, AT(user), "", 0, 0, "whose token to create or revoke"},
    {"role", "ROLE", TOKEN, TEXT, AT(role), "user", 0, 0, "user, viewer, worker or admin"},
};
/* clang-format on */

static double unit_of(FlagType type, const char *suffix) {
    static const struct {
        FlagType type;
        const char *suffix;
        double unit;
    } units[] = {{SIZE, "K", 0x1p10}, {SIZE, "M", 0x1p20}, {SIZE, "G", 0x1p30}, {SIZE, "T", 0x1p40},
                 {TIME, "s", 1},      {TIME, "m", 60},     {TIME, "h", 3600},   {TIME, "d", 86400}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (units[i].type == type && strcmp(units[i].suffix, suffix) == 0)
            return units[i].unit;
    return *suffix ? 0 : 1;
}

static bool set_flag(Settings *settings, const Flag *flag, const char *text) {
    static const char *const forms[] = {[COUNT] = "a whole number",
                                        [SIZE] = "bytes (or K, M, G, T)",
                                        [TIME] = "whole seconds (or m, h, d)"};
    void *target = (char *)settings + flag->offset;
    if (flag->type == TEXT) {
        *(const char **)target = text;
        return true;
    }
    if (flag->type == TIME_OR_SIZE) {
        bool is_size = strpbrk(text, "KMGT");
        Flag as = *flag;
        as.type = is_size ? SIZE : TIME;
        as.offset += is_size ? sizeof(int64_t) : 0;
        as.most = is_size ? huge : ten_years;
        if (is_size || strpbrk(text, "smhd") || strcmp(text, "0") == 0)
            return set_flag(settings, &as, text);
        fprintf(stderr, "robosolve: --%s needs a unit, as in 30d or 50G, not '%s'\n", flag->name,
                text);
        return false;
    }
    double value = -1;
    if (text) {
        const char *suffix = number_parse(text, text + strlen(text), &value);
        double unit = suffix ? unit_of(flag->type, suffix) : 0;
        value *= unit;
        if (unit == 0 || !(value >= (double)flag->least && value <= (double)flag->most) ||
            (flag->type != SIZE && value != (double)(int64_t)value)) {
            fprintf(stderr, "robosolve: --%s takes %s from %lld to %lld, not '%s'\n", flag->name,
                    forms[flag->type], (long long)flag->least, (long long)flag->most, text);
            return false;
        }
    }
    *(int64_t *)target = (int64_t)value;
    return true;
}

static const char *environment_value(const char *flag_name) {
    char name[64];
    snprintf(name, sizeof name, "ROBOSOLVE_%s", flag_name);
    for (char *letter = name; *letter; letter++)
        *letter = *letter == '-' ? '_' : (char)toupper(*letter);
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool options_parse(Settings *settings, Command command, int count, char **arguments) {
    enum {
        FIRST_FLAG = 256
    };
    const char *token = environment_value("token");
    *settings = (Settings){.token = token ? token : ""};
    const char *texts[COUNT_OF(flags)];
    struct option known[COUNT_OF(flags) + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0, known_count = 1; i < COUNT_OF(flags); i++) {
        bool applies = flags[i].commands & command;
        const char *value = applies ? environment_value(flags[i].name) : NULL;
        texts[i] = value ? value : flags[i].fallback;
        if (applies)
            known[known_count++] =
                (struct option){flags[i].name, required_argument, NULL, FIRST_FLAG + (int)i};
    }
    for (int code; (code = getopt_long(count, arguments, "h", known, NULL)) != -1;) {
        if (code >= FIRST_FLAG)
            texts[code - FIRST_FLAG] = optarg;
        else if (code == 'h')
            settings->help = true;
        else
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (!set_flag(settings, &flags[i], texts[i]))
            return false;
    if (settings->workers < 0)
        settings->workers = machine_cores();
    if (settings->memory < 0)
        settings->memory = machine_memory() / 2;
    settings->operands = arguments + optind;
    settings->operand_count = count - optind;
    return true;
}

void options_print_help(void) {
    puts("robosolve: robotics solvers behind a REST API\n\n"
         "usage: robosolve serve [flags]\n"
         "       robosolve worker --nats URL --server URL [--workers N]\n"
         "       robosolve token create USER [--role ROLE] [--data DIR]\n"
         "       robosolve token list [--data DIR]\n"
         "       robosolve token revoke ID|USER [--data DIR]\n"
         "       robosolve backup DESTINATION [--data DIR]\n"
         "       robosolve --help | --version\n");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const Flag *flag = &flags[i];
        int width = printf("  --%s %s", flag->name, flag->value_name);
        printf("%*s%s", 25 - width, "", flag->help);
        if (flag->fallback && *flag->fallback)
            printf(" (%s)", flag->fallback);
        putchar('\n');
    }
    puts("\nEach flag is also an environment variable, such as ROBOSOLVE_LISTEN.\n"
         "ROBOSOLVE_TOKEN is an admin token for serve, and the credential of a worker.");
}
