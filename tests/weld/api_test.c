/* The weld operations and datasets, through the real daemon. */
#include "tests/support/daemon.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define HEADER "wire_feed_m_min,travel_speed_cm_min,voltage_v,nozzle_distance_mm"
#define SETTING(feed, speed, volts, distance)                                                      \
    "{'wire_feed_m_min': " #feed ", 'travel_speed_cm_min': " #speed ", 'voltage_v': " #volts       \
    ", 'nozzle_distance_mm': " #distance "}"

/* Uploads the header and rows `first` to `last`, from 1, of the built-in table. */
static void upload_rows(Daemon *daemon, const char *path, size_t first, size_t last) {
    Buffer file = read_file("builtin/datasets/xiong2014.csv"), part = {0};
    size_t row = 0;
    for (char *line = strtok(file.data, "\n"); line; line = strtok(NULL, "\n"), row++)
        if (!row || (row >= first && row <= last))
            buffer_printf(&part, "%s\n", line);
    json_t *reply = expect_ok(http_send_csv(daemon, "PUT", path, buffer_text(&part)));
    assert_near(number_at(reply, "rows"), (double)(last - first + 1), 0);
    assert_string_equal(text_at(reply, "columns.2"), "voltage_v");
    buffer_free(&file);
    buffer_free(&part);
}

static json_t *train_on_split(Daemon *daemon, const char *members) {
    upload_rows(daemon, "/v1/datasets/first", 1, 31);
    upload_rows(daemon, "/v1/datasets/last", 32, 43);
    return expect_ok(http_post(daemon, "/v1/weld/train",
                               "{'name': 'split', 'dataset': 'first', 'test_dataset': 'last', %s}",
                               members));
}

static void the_paper_preset_gives_the_papers_errors(void **state) {
    json_t *reply = train_on_split(*state, "'method': 'mk_svr', 'preset': 'paper'");
    assert_near(number_at(reply, "test.rmse"), 0.151, 0.003);
    assert_near(number_at(reply, "kernel_weights.width_mm.0.sigma"), 8, 0);
    assert_near(number_at(reply, "kernel_weights.width_mm.0.weight"), 1, 1e-6);
    reply = train_on_split(*state, "'method': 'svr', 'preset': 'paper'");
    assert_near(number_at(reply, "test.rmse"), 0.329, 0.003);
    assert_near(number_at(reply, "test.mape_percent"), 5.52, 0.05);
}

static void auto_predicts_held_out_beads(void **state) {
    json_t *reply = train_on_split(*state, "'method': 'auto'");
    assert_between(number_at(reply, "test.rmse"), 0.1, 0.155);
    assert_near(number_at(reply, "test.baselines.power_law.rmse"), 0.151, 0.001);
    assert_near(number_at(reply, "settings.width_mm.trend.slopes.0"), 0.381, 0.005);
    reply =
        expect_ok(http_post(*state, "/v1/weld/train", "{'name': 'all', 'dataset': 'xiong2014'}"));
    assert_string_equal(text_at(reply, "validation.scheme"), "leave_one_out");
    assert_between(number_at(reply, "validation.rmse"), 0.1, 0.145);
    assert_null(json_at(reply, "warnings"));
}

static void every_method_beats_the_mean(void **state) {
    static const char *const methods[] = {"'method': 'mk_svr', 'folds': 3",
                                          "'method': 'svr', 'folds': 3"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        json_t *reply = train_on_split(*state, methods[i]);
        assert_between(number_at(reply, "test.rmse"), 0,
                       number_at(reply, "test.baselines.mean.rmse") / 3);
    }
}

