/* Other labs' bead tables. */
#include "tests/support/daemon.h"

static json_t *train_on_public(Daemon *daemon, const char *file, const char *members) {
    Buffer table = read_public_data(file);
    expect_ok(http_send_csv(daemon, "PUT", "/v1/datasets/public", table.data));
    buffer_free(&table);
    return expect_ok(
        http_post(daemon, "/v1/weld/train", "{'name': 'public', 'dataset': 'public'%s}", members));
}

static void the_misprinted_table_gets_a_warning(void **state) {
    json_t *reply = train_on_public(*state, "weld/xiong2014_printed.csv", "");
    assert_contains(text_at(reply, "warnings.0"), "shrink as 'wire_feed_m_min' rises");
}

static void coded_levels_stay_as_they_are(void **state) {
    json_t *reply =
        train_on_public(*state, "weld/sreeraj2013.csv",
                        ", 'inputs': ['current_coded', 'speed_coded', 'tip_distance_coded',"
                        "'gun_angle_coded', 'pinch_coded']");
    assert_string_equal(text_at(reply, "settings.width_mm.trend.type"), "log_linear");
    assert_between(number_at(reply, "validation.rmse"), 0,
                   0.9 * number_at(reply, "validation.baselines.mean.rmse"));
}

static void kernels_halve_the_error_on_melt_pools(void **state) {
    static const char *const cases[][2] = {
        {"weld/steel_pools.csv",
         ", 'inputs': ['power', 'velocity', 'beam'], 'outputs': ['width', 'depth']"},
        {"weld/alloy_pools.csv",
         ", 'inputs': ['power', 'velocity', 'beam', 'material'], 'outputs': ['width', 'depth']"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *reply = train_on_public(*state, cases[i][0], cases[i][1]);
        assert_between(number_at(reply, "validation.mape_percent"), 0,
                       number_at(reply, "validation.baselines.power_law.mape_percent") / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_misprinted_table_gets_a_warning),
                                       cmocka_unit_test(coded_levels_stay_as_they_are),
                                       cmocka_unit_test(kernels_halve_the_error_on_melt_pools)};
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
