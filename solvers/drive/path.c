#include "solvers/drive/path.h"

#include "base/budget.h"

/* Past this turn (rad), stopping to pivot is as quick as an arc, and leaves the corner whole. */
static const double sharpest_arc = 1.2;
static const double least_length = 1e-7; /* m; what rounding leaves of a line between two arcs */
static const double search_precision = 1e-4; /* m */

enum {
    LEAF_PIECES = 4
};

typedef struct {
    double length, heading;
    bool reversed;
    double turn;   /* at its end */
    bool rounded;  /* an arc makes that turn */
    double stride; /* the arc's tangent length for each metre of its radius */
} Leg;

static void measure_legs(Leg *legs, const Waypoint *points, size_t count, bool reversing) {
    Vector2 earlier = {0, 0};
    for (size_t i = 0; i < count; i++) {
        Vector2 leg = waypoints_leg(&points[i]);
        bool reversed =
            reversing && waypoints_reversed(&points[i], earlier, i && legs[i - 1].reversed);
        legs[i] = (Leg){vector2_length(leg), leg_heading(leg, reversed), reversed, 0, false, 0};
        earlier = leg;
    }
    for (size_t i = 0; i + 1 < count; i++) {
        Leg *leg = &legs[i];
        leg->turn = wrap_angle(leg[1].heading - leg->heading);
        leg->rounded = leg[1].reversed == leg->reversed && fabs(leg->turn) <= sharpest_arc;
        leg->stride = leg->rounded ? tan(fabs(leg->turn) / 2) : 0;
    }
}

/* How much of each adjoining leg the arc at the end of `leg` replaces. Two arcs share a leg so that
 * their radii are equal, which makes points on a smooth curve a smooth curve again. */
static double corner_cut(const Leg *leg, double earlier_stride, double tolerance) {
    if (leg->stride == 0)
        return 0;
    double radius = fmin(leg->length / (earlier_stride + leg->stride),
                         leg[1].length / (leg->stride + leg[1].stride));
    return fmin(radius * leg->stride, tolerance / tan(fabs(leg->turn) / 4));
}

static void append(Path *path, PlanarPose start, double length, double turn) {
    const Piece *last = path->count ? &path->pieces[path->count - 1] : NULL;
    double distance = last ? last->distance + fabs(last->length) : 0;
    path->pieces[path->count++] = (Piece){start, length, turn, distance};
}

static void lay_pieces(Path *path, const Waypoint *points, const Leg *legs, size_t count,
                       double tolerance) {
    double earlier_cut = 0;
    for (size_t i = 0; i < count; i++) {
        const Leg *leg = &legs[i];
        double sign = leg->reversed ? -1 : 1;
        double cut = corner_cut(leg, i ? leg[-1].stride : 0, tolerance);
        double straight = leg->length - earlier_cut - cut;
        PlanarPose from = {points[i].pose.x, points[i].pose.y, leg->heading};
        PlanarPose to = {points[i + 1].pose.x, points[i + 1].pose.y, leg->heading};
        if (straight > least_length)
            append(path, pose_after_arc(from, sign * earlier_cut, 0), sign * straight, 0);
        if (cut > least_length)
            append(path, pose_after_arc(to, -sign * cut, 0),
                   sign * fabs(leg->turn) * cut / leg->stride, leg->turn);
        else if (!leg->rounded && i + 1 < count)
            append(path, to, 0, leg->turn);
        earlier_cut = cut;
    }
    PlanarPose end = points[count].pose;
    double wanted = end.theta;
    end.theta = count ? legs[count - 1].heading : isnan(wanted) ? 0 : wanted;
    append(path, end, 0, isnan(wanted) ? 0 : wrap_angle(wanted - end.theta));
}

static Box box_around(Box a, Box b) {
    return (Box){{fmin(a.low.x, b.low.x), fmin(a.low.y, b.low.y)},
                 {fmax(a.high.x, b.high.x), fmax(a.high.y, b.high.y)}};
}

static Box box_at(PlanarPose pose, double margin) {
    return (Box){{pose.x - margin, pose.y - margin}, {pose.x + margin, pose.y + margin}};
}

static void fill_boxes(Path *path) {
    for (size_t leaf = 0; leaf < path->leaves; leaf++)
        path->boxes[path->leaves + leaf] = box_at((PlanarPose){0}, -INFINITY);
    for (size_t i = 0; i < path->count; i++) {
        const Piece *piece = &path->pieces[i], *next = i + 1 < path->count ? piece + 1 : piece;
        double bulge = fabs(piece->length * piece->turn) / 8;
        Box *box = &path->boxes[path->leaves + i / LEAF_PIECES];
        *box =
            box_around(*box, box_around(box_at(piece->start, bulge), box_at(next->start, bulge)));
    }
    for (size_t node = path->leaves - 1; node > 0; node--)
        path->boxes[node] = box_around(path->boxes[2 * node], path->boxes[2 * node + 1]);
}

