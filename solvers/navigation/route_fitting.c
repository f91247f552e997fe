#include "solvers/navigation/route_fitting.h"

#include "base/budget.h"
#include "base/buffer.h"
#include "solvers/navigation/open_list.h"
#include "solvers/navigation/surroundings.h"

#include <string.h>

enum {
    OUTLINE_SAMPLES = 512, /* at most, besides the corners */
    HEADINGS = 72,
    MAX_NODES = 1 << 16,
    NODES_PER_REPORT = 1024,
    STATIONS_PER_RADIUS = 4,
    LEAD_STATIONS = 2 * STATIONS_PER_RADIUS, /* searched again before and after a touch */
    NO_PARENT = -1
};

static const double body_margin = 0.015, sample_spacing = 0.025; /* m */
static const double steps_per_radius = 8;
static const double straying_radii = 4; /* by which a new stretch may be longer than the old */
static const double haste = 2;          /* by which the search overrates what is left */

/* All lengths from here on are in cells. */
typedef struct {
    const BitGrid *solid;
    Vector2 ends[2];
    double radius, inner_radius;
    size_t count;
    Vector2 outline[OUTLINE_SAMPLES + 2 * FOOTPRINT_MAX_CORNERS]; /* with the margin */
} Body;

static void sample_outline(Body *body, const Footprint *footprint, double cell) {
    double perimeter = 0, area = 0;
    for (size_t i = 0; i < footprint->count; i++) {
        Vector2 from = footprint->corners[i], to = footprint->corners[(i + 1) % footprint->count];
        perimeter += vector2_distance(from, to);
        area += vector2_cross(from, to);
    }
    double spacing = fmax(fmin(sample_spacing, cell), perimeter / OUTLINE_SAMPLES);
    for (size_t i = 0; i < footprint->count; i++) {
        Vector2 from = footprint->corners[i], to = footprint->corners[(i + 1) % footprint->count];
        Vector2 way = vector2_unit(vector2_subtract(to, from), (Vector2){0, 0});
        Vector2 out = vector2_scale((Vector2){way.y, -way.x}, copysign(body_margin, area));
        int parts = 1 + (int)(vector2_distance(from, to) / spacing);
        for (int part = 0; part <= parts; part++)
            body->outline[body->count++] = vector2_scale(
                vector2_add(vector2_between(from, to, (double)part / parts), out), 1 / cell);
    }
}

static bool fits(const Body *body, PlanarPose pose) {
    Vector2 place = pose_place(pose), heading = direction_of(pose.theta);
    if (vector2_distance(place, body->ends[0]) < body->radius ||
        vector2_distance(place, body->ends[1]) < body->radius)
        return bit_grid_covers(body->solid, place) &&
               bit_grid_nearest(body->solid, place, true, body->inner_radius, &(GridCell){0}) >=
                   body->inner_radius;
    for (size_t i = 0; i < body->count; i++) {
        Vector2 point = vector2_add(place, vector2_turned(body->outline[i], heading));
        if (!bit_grid_covers(body->solid, point) ||
            bit_grid_at(body->solid, (int)point.x, (int)point.y))
            return false;
    }
    return true;
}

/* Moves `pose` along an arc, a cell at a time. False if the body touches on the way. */
static bool sweep(const Body *body, PlanarPose *pose, double length, double turn) {
    int parts = (int)ceil(length + fabs(turn) * body->radius);
    for (int part = 0; part < parts; part++) {
        *pose = pose_after_arc(*pose, length / parts, turn / parts);
        if (!fits(body, *pose))
            return false;
    }
    return true;
}

static double bearing(Vector2 from, Vector2 to) {
    return vector2_angle(vector2_subtract(to, from));
}

/* Turns on the spot to a point, and drives there. */
static bool go_to(const Body *body, PlanarPose *pose, Vector2 point) {
    Vector2 place = pose_place(*pose);
    double length = vector2_distance(place, point);
    return length < 1e-6 ||
           (sweep(body, pose, 0, wrap_angle(bearing(place, point) - pose->theta)) &&
            sweep(body, pose, length, 0));
}

