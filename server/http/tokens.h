/* Access tokens. Only their hashes are kept, in a file that is replaced whole. */
#pragma once

#include "storage/runs.h"

#define TOKENS_FILE "tokens"
#define OPEN_USER "local"  /* owns what is made while no token is needed */
#define ADMIN_USER "admin" /* holds ROBOSOLVE_TOKEN, and the token of a first start */

enum {
    TOKEN_TEXT_SIZE = 48,
    TOKEN_HASH_SIZE = 65,
    TOKEN_ID_LENGTH = 12
};

typedef enum {
    ROLE_NONE,
    ROLE_USER,
    ROLE_VIEWER,
    ROLE_WORKER,
    ROLE_ADMIN,
    ROLE_COUNT
} Role;

typedef struct {
    char user[USER_SIZE];
    Role role;
} Principal;

typedef struct {
    char hash[TOKEN_HASH_SIZE]; /* hexadecimal; its start is the token's id */
    Principal principal;
    char created[24];
} Token;

typedef struct {
    Token *items;
    size_t count;
} Tokens;

extern const char *const role_names[ROLE_COUNT];

/* ROLE_NONE for an unknown name. */
Role role_find(const char *name);

void token_hash(const char *text, char hash[TOKEN_HASH_SIZE]);

/* A directory with a token file needs tokens, even if the file is empty. Making one logs any
 * failure. */
bool tokens_are_needed(const char *data);
bool tokens_require(const char *data);

/* A missing file gives no tokens. Logs any failure. */
bool tokens_load(const char *data, Tokens *tokens);
void tokens_free(Tokens *tokens);

/* A fresh random token. */
void token_generate(char text[TOKEN_TEXT_SIZE]);
bool tokens_add(const char *data, const char *text, const Principal *principal);

/* Revokes the token with that id, or all of that user's. Returns how many, or -1. */
long tokens_revoke(const char *data, const char *id_or_user);
