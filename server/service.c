#include "server/service.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/router.h"
#include "server/runner.h"
#include "server/signals.h"

#include <sys/param.h>

enum {
    SERVICE_THREADS = 4,
    BACKGROUND_NICENESS = 5,
    LAST_REPLIES_US = 500000
};

static void on_client_left(Service *service) {
    maintenance_wake(&service->maintenance);
}

static bool start(Service *service) {
    const Options *options = service->options;
    HttpHooks hooks = {service, router_screen, router_serve, on_client_left};
    if (!call_library_init())
        return log_error("libsodium did not start");
    if (!(service->store = store_open(options->data, options->min_free)) ||
        !library_open(&service->library, service->store) ||
        !(service->http = http_open(options, &hooks)) ||
        !access_open(&service->access, options, http_is_loopback(service->http)))
        return false;
    size_t workers = (size_t)options->workers, half = MAX(2, workers / 2);
    if (!(service->quick_lane = lane_start("quick", half, 0)) ||
        !(service->slow_step_lane = lane_start("slow-step", half, BACKGROUND_NICENESS / 2)) ||
        !(service->intake_lane = lane_start("intake", half, BACKGROUND_NICENESS)) ||
        !(service->service_lane = lane_start("service", SERVICE_THREADS, 0)) ||
        !(service->long_lane = lane_start("long", workers, BACKGROUND_NICENESS)) ||
        !maintenance_start(service))
        return log_error("cannot start the worker threads");
    return remote_start(service) && runner_recover(service);
}

static bool is_async(const Run *run) {
    return !run->client;
}

static bool is_any(const Run *run) {
    return run != NULL;
}

/* Async runs are in the log and go on at the next start. Waiting clients get --drain to be
 * answered, and a 503 after that. */
static void drain(Service *service) {
    service->stopping = true;
    runner_stop_each(service, is_async, STOP_SHUTDOWN);
    remote_recall(service->remote);
    if (!service->http || http_drain(service->http, service->options->drain * MICROSECONDS))
        return;
    do {
        runner_stop_each(service, is_any, STOP_SHUTDOWN);
        http_drain(service->http, LAST_REPLIES_US);
    } while (http_load(service->http).unanswered);
}

static void stop(Service *service) {
    drain(service);
    remote_stop(service->remote);
    Lane *lanes[] = {service->quick_lane, service->slow_step_lane, service->intake_lane,
                     service->service_lane, service->long_lane};
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        lane_stop(lanes[i]);
    maintenance_stop(&service->maintenance);
    store_close(service->store);
    http_close(service->http);
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        lane_destroy(lanes[i]);
    remote_destroy(service->remote);
    access_close(&service->access);
    library_close(&service->library);
}

bool service_run(const Options *options) {
    int signalled = signals_watch();
    Service service = {.options = options,
                       .runs = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL},
                       .suspects = PTHREAD_MUTEX_INITIALIZER};
    bool started = signalled >= 0 && start(&service);
    if (started) {
        log_event("robosolve " ROBOSOLVE_VERSION " keeps its data in %s, and is listening on %s",
                  options->data, http_url(service.http));
        http_serve_until(service.http, signalled);
        log_event("stopping");
    }
    stop(&service);
    return started;
}
