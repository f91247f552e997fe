/* When localisation corrects itself, the pose jumps and the robot does not, so all that the laser
 * has seen must jump too. A push or a slipping wheel looks the same in the pose. A new scan tells
 * them apart, by where it finds the hits that are remembered. */
#pragma once

#include "solvers/navigation/obstacle_memory.h"

typedef struct {
    PlanarPose from; /* by dead reckoning */
    PlanarPose to;   /* as reported */
} PoseJump;

/* Whether it moves the outline by more than the braking margin takes up. */
bool pose_jump_matters(PoseJump jump, const Footprint *footprint);

/* Whether a scan taken at `jump.to` shows that the hits have jumped with the pose. */
bool pose_jump_is_correction(PoseJump jump, const ObstacleMemory *hits, const Sight *sight);