typedef struct {
    PlanarPose pose;
    uint64_t key; /* of its cell and heading */
    int parent;
    float cost;
} Node;

typedef struct {
    const Body *body;
    Vector2 start, goal, beyond; /* the body must be able to go on from the goal to `beyond` */
    double step, longest;
    int count;
    OpenList open;
    Node nodes[MAX_NODES];
    OpenNode heap[MAX_NODES];
    int table[2 * MAX_NODES]; /* one more than a node's index, by open addressing */
} Search;

static void reach(Search *search, int parent, PlanarPose from, double length, double turn) {
    PlanarPose pose = pose_after_arc(from, length, turn);
    Vector2 place = pose_place(pose);
    double left = vector2_distance(place, search->goal), lattice = search->step / 2;
    if (search->count == MAX_NODES || !bit_grid_covers(search->body->solid, place) ||
        vector2_distance(search->start, place) + left > search->longest)
        return;
    long heading = lround(wrap_angle(pose.theta) * HEADINGS / (2 * M_PI)) + HEADINGS;
    uint64_t key = (uint64_t)(pose.x / lattice) << 36 | (uint64_t)(pose.y / lattice) << 8 |
                   (uint64_t)(heading % HEADINGS);
    size_t slot = (key * 0x9e3779b97f4a7c15 >> 32) % COUNT_OF(search->table);
    for (; search->table[slot]; slot = (slot + 1) % COUNT_OF(search->table))
        if (search->nodes[search->table[slot] - 1].key == key)
            return;
    if (!sweep(search->body, &from, length, turn))
        return;
    double cost = (parent == NO_PARENT ? 0 : search->nodes[parent].cost) + length +
                  fabs(turn) * search->body->radius;
    search->nodes[search->count] = (Node){pose, key, parent, (float)cost};
    open_list_add(&search->open, (OpenNode){(float)(cost + haste * left), search->count});
    search->table[slot] = ++search->count;
}

/* Appends the places at which the way to a node turns, and that node's own. */
static void append_corners(const Search *search, int last, Buffer *out) {
    size_t first = out->size;
    double heading = NAN;
    for (int at = last; search->nodes[at].parent != NO_PARENT; at = search->nodes[at].parent) {
        PlanarPose pose = search->nodes[at].pose;
        bool drove = pose_distance(pose, search->nodes[search->nodes[at].parent].pose) > 0;
        if (drove && pose.theta != heading)
            buffer_append(out, &(Vector2){pose.x, pose.y}, sizeof(Vector2));
        heading = drove ? pose.theta : heading;
    }
    if (out->failed || out->size == first)
        return;
    Vector2 *low = (void *)(out->data + first), *high = (void *)(out->data + out->size);
    for (; low < --high; low++) {
        Vector2 kept = *low;
        *low = *high;
        *high = kept;
    }
}

/* From `pose` to the goal, where it leaves `pose`. Appends the corners between the two. */
static SearchOutcome search_stretch(Search *search, PlanarPose *pose, const Task *task,
                                    Buffer *out) {
    const double notch = 2 * M_PI / HEADINGS;
    memset(search->table, 0, sizeof search->table);
    search->count = 0;
    search->open = (OpenList){search->heap, 0};
    /* Headings are whole notches from the grid's axes, along which most walls run. */
    reach(search, NO_PARENT, *pose, 0, notch * floor(pose->theta / notch) - pose->theta);
    reach(search, NO_PARENT, *pose, 0, notch * ceil(pose->theta / notch) - pose->theta);
    for (int taken = 0; search->open.count; taken++) {
        if (taken % NODES_PER_REPORT == 0 && task_cancelled(task))
            return SEARCH_GAVE_UP;
        int node = open_list_take(&search->open);
        PlanarPose at = search->nodes[node].pose, end = at;
        if (vector2_distance(pose_place(at), search->goal) < search->body->radius &&
            go_to(search->body, &end, search->goal) &&
            go_to(search->body, &(PlanarPose){end.x, end.y, end.theta}, search->beyond)) {
            append_corners(search, node, out);
            *pose = end;
            return SEARCH_FOUND;
        }
        reach(search, node, at, search->step, 0);
        reach(search, node, at, 0, notch);
        reach(search, node, at, 0, -notch);
    }
    return SEARCH_NO_WAY;
}

