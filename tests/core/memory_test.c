/* The memory budget. */
#include "base/budget.h"
#include "base/spares.h"
#include "solvers/random.h"
#include "tests/core/requests.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LARGE_REPLY "{\"trajectory\":\"circle\",\"duration\":3000}" /* about 6 MB */

static void expect_within_budget(Daemon *daemon) {
    double limit = read_metric(daemon, "memory_limit_bytes");
    assert_between(read_metric(daemon, "memory_bytes"), 0, limit);
    expect_ok(send_text(daemon, "POST", STEP_PATH, NULL, STEP_BODY));
}

static bool free_cached(void *block) {
    bool had_any = *(void **)block;
    budget_free(*(void **)block);
    *(void **)block = NULL;
    return had_any;
}

static void large_blocks_share_one_limit_and_robots_have_a_reserve(void **state) {
    (void)state;
    size_t before = budget_used();
    void *cached = budget_malloc(6 * MIB);
    budget_configure(before + 8 * MIB, free_cached, &cached);
    void *first = budget_calloc(13, MIB / 2);
    assert_true(first && !cached);
    assert_null(budget_malloc(MIB));
    assert_null(budget_realloc(first, 8 * MIB));
    assert_int_equal(budget_shortages(), 1); /* the second could never have fitted */
    void *small = budget_malloc(BUDGET_SMALL_BLOCK);
    budget_set_thread(0, true);
    void *robots = budget_aligned_alloc(64, MIB);
    assert_true(small && robots);
    budget_free(first);
    budget_free(small);
    budget_free(robots);
    assert_int_equal(budget_used(), before);
    budget_configure(SIZE_MAX, NULL, NULL);
}

static void the_spare_that_fits_best_is_reused(void **state) {
    (void)state;
    spares_prune(0);
    void *blocks[] = {malloc(3 * MIB), malloc(2 * MIB), malloc(9 * MIB)};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        assert_int_equal(spares_add(blocks[i], 16 * MIB), 0);
    assert_null(spares_take(4 * MIB)); /* one is too small, and the next over twice as large */
    assert_ptr_equal(spares_take(7 * MIB / 4), blocks[1]);
    assert_in_range(spares_add(blocks[1], 12 * MIB), 3 * MIB, 4 * MIB); /* the oldest goes */
    assert_in_range(spares_prune(0), 11 * MIB, 12 * MIB);
}

