/* The ends of the MotionBenchMaker problems, whose clearance by the true meshes is recorded. */
#include "tests/support/arm_problems.h"

#include <stdlib.h>

static bool ends_are_free(Daemon *daemon, const json_t *problem, double clearance) {
    json_t *request =
        json_pack("{sssOs[OO]sf}", "robot", "meshed", "scene", json_at(problem, "scene"), "joints",
                  json_at(problem, "start"), json_at(problem, "goal"), "clearance", clearance);
    char *body = json_dumps(request, 0);
    json_t *reply = expect_ok(http_post(daemon, "/v1/motion/check", "%s", body));
    free(body);
    json_decref(request);
    return json_is_true(json_at(reply, "results.0.free")) &&
           json_is_true(json_at(reply, "results.1.free"));
}

static void check_ends(Daemon *daemon, const char *robot, const char *tip) {
    json_t *problems = load_arm_problems(daemon, robot, tip), *problem;
    size_t i;
    json_array_foreach(problems, i, problem) {
        double gap = number_at(problem, "end_clearance");
        if (gap >= 0.005)
            assert_true(ends_are_free(daemon, problem, 0));
        if (gap < 0.008)
            assert_false(ends_are_free(daemon, problem, gap + 1e-5));
    }
    json_decref(problems);
}

static void the_pandas_gaps_are_never_overstated(void **state) {
    check_ends(*state, "panda", "panda_link8");
}

static void the_ur5s_gaps_are_never_overstated(void **state) {
    check_ends(*state, "ur5", "tool0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pandas_gaps_are_never_overstated),
        cmocka_unit_test(the_ur5s_gaps_are_never_overstated),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
