/* Real worker processes, and what happens when they, the broker or the daemon go down. */
#include "tests/remote/cluster.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

typedef struct {
    const char *path, *headers, *file;
} Sample;

#define CSV "Content-Type: text/csv\n"

static const Sample samples[] = {
    {"/v1/nmpc/simulate", "", "examples/nmpc-simulate.json"},
    {"/v1/ik/solve", "", "examples/ik-solve.torch.json"},
    {"/v1/ik/solve", "", "examples/ik-solve.mlp_bbo.json"},
    {"/v1/ik/solve?robot=ur5", "Content-Type: application/octet-stream\n", NULL},
    {"/v1/weld/recommend", "", "examples/weld-recommend.json"},
    {"/v1/weld/predict", CSV, "builtin/datasets/xiong2014.csv"},
    {"/v1/weld/train?name=beads&method=svr", CSV, "builtin/datasets/xiong2014.csv"},
    {"/v1/exercise/classify", "", "examples/exercise-classify.dataset.json"},
    {"/v1/exercise/classify", CSV, "examples/datasets/synthetic_curls.csv"},
    {"/v1/follow/train", "", "examples/follow-train.json"},
};

static void upload(Daemon *daemon, const char *path, const char *type, const char *file) {
    Buffer body = read_file(file);
    expect_ok(http_send(daemon, "PUT", path, type, body.data, body.size));
    buffer_free(&body);
}

/* The result without what differs between two runs, followed by any model. */
static Buffer run_sample(Cluster *cluster, const Sample *sample, bool remotely) {
    Daemon *daemon = cluster->daemon;
    Buffer body = sample->file ? read_file(sample->file) : (Buffer){0};
    for (int i = 0; !sample->file && i < 2000; i++)
        buffer_append(&body, (double[]){0.3, 1e-4 * i, 0.4, 0, 1, 0, 0}, 7 * sizeof(double));
    char headers[128], id[ID_SIZE];
    snprintf(headers, sizeof headers, "%sPrefer: respond-async", sample->headers);
    http_send(daemon, "POST", sample->path, headers, body.data, body.size);
    COPY_TEXT(id, text_at(expect_ok(&daemon->reply), "run_id"));
    json_t *run = await_success(cluster, id);
    if (remotely ? !ran_on(cluster, run, 0) : strcmp(text_at(run, "worker"), "local") != 0)
        fail_msg("%s ran on %s", sample->path, text_at(run, "worker"));

    body.size = 0;
    const Reply *reply = http_get(daemon, "/v1/runs/%s/result", id);
    bool trained = json_at(reply->json, "version");
    const char *tail = !reply->json ? NULL
                       : trained    ? strstr(reply->body.data, "\"model\":\"")
                                    : strstr(reply->body.data, "\"run_id\":");
    buffer_append(&body, reply->body.data,
                  tail ? (size_t)(tail - reply->body.data) : reply->body.size);
    if (trained) {
        reply = http_get(daemon, "/v1/models/%s/source", text_at(reply->json, "model"));
        assert_non_null(expect_ok(reply));
        buffer_append(&body, reply->body.data, reply->body.size);
    }
    return body;
}

static void results_equal_local_ones(void **state) {
    Cluster *cluster = *state;
    Daemon *daemon = cluster->daemon;
    upload(daemon, "/v1/datasets/synthetic_curls", CSV, "examples/datasets/synthetic_curls.csv");
    upload(daemon, "/v1/datasets/synthetic_walks", CSV, "examples/datasets/synthetic_walks.csv");
    upload(daemon, "/v1/robots/rail_welder", "Content-Type: application/xml",
           "examples/robots/rail_welder.urdf");
    Buffer local[COUNT_OF(samples)];
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        local[i] = run_sample(cluster, &samples[i], false);
    worker_start(cluster, 0);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Buffer remote = run_sample(cluster, &samples[i], true);
        assert_true(remote.size > 50);
        assert_int_equal(remote.size, local[i].size);
        assert_memory_equal(remote.data, local[i].data, remote.size);
        buffer_free(&remote);
        buffer_free(&local[i]);
    }
}

