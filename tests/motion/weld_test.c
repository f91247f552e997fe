#include "solvers/scalar.h"
#include "tests/motion/rig.h"

#define WELD "/v1/weld/plan"
#define SIX "{'robot':'six','start':" RIG_START ",'dt':0.02,"
#define SETTINGS                                                                                   \
    "'settings':{'wire_feed_m_min':4.4,'travel_speed_cm_min':36,'voltage_v':18.5,'nozzle_"         \
    "distance_mm':12},"
#define STRAIGHT "{'points':[[0.5,0,0.2],[0.5,0.05,0.2]],'normal':[0,0,1]}"
#define ELL "'points':[[0.5,0,0.2],[0.5,0.03,0.2],[0.53,0.03,0.2]],'normal':[0,0,1]"

static const double degree = M_PI / 180;
static const Vector3 up = {0, 0, 1};

/* What the torch should be doing when the weld point is near `point`. */
typedef struct {
    Vector3 point, normal;
} Wanted;

typedef struct {
    Wanted (*nearest)(Vector3 point);
    double speed, standoff, travel_angle;
    double length; /* welded in all */
} Bead;

static bool arc_is_on(const json_t *reply, size_t index) {
    return json_is_true(json_at(reply, "trajectory.arc.%zu", index));
}

static Frame weld_point(const json_t *reply, size_t index, double standoff) {
    RigPosture posture = rig_sample(reply, "positions", index);
    Frame tip = rig_tip(&posture);
    frame_shift(&tip, (Vector3){0, 0, standoff});
    return tip;
}

/* Returns how many times the arc is struck. */
static int assert_lays(const json_t *reply, const Bead *bead) {
    rig_assert_runs(reply, RIG_VELOCITY, 2 * RIG_VELOCITY);
    double dt = number_at(reply, "trajectory.t.1"), welded = 0;
    int strikes = 0;
    for (size_t i = 1; i + 1 < rig_sample_count(reply); i++) {
        if (!arc_is_on(reply, i))
            continue;
        strikes += !arc_is_on(reply, i - 1);
        Frame torch = weld_point(reply, i, bead->standoff);
        Vector3 step =
            vector3_subtract(weld_point(reply, i + 1, bead->standoff).origin, torch.origin);
        Wanted wanted = bead->nearest(torch.origin);
        Vector3 wire =
            vector3_add(vector3_scale(wanted.normal, -cos(bead->travel_angle)),
                        vector3_scale(step, sin(bead->travel_angle) / vector3_length(step)));
        assert_near(vector3_distance(wanted.point, torch.origin), 0, 2e-4);
        assert_near(vector3_distance(wire, torch.z), 0, 0.5 * degree);
        assert_near(vector3_length(step) / dt / bead->speed, 1, 0.02);
        welded += vector3_length(step);
    }
    assert_near(welded, bead->length, strikes * (bead->speed * dt + 3e-4));
    assert_int_equal(json_array_size(json_at(reply, "welds")), strikes);
    return strikes;
}

/* The least gap, between two times, from a box to the axis of a torch that is 0.15 m long. */
static double torch_clearance(const json_t *reply, double from, double to, RigBox box) {
    double least = INFINITY;
    for (size_t i = 0; i < rig_sample_count(reply); i++) {
        double time = number_at(reply, "trajectory.t.%zu", i);
        for (int k = 0; time >= from && time <= to && k <= 30; k++) {
            Vector3 at = vector3_subtract(weld_point(reply, i, 0.005 * k).origin, box.centre);
            least =
                fmin(least, fmax(fabs(at.x) - box.size.x / 2,
                                 fmax(fabs(at.y) - box.size.y / 2, fabs(at.z) - box.size.z / 2)));
        }
    }
    return least;
}

static Wanted on_ell(Vector3 point) {
    Vector3 first = {0.5, clamp(point.y, 0, 0.03), 0.2},
            second = {clamp(point.x, 0.5, 0.53), 0.03, 0.2};
    return (Wanted){
        vector3_distance(point, first) < vector3_distance(point, second) ? first : second, up};
}

