/* Each triangle is halved until every piece lies in one ball. Where a piece has none, a ball is
 * grown there: the largest that the mesh encloses and that nearly touches the piece, widened by the
 * excess. A second pass tries the largest balls first, and drops those that it did not need. Last,
 * balls are put into any voids that are left inside. */
#include "solvers/geometry/sphere_cover.h"

#include "base/budget.h"
#include "solvers/geometry/skin.h"
#include "solvers/scalar.h"

#include <stdlib.h>

enum {
    MAX_BALLS = 16384,
    SET_WORDS = MAX_BALLS / 64,
    SLABS = 64,
    FILLING_STEPS = 32, /* along the longest side */
    SHRINKS = 12,
    TILTS = 4
};

/* As shares of the excess: how far short of its piece an enclosed ball may stop, and the size of a
 * piece that the widened ball then surely holds. */
static const double shortfall = 0.7, least_piece = 0.25;

typedef struct {
    const Mesh *mesh, *skin;
    double excess;
    size_t count;
    bool overflowed;
    Ball balls[MAX_BALLS];
    bool used[MAX_BALLS];
    uint64_t slabs[3][SLABS][SET_WORDS]; /* the balls that reach into each slab of the bounds */
} Cover;

static size_t slab_of(const Cover *cover, size_t axis, Vector3 point, double shift) {
    const BoundingBox *box = &cover->mesh->nodes->box;
    Vector3 unit = {axis == 0, axis == 1, axis == 2};
    double offset = vector3_dot(unit, vector3_subtract(point, float3_widen(box->centre))) + shift;
    double share = offset / (2 * vector3_dot(unit, float3_widen(box->half)) + 1e-9) + 0.5;
    return (size_t)clamp(share * SLABS, 0, SLABS - 1);
}

static void add_ball(Cover *cover, Ball ball, bool used) {
    cover->overflowed |= cover->count == MAX_BALLS;
    if (cover->overflowed)
        return;
    size_t index = cover->count++;
    cover->balls[index] = ball;
    cover->used[index] = used;
    Vector3 centre = float3_widen(ball.centre);
    for (size_t axis = 0; axis < 3; axis++) {
        size_t last = slab_of(cover, axis, centre, ball.radius);
        for (size_t slab = slab_of(cover, axis, centre, -ball.radius); slab <= last; slab++)
            cover->slabs[axis][slab][index / 64] |= UINT64_C(1) << index % 64;
    }
}

typedef struct {
    Vector3 centre, obstacle; /* the latter is what kept it from growing */
    double radius;
} Bubble;

/* The shrinking-ball method: the largest empty ball whose centre is along `direction`. */
static Bubble shrink(const Cover *cover, Vector3 point, Vector3 direction, double depth) {
    double slack = shortfall * cover->excess, aim = 0.9 * slack;
    Bubble bubble = {point, point, 0};
    for (int i = 0; i < SHRINKS; i++) {
        Vector3 centre = vector3_add(point, vector3_scale(direction, depth)), nearest = point;
        double radius = mesh_distance(cover->skin, centre, depth, &nearest);
        if (depth - radius <= slack)
            return (Bubble){centre, i ? bubble.obstacle : nearest, radius};
        Vector3 offset = vector3_subtract(nearest, point);
        bubble.obstacle = nearest;
        depth = (vector3_dot(offset, offset) - aim * aim) /
                (2 * (vector3_dot(offset, direction) - aim));
    }
    return bubble;
}

/* Near an edge, leaning away from the other face gives a far larger ball. */
static Bubble lean(const Cover *cover, Vector3 point, Bubble best) {
    double tilt = 0.5;
    for (int i = 0; i < TILTS; i++) {
        Vector3 along = vector3_subtract(best.centre, point);
        Vector3 direction =
            vector3_add(along, vector3_scale(vector3_subtract(best.centre, best.obstacle), tilt));
        double length = vector3_length(direction);
        if (length < 1e-9)
            break;
        Bubble next =
            shrink(cover, point, vector3_scale(direction, 1 / length), 2 * vector3_length(along));
        /* Two empty balls that overlap are on the same side of the surface. */
        if (next.radius > best.radius &&
            vector3_distance(next.centre, best.centre) < next.radius + best.radius)
            best = next;
        else
            tilt /= 3;
    }
    return best;
}