static void waiting_clients_are_answered_and_quick_work_stays(void **state) {
    Cluster *cluster = *state;
    Daemon *daemon = cluster->daemon;
    worker_start(cluster, 0);
    json_t *study = expect_ok(http_post(daemon, "/v1/nmpc/study", SHORT_STUDY));
    assert_true(number_at(study, "rows.0.mean_error") > 0);
    assert_true(ran_on(cluster, get_run(cluster, text_at(study, "run_id")), 0));

    json_t *step;
    do /* a step that the disk holds up has no id */
        step = expect_ok(http_post(daemon, "/v1/nmpc/step",
                                   "{'trajectory':'circle','t':0,'state':[0.3,0,1.5]}"));
    while (json_is_null(json_at(step, "run_id")));
    assert_string_equal(text_at(get_run(cluster, text_at(step, "run_id")), "worker"), "local");

    /* A large body. */
    expect_problem(http_post(daemon, "/v1/nmpc/study", "{'seedz':1%100000s}", ""), 422, "seeds");
    expect_problem(http_post(daemon, "/v1/nmpc/study", "{'seeds':100,'time_limit':0.01}"), 422,
                   "time limit");
    assert_true(ran_on(cluster, get_run(cluster, text_at(daemon->reply.json, "run_id")), 0));
}

static void assert_one_model(Cluster *cluster) {
    json_t *model = expect_ok(http_get(cluster->daemon, "/v1/models/tracker"));
    assert_int_equal(number_at(model, "version"), 1);
    assert_string_equal(text_at(model, "owner"), "alice");
}

static void await_log_line(Cluster *cluster, size_t worker, const char *part) {
    for (int64_t since = 0, found = false; !found; wait_briefly(&since, part)) {
        Buffer log = worker_log(cluster, worker);
        found = strstr(buffer_text(&log), part) != NULL;
        buffer_free(&log);
    }
}

static void a_killed_workers_run_is_finished_by_another(void **state) {
    Cluster *cluster = *state;
    char id[ID_SIZE];
    worker_start(cluster, 0);
    worker_start(cluster, 1);
    submit(cluster, "/v1/nmpc/train", SLOW_TRAINING, id);
    size_t first = ran_on(cluster, await_positive(cluster, id, "attempts"), 1);
    worker_stop(cluster, first, SIGKILL);
    json_t *run = await_success(cluster, id);
    assert_true(ran_on(cluster, run, !first));
    assert_int_equal(number_at(run, "attempts"), 2);
    assert_one_model(cluster);
}

/* It is also the last worker, so the daemon does the run itself. */
static void a_worker_that_wakes_too_late_changes_nothing(void **state) {
    Cluster *cluster = *state;
    char id[ID_SIZE];
    worker_start(cluster, 0);
    submit(cluster, "/v1/nmpc/train", SLOW_TRAINING, id);
    await_positive(cluster, id, "attempts");
    kill(cluster->workers[0], SIGSTOP);
    json_t *run = json_incref(await_success(cluster, id));
    kill(cluster->workers[0], SIGCONT);
    assert_string_equal(text_at(run, "worker"), "local");
    await_log_line(cluster, 0, "is dropped");
    assert_true(json_equal(run, get_run(cluster, id)));
    json_decref(run);
    assert_one_model(cluster);
}

static void cancel(Cluster *cluster, const char *id) {
    char path[64];
    snprintf(path, sizeof path, "/v1/runs/%s/cancel", id);
    http_send(cluster->daemon, "POST", path, NULL, "", 0);
    assert_string_equal(text_at(daemon_await_run(cluster->daemon, id)->json, "status"),
                        "cancelled");
}

static void cancellation_reaches_a_worker(void **state) {
    Cluster *cluster = *state;
    char running[ID_SIZE], waiting[ID_SIZE], next[ID_SIZE];
    worker_start(cluster, 0);
    submit(cluster, "/v1/nmpc/train", ENDLESS_TRAINING, running);
    submit(cluster, "/v1/nmpc/train", ENDLESS_TRAINING, waiting);
    submit(cluster, "/v1/nmpc/study", SHORT_STUDY, next);
    await_positive(cluster, running, "progress");
    cancel(cluster, waiting);
    cancel(cluster, running);
    assert_true(ran_on(cluster, await_success(cluster, next), 0));
    expect_problem(http_get(cluster->daemon, "/v1/models/tracker"), 404, "tracker");
}

