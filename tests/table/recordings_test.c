/* Synthetic recordings in the forms that devices write, held against the plain form. */
#include "tests/support/daemon.h"
#include "tests/table/files.h"

#include "solvers/random.h"

#include <math.h>

#define CLASSIFY "/v1/exercise/classify?model=moves"
#define TRAIN "/v1/exercise/train?name=other&validate=false"
#define CHANNELS "acc_x,acc_y,acc_z,gyr_x,gyr_y,gyr_z"

enum {
    RATE = 25,
    ROWS = 12 * RATE,
    PEOPLE = 3,
    ACC = 1,
    GYR = 2
};

/* How a file is written. */
typedef struct {
    const char *header, *suffix;      /* that ends each row */
    double start, per_second, period; /* the clock; there is none if per_second is 0 */
    int sensors, acc_every;           /* 0 for both, and for every row */
    int person, move, first, end;
} Export;

static const char *const moves[] = {"lift", "twist"};

static double reading(int person, int move, int row, int channel) {
    Random noise = random_stream(2 * (uint64_t)person + move, 6 * (uint64_t)row + channel);
    double size = (channel % 3 == move ? 1 : 0.3) * (1 + 0.05 * person);
    return (channel == 2) + size * sin(2.6 * row / RATE + channel) + 0.01 * random_normal(&noise);
}

static void append_export(Buffer *out, Export form) {
    if (form.header)
        buffer_printf(out, "%s\n", form.header);
    for (int row = form.first; row < (form.end ? form.end : ROWS); row++) {
        bool no_acc = form.acc_every && row % form.acc_every;
        double ticks = form.start + row * form.per_second / RATE;
        const char *comma = form.per_second ? "," : "";
        if (no_acc && form.sensors == ACC)
            continue;
        if (form.per_second)
            buffer_printf(out, "%.15g", form.period ? fmod(ticks, form.period) : ticks);
        for (int channel = form.sensors == GYR ? 3 : 0; channel < (form.sensors == ACC ? 3 : 6);
             channel++, comma = ",")
            buffer_printf(out, channel < 3 && no_acc ? "%s" : "%s%.4f", comma,
                          reading(form.person, form.move, row, channel));
        buffer_printf(out, "%s\n", form.suffix ? form.suffix : "");
    }
}

static const Reply *post_text(Daemon *daemon, const char *path, Buffer *text) {
    const Reply *reply = http_send_csv(daemon, "POST", path, text->data);
    buffer_free(text);
    return reply;
}

static const Reply *post(Daemon *daemon, const char *path, Export form) {
    Buffer text = {0};
    append_export(&text, form);
    return post_text(daemon, path, &text);
}

static const Reply *post_zip(Daemon *daemon, const char *path, const char *const *entries) {
    Span zip = zip_of(entries);
    return http_send(daemon, "POST", path, "Content-Type: application/zip", zip.begin,
                     span_size(zip));
}

/* Everyone's sets, one after another, with the columns for person and label last. */
static const Reply *post_lab(Daemon *daemon, const char *path, const char *header,
                             double per_second) {
    Buffer text = {0};
    for (int set = 0; set < 2 * PEOPLE; set++) {
        char suffix[32];
        snprintf(suffix, sizeof suffix, ",p%d,%s", set / 2, moves[set % 2]);
        append_export(&text, (Export){set ? NULL : header, suffix, 20 * set * per_second,
                                      per_second, .person = set / 2, .move = set % 2});
    }
    return post_text(daemon, path, &text);
}

static const Export plain = {"time," CHANNELS, .per_second = 1};
static json_t *clean; /* the windows of the plain form */
static double windows_trained;

static int setup(void **state) {
    if (daemon_setup(state))
        return -1;
    windows_trained = number_at(expect_ok(post_lab(*state, "/v1/exercise/train?name=moves",
                                                   "time," CHANNELS ",subject,label", 1)),
                                "windows.used");
    clean = json_incref(json_at(expect_ok(post(*state, CLASSIFY, plain)), "windows"));
    assert_string_equal(text_at(clean, "9.label"), "lift");
    return 0;
}