static Wanted on_fillet(Vector3 point) {
    return (Wanted){{0.5, clamp(point.y, -0.1, 0.1), 0.2}, {-M_SQRT1_2, 0, M_SQRT1_2}};
}

/* At any height. */
static Wanted on_pipe(Vector3 point) {
    double angle = atan2(point.y, point.x - 0.6);
    return (Wanted){{0.6 + 0.03 * cos(angle), 0.03 * sin(angle), point.z},
                    {sin(0.5) * cos(angle), sin(0.5) * sin(angle), cos(0.5)}};
}

static void a_bead_gives_settings_and_a_motion_at_their_speed(void **state) {
    const RigBox parts[] = {{{0.5, 0, 0.1}, {0.4, 0.4, 0.2}},
                            {{0.51, 0, 0.25}, {0.02, 0.4, 0.1}},
                            {{0.45, 0.3, 0.4}, {0.3, 0.01, 0.8}}};
    json_t *reply = expect_ok(
        http_post(*state, WELD,
                  "{'robot':'six','start':[1.2,0.3,1.4,0,1.2,0],'scene':%s,'bead':{'width_mm':9.5,'"
                  "height_mm':3},'fixed':{'nozzle_distance_mm':12},'dt':0.05,"
                  "'frame':{'position':[0.5,0,0.2],'rpy':[0,0,1.5707963267948966]},"
                  "'seams':[{'points':[[-0.1,0,0],[0,0,0],[0,0,0],[0.1,0,0]],'normal':[0,1,1],'"
                  "travel_angle':0.2}]}",
                  rig_scene(parts, COUNT_OF(parts))));
    Bead bead = {on_fillet, number_at(reply, "settings.travel_speed_cm_min") / 6000, 0.012, 0.2,
                 0.2};
    assert_int_equal(assert_lays(reply, &bead), 1);
    assert_near(number_at(reply, "predicted.width_mm"), 9.5, 0.15);
    assert_true(rig_clearance(json_at(reply, "trajectory.positions"), parts, COUNT_OF(parts)) > 0);
    size_t struck = (size_t)lround(number_at(reply, "welds.0.start") / 0.05);
    assert_true(arc_is_on(reply, struck) && !arc_is_on(reply, struck - 1));
    assert_near(weld_point(reply, struck, 0.012).origin.y, -0.1, 1e-6);
    Frame end = weld_point(reply, rig_sample_count(reply) - 1, 0.062);
    assert_near(vector3_distance(end.origin, (Vector3){0.5, 0.1, 0.2}), 0, 0.002);
}

static void a_corner_is_welded_through_unless_the_torch_must_swing(void **state) {
    Bead bead = {on_ell, 0.006, 0.012, 0, 0.06};
    assert_int_equal(
        assert_lays(expect_ok(http_post(*state, WELD, SIX SETTINGS "'seams':[{" ELL "}]}")), &bead),
        1);
    assert_int_equal(
        assert_lays(expect_ok(http_post(*state, WELD,
                                        SIX SETTINGS "'seams':[{" ELL
                                                     "}],'limits':{'acceleration':0.02}}")),
                    &bead),
        2);
    bead.travel_angle = -0.2;
    json_t *reply =
        expect_ok(http_post(*state, WELD, SIX SETTINGS "'seams':[{" ELL ",'travel_angle':-0.2}]}"));
    assert_int_equal(assert_lays(reply, &bead), 2);
    assert_contains(text_at(reply, "warnings.0"), "the arc is put out");
}

static Wanted on_level_circle(Vector3 point) {
    return (Wanted){on_pipe((Vector3){point.x, point.y, 0.2}).point, up};
}

