#include "solvers/navigation/seen_space.h"

#include "solvers/navigation/bit_grid.h"

#include <stdlib.h>

enum {
    MOST_RUN_BYTES = 1536,
    END_OF_ROW = SEEN_SIDE
};

_Static_assert(SEEN_SIDE *SEEN_SIDE <= CLOUD_CAPACITY, "any frontier fits in a pile");

static const double finest_cell = 0.02, cells_per_radius = 20; /* m, and of a large robot */
static const double trail_room = 0.08;                         /* m beside the body */
static const double farthest_cell = 1e12;
static const SeenRow whole_row = ~(SeenRow)0;

static Vector2 in_cells(const SeenSpace *space, Vector2 point) {
    return (Vector2){point.x / space->cell - (double)space->origin[0],
                     point.y / space->cell - (double)space->origin[1]};
}

void seen_space_add_disc(SeenSpace *space, Vector2 centre, double radius) {
    BitGrid grid = {SEEN_SIDE, SEEN_SIDE, SEEN_SIDE / 64, space->words};
    bit_grid_fill_disc(&grid, in_cells(space, centre), radius / space->cell);
}

static SeenRow shifted(SeenRow row, int64_t cells) {
    return llabs(cells) >= SEEN_SIDE ? 0 : cells < 0 ? row << -cells : row >> cells;
}

static int64_t lowest_cell(double centre, double cell) {
    return llround(clamp(centre / cell - SEEN_SIDE / 2.0, -farthest_cell, farthest_cell));
}

void seen_space_move(SeenSpace *space, Vector2 place, const Footprint *footprint,
                     const Polyline *trail) {
    float cell = (float)fmax(finest_cell, footprint->radius / cells_per_radius);
    SeenSpace moved = {.cell = cell,
                       .origin = {lowest_cell(place.x, cell), lowest_cell(place.y, cell)}};
    for (size_t i = 0; trail && i < trail->count; i++)
        seen_space_add_disc(&moved, trail->points[i], footprint->half_width + trail_room);
    for (int y = 0; space->cell == cell && y < SEEN_SIDE; y++) {
        int64_t from = y + moved.origin[1] - space->origin[1];
        int64_t shift = moved.origin[0] - space->origin[0];
        if (from >= 0 && from < SEEN_SIDE)
            moved.rows[y] =
                shifted(space->rows[from], shift) | (moved.rows[y] & ~shifted(whole_row, shift));
    }
    *space = moved;
}

static Vector2 centre_of(const SeenSpace *space, int x, int y) {
    Vector2 at = {(double)(space->origin[0] + x) + 0.5, (double)(space->origin[1] + y) + 0.5};
    return vector2_scale(at, space->cell);
}

void seen_space_shift(SeenSpace *space, PlanarShift shift) {
    if (space->cell == 0)
        return;
    PlanarShift back = {shift.to, shift.from, {shift.turn.x, -shift.turn.y}};
    SeenSpace moved = {
        .cell = space->cell,
        .origin = {lowest_cell(shift.to.x, space->cell), lowest_cell(shift.to.y, space->cell)}};
    for (int y = 0; y < SEEN_SIDE; y++)
        for (int x = 0; x < SEEN_SIDE; x++)
            moved.rows[y] |=
                (SeenRow)seen_space_has(space, shift_point(back, centre_of(&moved, x, y))) << x;
    *space = moved;
}

/* Scan conversion by the even-odd rule: each edge inverts all that lies to its right. */
typedef struct {
    Vector2 last; /* in cells */
    SeenRow inside[SEEN_SIDE];
} Outline;

static int first_centre_from(double coordinate) {
    return (int)clamp(coordinate + 0.5, 0, SEEN_SIDE);
}

static void draw_to(Outline *outline, Vector2 to) {
    Vector2 from = outline->last;
    outline->last = to;
    int a = first_centre_from(from.y), b = first_centre_from(to.y);
    if (a == b)
        return;
    double slope = (to.x - from.x) / (to.y - from.y);
    for (int y = a < b ? a : b; y < (a < b ? b : a); y++)
        outline->inside[y] ^=
            shifted(whole_row, -first_centre_from(from.x + slope * (y + 0.5 - from.y)));
}

static void add_inside(SeenSpace *space, const Outline *outline) {
    for (int y = 0; y < SEEN_SIDE; y++)
        space->rows[y] |= outline->inside[y];
}

