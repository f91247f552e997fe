/* nmpc/train and its models, through the daemon. */
#include "tests/support/daemon.h"

#include <stdlib.h>

#define TRAIN "/v1/nmpc/train"
#define SIMULATE "/v1/nmpc/simulate"
#define CONFIG "'config':{'horizon':12,'v_max':0.26}"
#define TINY "'runs':50,'epochs':1"

static const Reply *drive_policy(Daemon *daemon, const char *model, const char *config) {
    return http_post(daemon, SIMULATE,
                     "{'trajectory':'lemniscate','controller':'neural_policy','model':'%s',%s,"
                     "'plant':{'integrator':'euler'},'trace':false}",
                     model, config);
}

static void a_policy_holds_an_unseen_trajectory_under_its_own_config_only(void **state) {
    json_t *report =
        expect_ok(http_post(*state, TRAIN, "{'name':'short','runs':400,'epochs':8," CONFIG "}"));
    assert_near(number_at(report, "training_samples"), 10800, 0);
    assert_near(number_at(report, "validation_samples"), 1200, 0);
    assert_between(number_at(report, "losses.nn_warm_start.validation"), 0, 0.005);
    assert_between(number_at(report, "losses.neural_policy.validation"), 0, 0.005);
    assert_between(number_at(report, "selector_accuracy"), number_at(report, "selector_baseline"),
                   1);

    json_t *run = expect_ok(drive_policy(*state, "short", CONFIG));
    assert_between(number_at(run, "mean_error"), 0, 0.008);
    assert_between(number_at(run, "fallback_rate"), 0, 0.02);
    expect_problem(drive_policy(*state, "short", "'config':{'horizon':12}"), 422,
                   "was trained for v_max 0.26, but config.v_max is 0.22");
    expect_problem(
        drive_policy(*state, "short", "'config':{'horizon':12,'v_max':0.26,'accel_max':1}"), 422,
        "was trained without accel_max");
}

/* The caller releases it. */
static json_t *train_and_export(Daemon *daemon, const char *members) {
    expect_ok(http_post(daemon, TRAIN, "{'name':'tiny'," TINY "," CONFIG ",%s}", members));
    return json_incref(expect_ok(http_get(daemon, "/v1/models/tiny")));
}

static void the_seed_decides_the_model(void **state) {
    json_t *first = train_and_export(*state, "'random_seed':1");
    json_t *again = train_and_export(*state, "'random_seed':1");
    json_t *other = train_and_export(*state, "'random_seed':2");
    assert_true(json_equal(json_at(first, "model"), json_at(again, "model")));
    assert_false(json_equal(json_at(first, "model"), json_at(other, "model")));
    json_decref(first);
    json_decref(again);
    json_decref(other);
}

static const Reply *upload(Daemon *daemon, const json_t *document) {
    char *text = json_dumps(document, JSON_COMPACT);
    const Reply *reply = http_put(daemon, "/v1/models/copy", "%s", text);
    free(text);
    return reply;
}

static void an_exported_model_drives_alike_and_a_damaged_one_is_refused(void **state) {
    json_t *document =
        train_and_export(*state, "'trajectories':['s_curve',{'points':[[0,0],[1,0],[1,1]]}]");
    double error = number_at(expect_ok(drive_policy(*state, "tiny", CONFIG)), "mean_error");
    expect_ok(upload(*state, document));
    assert_near(number_at(expect_ok(drive_policy(*state, "copy", CONFIG)), "mean_error"), error, 0);

    json_integer_set(json_at(document, "model.config.horizon"), 13);
    expect_problem(upload(*state, document), 422, "model.nn_warm_start");
    json_integer_set(json_at(document, "model.config.horizon"), 300);
    expect_problem(upload(*state, document), 422, "model.config.horizon");
    json_decref(document);
}

static void names_what_is_wrong(void **state) {
    const char *const bad[][2] = {
        {TINY, "name"},
        {"'name':'m','config':{'horizon':201}", "config.horizon must be at most 200"},
        {"'name':'m','config':{'v_max':0}", "config.v_max"},
        {"'name':'m','trajectories':[]", "trajectories"},
        {"'name':'m','epochs':0", "epochs"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        expect_problem(http_post(*state, TRAIN, "{%s}", bad[i][0]), 422, bad[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_policy_holds_an_unseen_trajectory_under_its_own_config_only),
        cmocka_unit_test(the_seed_decides_the_model),
        cmocka_unit_test(an_exported_model_drives_alike_and_a_damaged_one_is_refused),
        cmocka_unit_test(names_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
