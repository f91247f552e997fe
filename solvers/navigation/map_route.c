#include "solvers/navigation/map_route.h"

#include "base/budget.h"
#include "solvers/navigation/local_route.h"
#include "solvers/navigation/route_fitting.h"

enum {
    SMALL_MAP_SIDE = 2048, /* cells up to which a coarse map is cut finer */
    MOST_ROOM = 40,        /* cells that the widest lane may span on each side */
    RELAXATIONS = 3,
    PROBES = 4,
    MOST_TRIES = 6 /* of routes that the body turns out not to fit */
};

static const double lane_margin = 0.03; /* m on each side */

typedef struct {
    GridFrame frame;
    BitGrid solid, blocked;
    double tight, roomy; /* cells from a wall: the least, and what is wished for */
} RouteGrids;

double map_route_cost_us(const OccupancyMap *map) {
    return 3000 + 3e-3 * map->width * map->height;
}

/* The search wants several cells across the robot, and gains nothing from very many. */
static bool draw(RouteGrids *grids, const MapRouteRequest *request) {
    const Surroundings *surroundings = request->surroundings;
    const Footprint *footprint = &surroundings->footprint;
    const OccupancyMap *map = surroundings->map;
    const BitGrid *walls = walls_grid((MapWalls){map, request->unknown_is_solid});
    double tight = footprint->half_width + lane_margin, cell = map->frame.cell;
    double roomy = fmax(footprint->radius + surroundings->clearance, tight);
    double scale = clamp(ceil(6 * cell / tight), 1,
                         fmax(1, floor(SMALL_MAP_SIDE / fmax(walls->width, walls->height))));
    scale /= ceil(tight / (cell * MOST_ROOM / 2));
    grids->frame = map->frame;
    grids->frame.cell = cell / scale;
    grids->tight = tight / grids->frame.cell;
    grids->roomy = fmin(roomy / grids->frame.cell, 2 * MOST_ROOM);
    int width = (int)ceil(scale * walls->width), height = (int)ceil(scale * walls->height);
    if (!bit_grid_create(&grids->solid, width, height) ||
        !bit_grid_create(&grids->blocked, width, height))
        return false;
    if (scale == 1)
        memcpy(grids->solid.words, walls->words, bit_grid_words(walls) * sizeof *walls->words);
    else
        bit_grid_resample(&grids->solid, walls, scale);
    draw_obstacles(&grids->solid, &grids->frame, surroundings, request->seen, request->impasses);
    bit_grid_grow(&grids->blocked, &grids->solid, grids->tight, 0.5);
    bit_grid_fence(&grids->blocked);
    return true;
}

static double room_at(const RouteGrids *grids, Vector2 point, double limit) {
    return bit_grid_nearest(&grids->solid, point, true, limit, &(GridCell){0});
}

/* An end of the route needs room for the body alone, and is led to the nearest clear cell. */
static bool enter_grid(const RouteGrids *grids, Vector2 point, double body, double reach,
                       GridCell *cell) {
    double limit = fmax(grids->tight, reach);
    return bit_grid_covers(&grids->solid, point) &&
           (reach > 0 || room_at(grids, point, body) >= body) &&
           bit_grid_nearest(&grids->blocked, point, false, limit, cell) < limit;
}

/* Writes points at most `spacing` apart along the corners, unless `points` is NULL. */
static size_t subdivide(const GridRoute *found, double spacing, Vector2 *points) {
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) {
        Vector2 from = cell_centre(found->corners[i]);
        Vector2 to = cell_centre(found->corners[i + 1 < found->count ? i + 1 : i]);
        size_t parts = 1 + (size_t)(vector2_distance(from, to) / spacing);
        for (size_t part = 0; points && part < parts; part++)
            points[count + part] = vector2_between(from, to, (double)part / (double)parts);
        count += parts;
    }
    return count;
}

/* Moves a point across the route, towards the wished-for room or the middle of a narrow place. */
static Vector2 relax(const RouteGrids *grids, Vector2 point, Vector2 across) {
    GridCell wall;
    double room = bit_grid_nearest(&grids->solid, point, true, grids->roomy, &wall);
    if (room >= grids->roomy)
        return point;
    double step = fmin(grids->roomy - room + 0.1, grids->tight / 2); /* more would fold the band */
    step = copysign(step, vector2_dot(across, vector2_subtract(point, cell_centre(wall))));
    for (int i = 0; i < PROBES; i++, step /= 2) {
        Vector2 moved = vector2_step(point, step, across);
        if (bit_grid_covers(&grids->solid, moved) && room_at(grids, moved, grids->roomy) > room)
            return moved;
    }
    return point;
}

/* An elastic band: points are pushed from the walls, and drawn between their neighbours where that
 * costs no room. */
static void relax_all(const RouteGrids *grids, Vector2 *points, size_t count) {
    for (int pass = 0; pass < RELAXATIONS; pass++) {
        Vector2 before = points[0];
        for (size_t i = 1; i + 1 < count; i++) {
            Vector2 way = vector2_unit(vector2_subtract(points[i + 1], before), (Vector2){1, 0});
            before = points[i];
            points[i] = relax(grids, points[i], (Vector2){-way.y, way.x});
        }
        for (size_t i = 1; i + 1 < count; i++) {
            Vector2 middle = vector2_between(points[i - 1], points[i + 1], 0.5);
            if (vector2_distance(middle, points[i]) > 0.05 &&
                room_at(grids, middle, grids->roomy) >= room_at(grids, points[i], grids->roomy))
                points[i] = middle;
        }
    }
}

/* Whether a straight line from the first point to the last leaves each of those between nearly all
 * the room that it has. */
