/* What a robot is asked to follow. Immutable once made, so threads share it. */
#pragma once

#include "solvers/drive/path.h"
#include "solvers/drive/schedule.h"
#include "solvers/drive/shape.h"

typedef enum {
    TRAJECTORY_SHAPE,
    TRAJECTORY_TIMED,
    TRAJECTORY_UNTIMED
} TrajectoryKind;

typedef struct {
    TrajectoryKind kind;
    uint64_t fingerprint; /* of what was given, to notice a replanned trajectory */
    double start, end;    /* s: the times of timed points, or 0 and a shape's usual run */
    double speed;         /* m/s asked for on an untimed path, or 0 */
    double tolerance;     /* m: the most by which the path strays from the points */
    bool ends_facing;     /* the last point has a heading */
    const Vector2 *given; /* the points' places */
    size_t given_points;

    PathShape shape;
    /* For a robot that only drives forwards, and for one that may reverse. Timed points have a path
     * too, for a robot that falls behind them. */
    Schedule schedules[2];
    Path paths[2];
} Trajectory;

#define TRAJECTORY_DEFAULT_TOLERANCE 0.01

/* Mixes one more number into a fingerprint. */
uint64_t fingerprint_with(uint64_t fingerprint, double value);

/* The trajectory borrows the shape's knots. */
Trajectory trajectory_of_shape(const PathShape *shape, double duration);

typedef struct {
    Waypoint *points; /* at least one; overwritten */
    size_t count;
    bool timed;
    double speed, tolerance;
} PointList;

/* Its memory comes from the arena; false when that runs out. */
bool trajectory_of_points(Trajectory *trajectory, Arena *arena, const PointList *list);

/* The straight legs between the points as they were given. False when the arena runs out. */
bool trajectory_given_path(const Trajectory *trajectory, Arena *arena, Path *path);

static inline bool limits_allow_reversing(const NmpcLimits *limits) {
    return limits->v_min < 0;
}

static inline const Path *trajectory_path(const Trajectory *trajectory, const NmpcLimits *limits) {
    return &trajectory->paths[limits_allow_reversing(limits)];
}

static inline const Schedule *trajectory_schedule(const Trajectory *trajectory,
                                                  const NmpcLimits *limits) {
    return &trajectory->schedules[limits_allow_reversing(limits)];
}

/* For a shape or timed points: the poses at `time`, `time + step`, ... */
void trajectory_sample(const Trajectory *trajectory, const NmpcLimits *limits, double time,
                       double step, size_t count, PlanarPose *poses);

/* Seconds that one run takes; an untimed path is timed within the limits. */
double trajectory_duration(const Trajectory *trajectory, const NmpcLimits *limits);

/* At most `most` (2 or more) poses along one run, for drawing. Returns their number. */
size_t trajectory_outline(const Trajectory *trajectory, PlanarPose *poses, size_t most);
