/* The forms that a trajectory takes. Each is false with a problem, and allocates from `arena`. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/drive/trajectory.h"

extern const char *const shape_names[SHAPE_KINDS];

bool read_shape(const Field *object, Arena *arena, Trajectory *trajectory);
bool read_points(const Field *object, Arena *arena, Trajectory *trajectory);
bool read_ros_path(const Field *object, Arena *arena, Trajectory *trajectory);
/* The body: a TUM file, an echoed ROS Path, or else a table. */
bool read_points_file(Call *call, Arena *arena, Trajectory *trajectory);
bool read_points_table(Call *call, Arena *arena, Trajectory *trajectory);
