/* Whole drives among obstacles, through nmpc/simulate. */
#include "solvers/random.h"
#include "solvers/scalar.h"
#include "tests/support/daemon.h"

#include <stdio.h>

#define BASE                                                                                       \
    "'plant': {'lag': 0.1, 'turn_gain': 0.85, 'noise': 0.003, 'delay': 0.05}, "                    \
    "'goal_tolerance': {'position': 0.05}, "                                                       \
    "'config': {'footprint': [[0.25, 0.2], [-0.25, 0.2], [-0.25, -0.2], [0.25, -0.2]], "           \
    "'v_max': 1, 'accel_max': 1, 'alpha_max': 3, 'dt': 0.05"
#define AISLE "'state': [1, 4, 0], 'trajectory': {'points': [[1, 4], [11, 4]]}"
#define POST "'obstacles': [{'position': [6, 4], 'radius': 0.4}]"
#define UNMAPPED "'map': 'floor', 'known_map': false"

enum {
    WIDTH = 120,
    HEIGHT = 80
};

typedef struct {
    int left, bottom, right, top; /* in cells of 0.1 m */
} Wall;

static void put_floor(Daemon *daemon, const Wall *walls, size_t count) {
    Buffer data = {0};
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        bool solid = false;
        for (const Wall *wall = walls; wall < walls + count; wall++)
            solid |= x >= wall->left && x < wall->right && y >= wall->bottom && y < wall->top;
        buffer_printf(&data, "%s%d", i ? "," : "", 100 * solid);
    }
    expect_ok(http_put(daemon, "/v1/maps/floor",
                       "{'resolution': 0.1, 'width': %d, 'height': %d, 'data': [%s]}", WIDTH,
                       HEIGHT, data.data));
    buffer_free(&data);
}

/* `config` is further members of that, each after a comma. Nothing may be touched. */
static json_t *drive(Daemon *daemon, const char *fields, const char *config, const char *status) {
    json_t *run =
        expect_ok(http_post(daemon, "/v1/nmpc/simulate", "{%s, " BASE "%s}}", fields, config));
    assert_string_equal(text_at(run, "status"), status);
    assert_between(number_at(run, "min_clearance"), 0.015, 100);
    return run;
}

static double last_of(const json_t *run, const char *column) {
    return number_at(run, "trace.%s.%d", column, (int)number_at(run, "steps") - 1);
}

static void a_path_is_left_only_to_pass(void **state) {
    json_t *run = drive(*state, AISLE ", " POST, "", "arrived");
    assert_between(number_at(run, "max_error"), 0.65, 0.85);
    assert_between(last_of(run, "t"), 11, 14);
    for (int i = 0; i < number_at(run, "steps"); i++)
        if (fabs(number_at(run, "trace.x.%d", i) - 6) > 3.5)
            assert_between(number_at(run, "trace.error.%d", i), 0, 0.03);
    assert_near(
        hypot(number_at(run, "scans.0.points.0") - 6, number_at(run, "scans.0.points.1") - 4), 0.4,
        0.02);

    run = drive(*state, AISLE ", " POST, ", 'clearance': 0.5", "arrived");
    assert_between(number_at(run, "min_clearance"), 0.47, 0.7);
    drive(*state, AISLE ", " POST ", 'controller': 'rk4'", "", "arrived");
}

static void max_deviation_bounds_a_detour(void **state) {
    json_t *run =
        drive(*state, AISLE ", " POST ", 'max_deviation': 0.85", ", 'clearance': 0.5", "arrived");
    assert_between(number_at(run, "max_error"), 0.6, 0.85);
    run = drive(*state, AISLE ", " POST ", 'max_deviation': 0.5", "", "obstructed");
    assert_between(number_at(run, "max_error"), 0, 0.03);
    assert_true(last_of(run, "v") == 0 && last_of(run, "omega") == 0);
}

static void timed_points_and_shapes_are_caught_up_with(void **state) {
    drive(*state,
          "'trajectory': {'points': [[1, 4], [11, 4]], 'times': [0, 20]}, 'duration': 23, " POST,
          "", "arrived");
    json_t *run =
        drive(*state,
              "'trajectory': {'shape': 'circle', 'radius': 2, 'period': 25}, 'duration': 26, "
              "'obstacles': [{'position': [-2, 0], 'radius': 0.3}]",
              "", "tracking");
    assert_between(number_at(run, "final_error"), 0, 0.05);
}