static void a_fine_polyline_is_one_weld(void **state) {
    Buffer points = {0};
    for (int i = 0; i <= 200; i++)
        buffer_printf(&points, "%s[%.6f,%.6f,0.2]", i ? "," : "", 0.6 + 0.03 * cos(i * 0.025),
                      0.03 * sin(i * 0.025));
    json_t *reply = expect_ok(http_post(
        *state, WELD, SIX SETTINGS "'seams':[{'points':[%s],'normal':[0,0,1],'travel_angle':0.2}]}",
        points.data));
    assert_int_equal(assert_lays(reply, &(Bead){on_level_circle, 0.006, 0.012, 0.2, 0.15}), 1);
    buffer_free(&points);
}

static void the_rounding_of_scanned_points_does_not_put_the_arc_out(void **state) {
    Buffer points = {0};
    for (int i = 0; i <= 100; i++)
        buffer_printf(&points, "%s[%.4f,%.4f,0.2]", i ? "," : "", 0.5 + 0.01 * sin(i * 0.05),
                      i * 0.001);
    json_t *reply = expect_ok(http_post(
        *state, WELD, SIX SETTINGS "'seams':[{'points':[%s],'normal':[0,0,1],'travel_angle':0.2}]}",
        points.data));
    rig_assert_runs(reply, RIG_VELOCITY, 2 * RIG_VELOCITY);
    assert_int_equal(json_array_size(json_at(reply, "welds")), 1);
    buffer_free(&points);
}

static void layers_rise_by_the_bead_and_wind_nothing_up(void **state) {
    const char *const starts[] = {"'six','start':" RIG_START,
                                  "'seven','start':[0.7,0.3,0.4,1.4,0,1.2,0]"};
    for (size_t arm = 0; arm < 2; arm++) {
        json_t *reply = expect_ok(http_post(
            *state, WELD,
            "{'robot':%s," SETTINGS
            "'layers':12,'dt':0.1,'standoff':0.012,'seams':[{'circle':{'center':[0.6,0,0.2],"
            "'axis':[0,0,2],'radius':0.03},'work_angle':0.5,'travel_angle':0.15}]}",
            starts[arm]));
        assert_int_equal(
            assert_lays(reply, &(Bead){on_pipe, 0.006, 0.012, 0.15, 12 * 2 * M_PI * 0.03}), 12);
        RigPosture firsts[12];
        for (size_t layer = 0; layer < 12; layer++) {
            size_t struck = (size_t)lround(number_at(reply, "welds.%zu.start", layer) / 0.1);
            assert_near(weld_point(reply, struck + 100, 0.012).origin.z,
                        0.2 + (double)layer * number_at(reply, "predicted.height_mm") / 1000, 3e-5);
            firsts[layer] = rig_sample(reply, "positions", struck);
            for (size_t j = 0; j < firsts[layer].count; j++)
                assert_near(firsts[layer].joints[j], firsts[layer % 2].joints[j], 0.1);
        }
    }
}

static void seams_take_turns_layer_by_layer(void **state) {
    json_t *reply = expect_ok(
        http_post(*state, WELD,
                  SIX SETTINGS "'layers':2,'layer_height':0.002,'seams':[" STRAIGHT
                               ",{'points':[[0.5,-0.3,0.2],[0.52,-0.3,0.2]],'normal':[0,0,1]}]}"));
    rig_assert_runs(reply, RIG_VELOCITY, 2 * RIG_VELOCITY);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(number_at(reply, "welds.%d.seam", i), i % 2);
        assert_int_equal(number_at(reply, "welds.%d.layer", i), i / 2);
        assert_near(number_at(reply, "welds.%d.end", i) - number_at(reply, "welds.%d.start", i),
                    (i % 2 ? 0.02 : 0.05) / 0.006, 1e-3);
    }
}