static int teardown(void **state) {
    json_decref(clean);
    return daemon_teardown(state);
}

static void assert_as_clean(const Reply *reply, double tolerance) {
    const json_t *windows = json_at(expect_ok(reply), "windows");
    assert_int_equal(json_array_size(windows), json_array_size(clean));
    for (size_t i = 0; i < json_array_size(clean); i++) {
        assert_near(number_at(windows, "%zu.start", i) - number_at(windows, "0.start"),
                    number_at(clean, "%zu.start", i), 1e-5);
        assert_near(number_at(windows, "%zu.probabilities.lift", i),
                    number_at(clean, "%zu.probabilities.lift", i), tolerance);
    }
}

static void clocks_work_as_they_are_or_with_the_option_named(void **state) {
    static const Export forms[] = {
        {"Timestamp," CHANNELS, .start = 1.7e12, .per_second = 1e3},
        {"time," CHANNELS "\nms,g,g,g,dps,dps,dps", .per_second = 1e3},
        {"Time (us),Acc X (g),Acc Y (g),Acc Z (g),gyr_x,gyr_y,gyr_z", .start = 4.29e9,
         .per_second = 1e6, .period = 0x1p32},
        {"Logger 2\nRate,25,Range,8\ntime," CHANNELS, .per_second = 1},
        {"millis," CHANNELS, .start = 60000, .per_second = 1e3, .period = 0x1p16}};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_as_clean(post(*state, CLASSIFY, forms[i]), 1e-3);
    Export ticks = {"SampleTime," CHANNELS, .per_second = 1e6}, bare = {.header = CHANNELS};
    expect_problem(post(*state, CLASSIFY, ticks), 422, "time_unit (us");
    assert_as_clean(post(*state, CLASSIFY "&time_unit=us", ticks), 1e-3);
    Export days = {plain.header, .start = 45443.5, .per_second = 1.0 / 86400};
    expect_problem(post(*state, CLASSIFY, days), 422, "if it counts days");
    expect_problem(post(*state, CLASSIFY, bare), 422, "as rate");
    assert_as_clean(post(*state, CLASSIFY "&rate=25", bare), 1e-3);
}

static void a_live_stream_goes_on_at_a_rate_and_past_a_wrap(void **state) {
    Export forms[] = {
        {.header = CHANNELS},
        {"t_us," CHANNELS, .start = 0x1p32 - 6e6, .per_second = 1e6, .period = 0x1p32}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        Buffer body = {0};
        forms[i].end = ROWS / 2;
        const json_t *reply = expect_ok(post(*state, i ? CLASSIFY : CLASSIFY "&rate=25", forms[i]));
        size_t windows = json_array_size(json_at(reply, "windows"));
        buffer_printf(&body, "{'model':'moves','dataset':'rest',%s'memory':'%s'}",
                      i ? "" : "'rate':25,", text_at(reply, "memory"));
        forms[i].first = ROWS / 2;
        forms[i].end = ROWS;
        Buffer rest = {0};
        append_export(&rest, forms[i]);
        expect_ok(http_send_csv(*state, "PUT", "/v1/datasets/rest", rest.data));
        reply = expect_ok(http_post(*state, "/v1/exercise/classify", "%s", body.data));
        assert_int_equal(windows + json_array_size(json_at(reply, "windows")),
                         json_array_size(clean));
        buffer_free(&body);
        buffer_free(&rest);
    }
}

static void other_names_are_mapped(void **state) {
    Export named = {"time,a,b,c,gyr_y,gyr_x,gyr_z", .per_second = 1};
    expect_problem(post(*state, CLASSIFY, named), 422, "give columns");
    named.header = "time,acc_y,acc_x,c,gyr_x,gyr_y,gyr_z";
    assert_as_clean(
        post(*state,
             CLASSIFY
             "&columns={%22acc_x%22:%22acc_y%22,%22acc_y%22:%22acc_x%22,%22acc_z%22:%22c%22}",
             named),
        0);
}