static void what_moves_is_dodged_or_overtaken(void **state) {
    static const char *const walkers[] = {"[11, 4], 'velocity': [-1, 0]",
                                          "[6, -1], 'velocity': [0, 0.9]",
                                          "[3, 4], 'velocity': [0.2, 0]"};
    for (size_t i = 0; i < COUNT_OF(walkers); i++) {
        char fields[200];
        snprintf(fields, sizeof fields, AISLE ", 'obstacles': [{'radius': 0.3, 'position': %s}]",
                 walkers[i]);
        json_t *run = drive(*state, fields, "", "arrived");
        assert_between(number_at(run, "min_clearance"), 0.2, 2);
        assert_between(last_of(run, "t"), 11, 17);
    }
}

static void a_long_box_is_passed_though_its_inside_looks_free(void **state) {
    put_floor(*state, (Wall[]){{40, 25, 80, 50}}, 1);
    assert_between(last_of(drive(*state, AISLE ", " UNMAPPED, "", "arrived"), "t"), 11, 15);
}

static void a_goal_is_reached_with_the_map_or_without(void **state) {
#define OFFICE                                                                                     \
    "'map': 'synthetic_office', 'state': [1, 1, 0], 'trajectory': {'points': [[11, 7, 1]]}"
    assert_between(last_of(drive(*state, OFFICE, "", "arrived"), "t"), 18, 25);
    drive(*state, OFFICE ", 'known_map': false, 'laser': {'field_of_view': 3.2}", "", "arrived");
}

static void it_gets_out_of_dead_ends(void **state) {
#define ACROSS                                                                                     \
    "'state': [4, 4, 0], 'trajectory': {'points': [[11, 4]]}, 'laser': {'range_max': "             \
    "2.5}, " UNMAPPED
    put_floor(*state, (Wall[]){{30, 20, 90, 21}, {30, 60, 90, 61}, {90, 20, 91, 61}}, 3);
    drive(*state, ACROSS, "", "arrived");
    /* Too narrow to turn in: the robot backs out, if it may. */
    put_floor(*state, (Wall[]){{30, 36, 80, 37}, {30, 43, 80, 44}, {80, 36, 81, 44}}, 3);
    drive(*state, ACROSS, ", 'v_min': -0.4", "arrived");
    drive(*state, ACROSS, "", "obstructed");
}

static void the_true_footprint_fits_a_door_and_a_berth(void **state) {
    put_floor(*state,
              (Wall[]){{50, 0, 51, 37}, {50, 43, 51, 80}, {80, 16, 90, 17}, {80, 23, 90, 24}}, 4);
    drive(*state, "'map': 'floor', 'state': [2, 1, 0], 'trajectory': {'points': [[8.6, 2, 0]]}", "",
          "arrived");
}

static void it_crosses_random_clutter(void **state) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        Random random = random_stream(seed, 0);
        Wall boxes[45];
        for (size_t i = 0; i < COUNT_OF(boxes); i++) {
            int x = 22 + (int)random_below(&random, 72), y = (int)random_below(&random, HEIGHT);
            boxes[i] = (Wall){x, y, x + 1 + (int)random_below(&random, 6),
                              y + 1 + (int)random_below(&random, 6)};
        }
        put_floor(*state, boxes, COUNT_OF(boxes));
        drive(*state,
              "'state': [1, 4, 0], 'trajectory': {'points': [[11, 4]]}, 'laser': {'field_of_view': "
              "4.7, 'noise': 0.01}, " UNMAPPED,
              "", "arrived");
    }
}

#define CAMERA "'laser': {'field_of_view': 1.2, 'beams': 120, 'pose': [0.25, 0, 0]}"

static void it_looks_before_it_turns(void **state) {
    static const char *const lasers[] = {CAMERA, "'laser': {'field_of_view': 1.2}",
                                         "'laser': {'field_of_view': 3.14, 'pose': [0.25, 0, 0]}",
                                         "'laser': {'field_of_view': 4.7}", "'laser': {}"};
    /* The goal is behind it, and the post within its turning circle. */
    put_floor(*state, (Wall[]){{60, 42, 61, 43}}, 1);
    for (size_t i = 0; i < COUNT_OF(lasers); i++) {
        char fields[300];
        snprintf(fields, sizeof fields,
                 "'state': [6.15, 3.94, 0], 'trajectory': {'points': [[3, 5]]}, " UNMAPPED ", %s",
                 lasers[i]);
        assert_between(last_of(drive(*state, fields, "", "arrived"), "t"), 5, 25);
    }
    drive(*state, OFFICE ", 'known_map': false, " CAMERA, "", "arrived");
}

static void it_looks_where_it_must_turn_or_back_up(void **state) {
    static const char *const moves[] = {"[4, 4, 1]", "[4, 4, 3]", "[4, 4, 0], [2.5, 4, 0]"};
    for (size_t i = 0; i < 2 * COUNT_OF(moves); i++) {
        char fields[300];
        snprintf(fields, sizeof fields,
                 "'state': [4, 4, 0], 'trajectory': {'points': [%s]}, 'duration': 30, "
                 "'laser': {'field_of_view': %g}, " POST,
                 moves[i / 2], i % 2 ? 3.14 : 4.7);
        drive(*state, fields, ", 'v_min': -0.4", "arrived");
    }
}