static bool can_skip(const RouteGrids *grids, const Vector2 *points, const double *rooms,
                     size_t last) {
    Vector2 chord = vector2_subtract(points[last], points[0]);
    for (size_t i = 1; i < last; i++) {
        double share = vector2_dot(vector2_subtract(points[i], points[0]), chord);
        Vector2 foot = vector2_step(points[0], clamp(share / vector2_squared(chord), 0, 1), chord);
        double needed = fmin(rooms[i], fmax(0.97 * rooms[i], grids->tight)) - 1e-9;
        double off = vector2_distance(foot, points[i]);
        if (off > grids->tight / 2 ||
            (off > rooms[i] - needed && room_at(grids, foot, needed) < needed))
            return false;
    }
    return true;
}

/* Keeps only the points that shape the route, found by doubling and halving. */
static size_t thin(const RouteGrids *grids, Vector2 *points, double *rooms, size_t count) {
    for (size_t i = 0; i < count; i++)
        rooms[i] = room_at(grids, points[i], grids->roomy);
    size_t kept = 1;
    for (size_t from = 0, to = 1; to < count; from = to++) {
        bool growing = true;
        for (size_t stride = 2; stride; stride = growing ? 2 * stride : stride / 2) {
            size_t next = to + stride < count ? to + stride : count - 1;
            bool fine = next > to && can_skip(grids, points + from, rooms + from, next - from);
            growing &= fine;
            to = fine ? next : to;
        }
        points[kept++] = points[to];
    }
    return kept;
}

static bool shape(const RouteGrids *grids, const GridRoute *found, const MapRouteRequest *request,
                  MapRoute *route) {
    double spacing = fmax(1, grids->tight / 2);
    size_t count = subdivide(found, spacing, NULL) + 2;
    Vector2 *points = budget_malloc(count * (sizeof *points + sizeof(double)));
    if (!points)
        return false;
    points[0] = grid_from_world(&grids->frame, request->start);
    subdivide(found, spacing, points + 1);
    points[count - 1] = grid_from_world(&grids->frame, request->goal);
    /* The middle of an end's own cell would only put a kink in the route. */
    if (count > 3) {
        for (int end = 0; end < 2; end++) {
            Vector2 *near = &points[end ? count - 2 : 1], *outer = end ? near + 1 : near - 1;
            if (vector2_distance(*near, *outer) < 1)
                *near = vector2_between(near[-1], near[1], 0.5);
        }
    }
    relax_all(grids, points, count);
    *route = (MapRoute){points, thin(grids, points, (double *)(points + count), count)};
    return true;
}

static MapRouteOutcome search(const RouteGrids *grids, const MapRouteRequest *request,
                              MapRoute *route) {
    const GridFrame *frame = &grids->frame;
    const Footprint *footprint = &request->surroundings->footprint;
    double body = fmax(footprint_gap(footprint, (Vector2){0, 0}).gap / -frame->cell, 0.01);
    SearchStart start = {0};
    GridCell goal;
    /* A robot that is there already fits, whatever the grid makes of what it has seen. */
    if (!enter_grid(grids, grid_from_world(frame, request->start), body, request->seen ? 1 : 0,
                    &start.cell))
        return MAP_ROUTE_BAD_START;
    if (!enter_grid(grids, grid_from_world(frame, request->goal), body,
                    request->reach / frame->cell, &goal))
        return MAP_ROUTE_BAD_GOAL;
    GridRoute found;
    SearchOutcome outcome = grid_search(&grids->blocked, &start, 1, goal, request->task, &found);
    bool shaped = outcome == SEARCH_FOUND && shape(grids, &found, request, route);
    budget_free(found.corners);
    return shaped                     ? MAP_ROUTE_FOUND
           : outcome == SEARCH_NO_WAY ? MAP_ROUTE_NO_WAY
                                      : MAP_ROUTE_GAVE_UP;
}

/* A place that the body cannot turn through is closed, and the search is repeated. */
static MapRouteOutcome search_for_body(RouteGrids *grids, const MapRouteRequest *request,
                                       MapRoute *route) {
    const Footprint *footprint = &request->surroundings->footprint;
    double cell = grids->frame.cell;
    for (int i = 0; i < MOST_TRIES; i++) {
        MapRouteOutcome outcome = search(grids, request, route);
        if (outcome != MAP_ROUTE_FOUND)
            return i && outcome != MAP_ROUTE_GAVE_UP ? MAP_ROUTE_NO_TURN : outcome;
        Vector2 stuck;
        SearchOutcome fitted = route_fit(&grids->solid, cell, footprint, request->task,
                                         &route->points, &route->count, &stuck);
        if (fitted == SEARCH_FOUND)
            return MAP_ROUTE_FOUND;
        budget_free(route->points);
        *route = (MapRoute){0};
        if (fitted == SEARCH_GAVE_UP)
            return MAP_ROUTE_GAVE_UP;
        bit_grid_fill_disc(&grids->blocked, stuck, footprint->radius / 2 / cell);
    }
    return MAP_ROUTE_NO_TURN;
}

MapRouteOutcome map_route_find(const MapRouteRequest *request, MapRoute *route) {
    *route = (MapRoute){0};
    RouteGrids grids = {0};
    MapRouteOutcome outcome = !draw(&grids, request) ? MAP_ROUTE_GAVE_UP
                              : request->fits_body   ? search_for_body(&grids, request, route)
                                                     : search(&grids, request, route);
    for (size_t i = 0; i < route->count; i++)
        route->points[i] = grid_to_world(&grids.frame, route->points[i]);
    if (route->count) {
        route->points[0] = request->start;
        route->points[route->count - 1] = request->goal;
    }
    bit_grid_free(&grids.solid);
    bit_grid_free(&grids.blocked);
    return outcome;
}
