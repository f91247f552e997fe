/* What a weld program must clear: the cell, and the beads that it has laid so far. */
#pragma once

#include "solvers/motion/seam.h"
#include "solvers/robot/collision.h"

typedef struct {
    const Seam *seams;
    size_t seam_count, layers;
    double layer_height, bead_width; /* m */
    double speed;                    /* of the weld point, m/s */
    double dt; /* s: the speed also holds for this long before and after each weld */
} WeldProgram;

/* A tip that carries nothing gets a thin rod towards the nozzle. While it welds, the rod stops
 * short of the seam, where the tool is meant to touch; that is all that the two checkers differ in.
 */
typedef struct {
    CollisionChecker in_transfer, in_weld;
    BodyPart rods[2];
    const WeldProgram *program;
    Scene scene; /* the cell's objects, and then a wall for each seam */
    size_t first_wall, next_wall;
    size_t laid; /* moves, which are numbered layer * seam_count + seam */
    Arena arena;
} Workpiece;

/* `nozzle` is in the last axis's frame. It borrows the rest. NULL when memory runs out. */
Workpiece *workpiece_create(const CollisionChecker *cell, Vector3 nozzle,
                            const WeldProgram *program);
void workpiece_destroy(Workpiece *workpiece);

/* Sets the beads to those of all moves before this one. Going back costs as much as starting again.
 */
void workpiece_set_move(Workpiece *workpiece, size_t move);
