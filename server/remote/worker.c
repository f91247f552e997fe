#include "server/remote/worker.h"

#include "base/budget.h"
#include "base/clock.h"
#include "base/log.h"
#include "handlers/resources/resource.h"
#include "server/http/exchange.h"
#include "server/remote/broker.h"
#include "server/remote/worker_slot.h"
#include "server/runs/run.h"
#include "server/signals.h"

#include <poll.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    COMPUTE_NICENESS = 5 /* heartbeats go first */
};

static Slot *free_slot(const Worker *worker) {
    for (size_t i = 0; i < worker->slot_count; i++)
        if (!worker->slots[i].run_id)
            return &worker->slots[i];
    return NULL;
}

static void *pull_runs(void *argument) {
    Worker *worker = argument;
    Broker broker = {.url = worker->settings->nats, .certificates = worker->settings->tls_cert};
    pthread_mutex_lock(&worker->lock);
    while (!worker->stopping) {
        char queue[QUEUE_NAME_SIZE];
        COPY_TEXT(queue, worker->queue);
        Slot *slot = free_slot(worker);
        pthread_mutex_unlock(&worker->lock);
        bool joined = *queue && broker_join_queue(&broker, queue);
        if (joined && !worker->reaches_broker)
            log_event("ready for runs");
        worker->reaches_broker = joined;
        int64_t run_id = joined && slot ? broker_pull(&broker) : 0;
        pthread_mutex_lock(&worker->lock);
        if (worker->stopping)
            break;
        if (run_id > 0)
            slot_start(slot, run_id);
        else if (!joined || !broker.connection || !free_slot(worker))
            pthread_cond_wait(&worker->changed, &worker->lock);
    }
    pthread_mutex_unlock(&worker->lock);
    broker_close(&broker);
    return NULL;
}

/* `granted` receives each slot's lease if the daemon knows it by now, and otherwise 0. */
static void write_heartbeat(Worker *worker, Buffer *out, int64_t granted[MAX_SLOTS]) {
    worker_write_greeting(worker, out);
    write_text(out, "build", build_name());
    write_integer(out, "slots", worker->reaches_broker ? (int64_t)worker->slot_count : 0);
    write_bool(out, "leaving", worker->stopping);
    write_array(out, "runs");
    for (size_t i = 0; i < worker->slot_count; i++) {
        const Slot *slot = &worker->slots[i];
        granted[i] = slot->granted ? slot->lease : 0;
        if (!slot->run_id)
            continue;
        write_object(out, NULL);
        write_text(out, "id", run_id_text(slot->run_id, (char[RUN_ID_SIZE]){0}));
        write_integer(out, "lease", slot->lease);
        write_number(out, "progress", slot->execution.supervision.progress);
        write_object_end(out);
    }
    write_array_end(out);
    write_object_end(out);
}

static void obey(Worker *worker, const Field *orders, const int64_t granted[MAX_SLOTS]) {
    COPY_TEXT(worker->queue, field_text_or(field_at(orders, "queue"), ""));
    pthread_cond_broadcast(&worker->changed);
    Field stop = field_at(orders, "stop");
    for (size_t i = 0, count = field_array(stop, 0, MAX_SLOTS); i < count; i++) {
        int64_t lease = field_integer(field_item(&stop, i), 1, MAX_LEASE);
        for (size_t at = 0; at < worker->slot_count; at++)
            if (granted[at] == lease && worker->slots[at].lease == lease)
                slot_drop(&worker->slots[at]);
    }
}

/* False if the daemon refuses this worker. One that is out of reach may come back. */
static bool send_heartbeat(Worker *worker, Client *client, bool *in_touch) {
    Buffer body = {0}, reply = {0};
    int64_t granted[MAX_SLOTS] = {0};
    pthread_mutex_lock(&worker->lock);
    write_heartbeat(worker, &body, granted);
    pthread_mutex_unlock(&worker->lock);
    long status = client_post(client, "/v1/workers/heartbeat", JSON_TYPE, &body, &reply);
    bool refused = status > STATUS_OK && status < STATUS_INTERNAL;

    Call call;
    call_open(&call, &(Request){buffer_text(&reply), reply.size, "", ""}, BODY_JSON,
              &(Caller){.user = ""});
    if (status == STATUS_OK) {
        pthread_mutex_lock(&worker->lock);
        obey(worker, &call.root, granted);
        pthread_mutex_unlock(&worker->lock);
    } else if (refused || *in_touch) {
        log_error("%s: %s", refused ? "the daemon refuses this worker" : "cannot reach the daemon",
                  status ? field_text_or(field_at(&call.root, "detail"), "is --server its URL?")
                         : client->error);
    }
    *in_touch = status == STATUS_OK;
    call_close(&call);
    buffer_free(&body);
    buffer_free(&reply);
    return !refused;
}

static bool work(Worker *worker, Client *client, int signalled) {
    pthread_t puller;
    if (pthread_create(&puller, NULL, pull_runs, worker) != 0)
        return log_error("cannot start a thread");
    log_event("robosolve " ROBOSOLVE_VERSION " works as %s, with --workers %zu", worker->name,
              worker->slot_count);
    bool welcome, in_touch = true;
    struct pollfd stop_signal = {.fd = signalled, .events = POLLIN};
    while ((welcome = send_heartbeat(worker, client, &in_touch)) &&
           poll(&stop_signal, 1, HEARTBEAT_INTERVAL_US / 1000) <= 0)
        budget_trim();

    log_event("stopping");
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    for (size_t i = 0; i < worker->slot_count; i++)
        slot_drop(&worker->slots[i]);
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    /* The goodbye returns the runs to the daemon at once, without using up their attempts. */
    if (in_touch)
        send_heartbeat(worker, client, &in_touch);
    pthread_join(puller, NULL);
    return welcome;
}

/* Host and process help an operator; the random part tells containers apart that share both. */
static void choose_name(Worker *worker) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    snprintf(worker->name, sizeof worker->name, "%.40s-%d-%04x",
             resource_name_is_valid(host) ? host : "worker", getpid(),
             randombytes_uniform(0x10000));
}

bool worker_run(const Settings *settings) {
    if (!*settings->nats || (strncmp(settings->server, "http://", 7) != 0 &&
                             strncmp(settings->server, "https://", 8) != 0))
        return log_error("a worker needs --nats URL, and --server with an http:// or https:// URL");
    int signalled = signals_watch();
    if (!broker_check_url(settings->nats))
        return false;
    if (signalled < 0 || !call_library_init() || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return log_error("a library did not start");
    budget_configure((size_t)settings->memory, NULL, NULL);
    size_t count = (size_t)settings->workers;
    Worker worker = {
        .settings = settings,
        .pool = pool_start((PoolSettings){"batch", count, COMPUTE_NICENESS, MICROSECONDS, false}),
        .slots = calloc(count, sizeof(Slot)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER};
    choose_name(&worker);
    Client client;
    bool ready = client_open(&client, settings, NULL, NULL) && worker.pool && worker.slots;
    while (ready && worker.slot_count < count)
        ready = slot_open(&worker.slots[worker.slot_count++], &worker);
    bool ok = ready ? work(&worker, &client, signalled) : log_error("out of memory or threads");
    pool_destroy(worker.pool);
    for (size_t i = 0; i < worker.slot_count; i++)
        client_close(&worker.slots[i].client);
    client_close(&client);
    free(worker.slots);
    curl_global_cleanup();
    return ok;
}
