#include "tests/follow/walks.h"

#include "handlers/follow/model.h"
#include "solvers/scalar.h"

#include <stdlib.h>

enum {
    MOST_TRACKS = 4000,
    MOST_POINTS = 400000
};

#define STEP 0.4

const FollowModel *builtin_model(void) {
    static const FollowModel *model;
    if (model)
        return model;
    Buffer text = read_file("builtin/models/follow_pedestrians.json");
    Call call;
    call_open(&call, &(Request){text.data, text.size, "", ""}, BODY_JSON, &(Caller){.user = ""});
    Field document = field_at(call_fields(&call, "kind format model"), "model");
    model = follow_model_kind.load(&document, follow_model_kind.format);
    assert_string_equal(call.problem.detail, "");
    call_close(&call);
    buffer_free(&text);
    return model;
}

Walks walks_create(void) {
    Walks scene = {.tracks = calloc(MOST_TRACKS, sizeof(Track)),
                   .t = calloc(3 * MOST_POINTS, sizeof(double))};
    assert_true(scene.tracks && scene.t);
    scene.x = scene.t + MOST_POINTS;
    scene.y = scene.x + MOST_POINTS;
    return scene;
}

void walks_free(Walks *scene) {
    free(scene->tracks);
    free(scene->t);
}

void walks_begin_track(Walks *scene) {
    size_t at = scene->points;
    assert_true(scene->count < MOST_TRACKS);
    scene->tracks[scene->count++] = (Track){scene->t + at, scene->x + at, scene->y + at, 0};
}

void walks_add(Walks *scene, double t, Vector2 point) {
    assert_true(scene->points < MOST_POINTS);
    scene->t[scene->points] = t;
    scene->x[scene->points] = point.x;
    scene->y[scene->points++] = point.y;
    scene->tracks[scene->count - 1].count++;
}

Buffer walks_csv(const Walks *scene) {
    Buffer csv = {0};
    buffer_append_text(&csv, "track,t,x,y\n");
    for (size_t i = 0; i < scene->count; i++) {
        const Track *track = &scene->tracks[i];
        for (size_t k = 0; k < track->count; k++)
            buffer_printf(&csv, "%zu,%.3f,%.3f,%.3f\n", i + 1, track->t[k], track->x[k],
                          track->y[k]);
    }
    return csv;
}

Walks walks_of_turners(size_t tracks, size_t points, uint64_t seed) {
    Walks scene = walks_create();
    for (size_t i = 0; i < tracks; i++) {
        Random random = random_stream(seed, i);
        double heading = random_between(&random, -M_PI, M_PI), turn_rate = 0;
        double speed = random_between(&random, 0.6, 1.5);
        Vector2 place = {0};
        walks_begin_track(&scene);
        for (size_t k = 0; k < points; k++) {
            walks_add(&scene, STEP * (double)k, place);
            if (k == 0 || random_unit(&random) < 0.05)
                turn_rate = random_between(&random, -0.6, 0.6);
            heading += STEP * turn_rate;
            place = vector2_step(place, STEP * speed, direction_of(heading));
        }
    }
    return scene;
}

Walks walks_of_drifters(size_t tracks, size_t points, double agility, uint64_t seed) {
    const int substeps = 20;
    const double dt = STEP / substeps;
    Walks scene = walks_create();
    for (size_t i = 0; i < tracks; i++) {
        Random random = random_stream(seed, i);
        Vector2 place = {0}, velocity = with_noise(place, 2, &random);
        walks_begin_track(&scene);
        for (size_t k = 0; k < points; k++) {
            walks_add(&scene, STEP * (double)k, place);
            for (int s = 0; s < substeps; s++) {
                velocity = with_noise(velocity, sqrt(agility * dt), &random);
                place = vector2_step(place, dt, velocity);
            }
        }
    }
    return scene;
}

Vector2 with_noise(Vector2 point, double noise, Random *random) {
    point.x += noise * random_normal(random);
    point.y += noise * random_normal(random);
    return point;
}

Vector2 track_at(const Track *track, double t) {
    size_t after = 1;
    while (after + 1 < track->count && track->t[after] < t)
        after++;
    double share = (t - track->t[after - 1]) / (track->t[after] - track->t[after - 1]);
    return vector2_between(track_point(track, after - 1), track_point(track, after),
                           clamp(share, 0, 1));
}
