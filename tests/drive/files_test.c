/* One path in each of the forms that planners and recorders save. */
#include "tests/support/daemon.h"

#include <zlib.h>

#define ROUTE "/v1/trajectories/saved"
#define ECHOED_POSE(n)                                                                             \
    ",field.poses" #n ".header.seq,field.poses" #n ".header.stamp,field.poses" #n                  \
    ".header.frame_id,field.poses" #n ".pose.position.x,field.poses" #n                            \
    ".pose.position.y,field.poses" #n ".pose.position.z,field.poses" #n                            \
    ".pose.orientation.x,field.poses" #n ".pose.orientation.y,field.poses" #n                      \
    ".pose.orientation.z,field.poses" #n ".pose.orientation.w"
#define ECHOED_HEADER                                                                              \
    "%time,field.header.seq,field.header.stamp,field.header.frame_id" ECHOED_POSE(0) "\n"

/* From (0, 0) by (3, 0) to (3, 4), where it faces 1.287 rad; in 35 s if it is timed. */
static void expect_path(json_t *stored, const char *form) {
    assert_string_equal(text_at(stored, "form"), form);
    assert_near(number_at(stored, "length"), 7, 1e-6);
    size_t last = json_array_size(json_at(stored, "outline")) - 1;
    assert_near(number_at(stored, "outline.%zu.1", last), 4, 1e-9);
    assert_near(number_at(stored, "outline.%zu.2", last), 1.287, 1e-3);
    if (form[0] == 't')
        assert_near(number_at(stored, "duration"), 35, 1e-5);
}

