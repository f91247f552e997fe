/* Maps as they are uploaded, and nmpc/plan across them. */
#include "solvers/geometry/vector2.h"
#include "solvers/random.h"
#include "tests/support/daemon.h"

#include <archive.h>
#include <archive_entry.h>
#include <png.h>

/* Black, grey and white on top; white, white and black below. */
static const char pgm[] = "P5\n# CREATOR: map_saver\n3 2\n255\n\x00\xcd\xfe\xfe\xfe\x00";
#define PGM_RUNS "[0,2,100,2,-1,1,0,1]"
#define PLACING "resolution: 0.05\norigin: [-1.5, 2, 0.5]\n"

static const Reply *put_image(Daemon *daemon, const void *bytes, size_t size) {
    return http_send(daemon, "PUT", "/v1/maps/m?resolution=0.05", "Content-Type: image/png", bytes,
                     size);
}

static void add_file(struct archive *archive, const char *path, const char *bytes, size_t size) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_write_header(archive, entry);
    archive_write_data(archive, bytes, size);
    archive_entry_free(entry);
}

static const Reply *put_archive(Daemon *daemon, const char *yaml) {
    char bytes[16384];
    size_t size;
    struct archive *archive = archive_write_new();
    archive_write_set_format_ustar(archive);
    archive_write_open_memory(archive, bytes, sizeof bytes, &size);
    add_file(archive, "maps/lab.yaml", yaml, strlen(yaml));
    add_file(archive, "maps/lab.pgm", pgm, sizeof pgm - 1);
    archive_write_free(archive);
    return http_send(daemon, "PUT", "/v1/maps/m", "Content-Type: application/x-tar", bytes, size);
}

static void expect_runs(const Reply *reply, const char *runs) {
    expect_ok(reply);
    assert_contains(reply->body.data, runs);
}

static void every_form_gives_the_same_cells(void **state) {
    Daemon *daemon = *state;
    expect_runs(put_image(daemon, pgm, sizeof pgm - 1), PGM_RUNS);
    static const char text[] =
        "P2\r\n3 2\r\n65535\r\n0 52685 65535\r\n# a row\r\n65535 65535 9\r\n";
    expect_runs(put_image(daemon, text, sizeof text - 1), PGM_RUNS);
    expect_runs(
        http_put(daemon, "/v1/maps/m",
                 "{'resolution': 0.05, 'width': 3, 'height': 2, 'data': [0, 0, 100, 100, -1, 0]}"),
        PGM_RUNS);
    /* What is not opaque is unknown. */
    static const unsigned char pixels[] = {9,   0,   9,   255, 255, 255, 255, 0,
                                           255, 250, 255, 255, 255, 255, 255, 255,
                                           255, 255, 255, 255, 0,   0,   0,   255};
    char png[512];
    png_alloc_size_t size = sizeof png;
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = 3, .height = 2, .format = PNG_FORMAT_RGBA};
    assert_true(png_image_write_to_memory(&image, png, &size, 0, pixels, 0, NULL));
    expect_runs(put_image(daemon, png, size), PGM_RUNS);
    expect_problem(put_image(daemon, png, size - 20), 422, "damaged");
    png[size - 22] ^= 1;
    expect_problem(put_image(daemon, png, size), 422, "damaged");

    expect_runs(put_archive(daemon, "\xef\xbb\xbfimage: /home/ros/lab.pgm\r\n" PLACING), PGM_RUNS);
    daemon_restart(daemon);
    const Reply *stored = http_get(daemon, "/v1/maps/m");
    expect_runs(stored, PGM_RUNS);
    assert_contains(stored->body.data, "\"origin\":[-1.5,2,0.5]");
}

static void the_yaml_sets_the_thresholds(void **state) {
    expect_runs(put_archive(*state, "image: lab.pgm\nfree_thresh: 0.25\n" PLACING),
                "[0,2,100,2,0,2]");
    expect_runs(put_archive(*state, "image: ./lab.pgm\nnegate: 1\n" PLACING), "[100,2,0,2,100,2]");
    expect_runs(put_archive(*state, "image: lab.pgm\nmode: raw\n" PLACING), "[-1,2,0,2,-1,2]");
}

