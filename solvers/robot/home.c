/* Hill climbing from several starts, on a grid of round angles. */
#include "solvers/robot/home.h"

#include "solvers/random.h"
#include "solvers/robot/collision.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    STARTS = 16,
    TRIES = 400
};

static const double angle_step = M_PI / 12, collision_cost = 100;
static const double floor_doubt = 0.005; /* m; a link may stand on the floor as the base does */

typedef struct {
    const Chain *chain;
    const Reach *reach;
    CollisionChecker checker;
    double rest[CHAIN_MAX_JOINTS], steps[CHAIN_MAX_JOINTS];
    size_t first_free; /* joints before it only carry or spin the arm, and stay at rest */
} HomeSearch;

static double limits_cost(const HomeSearch *search, const double *joints) {
    double cost = 0;
    for (size_t j = 0; j < search->chain->joint_count; j++) {
        Range limits = search->chain->joints[j].limits;
        double room = fmin(joints[j] - limits.lower, limits.upper - joints[j]) / search->steps[j];
        cost += 6e-4 * square((joints[j] - search->rest[j]) / search->steps[j]) +
                0.05 * square(fmax(2 - room, 0));
    }
    return cost;
}

static double posture_cost(const HomeSearch *search, const double *joints) {
    const Chain *chain = search->chain;
    Frame frames[CHAIN_MAX_AXES];
    Frame tip = chain_forward(chain, joints, frames);
    const Frame *last = &frames[chain->axis_count - 1];
    double length = fmax(search->reach->length, 1e-3), heights = 0;
    Vector3 shoulder = frames[search->first_free].origin;
    Vector3 wrist = frame_point(last, search->reach->wrist);
    Vector3 arm = vector3_scale(vector3_subtract(wrist, shoulder), 1 / length);
    for (size_t i = search->first_free; i < chain->axis_count; i++)
        heights += (frames[i].origin.z - wrist.z) / length;
    Vector3 hand = vector3_subtract(tip.origin, wrist);
    double outwards = vector3_dot(last->z, vector3_length(hand) > 1e-6 ? hand : tip.z);
    return 8 * (square(hypot(arm.x, arm.y) - 0.55) + square(arm.z - 0.25)) -
           0.3 * fmax(arm.x, 0.9 * arm.y) + copysign(1, outwards) * last->z.z -
           2 * heights / (double)chain->axis_count + limits_cost(search, joints);
}

/* Collisions are looked for only where the cost may get below `enough`. */
static double full_cost(const HomeSearch *search, const double *joints, double enough) {
    double cost = posture_cost(search, joints);
    if (cost < enough && collision_at(&search->checker, joints, NULL))
        cost += collision_cost;
    return cost;
}

static void nudge(const HomeSearch *search, Random *random, size_t j, double most, double *joints) {
    Range limits = search->chain->joints[j].limits;
    double moved = joints[j] + rint(random_between(random, -most, most)) * search->steps[j];
    moved = fabs(moved) < 1e-12 ? 0 : moved;
    joints[j] = moved >= limits.lower && moved <= limits.upper ? moved : joints[j];
}

static double climb(const HomeSearch *search, Random *random, double *joints) {
    size_t count = search->chain->joint_count, first = search->first_free;
    memcpy(joints, search->rest, count * sizeof *joints);
    for (size_t j = first; j < count; j++)
        nudge(search, random, j, 8, joints);
    double cost = full_cost(search, joints, INFINITY);
    for (int try = 0; try < TRIES; try++) {
        double next[CHAIN_MAX_JOINTS];
        memcpy(next, joints, count * sizeof *next);
        for (int k = 0; k <= try % 3; k++) {
            size_t j = first + (size_t)random_between(random, 0, (double)(count - first));
            nudge(search, random, j, try < TRIES / 3 ? 6 : 1.5, next);
        }
        double next_cost = full_cost(search, next, cost);
        if (next_cost < cost) {
            cost = next_cost;
            memcpy(joints, next, count * sizeof *joints);
        }
    }
    return cost;
}

void home_choose(Chain *chain, const Reach *reach, const Body *body) {
    HomeSearch search = {.chain = chain, .reach = reach};
    collision_init(&search.checker, body, NULL, NULL, 0, 0);
    for (size_t j = 0; j < chain->joint_count; j++) {
        Range limits = chain->joints[j].limits;
        double width = limits.upper - limits.lower;
        bool slides = chain->joints[j].prismatic;
        search.steps[j] = fmax(fmin(slides ? 0.1 : angle_step, width / 8), 1e-9);
        double middle = rint(range_middle(limits) / search.steps[j]) * search.steps[j];
        bool fits_zero = limits.lower < -search.steps[j] && limits.upper > search.steps[j];
        search.rest[j] = fits_zero ? 0 : clamp(middle, limits.lower, limits.upper);
    }
    search.first_free = body->first_to_rise - 1 < chain->joint_count ? body->first_to_rise - 1 : 0;
    Random random = {1};
    double least = INFINITY;
    for (int start = 0; start < STARTS; start++) {
        double joints[CHAIN_MAX_JOINTS], cost = climb(&search, &random, joints);
        if (cost < least) {
            least = cost;
            memcpy(chain->home, joints, chain->joint_count * sizeof *joints);
        }
        /* An arm that hangs cannot clear the floor, but must still clear itself. */
        if (start == STARTS / 2 && least > collision_cost / 2)
            search.checker.floor = -INFINITY;
    }
}

/* A coarse shape of a link that keeps its height may dip into the floor; an arm that hangs has the
 * middle of such a link below it. */
static bool hangs(const Body *body, double floor) {
    Frame frames[CHAIN_MAX_AXES];
    chain_forward(body->chain, body->chain->home, frames);
    for (size_t s = 1; s < body->first_to_rise; s++) {
        const BodySegment *segment = &body->segments[s];
        Vector3 middle = frame_point(&frames[s - 1], float3_widen(segment->bounds.centre));
        if ((segment->part_count || body->skeleton) && middle.z < floor - floor_doubt)
            return true;
    }
    return false;
}

bool home_is_above(const Body *body, double floor) {
    Body unpaired = *body;
    unpaired.pair_count = 0;
    unpaired.floor = floor;
    CollisionChecker rising;
    collision_init(&rising, &unpaired, NULL, NULL, 0, 0);
    return !collision_at(&rising, body->chain->home, NULL) && !hangs(body, floor);
}
