#include "server/metrics.h"

#include "base/clock.h"
#include "server/service.h"

#include <inttypes.h>
#include <stdio.h>

static const int64_t bounds_us[LATENCY_BUCKETS - 1] = {
    50, 100, 250, 500, 1000, 2500, 5000, 25000, 100000, 1000000, 10000000, 100000000};

void metrics_count_run(Metrics *metrics, const Operation *operation, RunStatus status,
                       int64_t latency_us, bool logged) {
    OperationMetrics *counters = &metrics->operations[operation - operations];
    size_t bucket = 0;
    while (bucket < COUNT_OF(bounds_us) && latency_us > bounds_us[bucket])
        bucket++;
    counters->runs[status]++;
    counters->latencies[bucket]++;
    counters->total_us += (uint64_t)latency_us;
    if (!logged)
        counters->unlogged++;
}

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

static void write_latencies(const Metrics *metrics, Buffer *out) {
    declare(out, "run_duration_seconds", "histogram", "From taking a run in to its commit.");
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        const OperationMetrics *counters = &metrics->operations[i];
        double count = 0;
        for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
            char bound[32] = "+Inf";
            if (bucket < COUNT_OF(bounds_us))
                snprintf(bound, sizeof bound, "%g", (double)bounds_us[bucket] / MICROSECONDS);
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
        waiting[run->operation - operations] += run->status == RUN_QUEUED;
    pthread_mutex_unlock(&service->runs.lock);
    declare(out, "queued_runs", "gauge", "Long runs that wait for a worker.");
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        write_sample(out, "queued_runs", i, NULL, NULL, (double)waiting[i]);

    const char *const names[] = {"quick", "slow_step", "intake", "service", "long"};
    const LaneLoad loads[] = {
        lane_load(service->quick_lane, NULL), lane_load(service->slow_step_lane, NULL),
        lane_load(service->intake_lane, NULL), lane_load(service->service_lane, NULL),
        lane_load(service->long_lane, NULL)};
    declare(out, "queue_depth", "gauge", "Jobs that wait in a lane.");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        buffer_printf(out, "robosolve_queue_depth{lane=\"%s\"} %zu\n", names[i], loads[i].waiting);
    declare(out, "busy_threads", "gauge", "Jobs that a lane is running.");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        buffer_printf(out, "robosolve_busy_threads{lane=\"%s\"} %zu\n", names[i], loads[i].running);
}

static void write_gauge(Buffer *out, const char *name, const char *help, int64_t value) {
    declare(out, name, "gauge", help);
    buffer_printf(out, "robosolve_%s %" PRId64 "\n", name, value);
}

void metrics_write(Service *service, Buffer *out) {
    const Metrics *metrics = &service->metrics;
    declare(out, "runs_total", "counter", "Runs that have ended.");
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        for (RunStatus status = RUN_SUCCEEDED; status < RUN_STATUS_COUNT; status++)
            write_sample(out, "runs_total", i, "status", run_status_names[status],
                         (double)metrics->operations[i].runs[status]);
    declare(out, "unlogged_runs_total", "counter", "Runs answered without room in the log.");
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        write_sample(out, "unlogged_runs_total", i, NULL, NULL,
                     (double)metrics->operations[i].unlogged);
    write_latencies(metrics, out);
    write_queues(service, out);
    HttpLoad load = http_load(service->http);
    write_gauge(out, "connections", "Open connections.", (int64_t)load.connections);
    write_gauge(out, "buffered_bytes", "Large bodies held in memory.",
                (int64_t)load.buffered_bytes);
    write_gauge(out, "step_log_bytes", "Counted against --step-log-size.",
                service->store->steps.bytes);
}
