/* nmpc/study and the paper's controllers, through the daemon. */
#include "solvers/nmpc/wilcoxon.h"
#include "solvers/statistics.h"
#include "tests/support/daemon.h"

#include <math.h>
#include <string.h>

#define STUDY "/v1/nmpc/study"
#define SIMULATE "/v1/nmpc/simulate"

enum {
    RK4,
    HERMITE_SIMPSON,
    WARM_START,
    SELECTOR,
    POLICY,
    CONTROLLERS
};

/* Mean errors in cm of RK4 and Hermite-Simpson, from an independent implementation with IPOPT. */
static const struct {
    const char *name;
    double errors[2];
    bool noisy, unseen;
} baselines[] = {
    {"circle", {0.562, 0.723}, false, false},
    {"circle_gain_0.9", {0.995, 1.176}, false, false},
    {"circle_gain_1.1", {0.227, 0.361}, false, false},
    {"circle_noise_0.005", {0.703, 0.778}, true, false},
    {"circle_noise_0.01", {0.910, 0.939}, true, false},
    {"circle_noise_0.02", {1.248, 1.258}, true, false},
    {"figure_eight", {0.292, 0.354}, false, false},
    {"lemniscate", {0.455, 0.467}, false, true},
    {"s_curve", {0.339, 0.550}, false, true},
    {"waypoints", {0.316, 0.438}, false, true},
};

static void check_experiment(const json_t *study, size_t index) {
    const json_t *rows[CONTROLLERS];
    double errors[CONTROLLERS];
    for (size_t c = 0; c < CONTROLLERS; c++) {
        rows[c] = json_at(study, "rows.%zu", index * CONTROLLERS + c);
        errors[c] = 100 * number_at(rows[c], "mean_error");
        assert_string_equal(text_at(rows[c], "experiment"), baselines[index].name);
        assert_int_equal(number_at(rows[c], "sd") > 0, baselines[index].noisy);
        assert_int_equal(json_is_number(json_at(rows[c], "p_value")),
                         baselines[index].noisy && c != RK4);
    }
    for (size_t c = RK4; c <= HERMITE_SIMPSON; c++)
        assert_near(errors[c] / baselines[index].errors[c], 1,
                    baselines[index].noisy ? 0.15 : 0.01);
    assert_near(errors[WARM_START], errors[RK4], 1e-3);
    assert_between(errors[SELECTOR], 0, 1.1 * fmax(errors[RK4], errors[HERMITE_SIMPSON]));
    if (baselines[index].noisy)
        assert_near(number_at(rows[WARM_START], "p_value"), 1, 0);
    if (baselines[index].unseen) {
        assert_between(errors[POLICY], 0, 0.8);
        assert_between(number_at(rows[POLICY], "fallback_rate"), 0, 0.02);
    }
}

static void the_default_study_matches_the_baselines(void **state) {
    json_t *study = expect_ok(http_post(*state, STUDY, "{}"));
    assert_near(number_at(study, "simulations"), 500, 0);
    assert_int_equal(json_array_size(json_at(study, "rows")), 50);
    for (size_t i = 0; i < COUNT_OF(baselines); i++)
        check_experiment(study, i);
}

static void a_row_sums_up_its_own_simulations(void **state) {
    const char *run = "'trajectory':{'points':[[0,0],[0.4,0],[0.6,0.3]],'speed':0.15},"
                      "'plant':{'integrator':'rk4','noise':0.004,'delay':0.1},'state':[0,0.02,0]";
    const char *const controllers[] = {"adaptive", "rk4"};
    double errors[2][6], differences[6];
    for (int i = 0; i < 12; i++) {
        json_t *result =
            expect_ok(http_post(*state, SIMULATE, "{%s,'controller':'%s','random_seed':%d}", run,
                                controllers[i / 6], 7 + i % 6));
        errors[i / 6][i % 6] = number_at(result, "mean_error");
    }
    for (int i = 0; i < 6; i++)
        differences[i] = errors[0][i] - errors[1][i];

    const char *const seeds[] = {"'seeds':[12,7,8,9,10,11]", "'seeds':6,'random_seed':7"};
    for (size_t form = 0; form < COUNT_OF(seeds); form++) {
        json_t *study = expect_ok(
            http_post(*state, STUDY, "{'experiments':[{%s}],'controllers':['adaptive','rk4'],%s}",
                      run, seeds[form]));
        for (int c = 0; c < 2; c++) {
            assert_near(number_at(study, "rows.%d.mean_error", c), statistics_mean(errors[c], 6),
                        1e-12);
            assert_near(number_at(study, "rows.%d.sd", c), statistics_deviation(errors[c], 6),
                        1e-12);
        }
        assert_near(number_at(study, "rows.0.p_value"), wilcoxon_p_value(differences, 6, 0), 0);
    }
}

