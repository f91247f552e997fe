#include "solvers/navigation/local_route.h"

#include "base/budget.h"
#include "solvers/drive/limits.h"
#include "solvers/navigation/braking.h"

enum {
    MAX_SIDE = 1024, /* cells */
    ARC_STARTS = 8,
    MAX_JOINS = 3,
    LANES = 4
};

/* Metres that each side of a lane has to spare. The tight one is more than the braking check's
 * margin, or the robot would be led to gaps that it may not enter. */
static const double tight_margin = 0.03, easy_margin = 0.06, turning_margin = 0.03;
/* A narrower lane has to save this share of the way and these metres. The tight one is a squeeze.
 */
static const double saved_share = 0.15, saved_metres = 1, squeeze_metres = 5;
static const double map_reach = 4;    /* m round the robot and its aim in which a way is sought */
static const double longest_aim = 12; /* m */
static const double longest_skip = 3; /* m */
static const double slowest_walk = 0.4, overtaking_room = 0.6; /* m/s and m */
static const double arc_discount = 0.4;

typedef struct {
    Vector2 low, high;
} Bounds;

typedef struct {
    const LocalView *view;
    GridFrame frame;
    BitGrid solid, blocked;
    BitGrid allowed;     /* near enough to the path; without words if there is none */
    double radii[LANES]; /* m: half the lane's width, from the roomiest to the tightest */
    LocalRoute *route;
} Window;

static void include(Bounds *bounds, Vector2 point, double margin) {
    bounds->low = (Vector2){clamp(point.x - margin, -INFINITY, bounds->low.x),
                            clamp(point.y - margin, -INFINITY, bounds->low.y)};
    bounds->high = (Vector2){clamp(point.x + margin, bounds->high.x, INFINITY),
                             clamp(point.y + margin, bounds->high.y, INFINITY)};
}

void draw_obstacles(BitGrid *grid, const GridFrame *frame, const Surroundings *surroundings,
                    const ObstacleMemory *seen, const Polyline *impasses) {
    for (size_t i = 0; seen && i < seen->count; i++)
        bit_grid_mark(grid, grid_from_world(frame, obstacle_memory_point(seen, i)));
    for (size_t i = 0; i < surroundings->disc_count; i++) {
        const MovingDisc *disc = &surroundings->discs[i];
        if (!disc_stands(disc) || disc->leads)
            continue;
        Vector2 centre = grid_from_world(frame, disc->position);
        bit_grid_mark(grid, centre);
        bit_grid_fill_disc(grid, centre, disc->radius / frame->cell + 0.5);
    }
    for (size_t i = 0; impasses && i < impasses->count; i++)
        bit_grid_fill_disc(grid, grid_from_world(frame, impasses->points[i]),
                           1 + surroundings->footprint.half_width / 2 / frame->cell);
}

/* What is much slower than the robot is overtaken where the two would meet. The rest of what moves
 * is left to the NMPC. */
static void draw_slow_discs(Window *window) {
    const Surroundings *surroundings = window->view->surroundings;
    const RobotMotion *robot = window->view->robot;
    for (size_t i = 0; i < surroundings->disc_count; i++) {
        const MovingDisc *disc = &surroundings->discs[i];
        double speed = vector2_length(disc->velocity);
        if (disc->leads || disc_stands(disc) || speed > fmin(robot->limits.v_max / 3, slowest_walk))
            continue;
        double apart = vector2_distance(disc->position, pose_place(robot->pose));
        Vector2 place = disc_position(disc, fmin(apart / robot->limits.v_max, 3));
        double room = apart - disc->radius - window->radii[0] - speed;
        bit_grid_fill_disc(&window->solid, grid_from_world(&window->frame, place),
                           (disc->radius + clamp(room, 0, overtaking_room)) / window->frame.cell);
    }
}

static bool mark_wall(void *context, Vector2 point) {
    Window *window = context;
    bit_grid_mark(&window->solid, grid_from_world(&window->frame, point));
    return true;
}

