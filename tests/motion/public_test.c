/* Every tenth MotionBenchMaker problem, on the robots' own meshes. */
#include "tests/support/arm_problems.h"

#include <math.h>
#include <stdlib.h>

enum {
    EVERY = 10,
    PROBLEMS = 700
};

static double path_length(const json_t *waypoints) {
    double length = 0;
    for (size_t i = 1; i < json_array_size(waypoints); i++) {
        double squares = 0;
        for (size_t j = 0; j < json_array_size(json_array_get(waypoints, i)); j++)
            squares += pow(number_at(waypoints, "%zu.%zu", i, j) -
                               number_at(waypoints, "%zu.%zu", i - 1, j),
                           2);
        length += sqrt(squares);
    }
    return length;
}

static void plan_problems(Daemon *daemon, const char *robot, const char *tip) {
    json_t *problems = load_arm_problems(daemon, robot, tip);
    size_t measured = 0, longer = 0;
    for (size_t i = 1; i < PROBLEMS; i += EVERY) {
        json_t *problem = json_array_get(problems, i);
        if (number_at(problem, "end_clearance") < 0.005)
            continue;
        json_t *request =
            json_pack("{sssOsOs[{s{sO}}]sb}", "robot", "meshed", "scene", json_at(problem, "scene"),
                      "start", json_at(problem, "start"), "moves", "to", "joints",
                      json_at(problem, "goal"), "timed", false);
        char *body = json_dumps(request, 0);
        json_t *reply = expect_ok(http_post(daemon, "/v1/motion/plan", "%s", body));
        assert_string_equal(text_at(reply, "status"), "planned");
        double reference = json_number_value(json_at(problem, "reference_length"));
        measured += reference > 0;
        longer += reference > 0 && path_length(json_at(reply, "waypoints")) > 1.05 * reference;
        free(body);
        json_decref(request);
    }
    json_decref(problems);
    assert_true(measured > 50 && 2 * longer < measured);
}

static void the_pandas_problems_have_short_paths(void **state) {
    plan_problems(*state, "panda", "panda_link8");
}

static void the_ur5s_problems_have_short_paths(void **state) {
    plan_problems(*state, "ur5", "tool0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pandas_problems_have_short_paths),
        cmocka_unit_test(the_ur5s_problems_have_short_paths),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
