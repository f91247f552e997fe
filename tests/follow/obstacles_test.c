/* Following among obstacles, through the daemon, in worlds of discs. */
#include "tests/support/check.h"
#include "tests/support/daemon.h"

#include "solvers/nmpc/problem.h"
#include "solvers/random.h"

#include <stdio.h>
#include <string.h>

#define STEP "/v1/follow/step"
#define PERIOD 0.1
#define ROBOT_RADIUS 0.25
#define BOX "'footprint':[[0.2,0.15],[-0.2,0.15],[-0.2,-0.15],[0.2,-0.15]]"
#define RANGE_MAX 8.0

enum {
    BEAMS = 300,
    MOST_DISCS = 900,
    MEMORY_LIMIT = 8000
};

typedef struct {
    Vector2 place, velocity;
    double radius;
} Disc;

typedef enum {
    TOLD_NOTHING,
    TOLD_SCAN,
    TOLD_OBSTACLES,
    TOLD_PEOPLE,
} Told;

typedef struct {
    Daemon *daemon;
    Told told;
    const char *extra; /* more fields, each after a comma */
    Disc discs[MOST_DISCS];
    size_t count;
    Vector2 person;
    PlanarPose robot;
    double field_of_view; /* rad */
    bool is_box;          /* a box that fits in ROBOT_RADIUS, and not that disc */
    bool scan_frozen;
    Control command, motion;
    double t, least_gap;
    char status[16], memory[MEMORY_LIMIT];
    Buffer scan;
    Random random;
} World;

static World *world_start(void **state, Told told, Vector2 person) {
    static World world;
    buffer_free(&world.scan);
    world = (World){.daemon = *state,
                    .told = told,
                    .extra = "",
                    .field_of_view = 2 * M_PI,
                    .person = person,
                    .least_gap = INFINITY,
                    .random = random_stream(1, 0)};
    return &world;
}

static void add_disc(World *world, Disc disc) {
    assert_true(world->count + 2 < MOST_DISCS);
    world->discs[world->count++] = disc;
}

static void add_wall(World *world, Vector2 from, Vector2 to) {
    int pieces = (int)ceil(vector2_distance(from, to) / 0.08);
    for (int i = 0; i <= pieces; i++)
        add_disc(world, (Disc){vector2_between(from, to, (double)i / pieces), .radius = 0.06});
}

/* The person's legs come after the other discs. */
static void take_scan(World *world, Vector2 velocity) {
    Vector2 stride = vector2_step((Vector2){0, 0.1}, 0.25 * sin(5 * world->t), velocity);
    world->discs[world->count] = (Disc){vector2_add(world->person, stride), .radius = 0.06};
    world->discs[world->count + 1] =
        (Disc){vector2_subtract(world->person, stride), .radius = 0.06};
    world->scan.size = 0;
    buffer_printf(&world->scan,
                  ",'scan':{'angle_min':%.9f,'angle_increment':%.9f,'range_max':%g,'ranges':[",
                  -world->field_of_view / 2, world->field_of_view / BEAMS, RANGE_MAX);
    for (int beam = 0; beam < BEAMS; beam++) {
        Vector2 ray =
            direction_of(world->robot.theta + world->field_of_view * ((double)beam / BEAMS - 0.5));
        double range = RANGE_MAX + 1;
        for (const Disc *disc = world->discs; disc < world->discs + world->count + 2; disc++) {
            Vector2 centre = vector2_into(
                vector2_subtract(disc->place, (Vector2){world->robot.x, world->robot.y}), ray);
            if (centre.x > 0 && fabs(centre.y) < disc->radius)
                range = fmin(range, centre.x - sqrt(square(disc->radius) - square(centre.y)));
        }
        buffer_printf(&world->scan, "%s%.3f", beam ? "," : "",
                      range + 0.005 * random_normal(&world->random));
    }
    buffer_append_text(&world->scan, "]}");
}

static void write_sensors(World *world, Buffer *out) {
    Vector2 person = world->person;
    if (world->told == TOLD_PEOPLE)
        buffer_printf(out, ",'target':'me','people':[{'id':'me','position':[%f,%f]}", person.x,
                      person.y);
    else
        buffer_printf(out, ",'person':[%f,%f]", person.x, person.y);
    if (world->told == TOLD_OBSTACLES)
        buffer_printf(out, ",'obstacles':[{'radius':0.3,'position':[%f,%f]}", person.x, person.y);
    if (world->told == TOLD_SCAN)
        buffer_append_text(out, world->scan.data);
    if (world->told < TOLD_OBSTACLES)
        return;
    for (size_t i = 0; i < world->count; i++) {
        const Disc *disc = &world->discs[i];
        buffer_printf(out, ",{'position':[%f,%f],",
                      disc->place.x + 0.01 * random_normal(&world->random), disc->place.y);
        if (world->told == TOLD_PEOPLE)
            buffer_printf(out, "'id':%zu}", i);
        else
            buffer_printf(out, "'radius':%f}", disc->radius);
    }
    buffer_append_text(out, "]");
}