/* Where the bounds are too large even for coarse cells, the part round the robot is taken. */
static bool window_open(Window *window, const LocalView *view, const Polyline *impasses,
                        Bounds bounds, LocalRoute *route) {
    const Surroundings *surroundings = view->surroundings;
    const Footprint *footprint = &surroundings->footprint;
    double turning = fmax(footprint->radius + turning_margin, footprint->half_width + tight_margin);
    *window = (Window){.view = view, .route = route};
    route->outcome = SEARCH_GAVE_UP;
    route->line.count = route->work = 0;
    window->radii[0] = fmax(turning, footprint->half_width + 1.25 * surroundings->clearance);
    window->radii[1] = turning;
    window->radii[2] = fmin(turning, footprint->half_width + easy_margin);
    window->radii[3] = footprint->half_width + tight_margin;

    double extent = fmax(bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y);
    double cell = fmax(footprint->half_width / 6, 0.02);
    cell *= clamp(ceil(2 * extent / (cell * MAX_SIDE)) / 2, 1, 2.5);
    Vector2 robot = pose_place(view->robot->pose);
    double side = cell * (MAX_SIDE - 2);
    Vector2 low = {fmax(bounds.low.x, fmin(robot.x - side / 2, bounds.high.x - side)),
                   fmax(bounds.low.y, fmin(robot.y - side / 2, bounds.high.y - side))};
    /* The lattice stays put as the robot moves, so that a narrow gap does not open and close. */
    low = (Vector2){cell * floor(low.x / cell), cell * floor(low.y / cell)};
    window->frame = (GridFrame){low, {1, 0}, cell};
    int width = (int)clamp((bounds.high.x - low.x) / cell, 8, MAX_SIDE);
    int height = (int)clamp((bounds.high.y - low.y) / cell, 8, MAX_SIDE);
    if (!bit_grid_create(&window->solid, width, height) ||
        !bit_grid_create(&window->blocked, width, height))
        return false;
    draw_obstacles(&window->solid, &window->frame, surroundings, &view->memory->obstacles,
                   impasses);
    draw_slow_discs(window);
    Vector2 half = {window->solid.width / 2.0, window->solid.height / 2.0};
    if (view->walls.map)
        walls_outline(view->walls, grid_to_world(&window->frame, half), cell * vector2_length(half),
                      fmin(2 * cell, footprint->half_width), mark_wall, window);
    return true;
}

static void window_close(Window *window) {
    bit_grid_free(&window->solid);
    bit_grid_free(&window->blocked);
    bit_grid_free(&window->allowed);
}

static double lane_cells(const Window *window, int lane) {
    return fmin(window->radii[lane] / window->frame.cell, BIT_GRID_MAX_GROWTH);
}

static void block(Window *window, int lane) {
    bit_grid_grow(&window->blocked, &window->solid, lane_cells(window, lane), 0);
    for (size_t i = 0; window->allowed.words && i < bit_grid_words(&window->blocked); i++)
        window->blocked.words[i] |= ~window->allowed.words[i];
    bit_grid_fence(&window->blocked);
}

/* Whether the tightest lane has room at a point. Outside the window it has. */
static bool is_open(const Window *window, Vector2 point) {
    Vector2 at = grid_from_world(&window->frame, point);
    double radius = lane_cells(window, LANES - 1) - 0.5;
    return bit_grid_nearest(&window->solid, at, true, radius, &(GridCell){0}) >= radius &&
           !(window->view->walls.map && walls_contain(window->view->walls, point));
}

/* The nearest clear cell within `reach` cells. Up to the lane's radius, no wall can lie between. */
static bool snap(const Window *window, Vector2 point, double reach, GridCell *cell) {
    const BitGrid *grid = &window->blocked;
    Vector2 at = grid_from_world(&window->frame, point);
    at = (Vector2){clamp(at.x, 1.5, grid->width - 1.5), clamp(at.y, 1.5, grid->height - 1.5)};
    return bit_grid_nearest(grid, at, false, reach, cell) < reach;
}

/* A moving robot cannot set off in any direction, so the search also starts, at a discount, from
 * along the arc that it is on. That also keeps it from changing sides for a small gain. */
static size_t find_starts(const Window *window, int lane, SearchStart starts[1 + ARC_STARTS]) {
    const RobotMotion *robot = window->view->robot;
    if (!snap(window, pose_place(robot->pose), lane_cells(window, lane), &starts[0].cell))
        return 0;
    starts[0].cost = 0;
    NmpcLimits limits = braking_limits(&robot->limits);
    Control motion = response_motion(&robot->response, robot->previous);
    double time = fabs(motion.v) / (2 * limits_decel(&limits)); /* gives the braking distance */
    double length = motion.v * time + copysign(window->radii[lane] / 2, motion.v + 0.05);
    size_t count = 1;
    for (; count <= ARC_STARTS; count++) {
        double share = (double)count / ARC_STARTS;
        PlanarPose pose =
            pose_after_arc(robot->pose, share * length, share * time * motion.omega / 2);
        SearchStart *start = &starts[count];
        if (!snap(window, pose_place(pose), 2, &start->cell) ||
            !bit_grid_line_is_clear(&window->blocked, start[-1].cell, start->cell))
            break;
        start->cost = arc_discount * share * fabs(length) / window->frame.cell;
    }
    return count;
}

