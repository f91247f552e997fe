/* Stops a robot whose loop is in doubt: its clock stands still, it is told to move and its pose
 * does not, or its client says pause. Tracking and following both use it, at every call:
 *
 *     DriveStatus status = watchdog_update(&watchdog, &input);
 *     command = drive_is_halted(status) ? watchdog_brake(&watchdog, &input, status, last) : ...;
 */
#pragma once

#include "base/codec.h"
#include "solvers/drive/noise.h"
#include "solvers/drive/status.h"

enum {
    WATCHDOG_MOST_REPEATS = 15 /* calls may outpace a coarse clock by this much */
};

/* Driving or turning, since the pose last moved that way. */
typedef struct {
    float asked;  /* m or rad */
    float waited; /* s */
} Standstill;

/* A client may call more often than its sensor measures, and send each pose several times. */
typedef struct {
    float age;      /* s since the pose last changed */
    float gaps[2];  /* s between its last changes; 0 until known */
    float asked[2]; /* m and rad commanded while it was out of date */
} PoseFeed;

/* Start from zero. */
typedef struct {
    PlanarPose measured; /* the last */
    PoseFeed feed;
    NoiseEstimate noise;
    float moved[3]; /* x, y and theta in the two standstills */
    Standstill driving, turning;
    float contrary;  /* s for which the pose has gone against the commands, less those with them */
    float stale_for; /* s */
    uint8_t repeats; /* calls since the clock moved */
    bool started, blocked;
} Watchdog;

typedef struct {
    const NmpcLimits *limits;
    double elapsed; /* s since the last call; 0 at the first */
    double period;  /* s: the usual time between calls, above 0 */
    PlanarPose measured;
    Control acting; /* the mean command in force over `elapsed`, after any delay */
    double noise;   /* of the pose, as told, or NOISE_UNKNOWN */
    bool pause, resume;
    bool stale; /* another of the caller's inputs is frozen */
} WatchdogInput;

/* DRIVE_BLOCKED, DRIVE_STALE, DRIVE_PAUSED or, if the robot may move, DRIVE_TRACKING. */
DriveStatus watchdog_update(Watchdog *watchdog, const WatchdogInput *input);

/* After an update: the pose was a repeat and the next is not overdue, so it says nothing new. */
bool watchdog_pose_is_old(const Watchdog *watchdog);

/* After an update, for an input that could only be judged then: it has been stale for so long. */
DriveStatus watchdog_add_stale(Watchdog *watchdog, double seconds);

/* The command after `previous` for any halted status. It keeps to the limits, except that
 * `blocked` is zero at once and `stale` within a second. */
Control watchdog_brake(const Watchdog *watchdog, const WatchdogInput *input, DriveStatus status,
                       Control previous);

void watchdog_lay_out(Codec *codec, Watchdog *watchdog);
