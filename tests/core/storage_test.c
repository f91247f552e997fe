#include "base/budget.h"
#include "solvers/random.h"
#include "storage/runs.h"
#include "tests/core/requests.h"

#include <stdlib.h>

enum {
    THREADS = 4,
    RUNS_EACH = 300,
    RUNS = THREADS * RUNS_EACH
};

static const char *const owners[] = {"a", "b", "c"};
static const char *const names[] = {"ik/solve", "nmpc/step"};

typedef struct {
    Store *store;
    RunRecord record;
    bool committed;
} Entry;

static Entry entries[RUNS];

static bool insert(Database *database, void *context) {
    Entry *entry = context;
    return runs_insert(entry->store, database, &entry->record);
}

static void *log_runs(void *first) {
    for (Entry *entry = first; entry < (Entry *)first + RUNS_EACH; entry++) {
        Random random = random_stream(4, (uint64_t)(entry - entries));
        size_t kind = random_below(&random, 2);
        RunRecord *record = &entry->record;
        *record = (RunRecord){.id = ids_next(&entry->store->ids),
                              .status = RUN_SUCCEEDED + random_below(&random, 3),
                              .flags = kind ? RUN_PACKED : 0,
                              .shared = random_below(&random, 5) == 0};
        COPY_TEXT(record->owner, owners[random_below(&random, 3)]);
        COPY_TEXT(record->operation, names[kind]);
        buffer_printf(&record->request, "request %lld", (long long)record->id);
        buffer_printf(&record->result, "result %lld", (long long)record->id);
        entry->committed = committer_apply(entry->store->committer, insert, entry);
    }
    return NULL;
}

static int newest_first(const void *left, const void *right) {
    return ((const Entry *)left)->record.id < ((const Entry *)right)->record.id ? 1 : -1;
}

static int fill_store(void **state) {
    Daemon *place = *state = daemon_create(NULL);
    Store *store = store_open(place->data, 0);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < RUNS; i++)
        entries[i].store = store;
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, log_runs, &entries[i * RUNS_EACH]);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    qsort(entries, RUNS, sizeof *entries, newest_first);
    return 0;
}

static int remove_store(void **state) {
    store_close(entries[0].store);
    for (size_t i = 0; i < RUNS; i++)
        run_record_free(&entries[i].record);
    daemon_destroy(*state);
    return 0;
}

static bool passes(const RunFilter *filter, const RunRecord *record) {
    return (!filter->owner || !strcmp(filter->owner, record->owner)) &&
           (!filter->visible_to || record->shared || !strcmp(filter->visible_to, record->owner)) &&
           (!filter->operation || !strcmp(filter->operation, record->operation)) &&
           (!filter->statuses || filter->statuses == 1u << record->status) &&
           record->id < filter->before;
}

static void listing_equals_a_plain_scan(void **state) {
    (void)state;
    Random random = random_stream(5, 0);
    for (int trial = 0; trial < 200; trial++) {
        uint64_t uses = random_bits(&random);
        RunFilter filter = {.owner = uses & 1 ? owners[random_below(&random, 3)] : NULL,
                            .operation = uses & 2 ? names[random_below(&random, 2)] : NULL,
                            .visible_to = uses & 4 ? owners[random_below(&random, 3)] : NULL,
                            .statuses = uses & 8 ? 4u << random_below(&random, 3) : 0,
                            .before = entries[random_below(&random, RUNS)].record.id};
        int64_t ids[60];
        size_t limit = 1 + random_below(&random, 60), found = 0;
        long count = runs_list(entries[0].store, &filter, ids, limit);
        for (size_t i = 0; i < RUNS && found < limit; i++)
            if (passes(&filter, &entries[i].record))
                assert_int_equal(ids[found++], entries[i].record.id);
        assert_int_equal(count, found);
    }
}

static bool fail_halfway(Database *database, void *context) {
    (void)context;
    database_run(database, SQL_PLAIN(database, "DELETE FROM runs"));
    return database_fail(database, "a failure that this test asked for");
}

