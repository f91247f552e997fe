#include "server/cli/serve.h"

#include "base/budget.h"
#include "base/clock.h"
#include "base/log.h"
#include "server/routes/router.h"
#include "server/runs/answers.h"
#include "server/runs/runner.h"
#include "server/signals.h"

enum {
    LAST_REPLIES_US = 500000
};

static int64_t answer_late_steps(Service *service) {
    return runs_answer_late_steps(&service->runs);
}

static void poll_streams(void *service) {
    http_poll_streams(((Service *)service)->http);
}

/* Schema 1 did not record the use of ROBOSOLVE_TOKEN, but data owned by `admin` shows it. */
static bool was_guarded(Store *store) {
    return store->found_version == 1 && runs_exist_for_owner(store, ADMIN_USER);
}

static bool start(Service *service) {
    const Settings *settings = service->settings;
    if (!call_library_init())
        return log_error("libsodium did not start");
    if (!(service->store = store_open(settings->data, settings->min_free)) ||
        !resource_store_open(&service->resources, service->store))
        return false;
    budget_configure((size_t)settings->memory, resource_index_reclaim, service->resources.index);
    service->runs = (Runs){.settings = settings,
                           .store = service->store,
                           .resources = &service->resources,
                           .tell_watchers = poll_streams,
                           .watchers = service};
    HttpHooks hooks = {service, router_screen, router_serve, answer_late_steps};
    return (service->http = http_open(settings, &hooks)) &&
           access_open(&service->access, settings, http_is_loopback(service->http),
                       was_guarded(service->store)) &&
           runs_start(&service->runs) && remote_start(&service->remote, &service->runs) &&
           runs_recover(&service->runs) && maintenance_start(&service->maintenance, &service->runs);
}

/* Async runs are in the log and go on at the next start. Waiting clients get --drain to be
 * answered, and a 503 after that. */
static void drain(Service *service) {
    runs_drain(&service->runs, false);
    remote_recall(service->remote);
    if (!service->http || http_drain(service->http, service->settings->drain * MICROSECONDS))
        return;
    do {
        runs_drain(&service->runs, true);
        http_drain(service->http, LAST_REPLIES_US);
    } while (http_load(service->http).unanswered);
}

static void stop(Service *service) {
    drain(service);
    remote_stop(service->remote);
    runs_stop(&service->runs);
    maintenance_stop(&service->maintenance);
    store_close(service->store);
    http_close(service->http);
    remote_destroy(service->remote);
    runs_destroy(&service->runs);
    access_close(&service->access);
    resource_store_close(&service->resources);
}

bool serve_command(const Settings *settings) {
    int signalled = signals_watch();
    Service service = {.settings = settings};
    bool started = signalled >= 0 && start(&service);
    if (started) {
        log_event("robosolve " ROBOSOLVE_VERSION " keeps its data in %s, and is listening on %s",
                  settings->data, http_url(service.http));
        http_serve_until(service.http, signalled);
        log_event("stopping");
    }
    stop(&service);
    return started;
}
