/* OBJ has no end marker and no counts, so a file that was cut short still parses. */
#pragma once

#include "solvers/geometry/mesh.h"

/* Whether the text shows the signs: it ends in a broken face or in vertices, or it has holes and no
 * face uses its last vertex or over 5% of them. `triangles` are what it parsed as. */
bool obj_is_cut_short(const char *text, size_t size, const Triangle *triangles, size_t count);
