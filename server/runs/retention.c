#include "server/runs/retention.h"

#include "base/clock.h"
#include "base/log.h"

#include <sys/param.h>

enum {
    SIZE_SLICE = 20,
    HOUR_S = 3600,
    DAY_S = 24 * HOUR_S,
    LEAST_SAMPLE_S = 5,
    WARNING_DAYS = 7,
    WARNING_INTERVAL_S = 6 * HOUR_S
};

/* What one pair of limits applies to. */
typedef struct {
    long (*list_oldest)(Store *store, int64_t before, int64_t *ids, size_t limit);
    int64_t (*measure)(Store *store);
    int64_t age_s, bytes; /* 0 for no limit */
} Ring;

static long delete_oldest(Runs *runs, const Ring *ring, int64_t before, size_t most) {
    int64_t ids[RUNS_DELETED_AT_ONCE];
    long count = runs->stopping ? 0 : ring->list_oldest(runs->store, before, ids, most);
    return count > 0 ? runs_delete(runs->store, ids, (size_t)count) : 0;
}

int64_t retention_date(Retention *retention, int64_t epoch_us, int64_t steady_us) {
    if (retention->steady_us)
        epoch_us = MIN(epoch_us, retention->epoch_us + 2 * (steady_us - retention->steady_us));
    retention->steady_us = steady_us;
    return retention->epoch_us = epoch_us;
}

static long trim(Runs *runs, int64_t date_us, Ring ring) {
    int64_t cutoff = ids_before(&runs->store->ids, date_us - ring.age_s * MICROSECONDS);
    long total = 0, deleted;
    while (ring.age_s && (deleted = delete_oldest(runs, &ring, cutoff, RUNS_DELETED_AT_ONCE)) > 0)
        total += deleted;
    /* Batches start at one run and grow, so that few more are deleted than the limit needs. */
    for (size_t slice = 1; ring.bytes && ring.measure(runs->store) > ring.bytes &&
                           (deleted = delete_oldest(runs, &ring, INT64_MAX, slice)) > 0;) {
        total += deleted;
        slice = MIN(1 + (size_t)total / SIZE_SLICE, RUNS_DELETED_AT_ONCE);
    }
    return total;
}

static int64_t step_bytes(Store *store) {
    return store->steps.bytes;
}

static void forecast_steps(Retention *retention, int64_t now_us) {
    const Settings *settings = retention->runs->settings;
    Store *store = retention->runs->store;
    int64_t bytes = step_bytes(store), grown = bytes - retention->sampled_bytes;
    double seconds = (double)(now_us - retention->sampled_us) / MICROSECONDS;
    if (grown <= 0 || seconds > HOUR_S || !retention->sampled_us) {
        retention->sampled_us = now_us;
        retention->sampled_bytes = bytes;
        retention->step_seconds_left = 0;
        return;
    }
    int64_t room = store->disk.step_room;
    if (settings->step_log_size >= 0)
        room = MIN(room, settings->step_log_size - bytes);
    if (seconds < LEAST_SAMPLE_S || room <= 0)
        return;
    double left_s = (double)room * seconds / (double)grown;
    retention->step_seconds_left = (int64_t)MIN(left_s, 1e12);
    bool ring_fits = (settings->keep_steps_size && settings->keep_steps_size < bytes + room) ||
                     (settings->keep_steps_age && (double)settings->keep_steps_age < left_s);
    if (left_s < WARNING_DAYS * DAY_S && !ring_fits && now_us >= retention->warn_at_us) {
        log_event("warning: at this rate control steps fill their room on the disk in %.1f days, "
                  "and then go unlogged; free some space, delete old steps, or set --keep-steps",
                  left_s / DAY_S);
        retention->warn_at_us = now_us + WARNING_INTERVAL_S * MICROSECONDS;
    }
}

void retention_enforce(Retention *retention) {
    Runs *runs = retention->runs;
    const Settings *settings = runs->settings;
    int64_t date_us = retention_date(retention, clock_epoch_us(), clock_steady_us());
    long deleted = trim(runs, date_us,
                        (Ring){runs_list_oldest_steps, step_bytes, settings->keep_steps_age,
                               settings->keep_steps_size});
    deleted +=
        trim(runs, date_us,
             (Ring){runs_list_oldest, store_run_bytes, settings->keep_age, settings->keep_size});
    if (deleted)
        store_shrink(runs->store);
    int64_t now_us = clock_steady_us();
    if ((retention->unreported += deleted) && now_us >= retention->report_at_us) {
        log_event("runs deleted by retention: %ld", retention->unreported);
        retention->unreported = 0;
        retention->report_at_us = now_us + HOUR_S * MICROSECONDS;
    }
    forecast_steps(retention, now_us);
}