static Ball grow_ball(const Cover *cover, Vector3 point, Vector3 normal) {
    Float3 half = cover->mesh->nodes->box.half;
    double deepest = fminf(half.x, fminf(half.y, half.z)) + cover->excess / 2;
    double length = vector3_length(normal);
    for (int side = -1; side <= 1 && length > 1e-15; side += 2) {
        Bubble bubble = shrink(cover, point, vector3_scale(normal, side / length), deepest);
        if (bubble.radius > 0 && mesh_encloses(cover->mesh, bubble.centre, 1)) {
            bubble = lean(cover, point, bubble);
            return (Ball){float3_from(bubble.centre), (float)(bubble.radius + cover->excess)};
        }
    }
    return (Ball){float3_from(point), (float)cover->excess};
}

static bool holds(const Ball *ball, Vector3 point) {
    Vector3 offset = vector3_subtract(point, float3_widen(ball->centre));
    return vector3_dot(offset, offset) <= square(ball->radius);
}

static bool holds_all(const Ball *ball, const Vector3 corners[3]) {
    return holds(ball, corners[0]) && holds(ball, corners[1]) && holds(ball, corners[2]);
}

typedef enum {
    HELD_NOWHERE,
    HELD_IN_THE_MIDDLE,
    HELD_WHOLE
} Held;

/* A ball that is not yet in use is taken only where those in use leave the piece's middle bare. */
static Held look_up(Cover *cover, const Vector3 corners[3], Vector3 middle, bool is_least) {
    const uint64_t *x = cover->slabs[0][slab_of(cover, 0, middle, 0)];
    const uint64_t *y = cover->slabs[1][slab_of(cover, 1, middle, 0)];
    const uint64_t *z = cover->slabs[2][slab_of(cover, 2, middle, 0)];
    Held held = HELD_NOWHERE;
    bool *spare = NULL;
    for (size_t word = 0; word * 64 < cover->count; word++) {
        for (uint64_t set = x[word] & y[word] & z[word]; set; set &= set - 1) {
            size_t index = word * 64 + (size_t)__builtin_ctzll(set);
            if (!holds(&cover->balls[index], middle))
                continue;
            bool whole = holds_all(&cover->balls[index], corners);
            if (cover->used[index] && whole)
                return HELD_WHOLE;
            if (cover->used[index] && !is_least)
                held = HELD_IN_THE_MIDDLE;
            else if (!spare && (whole || !is_least))
                spare = &cover->used[index];
        }
    }
    if (held || !spare)
        return held;
    *spare = true;
    return is_least ? HELD_WHOLE : HELD_IN_THE_MIDDLE;
}

static void cover_piece(Cover *cover, const Vector3 corners[3], Vector3 normal) {
    Vector3 middle =
        vector3_scale(vector3_add(corners[0], vector3_add(corners[1], corners[2])), 1.0 / 3);
    Vector3 halves[2][3];
    double longest = triangle_halve(corners, halves);
    bool is_least = longest * 2 / 3 <= least_piece * cover->excess;
    Held held = cover->overflowed ? HELD_WHOLE : look_up(cover, corners, middle, is_least);
    if (held == HELD_NOWHERE) {
        Ball ball = grow_ball(cover, middle, normal);
        for (size_t i = 0; is_least && i < 3; i++) /* only rounding can make it grow */
            ball.radius =
                fmaxf(ball.radius, (float)vector3_distance(float3_widen(ball.centre), corners[i]));
        add_ball(cover, ball, true);
    }
    if (held == HELD_WHOLE || is_least)
        return;
    cover_piece(cover, halves[0], normal);
    cover_piece(cover, halves[1], normal);
}

static void cover_mesh(Cover *cover) {
    for (size_t i = 0; i < cover->mesh->count && !cover->overflowed; i++) {
        const Float3 *given = cover->mesh->triangles[i].corners;
        Vector3 corners[3] = {float3_widen(given[0]), float3_widen(given[1]),
                              float3_widen(given[2])};
        cover_piece(cover, corners, triangle_normal(&cover->mesh->triangles[i]));
    }
}