static void a_bad_map_is_refused_with_its_cause(void **state) {
    Daemon *daemon = *state;
    expect_problem(put_image(daemon, pgm, sizeof pgm - 2), 422, "cut short");
    expect_problem(put_image(daemon, "P5 10001 5 255\n", 15), 422, "10001 by 5");
    expect_problem(put_image(daemon, "P5 1 2 255\nabcd", 15), 422, "more pixels");
    expect_problem(put_image(daemon, "GIF89a", 6), 422, "neither a PGM nor a PNG");
    expect_problem(
        http_send(daemon, "PUT", "/v1/maps/m", "Content-Type: image/png", pgm, sizeof pgm - 1), 422,
        "resolution");
    expect_problem(put_archive(daemon, "image: other.pgm\n" PLACING), 422, "'other.pgm'");
    expect_problem(put_archive(daemon, "image: lab.pgm\nresolution: 0,05\n"), 422,
                   "resolution in maps/lab.yaml");
    expect_problem(put_archive(daemon, "image: [lab.pgm\n" PLACING), 422, "not YAML");
    expect_problem(
        http_put(daemon, "/v1/maps/m", "{'resolution': 1, 'width': 2, 'height': 2, 'data': [0]}"),
        422, "2 by 2");
}

enum {
    SIDE = 200
};

static const double cell = 0.05;

typedef struct {
    unsigned char levels[SIDE][SIDE]; /* rows from the bottom */
} Floor;

static void paint(Floor *floor, int x, int y, int width, int height, int level) {
    for (int row = y; row < y + height && row < SIDE; row++)
        memset(&floor->levels[row][x], level, (size_t)(x + width < SIDE ? width : SIDE - x));
}

static void put_floor(Daemon *daemon, const Floor *floor) {
    Buffer image = {0};
    buffer_printf(&image, "P5 %d %d 255\n", SIDE, SIDE);
    for (int row = SIDE; row-- > 0;)
        buffer_append(&image, floor->levels[row], SIDE);
    expect_ok(put_image(daemon, image.data, image.size));
    buffer_free(&image);
}

/* From the route to the nearest square that is not free, up to half a metre. */
static double least_room(const Floor *floor, const json_t *route) {
    double least = 0.5;
    for (size_t i = 1; i < json_array_size(json_at(route, "points")); i++) {
        Vector2 from = {number_at(route, "points.%zu.0", i - 1),
                        number_at(route, "points.%zu.1", i - 1)};
        Vector2 to = {number_at(route, "points.%zu.0", i), number_at(route, "points.%zu.1", i)};
        int steps = 1 + (int)(vector2_distance(from, to) / 0.02);
        for (int step = 0; step <= steps; step++) {
            Vector2 at = vector2_scale(vector2_between(from, to, (double)step / steps), 1 / cell);
            for (int y = (int)at.y - 10; y <= (int)at.y + 10; y++)
                for (int x = (int)at.x - 10; x <= (int)at.x + 10; x++)
                    if (x < 0 || y < 0 || x >= SIDE || y >= SIDE || floor->levels[y][x] != 254)
                        least = fmin(least,
                                     cell * vector2_distance(at, (Vector2){clamp(at.x, x, x + 1),
                                                                           clamp(at.y, y, y + 1)}));
        }
    }
    return least;
}

static json_t *plan(Daemon *daemon, const char *config) {
    return expect_ok(http_post(daemon, "/v1/nmpc/plan",
                               "{'map': 'm', 'start': [1, 1], 'goal': [9, 1, 2], 'config': %s}",
                               config));
}

static void a_route_takes_the_door_that_the_robot_fits(void **state) {
    static Floor floor;
    paint(&floor, 0, 0, SIDE, SIDE, 254);
    paint(&floor, 100, 0, 2, SIDE, 0);
    paint(&floor, 100, 15, 2, 10, 254);  /* 0.5 m, on the straight line */
    paint(&floor, 100, 60, 2, 40, 205);  /* unknown */
    paint(&floor, 100, 140, 2, 40, 254); /* 2 m */
    put_floor(*state, &floor);
    json_t *route = plan(*state, "{'radius': 0.2}");
    assert_near(number_at(route, "length"), 8, 0.02);
    route = plan(*state, "{'radius': 0.26, 'clearance': 0.2}");
    assert_between(number_at(route, "length"), 2 * hypot(4, 6), 1.1 * 2 * hypot(4, 6));
    assert_between(least_room(&floor, route), 0.42, 0.5);
    assert_near(number_at(route, "points.%zu.2", json_array_size(json_at(route, "points")) - 1), 2,
                0);
    assert_contains(text_at(plan(*state, "{'radius': 1.1}"), "reason"), "at start");
    paint(&floor, 100, 140, 2, 40, 0);
    put_floor(*state, &floor);
    assert_string_equal(text_at(plan(*state, "{'radius': 0.26}"), "status"), "no_route");
    expect_problem(
        http_post(*state, "/v1/nmpc/plan", "{'map': 'm', 'start': [1, 1], 'goal': [9, 1]}"), 422,
        "config.footprint");
}

