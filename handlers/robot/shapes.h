/* The objects of scenes, tools and links, in requests and replies. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/geometry/shape.h"

#define SHAPE_SIZE_LIMIT 1e4 /* m */

/* {"name"?, "position", "quaternion_xyzw"? | "rpy"?} with one of "box", "sphere", "cylinder" and,
 * if `takes_mesh`, "mesh" with "scale"?. Those two and the name are left to the caller. */
Shape shape_read(Field field, bool takes_mesh);

/* The object's "name", or else its place in its list, as in "objects[2]". It lives as long as the
 * call. */
const char *shape_name(Field field);

/* Writes the members that shape_read takes; of a mesh, only the pose. */
void shape_write(Buffer *out, const Shape *shape);