/* The motors lag by 0.15 s, which the daemon is not told. */
static void move(World *world, double dt) {
    double response = 1 - exp(-dt / 0.15);
    world->motion.v += response * (world->command.v - world->motion.v);
    world->motion.omega += response * (world->command.omega - world->motion.omega);
    world->robot = nmpc_rk4_step(world->robot, world->motion, dt);
    for (Disc *disc = world->discs; disc < world->discs + world->count; disc++) {
        disc->place = vector2_step(disc->place, dt, disc->velocity);
        double apart = vector2_distance(disc->place, (Vector2){world->robot.x, world->robot.y});
        world->least_gap = fmin(world->least_gap, apart - disc->radius - ROBOT_RADIUS);
    }
    assert_between(world->least_gap, 0.005, INFINITY);
}

static void walk(World *world, Vector2 velocity, double duration) {
    for (double end = world->t + duration - 1e-6; world->t < end; world->t += PERIOD) {
        if (world->told == TOLD_SCAN && !world->scan_frozen)
            take_scan(world, velocity);
        Buffer sensors = {0};
        write_sensors(world, &sensors);
        json_t *reply = expect_ok(http_post(
            world->daemon, STEP,
            "{'t':%f,'state':[%f,%f,%f],'memory':'%s'%s%s,'config':{'v_max':1.5,'omega_max':2,"
            "'accel_max':1.5,'alpha_max':4,%s}}",
            world->t, world->robot.x, world->robot.y, world->robot.theta, world->memory,
            sensors.data, world->extra, world->is_box ? BOX : "'radius':0.25"));
        buffer_free(&sensors);
        snprintf(world->status, sizeof world->status, "%s", text_at(reply, "status"));
        assert_true(snprintf(world->memory, MEMORY_LIMIT, "%s", text_at(reply, "memory")) <
                    MEMORY_LIMIT);
        world->command = (Control){number_at(reply, "v"), number_at(reply, "omega")};
        for (int i = 0; i < 5; i++)
            move(world, PERIOD / 5);
        world->person = vector2_step(world->person, PERIOD, velocity);
    }
}

static const Vector2 ahead = {1, 0}, still = {0, 0};

static double range_of(const World *world) {
    return vector2_distance(world->person, (Vector2){world->robot.x, world->robot.y});
}

static void expect_to_catch_up(World *world, double within) {
    walk(world, still, within);
    assert_string_equal(world->status, "waiting");
    assert_between(range_of(world), 0.8, 1.35);
}

static void expect_halt(World *world, const char *status) {
    for (int k = 0; k < 15; k++) {
        walk(world, still, PERIOD);
        assert_string_equal(world->status, status);
        assert_true(world->command.v == 0 && world->command.omega == 0);
    }
}

static void the_person_is_no_obstacle(void **state) {
    for (Told told = TOLD_SCAN; told <= TOLD_OBSTACLES; told++) {
        World *world = world_start(state, told, (Vector2){2, 0});
        walk(world, ahead, 6);
        while (world->t < 10) {
            walk(world, ahead, PERIOD);
            assert_between(world->command.v, 0.9, 1.1);
            assert_between(range_of(world), 1.2, 1.4);
            assert_near(world->robot.y, 0, 0.02);
        }
    }
}

static void it_goes_round_what_stands_between(void **state) {
    for (Told told = TOLD_SCAN; told <= TOLD_PEOPLE; told++) {
        World *world = world_start(state, told, (Vector2){5, 0});
        add_disc(world, (Disc){{2.5, 0}, .radius = told == TOLD_PEOPLE ? 0.2 : 0.5});
        expect_to_catch_up(world, 8);
        assert_between(world->least_gap, 0.05, 0.5);
    }
}

static void it_finds_its_way_round_a_long_counter(void **state) {
    World *world = world_start(state, TOLD_SCAN, (Vector2){4, 0});
    add_wall(world, (Vector2){2, -4.5}, (Vector2){2, 4.5});
    expect_to_catch_up(world, 18);
}

static void it_goes_round_a_wall_of_the_map(void **state) {
    Buffer cells = {0};
    for (int i = 0; i < 80 * 120; i++)
        buffer_printf(&cells, "%s%d", i ? "," : "", i % 80 == 40 && i / 80 < 105 ? 100 : 0);
    expect_ok(http_put(*state, "/v1/maps/hall",
                       "{'resolution':0.1,'origin':[-2,-6,0],'width':80,'height':120,'data':[%s]}",
                       cells.data));
    buffer_free(&cells);
    World *world = world_start(state, TOLD_NOTHING, (Vector2){4.5, 0});
    add_wall(world, (Vector2){2.05, -6}, (Vector2){2.05, 4.44});
    world->extra = ",'map':'hall'";
    expect_to_catch_up(world, 18);
}

static void it_passes_what_the_person_brushed_without_falling_behind(void **state) {
    for (Told told = TOLD_SCAN; told <= TOLD_PEOPLE; told++) {
        World *world = world_start(state, told, (Vector2){2, 0});
        add_disc(world, (Disc){{7, 0.38}, .radius = 0.2});
        add_disc(world, (Disc){{10, -0.38}, .radius = 0.2});
        walk(world, ahead, 5);
        while (world->t < 12) {
            walk(world, ahead, PERIOD);
            assert_between(range_of(world), 1.1, 2);
        }
        assert_between(world->least_gap, 0.04, 0.5);
    }
}

