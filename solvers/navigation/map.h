/* An occupancy grid whose cells are squares. Immutable once filled, so threads share it. */
#pragma once

#include "solvers/navigation/bit_grid.h"

enum {
    MAP_MAX_SIDE = 10000
};

/* The grids have a border of unknown cells: the map's own cell (0, 0) is their (1, 1). */
typedef struct {
    int width, height;
    PlanarPose origin; /* of the map's own cell (0, 0) */
    GridFrame frame;   /* of the grids */
    BitGrid occupied, not_free;
} OccupancyMap;

/* All free, with no place in the world yet. False when memory runs out; free it in any case. */
bool map_create(OccupancyMap *map, int width, int height);
void map_free(OccupancyMap *map);
void map_place(OccupancyMap *map, PlanarPose origin, double resolution);

static inline void map_mark(OccupancyMap *map, int x, int y, bool occupied) {
    bit_grid_set(&map->not_free, x + 1, y + 1);
    if (occupied)
        bit_grid_set(&map->occupied, x + 1, y + 1);
}

/* The walls as one robot has to take them. */
typedef struct {
    const OccupancyMap *map;
    bool unknown_is_solid; /* and so is all that lies outside the map */
} MapWalls;

static inline const BitGrid *walls_grid(MapWalls walls) {
    return walls.unknown_is_solid ? &walls.map->not_free : &walls.map->occupied;
}

bool walls_contain(MapWalls walls, Vector2 point);

/* Visits points along the walls' edges, with every corner among them, within `reach` of `centre`
 * and perhaps a little further. They are at most `spacing` apart. False if a visit was. */
typedef bool OutlineVisit(void *context, Vector2 point);
bool walls_outline(MapWalls walls, Vector2 centre, double reach, double spacing,
                   OutlineVisit *visit, void *context);

/* Metres along a unit vector to the first occupied cell, or INFINITY if that is over `limit`. */
double map_cast_ray(const OccupancyMap *map, Vector2 from, Vector2 direction, double limit);
