/* Plans the command that keeps a robot behind a predicted person, with the NMPC solver. */
#pragma once

#include "solvers/follow/predictor.h"
#include "solvers/follow/trail.h"

typedef struct {
    NmpcConfig config; /* its dt is how long the command will be held */
    PlanarPose robot;
    Control previous;
    const Forecast *person;
    const Trail *trail; /* to keep to; an empty one leads straight to the person */
    double tolerance;   /* m by which the trail may be straightened */
    double age;         /* of the forecast, in seconds */
    double distance;    /* to keep */
} Pursuit;

size_t pursuit_workspace_size(size_t horizon);

/* Zero if the solver fails. */
Control pursuit_plan(const Pursuit *pursuit, void *workspace);
