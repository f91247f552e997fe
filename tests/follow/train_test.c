/* Training, on synthetic tracks whose best predictor is known. */
#include "tests/follow/walks.h"

#include "handlers/requests/call.h"
#include "solvers/follow/train.h"

#include <stdlib.h>

enum {
    AT_1_2_S = 1
};

static FollowModel model;

static FollowReport train_on(Walks scene, FollowForm form, double noise) {
    FollowReport report;
    FollowTraining training = {scene.tracks, scene.count, form, noise, 7};
    assert_true(follow_train(&training, NULL, &model, &report));
    walks_free(&scene);
    return report;
}

/* On tracks and noise that training never saw, at a horizon between the network's own. */
static double coverage_on(Walks scene, double noise) {
    const size_t steps_ahead = 4;
    double held = 0, count = 0;
    Random random = random_stream(99, 0);
    for (const Track *track = scene.tracks; track < scene.tracks + scene.count; track++) {
        Tracker tracker;
        for (size_t i = 0; i + steps_ahead < track->count; i++) {
            (i == 0 ? tracker_start
                    : tracker_update)(&tracker, model.tracker, track->t[i],
                                      with_noise(track_point(track, i), noise, &random));
            Forecast forecast = forecast_from(&model, &tracker, NULL);
            forecast_correct(&model, &forecast);
            double miss = vector2_distance(forecast_position(&forecast, 1.6),
                                           track_point(track, i + steps_ahead));
            held += i >= 3 && miss <= forecast_radius(&model, &forecast, 1.6);
            count += i >= 3;
        }
    }
    walks_free(&scene);
    return held / count;
}

static void the_network_learns_curves_and_its_radius_holds_nine_in_ten(void **state) {
    (void)state;
    FollowReport report = train_on(walks_of_turners(150, 30, 1), FORM_WORLD, 0.03);
    FollowScore score = report.scores[AT_1_2_S];
    assert_true(model.corrects);
    assert_int_equal(report.samples, 150 * (30 - 6));
    assert_int_equal(report.held_out_tracks, 30);
    assert_between(score.model, 0, 0.9 * score.kalman);
    assert_between(score.kalman, 0, 0.5 * score.persistence);
    assert_between(report.adaptation[FOLLOW_ADAPTATION_ROUNDS], 0, report.adaptation[0]);
    assert_near(coverage_on(walks_of_turners(300, 30, 2), 0.03), FOLLOW_COVERAGE, 0.03);
}

static void the_robot_form_learns_them_too(void **state) {
    (void)state;
    FollowScore score = train_on(walks_of_turners(150, 30, 1), FORM_ROBOT, 0).scores[AT_1_2_S];
    assert_true(model.corrects);
    assert_between(score.model, 0, 0.95 * score.kalman);
}

static void the_filter_is_kept_alone_where_it_is_optimal(void **state) {
    (void)state;
    FollowScore score =
        train_on(walks_of_drifters(200, 25, 0.2, 3), FORM_WORLD, 0.05).scores[AT_1_2_S];
    assert_false(model.corrects);
    assert_near(score.model, score.kalman, 0.01 * score.kalman);
    assert_between(model.tracker.agility, 0.13, 0.3);
    assert_near(coverage_on(walks_of_drifters(300, 25, 0.2, 4), 0.05), FOLLOW_COVERAGE, 0.03);
}

static void a_lone_noisy_track_of_somebody_standing_trains(void **state) {
    (void)state;
    Random random = random_stream(5, 0);
    Walks scene = walks_create();
    walks_begin_track(&scene);
    for (int k = 0; k < 3000; k++)
        walks_add(&scene, 0.02 * k, with_noise((Vector2){0}, 0.1, &random));
    FollowReport report = train_on(scene, FORM_WORLD, 0);
    assert_false(model.corrects);
    assert_near(model.tracker.noise, 0.1, 0.01);
    assert_near((double)report.held_out_samples / (double)report.samples, 0.2, 0.01);
    assert_near(report.scores[AT_1_2_S].model, 0.1 * M_SQRT2, 0.02);
}

static void samples_do_not_reach_across_a_gap(void **state) {
    (void)state;
    Walks scene = walks_create();
    walks_begin_track(&scene);
    for (int k = 0; k < 20; k++)
        walks_add(&scene, 0.4 * k + (k >= 10) * 5, (Vector2){0.4 * k + (k >= 10) * 100, 0});
    FollowSample samples[20];
    assert_int_equal(track_moments(scene.tracks), 8);
    assert_int_equal(track_replay(scene.tracks, builtin_model(), &(Replay){.stride = 1}, samples),
                     8);
    for (int s = 0; s < 8; s++) {
        assert_near(samples[s].future[AT_1_2_S].x - samples[s].seen.x, 1.2, 1e-9);
        assert_true(isnan(samples[s].future[FOLLOW_HORIZONS - 1].x));
    }
    walks_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_network_learns_curves_and_its_radius_holds_nine_in_ten),
        cmocka_unit_test(the_robot_form_learns_them_too),
        cmocka_unit_test(the_filter_is_kept_alone_where_it_is_optimal),
        cmocka_unit_test(a_lone_noisy_track_of_somebody_standing_trains),
        cmocka_unit_test(samples_do_not_reach_across_a_gap),
    };
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