static void reused_blocks_are_cleared_or_keep_what_was_put_there(void **state) {
    (void)state;
    budget_configure(GIB, NULL, NULL);
    size_t before = budget_used(), sizes[8] = {0};
    unsigned char *blocks[COUNT_OF(sizes)] = {0};
    Random random = random_stream(7, 0);
    for (int round = 0; round < 200; round++) {
        size_t i = random_below(&random, COUNT_OF(sizes)),
               more = 1 + random_below(&random, MIB / 2);
        bool grows = sizes[i] && random_below(&random, 2);
        if (!grows)
            budget_free(blocks[i]);
        blocks[i] = grows ? budget_realloc(blocks[i], sizes[i] + more) : budget_calloc(more, 1);
        assert_int_equal(blocks[i][0], grows ? i + 1 : 0);
        assert_int_equal(memcmp(blocks[i], blocks[i] + 1, (grows ? sizes[i] : more) - 1), 0);
        sizes[i] = grows ? sizes[i] + more : more;
        memset(blocks[i], (int)i + 1, sizes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        budget_free(blocks[i]);
    assert_int_equal(budget_used(), before);
    budget_configure(SIZE_MAX, NULL, NULL);
}

/* In a sandbox they would count against the kernel's limit. */
static void a_process_without_a_budget_keeps_no_spares(void **state) {
    (void)state;
    spares_prune(0);
    budget_free(budget_malloc(2 * MIB));
    assert_int_equal(spares_prune(0), 0);
}

/* Short rows under a wide header take a thousand times their text. */
static Buffer sparse_table(size_t rows) {
    Buffer table = {0};
    for (int line = 0; line < 2; line++)
        for (int column = 0; column < 1000; column++)
            buffer_printf(&table, "%s%d%c", line ? "" : "c", column, column < 999 ? ',' : '\n');
    while (rows--)
        buffer_append_text(&table, "1\n");
    return table;
}

static const Reply *put_dataset(Daemon *daemon, int number, const Buffer *table) {
    char path[64];
    snprintf(path, sizeof path, "/v1/datasets/wide%d", number);
    return http_send_csv(daemon, "PUT", path, table->data);
}

static void a_replaced_version_leaves_memory_and_can_still_be_read(void **state) {
    Daemon *daemon = *state;
    Buffer first = sparse_table(1000), second = sparse_table(999);
    expect_ok(put_dataset(daemon, 0, &first));
    double with_one = read_metric(daemon, "memory_bytes");
    expect_ok(put_dataset(daemon, 0, &second));
    assert_between(read_metric(daemon, "memory_bytes"), 0, with_one + MIB);
    assert_near(number_at(expect_ok(http_get(daemon, "/v1/datasets/wide0@1")), "rows"), 1001, 0);
    buffer_free(&first);
    buffer_free(&second);
}

static void small_uploads_that_parse_large_do_not_add_up(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--memory", "64M");
    Buffer table = sparse_table(3000), too_large = sparse_table(10000);
    for (int i = 0; i < 6; i++) {
        expect_ok(put_dataset(daemon, i, &table));
        expect_within_budget(daemon);
    }
    assert_near(number_at(expect_ok(http_get(daemon, "/v1/datasets/wide0")), "rows"), 3001, 0);
    expect_problem(put_dataset(daemon, 0, &too_large), 413, "memory");
    buffer_free(&table);
    buffer_free(&too_large);
}

static void a_robots_path_stays_loaded_when_memory_is_short(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--memory", "64M");
    Buffer path = {0}, table = sparse_table(3000);
    buffer_append_text(&path, "x,y\n");
    for (int i = 0; i < 20000; i++)
        buffer_printf(&path, "%d,%d\n", i, i % 2);
    expect_ok(http_send_csv(daemon, "PUT", "/v1/trajectories/long", path.data));
    const char *step = "{\"trajectory\":\"long\",\"t\":0,\"state\":[0,0,0]}";
    expect_ok(send_text(daemon, "POST", STEP_PATH, NULL, step));
    assert_int_equal(run_shell(NULL, "rm %s/payloads/*.source", daemon->data),
                     0); /* so no reload */
    for (int i = 0; i < 3; i++)
        expect_ok(put_dataset(daemon, i, &table));
    expect_ok(send_text(daemon, "POST", STEP_PATH, NULL, step));
    buffer_free(&path);
    buffer_free(&table);
}

static void slow_readers_are_bounded(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--memory", "32M");
    int readers[12], status = 200;
    size_t count = 0;
    for (; status == 200 && count < COUNT_OF(readers); count++) {
        readers[count] = connect_raw(daemon);
        send_raw(readers[count],
                 "POST /v1/nmpc/simulate HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
                 "%zu\r\n\r\n" LARGE_REPLY,
                 strlen(LARGE_REPLY));
        status = read_status(readers[count]);
    }
    assert_int_equal(status, 503);
    assert_true(count > 1);
    expect_within_budget(daemon);
    while (count)
        close(readers[--count]);
    expect_ok(send_text(daemon, "POST", "/v1/nmpc/simulate", NULL, LARGE_REPLY));
}

static void queued_replays_are_bounded_and_all_that_were_accepted_succeed(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--memory", "64M", "--workers", "1");
    Buffer batch = weld_batch(10000);
    Text first = start_run(daemon, QUICK_PATH, NULL, batch.data), last;
    Text blocker = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    char replay[128];
    snprintf(replay, sizeof replay, "/v1/runs/%s/replay", first.text);
    size_t accepted = 0;
    for (; accepted < 64 && send_text(daemon, "POST", replay, ASYNC, NULL)->status == 202;
         accepted++)
        COPY_TEXT(last.text, text_at(daemon->reply.json, "run_id"));
    expect_problem(&daemon->reply, 503, "--memory");
    assert_true(accepted > 1);
    expect_within_budget(daemon);
    on_run(daemon, "POST", &blocker, "/cancel");
    await_status(daemon, &last, "succeeded");
    assert_null(json_at(http_get(daemon, "/v1/runs?status=failed")->json, "runs.0"));
    buffer_free(&batch);
}

static void only_the_start_of_an_unreadable_body_is_kept(void **state) {
    Daemon *daemon = *state;
    static char junk[MIB];
    memset(junk, 'x', sizeof junk);
    const char *const types[] = {NULL, AS_CSV, "Content-Type: application/xml"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Text id;
        COPY_TEXT(id.text,
                  text_at(http_send(daemon, "POST", QUICK_PATH, types[i], junk, sizeof junk)->json,
                          "run_id"));
        assert_int_equal(on_run(daemon, "GET", &id, "/request")->body.size, 64 * KIB);
        assert_true(json_is_true(json_at(on_run(daemon, "GET", &id, "")->json, "request_cut")));
        expect_problem(on_run(daemon, "POST", &id, "/replay"), 409, "only its start");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_blocks_share_one_limit_and_robots_have_a_reserve),
        cmocka_unit_test(the_spare_that_fits_best_is_reused),
        cmocka_unit_test(reused_blocks_are_cleared_or_keep_what_was_put_there),
        cmocka_unit_test(a_process_without_a_budget_keeps_no_spares),
        daemon_test(a_replaced_version_leaves_memory_and_can_still_be_read),
        daemon_test(small_uploads_that_parse_large_do_not_add_up),
        daemon_test(a_robots_path_stays_loaded_when_memory_is_short),
        daemon_test(slow_readers_are_bounded),
        daemon_test(queued_replays_are_bounded_and_all_that_were_accepted_succeed),
        daemon_test(only_the_start_of_an_unreadable_body_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