static void a_stored_model_predicts_what_training_scored(void **state) {
    double rmse = number_at(train_on_split(*state, "'folds': 2"), "test.outputs.width_mm.rmse");
    const Reply *stored = http_get(*state, "/v1/models/split");
    Buffer document = {0};
    buffer_append_text(&document, stored->body.data);
    expect_ok(http_send(*state, "PUT", "/v1/models/copy", NULL, document.data, document.size));
    buffer_free(&document);
    json_t *reply =
        expect_ok(http_post(*state, "/v1/weld/predict", "{'model': 'copy', 'dataset': 'last'}"));
    const double widths[] = {8.798, 7.899,  7.954, 7.249, 7.193, 10.002,
                             9.116, 11.233, 10.61, 8.494, 7.788, 9.849};
    double squares = 0;
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        squares += pow(number_at(reply, "predictions.%zu.width_mm", i) - widths[i], 2) / 12;
    assert_near(sqrt(squares), rmse, 1e-12);
}

static void the_built_in_model_knows_its_region(void **state) {
    json_t *reply = expect_ok(http_post(*state, "/v1/weld/predict",
                                        "{'inputs': [" SETTING(4.4, 30, 19, 12) "," SETTING(
                                            9, 30, 19, 12) "," SETTING(2.8, 45, 22, 18) "]}"));
    double width = number_at(reply, "predictions.0.width_mm");
    assert_near(width, 8.93, 0.15);
    assert_near(number_at(reply, "predictions.0.height_mm"), 2.79, 0.07);
    assert_between(number_at(reply, "predictions.0.intervals.width_mm.1") - width, 0.15, 0.5);
    assert_true(json_is_false(json_at(reply, "predictions.0.extrapolated")));
    assert_true(json_is_true(json_at(reply, "predictions.1.extrapolated")));
    assert_true(json_is_true(json_at(reply, "predictions.2.extrapolated")));
    reply = expect_ok(
        http_send_csv(*state, "POST", "/v1/weld/predict",
                      "Note;Voltage_V;wire feed m min;travel_speed_cm_min;nozzle_distance_mm\n"
                      "#DIV/0!;19;4,4;30;12\n"));
    assert_near(number_at(reply, "predictions.0.width_mm"), width, 0);
}

static void recommendations_respect_the_request(void **state) {
    json_t *reply =
        expect_ok(http_post(*state, "/v1/weld/recommend",
                            "{'target': {'width_mm': 9.5, 'height_mm': 3}, 'tolerance': 0.01,"
                            "'fixed': {'nozzle_distance_mm': 12.3},"
                            "'bounds': {'travel_speed_cm_min': [0, 31]}}"));
    assert_true(json_is_true(json_at(reply, "reachable")));
    size_t count = json_array_size(json_at(reply, "candidates"));
    assert_in_range(count, 2, 5);
    for (size_t i = 0; i < count; i++) {
        assert_near(number_at(reply, "candidates.%zu.predicted.width_mm", i), 9.5, 0.01);
        assert_near(number_at(reply, "candidates.%zu.inputs.nozzle_distance_mm", i), 12.3, 0);
        assert_between(number_at(reply, "candidates.%zu.inputs.travel_speed_cm_min", i), 15, 31);
    }
    reply = expect_ok(http_post(*state, "/v1/weld/recommend", "{'target': {'width_mm': 30}}"));
    assert_true(json_is_false(json_at(reply, "reachable")));
    assert_between(number_at(reply, "candidates.0.predicted.width_mm"), 11.5, 15);
    reply = expect_ok(http_post(
        *state, "/v1/weld/recommend",
        "{'target': {'width_mm': 7}, 'tolerance': 5, 'fixed': " SETTING(2.8, 45, 22, 18) "}"));
    assert_true(json_is_false(json_at(reply, "reachable")));
    assert_contains(text_at(reply, "warnings.0"), "extrapolated");
}

