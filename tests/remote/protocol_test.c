/* The test plays the worker over HTTP, which lets it choose the order of events, and misbehave. */
#include "server/remote/protocol.h"
#include "solvers/random.h"
#include "tests/remote/cluster.h"

#include <signal.h>
#include <stdio.h>

#define GREETING "'version':'" ROBOSOLVE_VERSION "','worker':'fake'"

static const Reply *as_worker(Cluster *cluster, const char *path, const char *body) {
    const char *token = cluster->daemon->token;
    cluster->daemon->token = cluster->worker_token;
    const Reply *reply = http_post(cluster->daemon, path, "%s", body);
    cluster->daemon->token = token;
    return reply;
}

static void beat(Cluster *cluster) {
    expect_ok(as_worker(cluster, "/v1/workers/heartbeat",
                        "{" GREETING ",'build':'0 test','slots':1,'runs':[]}"));
}

static const Reply *try_claim(Cluster *cluster, const char *id) {
    char path[64];
    snprintf(path, sizeof path, "/v1/runs/%s/claim", id);
    beat(cluster);
    return as_worker(cluster, path, "{" GREETING ",'lease':7}");
}

static const Reply *claim(Cluster *cluster, const char *id) {
    for (int64_t since = 0; try_claim(cluster, id)->status != 200;)
        wait_briefly(&since, "an offer");
    return &cluster->daemon->reply;
}

static const Reply *report(Cluster *cluster, const char *id, int64_t lease, const char *reply,
                           const char *model) {
    Buffer body = {0};
    part_write_integer(&body, lease);
    part_write_integer(&body, ENDING_JSON);
    const char *const texts[] = {"1", "0", "", "", "", reply, model};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        part_write_text(&body, texts[i]);
    char path[64];
    snprintf(path, sizeof path, "/v1/runs/%s/outcome", id);
    const char *token = cluster->daemon->token;
    cluster->daemon->token = cluster->worker_token;
    http_send(cluster->daemon, "POST", path, NULL, body.data, body.size);
    cluster->daemon->token = token;
    buffer_free(&body);
    return &cluster->daemon->reply;
}

static void a_worker_gets_only_the_inputs_of_its_run(void **state) {
    Cluster *cluster = *state;
    Daemon *daemon = cluster->daemon;
    char id[ID_SIZE];
    expect_ok(http_put(daemon, "/v1/trajectories/route", "{'points':[[0,0],[1.111,0]]}"));
    expect_ok(http_put(daemon, "/v1/trajectories/route", "{'points':[[0,0],[2.222,0]]}"));
    expect_ok(http_put(daemon, "/v1/trajectories/other", "{'points':[[0,0],[3.333,0]]}"));
    beat(cluster);
    submit(cluster, "/v1/nmpc/simulate", "{'trajectory':'route'}", id);
    expect_ok(http_send(daemon, "DELETE", "/v1/trajectories/route", NULL, NULL, 0));
    const char *inputs = claim(cluster, id)->body.data;
    assert_contains(inputs, "2.222");
    assert_null(strstr(inputs, "1.111"));
    assert_null(strstr(inputs, "3.333"));
    expect_problem(try_claim(cluster, id), 409, "not on offer");

    daemon->token = cluster->worker_token;
    expect_problem(http_get(daemon, "/v1/trajectories/other"), 403, "worker");
    expect_problem(http_get(daemon, "/v1/runs/%s/request", id), 403, "worker");
    daemon->token = cluster->bob;
    expect_problem(http_post(daemon, "/v1/runs/1/claim", "{}"), 403, "user");
    expect_problem(http_post(daemon, "/v1/runs/1/outcome", "{}"), 403, "user");
}