static void takes_stored_trajectories_by_name(void **state) {
    expect_ok(http_put(*state, "/v1/trajectories/aisle", "{'points':[[0,0],[0.5,0]]}"));
    json_t *study = expect_ok(http_post(
        *state, STUDY, "{'experiments':['aisle'],'controllers':['neural_policy'],'seeds':1}"));
    assert_string_equal(text_at(study, "rows.0.experiment"), "aisle");
    assert_between(number_at(study, "mean_errors.neural_policy"), 0, 0.005);
    assert_true(json_is_null(json_at(study, "rows.0.p_value")));
}

static void the_ranking_is_tested_against_its_winner(void **state) {
    json_t *study = expect_ok(http_post(*state, STUDY,
                                        "{'experiments':['circle','circle_noise_0.02'],'"
                                        "controllers':['rk4','adaptive'],'seeds':6}"));
    assert_string_equal(text_at(study, "ranking.0.controller"), "adaptive");
    assert_true(json_is_null(json_at(study, "ranking.0.p_value")));
    assert_near(number_at(study, "ranking.1.mean_error"), number_at(study, "mean_errors.rk4"), 0);
    /* It wins with each of six seeds, which two of 64 patterns of signs would match. */
    assert_near(number_at(study, "ranking.1.p_value"), 2.0 / 64, 1e-12);

    study = expect_ok(
        http_post(*state, STUDY, "{'experiments':['circle'],'controllers':['rk4','adaptive']}"));
    assert_true(json_is_null(json_at(study, "ranking.1.p_value")));
}

static double simulated(Daemon *daemon, const char *controller, const char *members,
                        const char *result) {
    return number_at(expect_ok(http_post(daemon, SIMULATE, "{'controller':'%s','trace':false,%s}",
                                         controller, members)),
                     "%s", result);
}

static void both_solvers_drive_alike(void **state) {
    const char *const controllers[] = {"rk4", "hermite_simpson"};
    for (size_t c = 0; c < COUNT_OF(controllers); c++)
        assert_near(
            simulated(*state, controllers[c], "'trajectory':'circle','duration':3,'solver':'ipopt'",
                      "mean_error"),
            simulated(*state, controllers[c], "'trajectory':'circle','duration':3", "mean_error"),
            1e-5);
}

static void the_plain_sine_cost_is_reachable_through_the_weights(void **state) {
    const char *run = "'trajectory':'figure_eight','plant':{'integrator':'euler'},"
                      "'config':{'q_heading_cos':0,'q_heading_sin':10}";
    assert_near(simulated(*state, "rk4", run, "mean_error"), 0.00292, 0.00005);
}

static void networks_hand_over_to_the_solver_far_from_the_reference(void **state) {
    const char *run = "'trajectory':'circle','state':[0.7,0.2,-1],'duration':40";
    assert_near(simulated(*state, "nn_warm_start", run, "mean_error"),
                simulated(*state, "rk4", run, "mean_error"), 1e-6);
    assert_between(simulated(*state, "neural_policy", run, "fallback_rate"), 0.05, 0.9);
    assert_between(simulated(*state, "neural_policy", run, "final_error"), 0, 0.005);
}

static void names_what_is_wrong(void **state) {
    const char *const bad[][2] = {
        {"'controllers':['rk5']", "controllers[0]"},
        {"'controllers':['rk4','rk4']", "controllers[1] repeats rk4"},
        {"'controllers':[]", "controllers"},
        {"'seeds':101", "seeds"},
        {"'seeds':[1,2,1]", "seeds[2] repeats"},
        {"'experiments':[]", "experiments"},
        {"'experiments':[3]", "experiments[0]"},
        {"'experiments':['circle','circle']", "experiments[1].name"},
        {"'experiments':[{'trajectory':'circle','plant':{'nois':1}}]", "noise"},
        {"'config':{'horizon':10}", "was trained for horizon 20, but config.horizon is 10"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        expect_problem(http_post(*state, STUDY, "{%s}", bad[i][0]), 422, bad[i][1]);
    expect_problem(http_post(*state, STUDY,
                             "{'experiments':[{'trajectory':'circle','duration':1e5}],'seeds':99}"),
                   413, "steps");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_study_matches_the_baselines),
        cmocka_unit_test(a_row_sums_up_its_own_simulations),
        cmocka_unit_test(takes_stored_trajectories_by_name),
        cmocka_unit_test(the_ranking_is_tested_against_its_winner),
        cmocka_unit_test(both_solvers_drive_alike),
        cmocka_unit_test(the_plain_sine_cost_is_reachable_through_the_weights),
        cmocka_unit_test(networks_hand_over_to_the_solver_far_from_the_reference),
        cmocka_unit_test(names_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