static void two_rates_read_alike_in_one_file_or_two(void **state) {
    Buffer acc = {0}, gyr = {0};
    assert_as_clean(post(*state, CLASSIFY, (Export){plain.header, .per_second = 1, .acc_every = 2}),
                    0.05);
    json_t *in_one = json_incref(json_at(((Daemon *)*state)->reply.json, "windows"));
    append_export(
        &acc, (Export){"time,acc_x,acc_y,acc_z", .per_second = 1, .sensors = ACC, .acc_every = 2});
    append_export(&gyr, (Export){"time,gyr_x,gyr_y,gyr_z", .per_second = 1, .sensors = GYR});
    const Reply *reply =
        post_zip(*state, CLASSIFY, (const char *[]){"a.csv", acc.data, "g.csv", gyr.data, NULL});
    assert_as_clean(reply, 0.05);
    assert_near(number_at(reply->json, "windows.5.probabilities.lift"),
                number_at(in_one, "5.probabilities.lift"), 1e-4);
    expect_problem(
        post_zip(*state, CLASSIFY,
                 (const char *[]){"a.csv", acc.data, "b.csv", acc.data, "g.csv", gyr.data, NULL}),
        422, "do not pair up");
    json_decref(in_one);
    buffer_free(&acc);
    buffer_free(&gyr);
}

static void sensors_with_one_set_of_names_are_not_taken_for_sets(void **state) {
    Buffer early = {0}, late = {0}, undated = {0};
    append_export(&early, (Export){plain.header, .start = 1.7e9, .per_second = 1});
    append_export(&late, (Export){plain.header, .start = 1.7e9 + 60, .per_second = 1});
    append_export(&undated, plain);
    const char *dated[] = {"a/1.csv", early.data, "a/2.csv", late.data,
                           "b/3.csv", early.data, NULL};
    expect_problem(post_zip(*state, CLASSIFY, dated), 422,
                   "'a/1.csv' and 'b/3.csv' cover the same");
    expect_ok(post_zip(*state, CLASSIFY "&set_column=file", dated));
    expect_ok(post_zip(*state, TRAIN "&label_column=folder", dated));
    dated[2] = "b/2.csv";
    dated[4] = "a/3.csv";
    expect_problem(post_zip(*state, TRAIN "&label_column=folder", dated), 422, "cover the same");
    expect_problem(post_zip(*state, CLASSIFY,
                            (const char *[]){"Accelerometer.csv", undated.data, "Gyroscope.csv",
                                             undated.data, NULL}),
                   422, "named for different sensors");
    buffer_free(&early);
    buffer_free(&late);
    buffer_free(&undated);
}

static void append_triad(Buffer *out, int person, int move, int first_channel, double scale) {
    buffer_append_text(out, "time,x,y,z\n");
    for (int row = 0; row < ROWS; row++) {
        buffer_printf(out, "%g", (double)row / RATE);
        for (int channel = first_channel; channel < first_channel + 3; channel++)
            buffer_printf(out, ",%.4f", scale * reading(person, move, row, channel));
        buffer_append_text(out, "\n");
    }
}

static void undated_files_of_one_span_are_not_silently_sets(void **state) {
    static const char *const paths[] = {"lift/a.csv", "lift/b.csv", "twist/a.csv", "twist/b.csv"};
    static const struct {
        int first_channel;
        double scale;
        bool is_other_sensor;
    } second_files[] = {{0, 1.5, false}, {3, 50, true}, {3, 1, true}};
    for (size_t i = 0; i < COUNT_OF(second_files); i++) {
        Buffer files[COUNT_OF(paths)] = {0};
        const char *entries[2 * COUNT_OF(paths) + 1] = {0};
        for (int k = 0; k < (int)COUNT_OF(paths); k++) {
            append_triad(&files[k], k % 2, k / 2, k % 2 * second_files[i].first_channel,
                         k % 2 ? second_files[i].scale : 1);
            entries[2 * k] = paths[k];
            entries[2 * k + 1] = files[k].data;
        }
        const Reply *reply = post_zip(*state, TRAIN "&label_column=folder", entries);
        assert_int_equal(reply->status, second_files[i].is_other_sensor ? 422 : 200);
        assert_contains(reply->body.data, "'lift/a.csv' and 'lift/b.csv' start and end together");
        assert_contains(reply->body.data, "set_column: file");
        reply = post_zip(*state, TRAIN "&label_column=folder&set_column=file", entries);
        expect_ok(reply);
        assert_null(strstr(reply->body.data, "together"));
        for (size_t k = 0; k < COUNT_OF(files); k++)
            buffer_free(&files[k]);
    }
}