/* The first seam stands higher, so the straight way between the others crosses its wall. */
static void a_transfer_goes_round_what_has_been_built(void **state) {
    json_t *reply = expect_ok(
        http_post(*state, WELD,
                  SIX SETTINGS "'layers':2,'layer_height':0.02,'seams':["
                               "{'points':[[0.48,0,0.25],[0.52,0,0.25]],'normal':[0,0,1]},"
                               "{'points':[[0.5,0.11,0.2],[0.5,0.1,0.2]],'normal':[0,0,1]},"
                               "{'points':[[0.5,-0.1,0.2],[0.5,-0.11,0.2]],'normal':[0,0,1]}],"
                               "'tool':{'position':[0,0,0.15]}}"));
    rig_assert_runs(reply, RIG_VELOCITY, 2 * RIG_VELOCITY);
    assert_true(torch_clearance(reply, number_at(reply, "welds.1.end"),
                                number_at(reply, "welds.2.start"),
                                (RigBox){{0.5, 0, 0.26}, {0.04, 0.008, 0.02}}) > 0);
}

static void a_torch_without_a_body_is_not_dragged_through_the_cell(void **state) {
    const RigBox fence = {{0.55, 0.2, 0.15}, {0.5, 0.01, 0.3}};
    json_t *reply = expect_ok(
        http_post(*state, WELD,
                  SIX SETTINGS "'scene':%s,'tool':{'position':[0,0,0.15]},'seams':[" STRAIGHT
                               ",{'points':[[0.5,0.35,0.2],[0.5,0.36,0.2]],'normal':[0,0,1]}]}",
                  rig_scene(&fence, 1)));
    rig_assert_runs(reply, RIG_VELOCITY, 2 * RIG_VELOCITY);
    assert_true(torch_clearance(reply, 0, INFINITY, fence) > 0);
}

/* The second seam runs 2 cm below the first, so the torch would pass through that bead. */
static void a_weld_does_not_run_through_an_earlier_bead(void **state) {
    const char *const torches[] = {
        "", "'attached':[{'cylinder':{'radius':0.005,'length':0.15},'position':[0,0,0.075]}],"};
    for (size_t i = 0; i < COUNT_OF(torches); i++) {
#define OVER(y)                                                                                    \
    SIX SETTINGS "%s'tool':{'position':[0,0,0.15]},'seams':[{'points':[[0.48," y ",0.22],[0.52," y \
                 ",0.22]],'normal':[0,0,1]}," STRAIGHT "]}"
        json_t *reply = expect_ok(http_post(*state, WELD, OVER("0.025"), torches[i]));
        rig_assert_fails(reply, "collision", "path", 1);
        assert_string_equal(text_at(reply, "collides.1"), "beads");
        rig_assert_runs(expect_ok(http_post(*state, WELD, OVER("0.07"), torches[i])), RIG_VELOCITY,
                        2 * RIG_VELOCITY);
    }
}

static void a_tool_whose_tip_is_on_the_seam_crosses_beads_and_builds_on_them(void **state) {
    const RigBox plate = {{0.5, 0, 0.1}, {0.2, 0.2, 0.2}};
    json_t *reply = expect_ok(http_post(
        *state, WELD,
        SIX SETTINGS
        "'scene':%s,'tool':{'position':[0,0,0.15]},'standoff':0,'layers':3,'seams':[" STRAIGHT
        ",{'points':[[0.48,0.02,0.2],[0.52,0.02,0.2]],'normal':[0,0,1],'travel_angle':0.3}]}",
        rig_scene(&plate, 1)));
    rig_assert_runs(reply, RIG_VELOCITY, 2 * RIG_VELOCITY);
}