static void a_constant_input_is_held_fixed(void **state) {
    json_t *reply = expect_ok(http_send_csv(
        *state, "POST",
        "/v1/weld/"
        "train?name=own&inputs=%5B%22Wire%20feed%22,%22angle%22%5D&outputs=%5B%22width%22%5D",
        "wire feed,angle,width\n1,0,9\n2,0,8\n3,0,7\n4,0,6\n5,0,5\n6,0,4\n"));
    assert_near(number_at(reply, "held_fixed.angle"), 0, 0);
    assert_contains(text_at(reply, "warnings.0"), "'angle' never varied");
    assert_contains(text_at(reply, "warnings.1"), "shrink as 'Wire feed' rises");
    reply = expect_ok(http_post(
        *state, "/v1/weld/predict",
        "{'model': 'own', 'inputs': [{'Wire feed': 2.5}, {'Wire feed': 2.5, 'angle': 5}]}"));
    assert_near(number_at(reply, "predictions.0.width"), 7.5, 0.3);
    assert_true(json_is_false(json_at(reply, "predictions.0.extrapolated")));
    assert_true(json_is_true(json_at(reply, "predictions.1.extrapolated")));
}

static void a_slipped_decimal_point_is_pointed_out(void **state) {
    Buffer file = read_file("builtin/datasets/xiong2014.csv");
    buffer_append_text(&file, "4,24,18,12,89.5,3\n");
    json_t *reply = expect_ok(http_send_csv(*state, "POST", "/v1/weld/train?name=typo", file.data));
    buffer_free(&file);
    assert_contains(text_at(reply, "warnings.%zu", json_array_size(json_at(reply, "warnings")) - 1),
                    "line 45: 'width_mm' is 89.5");
}

