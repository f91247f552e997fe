#include "server/http/tokens.h"

#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

const char *const role_names[ROLE_COUNT] = {[ROLE_NONE] = "none",
                                            [ROLE_USER] = "user",
                                            [ROLE_VIEWER] = "viewer",
                                            [ROLE_WORKER] = "worker",
                                            [ROLE_ADMIN] = "admin"};

Role role_find(const char *name) {
    for (Role role = ROLE_USER; role < ROLE_COUNT; role++)
        if (strcmp(name, role_names[role]) == 0)
            return role;
    return ROLE_NONE;
}

/* Tokens are 256 random bits, so a fast hash is as safe as a slow one. */
void token_hash(const char *text, char hash[TOKEN_HASH_SIZE]) {
    unsigned char digest[TOKEN_HASH_SIZE / 2];
    crypto_generichash(digest, sizeof digest, (const unsigned char *)text, strlen(text), NULL, 0);
    sodium_bin2hex(hash, TOKEN_HASH_SIZE, digest, sizeof digest);
}

void token_generate(char text[TOKEN_TEXT_SIZE]) {
    unsigned char secret[32];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2base64(stpcpy(text, "rs_"), TOKEN_TEXT_SIZE - 3, secret, sizeof secret,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

static bool append_token(Tokens *tokens, const Token *token) {
    Token *items = reallocarray(tokens->items, tokens->count + 1, sizeof *items);
    if (!items)
        return log_error("out of memory for tokens");
    tokens->items = items;
    items[tokens->count++] = *token;
    return true;
}

bool tokens_are_needed(const char *data) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" TOKENS_FILE, data);
    return access(path, F_OK) == 0 || errno != ENOENT;
}

/* A line is: hash user role created. */
bool tokens_load(const char *data, Tokens *tokens) {
    *tokens = (Tokens){0};
    char path[PATH_MAX], line[256], role[16];
    snprintf(path, sizeof path, "%s/" TOKENS_FILE, data);
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT || log_error("cannot read %s: %s", path, strerror(errno));
    bool ok = true;
    for (int number = 1; ok && fgets(line, sizeof line, file); number++) {
        Token token = {0};
        if (sscanf(line, "%64s %64s %15s %23s", token.hash, token.principal.user, role,
                   token.created) == 4)
            token.principal.role = role_find(role);
        ok = token.principal.role ? append_token(tokens, &token)
                                  : log_error("line %d of %s is not a token", number, path);
    }
    fclose(file);
    return ok;
}

void tokens_free(Tokens *tokens) {
    free(tokens->items);
    *tokens = (Tokens){0};
}

static bool is_named(const Token *token, const char *id_or_user) {
    return strcmp(token->principal.user, id_or_user) == 0 ||
           (strlen(id_or_user) == TOKEN_ID_LENGTH &&
            strncmp(token->hash, id_or_user, TOKEN_ID_LENGTH) == 0);
}

/* Adds a token, drops some or just writes the file, under a lock, since two commands may run at
 * once. Returns how many tokens changed, or -1. */
static long rewrite(const char *data, const Token *added, const char *dropped) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" TOKENS_FILE ".lock", data);
    int lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    Tokens tokens = {0};
    bool ok = (lock >= 0 && flock(lock, LOCK_EX) == 0) ||
              log_error("cannot lock %s: %s", path, strerror(errno));
    ok = ok && tokens_load(data, &tokens) && (!added || append_token(&tokens, added));

    long changed = added != NULL;
    Buffer text = {0};
    for (size_t i = 0; ok && i < tokens.count; i++) {
        const Token *token = &tokens.items[i];
        if (dropped && is_named(token, dropped))
            changed++;
        else
            buffer_printf(&text, "%s %s %s %s\n", token->hash, token->principal.user,
                          role_names[token->principal.role], token->created);
    }
    if (ok && (changed || !dropped) &&
        (text.failed || !file_replace(data, TOKENS_FILE, buffer_text(&text), text.size, true)))
        ok = log_error("cannot write the tokens in %s: %s", data, strerror(errno));
    buffer_free(&text);
    tokens_free(&tokens);
    if (lock >= 0)
        close(lock);
    return ok ? changed : -1;
}

bool tokens_add(const char *data, const char *text, const Principal *principal) {
    Token token = {.principal = *principal};
    token_hash(text, token.hash);
    struct tm parts;
    strftime(token.created, sizeof token.created, "%FT%TZ",
             gmtime_r(&(time_t){time(NULL)}, &parts));
    return rewrite(data, &token, NULL) > 0;
}

long tokens_revoke(const char *data, const char *id_or_user) {
    return rewrite(data, NULL, id_or_user);
}

bool tokens_require(const char *data) {
    return rewrite(data, NULL, NULL) == 0;
}
