/* A robot for the loop's tests, written apart from the product's simulator and harsher than it.
 * Each call takes the loop's state through its saved bytes and checks the command's limits. */
#pragma once

#include "solvers/drive/adaptive.h"
#include "solvers/drive/control_loop.h"
#include "solvers/random.h"
#include "tests/support/check.h"

enum {
    RIG_QUEUE = 512,
    RIG_SAVED_MAX = 2048
};

typedef struct {
    /* A test may change these at any time. */
    Drive drive;
    PlanarPose pose;
    Control gain;
    double period, jitter; /* s between calls, and the share by which that varies */
    double veer;           /* rad/m */
    double noise, delay, motor_time;
    double deadband;    /* m/s below which a wheel stands; they are 0.3 m apart */
    Vector2 offset;     /* of the pose from the turning centre */
    bool pause, resume; /* `resume` is sent once */
    double tolerance;   /* of the next trajectory */
    size_t repeats;     /* calls after each measurement that send it again */
    bool held;
    bool heedless; /* of valid_for */

    /* What has happened. Errors are from a shape or timed points, or else from the polyline. */
    double time;
    DriveResult result;
    double error, max_error, error_sum;
    double overshoot; /* m past the last point, along the last leg, once near it */
    double least_v, most_v, turned;
    size_t calls, blocked_calls, most_bytes;

    Trajectory trajectory;
    const double *points;
    size_t point_count, width;
    Control speed;
    PlanarPose measured;
    struct {
        double from, until;
        Control command;
    } queue[RIG_QUEUE];
    double last_call;
    Random random;
    Arena arena;
    size_t saved_size;
    unsigned char saved[RIG_SAVED_MAX];
} Rig;

/* cmocka fixtures. The robot is a perfect one at the origin, called ten times a second. */
int rig_setup(void **state);
int rig_teardown(void **state);
#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

/* As new, with another seed. */
void rig_reset(Rig *rig, uint64_t seed);

/* Rows of `width` numbers, x, y and perhaps theta, which must outlive the run. `times` may be NULL.
 */
void rig_follow(Rig *rig, const double *points, size_t count, size_t width, const double *times);
#define rig_follow_path(rig, points)                                                               \
    rig_follow(rig, (points)[0], COUNT_OF(points), COUNT_OF((points)[0]), NULL)

/* One of the paper's five, `size` times as large. The robot is put on its start. */
void rig_follow_shape(Rig *rig, PathShapeKind kind, double size);

/* One call, and the time until the next. */
void rig_step(Rig *rig);
void rig_run(Rig *rig, double duration);
/* Time without calls: the robot stops when its command expires. */
void rig_wait(Rig *rig, double duration);
/* Calls until the status is `arrived` and the robot rests. False if that takes over `most` s. */
bool rig_arrive(Rig *rig, double most);

#define rig_assert_parks(rig, most_time)                                                           \
    do {                                                                                           \
        assert_true(rig_arrive(rig, most_time));                                                   \
        assert_between(rig_goal_distance(rig), 0, 0.006);                                          \
    } while (0)

/* False if the bytes are no state of a loop. */
bool rig_restore(ControlLoop *loop, const unsigned char *bytes, size_t size);

void rig_clear_errors(Rig *rig);
double rig_goal_distance(const Rig *rig);
