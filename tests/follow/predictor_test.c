/* The tracker and the built-in model, on synthetic walkers at many rates and noise levels. */
#include "tests/follow/walks.h"

#include "handlers/requests/call.h"
#include "solvers/scalar.h"

enum {
    TRIALS = 100
};

static const double periods[] = {0.5, 0.4, 0.1, 0.02};
static const double noises[] = {0, 0.02, 0.05};

typedef struct {
    Vector2 start, velocity;
    double t, period, noise;
} Walk;

/* Watches the walk for `duration`, at intervals that vary by 40% either way. */
static void watch(Tracker *tracker, Walk *walk, double duration, bool starts, Random *random) {
    TrackerSettings settings = builtin_model()->tracker;
    if (starts)
        tracker_start(tracker, settings, walk->t, with_noise(walk->start, walk->noise, random));
    for (double end = walk->t + duration; walk->t < end;) {
        double dt = walk->period * random_between(random, 0.6, 1.4);
        walk->t += dt;
        walk->start = vector2_step(walk->start, dt, walk->velocity);
        tracker_update(tracker, settings, walk->t, with_noise(walk->start, walk->noise, random));
    }
}

static Forecast predict(const Tracker *tracker) {
    Forecast forecast = forecast_from(builtin_model(), tracker, NULL);
    forecast_correct(builtin_model(), &forecast);
    return forecast;
}

static void the_filter_takes_a_known_first_step(void **state) {
    (void)state;
    Tracker tracker;
    TrackerSettings settings = {.agility = 0.3, .noise = 0.1};
    tracker_start(&tracker, settings, 10, (Vector2){1, 2});
    tracker_update(&tracker, settings, 10.5, (Vector2){2, 2});
    /* Predicted: pp = 0.01 + 1 + 0.0125 and pv = 2 + 0.0375. */
    assert_near(tracker_position(&tracker, FILTER_MAIN).x, 1 + 1.0225 / 1.0325, 1e-6);
    assert_near(tracker_velocity(&tracker, FILTER_MAIN).x, 2.0375 / 1.0325, 1e-6);
    assert_near(tracker.filters[FILTER_MAIN].vv, 4.15 - square(2.0375) / 1.0325, 1e-6);
}

static void check_walkers(double period, double noise) {
    double squared_error = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Random random = random_stream(1, trial);
        Vector2 velocity = vector2_scale(direction_of(trial), random_between(&random, 0.5, 1.8));
        Walk walk = {{3, -4}, velocity, 0, period, noise};
        Tracker tracker;
        watch(&tracker, &walk, 4, true, &random);
        Forecast forecast = predict(&tracker);
        assert_false(forecast.standing);
        squared_error += square(vector2_distance(forecast_position(&forecast, 1.2),
                                                 vector2_step(walk.start, 1.2, velocity)));
        for (int k = 1; k <= 30; k++) {
            assert_between(vector2_distance(forecast_position(&forecast, 0.1 * k),
                                            forecast_position(&forecast, 0.1 * (k - 1))),
                           0, 0.25);
            assert_true(forecast_radius(builtin_model(), &forecast, 0.1 * k) >
                        forecast_radius(builtin_model(), &forecast, 0.1 * (k - 1)));
        }
    }
    assert_between(sqrt(squared_error / TRIALS), 0, 0.04 + 3.5 * noise);
}

static void a_short_even_walk_is_continued_exactly(void **state) {
    (void)state;
    for (size_t p = 0; p < COUNT_OF(periods); p++) {
        Random random = random_stream(7, p);
        Walk walk = {{3, -4}, {1.2, 0.5}, 0, periods[p], 0};
        Tracker tracker;
        watch(&tracker, &walk, 1.5, true, &random);
        Forecast forecast = predict(&tracker);
        assert_between(vector2_distance(forecast_position(&forecast, 3),
                                        vector2_step(walk.start, 3, walk.velocity)),
                       0, 0.01);
    }
}

static void the_radius_allows_for_the_noise_in_a_new_track(void **state) {
    (void)state;
    int held = 0;
    for (int trial = 0; trial < 10 * TRIALS; trial++) {
        Random random = random_stream(8, trial);
        Walk walk = {{3, -4}, direction_of(trial), 0, 0.1, 0.05};
        Tracker tracker;
        watch(&tracker, &walk, 0.05 + 0.1 * (trial % 2), true, &random);
        Forecast forecast = predict(&tracker);
        held += vector2_distance(forecast_position(&forecast, 1.2),
                                 vector2_step(walk.start, 1.2, walk.velocity)) <
                forecast_radius(builtin_model(), &forecast, 1.2);
    }
    assert_between(held / (10.0 * TRIALS), 0.85, 0.97);
}

static void check_standers(double period, double noise) {
    int standing = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Random random = random_stream(2, trial);
        Walk walk = {{3, -4}, {trial % 2 * 1.2, 0}, 0, period, noise};
        Tracker tracker;
        watch(&tracker, &walk, 3, true, &random);
        walk.velocity = (Vector2){0};
        watch(&tracker, &walk, 2.5, false, &random);
        Forecast forecast = predict(&tracker);
        if (!forecast.standing)
            continue;
        standing++;
        Vector2 soon = forecast_position(&forecast, 0.1), later = forecast_position(&forecast, 3);
        assert_true(soon.x == later.x && soon.y == later.y);
        assert_between(vector2_distance(later, walk.start), 0, 0.03 + 2.5 * noise);
    }
    assert_between(standing, 0.95 * TRIALS, TRIALS);
}

