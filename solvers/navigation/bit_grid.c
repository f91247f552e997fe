#include "solvers/navigation/bit_grid.h"

#include "base/budget.h"
#include "solvers/dispatch.h"

#include <stdlib.h>

enum {
    CHUNK = 256 /* words that are grown at a time, so that they stay in the cache */
};

static const uint64_t all_set = UINT64_MAX;

bool bit_grid_create(BitGrid *grid, int width, int height) {
    grid->width = (width + 63) & ~63;
    grid->height = (height + 63) & ~63;
    grid->stride = (size_t)grid->width / 64;
    grid->words = budget_calloc(bit_grid_words(grid), sizeof *grid->words);
    return grid->words;
}

void bit_grid_free(BitGrid *grid) {
    budget_free(grid->words);
    grid->words = NULL;
}

void bit_grid_fill(BitGrid *grid, int y, int from, int to) {
    from = from > 0 ? from : 0;
    to = to < grid->width ? to : grid->width;
    if (y < 0 || y >= grid->height || from >= to)
        return;
    uint64_t *row = bit_grid_row(grid, y), mask = all_set << (from & 63);
    int word = from >> 6;
    for (; word < (to - 1) >> 6; word++, mask = all_set)
        row[word] |= mask;
    row[word] |= mask & all_set >> (63 - ((to - 1) & 63));
}

/* The first cell whose centre is at or past a coordinate, within 0 and `end`. */
static int first_centre(double coordinate, int end) {
    return (int)clamp(coordinate + 0.5, 0, end);
}

void bit_grid_fill_disc(BitGrid *grid, Vector2 centre, double radius) {
    int end = first_centre(centre.y + radius, grid->height);
    for (int y = first_centre(centre.y - radius, grid->height); y < end; y++) {
        double half = sqrt(clamp(square(radius) - square(y + 0.5 - centre.y), 0, INFINITY));
        bit_grid_fill(grid, y, first_centre(centre.x - half, grid->width),
                      first_centre(centre.x + half, grid->width));
    }
}

void bit_grid_fence(BitGrid *grid) {
    bit_grid_fill(grid, 0, 0, grid->width);
    bit_grid_fill(grid, grid->height - 1, 0, grid->width);
    for (int y = 0; y < grid->height; y++) {
        bit_grid_set(grid, 0, y);
        bit_grid_set(grid, grid->width - 1, y);
    }
}

/* The first cell from `x` on whose bit is `value`, or `end`. */
static int find_forward(const uint64_t *row, int x, int end, bool value) {
    uint64_t flip = value ? 0 : all_set;
    for (; x < end; x = (x | 63) + 1) {
        uint64_t bits = (row[x >> 6] ^ flip) >> (x & 63);
        if (bits) {
            x += __builtin_ctzll(bits);
            break;
        }
    }
    return x < end ? x : end;
}

/* Likewise backwards, down to but not `end`. */
static int find_backward(const uint64_t *row, int x, int end, bool value) {
    uint64_t flip = value ? 0 : all_set;
    for (; x > end; x = (x & ~63) - 1) {
        uint64_t bits = (row[x >> 6] ^ flip) << (63 - (x & 63));
        if (bits) {
            x -= __builtin_clzll(bits);
            break;
        }
    }
    return x > end ? x : end;
}

void bit_grid_resample(BitGrid *out, const BitGrid *in, double scale) {
    const double hair = 1e-6; /* keeps rounding from adding a cell */
    for (int y = 0; y < in->height; y++) {
        const uint64_t *row = bit_grid_row(in, y);
        int from = 0, to = 0;
        while ((from = find_forward(row, to, in->width, true)) < in->width) {
            to = find_forward(row, from, in->width, false);
            for (int line = (int)(y * scale + hair); line < (y + 1) * scale - hair; line++)
                bit_grid_fill(out, line, (int)(from * scale + hair), (int)ceil(to * scale - hair));
        }
    }
}

/* Adds the words from `start` on, as far as the grid has them. */
static inline void add_words(uint64_t *restrict sum, const BitGrid *in, ptrdiff_t start) {
    ptrdiff_t left = (ptrdiff_t)bit_grid_words(in) - start;
    ptrdiff_t end = left < CHUNK + 2 ? left : CHUNK + 2;
    for (ptrdiff_t i = start < 0 ? -start : 0; i < end; i++)
        sum[i] |= in->words[start + i];
}