static void put_down_facing_a_wall_it_turns_on_the_spot(void **state) {
    put_floor(*state, (Wall[]){{65, 0, 66, 80}}, 1);
    drive(*state, "'state': [6, 4, 0], 'trajectory': {'points': [[3, 4]]}, " UNMAPPED ", " CAMERA,
          "", "arrived");
}

static void it_does_not_creep_out_of_its_room_to_turn(void **state) {
    put_floor(*state, (Wall[]){{65, 0, 66, 80}}, 1);
    for (int i = -1; i <= 1; i++) {
        json_t *run = expect_ok(http_post(
            *state, "/v1/nmpc/simulate",
            "{'state': [5.7, 4, %g], 'trajectory': {'points': [[5.7, 4], [6, 1]]}, 'duration': "
            "30, " UNMAPPED ", 'laser': {'field_of_view': 1.2, 'pose': [0.45, 0, 0]}, "
            "'config': {'footprint': [[0.5, 0.25], [-0.5, 0.25], [-0.5, -0.25], [0.5, -0.25]], "
            "'v_max': 1, 'omega_max': 1.5, 'accel_max': 1, 'alpha_max': 3}}",
            0.6 * i));
        assert_string_equal(text_at(run, "status"), "arrived");
        assert_between(number_at(run, "min_clearance"), 0.015, 1);
    }
}

static void it_edges_away_from_a_wall_at_its_side(void **state) {
    put_floor(*state, (Wall[]){{0, 9, 120, 10}}, 1);
    json_t *run = expect_ok(http_post(*state, "/v1/nmpc/simulate",
                                      "{'map': 'floor', 'state': [2, 1.22, 0], 'trajectory': "
                                      "{'points': [[8, 3]]}, " BASE "}}"));
    assert_string_equal(text_at(run, "status"), "arrived");
    assert_between(number_at(run, "min_clearance"), 0.005, 0.021);
}

static void a_perfect_laser_in_a_bare_corridor_is_not_frozen(void **state) {
    put_floor(*state, (Wall[]){{0, 29, 120, 30}, {0, 50, 120, 51}}, 2);
    json_t *run = expect_ok(http_post(*state, "/v1/nmpc/simulate",
                                      "{" AISLE ", 'map': 'floor', 'config': {'radius': 0.2, "
                                      "'v_max': 1}, 'laser': {'noise': 0, 'range_max': 2}}"));
    assert_string_equal(text_at(run, "status"), "arrived");
    assert_between(number_at(run, "max_error"), 0, 0.005);
    for (int i = 0; i < number_at(run, "steps"); i++)
        assert_string_not_equal(text_at(run, "trace.status.%d", i), "stale");
}

static void every_controller_brakes_for_the_plants_delay(void **state) {
    static const char request[] =
        "{" AISLE ", " POST ", 'controller': 'rk4', 'plant': {'delay': 0.4}, "
        "'config': {'radius': 0.2, 'v_max': 2}, 'trace': false%s}";
    double told =
        number_at(expect_ok(http_post(*state, "/v1/nmpc/simulate", request, ", 'delay': 0.4")),
                  "min_clearance");
    assert_between(told, 0.05, 0.3);
    assert_near(
        number_at(expect_ok(http_post(*state, "/v1/nmpc/simulate", request, "")), "min_clearance"),
        told, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_is_left_only_to_pass),
        cmocka_unit_test(max_deviation_bounds_a_detour),
        cmocka_unit_test(timed_points_and_shapes_are_caught_up_with),
        cmocka_unit_test(what_moves_is_dodged_or_overtaken),
        cmocka_unit_test(a_long_box_is_passed_though_its_inside_looks_free),
        cmocka_unit_test(a_goal_is_reached_with_the_map_or_without),
        cmocka_unit_test(it_gets_out_of_dead_ends),
        cmocka_unit_test(the_true_footprint_fits_a_door_and_a_berth),
        cmocka_unit_test(it_crosses_random_clutter),
        cmocka_unit_test(it_looks_before_it_turns),
        cmocka_unit_test(it_looks_where_it_must_turn_or_back_up),
        cmocka_unit_test(put_down_facing_a_wall_it_turns_on_the_spot),
        cmocka_unit_test(it_does_not_creep_out_of_its_room_to_turn),
        cmocka_unit_test(it_edges_away_from_a_wall_at_its_side),
        cmocka_unit_test(a_perfect_laser_in_a_bare_corridor_is_not_frozen),
        cmocka_unit_test(every_controller_brakes_for_the_plants_delay),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
