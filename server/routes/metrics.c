/* GET /metrics, for Prometheus. */
#include "base/budget.h"
#include "base/clock.h"
#include "server/routes/routes.h"

#include <inttypes.h>
#include <stdio.h>

static void declare(Buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP robosolve_%s %s\n# TYPE robosolve_%s %s\n", name, help, name, type);
}

static void write_sample(Buffer *out, const char *name, size_t operation, const char *label,
                         const char *label_value, double value) {
    buffer_printf(out, "robosolve_%s{operation=\"%s\"", name, operations[operation].name);
    if (label)
        buffer_printf(out, ",%s=\"%s\"", label, label_value);
    buffer_printf(out, "} %.15g\n", value);
}

static void write_latencies(const Runs *runs, Buffer *out) {
    declare(out, "run_duration_seconds", "histogram", "From taking a run in to its commit.");
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        const OperationCounts *counters = &runs->counts[i];
        double count = 0;
        for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
            char bound[32] = "+Inf";
            if (bucket < COUNT_OF(latency_bounds_us))
                snprintf(bound, sizeof bound, "%g",
                         (double)latency_bounds_us[bucket] / MICROSECONDS);
            count += (double)counters->latencies[bucket];
            write_sample(out, "run_duration_seconds_bucket", i, "le", bound, count);
        }
        write_sample(out, "run_duration_seconds_sum", i, NULL, NULL,
                     (double)counters->total_us / MICROSECONDS);
        write_sample(out, "run_duration_seconds_count", i, NULL, NULL, count);
    }
}

static void write_queues(Service *service, Buffer *out) {
    size_t waiting[OPERATION_COUNT] = {0};
    pthread_mutex_lock(&service->runs.lock);
    for (const Run *run = service->runs.first; run; run = run->next)
        if (run->operation)
            waiting[run->operation - operations] += run->status == RUN_QUEUED;
    pthread_mutex_unlock(&service->runs.lock);
    declare(out, "queued_runs", "gauge", "Long runs that wait for a worker.");
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        write_sample(out, "queued_runs", i, NULL, NULL, (double)waiting[i]);

    const char *const names[] = {"control", "requests", "batch"};
    const PoolLoad loads[] = {pool_load(service->runs.control, NULL),
                              pool_load(service->runs.requests, NULL),
                              pool_load(service->runs.batch, NULL)};
    declare(out, "queue_depth", "gauge", "Jobs that wait in a pool.");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        buffer_printf(out, "robosolve_queue_depth{pool=\"%s\"} %zu\n", names[i], loads[i].waiting);
    declare(out, "busy_threads", "gauge", "Jobs that a pool is running.");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        buffer_printf(out, "robosolve_busy_threads{pool=\"%s\"} %zu\n", names[i], loads[i].running);
}

static void write_gauge(Buffer *out, const char *name, const char *help, int64_t value) {
    declare(out, name, "gauge", help);
    buffer_printf(out, "robosolve_%s %" PRId64 "\n", name, value);
}

bool serve_metrics(Exchange *exchange) {
    Service *service = exchange->service;
    Buffer body = {0}, *out = &body;
    const Runs *runs = &service->runs;
    declare(out, "runs_total", "counter", "Runs that have ended.");
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        for (RunStatus status = RUN_SUCCEEDED; status < RUN_STATUS_COUNT; status++)
            write_sample(out, "runs_total", i, "status", run_status_names[status],
                         (double)runs->counts[i].runs[status]);
    declare(out, "unlogged_runs_total", "counter", "Runs answered without room in the log.");
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        write_sample(out, "unlogged_runs_total", i, NULL, NULL, (double)runs->counts[i].unlogged);
    declare(out, "late_steps_total", "counter", "Control steps answered before their commit.");
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        if (operations[i].control)
            write_sample(out, "late_steps_total", i, NULL, NULL, (double)runs->counts[i].late);
    write_latencies(runs, out);
    write_queues(service, out);
    HttpLoad load = http_load(service->http);
    write_gauge(out, "connections", "Open connections.", (int64_t)load.connections);
    write_gauge(out, "buffered_bytes", "Large bodies held in memory.",
                (int64_t)load.buffered_bytes);
    write_gauge(out, "memory_bytes", "Counted against --memory.", (int64_t)budget_used());
    write_gauge(out, "memory_limit_bytes", "The value of --memory.", (int64_t)budget_limit());
    write_gauge(out, "step_log_seconds_left",
                "Until control steps go unlogged at their present rate; 0 if they do not grow.",
                service->maintenance.retention.step_seconds_left);
    write_gauge(out, "step_backlog_bytes", "Control steps that wait in memory for the disk.",
                (int64_t)runs->backlog_bytes);
    write_gauge(out, "step_log_bytes", "What control steps take on the disk.",
                service->store->steps.bytes);
    return respond(exchange, STATUS_OK, "text/plain; version=0.0.4; charset=utf-8", &body);
}
