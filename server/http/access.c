#include "server/http/access.h"

#include "base/file.h"
#include "base/log.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <sodium.h>
#include <stdio.h>
#include <strings.h>
#include <sys/inotify.h>
#include <unistd.h>

#define ADMIN_TOKEN_FILE "admin.token"

static const Principal admin = {ADMIN_USER, ROLE_ADMIN};

enum {
    RECHECK_MS = 2000, /* inotify does not see what another machine does to a shared folder */
    READ_WAIT_STEP_US = 100,
    READ_WAIT_STEPS = 2000
};

static void refresh(Access *access) {
    struct stat now = {0};
    if (stat(access->path, &now) == 0 || errno != ENOENT)
        access->closed = true;
    if (now.st_ino == access->loaded.st_ino && now.st_size == access->loaded.st_size &&
        memcmp(&now.st_ctim, &access->loaded.st_ctim, sizeof now.st_ctim) == 0)
        return;
    access->loaded = now;
    Tokens fresh;
    if (tokens_load(access->settings->data, &fresh))
        log_event("tokens in force: %zu", fresh.count + (*access->admin_hash != 0));
    pthread_mutex_lock(&access->lock);
    tokens_free(&access->tokens);
    access->tokens = fresh;
    pthread_mutex_unlock(&access->lock);
}

static bool has_changes(const Access *access, int wait_ms) {
    return poll(&(struct pollfd){.fd = access->changes, .events = POLLIN}, 1, wait_ms) > 0;
}

static void *keep_reading(void *argument) {
    Access *access = argument;
    pthread_setname_np(pthread_self(), "tokens");
    while (!access->ending) {
        access->reading = has_changes(access, RECHECK_MS);
        for (char events[4096];
             access->reading && read(access->changes, events, sizeof events) > 0;)
            continue;
        refresh(access);
        access->reading = false;
    }
    return NULL;
}

/* Waits for a changed token file to be read, so that a revocation holds at once. The wait is short
 * and shared by all requests, so that a stalled disk does not stop robots. */
static void await_reader(Access *access) {
    for (; has_changes(access, 0) || access->reading; access->waits++) {
        if (access->waits == READ_WAIT_STEPS)
            return;
        usleep(READ_WAIT_STEP_US);
    }
    access->waits = 0;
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

bool access_open(Access *access, const Settings *settings, bool loopback, bool guarded) {
    const char *data = settings->data;
    *access = (Access){.settings = settings, .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(access->path, sizeof access->path, "%s/" TOKENS_FILE, data);
    if (*settings->token)
        token_hash(settings->token, access->admin_hash);
    if (strchr(settings->cors, '*'))
        return log_error("--cors takes whole origins, such as https://lab.example:3000, not '*'");
    if (!tokens_are_needed(data) &&
        (guarded || *settings->token ? !tokens_require(data)
                                     : !loopback && !make_first_token(data)))
        return false;
    access->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    access->watch = inotify_add_watch(access->changes, data, IN_MOVE | IN_DELETE | IN_CLOSE_WRITE);
    refresh(access);
    if (access->closed && !access->tokens.count && !*settings->token)
        log_event(
            "this directory needs a token, and none is in force: set ROBOSOLVE_TOKEN or run "
            "robosolve token create. To open it to every local user, delete %s and start again",
            access->path);
    access->reader_started =
        access->watch >= 0 && pthread_create(&access->reader, NULL, keep_reading, access) == 0;
    return access->reader_started ||
           log_error("cannot watch %s for tokens: %s", data, strerror(errno));
}

void access_close(Access *access) {
    if (access->reader_started) {
        access->ending = true;
        inotify_rm_watch(access->changes, access->watch); /* which wakes the reader */
        pthread_join(access->reader, NULL);
        close(access->changes);
    }
    tokens_free(&access->tokens);
}

/* Guards against DNS rebinding: a web page can point any other name at 127.0.0.1. */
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
                   "Run-Id, Run-Warnings, Location, Retry-After, ETag");
    respond_header(exchange, "Vary", "Origin");
    if (strcmp(exchange->method, "OPTIONS") != 0)
        return true;
    respond_header(exchange, "Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE");
    respond_header(exchange, "Access-Control-Allow-Headers",
                   "Authorization, Content-Type, Prefer, Idempotency-Key, If-Match, If-None-Match, "
                   "Last-Event-ID");
    respond_header(exchange, "Access-Control-Max-Age", "600");
    return !respond(exchange, STATUS_NO_CONTENT, NULL, NULL);
}

bool access_screen_browser(Access *access, Exchange *exchange) {
    await_reader(access);
    if (!access->closed && !is_loopback_host(exchange->host))
        return !respond_problem(exchange, STATUS_FORBIDDEN,
                                "Host '%.80s' is refused: with no token, this server answers only "
                                "as localhost. Create a token to reach it by another name",
                                exchange->host);
    if (!*exchange->origin)
        return true;
    if (is_listed(access->settings->cors, exchange->origin))
        return admit_origin(exchange);
    const char *scheme_end = strstr(exchange->origin, "://");
    return (scheme_end && strcasecmp(scheme_end + 3, exchange->host) == 0) ||
           !respond_problem(exchange, STATUS_FORBIDDEN,
                            "Origin '%.80s' is not allowed; list it in the server's --cors",
                            exchange->origin);
}

static const char *bearer_token(const Exchange *exchange) {
    static const char scheme[] = "Bearer ";
    const char *header = exchange->authorization;
    return strncasecmp(header, scheme, strlen(scheme)) == 0 ? header + strlen(scheme) : NULL;
}

/* Its role is ROLE_NONE if the request has no valid token. */
static Principal identify(Access *access, const Exchange *exchange) {
    if (!access->closed)
        return (Principal){OPEN_USER, ROLE_ADMIN};
    Principal holder = {"", ROLE_NONE};
    if (!bearer_token(exchange))
        return holder;
    char hash[TOKEN_HASH_SIZE];
    token_hash(bearer_token(exchange), hash);
    if (sodium_memcmp(hash, access->admin_hash, sizeof hash) == 0)
        return admin;
    pthread_mutex_lock(&access->lock);
    for (size_t i = 0; i < access->tokens.count; i++)
        if (sodium_memcmp(hash, access->tokens.items[i].hash, sizeof hash) == 0)
            holder = access->tokens.items[i].principal;
    pthread_mutex_unlock(&access->lock);
    return holder;
}

bool access_authenticate(Access *access, Exchange *exchange) {
    exchange->who = identify(access, exchange);
    if (exchange->who.role)
        return true;
    respond_header(exchange, "WWW-Authenticate", "Bearer");
    return !respond_problem(exchange, STATUS_UNAUTHORIZED,
                            bearer_token(exchange)
                                ? "the token is unknown or has been revoked"
                                : "this server needs the header Authorization: Bearer TOKEN");
}

bool access_still_holds(Access *access, const Exchange *exchange) {
    return identify(access, exchange).role == exchange->who.role;
}
