/* The follow operations, through the daemon. */
#include "tests/follow/walks.h"
#include "tests/support/daemon.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREDICT "/v1/follow/predict"
#define STEP "/v1/follow/step"
#define TRAIN "/v1/follow/train"
#define WALKER "{'t':[0,0.4,0.7,1.2,1.6],'x':[0,0.4,0.7,1.2,1.6],'y':[1,1,1,1,1]}"
#define STANDER "{'t':[0,0.5,1,1.5],'x':[2,2.01,1.99,2],'y':[0,0.01,0,-0.01]}"
#define STALE "{'t':[-3,-2.5],'x':[0,1],'y':[0,0]}"

static void predict_tells_moving_standing_and_lost_apart(void **state) {
    json_t *reply = expect_ok(http_post(*state, PREDICT,
                                        "{'tracks':[" WALKER "," STANDER "," STALE
                                        "],'now':1.8,'robot':[3,0,0]}"));
    assert_string_equal(text_at(reply, "results.0.status"), "moving");
    assert_near(number_at(reply, "results.0.heading"), 0, 1e-9);
    assert_near(number_at(reply, "results.0.predictions.1.horizon"), 1.2, 0);
    assert_near(number_at(reply, "results.0.predictions.1.x"), 3, 0.1);
    assert_near(number_at(reply, "results.0.predictions.1.bearing"), M_PI / 2, 0.1);
    assert_between(number_at(reply, "results.0.predictions.1.radius"), 0.2, 0.8);

    assert_string_equal(text_at(reply, "results.1.status"), "standing");
    assert_null(json_at(reply, "results.1.heading"));
    assert_near(number_at(reply, "results.1.predictions.0.x"), 2, 0.01);
    assert_near(number_at(reply, "results.1.predictions.1.x"),
                number_at(reply, "results.1.predictions.0.x"), 0);

    assert_string_equal(text_at(reply, "results.2.status"), "lost");
    assert_int_equal(json_array_size(json_at(reply, "results.2.predictions")), 0);
}

static void a_mixed_csv_log_predicts_as_json_does(void **state) {
    json_t *reply = expect_ok(http_post(*state, PREDICT, "{'tracks':[" WALKER "],'horizons':[3]}"));
    double x = number_at(reply, "results.0.predictions.0.x");
    reply = expect_ok(http_send_csv(*state, "POST", PREDICT "?horizons=%5B3%5D",
                                    "t,track,x,y\n0,b,5,5\n0,a,0,1\n0.4,a,0.4,1\n0.4,b,5,5\n"
                                    "0.7,a,0.7,1\n1.2,a,1.2,1\n1.6,a,1.6,1\n"));
    assert_string_equal(text_at(reply, "results.0.track"), "b");
    assert_string_equal(text_at(reply, "results.0.status"), "standing");
    assert_near(number_at(reply, "results.1.predictions.0.x"), x, 0);
}