static void files_give_the_same_path(void **state) {
    static const char *const files[][2] = {
        {"x_m,y_m,yaw_rad\n0,0,0\n3,0,0\n3,4,1.287\n", "untimed"},
        {"# x_m; y_m; yaw_deg\n0;0;0\n3;0;0\n3;4;73.74\n", "untimed"},
        {"t_ms,pos_x (mm),pos_y (mm),theta\n0,0,0,0\n15000,3000,0,0\n35000,3000,4000,1.287\n",
         "timed"},
        {"\xEF\xBB\xBF# ground truth\r\n# timestamp tx ty tz qx qy qz qw\r\n"
         "1305031100.5 0 0 0.2 0 0 0 1\r\n1305031115.5  3 0 0.2 0 0 0 1\r\n\r\n"
         "1.3050311355e9\t3 4 0.2 0 0 0.6 0.8\r\n",
         "timed"},
        {"1403636579763555584 0 0 0 0 0 0 1\n1403636594763555584 3 0 0 0 0 0 1\n"
         "1403636614763555584 3 4 0 0 0 0.6 0.8\n",
         "timed"},
        {"%time,field.header.stamp,field.pose.pose.position.x,field.pose.pose.position.y,"
         "field.pose.pose.orientation.x,field.pose.pose.orientation.y,"
         "field.pose.pose.orientation.z,field.pose.pose.orientation.w,field.twist.twist.linear.x\n"
         "5100000000,5000000000,0,0,0,0,0,1,9\n20200000000,20000000000,3,0,0,0,0,1,9\n"
         "40300000000,40000000000,3,4,0,0,0.6,0.8,9\n",
         "timed"},
        {ECHOED_HEADER "7,0,7,map,0,0,,9,9,0,0,0,0,1\n"
                       "8,1,8,map,0,0,,0,0,0,0,0,0,1,0,0,,3,0,0,0,0,0,1,0,0,,3,4,0,0,0,0.6,0.8\n",
         "untimed"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        expect_path(expect_ok(http_send_csv(*state, "PUT", ROUTE, files[i][0])), files[i][1]);
        json_t *run = expect_ok(http_send_csv(*state, "POST", "/v1/nmpc/simulate", files[i][0]));
        assert_between(number_at(run, "trace.t.0"), 0, 0.1);
        assert_between(number_at(run, "final_error"), 0, 0.05);
    }
    json_t *stored = expect_ok(http_send_csv(*state, "PUT", ROUTE "?speed=0.1", files[3][0]));
    expect_path(stored, "untimed");
}

static void a_tum_file_may_be_gzipped_or_utf_16(void **state) {
    static const char text[] = "5 0 0 0 0 0 0 1\r\n20 3 0 0 0 0 0 1\r\n40 3 4 0 0 0 0.6 0.8\r\n";
    unsigned char wide[2 * sizeof text] = {0xFF, 0xFE}, packed[256];
    for (size_t i = 0; text[i]; i++)
        wide[2 + 2 * i] = (unsigned char)text[i];
    expect_path(
        expect_ok(http_send(*state, "PUT", ROUTE, "Content-Type: text/csv", wide, sizeof wide)),
        "timed");

    z_stream zip = {.next_in = (Bytef *)text,
                    .avail_in = sizeof text - 1,
                    .next_out = packed,
                    .avail_out = sizeof packed};
    assert_int_equal(deflateInit2(&zip, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY),
                     Z_OK);
    assert_int_equal(deflate(&zip, Z_FINISH), Z_STREAM_END);
    expect_ok(
        http_send(*state, "PUT", ROUTE, "Content-Type: application/gzip", packed, zip.total_out));
    deflateEnd(&zip);
    daemon_restart(*state);
    expect_path(expect_ok(http_get(*state, ROUTE)), "timed");
}

static void a_ros_path_is_read_as_json(void **state) {
    const char *path =
        "{'header': {'frame_id': 'map', 'stamp': {'sec': 5, 'nanosec': 0}}, 'poses': ["
        "{'header': {}, 'pose': {'position': {'x': 0, 'y': 0, 'z': 0}}},"
        "{'position': {'x': 3, 'y': 0}, 'orientation': {'x': 0, 'y': 0, 'z': 0, 'w': 0}},"
        "{'pose': {'position': {'x': 3, 'y': 4}, 'orientation': {'z': 0.6, 'w': 0.8}}}]}";
    expect_ok(http_put(*state, ROUTE "?tolerance=0.05", "%s", path));
    daemon_restart(*state);
    json_t *stored = expect_ok(http_get(*state, ROUTE));
    expect_path(stored, "untimed");
    assert_near(number_at(stored, "tolerance"), 0.05, 0);
    json_t *reply = expect_ok(
        http_post(*state, "/v1/nmpc/step", "{'trajectory': %s, 't': 0, 'state': [0, 0, 0]}", path));
    assert_near(number_at(reply, "remaining"), 7, 1e-6);
    expect_problem(http_put(*state, ROUTE, "{'poses': [{'pose': {'position': {'x': 1}}}]}"), 422,
                   "poses[0].pose.position.y");
}

static void damaged_files_name_the_cause(void **state) {
    static const char *const files[][2] = {
        {"1 0 0 0 0 0 0 1\n2 1 0 0 0\n", "line 2: a TUM file has 8 numbers"},
        {"1 0 0 0 0 0 0 1\n# lost\n1 1 0 0 0 0 0 1\n", "line 3: the time must be later"},
        {"1 0 0 0 0 0 0 1\n2 1 0.03 6 0 0 0 1\n", "z must be up"},
        {"0 0 0 0 0 0 0 1\n100000000 0.1 0 0 0 0 0 1\n", "as if in nanoseconds"},
        {ECHOED_HEADER "7,0,7,map,0,0,,9,9,0,0\n", "cut short"},
        {ECHOED_HEADER, "empty"},
        {ECHOED_HEADER "7,0,7,map,0,0,,nan,9,0,0,0,0,1\n", "line 2, cell 8"},
        {"x_m,x_mm,y_m\n1,1000,0\n", "'x'"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        expect_problem(http_send_csv(*state, "PUT", ROUTE, files[i][0]), 422, files[i][1]);
}

/* Version 0.1.0 stored such a file as an untimed path, whatever the last column held. */
static void beside_plain_names_other_columns_stay_unused(void **state) {
    json_t *stored = expect_ok(http_send_csv(*state, "PUT", ROUTE, "x,y,t_s\n0,0,2\n1,0,1\n"));
    assert_string_equal(text_at(stored, "form"), "untimed");
    assert_contains(text_at(stored, "warnings.0"), "'t_s' is not used");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_give_the_same_path),
        cmocka_unit_test(a_tum_file_may_be_gzipped_or_utf_16),
        cmocka_unit_test(a_ros_path_is_read_as_json),
        cmocka_unit_test(damaged_files_name_the_cause),
        cmocka_unit_test(beside_plain_names_other_columns_stay_unused),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
