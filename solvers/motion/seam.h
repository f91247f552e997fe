/* Weld seams, and the poses of the torch along them. s is the length that the weld point, where the
 * wire meets the seam, has travelled. The nozzle's z is along the wire. */
#pragma once

#include "solvers/motion/tool_path.h"

#include <stddef.h>

typedef struct {
    const Vector3 *points; /* two or more, no neighbours alike; NULL for a circle */
    size_t point_count;
    Vector3 normal; /* from the seam to the torch, or a circle's axis; of unit length */
    Vector3 centre;
    double radius, work_angle;
    double travel_angle; /* above 0 pushes */
    double standoff;
} Seam;

/* As much of one layer of a seam as is welded without putting the arc out. */
typedef struct {
    const Seam *seam;
    double height; /* along the normal */
    bool reversed;
    size_t first, last; /* points, counted in the direction of travel */
    double start;       /* s at the first */
} SeamPass;

/* The torch's turn about the wire. */
typedef enum {
    ROLL_STEADY,  /* it turns as little as it can */
    ROLL_TURNING, /* it goes round with a circle */
    ROLL_FREE     /* whatever takes the least joint motion */
} RollRule;

typedef struct {
    RollRule rule;
    double angle;
} TorchRoll;

/* A part of a pass along which the poses are smooth: a circle, or one rounded corner with the
 * straight on each side. */
typedef struct {
    const Seam *seam;
    TorchRoll roll;
    double from, to;
    SpaceCurve arc;
    double arc_start, arc_length;
    Vector3 leaving;  /* the direction after the arc */
    Vector3 wires[2]; /* the wire's direction before and after a corner */
    Frame upright;    /* the torch's orientation with no work or travel angle */
} SeamPart;

double seam_length(const Seam *seam);

/* Sets the pass's last point: the next corner that turns by more than `sharpest` radians, or that
 * the torch cannot round within 0.2 mm and 0.5 degrees. Returns the most that another one turns. */
double seam_end_pass(SeamPass *pass, double sharpest);

double seam_pass_length(const SeamPass *pass);
size_t seam_part_count(const SeamPass *pass);

/* The part with that index, which begins at s = `from`. */
SeamPart seam_part(const SeamPass *pass, TorchRoll roll, size_t index, double from);

/* `part` is a SeamPart. Beyond its ends the pose goes straight on, or on round the circle. */
Frame seam_part_pose(const void *part, double s);