static void sets_of_other_lengths_draw_no_warning(void **state) {
    Buffer whole = {0}, shorter = {0};
    append_export(&whole, plain);
    append_export(&shorter, (Export){plain.header, .per_second = 1, .end = ROWS - RATE});
    const char *entries[] = {"a/1.csv", whole.data, "b/1.csv", whole.data, NULL};
    assert_contains(text_at(expect_ok(post_zip(*state, CLASSIFY, entries)), "warnings.0"),
                    "set_column: folder");
    entries[3] = shorter.data;
    assert_null(json_object_get(expect_ok(post_zip(*state, CLASSIFY, entries)), "warnings"));
    buffer_free(&whole);
    buffer_free(&shorter);
}

static void lost_samples_are_gaps(void **state) {
    Buffer text = {0};
    append_export(&text, (Export){plain.header, .per_second = 1, .end = 100});
    buffer_append_text(&text, "4,,,,,,\n,NaN,NaN,NaN,NaN,NaN,NaN\n");
    append_export(&text, (Export){.per_second = 1, .first = 102});
    buffer_append_text(&text, "12,0.1,-");
    const Reply *reply = post_text(*state, CLASSIFY, &text);
    assert_as_clean(reply, 0.05);
    assert_contains(reply->body.data, "cut short");
    append_export(&text, (Export){plain.header, .per_second = 1, .end = 100});
    for (int row = 100; row < 200; row++)
        buffer_printf(&text, "%g,,,,1,2,3\n", (double)row / RATE);
    append_export(&text, (Export){.per_second = 1, .first = 200});
    assert_string_equal(text_at(expect_ok(post_text(*state, CLASSIFY, &text)), "windows.9.status"),
                        "gap");
    expect_problem(http_send_csv(*state, "POST", CLASSIFY,
                                 "time," CHANNELS
                                 "\n0,1,1,1,1,1,1\n1,1,oops,1,1,1,1\n2,1,1,1,1,1,1\n"),
                   422, "line 3, column 'acc_y'");
}

static void each_file_of_an_archive_is_a_set(void **state) {
    static const char *const paths[] = {"p0/lift/1.csv",  "p0/twist/1.csv", "p1/lift/1.csv",
                                        "p1/twist/1.csv", "p2/lift/1.csv",  "p2/twist/1.csv"};
    Buffer files[2 * PEOPLE] = {0};
    const char *entries[4 * PEOPLE + 1] = {0};
    for (int set = 0; set < 2 * PEOPLE; set++) {
        append_export(&files[set],
                      (Export){plain.header, .per_second = 1, .person = set / 2, .move = set % 2});
        entries[2 * set] = paths[set];
        entries[2 * set + 1] = files[set].data;
    }
    expect_problem(post_zip(*state, TRAIN, entries), 422, "'folder'");
    const json_t *reply = expect_ok(post_zip(
        *state, "/v1/exercise/train?name=other&label_column=folder&subject_column=parent_folder",
        entries));
    assert_near(number_at(reply, "windows.used"), windows_trained, 0);
    assert_string_equal(text_at(reply, "validation.held_out"), "subjects");
    reply = expect_ok(post_zip(*state, CLASSIFY, entries));
    assert_string_equal(text_at(reply, "windows.%zu.set", json_array_size(clean)), paths[1]);
    assert_string_equal(text_at(reply, "windows.%zu.label", json_array_size(clean) + 9), "twist");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        buffer_free(&files[i]);
}

