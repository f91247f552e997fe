/* What a transfer between welds must clear: the cell, and the walls that the layers have built. */
#pragma once

#include "solvers/motion/seam.h"
#include "solvers/robot/collision.h"

/* Start from {0}. It points into itself, so it is not copied. */
typedef struct {
    CollisionChecker checker;
    Scene scene;
    BodyPart torch;
    Arena arena;
} Workpiece;

/* Starts as the cell, with room for a wall on each seam. A tip that carries nothing gets a thin rod
 * to the nozzle, whose pose is in the last axis's frame. False when memory runs out. */
bool workpiece_init(Workpiece *workpiece, const CollisionChecker *cell, const Frame *nozzle,
                    const Seam *seams, size_t seam_count);
void workpiece_release(Workpiece *workpiece);

/* Stands a wall on the seam, along its normal, in place of the scene's objects from `first` on.
 * Returns the index after them, which does not depend on the wall's size. */
size_t workpiece_raise(Workpiece *workpiece, size_t first, const Seam *seam, double width,
                       double height);
