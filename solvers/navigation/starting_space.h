/* A robot that has only just been put down has seen nothing beside it, and so could never move.
 * This is the space that it takes on trust: a little room round its body, and the lane straight
 * ahead as far as the laser's view begins. Its turning circle is trusted only if a map covers that,
 * or if it has no room ahead to go and look. */
#pragma once

#include "solvers/navigation/seen_space.h"

void starting_space_add(SeenSpace *seen, const Sight *sight, const Surroundings *surroundings,
                        PlanarPose pose);
