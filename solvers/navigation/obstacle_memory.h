/* The laser's hits, thinned and remembered until a later scan sees their place again. When the room
 * in `memory` runs out, those go first that have been far away and out of sight for longest. */
#pragma once

#include "base/codec.h"
#include "solvers/navigation/sight.h"

enum {
    OBSTACLE_MEMORY_BYTES = 3600,
    OBSTACLE_MEMORY_POINTS = OBSTACLE_MEMORY_BYTES / 2
};

/* Start with `count` 0. Whole centimetres, so that saving loses nothing. */
typedef struct {
    int64_t origin[2];
    size_t count;
    int16_t points[OBSTACLE_MEMORY_POINTS][2]; /* from the origin */
} ObstacleMemory;

static inline Vector2 obstacle_memory_point(const ObstacleMemory *memory, size_t i) {
    return (Vector2){0.01 * (double)(memory->origin[0] + memory->points[i][0]),
                     0.01 * (double)(memory->origin[1] + memory->points[i][1])};
}

/* Takes a scan in. What lies on a disc or under the robot is left out. */
void obstacle_memory_update(ObstacleMemory *memory, const Sight *sight,
                            const Surroundings *surroundings, PlanarPose robot);

void obstacle_memory_shift(ObstacleMemory *memory, PlanarShift shift);

void obstacle_memory_forget_beyond(ObstacleMemory *memory, Vector2 centre, double radius);

void obstacle_memory_lay_out(Codec *codec, ObstacleMemory *memory);
