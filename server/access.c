#include "server/access.h"

#include "base/file.h"
#include "base/log.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <strings.h>

#define ADMIN_TOKEN_FILE "admin.token"

static const Principal admin = {ADMIN_USER, ROLE_ADMIN};

/* One stat for each request is what makes a revocation take effect at once. */
static void refresh(Access *access) {
    struct stat now;
    if (stat(access->path, &now) != 0) {
        access->closed |= errno != ENOENT;
        tokens_free(&access->tokens);
        access->loaded = (struct stat){0};
        return;
    }
    if (now.st_ino == access->loaded.st_ino && now.st_size == access->loaded.st_size &&
        memcmp(&now.st_ctim, &access->loaded.st_ctim, sizeof now.st_ctim) == 0)
        return;
    tokens_free(&access->tokens);
    if (tokens_load(access->options->data, &access->tokens))
        log_event("tokens in force: %zu", access->tokens.count);
    access->loaded = now;
    access->closed = true;
}

static bool make_first_token(const char *data) {
    char text[TOKEN_TEXT_SIZE], line[TOKEN_TEXT_SIZE + 1];
    token_generate(text);
    snprintf(line, sizeof line, "%s\n", text);
    if (!file_replace(data, ADMIN_TOKEN_FILE, line, strlen(line), true))
        return log_error("cannot write %s/" ADMIN_TOKEN_FILE ": %s", data, strerror(errno));
    log_event("this address needs a token; the admin's is in %s/" ADMIN_TOKEN_FILE, data);
    return tokens_add(data, text, &admin);
}

bool access_open(Access *access, const Options *options, bool loopback) {
    *access = (Access){.options = options, .closed = *options->token};
    snprintf(access->path, sizeof access->path, "%s/" TOKENS_FILE, options->data);
    if (*options->token)
        token_hash(options->token, access->admin_hash);
    if (strchr(options->cors, '*'))
        return log_error("--cors takes whole origins, such as https://lab.example:3000, not '*'");
    refresh(access);
    if (loopback || access->closed)
        return true;
    access->closed = true;
    return make_first_token(options->data);
}

void access_close(Access *access) {
    tokens_free(&access->tokens);
}

/* Any other name could be one that a web page has pointed at 127.0.0.1. */
static bool is_loopback_host(const char *host) {
    size_t length = *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    char name[INET6_ADDRSTRLEN];
    snprintf(name, sizeof name, "%.*s", (int)length, host);
    struct in_addr address;
    return !*host || strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

static bool is_listed(const char *list, const char *origin) {
    size_t length = strlen(origin);
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        size_t size = strcspn(list, ", ");
        if (size - (list[size - 1] == '/') == length && strncasecmp(list, origin, length) == 0)
            return true;
        list += size;
    }
    return false;
}

static bool admit_origin(Exchange *exchange) {
    respond_header(exchange, "Access-Control-Allow-Origin", exchange->origin);
    respond_header(exchange, "Access-Control-Expose-Headers",
                   "Run-Id, Run-Warnings, Location, Retry-After");
    respond_header(exchange, "Vary", "Origin");
    if (strcmp(exchange->method, "OPTIONS") != 0)
        return true;
    respond_header(exchange, "Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE");
    respond_header(exchange, "Access-Control-Allow-Headers",
                   "Authorization, Content-Type, Prefer, Idempotency-Key");
    respond_header(exchange, "Access-Control-Max-Age", "600");
    return !respond(exchange, STATUS_NO_CONTENT, NULL, NULL);
}

bool access_screen_browser(Access *access, Exchange *exchange) {
    refresh(access);
    if (!access->closed && !is_loopback_host(exchange->host))
        return !respond_problem(exchange, STATUS_FORBIDDEN,
                                "Host '%.80s' is refused: with no token, this server answers only "
                                "as localhost. Create a token to reach it by another name",
                                exchange->host);
    if (!*exchange->origin)
        return true;
    if (is_listed(access->options->cors, exchange->origin))
        return admit_origin(exchange);
    const char *scheme_end = strstr(exchange->origin, "://");
    return (scheme_end && strcasecmp(scheme_end + 3, exchange->host) == 0) ||
           !respond_problem(exchange, STATUS_FORBIDDEN,
                            "Origin '%.80s' is not allowed; list it in the server's --cors",
                            exchange->origin);
}

static const Principal *holder_of(const Access *access, const char *text) {
    char hash[TOKEN_HASH_SIZE];
    token_hash(text, hash);
    if (sodium_memcmp(hash, access->admin_hash, sizeof hash) == 0)
        return &admin;
    for (size_t i = 0; i < access->tokens.count; i++)
        if (sodium_memcmp(hash, access->tokens.items[i].hash, sizeof hash) == 0)
            return &access->tokens.items[i].principal;
    return NULL;
}

bool access_authenticate(Access *access, Exchange *exchange) {
    static const Principal anyone = {OPEN_USER, ROLE_ADMIN};
    static const char scheme[] = "Bearer ";
    const char *header = exchange->authorization;
    bool has_token = strncasecmp(header, scheme, strlen(scheme)) == 0;
    const Principal *holder = !access->closed ? &anyone
                              : has_token     ? holder_of(access, header + strlen(scheme))
                                              : NULL;
    if (holder) {
        exchange->who = *holder;
        return true;
    }
    respond_header(exchange, "WWW-Authenticate", "Bearer");
    return !respond_problem(exchange, STATUS_UNAUTHORIZED,
                            has_token ? "the token is unknown or has been revoked"
                                      : "this server needs the header Authorization: Bearer TOKEN");
}
