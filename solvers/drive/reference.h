/* Decides what the robot should be doing, and gives the controller its reference.
 *
 * A tracking controller is only good near a moving reference: a goal beside or behind the robot is
 * a stationary point of its cost. So a robot that is far off, faces the wrong way or has to park
 * is manoeuvred instead (manoeuvre.h, parking.h), and handed back once it is near and aligned. */
#pragma once

#include "solvers/drive/parking.h"
#include "solvers/drive/progress.h"

typedef enum {
    PHASE_TRACK, /* the controller drives */
    PHASE_SEEK,  /* turn towards the reference and drive there */
    PHASE_ALIGN, /* there: turn to its heading */
    PHASE_PARK,
    PHASES
} DrivePhase;

/* Start from zero. */
typedef struct {
    Progress progress;
    Parking parking;
    float share; /* of real time at which the cursor moves, or a shape's clock */
    float late;  /* s by which a shape's clock is behind, after a stop */
    uint32_t phase;
    uint32_t fingerprint;
    bool catching_up; /* far behind timed points, it drives them as an untimed path */
} ReferenceGenerator;

/* Sets situation->pose, and fills in the outlook. */
void reference_update(ReferenceGenerator *generator, Situation *situation, Outlook *outlook);
