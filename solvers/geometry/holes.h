/* The holes in a mesh. Triangles are joined where their corners are equal. */
#pragma once

#include "base/buffer.h"
#include "solvers/geometry/mesh.h"

/* Whether some edge has a triangle on one side only. False too when memory runs out. */
bool triangles_have_holes(const Triangle *triangles, size_t count);

/* Adds to an array of Triangle a lid for each opening, such as a tube's end. Cracks narrower than
 * `detail` and the outlines of flat sheets get none. A lack of memory sticks in the buffer. */
void triangles_close_holes(Buffer *triangles, double detail);