/* The way in one lane, and its length; INFINITY if there is none. */
static double search_lane(Window *window, int lane, Vector2 aim, double reach, Polyline *line) {
    block(window, lane);
    SearchStart starts[1 + ARC_STARTS];
    size_t start_count = find_starts(window, lane, starts);
    GridCell goal;
    double leeway = (window->radii[lane] - window->radii[LANES - 1] + reach) / window->frame.cell;
    if (!start_count || !snap(window, aim, leeway + 2, &goal))
        return INFINITY;
    GridRoute found;
    SearchOutcome outcome = grid_search(&window->blocked, starts, start_count, goal, NULL, &found);
    window->route->work += found.expanded;
    window->route->outcome = outcome == SEARCH_GAVE_UP ? outcome : window->route->outcome;
    if (outcome != SEARCH_FOUND)
        return INFINITY;
    line->count = 0;
    polyline_add(line, pose_place(window->view->robot->pose));
    /* The start on the robot's arc only biased the search, so it is left out unless a wall needs it
     * as a corner. */
    bool direct = found.count > 1 &&
                  bit_grid_line_is_clear(&window->blocked, starts[0].cell, found.corners[1]);
    for (size_t i = direct; i < found.count; i++) {
        Vector2 corner = grid_to_world(&window->frame, cell_centre(found.corners[i]));
        if (i + 1 < found.count || vector2_distance(corner, aim) > 3 * window->frame.cell)
            polyline_add(line, corner);
    }
    polyline_add(line, aim);
    budget_free(found.corners);
    return polyline_length(line);
}

static bool is_worth_taking(const Window *window, int lane, double length, double best) {
    bool squeezes = window->radii[lane] < window->radii[LANES - 2] - window->frame.cell / 2;
    return best > (1 + saved_share) * length + (squeezes ? squeeze_metres : saved_metres);
}

static bool search(Window *window, Vector2 aim, double reach) {
    LocalRoute *route = window->route;
    double straight = vector2_distance(pose_place(window->view->robot->pose), aim), best = INFINITY;
    route->outcome = SEARCH_NO_WAY;
    for (int lane = 0; lane < LANES && is_worth_taking(window, lane, straight, best); lane++) {
        if (lane + 1 < LANES &&
            window->radii[lane] < window->radii[lane + 1] + window->frame.cell / 2)
            continue;
        Polyline line;
        double length = search_lane(window, lane, aim, reach, &line);
        if (is_worth_taking(window, lane, length, best)) {
            best = length;
            route->line = line;
        }
    }
    route->outcome = isfinite(best) ? SEARCH_FOUND : route->outcome;
    return isfinite(best);
}

static Bounds bounds_round(Vector2 point, double margin) {
    return (Bounds){{point.x - margin, point.y - margin}, {point.x + margin, point.y + margin}};
}

/* The window takes in all that has been seen, with room to pass outside it, so that a far goal can
 * stand on its edge. */
void local_route_to_goal(const LocalView *view, const Polyline *impasses, Vector2 goal,
                         double reach, LocalRoute *route) {
    const Surroundings *surroundings = view->surroundings;
    const ObstacleMemory *seen = &view->memory->obstacles;
    double rim = 2.5 * (surroundings->footprint.radius + surroundings->clearance) + 0.2;
    Vector2 robot = pose_place(view->robot->pose);
    double distance = vector2_distance(robot, goal);
    Bounds bounds = bounds_round(robot, view->walls.map ? map_reach : rim);
    include(&bounds, vector2_between(robot, goal, fmin(1, longest_aim / distance)),
            view->walls.map ? map_reach : rim);
    for (size_t i = 0; i < seen->count; i++)
        include(&bounds, obstacle_memory_point(seen, i), rim);
    for (size_t i = 0; i < surroundings->disc_count; i++)
        if (disc_stands(&surroundings->discs[i]))
            include(&bounds, surroundings->discs[i].position, surroundings->discs[i].radius + rim);
    Window window;
    if (window_open(&window, view, impasses, bounds, route)) {
        Vector2 at = grid_from_world(&window.frame, goal),
                from = grid_from_world(&window.frame, robot);
        Vector2 edge = {clamp(at.x, 1, window.solid.width - 1),
                        clamp(at.y, 1, window.solid.height - 1)};
        double share = fmin(edge.x == at.x ? 1 : (edge.x - from.x) / (at.x - from.x),
                            edge.y == at.y ? 1 : (edge.y - from.y) / (at.y - from.y));
        bool inside = share == 1;
        if (search(&window, vector2_between(robot, goal, share), inside ? reach : 3 * rim))
            route->stops = polyline_add(&route->line, goal);
    }
    window_close(&window);
}

