/* What the readers of points share, whatever the form. */
#pragma once

#include "handlers/drive/readers.h"

enum {
    TRAJECTORY_MAX_POINTS = 1000000
};

/* An empty list, with the object's `speed` and `tolerance`. */
PointList point_list_start(const Field *object);

/* Makes room for `count` points. False with a problem. */
bool point_list_reserve(Call *call, PointList *list, size_t count);

/* False if its time does not follow the last point's. A point that is simply repeated is skipped.
 */
bool point_list_add(PointList *list, Waypoint point);

bool point_list_finish(Call *call, Arena *arena, const PointList *list, Trajectory *trajectory);

/* The yaw of a quaternion (x, y, z, w). NaN if it is zero, as when left unset, or if its z axis
 * does not point up, as a camera's does not. */
double heading_of_quaternion(const double xyzw[4]);
