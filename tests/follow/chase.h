/* A simulated robot and person detector under follower_step. */
#pragma once

#include "tests/follow/walks.h"

#include "solvers/follow/follower.h"

enum {
    CHASE_QUEUE = 64
};

/* Zero is a prompt one that works in the world's frame. */
typedef struct {
    bool relative, stamped;
    int late;   /* periods until a frame arrives */
    int skips;  /* periods without a frame after each */
    bool holds; /* the last frame is sent again in those */
    bool hung;
} Detector;

typedef struct {
    FollowSettings settings;
    Follower follower;
    double t, period, noise;
    Detector detector;
    double lag;       /* of the motors, s */
    double dead_band; /* m/s that each wheel ignores, on a track of 0.3 m */
    bool jammed, reacquire, pause, resume;

    PlanarPose robot;
    Control motion;
    double turned; /* rad, either way */
    FollowOutput output;
    size_t largest_memory;

    int calls;
    Random random;
    People frames[CHASE_QUEUE], delivered;
    Control commands[CHASE_QUEUE];
} Chase;

/* At the origin, facing along x, with a 1.5 m/s robot that keeps 1.2 m. */
Chase chase_start(const FollowModel *model, double period, double noise, uint64_t seed);

/* The same with the built-in model, limits on acceleration and motors that lag. */
Chase chase_start_real(double period, double noise, uint64_t seed);

/* One period, with the person there or unseen (NULL). The follower goes through its saved form. It
 * asserts what holds of every command: it is within the limits, and does not advance on a prompt
 * sighting inside the wanted distance. */
void chase_step(Chase *chase, const Vector2 *person);

/* The person moves on at that velocity for so long, in sight. */
void chase_walk(Chase *chase, Vector2 *person, Vector2 velocity, double duration);

double chase_range(const Chase *chase, Vector2 person);

static inline bool chase_is_still(const Chase *chase) {
    return chase->output.command.v == 0 && chase->output.command.omega == 0;
}
