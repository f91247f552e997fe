/* What the list of runs says of each, and finding runs by date. */
#include "tests/core/requests.h"

#include <stdio.h>

static void a_listed_run_names_its_model_and_its_file(void **state) {
    Daemon *daemon = *state;
    expect_ok(
        http_post(daemon, "/v1/weld/train", "{'name':'mine','dataset':'xiong2014','folds':2}"));
    start_run(daemon, QUICK_PATH "?model=mine", AS_CSV "; name=\"N%C3%A4hte%0A1%.csv\"",
              "wire_feed_m_min,travel_speed_cm_min,voltage_v,nozzle_distance_mm\n4.8,28,19,12\n");
    expect_problem(http_post(daemon, QUICK_PATH, "[]"), 422, "object");

    json_t *page = expect_ok(http_get(daemon, "/v1/runs"));
    assert_true(json_is_null(json_at(page, "runs.0.model")));
    assert_true(json_is_null(json_at(page, "runs.0.input")));
    assert_string_equal(text_at(page, "runs.1.model"), "mine@1");
    assert_string_equal(text_at(page, "runs.1.input"), "N\xC3\xA4hte 1%.csv");
    assert_string_equal(text_at(page, "runs.2.model"), "mine@1");
    assert_string_equal(text_at(page, "runs.2.input"), "xiong2014@1");
}

static void runs_are_listed_and_deleted_by_date(void **state) {
    Daemon *daemon = *state;
    Text ids[4], times[COUNT_OF(ids)];
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        ids[i] = start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
        snprintf(times[i].text, sizeof times[i].text, "%s",
                 text_at(expect_ok(on_run(daemon, "GET", &ids[i], "")), "created_at"));
    }
    json_t *page = expect_ok(
        http_get(daemon, "/v1/runs?since=%s&until=%s&limit=2", times[1].text, times[3].text));
    assert_string_equal(text_at(page, "runs.0.id"), ids[2].text);
    assert_string_equal(text_at(page, "runs.1.id"), ids[1].text);
    assert_true(json_is_null(json_at(page, "next")));
    page = expect_ok(http_get(daemon, "/v1/runs?until=1960-01-01T00:00:00Z"));
    assert_int_equal(json_array_size(json_at(page, "runs")), 0);
    expect_problem(http_get(daemon, "/v1/runs?since=yesterday"), 422, "since must be a time");

    char path[128];
    snprintf(path, sizeof path, "/v1/runs?since=%s", times[2].text);
    expect_problem(send_text(daemon, "DELETE", "/v1/runs?since=", NULL, ""), 422, "since");
    assert_near(number_at(expect_ok(send_text(daemon, "DELETE", path, NULL, "")), "deleted"), 2, 0);
    assert_string_equal(text_at(expect_ok(http_get(daemon, "/v1/runs")), "runs.0.id"), ids[1].text);
}

static void listed_steps_are_chained_by_their_memory(void **state) {
    Daemon *daemon = *state;
    json_t *first = json_incref(expect_ok(http_post(daemon, STEP_PATH, "%s", STEP_BODY)));
    expect_problem(
        http_post(daemon, STEP_PATH, "{'state':[1,'a'],'memory':'%s'}", text_at(first, "memory")),
        422, "");
    start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);

    json_t *page = expect_ok(http_get(daemon, "/v1/runs?steps=true"));
    assert_null(json_object_get(json_at(page, "runs.0"), "step"));
    assert_int_equal(json_object_size(json_at(page, "runs.1.step")), 1);
    assert_string_equal(text_at(page, "runs.1.step.follows"), text_at(page, "runs.2.step.leaves"));
    assert_null(json_object_get(json_at(page, "runs.2.step"), "follows"));
    assert_near(number_at(page, "runs.2.step.state.2"), 1.57, 0);
    assert_near(number_at(page, "runs.2.step.v"), number_at(first, "v"), 0);
    assert_string_equal(text_at(page, "runs.2.step.status"), text_at(first, "status"));
    json_decref(first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(a_listed_run_names_its_model_and_its_file),
        daemon_test(runs_are_listed_and_deleted_by_date),
        daemon_test(listed_steps_are_chained_by_their_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