static void raw_samples_are_not_taken_for_vectors(void **state) {
    const char *header = CHANNELS ",subject,label";
    expect_problem(post_lab(*state, TRAIN, header, 0), 422, "as rate");
    assert_near(number_at(expect_ok(post_lab(*state, TRAIN "&rate=25", header, 0)), "windows.used"),
                windows_trained, 0);
    assert_near(
        number_at(expect_ok(post_lab(*state, TRAIN "&vectors=true", header, 0)), "windows.used"),
        2 * PEOPLE * ROWS, 0);
    expect_problem(post_lab(*state, TRAIN, "a,b,c,d,e,pulse_avg,subject,label", 0), 422, "as rate");
    expect_ok(post_lab(*state, TRAIN, "a_mean,a_sd,b_mean,b_sd,c,d,subject,label", 0));
}

/* White noise, with the label changing every `run` rows. */
static const Reply *post_noise(Daemon *daemon, const char *path, const char *names, int run) {
    Random noise = random_stream(1, 0);
    Buffer text = {0};
    buffer_printf(&text, "%s,label", names);
    for (int row = 0; row < ROWS; row++) {
        for (int channel = 0; channel < 3; channel++)
            buffer_printf(&text, "%c%.3f", channel ? ',' : '\n', random_normal(&noise));
        buffer_printf(&text, ",%s", moves[row / run % 2]);
    }
    return post_text(daemon, path, &text);
}

static bool doubts_vectors(const Reply *reply) {
    expect_ok(reply);
    return strstr(reply->body.data, "could be raw samples") != NULL;
}

static void noisy_samples_are_not_silently_vectors(void **state) {
    expect_problem(post_noise(*state, TRAIN, "EMG1,EMG2,EMG3", ROWS / 2), 422, "as rate");
    expect_problem(post_noise(*state, TRAIN, "ax,ay,az", ROWS / 2), 422, "as rate");
    assert_true(doubts_vectors(post_noise(*state, TRAIN, "a,b,c", ROWS / 2)));
    assert_false(doubts_vectors(post_noise(*state, TRAIN "&vectors=true", "a,b,c", ROWS / 2)));
    assert_false(doubts_vectors(post_noise(*state, TRAIN, "a_sd,b,c", ROWS / 2)));
    assert_false(doubts_vectors(post_noise(*state, TRAIN, "a,b,c", 3)));
}

static void a_model_that_knows_no_rest_says_so(void **state) {
    const char *header = "time," CHANNELS ",subject,label", *warning = "no label is for rest";
    assert_contains(post_lab(*state, TRAIN, header, 1)->body.data, warning);
    const Reply *reply = post_lab(*state, TRAIN "&uncounted=[%22twist%22]", header, 1);
    expect_ok(reply);
    assert_null(strstr(reply->body.data, warning));
}

static void a_stray_period_makes_no_label(void **state) {
    expect_problem(http_send_csv(*state, "POST", TRAIN,
                                 "time,x,label\n0,1,lift\n1,2,lift.\n2,1,lift\n3,1,twist\n"),
                   422, "'lift' is spelt 'lift.'");
}

static void several_people_are_not_taken_for_one(void **state) {
    const json_t *reply = expect_ok(post_lab(*state, "/v1/exercise/train?name=other",
                                             "time," CHANNELS ",ParticipantID,label", 1));
    assert_string_equal(text_at(reply, "validation.held_out"), "subjects");
    assert_contains(post_lab(*state, TRAIN, "time," CHANNELS ",who,label", 1)->body.data,
                    "if 'who' tells people apart");
    Buffer text = {0};
    buffer_append_text(&text, "time," CHANNELS ",who\n");
    for (int i = 0; i < 2 * ROWS; i++)
        append_export(&text, (Export){NULL, i % 2 ? ",a" : ",b", .per_second = 1, .move = i % 2,
                                      .first = i / 2, .end = i / 2 + 1});
    expect_problem(post_text(*state, CLASSIFY, &text), 422,
                   "take turns between the values of column 'who'");
}

