#include "solvers/navigation/map.h"

bool map_create(OccupancyMap *map, int width, int height) {
    *map = (OccupancyMap){.width = width, .height = height};
    BitGrid *not_free = &map->not_free;
    if (!bit_grid_create(&map->occupied, width + 2, height + 2) ||
        !bit_grid_create(not_free, width + 2, height + 2))
        return false;
    bit_grid_fence(not_free);
    for (int y = 0; y < not_free->height; y++)
        bit_grid_fill(not_free, y, y > height ? 0 : width + 1, not_free->width);
    return true;
}

void map_free(OccupancyMap *map) {
    bit_grid_free(&map->occupied);
    bit_grid_free(&map->not_free);
}

void map_place(OccupancyMap *map, PlanarPose origin, double resolution) {
    map->origin = origin;
    map->frame = (GridFrame){{origin.x, origin.y}, direction_of(origin.theta), resolution};
    map->frame.origin = grid_to_world(&map->frame, (Vector2){-1, -1});
}

bool walls_contain(MapWalls walls, Vector2 point) {
    const BitGrid *grid = walls_grid(walls);
    Vector2 at = grid_from_world(&walls.map->frame, point);
    return bit_grid_covers(grid, at) ? bit_grid_at(grid, (int)at.x, (int)at.y)
                                     : walls.unknown_is_solid;
}

typedef struct {
    const GridFrame *frame;
    int parts; /* into which a cell's side is cut */
    OutlineVisit *visit;
    void *context;
} Tracer;

/* The corner of cell (x, y), and the sides that lead right and up from it if they are edges. */
static bool visit_corner(const Tracer *tracer, int x, int y, bool right, bool up) {
    bool going = tracer->visit(tracer->context, grid_to_world(tracer->frame, (Vector2){x, y}));
    for (int i = 1; going && i < tracer->parts; i++) {
        double share = (double)i / tracer->parts;
        if (right)
            going &= tracer->visit(tracer->context,
                                   grid_to_world(tracer->frame, (Vector2){x + share, y}));
        if (up)
            going &= tracer->visit(tracer->context,
                                   grid_to_world(tracer->frame, (Vector2){x, y + share}));
    }
    return going;
}

/* Each cell's left neighbour. */
static uint64_t shifted(const uint64_t *row, int word) {
    return row[word] << 1 | (word ? row[word - 1] >> 63 : row[0] & 1);
}

bool walls_outline(MapWalls walls, Vector2 centre, double reach, double spacing,
                   OutlineVisit *visit, void *context) {
    const BitGrid *grid = walls_grid(walls);
    const GridFrame *frame = &walls.map->frame;
    Tracer tracer = {frame, (int)ceil(frame->cell / spacing - 0.25), visit, context};
    /* Of a finer map's straight edges, most corners can be left out. */
    int skip = (int)clamp(spacing / frame->cell, 1, 64);
    Vector2 at = grid_from_world(frame, centre);
    double cells = reach / frame->cell + 2;
    int left = (int)clamp(at.x - cells, 0, grid->width);
    int right = (int)clamp(at.x + cells, 0, grid->width);
    int top = (int)clamp(at.y + cells, 0, grid->height);
    for (int y = (int)clamp(at.y - cells, 1, grid->height); y < top; y++) {
        const uint64_t *row = bit_grid_row(grid, y), *below = bit_grid_row(grid, y - 1);
        for (int word = left >> 6; 64 * word < right; word++) {
            uint64_t before = shifted(row, word), before_below = shifted(below, word);
            uint64_t rightwards = row[word] ^ below[word], upwards = row[word] ^ before;
            uint64_t bends = rightwards ^ before ^ before_below;
            for (uint64_t bits = rightwards | upwards | bends; bits; bits &= bits - 1) {
                int bit = __builtin_ctzll(bits), x = 64 * word + bit;
                if (x < left || x >= right || (skip > 1 && (x + y) % skip && !(bends >> bit & 1)))
                    continue;
                if (!visit_corner(&tracer, x, y, rightwards >> bit & 1, upwards >> bit & 1))
                    return false;
            }
        }
    }
    return true;
}

/* Amanatides and Woo's walk, from one side of a cell to the next. */
double map_cast_ray(const OccupancyMap *map, Vector2 from, Vector2 direction, double limit) {
    const BitGrid *grid = &map->occupied;
    Vector2 at = grid_from_world(&map->frame, from), way = vector2_into(direction, map->frame.axis);
    double end = limit / map->frame.cell;
    if (!(fabs(at.x) + fabs(at.y) < 4 * MAP_MAX_SIDE))
        return INFINITY;
    int x = (int)floor(at.x), y = (int)floor(at.y);
    int step_x = way.x < 0 ? -1 : 1, step_y = way.y < 0 ? -1 : 1;
    Vector2 pace = {1 / fmax(fabs(way.x), 1e-12), 1 / fmax(fabs(way.y), 1e-12)};
    Vector2 next = {fabs(x + (step_x > 0) - at.x) * pace.x, fabs(y + (step_y > 0) - at.y) * pace.y};
    for (double gone = 0; gone <= end;) {
        if ((unsigned)x < (unsigned)grid->width && (unsigned)y < (unsigned)grid->height &&
            bit_grid_at(grid, x, y))
            return gone * map->frame.cell;
        if (next.x < next.y) {
            gone = next.x;
            next.x += pace.x;
            x += step_x;
        } else {
            gone = next.y;
            next.y += pace.y;
            y += step_y;
        }
    }
    return INFINITY;
}
