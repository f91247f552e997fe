/* Counters for Prometheus. */
#pragma once

#include "handlers/operations.h"
#include "storage/runs.h"

typedef struct Service Service;

enum {
    LATENCY_BUCKETS = 13
}; /* the last has no upper bound */

typedef struct {
    _Atomic uint64_t runs[RUN_STATUS_COUNT], unlogged, latencies[LATENCY_BUCKETS], total_us;
} OperationMetrics;

typedef struct {
    OperationMetrics operations[OPERATION_COUNT];
} Metrics;

/* From any thread. */
void metrics_count_run(Metrics *metrics, const Operation *operation, RunStatus status,
                       int64_t latency_us, bool logged);

/* On the I/O thread. */
void metrics_write(Service *service, Buffer *out);