static void an_outcome_counts_once_and_needs_its_lease(void **state) {
    Cluster *cluster = *state;
    char id[ID_SIZE];
    beat(cluster);
    submit(cluster, "/v1/nmpc/study", SHORT_STUDY, id);
    claim(cluster, id);
    expect_problem(report(cluster, id, 8, "{\"rows\":1", ""), 409, "no lease");
    assert_int_equal(report(cluster, id, 7, "{\"rows\":2", "")->status, 204);
    expect_problem(report(cluster, id, 7, "{\"rows\":3", ""), 409, "no lease");
    json_t *run = await_success(cluster, id);
    assert_int_equal(number_at(run, "result.rows"), 2);
    assert_string_equal(text_at(run, "instruction_set"), "test");
}

static void a_malformed_outcome_is_replaced_by_a_local_one(void **state) {
    Cluster *cluster = *state;
    const char *const outcomes[][2] = {{"{\"rows\":[\"open", ""},
                                       {"{\"rows\":[],", ""},
                                       {"", ""},
                                       {"{\"rows\":[]", "{\"a model\":\"from no training\"}"}};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        char id[ID_SIZE];
        beat(cluster);
        submit(cluster, "/v1/nmpc/study", SHORT_STUDY, id);
        claim(cluster, id);
        expect_problem(report(cluster, id, 7, outcomes[i][0], outcomes[i][1]), 400, "malformed");
        assert_string_equal(text_at(await_success(cluster, id), "worker"), "local");
    }
}

static void users_take_turns_within_the_queue_limit(void **state) {
    Cluster *cluster = *state;
    Daemon *daemon = cluster->daemon;
    char alices[6][ID_SIZE], bobs[ID_SIZE];
    cluster_restart_daemon(cluster, SIGTERM, "--queue-limit=5");
    await_broker(cluster, "up");
    beat(cluster);
    submit(cluster, "/v1/nmpc/study", SHORT_STUDY, alices[0]);
    claim(cluster, alices[0]);
    for (size_t i = 1; i < COUNT_OF(alices); i++)
        submit(cluster, "/v1/nmpc/study", SHORT_STUDY, alices[i]);
    expect_problem(http_post(daemon, "/v1/nmpc/study", SHORT_STUDY), 503, "--queue-limit");
    daemon->token = cluster->bob;
    submit(cluster, "/v1/nmpc/study", SHORT_STUDY, bobs);
    expect_problem(try_claim(cluster, bobs), 409, "not on offer");
    assert_int_equal(report(cluster, alices[0], 7, "{", "")->status, 204);
    claim(cluster, bobs);
    expect_problem(try_claim(cluster, alices[1]), 409, "not on offer");
}

static void another_version_is_refused(void **state) {
    expect_problem(as_worker(*state, "/v1/workers/heartbeat", "{'version':'0.0.1','new':1}"), 409,
                   "must be the same");
}

static void parts_round_trip_and_a_cut_message_fails(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    for (int trial = 0; trial < 2000; trial++) {
        char bytes[24];
        size_t size = random_below(&random, sizeof bytes), read_size;
        for (size_t i = 0; i < size; i++)
            bytes[i] = "\0:,1"[random_below(&random, 4)];
        Buffer message = {0};
        part_write(&message, bytes, size);
        part_write_integer(&message, trial);
        bool cut = trial % 2;
        if (cut)
            buffer_end_at(&message, message.data + random_below(&random, message.size));
        PartReader reader = part_reader(&message);
        const char *read = part_read(&reader, &read_size);
        int64_t number = part_read_integer(&reader, 2000);
        assert_int_equal(reader.failed, cut);
        if (!cut) {
            assert_true(read_size == size && memcmp(read, bytes, size) == 0);
            assert_int_equal(number, trial);
        }
        buffer_free(&message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_worker_gets_only_the_inputs_of_its_run),
        CLUSTER_TEST(an_outcome_counts_once_and_needs_its_lease),
        CLUSTER_TEST(a_malformed_outcome_is_replaced_by_a_local_one),
        CLUSTER_TEST(users_take_turns_within_the_queue_limit),
        CLUSTER_TEST(another_version_is_refused),
        cmocka_unit_test(parts_round_trip_and_a_cut_message_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
