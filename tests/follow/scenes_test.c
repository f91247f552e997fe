/* Accuracy on public recordings of pedestrians. It prints the figures in docs/follow.md. */
#include "tests/follow/chase.h"

#include "handlers/follow/tracks.h"
#include "solvers/follow/train.h"
#include "solvers/scalar.h"
#include "solvers/statistics.h"

#include <stdio.h>
#include <stdlib.h>

#define STEP 0.4
#define NOISE 0.05
#define HORIZON 1.2

enum {
    STEPS_AHEAD = 3,
    NOISE_DRAWS = 4
};

typedef struct {
    const char *title;
    const char *names[6]; /* ending with NULL */
    double most_error;
} Group;

static const Group outdoors = {"ETH/UCY", {"eth", "hotel", "zara1", "zara2", "univ"}, 0.31};
static const Group indoors = {"indoors", {"thor1", "thor3", "magni5"}, 0.38};

static Buffer read_recording(const char *name) {
    char path[64];
    snprintf(path, sizeof path, "follow/%s.csv", name);
    return read_public_data(path);
}

/* Adds the recording's tracks, resampled to STEP, and frees it. */
static void add_recording(Walks *scene, Buffer text) {
    Call call;
    call_open(&call, &(Request){text.data, text.size, "text/csv", ""}, BODY_CSV,
              &(Caller){.user = ""});
    Tracks tracks = read_table_tracks(&call, call_body_table(&call), 2);
    assert_string_equal(call.problem.detail, "");
    for (const Track *track = tracks.items; track < tracks.items + tracks.count; track++) {
        walks_begin_track(scene);
        for (int k = 0; track->t[0] + STEP * k < track->t[track->count - 1] + 1e-6; k++)
            walks_add(scene, STEP * k, track_at(track, track->t[0] + STEP * k));
    }
    call_close(&call);
    buffer_free(&text);
}

static Walks read_scene(const char *name) {
    Buffer text = read_recording(name);
    Walks scene = walks_create();
    add_recording(&scene, text);
    return scene;
}

typedef struct {
    double persistence, kalman, model, coverage;
} Errors;

/* At every step with four sightings so far. The noise is not that of any training. */
static Errors score(const FollowModel *model, const Walks *scene) {
    Errors sums = {0};
    double count = 0;
    FollowSample *samples = calloc(scene->points, sizeof *samples);
    Replay replay = {.noise = NOISE, .stride = 1, .random = random_stream(2020, 0)};
    for (int draw = 0; draw < NOISE_DRAWS; draw++)
        for (const Track *track = scene->tracks; track < scene->tracks + scene->count; track++) {
            size_t found = track_replay(track, model, &replay, samples);
            assert_int_equal(found, track->count > 6 ? track->count - 6 : 0);
            for (size_t s = 0; s < found; s++, count++) {
                FollowSample *sample = &samples[s];
                Vector2 truth = track_point(track, 3 + s + STEPS_AHEAD);
                Vector2 filtered =
                    vector2_step(sample->filtered, HORIZON, sample->filtered_velocity);
                forecast_correct(model, &sample->forecast);
                double miss =
                    vector2_distance(forecast_position(&sample->forecast, HORIZON), truth);
                sums.persistence += square(vector2_distance(sample->seen, truth));
                sums.kalman += square(vector2_distance(filtered, truth));
                sums.model += square(miss);
                sums.coverage += miss <= forecast_radius(model, &sample->forecast, HORIZON);
            }
        }
    free(samples);
    return (Errors){sqrt(sums.persistence / count), sqrt(sums.kalman / count),
                    sqrt(sums.model / count), sums.coverage / count};
}

static void print_errors(const char *title, Errors errors) {
    print_message("%-16s persistence %.3f  kalman %.4f  model %.4f  coverage %.3f\n", title,
                  errors.persistence, errors.kalman, errors.model, errors.coverage);
}

static Errors leave_out(const Group *group, const char *const *left_out, FollowForm form) {
    static FollowModel model;
    Walks test = read_scene(*left_out), rest = walks_create();
    for (const char *const *name = group->names; *name; name++)
        if (name != left_out)
            add_recording(&rest, read_recording(*name));
    FollowReport report;
    FollowTraining training = {rest.tracks, rest.count, form, NOISE, 1};
    assert_true(follow_train(&training, NULL, &model, &report));
    Errors errors = score(&model, &test);
    print_errors(*left_out, errors);
    walks_free(&test);
    walks_free(&rest);
    return errors;
}

static Errors leave_each_out(const Group *group, FollowForm form) {
    Errors sums = {0};
    double count = 0;
    for (const char *const *name = group->names; *name; name++, count++) {
        Errors errors = leave_out(group, name, form);
        sums = (Errors){sums.persistence + errors.persistence, sums.kalman + errors.kalman,
                        sums.model + errors.model, sums.coverage + errors.coverage};
    }
    Errors means = {sums.persistence / count, sums.kalman / count, sums.model / count,
                    sums.coverage / count};
    print_errors(group->title, means);
    assert_true(means.model < means.kalman);
    assert_between(means.coverage, 0.87, 0.93);
    return means;
}

static void world_form_beats_the_filter_on_unseen_scenes(void **state) {
    (void)state;
    assert_between(leave_each_out(&outdoors, FORM_WORLD).model, 0, outdoors.most_error);
    assert_between(leave_each_out(&indoors, FORM_WORLD).model, 0, indoors.most_error);
}

static void robot_form_beats_the_filter_on_unseen_scenes(void **state) {
    (void)state;
    leave_each_out(&outdoors, FORM_ROBOT);
    leave_each_out(&indoors, FORM_ROBOT);
}