static void it_keeps_clear_of_people_who_cross_or_come_towards_it(void **state) {
    static const Disc walkers[] = {{{6.4, -5.6}, {0, 1}, 0.2}, {{15, 0.42}, {-1, 0}, 0.2}};
    for (size_t i = 0; i < COUNT_OF(walkers); i++) {
        World *world = world_start(state, TOLD_PEOPLE, (Vector2){2, 0});
        add_disc(world, walkers[i]);
        walk(world, ahead, 11);
        expect_to_catch_up(world, 4);
        assert_between(world->least_gap, 0.1, INFINITY);
    }
}

static void a_door_that_shuts_obstructs_it_until_it_opens(void **state) {
    World *world = world_start(state, TOLD_SCAN, (Vector2){2, 0});
    add_wall(world, (Vector2){-1, 0.8}, (Vector2){10, 0.8});
    add_wall(world, (Vector2){-1, -0.8}, (Vector2){10, -0.8});
    add_wall(world, (Vector2){-1, -0.8}, (Vector2){-1, 0.8});
    size_t open = world->count;
    world->extra = ",'distance':2";
    walk(world, ahead, 4.6);
    add_wall(world, (Vector2){6, -0.8}, (Vector2){6, 0.8});
    walk(world, ahead, 3);
    expect_halt(world, "obstructed");
    world->count = open;
    world->extra = "";
    expect_to_catch_up(world, 7);
}

static void it_leaves_the_trail_by_no_more_than_allowed(void **state) {
    World *world = world_start(state, TOLD_SCAN, (Vector2){2, 0});
    add_wall(world, (Vector2){6, 0.22}, (Vector2){6, 1.5});
    add_wall(world, (Vector2){6, -0.22}, (Vector2){6, -1.5});
    world->extra = ",'max_deviation':1";
    walk(world, ahead, 8);
    expect_halt(world, "obstructed");
    world->extra = "";
    expect_to_catch_up(world, 10);
}

static void it_follows_whatever_its_field_of_view(void **state) {
    static const double degrees[] = {69, 180, 270, 360};
    for (size_t i = 0; i < 2 * COUNT_OF(degrees); i++) {
        World *world = world_start(state, TOLD_SCAN, (Vector2){-1, 2});
        world->field_of_view = degrees[i / 2] * M_PI / 180;
        world->is_box = i % 2;
        add_wall(world, (Vector2){-0.2, 3}, (Vector2){-0.2, 5.2});
        add_wall(world, (Vector2){-0.2, 5.2}, (Vector2){2, 5.2});
        walk(world, (Vector2){0, 0.8}, 5);
        walk(world, (Vector2){0.8, 0}, 6);
        expect_to_catch_up(world, 7);
    }
}

static void a_frozen_scan_stops_it(void **state) {
    World *world = world_start(state, TOLD_SCAN, (Vector2){2, 0});
    walk(world, ahead, 5);
    world->scan_frozen = true;
    walk(world, ahead, 1.5);
    expect_halt(world, "stale");
    world->scan_frozen = false;
    expect_to_catch_up(world, 5);
}

static void memory_stays_within_its_limit_in_a_forest(void **state) {
    World *world = world_start(state, TOLD_SCAN, (Vector2){2, 0});
    for (int i = 0; i < 800; i++) {
        double side = (i % 2 ? 1 : -1) * random_between(&world->random, 0.8, 6);
        add_disc(world, (Disc){{random_between(&world->random, -3, 30), side}, .radius = 0.05});
    }
    world->extra = ",'distance':12,'delay':0.05";
    walk(world, ahead, 30);
    assert_between((double)strlen(world->memory), 6000, MEMORY_LIMIT);
    assert_string_equal(world->status, "following");
}

static void obstacles_need_a_footprint(void **state) {
    expect_problem(http_post(*state, STEP, "{'t':0,'state':[0,0,0],'obstacles':[]}"), 422,
                   "footprint");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_person_is_no_obstacle),
        cmocka_unit_test(it_goes_round_what_stands_between),
        cmocka_unit_test(it_finds_its_way_round_a_long_counter),
        cmocka_unit_test(it_goes_round_a_wall_of_the_map),
        cmocka_unit_test(it_passes_what_the_person_brushed_without_falling_behind),
        cmocka_unit_test(it_keeps_clear_of_people_who_cross_or_come_towards_it),
        cmocka_unit_test(a_door_that_shuts_obstructs_it_until_it_opens),
        cmocka_unit_test(it_leaves_the_trail_by_no_more_than_allowed),
        cmocka_unit_test(it_follows_whatever_its_field_of_view),
        cmocka_unit_test(a_frozen_scan_stops_it),
        cmocka_unit_test(memory_stays_within_its_limit_in_a_forest),
        cmocka_unit_test(obstacles_need_a_footprint),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
