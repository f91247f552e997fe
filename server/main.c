#include "base/common.h"
#include "server/options.h"
#include "server/remote/worker.h"
#include "server/service.h"
#include "server/token_command.h"
#include "storage/backup.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    EXIT_USAGE = 2
};

static bool backup_command(const Options *options) {
    if (!backup_create(options->data, options->operands[0], TOKENS_FILE))
        return false;
    printf("%s now holds the backup; restore it with: robosolve serve --data %s\n",
           options->operands[0], options->operands[0]);
    return true;
}

static const struct {
    const char *name;
    Command command;
    bool (*run)(const Options *options);
    int least_operands, most_operands;
} commands[] = {
    {"serve", COMMAND_SERVE, service_run, 0, 0},
    {"worker", COMMAND_WORKER, worker_run, 0, 0},
    {"token", COMMAND_TOKEN, token_command, 1, 2},
    {"backup", COMMAND_BACKUP, backup_command, 1, 1},
};

static int refuse_usage(const char *cause, const char *name) {
    fprintf(stderr, "robosolve: %s '%s'; see robosolve --help\n", cause, name);
    return EXIT_USAGE;
}

int main(int count, char **arguments) {
    umask(077);
    const char *name = count > 1 ? arguments[1] : "--help";
    if (strcmp(name, "--version") == 0) {
        puts("robosolve " ROBOSOLVE_VERSION);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        options_print_help();
        return count > 1 ? EXIT_SUCCESS : EXIT_USAGE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) != 0)
            continue;
        Options options;
        if (!options_parse(&options, commands[i].command, count - 1, arguments + 1))
            return refuse_usage("bad flag for", name);
        if (options.help) {
            options_print_help();
            return EXIT_SUCCESS;
        }
        if (options.operand_count < commands[i].least_operands ||
            options.operand_count > commands[i].most_operands)
            return refuse_usage("wrong number of arguments for", name);
        return commands[i].run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    return refuse_usage("unknown command", name);
}
