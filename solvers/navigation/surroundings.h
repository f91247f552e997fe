/* What a request says of a robot's body, of the things round it and of how it moves. Places are in
 * the frame of the robot's pose. */
#pragma once

#include "solvers/drive/controller.h"
#include "solvers/navigation/footprint.h"
#include "solvers/navigation/map.h"

enum {
    SCAN_MAX_BEAMS = 8192,
    SURROUNDINGS_MAX_DISCS = 512
};

#define DEFAULT_CLEARANCE 0.1 /* m */

typedef struct {
    double angle_min, angle_increment; /* the second is not 0 */
    double range_min, range_max;
    PlanarPose pose;     /* the sensor's, on the robot */
    const float *ranges; /* INFINITY met nothing, and NaN says nothing */
    size_t count;        /* 1 or more */
} LaserScan;

/* The laser's hits on a disc count for braking, but are neither remembered nor routed round. */
typedef struct {
    Vector2 position, velocity;
    double radius;
    bool leads; /* the person who is being followed: never touched, but no reason for a detour */
} MovingDisc;

typedef struct {
    Footprint footprint;
    double clearance;        /* m to keep where there is room */
    const OccupancyMap *map; /* or NULL */
    const LaserScan *scan;   /* or NULL */
    MovingDisc *discs;
    size_t disc_count;
} Surroundings;

typedef struct {
    NmpcLimits limits; /* on commands */
    BaseResponse response;
    PlanarPose present; /* when the scan was taken and the discs were where they are */
    PlanarPose pose;    /* when this step's command takes effect, */
    double lead;        /* which is so many seconds later */
    /* Motors approach a command with this time constant, which may be 0. `pose` and `lead` count
     * it in: they run that far ahead of the robot itself, which then moves at `velocity`. */
    double motor_time;
    Control velocity; /* as the command that would keep it up */
    Control driven;   /* likewise, the mean since the last step */
    Control previous; /* the last command */
    double elapsed;   /* s since the last step */
    double ramp;      /* s over which this command may differ from the last */
    double period;    /* s until the next step, probably; above 0 */
} RobotMotion;

/* Slower than this, a disc is part of the furniture. */
static inline bool disc_stands(const MovingDisc *disc) {
    return vector2_squared(disc->velocity) < square(0.1);
}

static inline Vector2 disc_position(const MovingDisc *disc, double time) {
    return vector2_step(disc->position, time, disc->velocity);
}

static inline Vector2 pose_place(PlanarPose pose) {
    return (Vector2){pose.x, pose.y};
}

/* The rigid motion of the plane that takes one pose to another. */
typedef struct {
    Vector2 from, to, turn;
} PlanarShift;

static inline PlanarShift shift_between(PlanarPose from, PlanarPose to) {
    return (PlanarShift){pose_place(from), pose_place(to), direction_of(pose_turn(from, to))};
}

static inline Vector2 shift_point(PlanarShift shift, Vector2 point) {
    return vector2_add(shift.to, vector2_turned(vector2_subtract(point, shift.from), shift.turn));
}
