/* Spatial poses and joint vectors in requests and replies. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/ik/problem.h"

/* Bounds every length and joint value. */
#define KINEMATIC_LIMIT 1e6

/* {"position", "quaternion_xyzw"? | "rpy"?} */
IkTarget pose_read(Field field);

/* The same members of an object that has others too. */
IkTarget pose_read_members(const Field *object, bool needs_position);

/* Over two turns, or a round number over one. */
bool angle_is_degrees(double angle);

/* Moves `tip` by the field's pose, if it is given. A tool needs no position. */
void pose_read_tool(Field field, Frame *tip);

/* False for one too short to hold a direction, and for NaN. */
bool quaternion_is_usable(const double quaternion[4]);

/* Writes the members `position` and `quaternion_xyzw`. */
void pose_write(Buffer *out, const Frame *pose);
void vector_write(Buffer *out, const char *key, Vector3 vector);

/* It refuses angles that can only be degrees, but not others outside the limits. */
bool joints_read(Field field, const Chain *chain, double *joints);
