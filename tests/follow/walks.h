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
} Walks;

Walks walks_create(void);
void walks_free(Walks *scene);
void walks_begin_track(Walks *scene);
void walks_add(Walks *scene, double t, Vector2 point);
/* As track,t,x,y; the caller frees it. */
Buffer walks_csv(const Walks *scene);

/* Synthetic tracks at 0.4 s. Turners hold a curve for seconds, which a network can learn. Drifters
 * have random acceleration of power `agility`, for which the Kalman filter is optimal. */
Walks walks_of_turners(size_t tracks, size_t points, uint64_t seed);
Walks walks_of_drifters(size_t tracks, size_t points, double agility, uint64_t seed);

Vector2 with_noise(Vector2 point, double noise, Random *random);

/* Interpolated linearly, and held beyond the ends. */
Vector2 track_at(const Track *track, double t);