/* By one cell each way. `in` has a word to spare at both ends. */
static inline void widen(uint64_t *restrict out, const uint64_t *restrict in) {
    for (int i = 0; i < CHUNK + 2; i++)
        out[i] = in[i] | in[i] << 1 | in[i] >> 1 | in[i - 1] >> 63 | in[i + 1] << 63;
}

/* Horner's scheme: the nearest rows are added first, and so are widened most. */
VECTORISED void bit_grid_grow(BitGrid *out, const BitGrid *in, double radius, double core) {
    int reach = (int)(radius + core), half_widths[BIT_GRID_MAX_GROWTH + 3] = {0};
    for (int dy = 0; dy <= reach; dy++)
        half_widths[dy] = (int)(core + sqrt(fmax(0, square(radius) - square(fmax(0, dy - core)))));
    size_t total = bit_grid_words(in);
    for (size_t start = 0; start < total; start += CHUNK) {
        uint64_t sums[2][CHUNK + 4] = {{0}};
        int now = 0;
        for (int dy = 0; dy <= reach; dy++) {
            ptrdiff_t rows = dy * (ptrdiff_t)in->stride;
            add_words(sums[now] + 1, in, (ptrdiff_t)start - 1 + rows);
            add_words(sums[now] + 1, in, (ptrdiff_t)start - 1 - rows);
            for (int i = half_widths[dy + 1]; i < half_widths[dy]; i++, now = !now)
                widen(sums[!now] + 1, sums[now] + 1);
        }
        size_t count = total - start < CHUNK ? total - start : CHUNK;
        memcpy(out->words + start, sums[now] + 2, count * sizeof *out->words);
    }
}

/* Swaps ever smaller off-diagonal blocks. */
static inline void transpose_block(uint64_t block[64]) {
    uint64_t mask = UINT32_MAX;
#pragma GCC unroll 6
    for (int size = 32; size; size /= 2, mask ^= mask << size)
        for (int base = 0; base < 64; base += 2 * size)
            for (int i = base; i < base + size; i++) {
                uint64_t change = (block[i] >> size ^ block[i + size]) & mask;
                block[i] ^= change << size;
                block[i + size] ^= change;
            }
}

VECTORISED void bit_grid_transpose(BitGrid *out, const BitGrid *in) {
    for (int y = 0; y < in->height; y += 64)
        for (int x = 0; x < in->width; x += 64) {
            uint64_t block[64];
            for (int i = 0; i < 64; i++)
                block[i] = bit_grid_row(in, y + i)[x >> 6];
            transpose_block(block);
            for (int i = 0; i < 64; i++)
                bit_grid_row(out, x + i)[y >> 6] = block[i];
        }
}

bool bit_grid_line_is_clear(const BitGrid *grid, GridCell from, GridCell to) {
    int across = abs(to.x - from.x), up = abs(to.y - from.y), steps = across > up ? across : up;
    Vector2 start = cell_centre(from), span = vector2_subtract(cell_centre(to), start);
    Vector2 step = vector2_scale(span, steps ? 1.0 / steps : 0);
    for (int i = 0; i <= steps; i++)
        if (bit_grid_at(grid, (int)(start.x + i * step.x), (int)(start.y + i * step.y)))
            return false;
    return true;
}

static double from_square(double coordinate, int cell) {
    return coordinate - clamp(coordinate, cell, cell + 1);
}

double bit_grid_nearest(const BitGrid *grid, Vector2 point, bool value, double limit,
                        GridCell *nearest) {
    int x = (int)clamp(point.x, 0, grid->width - 1), y = (int)clamp(point.y, 0, grid->height - 1);
    int left_end = (int)clamp(point.x - limit, 0, x) - 1;
    int right_end = (int)clamp(point.x + limit, x, grid->width - 1) + 1;
    double least = square(limit);
    for (int step = -1; step <= 1; step += 2)
        for (int line = y + (step > 0); line >= 0 && line < grid->height; line += step) {
            double rise = square(from_square(point.y, line));
            if (rise >= least)
                break;
            const uint64_t *row = bit_grid_row(grid, line);
            const int found[] = {find_backward(row, x, left_end, value),
                                 find_forward(row, x, right_end, value)};
            for (int i = 0; i < 2; i++) {
                double squared = rise + square(from_square(point.x, found[i]));
                if (found[i] != (i ? right_end : left_end) && squared < least) {
                    least = squared;
                    *nearest = (GridCell){found[i], line};
                }
            }
        }
    return least < square(limit) ? sqrt(least) : limit;
}