static void at_each_rate_and_noise(void (*check)(double period, double noise)) {
    for (size_t p = 0; p < COUNT_OF(periods); p++)
        for (size_t n = 0; n < COUNT_OF(noises); n++)
            check(periods[p], noises[n]);
}

static void walkers_are_predicted_smoothly_at_any_rate(void **state) {
    (void)state;
    at_each_rate_and_noise(check_walkers);
}

static void people_who_stand_or_have_stopped_do_not_drift(void **state) {
    (void)state;
    at_each_rate_and_noise(check_standers);
}

static void a_swaying_person_stands(void **state) {
    (void)state;
    Tracker tracker;
    tracker_start(&tracker, builtin_model()->tracker, 0, (Vector2){0});
    for (int k = 1; k < 500; k++) {
        double t = 0.02 * k;
        tracker_update(&tracker, builtin_model()->tracker, t, (Vector2){0.02 * sin(2.5 * t), 0});
        assert_true(t < 1 || tracker_is_standing(&tracker));
    }
}

static void the_sensor_noise_is_learned(void **state) {
    (void)state;
    static const double levels[] = {0.02, 0.05, 0.2};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        Random random = random_stream(3, i);
        Walk walk = {.velocity = {1, 0}, .period = 0.05, .noise = levels[i]};
        Tracker tracker;
        watch(&tracker, &walk, 20, true, &random);
        assert_near(sqrt((double)tracker.variance) / levels[i], 1, 0.2);
    }
}

static void the_frame_and_the_clock_do_not_matter(void **state) {
    (void)state;
    const Vector2 origin = {5e6, -3e6}, axis = direction_of(3.1);
    Walks scene = walks_of_turners(50, 20, 4);
    for (const Track *track = scene.tracks; track < scene.tracks + scene.count; track++) {
        Tracker near, far;
        TrackerSettings settings = builtin_model()->tracker;
        track_filter(track, settings, &near);
        for (size_t i = 0; i < track->count; i++)
            (i == 0 ? tracker_start : tracker_update)(
                &far, settings, 1.8e9 + track->t[i],
                vector2_step(origin, 1, vector2_turned(track_point(track, i), axis)));
        Forecast expected = predict(&near), forecast = predict(&far);
        Vector2 back =
            vector2_into(vector2_subtract(forecast_position(&forecast, 2), origin), axis);
        assert_between(vector2_distance(back, forecast_position(&expected, 2)), 0, 1e-4);
    }
    walks_free(&scene);
}

static void a_long_gap_starts_afresh(void **state) {
    (void)state;
    Random random = random_stream(5, 0);
    Walk walk = {.velocity = {1.5, 0}, .period = 0.1};
    Tracker tracker;
    watch(&tracker, &walk, 3, true, &random);
    walk = (Walk){{-20, 0}, {0, 1}, walk.t + 5, 0.1, 0};
    watch(&tracker, &walk, 0.6, false, &random);
    assert_between(vector2_distance(predict(&tracker).velocity, walk.velocity), 0, 0.05);
}

static void wild_tracks_give_finite_predictions(void **state) {
    (void)state;
    for (int trial = 0; trial < 2000; trial++) {
        Random random = random_stream(6, trial);
        TrackerSettings settings = {pow(10, random_between(&random, -6, 3)), TRACKER_LEAST_NOISE};
        double t = 0, size = pow(10, random_between(&random, -6, 8));
        Tracker tracker;
        tracker_start(&tracker, settings, t, (Vector2){0});
        for (int k = 0; k < 30; k++) {
            t += pow(10, random_between(&random, -12, 0.4));
            tracker_update(&tracker, settings, t, with_noise((Vector2){0}, size, &random));
            Forecast forecast = predict(&tracker);
            assert_true(tracker_is_sound(&tracker));
            assert_true(isfinite(vector2_length(forecast_position(&forecast, 4)) +
                                 forecast_radius(builtin_model(), &forecast, 4)));
        }
    }
}

static void bearings_are_wrapped(void **state) {
    (void)state;
    assert_near(bearing_from((PlanarPose){0, 0, 3.1}, direction_of(-3.1)), 2 * M_PI - 6.2, 1e-12);
    assert_near(bearing_from((PlanarPose){1, 1, 20 * M_PI}, (Vector2){1, 0}), -M_PI / 2, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_filter_takes_a_known_first_step),
        cmocka_unit_test(walkers_are_predicted_smoothly_at_any_rate),
        cmocka_unit_test(a_short_even_walk_is_continued_exactly),
        cmocka_unit_test(the_radius_allows_for_the_noise_in_a_new_track),
        cmocka_unit_test(people_who_stand_or_have_stopped_do_not_drift),
        cmocka_unit_test(a_swaying_person_stands),
        cmocka_unit_test(the_sensor_noise_is_learned),
        cmocka_unit_test(the_frame_and_the_clock_do_not_matter),
        cmocka_unit_test(a_long_gap_starts_afresh),
        cmocka_unit_test(wild_tracks_give_finite_predictions),
        cmocka_unit_test(bearings_are_wrapped),
    };
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