/* A place on the route, at which a new stretch may begin or end. */
typedef struct {
    Vector2 place;
    double heading; /* on arriving */
    bool is_corner;
} Station;

static void lay_stations(const Vector2 *points, size_t count, double spacing, Buffer *out) {
    buffer_append(out, &(Station){points[0], bearing(points[0], points[1]), true}, sizeof(Station));
    for (size_t i = 1; i < count; i++) {
        int parts = 1 + (int)(vector2_distance(points[i - 1], points[i]) / spacing);
        for (int part = 1; part <= parts; part++) {
            Station station = {vector2_between(points[i - 1], points[i], (double)part / parts),
                               bearing(points[i - 1], points[i]), part == parts};
            buffer_append(out, &station, sizeof station);
        }
    }
}

static PlanarPose pose_at(const Station *station) {
    return (PlanarPose){station->place.x, station->place.y, station->heading};
}

static bool leads_on(const Body *body, const Station *station) {
    PlanarPose pose = pose_at(station);
    return go_to(body, &pose, station[1].place);
}

static void append_corners_of(const Station *first, const Station *last, Buffer *out) {
    for (const Station *station = first; station <= last; station++)
        if (station == first || station == last || station->is_corner)
            buffer_append(out, &station->place, sizeof station->place);
}

static SearchOutcome fit_stations(const Body *body, Station *first, Station *last, const Task *task,
                                  Buffer *out, Vector2 *stuck) {
    Search *search = NULL;
    SearchOutcome outcome = SEARCH_FOUND;
    for (Station *at = first; at < last && outcome == SEARCH_FOUND;) {
        if (leads_on(body, at)) {
            at++;
            continue;
        }
        if (!search && !(search = budget_malloc(sizeof *search)))
            return SEARCH_GAVE_UP;
        Station *from = at - first > LEAD_STATIONS ? at - LEAD_STATIONS : first;
        Station *to = last - at > LEAD_STATIONS ? at + LEAD_STATIONS : last;
        while (to < last && !leads_on(body, to))
            to++;
        search->body = body;
        search->start = from->place;
        search->goal = to->place;
        search->beyond = to[to < last].place;
        search->step = fmax(1, body->radius / steps_per_radius);
        search->longest =
            body->radius * ((double)(to - from) / STATIONS_PER_RADIUS + straying_radii);
        append_corners_of(first, from, out);
        PlanarPose pose = pose_at(from);
        outcome = search_stretch(search, &pose, task, out);
        *stuck = at->place;
        to->heading = pose.theta;
        first = at = to;
    }
    append_corners_of(first, last, out);
    budget_free(search);
    return outcome;
}

SearchOutcome route_fit(const BitGrid *solid, double cell, const Footprint *footprint,
                        const Task *task, Vector2 **points, size_t *count, Vector2 *stuck) {
    if (!footprint->count || *count < 2)
        return SEARCH_FOUND;
    Body body = {.solid = solid,
                 .ends = {(*points)[0], (*points)[*count - 1]},
                 .radius = footprint->radius / cell,
                 .inner_radius =
                     fmax(footprint_gap(footprint, (Vector2){0, 0}).gap / -cell / 2, 0.5)};
    sample_outline(&body, footprint, cell);
    Buffer stations = {0}, fitted = {0};
    lay_stations(*points, *count, body.radius / STATIONS_PER_RADIUS, &stations);
    Station *first = (void *)stations.data;
    SearchOutcome outcome =
        stations.failed ? SEARCH_GAVE_UP
                        : fit_stations(&body, first, first + stations.size / sizeof *first - 1,
                                       task, &fitted, stuck);
    buffer_free(&stations);
    if (outcome != SEARCH_FOUND || fitted.failed) {
        buffer_free(&fitted);
        return outcome == SEARCH_FOUND ? SEARCH_GAVE_UP : outcome;
    }
    budget_free(*points);
    *points = (void *)fitted.data;
    *count = fitted.size / sizeof **points;
    return SEARCH_FOUND;
}
