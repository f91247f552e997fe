/* The space near the robot that its laser has seen free, or that its body has covered: a grid of
 * bits, fixed in the world, in a window that moves with the robot. */
#pragma once

#include "solvers/navigation/point_cloud.h"
#include "solvers/navigation/polyline.h"
#include "solvers/navigation/sight.h"

enum {
    SEEN_SIDE = 128 /* cells */
};

__extension__ typedef unsigned __int128 SeenRow;

/* Start with `cell` 0. A cell counts as seen if its centre was. */
typedef struct {
    float cell;        /* m */
    int64_t origin[2]; /* the window's lowest cell */
    union {
        SeenRow rows[SEEN_SIDE];
        uint64_t words[2 * SEEN_SIDE];
    };
} SeenSpace;

/* Metres from the robot to the sides of the window. */
static inline double seen_space_reach(const SeenSpace *space) {
    return space->cell * SEEN_SIDE / 2;
}

/* Centres the window on `place`. Of the cells that enter it, those along `trail`, the way that the
 * robot came, count as seen; it may be NULL. */
void seen_space_move(SeenSpace *space, Vector2 place, const Footprint *footprint,
                     const Polyline *trail);

/* Moves all that was seen, with the window centred on `shift.to`. */
void seen_space_shift(SeenSpace *space, PlanarShift shift);

void seen_space_add_sight(SeenSpace *space, const Sight *sight);
void seen_space_add_disc(SeenSpace *space, Vector2 centre, double radius);

/* The corners are in the frame of `pose`. */
void seen_space_add_polygon(SeenSpace *space, PlanarPose pose, const Vector2 *corners,
                            size_t count);

bool seen_space_has(const SeenSpace *space, Vector2 point);

/* Adds the frontier: the centre of each unseen cell that borders on a seen one. */
void seen_space_frontier(const SeenSpace *space, PointPile *pile);

void seen_space_lay_out(Codec *codec, SeenSpace *space);