/* The load sticks out to one side, and the post stands where it would pass near the seam's end. */
static void the_roll_is_chosen_for_the_whole_seam(void **state) {
    const RigBox post = {{0.4, 0.3, 0.3}, {0.1, 0.1, 0.3}};
    json_t *reply = expect_ok(
        http_post(*state, WELD,
                  "{'robot':'six','start':[0,0.5,1.7,0,0.94,0],'dt':0.5," SETTINGS "'scene':%s,"
                  "'attached':[{'box':[0.2,0.02,0.02],'position':[0.1,0,-0.03]}],"
                  "'seams':[{'points':[[0.55,0,0.2],[0.55,0.3,0.2]],'normal':[0,0,1]}]}",
                  rig_scene(&post, 1)));
    rig_assert_runs(reply, RIG_VELOCITY, 2 * RIG_VELOCITY);
    assert_int_equal(json_array_size(json_at(reply, "welds")), 1);
    assert_true(weld_point(reply, rig_sample_count(reply) - 1, 0).x.x > -0.9);
}

static void what_cannot_be_welded_gives_nothing_to_run(void **state) {
    json_t *reply =
        expect_ok(http_post(*state, WELD, SIX "'bead':{'width_mm':30},'seams':[" STRAIGHT "]}"));
    assert_string_equal(text_at(reply, "status"), "unreachable");
    assert_string_equal(text_at(reply, "cause"), "bead");
    assert_true(!json_at(reply, "trajectory") && !json_at(reply, "settings"));

    reply = expect_ok(http_post(*state, WELD,
                                SIX SETTINGS
                                "'seams':[" STRAIGHT
                                ",{'points':[[0.6,0,0.2],[1.6,0,0.2]],'normal':[0,0,1]}]}"));
    rig_assert_fails(reply, "unreachable", "reach", 1);
    assert_near(number_at(reply, "position.0"), sqrt(1 - 0.112 * 0.112), 0.002);

    const RigBox clamp = {{0.5, 0.05, 0.3}, {0.02, 0.02, 0.02}};
    reply = expect_ok(http_post(*state, WELD, SIX SETTINGS "'scene':%s,'seams':[" STRAIGHT "]}",
                                rig_scene(&clamp, 1)));
    rig_assert_fails(reply, "collision", "path", 0);

    reply = expect_ok(http_post(
        *state, WELD, SIX SETTINGS "'limits':{'velocity':0.002},'seams':[" STRAIGHT "]}"));
    rig_assert_fails(reply, "unreachable", "speed", 0);
}

/* The torch passes within a degree of the forearm's axis, where the wrist must spin. */
static void a_pipe_beside_a_singularity_is_too_fast_and_not_past_a_limit(void **state) {
    static const struct {
        const char *origin, *axis;
        double limit;
    } joints[] = {{"0 0 0.7", "0 0 1", 3},   {"0.25 0 0", "0 1 0", 2}, {"0.7 0 0", "0 1 0", 2.5},
                  {"0.7 0 0", "1 0 0", 6.1}, {"0 0 0", "0 1 0", 2.2},  {"0 0 0", "1 0 0", 6.1}};
    Buffer urdf = {0};
    buffer_append_text(&urdf, "<robot name='r'><link name='l0'/>");
    for (size_t i = 0; i < COUNT_OF(joints); i++)
        buffer_printf(&urdf,
                      "<link name='l%zu'/><joint name='j%zu' type='revolute'><parent link='l%zu'/>"
                      "<child link='l%zu'/><origin xyz='%s'/><axis xyz='%s'/>"
                      "<limit lower='%g' upper='%g' velocity='3' effort='1'/></joint>",
                      i + 1, i + 1, i, i + 1, joints[i].origin, joints[i].axis, -joints[i].limit,
                      joints[i].limit);
    buffer_append_text(&urdf, "</robot>");
    expect_ok(http_send(*state, "PUT", "/v1/robots/wide", "Content-Type: application/xml",
                        urdf.data, urdf.size));
    buffer_free(&urdf);
    json_t *reply = expect_ok(
        http_post(*state, WELD,
                  "{'robot':'wide','start':[0,-1,2,0,0.5,0],'dt':0.5," SETTINGS
                  "'tool':{'position':[0.35,0,0],'rpy':[0,1.5708,0]},'seams':[{'work_angle':0.732,"
                  "'circle':{'center':[0.6,-0.9,0.6],'axis':[0,0,1],'radius':0.08}}]}"));
    rig_assert_fails(reply, "unreachable", "speed", 0);
}

