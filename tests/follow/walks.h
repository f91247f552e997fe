/* What the following tests share: the built-in model and synthetic walkers. */
#pragma once

#include "tests/support/check.h"

#include "solvers/follow/samples.h"

/* Parsed once, and never freed. */
const FollowModel *builtin_model(void);

typedef struct {
    Track *tracks;
    size_t count;
    double *t, *x, *y; /* the points of all tracks */
    size_t points;
} Scene;

Scene scene_create(void);
void scene_free(Scene *scene);
void scene_begin_track(Scene *scene);
void scene_add(Scene *scene, double t, Vector2 point);
/* As track,t,x,y; the caller frees it. */
Buffer scene_csv(const Scene *scene);

/* Synthetic tracks at 0.4 s. Turners hold a curve for seconds, which a network can learn. Drifters
 * have random acceleration of power `agility`, for which the Kalman filter is optimal. */
Scene scene_of_turners(size_t tracks, size_t points, uint64_t seed);
Scene scene_of_drifters(size_t tracks, size_t points, double agility, uint64_t seed);

Vector2 with_noise(Vector2 point, double noise, Random *random);

/* Interpolated linearly, and held beyond the ends. */
Vector2 track_at(const Track *track, double t);
