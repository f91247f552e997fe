/* Decides what the robot should be doing, and gives the controller its reference.
 *
 * A tracking controller is only good near a moving reference: a goal beside or behind the robot is
 * a stationary point of its cost. So a robot that is far off, faces the wrong way or has to park
 * is manoeuvred instead (manoeuvre.h), and handed back once it is near and aligned. */
#pragma once

#include "solvers/drive/speed_profile.h"
#include "solvers/drive/trajectory.h"

typedef enum {
    PHASE_TRACK,  /* the controller drives */
    PHASE_SEEK,   /* turn towards the reference and drive there */
    PHASE_SETTLE, /* there: turn to its heading */
    PHASE_ARRIVED,
    PHASES
} DrivePhase;

/* Start from zero. */
typedef struct {
    Cursor cursor;  /* on an untimed path */
    float share;    /* of real time at which the cursor moves: less while the robot lags */
    float v, omega; /* of the reference at the next call, for joining a replanned path */
    float waited;   /* s at the goal or, once arrived, away from it */
    uint32_t phase;
    uint32_t fingerprint;
} ReferenceGenerator;

typedef struct {
    const Trajectory *trajectory;
    const NmpcConfig *config;
    SpeedProfile profile;
    PlanarPose pose;        /* estimated for when the command takes effect */
    PlanarPose present;     /* and for now */
    double spread, noise;   /* m: the standard deviations of that position, and of a measured one */
    double time;            /* likewise, on the trajectory's clock */
    double elapsed, driven; /* s since the last call, and for how many its command acted */
    double period;          /* s until the next, probably */
    Control previous;       /* the last command */
    bool stopped;           /* it expired */
    bool first;             /* there has been no call before */
    bool can_stop;          /* a zero command is within the acceleration limits */
    bool plain; /* leave a running shape or schedule to the controller, however far off */
} Situation;

typedef struct {
    PlanarPose *reference; /* room for N + 1 */
    Control now, next;     /* the reference's motion over the coming period, and the one after */
    double remaining;      /* m from the reference to the trajectory's end; infinite for a shape */
    bool ended;            /* the reference rests at the goal */
    bool placed;           /* the robot has come as near to the goal as it will */
    bool joined;           /* the trajectory is new, or tracking has just resumed */
} Outlook;

void reference_update(ReferenceGenerator *generator, const Situation *situation, Outlook *outlook);