static void a_model_with_other_names_says_which_is_the_speed(void **state) {
    Buffer table = {0};
    buffer_append_text(&table, "feed,pace,width\n");
    for (int i = 0; i < 16; i++)
        buffer_printf(&table, "%d,%d,%d\n", 3 + i % 4, 4 + i / 4, 9 + i % 4 - i / 4);
    expect_ok(http_send_csv(
        *state, "POST",
        "/v1/weld/train?name=own&inputs=%5B%22feed%22,%22pace%22%5D&outputs=%5B%22width%22%5D",
        table.data));
    buffer_free(&table);
#define OWN SIX "'model':'own','settings':{'feed':4,'pace':5},'seams':[{" ELL "}]"
#define PACE ",'speed_input':{'name':'pace','unit':'mm/s'}"
    expect_problem(http_post(*state, WELD, OWN "}"), 422, "speed_input is required");
    expect_problem(http_post(*state, WELD, OWN PACE "}"), 422, "standoff is required");
    expect_problem(http_post(*state, WELD, OWN PACE ",'standoff':0.015,'layers':2}"), 422,
                   "layer_height is required");
    assert_lays(expect_ok(http_post(*state, WELD, OWN PACE ",'standoff':0.015}")),
                &(Bead){on_ell, 0.005, 0.015, 0, 0.06});
}

static void bad_requests_name_their_field(void **state) {
    expect_problem(http_post(*state, WELD, SIX "'seams':[" STRAIGHT "]}"), 422, "bead or settings");
    expect_problem(http_post(*state, WELD, SIX SETTINGS "'seams':[{" ELL ",'travel_angle':15}]}"),
                   422, "15 degrees are 0.2618");
    expect_problem(http_post(*state, WELD,
                             SIX SETTINGS
                             "'seams':[{'points':[[0.5,0,0.2],[0.5,0,0.3]],'normal':[0,0,1]}]}"),
                   422, "seams[0].points[1]");
    expect_problem(http_post(*state, WELD,
                             SIX SETTINGS
                             "'seams':[{'points':[[0.5,0,0.2],[0.5,0,0.2]],'normal':[0,0,1]}]}"),
                   422, "the same point");
    expect_problem(http_post(*state, WELD, SIX SETTINGS "'layers':10000,'seams':[" STRAIGHT "]}"),
                   413, "raise dt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bead_gives_settings_and_a_motion_at_their_speed),
        cmocka_unit_test(a_corner_is_welded_through_unless_the_torch_must_swing),
        cmocka_unit_test(a_fine_polyline_is_one_weld),
        cmocka_unit_test(the_rounding_of_scanned_points_does_not_put_the_arc_out),
        cmocka_unit_test(layers_rise_by_the_bead_and_wind_nothing_up),
        cmocka_unit_test(seams_take_turns_layer_by_layer),
        cmocka_unit_test(a_transfer_goes_round_what_has_been_built),
        cmocka_unit_test(a_torch_without_a_body_is_not_dragged_through_the_cell),
        cmocka_unit_test(a_weld_does_not_run_through_an_earlier_bead),
        cmocka_unit_test(a_tool_whose_tip_is_on_the_seam_crosses_beads_and_builds_on_them),
        cmocka_unit_test(the_roll_is_chosen_for_the_whole_seam),
        cmocka_unit_test(what_cannot_be_welded_gives_nothing_to_run),
        cmocka_unit_test(a_pipe_beside_a_singularity_is_too_fast_and_not_past_a_limit),
        cmocka_unit_test(a_model_with_other_names_says_which_is_the_speed),
        cmocka_unit_test(bad_requests_name_their_field),
    };
    return cmocka_run_group_tests(tests, rig_setup, daemon_teardown);
}
