/* A grid of one bit a cell, so that growing obstacles and scanning rows take 64 cells at a time. */
#pragma once

#include "solvers/geometry/planar_pose.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BIT_GRID_MAX_GROWTH = 62 /* cells */
};

typedef struct {
    int x, y;
} GridCell;

/* Cell (x, y) is the unit square from that corner. Bit 0 of a word is its lowest x. */
typedef struct {
    int width, height; /* multiples of 64 */
    size_t stride;     /* words in a row */
    uint64_t *words;
} BitGrid;

/* Where a grid lies in the world. */
typedef struct {
    Vector2 origin, axis; /* the corner of cell (0, 0), and the unit vector along a row */
    double cell;          /* m */
} GridFrame;

/* All clear, and at least that large. False when memory runs out; it can be freed in any case. */
bool bit_grid_create(BitGrid *grid, int width, int height);
void bit_grid_free(BitGrid *grid);

static inline size_t bit_grid_words(const BitGrid *grid) {
    return grid->stride * (size_t)grid->height;
}

static inline uint64_t *bit_grid_row(const BitGrid *grid, int y) {
    return grid->words + (size_t)y * grid->stride;
}

static inline bool bit_grid_at(const BitGrid *grid, int x, int y) {
    return bit_grid_row(grid, y)[x >> 6] >> (x & 63) & 1;
}

static inline void bit_grid_set(BitGrid *grid, int x, int y) {
    bit_grid_row(grid, y)[x >> 6] |= (uint64_t)1 << (x & 63);
}

/* For a point in cells. */
static inline bool bit_grid_covers(const BitGrid *grid, Vector2 point) {
    return point.x >= 0 && point.y >= 0 && point.x < grid->width && point.y < grid->height;
}

static inline void bit_grid_mark(BitGrid *grid, Vector2 point) {
    if (bit_grid_covers(grid, point))
        bit_grid_set(grid, (int)point.x, (int)point.y);
}

static inline Vector2 cell_centre(GridCell cell) {
    return (Vector2){cell.x + 0.5, cell.y + 0.5};
}

static inline Vector2 grid_from_world(const GridFrame *frame, Vector2 point) {
    return vector2_scale(vector2_into(vector2_subtract(point, frame->origin), frame->axis),
                         1 / frame->cell);
}

static inline Vector2 grid_to_world(const GridFrame *frame, Vector2 point) {
    return vector2_step(frame->origin, frame->cell, vector2_turned(point, frame->axis));
}

/* Sets the cells of a row from `from` up to but not `to`, as far as they are in the grid. */
void bit_grid_fill(BitGrid *grid, int y, int from, int to);

/* Sets the cells whose centres are in the disc. */
void bit_grid_fill_disc(BitGrid *grid, Vector2 centre, double radius);

/* Sets the outermost cells. */
void bit_grid_fence(BitGrid *grid);

/* Sets the cells of `out` that overlap a set cell of `in`, whose sides are `scale` times theirs. */
void bit_grid_resample(BitGrid *out, const BitGrid *in, double scale);

/* Makes `out`, of the same size, the cells whose centres are within `radius` of a set cell's core:
 * the square of half-side `core` (0 to 0.5) about its centre. What grows over the end of a row
 * comes back at the start of the next. */
void bit_grid_grow(BitGrid *out, const BitGrid *in, double radius, double core);

/* `out` has the sides of `in` exchanged. */
void bit_grid_transpose(BitGrid *out, const BitGrid *in);

/* Whether the cells nearest to the line between two of the grid's are all clear. */
bool bit_grid_line_is_clear(const BitGrid *grid, GridCell from, GridCell to);

/* The distance from a point to the nearest square whose bit is `value`, and that cell; `limit` if
 * there is none nearer. */
double bit_grid_nearest(const BitGrid *grid, Vector2 point, bool value, double limit,
                        GridCell *nearest);
