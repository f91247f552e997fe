/* Poses and times of a robot on the floor, as tracking and following read and write them. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/geometry/planar_pose.h"

#define POSE_LIMIT 1e9  /* the largest size of a coordinate (m) or a heading (rad) */
#define TIME_LIMIT 1e11 /* s, either way from 0 */

/* [x, y] or [x, y, theta]; a heading that is left out is NaN. */
PlanarPose read_planar_point(Field field);

/* [x, y, theta]. */
PlanarPose read_planar_pose(Field field);
void write_planar_pose(Buffer *out, const char *key, PlanarPose pose);
void write_planar_poses(Buffer *out, const char *key, const PlanarPose *poses, size_t count);
