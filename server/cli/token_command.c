#include "server/cli/token_command.h"

#include "base/file.h"
#include "base/log.h"
#include "handlers/resources/resource.h"
#include "server/http/tokens.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only the token goes to standard output, so that a script can capture it. */
static bool create(const Settings *settings, const char *user) {
    Principal principal = {.role = role_find(settings->role)};
    if (!resource_name_is_valid(user))
        return log_error("token create needs a user name of %s", resource_name_rule);
    if (!principal.role)
        return log_error("--role is user, viewer, worker or admin, not '%s'", settings->role);
    if (principal.role != ROLE_ADMIN && (!strcmp(user, ADMIN_USER) || !strcmp(user, OPEN_USER)))
        return log_error("the name '%s' owns an admin's data, so it needs --role admin", user);
    COPY_TEXT(principal.user, user);
    if (!folder_make_private(settings->data))
        return log_error("cannot use %s: %s", settings->data, strerror(errno));
    char text[TOKEN_TEXT_SIZE];
    token_generate(text);
    return tokens_add(settings->data, text, &principal) && puts(text) >= 0;
}

static bool list(const Settings *settings) {
    Tokens tokens;
    bool ok = tokens_load(settings->data, &tokens);
    for (size_t i = 0; ok && i < tokens.count; i++) {
        const Token *token = &tokens.items[i];
        printf("%.*s  %-16s  %-6s  %s\n", TOKEN_ID_LENGTH, token->hash, token->principal.user,
               role_names[token->principal.role], token->created);
    }
    tokens_free(&tokens);
    return ok;
}

static bool revoke_named(const Settings *settings, const char *id_or_user) {
    long count = tokens_revoke(settings->data, id_or_user);
    if (count == 0)
        return log_error("no token has that id or user; see robosolve token list");
    return count > 0 && printf("revoked %ld token%s\n", count, count == 1 ? "" : "s") > 0;
}

bool token_command(const Settings *settings) {
    const char *verb = settings->operands[0];
    const char *subject = settings->operand_count > 1 ? settings->operands[1] : settings->user;
    if (sodium_init() < 0)
        return log_error("libsodium did not start");
    /* A file that root wrote would lock the daemon out of its own tokens. */
    struct stat folder;
    if (stat(settings->data, &folder) == 0 && folder.st_uid != geteuid() &&
        (setgid(folder.st_gid) != 0 || setuid(folder.st_uid) != 0))
        return log_error("%s belongs to another user; run this command as that user",
                         settings->data);
    if (strcmp(verb, "create") == 0)
        return create(settings, subject);
    if (strcmp(verb, "list") == 0)
        return list(settings);
    if (strcmp(verb, "revoke") == 0)
        return revoke_named(settings, subject);
    return log_error("token takes create, list or revoke, not '%s'", verb);
}