bool path_build(Path *path, Arena *arena, const Waypoint *points, size_t count, bool reversing,
                double tolerance) {
    size_t most = 2 * count;
    *path = (Path){
        .pieces = arena_alloc(arena, most * sizeof(Piece)), .leaves = 1, .tolerance = tolerance};
    while (path->leaves * LEAF_PIECES < most)
        path->leaves *= 2;
    path->boxes = arena_alloc(arena, 2 * path->leaves * sizeof(Box));
    Leg *legs = budget_malloc(count * sizeof *legs);
    bool built = path->pieces && path->boxes && legs;
    if (built) {
        measure_legs(legs, points, count - 1, reversing);
        lay_pieces(path, points, legs, count - 1, tolerance);
        fill_boxes(path);
    }
    budget_free(legs);
    return built;
}

Cursor path_cursor_at(const Path *path, double distance) {
    size_t low = 0, high = path->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(path->pieces[middle].distance <= distance ? &low : &high) = middle;
    }
    const Piece *piece = &path->pieces[low];
    return (Cursor){.offset = clamp(distance - piece->distance, 0, fabs(piece->length)),
                    .piece = (uint32_t)low};
}

static double nearest_offset(const Piece *piece, PlanarPose pose) {
    if (piece_is_pivot(piece)) {
        double past_middle = wrap_angle(pose_turn(piece->start, pose) - piece->turn / 2);
        return piece_extent(piece) * clamp(0.5 + past_middle / piece->turn, 0, 1);
    }
    PlanarPose middle = piece_pose(piece, piece_extent(piece) / 2);
    Vector2 local = vector2_turned(pose_offset(middle, pose), direction_of(-middle.theta));
    double bend = piece->turn / piece->length;
    double along = bend == 0 ? local.x : atan2(bend * local.x, 1 - bend * local.y) / bend;
    return piece_extent(piece) * clamp(0.5 + along / piece->length, 0, 1);
}

typedef struct {
    const Path *path;
    const PathSearch *search;
    bool earliest; /* stop at the first piece within `bound`, or else tighten the bound */
    double bound;
    Cursor found;
    size_t looked_at;
} Walk;

static Cursor cursor_near(const Path *path, size_t piece, PlanarPose pose) {
    return (Cursor){.piece = (uint32_t)piece, .offset = nearest_offset(&path->pieces[piece], pose)};
}

double path_misfit(const PathSearch *search, PlanarPose pose) {
    return pose_distance(pose, search->pose) +
           search->heading_weight * fabs(pose_turn(pose, search->pose)) / M_PI;
}

static double score_of(const Walk *walk, Cursor cursor) {
    return path_misfit(walk->search, path_pose(walk->path, cursor));
}

static double box_distance(const Box *box, PlanarPose pose) {
    return vector2_length((Vector2){fmax(0, fmax(box->low.x - pose.x, pose.x - box->high.x)),
                                    fmax(0, fmax(box->low.y - pose.y, pose.y - box->high.y))});
}

/* Branch and bound over the `span` pieces from `first`. True once the search is over. */
static bool visit(Walk *walk, size_t node, size_t first, size_t span) {
    const Path *path = walk->path;
    const PathSearch *search = walk->search;
    size_t end = first + span;
    if (first >= path->count || path->pieces[first].distance > search->to ||
        (end < path->count && path->pieces[end].distance < search->from))
        return false;
    if (span == 1) {
        if (search->most_pieces && walk->looked_at++ == search->most_pieces)
            return true;
        Cursor cursor = cursor_near(path, first, search->pose);
        double score = score_of(walk, cursor);
        if (!(score < walk->bound))
            return false;
        walk->found = cursor;
        walk->bound = score;
        return walk->earliest;
    }
    if (span >= LEAF_PIECES &&
        !(box_distance(&path->boxes[node], search->pose) + search_precision < walk->bound))
        return false;
    size_t half = span / 2;
    size_t side = !walk->earliest && half >= LEAF_PIECES &&
                  box_distance(&path->boxes[2 * node + 1], search->pose) <
                      box_distance(&path->boxes[2 * node], search->pose);
    return visit(walk, 2 * node + side, first + side * half, half) ||
           visit(walk, 2 * node + !side, first + !side * half, half);
}

/* The earliest piece within the slack may only lead up to the nearest point of its pass. */
static Cursor slide_forward(const Walk *walk, Cursor cursor) {
    const Path *path = walk->path;
    Cursor best = cursor;
    while (cursor.piece + 1 < path->count &&
           score_of(walk, cursor) <= score_of(walk, best) + search_precision) {
        const Piece *piece = &path->pieces[cursor.piece];
        if (!piece_is_pivot(piece) &&
            cursor.offset < piece_extent(piece) - walk->search->slack / 10)
            break;
        cursor = cursor_near(path, cursor.piece + 1, walk->search->pose);
        if (score_of(walk, cursor) < score_of(walk, best))
            best = cursor;
    }
    return best;
}

Cursor path_find(const Path *path, const PathSearch *search) {
    Walk walk = {.path = path, .search = search, .bound = INFINITY};
    visit(&walk, 1, 0, path->leaves * LEAF_PIECES);
    if (search->slack == 0)
        return walk.found;
    walk.earliest = true;
    walk.bound += search->share * walk.bound + search->slack;
    visit(&walk, 1, 0, path->leaves * LEAF_PIECES);
    return slide_forward(&walk, walk.found);
}
