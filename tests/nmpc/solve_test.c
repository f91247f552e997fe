/* nmpc/solve through the daemon. cases.json holds optima that IPOPT found from several starts, in
 * an independent implementation. */
#include "tests/support/daemon.h"

#include <math.h>
#include <stdlib.h>

#define SOLVE "/v1/nmpc/solve"
#define SHORT "'state':[0,0,0],'reference':[[0,0,0],[0.1,0,0],[0.2,0,0]]"

static const char *const transcriptions[] = {"rk4", "hermite_simpson"};

static void check_case(Daemon *daemon, const json_t *known, const char *solver,
                       const char *transcription) {
    json_t *request = json_pack("{sOsOsOssss}", "state", json_at(known, "state"), "reference",
                                json_at(known, "reference"), "config", json_at(known, "config"),
                                "solver", solver, "transcription", transcription);
    char *body = json_dumps(request, 0);
    json_t *result = expect_ok(http_post(daemon, SOLVE, "%s", body));
    free(body);
    json_decref(request);

    const json_t *wanted = json_at(known, "%s", transcription);
    double cost = number_at(wanted, "cost"), margin = 1e-6 * (1 + cost);
    bool single = json_is_false(json_at(known, "multimodal"));
    assert_string_equal(text_at(result, "status"), "converged");
    assert_between(number_at(result, "cost"), single ? cost - margin : 0, cost + margin);
    size_t horizon = json_array_size(json_at(wanted, "controls"));
    assert_int_equal(json_array_size(json_at(result, "controls")), horizon);
    assert_int_equal(json_array_size(json_at(result, "states")), horizon + 1);
    for (size_t i = 0; single && i < 2 * horizon; i++)
        assert_near(number_at(result, "controls.%zu.%zu", i / 2, i % 2),
                    number_at(wanted, "controls.%zu.%zu", i / 2, i % 2), 1e-3);
}

static void check_cases(Daemon *daemon, Buffer file, size_t ipopt_every) {
    json_t *cases = json_loadb(file.data, file.size, 0, NULL);
    buffer_free(&file);
    assert_true(json_array_size(cases) > 0);
    for (size_t i = 0; i < 2 * json_array_size(cases); i++) {
        check_case(daemon, json_array_get(cases, i / 2), "riccati", transcriptions[i % 2]);
        if (i % ipopt_every == 0)
            check_case(daemon, json_array_get(cases, i / 2), "ipopt", transcriptions[i % 2]);
    }
    json_decref(cases);
}

static void reaches_known_optima(void **state) {
    check_cases(*state, read_file("tests/nmpc/cases.json"), 1);
}

static void reaches_all_reference_optima(void **state) {
    check_cases(*state, read_public_data("nmpc/cases.json"), 9);
}

static void keeps_acceleration_limits_from_the_previous_control(void **state) {
    json_t *result = expect_ok(http_post(
        *state, SOLVE,
        "{" SHORT ",'previous_control':[0.05,0],'config':{'horizon':2,'accel_max':0.5}}"));
    assert_near(number_at(result, "controls.0.0"), 0.10, 1e-9);
    assert_near(number_at(result, "controls.1.0"), 0.15, 1e-9);
    assert_near(number_at(result, "states.2.0"), 0.025, 1e-9);
}

static void starts_from_the_initial_controls(void **state) {
    json_t *result = expect_ok(http_post(
        *state, SOLVE,
        "{" SHORT ",'initial_controls':[[1,0],[1,0]],'config':{'horizon':2,'q_heading_cos':99}}"));
    assert_near(number_at(result, "iterations"), 1, 0);
    assert_near(number_at(result, "controls.1.0"), 0.22, 0);
}

static void names_what_is_wrong(void **state) {
    const char *const bad[][2] = {
        {SHORT, "reference must have 21 items, because config.horizon is 20, but has 3"},
        {"'state':[0,0]", "state"},
        {"'state':[0,0,0],'reference':[[0,0,0],[0,0]],'config':{'horizon':1}", "reference[1]"},
        {SHORT ",'config':{'horizon':501}", "config.horizon"},
        {SHORT ",'config':{'horizon':2,'dt':0}", "config.dt"},
        {SHORT ",'config':{'horizon':2,'r_v':-1}", "config.r_v"},
        {SHORT ",'config':{'horizon':2,'v_min':0.3}", "config.v_min must not be above v_max"},
        {SHORT ",'config':{'horizon':2,'vmax':1}", "v_max"},
        {SHORT ",'config':{'horizon':2},'solver':'fatrop'", "ipopt"},
        {SHORT ",'config':{'horizon':2},'initial_controls':[[0,0]]",
         "initial_controls must have 2"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        expect_problem(http_post(*state, SOLVE, "{%s}", bad[i][0]), 422, bad[i][1]);
}

static void answers_in_numbers_at_the_edges_of_every_range(void **state) {
    for (int i = 0; i < 4; i++) {
        json_t *result = expect_ok(
            http_post(*state, SOLVE,
                      "{'state':[1e9,-1e9,1e9],'reference':[[-1e9,1e9,0],[0,0,-1e9],[1e9,1e9,0]],'"
                      "solver':'%s',"
                      "'config':{'horizon':2,'dt':%g,'v_min':-100,'v_max':100,'omega_max':100,"
                      "'alpha_max':0.001,'q_position':1e9,'r_v':0}}",
                      i % 2 ? "ipopt" : "riccati", i / 2 ? 10 : 0.001));
        assert_between(number_at(result, "cost"), 0, 1e30);
        assert_between(number_at(result, "controls.0.0"), -100, 100);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reaches_known_optima),
        cmocka_unit_test(reaches_all_reference_optima),
        cmocka_unit_test(keeps_acceleration_limits_from_the_previous_control),
        cmocka_unit_test(starts_from_the_initial_controls),
        cmocka_unit_test(names_what_is_wrong),
        cmocka_unit_test(answers_in_numbers_at_the_edges_of_every_range),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