#define LONG_BODY "{'footprint': [[1.1, 0.2], [-0.2, 0.2], [-0.2, -0.2], [1.1, -0.2]]}"

static void expect_long_body_clear(const Floor *floor, Vector2 place, double heading) {
    for (int along = -20; along <= 110; along += 2)
        for (int across = -20; across <= 20; across += 4) {
            Vector2 point = vector2_step(
                place, 0.01, vector2_turned((Vector2){along, across}, direction_of(heading)));
            assert_int_equal(floor->levels[(int)(point.y / cell)][(int)(point.x / cell)], 254);
        }
}

/* Turning on the spot at each point, and driving straight between them. */
static void expect_long_body_fits(const Floor *floor, const json_t *route) {
    assert_string_equal(text_at(route, "status"), "planned");
    Vector2 from = {1, 1};
    double heading = 0;
    for (size_t i = 1; i < json_array_size(json_at(route, "points")); i++) {
        Vector2 to = {number_at(route, "points.%zu.0", i), number_at(route, "points.%zu.1", i)};
        double turn = wrap_angle(vector2_angle(vector2_subtract(to, from)) - heading);
        for (int k = 0; k <= 100; k++) {
            Vector2 place = vector2_between(from, to, fmax(k / 50.0 - 1, 0));
            if (place.x > 2.2 && vector2_distance(place, (Vector2){9, 1}) > 1.2)
                expect_long_body_clear(floor, place, heading + turn * fmin(k / 50.0, 1));
        }
        heading += turn;
        from = to;
    }
}

static void a_long_body_takes_only_bends_that_it_can_turn_through(void **state) {
    static Floor floor;
    /* Two halls, and a passage between them with two right angles. */
    for (int width = 12; width <= 24; width += 12) {
        paint(&floor, 0, 0, SIDE, SIDE, 254);
        paint(&floor, 60, 0, 80, SIDE, 0);
        paint(&floor, 60, 20, 30 + width, width, 254);
        paint(&floor, 90, 20, width, 50 + width, 254);
        paint(&floor, 90, 70, 50, width, 254);
        put_floor(*state, &floor);
        assert_string_equal(text_at(plan(*state, "{'radius': 0.2}"), "status"), "planned");
        json_t *route = plan(*state, LONG_BODY);
        if (width > 12) {
            expect_long_body_fits(&floor, route);
            continue;
        }
        assert_contains(text_at(route, "reason"), "cannot turn");
        paint(&floor, 60, 160, 80, 12, 254);
        put_floor(*state, &floor);
        route = plan(*state, LONG_BODY);
        expect_long_body_fits(&floor, route);
        assert_between(number_at(route, "length"), 17, 24);
    }
}

static void no_route_touches_a_wall(void **state) {
    static Floor floor;
    int planned = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = random_stream(seed, 0);
        paint(&floor, 0, 0, SIDE, SIDE, 254);
        for (int i = 0; i < 130; i++)
            paint(&floor, 32 + (int)random_below(&random, 126), (int)random_below(&random, SIDE),
                  1 + (int)random_below(&random, 10), 1 + (int)random_below(&random, 10),
                  i % 4 ? 0 : 205);
        put_floor(*state, &floor);
        json_t *route = plan(*state, "{'radius': 0.2}");
        planned += strcmp(text_at(route, "status"), "planned") == 0;
        assert_between(least_room(&floor, route), 0.21, 0.5);
    }
    assert_in_range(planned, 10, 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_same_cells),
        cmocka_unit_test(the_yaml_sets_the_thresholds),
        cmocka_unit_test(a_bad_map_is_refused_with_its_cause),
        cmocka_unit_test(a_route_takes_the_door_that_the_robot_fits),
        cmocka_unit_test(a_long_body_takes_only_bends_that_it_can_turn_through),
        cmocka_unit_test(no_route_touches_a_wall),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