static bool allow_near_path(Window *window, const PathAhead *path) {
    if (!bit_grid_create(&window->allowed, window->solid.width, window->solid.height))
        return false;
    /* The corridor is drawn as discs, close enough to narrow it by only 1%. */
    double radius = fmax(usable_deviation(path), 2 * window->frame.cell);
    size_t stride = (size_t)clamp(0.3 * radius / path->spacing, 1, PATH_AHEAD_MAX_POSES);
    for (size_t i = 0; i < path->count + stride - 1; i += stride) {
        Vector2 place = pose_place(path->poses[i < path->count ? i : path->count - 1]);
        bit_grid_fill_disc(&window->allowed, grid_from_world(&window->frame, place),
                           radius / window->frame.cell);
    }
    return true;
}

/* The first pose from `from` on that has a stretch of open path before it, or is an open end; the
 * path's count if there is none. Up to `watched`, each blocked pose starts the stretch anew. */
static size_t find_join(const Window *window, const PathAhead *path, size_t from, size_t watched,
                        size_t stretch) {
    size_t join = path->count, run = stretch;
    for (size_t i = 0; i < path->count && (join == path->count || i <= watched); i++) {
        run = is_open(window, pose_place(path->poses[i])) ? run + 1 : 0;
        if (!run)
            join = path->count;
        else if (join == path->count && ((i >= from && run > stretch) || i + 1 == path->count))
            join = i;
    }
    return join;
}

static bool is_off_path(const LocalView *view, const PathAhead *path) {
    return pose_distance(view->robot->pose, path->poses[0]) > view->surroundings->footprint.radius;
}

/* The path just behind an obstacle may be inside it. Aiming further on takes the robot alongside,
 * from where it sees how far the obstacle goes. */
static size_t skip_hidden(const Window *window, const PathAhead *path, size_t at) {
    for (double skipped = 0; skipped < longest_skip && at + 1 < path->count;
         skipped += path->spacing, at++)
        if (view_of(window->view, pose_place(path->poses[at])) != SIGHT_HIDDEN ||
            !is_open(window, pose_place(path->poses[at + 1])))
            break;
    return at;
}

/* Goes on along the path, by its bends alone, while that is open. */
static void continue_along(const Window *window, const PathAhead *path, size_t join,
                           LocalRoute *route) {
    size_t corner = join, last = join;
    bool fits = true;
    for (; fits && last + 1 < path->count && is_open(window, pose_place(path->poses[last + 1]));
         last++) {
        Vector2 first = pose_offset(path->poses[corner], path->poses[corner + 1]);
        Vector2 next = pose_offset(path->poses[corner], path->poses[last + 1]);
        Vector2 off = vector2_into(next, vector2_unit(first, (Vector2){0, 0}));
        if (last > corner && (fabs(off.y) > 0.04 ||
                              off.x < pose_distance(path->poses[corner], path->poses[last]) - 0.01))
            fits = polyline_add(&route->line, pose_place(path->poses[corner = last]));
    }
    fits = fits && polyline_add(&route->line, pose_place(path->poses[last]));
    route->stops = fits && path->ends && last + 1 == path->count;
}

void local_route_to_path(const LocalView *view, const Polyline *impasses, const PathAhead *path,
                         double join, double watched, LocalRoute *route) {
    const Footprint *footprint = &view->surroundings->footprint;
    double margin = fmin(path->deviation, 3 * map_reach) + 2 * footprint->radius;
    margin = isinf(path->deviation) ? map_reach : margin;
    Bounds bounds = bounds_round(pose_place(view->robot->pose), 4 * footprint->radius);
    for (size_t i = 0; i < path->count; i++)
        include(&bounds, pose_place(path->poses[i]), margin);
    Window window;
    if (window_open(&window, view, impasses, bounds, route) &&
        (isinf(path->deviation) || allow_near_path(&window, path))) {
        route->outcome = SEARCH_NO_WAY;
        size_t stretch =
            (size_t)((2 * footprint->radius + 0.5 * fmin(path->speed, 2)) / path->spacing);
        size_t from = (size_t)(join / path->spacing);
        size_t at = find_join(&window, path, from, (size_t)(watched / path->spacing), stretch);
        if (isfinite(path->deviation) && (at > from || is_off_path(view, path)))
            at = skip_hidden(&window, path, at);
        /* A join that looks open may lie inside an obstacle, so later ones are tried too. */
        for (int i = 0; i < MAX_JOINS && at < path->count; i++) {
            if (search(&window, pose_place(path->poses[at]), 0)) {
                continue_along(&window, path, at, route);
                break;
            }
            while (at < path->count && is_open(&window, pose_place(path->poses[at])))
                at++;
            at = at < path->count ? find_join(&window, path, at, at, stretch) : at;
        }
    }
    window_close(&window);
}
