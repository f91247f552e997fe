/* Where the robot is along its path: joining it, and keeping that place through replans, pushes and
 * jumps of the map. */
#pragma once

#include "solvers/drive/situation.h"

/* Start from zero. */
typedef struct {
    Cursor cursor;
    float v, omega; /* of the reference at the next call, for joining a replanned path */
    /* Of the path at the last call, to recognise it when it is sent again. */
    float travelled, length; /* m */
    float landmark[2];       /* a point partway along it, from its end */
} Progress;

/* Joins a new path, no further along it than `furthest`. `finished` says that the robot had come to
 * the end of the last one. Returns the metres that this leaves out, unless they were driven. */
double progress_join(Progress *progress, const Situation *situation, double furthest,
                     bool finished);

/* The point nearest the robot among those not far along the path from the cursor. */
Cursor progress_nearest(const Progress *progress, const Situation *situation);

/* Brings the cursor up to a robot that is well ahead of it, and returns the share of real time at
 * which it may move on: less than 1 while the robot lags. */
double progress_keep_pace(Progress *progress, const Situation *situation);
