#include "base/common.h"
#include "server/cli/options.h"
#include "server/cli/serve.h"
#include "server/cli/token_command.h"
#include "server/http/tokens.h"
#include "server/remote/worker.h"
#include "storage/backup.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    EXIT_USAGE = 2
};

static bool backup_command(const Settings *settings) {
    if (!backup_create(settings->data, settings->operands[0], TOKENS_FILE))
        return false;
    printf("%s now holds the backup; restore it with: robosolve serve --data %s\n",
           settings->operands[0], settings->operands[0]);
    return true;
}

static const struct {
    const char *name;
    Command command;
    bool (*run)(const Settings *settings);
    int least_operands, most_operands;
} commands[] = {
    {"serve", COMMAND_SERVE, serve_command, 0, 0},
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
        Settings settings;
        if (!options_parse(&settings, commands[i].command, count - 1, arguments + 1))
            return refuse_usage("bad flag for", name);
        if (settings.help) {
            options_print_help();
            return EXIT_SUCCESS;
        }
        if (settings.operand_count < commands[i].least_operands ||
            settings.operand_count > commands[i].most_operands)
            return refuse_usage("wrong number of arguments for", name);
        return commands[i].run(&settings) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    return refuse_usage("unknown command", name);
}
