/* Trajectories given by a formula. They go on without end. */
#pragma once

#include "solvers/drive/unicycle.h"

typedef enum {
    SHAPE_CIRCLE,
    SHAPE_FIGURE_EIGHT,
    SHAPE_LEMNISCATE,
    SHAPE_S_CURVE,
    SHAPE_WAYPOINTS, /* a closed cubic spline that gives each leg the same time */
    SHAPE_KINDS
} PathShapeKind;

typedef struct {
    PathShapeKind kind;
    double period;     /* s */
    Vector2 scale;     /* of the unit formula along x and y; a negative y mirrors it */
    PlanarPose origin; /* where the formula's origin and x axis lie */
    const Moving *knots;
    size_t knot_count;
} PathShape;

/* Fills in the velocities, per leg, of the closed spline through the knots' places. */
void shape_fit_spline(Moving *knots, size_t count);

/* The poses at `time`, `time + step`, ... Before time 0 a shape waits at its start. */
void shape_sample(const PathShape *shape, double time, double step, size_t count,
                  PlanarPose *poses);