static void tracks_take_units_gaps_and_single_points(void **state) {
    const char *path = "/v1/follow/predict";
    double x = number_at(
        expect_ok(http_send_csv(*state, "POST", path, "t,x,y\n0,0,0\n0.5,0.5,0\n1,1,0\n")),
        "results.0.predictions.0.x");
    const json_t *reply = expect_ok(
        http_send_csv(*state, "POST", path,
                      "Time (ms),person_id,x (mm),y "
                      "(mm)\n0,8,1,1\n0,7,0,0\n250,7,,\n500,7,500,0\n1000,7,1000,0\n1500,7"));
    assert_int_equal(json_array_size(json_at(reply, "results")), 1);
    assert_string_equal(text_at(reply, "results.0.track"), "7");
    assert_near(number_at(reply, "results.0.predictions.0.x"), x, 0);
    assert_contains(((Daemon *)*state)->reply.body.data, "left out: '8'");
}

static void tracks_take_a_time_unit(void **state) {
    const char *csv = "t,x,y\n0,0,0\n500,0.5,0\n1000,1,0\n";
    assert_contains(http_send_csv(*state, "POST", "/v1/follow/predict", csv)->body.data,
                    "time_unit");
    const Reply *reply = http_send_csv(*state, "POST", "/v1/follow/predict?time_unit=ms", csv);
    assert_near(number_at(expect_ok(reply), "results.0.speed"), 1, 0.05);
    expect_problem(http_post(*state, "/v1/follow/predict",
                             "{'time_unit':'ms','tracks':[{'t':[0,1],'x':[0,1],'y':[0,0]}]}"),
                   422, "only to a table");

    Buffer text = {0};
    buffer_append_text(&text, "track,t,x,y\n");
    for (int track = 0; track < 20; track++)
        for (int i = 0; i < 40; i++)
            buffer_printf(&text, "%d,%d,%.3f,%.3f\n", track, 400 * i, 0.4 * i,
                          sin(0.01 * track * i));
    expect_problem(http_send_csv(*state, "POST", "/v1/follow/train?name=walk", text.data), 422,
                   "time_unit");
    reply = post_text(*state, "/v1/follow/train?name=walk&time_unit=ms", &text);
    assert_near(number_at(expect_ok(reply), "tracks"), 20, 0);
}

static void a_number_cut_short_is_no_sighting(void **state) {
    static const struct {
        const char *last;
        bool is_cut;
    } cases[] = {{"1", true}, {"12.", true}, {"12.50", false}, {"12.5\n", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {0};
        buffer_append_text(&text, "t,x,y\n");
        for (int row = 0; row < 20; row++)
            buffer_printf(&text, "%.1f,%.2f,12.50\n", 0.1 * row, 0.1 * row);
        buffer_printf(&text, "2.0,2.00,%s", cases[i].last);
        const Reply *reply = post_text(*state, "/v1/follow/predict", &text);
        assert_near(number_at(expect_ok(reply), "results.0.speed"), 1, 0.05);
        assert_int_equal(strstr(reply->body.data, "cut short") != NULL, cases[i].is_cut);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clocks_work_as_they_are_or_with_the_option_named),
        cmocka_unit_test(a_live_stream_goes_on_at_a_rate_and_past_a_wrap),
        cmocka_unit_test(other_names_are_mapped),
        cmocka_unit_test(two_rates_read_alike_in_one_file_or_two),
        cmocka_unit_test(sensors_with_one_set_of_names_are_not_taken_for_sets),
        cmocka_unit_test(undated_files_of_one_span_are_not_silently_sets),
        cmocka_unit_test(sets_of_other_lengths_draw_no_warning),
        cmocka_unit_test(noisy_samples_are_not_silently_vectors),
        cmocka_unit_test(a_model_that_knows_no_rest_says_so),
        cmocka_unit_test(tracks_take_a_time_unit),
        cmocka_unit_test(lost_samples_are_gaps),
        cmocka_unit_test(each_file_of_an_archive_is_a_set),
        cmocka_unit_test(raw_samples_are_not_taken_for_vectors),
        cmocka_unit_test(a_stray_period_makes_no_label),
        cmocka_unit_test(several_people_are_not_taken_for_one),
        cmocka_unit_test(a_number_cut_short_is_no_sighting),
        cmocka_unit_test(tracks_take_units_gaps_and_single_points)};
    return cmocka_run_group_tests(tests, setup, teardown);
}