static void bad_tracks_are_named(void **state) {
    static const char *const cases[][2] = {
        {"{'t':[0,1,2],'x':[0,1],'y':[0,1,2]}", "tracks[1].x has 2 values but t has 3"},
        {"{'t':[0,2,1],'x':[0,1,2],'y':[0,1,2]}", "tracks[1].t[2] must be later"},
        {"{'t':[0,0],'x':[0,1],'y':[0,1]}", "tracks[1].t[1] must be later"},
        {"{'t':[0],'x':[0],'y':[0]}", "tracks[1].t has too few points"},
        {"{'t':[0,1],'x':[0,null],'y':[0,1]}", "tracks[1].x[1]"},
        {"{'t':[0,1],'x':[0,1]}", "tracks[1].y"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(http_post(*state, PREDICT, "{'tracks':[" WALKER ",%s]}", cases[i][0]), 422,
                       cases[i][1]);
    expect_problem(http_post(*state, PREDICT, "{'tracks':[" WALKER "],'horizons':[3.1]}"), 422,
                   "horizons[0]");
    expect_problem(http_post(*state, PREDICT, "{'tracks':[" WALKER "],'now':1}"), 422,
                   "before tracks[0].t[4]");
    expect_problem(
        http_send_csv(*state, "POST", PREDICT, "track,t,x,y\n7,1,0,0\n7,2,0,0\n7,1.5,0,0\n"), 422,
        "line 4, column 't': track '7' at index 2");
    expect_problem(http_send_csv(*state, "POST", PREDICT, "id,t,x,y\n7,1,0,0\n8,2,0,0\n"), 422,
                   "too few points");
    expect_problem(http_send_csv(*state, "POST", PREDICT, "who,t,x,y\n7,1,0,0\n8,2,0,0\n"), 422,
                   "no column 'track'");
}

static void wrong_units_are_pointed_out(void **state) {
    json_t *reply =
        expect_ok(http_send_csv(*state, "POST", PREDICT, "t,x,y\n0,0,0\n0.4,400,0\n0.8,800,0\n"));
    assert_contains(text_at(reply, "warnings.0"), "metres");
    reply =
        expect_ok(http_send_csv(*state, "POST", PREDICT, "t,x,y\n0,0,0\n400,0.4,0\n800,0.8,0\n"));
    assert_contains(text_at(reply, "warnings.0"), "seconds");
    expect_problem(http_send_csv(*state, "POST", TRAIN "?name=few", "t,x,y\n0,0,0\n400,0.4,0\n"),
                   422, "too few");
}

static void a_trained_model_predicts_alike_after_export(void **state) {
    Walks scene = walks_of_turners(60, 25, 1);
    Buffer csv = walks_csv(&scene);
    walks_free(&scene);
    json_t *reply =
        expect_ok(http_send_csv(*state, "POST", TRAIN "?name=lab&form=robot", csv.data));
    buffer_free(&csv);
    assert_string_equal(text_at(reply, "predictor"), "network");
    assert_true(number_at(reply, "validation.1.model_rmse") <
                number_at(reply, "validation.1.kalman_rmse"));
    assert_near(number_at(reply, "membership_functions.4.before.0"), -0.6, 0);
    json_t *functions = json_incref(json_at(reply, "membership_functions"));

    const Reply *exported = http_get(*state, "/v1/models/lab");
    assert_near(number_at(exported->json, "model.membership_functions.0.after.1"),
                number_at(functions, "0.after.1"), 0);
    json_decref(functions);
    char *document = strdup(exported->body.data);
    expect_ok(http_send(*state, "PUT", "/v1/models/copy", NULL, document, strlen(document)));
    strstr(document, "\"rules\"")[1] = 'm';
    expect_problem(http_send(*state, "PUT", "/v1/models/bad", NULL, document, strlen(document)),
                   422, "mules");
    free(document);

    double x[2];
    for (int i = 0; i < 2; i++) {
        reply = expect_ok(http_post(*state, PREDICT,
                                    "{'model':'%s','tracks':[" WALKER "],'robot':[0.4,1,0]}",
                                    i ? "copy" : "lab"));
        x[i] = number_at(reply, "results.0.predictions.1.x");
    }
    assert_near(x[0], 2.8, 0.15);
    assert_near(x[1], x[0], 0);
    expect_problem(http_post(*state, PREDICT, "{'model':'lab','tracks':[" WALKER "]}"), 422,
                   "robot is required");
}

enum {
    MEMORY_SIZE = 8192
};

/* Follows a walker for 6 s and returns where the robot ends. */
static PlanarPose drive(Daemon *daemon, bool in_robot_frame, int restart_at,
                        char memory[MEMORY_SIZE]) {
    PlanarPose robot = {0};
    memory[0] = '\0';
    for (int k = 0; k < 60; k++) {
        double t = 0.1 * k;
        Vector2 seen = {2 + t, sin(t / 2)};
        if (in_robot_frame)
            seen = vector2_into(vector2_subtract(seen, (Vector2){robot.x, robot.y}),
                                direction_of(robot.theta));
        if (k == restart_at)
            daemon_restart(daemon);
        json_t *reply =
            expect_ok(http_post(daemon, STEP,
                                "{'t':%.17g,'state':[%.17g,%.17g,%.17g],'person':[%.17g,%.17g],"
                                "'person_frame':'%s','config':{'v_max':1.5},'memory':'%s'}",
                                t, robot.x, robot.y, robot.theta, seen.x, seen.y,
                                in_robot_frame ? "robot" : "world", memory));
        assert_string_equal(text_at(reply, "status"), "following");
        assert_true(snprintf(memory, MEMORY_SIZE, "%s", text_at(reply, "memory")) < MEMORY_SIZE);
        robot =
            nmpc_rk4_step(robot, (Control){number_at(reply, "v"), number_at(reply, "omega")}, 0.1);
    }
    return robot;
}

static void step_follows_in_either_frame_and_across_a_restart(void **state) {
    char memory[MEMORY_SIZE];
    PlanarPose world = drive(*state, false, -1, memory), robot = drive(*state, true, 30, memory);
    assert_between(hypot(8 - world.x, sin(3) - world.y), 1.2, 1.35);
    assert_between(hypot(robot.x - world.x, robot.y - world.y), 0, 1e-4);

    const char *const start = "{'state':[5,0,0],'t':";
    json_t *reply =
        expect_ok(http_post(*state, STEP, "%s6,'person':[50,0],'memory':'%s'}", start, memory));
    assert_contains(text_at(reply, "warnings.0"), "reacquire");
    assert_contains(text_at(reply, "warnings.1"), "v_max");
    reply = expect_ok(http_post(*state, STEP, "%s7,'person':null,'memory':'%s'}", start, memory));
    assert_string_equal(text_at(reply, "status"), "lost");
    assert_near(number_at(reply, "v"), 0, 0);
    expect_problem(http_post(*state, STEP, "%s5,'memory':'%s'}", start, memory), 422, "go back");
    expect_problem(http_post(*state, STEP, "%s5,'config':{'v_min':0.1}}", start), 422, "v_min");
    memory[20] = memory[20] == 'A' ? 'B' : 'A';
    expect_problem(http_post(*state, STEP, "%s6,'memory':'%s'}", start, memory), 422, "memory");
}

/* Version 0.1.0 gave this 6 s into a walk along x, and then answered with v = 0.9966. */
static void a_released_memory_drives_on(void **state) {
    const char *memory =
        "mpmZmZmZF0CamZmZmZkfQAAAAAAAAAAAReiTBlWtVz8wX9gyAAAAgAEAgD8AAAAAwYXzOQZRYDpzX2Q7"
        "7U2KMgAAAIABAIA_AAAAAE1IJzoNzeQ6Mcs2PAAAAIAAAACAAACAPwAAAAC6W246UfGFO-vHRz0AAAAA"
        "AAAAAJrcITpfcIkwzczMvQAAAIDNzMw9LIQfOFvvZUJTmEk4WWiqEpqZmZmZmRdANB3FCtzU7z9BpW3Q"
        "aPA8OgAAAAAAAAAAzczMPQIAAAAgbW9kZWxzL2ZvbGxvd19wZWRlc3RyaWFuc0AxIAAdAIBoIzca38aO";
    json_t *reply = expect_ok(http_post(*state, STEP,
                                        "{'t':6,'state':[6.76747,0,0],'person':[8,0],'config':{'v_"
                                        "max':1.5,'accel_max':1.5},'memory':'%s'}",
                                        memory));
    assert_string_equal(text_at(reply, "status"), "following");
    assert_near(number_at(reply, "v"), 0.9966, 0.01);
    assert_near(number_at(reply, "range"), 1.2325, 1e-3);
}

/* One step at the origin, which passes `memory` on. */
static json_t *step(Daemon *daemon, char memory[MEMORY_SIZE], double t, const char *fields) {
    json_t *reply = expect_ok(
        http_post(daemon, STEP, "{'t':%g,'state':[0,0,0],%s,'memory':'%s'}", t, fields, memory));
    snprintf(memory, MEMORY_SIZE, "%s", text_at(reply, "memory"));
    return reply;
}

#define ANN "{'id':'ann','position':[1,0]}"
#define SEVEN "{'id':7,'position':[0,1.1]}"

static void only_the_target_is_followed(void **state) {
    char memory[MEMORY_SIZE] = "";
    json_t *reply = step(*state, memory, 0, "'target':'ann','people':[" SEVEN "]");
    assert_string_equal(text_at(reply, "status"), "waiting");
    assert_null(json_at(reply, "range"));
    reply = step(*state, memory, 0.1, "'target':'ann','people':[" SEVEN "," ANN "]");
    assert_near(number_at(reply, "range"), 1, 1e-6);
    reply = step(*state, memory, 0.2, "'target':'7','people':[" ANN "," SEVEN "]");
    assert_near(number_at(reply, "bearing"), M_PI / 2, 1e-6);
    step(*state, memory, 0.7, "'target':7,'people':[{'id':8,'position':[0,1.1]}]");
    reply = step(*state, memory, 1.3, "'target':7,'people':[]");
    assert_string_equal(text_at(reply, "status"), "lost");
    reply =
        step(*state, memory, 1.4, "'target':7,'people':[" SEVEN "],'reacquire':true,'pause':true");
    assert_string_equal(text_at(reply, "status"), "paused");
    assert_near(number_at(reply, "range"), 1.1, 1e-6);
}

static void bad_sightings_are_named(void **state) {
    static const char *const cases[][2] = {
        {"'people':[" ANN "]", "target is required"},
        {"'people':[" ANN "],'target':1,'person':[1,1]", "only one"},
        {"'people':[" ANN "," ANN "],'target':'ann'", "people[1].id"},
        {"'people':[{'position':[1,1]}],'target':1", "people[0].id"},
        {"'people':[{'id':1}],'target':1", "people[0].position"},
        {"'people':[],'target':1.5", "target"},
        {"'person':[1,1],'person_time':1.8e9", "one clock"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(http_post(*state, STEP, "{'t':5,'state':[0,0,0],%s}", cases[i][0]), 422,
                       cases[i][1]);
    json_t *reply = step(*state, (char[MEMORY_SIZE]){0}, 5, "'person':[3,0],'person_time':0");
    assert_contains(text_at(reply, "warnings.0"), "person_time");
    assert_near(number_at(reply, "v"), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predict_tells_moving_standing_and_lost_apart),
        cmocka_unit_test(a_mixed_csv_log_predicts_as_json_does),
        cmocka_unit_test(bad_tracks_are_named),
        cmocka_unit_test(wrong_units_are_pointed_out),
        cmocka_unit_test(a_trained_model_predicts_alike_after_export),
        cmocka_unit_test(step_follows_in_either_frame_and_across_a_restart),
        cmocka_unit_test(a_released_memory_drives_on),
        cmocka_unit_test(only_the_target_is_followed),
        cmocka_unit_test(bad_sightings_are_named),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