void seen_space_add_polygon(SeenSpace *space, PlanarPose pose, const Vector2 *corners,
                            size_t count) {
    Vector2 heading = direction_of(pose.theta);
    Outline outline = {0};
    for (size_t i = 0; i <= count; i++) {
        Vector2 corner = vector2_add(pose_place(pose), vector2_turned(corners[i % count], heading));
        if (i)
            draw_to(&outline, in_cells(space, corner));
        else
            outline.last = in_cells(space, corner);
    }
    add_inside(space, &outline);
}

void seen_space_add_sight(SeenSpace *space, const Sight *sight) {
    Vector2 sensor = in_cells(space, sight->sensor), beam = sight->first;
    Vector2 turn = direction_of(sight->scan->angle_increment);
    double per_metre = 1 / space->cell;
    Outline outline = {.last = sensor};
    size_t full_turn = (size_t)(2 * M_PI / fabs(sight->scan->angle_increment) + 0.5);
    size_t sectors = sight->is_ring ? full_turn : sight->scan->count - 1;
    for (size_t i = 0; i < sectors; i++) {
        double range = clamp(per_metre * sight_free_range(sight, i), 0, SEEN_SIDE);
        draw_to(&outline, vector2_step(sensor, range, beam));
        beam = sight->is_ring && i + 1 == sectors ? sight->first : vector2_turned(beam, turn);
        draw_to(&outline, vector2_step(sensor, range, beam));
    }
    draw_to(&outline, sensor);
    add_inside(space, &outline);
}

bool seen_space_has(const SeenSpace *space, Vector2 point) {
    Vector2 at = in_cells(space, point);
    return at.x >= 0 && at.x < SEEN_SIDE && at.y >= 0 && at.y < SEEN_SIDE &&
           (space->rows[(int)at.y] >> (int)at.x & 1);
}

/* Clears the lowest set bit, and returns its index. */
static int take_lowest(SeenRow *row) {
    uint64_t low = (uint64_t)*row, high = (uint64_t)(*row >> 64);
    *row &= *row - 1;
    return low ? __builtin_ctzll(low) : 64 + __builtin_ctzll(high);
}

void seen_space_frontier(const SeenSpace *space, PointPile *pile) {
    const SeenRow *rows = space->rows;
    for (int y = 0; y < SEEN_SIDE; y++) {
        SeenRow beside = rows[y] << 1 | rows[y] >> 1 | (y ? rows[y - 1] : 0) |
                         (y + 1 < SEEN_SIDE ? rows[y + 1] : 0);
        for (SeenRow left = beside & ~rows[y]; left;)
            pile_add(pile, centre_of(space, take_lowest(&left), y));
    }
}

static size_t row_from_middle(size_t rank) {
    return rank % 2 ? SEEN_SIDE / 2 - 1 - rank / 2 : SEEN_SIDE / 2 + rank / 2;
}

/* A row is saved as the cells at which it changes. If they do not all find room, those furthest
 * from the robot are forgotten. */
static uint16_t pack(const SeenSpace *space, uint8_t bytes[MOST_RUN_BYTES]) {
    uint16_t size = 0;
    for (size_t rank = 0; rank < SEEN_SIDE && size + SEEN_SIDE < MOST_RUN_BYTES; rank++) {
        SeenRow row = space->rows[row_from_middle(rank)];
        for (SeenRow changes = row ^ row << 1; changes;)
            bytes[size++] = (uint8_t)take_lowest(&changes);
        bytes[size++] = END_OF_ROW;
    }
    return size;
}

static void unpack(SeenSpace *space, const uint8_t *bytes, size_t size) {
    memset(space->rows, 0, sizeof space->rows);
    for (size_t i = 0, rank = 0; i < size && rank < SEEN_SIDE; i++)
        if (bytes[i] < END_OF_ROW)
            space->rows[row_from_middle(rank)] ^= whole_row << bytes[i];
        else
            rank++;
}

void seen_space_lay_out(Codec *codec, SeenSpace *space) {
    uint8_t bytes[MOST_RUN_BYTES];
    uint16_t size = codec->out ? pack(space, bytes) : 0;
    codec_floats(codec, &space->cell, 1, finest_cell, 1);
    codec_int64s(codec, space->origin, 2, (int64_t)-farthest_cell, (int64_t)farthest_cell);
    CODEC_UNSIGNED(codec, &size, MOST_RUN_BYTES);
    codec_bytes(codec, bytes, size);
    if (!codec->out)
        unpack(space, bytes, size);
}
