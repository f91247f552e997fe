#include "solvers/motion/shorten.h"

#include <string.h>

enum {
    ROUNDS = 2,
    PULLS = 2
};

static const float least_gain = 0.05F; /* in joint space */

/* Shortcuts from each point to the furthest one that a free move reaches. The move from start to
 * goal is already known to collide. */
static void skip_points(Probe *probe, JointRoute *route) {
    size_t kept = 1;
    for (size_t from = 0, to; from + 1 < route->count; from = to) {
        to = route->count - (from == 0 && route->count > 2 ? 2 : 1);
        while (to > from + 1 && !probe_move(probe, route->points[from], route->points[to]))
            to--;
        memmove(route->points[kept++], route->points[to], sizeof route->points[to]);
    }
    route->count = kept;
}

/* Pulls a corner towards the straight move past it. A joint with a short lever goes nearly all the
 * way, since that shortens the route and hardly moves the arm. */
static void pull_corner(Probe *probe, const float *before, float *corner, const float *after) {
    float first = probe_distance(probe, before, corner);
    float second = probe_distance(probe, corner, after);
    if (first + second - probe_distance(probe, before, after) < least_gain)
        return;
    float straight[CHAIN_MAX_JOINTS] = {0}, moved[CHAIN_MAX_JOINTS], longest = 0;
    probe_between(probe, before, after, first / (first + second), straight);
    for (size_t j = 0; j < probe->joint_count; j++)
        longest = fmaxf(longest, probe->levers[j]);
    for (int pull = 0; pull < PULLS; pull++) {
        for (size_t j = 0; j < probe->joint_count; j++) {
            float lever = probe->levers[j] / longest;
            float resistance = (0.1F + 5 * lever * lever) * (float)(1 << 2 * pull);
            moved[j] = corner[j] + (straight[j] - corner[j]) / (1 + resistance);
        }
        if (probe_move(probe, before, moved) && probe_move(probe, after, moved)) {
            memcpy(corner, moved, sizeof moved);
            return;
        }
    }
}

void route_shorten(Probe *probe, JointRoute *route) {
    skip_points(probe, route);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 1; i + 1 < route->count; i++)
            pull_corner(probe, route->points[i - 1], route->points[i], route->points[i + 1]);
}