static void a_worker_takes_over_the_backlog_and_hands_back_when_stopped(void **state) {
    Cluster *cluster = *state;
    char blocker[ID_SIZE], id[ID_SIZE];
    submit(cluster, "/v1/nmpc/train", ENDLESS_TRAINING, blocker);
    await_positive(cluster, blocker, "attempts");
    submit(cluster, "/v1/nmpc/train", SLOW_TRAINING, id);
    worker_start(cluster, 0);
    cancel(cluster, blocker);
    assert_true(ran_on(cluster, await_positive(cluster, id, "attempts"), 0));
    assert_int_equal(worker_stop(cluster, 0, SIGTERM), 0);
    json_t *run = await_success(cluster, id);
    assert_string_equal(text_at(run, "worker"), "local");
    assert_int_equal(number_at(run, "attempts"), 1);
}

static void a_broker_restart_loses_nothing(void **state) {
    Cluster *cluster = *state;
    worker_start(cluster, 0);
    for (int forgets = 0; forgets <= 1; forgets++) {
        char held[ID_SIZE], ids[4][ID_SIZE];
        submit(cluster, "/v1/nmpc/train", SLOW_TRAINING, held);
        submit(cluster, "/v1/nmpc/study", SHORT_STUDY, ids[0]);
        submit(cluster, "/v1/nmpc/study", SHORT_STUDY, ids[1]);
        await_positive(cluster, held, "attempts");
        broker_kill(cluster);
        submit(cluster, "/v1/nmpc/study", SHORT_STUDY, ids[2]);
        for (size_t i = 0; i < 3; i++)
            assert_string_equal(text_at(await_success(cluster, ids[i]), "worker"), "local");
        assert_true(ran_on(cluster, await_success(cluster, held), 0));

        await_slots(cluster, 0);
        /* Or the "up" below could be news of the old broker, and the next run would go local. */
        await_broker(cluster, "down");
        broker_start(cluster, forgets);
        await_slots(cluster, 1);
        await_broker(cluster, "up");
        submit(cluster, "/v1/nmpc/study", SHORT_STUDY, ids[3]);
        assert_true(ran_on(cluster, await_success(cluster, ids[3]), 0));
    }
}

static void a_daemon_restart_loses_nothing(void **state) {
    Cluster *cluster = *state;
    char id[ID_SIZE];
    worker_start(cluster, 0);
    const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        submit(cluster, "/v1/nmpc/train", SLOW_TRAINING, id);
        assert_true(ran_on(cluster, await_positive(cluster, id, "attempts"), 0));
        cluster_restart_daemon(cluster, signals[i], NULL);
        assert_int_equal(number_at(await_success(cluster, id), "result.version"), i + 1);
        await_slots(cluster, 1);
    }
}

static void a_result_too_large_to_send_is_made_by_the_daemon(void **state) {
    Cluster *cluster = *state;
    char id[ID_SIZE];
    cluster_restart_daemon(cluster, SIGTERM, "--max-body=2K");
    worker_start(cluster, 0);
    submit(cluster, "/v1/nmpc/simulate", "{'trajectory':'circle'}", id);
    assert_string_equal(text_at(await_success(cluster, id), "worker"), "local");
    await_log_line(cluster, 0, "left to the daemon");
}

static void a_worker_without_a_worker_token_exits(void **state) {
    Cluster *cluster = *state;
    const char *const tokens[] = {"", "wrong", cluster->alice};
    const char *const causes[] = {"Authorization", "unknown", "role user"};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        worker_spawn(cluster, 0, tokens[i]);
        assert_int_equal(worker_stop(cluster, 0, 0), W_EXITCODE(1, 0));
        Buffer log = worker_log(cluster, 0);
        assert_contains(buffer_text(&log), causes[i]);
        buffer_free(&log);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(results_equal_local_ones),
        CLUSTER_TEST(waiting_clients_are_answered_and_quick_work_stays),
        CLUSTER_TEST(a_killed_workers_run_is_finished_by_another),
        CLUSTER_TEST(a_worker_that_wakes_too_late_changes_nothing),
        CLUSTER_TEST(cancellation_reaches_a_worker),
        CLUSTER_TEST(a_worker_takes_over_the_backlog_and_hands_back_when_stopped),
        CLUSTER_TEST(a_broker_restart_loses_nothing),
        CLUSTER_TEST(a_daemon_restart_loses_nothing),
        CLUSTER_TEST(a_result_too_large_to_send_is_made_by_the_daemon),
        CLUSTER_TEST(a_worker_without_a_worker_token_exits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