static void fill_at(Cover *cover, Vector3 point) {
    if (look_up(cover, (Vector3[]){point, point, point}, point, true) == HELD_NOWHERE &&
        mesh_encloses(cover->mesh, point, 1)) {
        Vector3 nearest;
        double room = mesh_distance(cover->skin, point, INFINITY, &nearest);
        add_ball(cover, (Ball){float3_from(point), (float)(room + cover->excess)}, true);
    }
}

/* Where the surface is intricate its balls are small, and may not meet in the middle. */
static void fill_voids(Cover *cover) {
    const BoundingBox *box = &cover->mesh->nodes->box;
    Vector3 half = float3_widen(box->half);
    double step = fmax(2 * fmax(half.x, fmax(half.y, half.z)) / FILLING_STEPS, 2 * cover->excess);
    int most_x = (int)(half.x / step), most_y = (int)(half.y / step), most_z = (int)(half.z / step);
    for (int x = -most_x; x <= most_x; x++)
        for (int y = -most_y; y <= most_y; y++)
            for (int z = -most_z; z <= most_z; z++)
                fill_at(cover, vector3_add(float3_widen(box->centre),
                                           vector3_scale((Vector3){x, y, z}, step)));
}

static int larger_first(const void *a, const void *b) {
    float first = ((const Ball *)a)->radius, second = ((const Ball *)b)->radius;
    return (first < second) - (first > second);
}

/* Leaves only the balls that were used, the largest first. */
static void restart(Cover *cover) {
    size_t kept = 0;
    for (size_t i = 0; i < cover->count; i++)
        if (cover->used[i])
            cover->balls[kept++] = cover->balls[i];
    qsort(cover->balls, kept, sizeof(Ball), larger_first);
    memset(cover->slabs, 0, sizeof cover->slabs);
    cover->count = 0;
    cover->overflowed = false;
    for (size_t i = 0; i < kept; i++)
        add_ball(cover, cover->balls[i], false);
}

static void fit(Cover *cover) {
    double size = 2 * vector3_length(float3_widen(cover->mesh->nodes->box.half));
    double offset = vector3_length(float3_widen(cover->mesh->nodes->box.centre));
    for (cover->excess = fmax(COVER_EXCESS, size / 2000 + offset / 1e5);; cover->excess *= 2) {
        cover->count = 0;
        for (int pass = 0; pass < 2 && !(pass && cover->overflowed); pass++) {
            restart(cover);
            cover_mesh(cover);
        }
        if (!cover->overflowed)
            fill_voids(cover);
        if (!cover->overflowed)
            break;
    }
    restart(cover);
}

SphereCover sphere_cover(const Triangle *triangles, size_t count) {
    Arena arena = {.limit = GIB};
    Cover *cover = budget_calloc(1, sizeof *cover);
    SphereCover result = {0};
    if (cover && (cover->mesh = mesh_create(&arena, triangles, count)) &&
        (cover->skin = mesh_skin(&arena, cover->mesh, COVER_EXCESS))) {
        fit(cover);
        result =
            (SphereCover){budget_malloc(cover->count * sizeof(Ball)), cover->count, cover->excess};
    }
    if (result.balls)
        memcpy(result.balls, cover->balls, result.count * sizeof(Ball));
    budget_free(cover);
    arena_free(&arena);
    return result;
}

/* How far a ball stands out from another. */
static double protrusion(const Ball *ball, const Ball *other) {
    return vector3_distance(float3_widen(ball->centre), float3_widen(other->centre)) +
           ball->radius - other->radius;
}

size_t balls_sketch(Ball *balls, size_t count, size_t most) {
    float *missed = count > most ? budget_malloc(count * sizeof *missed) : NULL;
    if (!missed)
        return count > most ? most : count;
    qsort(balls, count, sizeof *balls, larger_first);
    for (size_t i = 0; i < count; i++)
        missed[i] = INFINITY;
    /* Next comes the ball that adds most: a large one that stands far out of those so far. */
    for (size_t kept = 1; kept < most; kept++) {
        size_t best = kept;
        for (size_t i = kept; i < count; i++) {
            missed[i] = fminf(missed[i], (float)protrusion(&balls[i], &balls[kept - 1]));
            best = missed[i] * balls[i].radius > missed[best] * balls[best].radius ? i : best;
        }
        Ball chosen = balls[best];
        balls[best] = balls[kept];
        missed[best] = missed[kept];
        balls[kept] = chosen;
    }
    budget_free(missed);
    return most;
}
