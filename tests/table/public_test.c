/* Other people's files, as they saved them. */
#include "tests/table/files.h"

#include "handlers/table/clock.h"

static void the_public_excerpt_loads_as_it_is(void **state) {
    (void)state;
    Buffer file = read_public_data("exercise/pml-training-excerpt.csv");
    const Table *table = read_text(file.data);
    assert_int_equal(table_rows(table), 300);
    assert_int_equal(table_columns(table), 160);
    assert_non_null(numbers(table, "magnet_forearm_z"));
    assert_non_null(table_texts(&call, table, table_find(table, "classe")));
    assert_null(numbers(table, "kurtosis_roll_belt"));
    assert_contains(call.problem.detail, "line 2, column 'kurtosis_roll_belt'");
    buffer_free(&file);
}

static void devices_clocks_are_found(void **state) {
    (void)state;
    static const struct {
        const char *path;
        double first_step;
    } cases[] = {{"exercise/devices/actigraph_timestamped.csv", 0.025},
                 {"exercise/devices/metawear_accelerometer.csv", 0.08},
                 {"exercise/devices/phyphox.csv", 0.009999},
                 {"exercise/devices/xsens_dot.csv", 16667}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer file = read_public_data(cases[i].path);
        const Table *table = read_text(file.data);
        const double *times = table_times(&call, table, table_find_clock(table));
        assert_non_null(times);
        assert_near(times[1] - times[0], cases[i].first_step, 1e-6);
        buffer_free(&file);
    }
}

static void a_real_workbook_equals_its_csv(void **state) {
    (void)state;
    Buffer book = read_public_data("weld/waam.xlsx"), text = read_public_data("weld/waam.csv");
    double heights[229];
    memcpy(heights, numbers(read_text(text.data), "height"), sizeof heights);
    const Table *table = read_bytes(book.data, book.size, "text/csv");
    assert_int_equal(table_rows(table), COUNT_OF(heights));
    for (size_t row = 0; row < COUNT_OF(heights); row++)
        assert_near(numbers(table, "AVERAGE")[row], heights[row], 1e-8);
    buffer_free(&book);
    buffer_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_public_excerpt_loads_as_it_is),
                                       cmocka_unit_test(devices_clocks_are_found),
                                       cmocka_unit_test(a_real_workbook_equals_its_csv)};
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, close_call) : 1;
}