static void bad_requests_name_their_cause(void **state) {
    static const char *const cases[][3] = {
        {"predict", "{'inputs': [{'wire_feed': 4}]}", "did you mean 'wire_feed_m_min'"},
        {"predict", "{'inputs': [{'wire_feed_m_min': 4}]}",
         "inputs[0].travel_speed_cm_min is missing"},
        {"predict", "{'inputs': [" SETTING(4, 0, 19, 12) "]}",
         "travel_speed_cm_min must be above 0"},
        {"recommend", "{'target': {}}", "at least one output"},
        {"recommend", "{'target': {'width_mm': 9}, 'fixed': {'voltage_v': 40}}", "16 to 22"},
        {"recommend", "{'target': {'width_mm': 9}, 'bounds': {'voltage_v': [20, 18]}}",
         "[low, high]"},
        {"train", "{'name': 'bad', 'dataset': 'xiong2014', 'outputs': ['widht']}", "'width_mm'"},
        {"train", "{'name': 'bad', 'dataset': 'xiong2014', 'outputs': ['Voltage_V']}", "twice"},
        {"train", "{'name': 'bad', 'dataset': 'xiong2014', 'method': 'auto', 'preset': 'paper'}",
         "mk_svr or svr"},
        {"train", "{'name': 'bad', 'dataset': 'few'}", "2 different settings"},
        {"train", "{'name': 'bad', 'dataset': 'xiong2014', 'test_dataset': 'holed'}",
         "test_dataset cannot be used: line 2, column 'width_mm'"}};
    upload_rows(*state, "/v1/datasets/few", 24, 31);
    expect_ok(http_send_csv(*state, "PUT", "/v1/datasets/holed",
                            HEADER ",width_mm,height_mm\n4,30,19,12,NA,3\n"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char path[32];
        snprintf(path, sizeof path, "/v1/weld/%s", cases[i][0]);
        expect_problem(http_post(*state, path, "%s", cases[i][1]), 422, cases[i][2]);
    }
    assert_int_equal(http_get(*state, "/v1/models/bad")->status, 404);
    expect_problem(
        http_send_csv(*state, "POST", "/v1/weld/predict", HEADER "\n4,30,19,12\n4,-1,19,12\n"), 422,
        "line 3, column 'travel_speed_cm_min'");
}

static void a_damaged_model_is_refused(void **state) {
    static const char *const parts[] = {"model.inputs", "model.region.shape",
                                        "model.outputs.0.coefficients", "model.outputs.1.support.2",
                                        "model.outputs.0.trend.slopes"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        json_t *document = json_load_file("builtin/models/weld_xiong2014.json", 0, NULL);
        assert_int_equal(json_array_remove(json_at(document, "%s", parts[i]), 0), 0);
        char text[20000];
        size_t size = json_dumpb(document, text, sizeof text, JSON_COMPACT);
        expect_problem(http_send(*state, "PUT", "/v1/models/damaged", NULL, text, size), 422,
                       "array of");
        json_decref(document);
    }
}

#define GASES                                                                                      \
    "/v1/weld/"                                                                                    \
    "train?name=gases&outputs=%5B%22width%22%5D&inputs=%5B%22feed%22,%22speed%22,%22gas%22%5D"

static double true_width(double feed, double speed, int gas) {
    return (gas ? 30 : 20) * sqrt(feed / speed);
}

/* Synthetic. The second gas was tried only up to a feed of 5. */
static const Reply *train_on_gases(Daemon *daemon, const char *path, const char *first,
                                   const char *second, const char *footer) {
    Buffer table = {0};
    buffer_append_text(&table, "note,feed,speed,gas,width\n");
    for (int row = 0; row < 28; row++) {
        int gas = row >= 16, feed = 3 + row % 16 / 4, speed = 20 + 5 * (row % 4);
        buffer_printf(&table, "%s,%d,%d,%s,%.3f\n", row % 9 ? "good" : "average", feed, speed,
                      gas ? second : first,
                      true_width(feed, speed, gas) * (1 + 0.005 * sin(7 * row)));
    }
    buffer_append_text(&table, footer);
    const Reply *reply = http_send_csv(daemon, "POST", path, table.data);
    buffer_free(&table);
    return reply;
}

static void text_is_a_category(void **state) {
    json_t *reply = expect_ok(train_on_gases(*state, GASES, "Ar", "82/18", ""));
    assert_string_equal(text_at(reply, "inputs.2.categories.1"), "Ar");
    assert_between(number_at(reply, "validation.mape_percent"), 0, 0.6);
    reply =
        expect_ok(http_post(*state, "/v1/weld/predict",
                            "{'model': 'gases', 'inputs': [{'feed': 4.5, 'speed': 27, 'gas': 'ar'},"
                            "{'feed': 5.5, 'speed': 27, 'gas': '82/18'}]}"));
    double width = number_at(reply, "predictions.0.width");
    assert_near(width, true_width(4.5, 27, 0), 0.05);
    assert_true(json_is_false(json_at(reply, "predictions.0.extrapolated")));
    assert_true(json_is_true(json_at(reply, "predictions.1.extrapolated")));
    reply = expect_ok(http_send_csv(*state, "POST", "/v1/weld/predict?model=gases",
                                    "gas,feed,speed\nAr.,4.5,27\n"));
    assert_near(number_at(reply, "predictions.0.width"), width, 0);
    expect_problem(http_send_csv(*state, "POST", "/v1/weld/predict?model=gases",
                                 "gas,feed,speed\nHe,4.5,27\n"),
                   422, "not 'He': '82/18', 'Ar'");
    reply = expect_ok(
        http_post(*state, "/v1/weld/recommend", "{'model': 'gases', 'target': {'width': 13}}"));
    assert_true(json_is_true(json_at(reply, "reachable")));
    assert_string_equal(text_at(reply, "candidates.0.inputs.gas"), "82/18");
    reply =
        expect_ok(http_post(*state, "/v1/weld/recommend",
                            "{'model': 'gases', 'target': {'width': 13}, 'fixed': {'gas': 'Ar'}}"));
    assert_true(json_is_false(json_at(reply, "reachable")));
    assert_string_equal(text_at(reply, "candidates.0.inputs.gas"), "Ar");
    reply = expect_ok(train_on_gases(*state, GASES, "Ar", "CO2", ",4,25,C02,12\n"));
    assert_contains(text_at(reply, "warnings.0"), "only one bead has 'C02'");
    reply = expect_ok(train_on_gases(*state, GASES "&method=mk_svr&folds=3", "Ar", "CO2", ""));
    assert_between(number_at(reply, "validation.mape_percent"), 0, 5);
}

static void a_code_is_recommended_whole(void **state) {
    assert_between(number_at(expect_ok(train_on_gases(*state, GASES, "0", "1", "")),
                             "validation.mape_percent"),
                   0, 0.6);
    json_t *reply = expect_ok(http_post(*state, "/v1/weld/recommend",
                                        "{'model': 'gases', 'target': {'width': 9.7}, 'steps': "
                                        "{'feed': 0.1, 'speed': 0.5}, 'count': 20}"));
    assert_true(json_is_true(json_at(reply, "reachable")));
    for (size_t i = 0; i < json_array_size(json_at(reply, "candidates")); i++) {
        double gas = number_at(reply, "candidates.%zu.inputs.gas", i),
               feed = number_at(reply, "candidates.%zu.inputs.feed", i);
        assert_true((gas == 0 || gas == 1) && feed == round(10 * feed) / 10);
        assert_near(true_width(feed, number_at(reply, "candidates.%zu.inputs.speed", i), (int)gas),
                    9.7, 0.25);
    }
    expect_problem(http_post(*state, "/v1/weld/recommend",
                             "{'model': 'gases', 'target': {'width': 9}, 'steps': {'feed': 7}}"),
                   422, "no multiple");
    expect_problem(train_on_gases(*state, GASES, "304", "316L", ""), 422,
                   "list the column in categories");
    expect_ok(train_on_gases(*state, GASES "&categories=%5B%22gas%22%5D", "304", "316L", ""));
    expect_ok(http_post(*state, "/v1/weld/predict",
                        "{'model': 'gases', 'inputs': [{'feed': 4, 'speed': 27, 'gas': 304}]}"));
}

static void summary_rows_are_no_beads(void **state) {
    static const char *const footers[] = {
        "Total:,120,770,,273\n", "Mean,4.29,27.5,,9.7\nStd. dev.,1,5.6,,2.3\n", "Sum,,,,1\n",
        "Average of 28 beads,4.29,27.5,,\n", ",120,770,,TOTAL\n"};
    json_t *reply = expect_ok(train_on_gases(*state, GASES, "Ar", "CO2", ""));
    double rmse = number_at(reply, "validation.rmse");
    assert_near(number_at(reply, "rows"), 28, 0);
    for (size_t i = 0; i < COUNT_OF(footers); i++) {
        reply = expect_ok(train_on_gases(*state, GASES, "Ar", "CO2", footers[i]));
        assert_near(number_at(reply, "validation.rmse"), rmse, 0);
        assert_contains(text_at(reply, "warnings.0"), "line 30 is a summary");
    }
}

static void summary_rows_are_known_by_their_numbers(void **state) {
    static const struct {
        const char *more;
        double beads;
    } cases[] = {{"Mittelwert,4.0,3.0\n", 5},
                 {",4,2.96\n", 5},
                 {"Summe,20,14.8\nMoyenne,4,2.96\nEcart,1.58,0.56\nKleinste,2,2.2\n", 5},
                 {"Ecart,1.58,0.56\nMoyenne,4,2.96\nMax,6,3.6\n", 5},
                 {"f,4,2.98\n", 6},
                 {"f,6,3.6\n", 6}};
    for (size_t i = 0; i <= COUNT_OF(cases); i++) {
        char table[200] = "no,x,depth\n1,2,2.2\n2,3,2.6\nSumme,5,4.8\n3,4,3.1\n4,5,3.3\n5,6,3.6\n";
        if (i < COUNT_OF(cases))
            snprintf(table, sizeof table, "id,x,depth\n%s%s",
                     "a,2,2.2\nb,3,2.6\nc,4,3.1\nd,5,3.3\ne,6,3.6\n", cases[i].more);
        json_t *reply = expect_ok(http_send_csv(
            *state, "POST",
            "/v1/weld/train?name=sums&inputs=%5B%22x%22%5D&outputs=%5B%22depth%22%5D", table));
        assert_near(number_at(reply, "rows"), i < COUNT_OF(cases) ? cases[i].beads : 5, 0);
    }
}

static void a_table_in_other_units_is_refused(void **state) {
    const char *predict = "/v1/weld/predict?model=units";
    expect_ok(http_send_csv(
        *state, "POST", "/v1/weld/train?name=units&inputs=%5B%22x%22%5D&outputs=%5B%22depth%22%5D",
        "x,depth\n[cm/min],mm\n2,2.2\n3,2.6\n4,3.1\n5,3.3\n"));
    expect_ok(http_send_csv(*state, "POST", predict, "x,n\ncm/min,-\n3,1\n"));
    expect_ok(http_send_csv(*state, "POST", predict, "x\n3\n"));
    expect_problem(http_send_csv(*state, "POST", predict, "x,n\nin/min,-\n3,1\n"), 422,
                   "is in in/min, but the model was trained in cm/min");
}

static void a_size_is_never_below_zero(void **state) {
    static const char *const cases[][2] = {
        {"auto", "0.01"}, {"auto", "0"}, {"mk_svr", "0.01"}, {"svr", "0"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char path[160], table[160];
        snprintf(path, sizeof path,
                 "/v1/weld/"
                 "train?name=low&method=%s&inputs=%%5B%%22x%%22%%5D&outputs=%%5B%%22depth%%22%%5D",
                 cases[i][0]);
        snprintf(table, sizeof table, "x,depth\n-2,%s\n-1,0.3\n0,2.5\n1,2.7\n2,4.4\n3,4.9\n",
                 cases[i][1]);
        expect_ok(http_send_csv(*state, "POST", path, table));
        json_t *reply =
            expect_ok(http_send_csv(*state, "POST", "/v1/weld/predict?model=low", "x\n-2\n-6\n"));
        for (size_t row = 0; row < 2; row++)
            assert_between(number_at(reply, "predictions.%zu.intervals.depth.0", row), 0,
                           number_at(reply, "predictions.%zu.depth", row));
    }
}

/* The figures are those that 0.1.0 gives for its built-in model, which is in format 1. */
static void a_format_1_model_keeps_its_answers(void **state) {
    json_t *reply = expect_ok(
        http_post(*state, "/v1/weld/predict",
                  "{'inputs': [" SETTING(4.8, 28, 19, 12) "," SETTING(9, 12, 25, 5) "]}"));
    assert_near(number_at(reply, "predictions.0.width_mm"), 9.460443390275136, 1e-12);
    assert_near(number_at(reply, "predictions.1.height_mm"), 4.689026801812568, 1e-12);
    assert_near(number_at(reply, "predictions.1.intervals.width_mm.0"), 20.611482098942123, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_paper_preset_gives_the_papers_errors),
        cmocka_unit_test(auto_predicts_held_out_beads),
        cmocka_unit_test(every_method_beats_the_mean),
        cmocka_unit_test(a_stored_model_predicts_what_training_scored),
        cmocka_unit_test(the_built_in_model_knows_its_region),
        cmocka_unit_test(recommendations_respect_the_request),
        cmocka_unit_test(a_constant_input_is_held_fixed),
        cmocka_unit_test(a_slipped_decimal_point_is_pointed_out),
        cmocka_unit_test(bad_requests_name_their_cause),
        cmocka_unit_test(a_damaged_model_is_refused),
        cmocka_unit_test(text_is_a_category),
        cmocka_unit_test(a_code_is_recommended_whole),
        cmocka_unit_test(summary_rows_are_no_beads),
        cmocka_unit_test(a_table_in_other_units_is_refused),
        cmocka_unit_test(summary_rows_are_known_by_their_numbers),
        cmocka_unit_test(a_size_is_never_below_zero),
        cmocka_unit_test(a_format_1_model_keeps_its_answers)};
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