static void a_failed_change_leaves_nothing_behind(void **state) {
    assert_false(committer_apply(entries[0].store->committer, fail_halfway, NULL));
    assert_string_equal(query_database(((Daemon *)*state)->data, "SELECT count(*) FROM runs").text,
                        "1200");
}

static void bodies_survive_packing_and_their_neighbours_deletion(void **state) {
    Store *store = entries[0].store;
    int64_t doomed[RUNS_DELETED_AT_ONCE], before = store->steps.bytes;
    for (size_t i = 0; i < COUNT_OF(doomed); i++)
        doomed[i] = entries[6 * i].record.id;
    assert_int_equal(runs_delete(store, doomed, COUNT_OF(doomed)), COUNT_OF(doomed));
    assert_true(store->steps.bytes < before);
    for (size_t i = 0; i < RUNS; i++) {
        assert_true(entries[i].committed);
        RunRecord record;
        Lookup lookup = runs_find(store, entries[i].record.id, &record);
        assert_int_equal(lookup, i % 6 ? LOOKUP_FOUND : LOOKUP_MISSING);
        record.id = entries[i].record.id;
        record.flags = entries[i].record.flags;
        assert_int_equal(runs_load(store, &record, PAYLOAD_REQUEST), i % 6 != 0);
        if (runs_load(store, &record, PAYLOAD_RESULT)) {
            assert_string_equal(record.request.data, entries[i].record.request.data);
            assert_string_equal(record.result.data, entries[i].record.result.data);
        }
        run_record_free(&record);
    }
    const char *data = ((Daemon *)*state)->data;
    assert_string_equal(query_database(data, "SELECT count(*) >= 4 FROM step_packs").text, "1");
}

static void steps_are_logged_without_the_memory_to_pack_them(void **state) {
    Store *store = entries[0].store;
    int64_t ids[900];
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        budget_configure(i < 400 ? BUDGET_SMALL_BLOCK : SIZE_MAX, NULL, NULL);
        ids[i] = ids_next(&store->ids);
        Entry step = {store,
                      {.id = ids[i], .owner = "a", .operation = "nmpc/step", .flags = RUN_PACKED},
                      false};
        buffer_printf(&step.record.request, "%3000zu", i);
        buffer_append_text(&step.record.result, "{}");
        assert_true(committer_apply(store->committer, insert, &step));
        run_record_free(&step.record);
    }
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        RunRecord record = {.id = ids[i], .flags = RUN_PACKED};
        assert_true(runs_load(store, &record, PAYLOAD_REQUEST));
        assert_int_equal(strtoull(record.request.data, NULL, 10), i);
        run_record_free(&record);
    }
    const char *data = ((Daemon *)*state)->data;
    assert_string_equal(query_database(data, "SELECT count(*) < 128 FROM fresh_steps").text, "1");
}

/* Around the sizes at which a body bypasses the page cache, and takes a second piece. */
static void payloads_of_any_size_read_back(void **state) {
    (void)state;
    Payloads *payloads = &entries[0].store->payloads;
    const size_t sizes[] = {MIB / 2 - 1, MIB / 2,        MIB / 2 + 1,
                            2 * MIB,     2 * MIB + 4097, 5 * MIB - 1};
    Random random = random_stream(5, 0);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Buffer body = {0}, read = {0};
        while (body.size < sizes[i])
            buffer_append(&body, &(size_t){random_below(&random, UINT32_MAX)}, 4);
        body.size = sizes[i];
        assert_true(payload_save(payloads, 1, PAYLOAD_SOURCE, &body, false));
        assert_true(payload_read(payloads, 1, PAYLOAD_SOURCE, body.size, &read));
        assert_int_equal(memcmp(read.data, body.data, body.size), 0);
        buffer_free(&body);
        buffer_free(&read);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listing_equals_a_plain_scan),
        cmocka_unit_test(a_failed_change_leaves_nothing_behind),
        cmocka_unit_test(bodies_survive_packing_and_their_neighbours_deletion),
        cmocka_unit_test(payloads_of_any_size_read_back),
        cmocka_unit_test(steps_are_logged_without_the_memory_to_pack_them),
    };
    return cmocka_run_group_tests(tests, fill_store, remove_store);
}