static void builtin_model_matches_the_filter_on_scenes_it_never_saw(void **state) {
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        Walks scene = read_scene(outdoors.names[i]);
        Errors errors = score(builtin_model(), &scene);
        print_errors(outdoors.names[i], errors);
        assert_between(errors.model, 0, 1.03 * errors.kalman);
        assert_between(errors.coverage, 0.85, 0.96);
        walks_free(&scene);
    }
}

typedef struct {
    double error, turned, steps, halts; /* summed over steps */
    double *closest;                    /* one for each track */
    double closest_advancing;
    size_t tracks, lost_tracks;
} Pursuits;

/* The robot starts at rest, the wanted distance behind, and is scored after its first 2 s. */
static void follow_track(const Track *track, bool predicts, Detector detector, Pursuits *pursuits) {
    Chase chase = chase_start(builtin_model(), 0.1, NOISE, pursuits->tracks);
    chase.settings.predicts = predicts;
    chase.detector = detector;
    Vector2 first = track_point(track, 0);
    Vector2 ahead = vector2_unit(vector2_subtract(track_point(track, 1), first), (Vector2){1, 0});
    Vector2 start = vector2_step(first, -chase.settings.distance, ahead);
    chase.robot = (PlanarPose){start.x, start.y, vector2_angle(ahead)};
    double closest = INFINITY;
    while (chase.t <= track->t[track->count - 1] && chase.output.status != FOLLOW_LOST) {
        Vector2 person = track_at(track, chase.t);
        double range = chase_range(&chase, person);
        closest = fmin(closest, range);
        pursuits->error += chase.t < 2 ? 0 : fabs(range - chase.settings.distance);
        pursuits->steps += chase.t >= 2;
        bool brisk = chase.output.command.v > 0.5;
        chase_step(&chase, &person);
        pursuits->halts += chase.t >= 2 && brisk && chase.output.command.v == 0;
        if (chase.output.command.v > 0)
            pursuits->closest_advancing = fmin(pursuits->closest_advancing, range);
    }
    pursuits->turned += chase.turned;
    pursuits->lost_tracks += chase.output.status == FOLLOW_LOST;
    pursuits->closest[pursuits->tracks++] = closest;
}

/* Follows each track of 6 s or more. */
static Pursuits follow_group(const Group *group, bool predicts, Detector detector) {
    static double closest[2000];
    Pursuits pursuits = {.closest = closest, .closest_advancing = INFINITY};
    for (const char *const *name = group->names; *name; name++) {
        Walks scene = read_scene(*name);
        for (const Track *track = scene.tracks; track < scene.tracks + scene.count; track++)
            if (track->count > 15)
                follow_track(track, predicts, detector, &pursuits);
        walks_free(&scene);
    }
    statistics_sort(closest, pursuits.tracks);
    return pursuits;
}

static double distance_error(const Group *group, bool predicts) {
    Pursuits pursuits = follow_group(group, predicts, (Detector){0});
    const double *closest = pursuits.closest;
    double error = pursuits.error / pursuits.steps;
    print_message("%-8s %-7s prediction: distance error %.3f  closest approach: median %.2f, 5%% "
                  "%.2f, least %.2f, while advancing %.2f  halts %.1f/min  lost %zu of %zu\n",
                  group->title, predicts ? "with" : "without", error,
                  statistics_quantile(closest, pursuits.tracks, 0.5),
                  statistics_quantile(closest, pursuits.tracks, 0.05), closest[0],
                  pursuits.closest_advancing, 600 * pursuits.halts / pursuits.steps,
                  pursuits.lost_tracks, pursuits.tracks);
    assert_true(pursuits.lost_tracks <= pursuits.tracks / 100);
    assert_between(pursuits.closest_advancing, 1.2 - 4 * NOISE, INFINITY);
    assert_between(600 * pursuits.halts / pursuits.steps, 0, 2);
    return error;
}

static void prediction_keeps_the_distance_better(void **state) {
    (void)state;
    const Group *groups[] = {&outdoors, &indoors};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        double with = distance_error(groups[i], true), without = distance_error(groups[i], false);
        assert_between(with, 0, 0.8 * without);
    }
}

static void late_and_slow_sightings_of_real_walkers_cause_no_weaving(void **state) {
    (void)state;
    static const Detector detectors[] = {{.relative = true},
                                         {.relative = true, .late = 3},
                                         {.relative = true, .late = 3, .stamped = true},
                                         {.relative = true, .skips = 4}};
    double prompt = follow_group(&indoors, true, (Detector){0}).turned;
    for (const Detector *detector = detectors; detector < detectors + COUNT_OF(detectors);
         detector++) {
        Pursuits pursuits = follow_group(&indoors, true, *detector);
        print_message(
            "%.1f s late, %s, every %.1f s: distance error %.3f  turning x%.2f  lost %zu\n",
            0.1 * detector->late, detector->stamped ? "stamped" : "unstamped",
            0.1 * (detector->skips + 1), pursuits.error / pursuits.steps, pursuits.turned / prompt,
            pursuits.lost_tracks);
        assert_between(pursuits.turned / prompt, 0, 1.3);
        assert_between(pursuits.error / pursuits.steps, 0, 0.5);
        assert_true(pursuits.lost_tracks <= pursuits.tracks / 100);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(world_form_beats_the_filter_on_unseen_scenes),
        cmocka_unit_test(robot_form_beats_the_filter_on_unseen_scenes),
        cmocka_unit_test(builtin_model_matches_the_filter_on_scenes_it_never_saw),
        cmocka_unit_test(prediction_keeps_the_distance_better),
        cmocka_unit_test(late_and_slow_sightings_of_real_walkers_cause_no_weaving),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
