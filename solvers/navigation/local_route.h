/* A route past what is known to stand near the robot, searched on a grid that is drawn afresh each
 * time. What has not been seen counts as free. A way on which the robot has room to turn and keeps
 * its clearance is preferred, unless a narrower one is much shorter. */
#pragma once

#include "solvers/navigation/grid_search.h"
#include "solvers/navigation/perception.h"

enum {
    PATH_AHEAD_MAX_POSES = 160
};

/* The coming stretch of a path, from the point that the robot has got to. */
typedef struct {
    PlanarPose poses[PATH_AHEAD_MAX_POSES];
    size_t count;     /* 1 or more */
    double spacing;   /* m between them, at most: use path_ahead_spacing */
    bool ends;        /* the robot is to stop at the last */
    double speed;     /* m/s at which to drive, above 0 */
    double deviation; /* m that the robot may be from it */
} PathAhead;

static inline double path_ahead_spacing(const Footprint *footprint) {
    return clamp(footprint->half_width / 2, 0.06, 0.3);
}

/* A robot swings a little wide of its plan. */
static inline double usable_deviation(const PathAhead *path) {
    return path->deviation - fmin(0.1, 0.25 * path->deviation);
}

typedef struct {
    SearchOutcome outcome;
    Polyline line; /* from the robot; empty unless found */
    bool stops;    /* at its end, which is otherwise only as far as it goes */
    size_t work;   /* cells expanded */
} LocalRoute;

/* `impasses` are places to stay out of. The route ends within `reach` of the goal. */
void local_route_to_goal(const LocalView *view, const Polyline *impasses, Vector2 goal,
                         double reach, LocalRoute *route);

/* Joins the path `join` metres along it, or past whatever blocks its first `watched` metres, and
 * goes on along it. */
void local_route_to_path(const LocalView *view, const Polyline *impasses, const PathAhead *path,
                         double join, double watched, LocalRoute *route);

/* Draws what stands still and is not in the map: remembered hits, discs and impasses. */
void draw_obstacles(BitGrid *grid, const GridFrame *frame, const Surroundings *surroundings,
                    const ObstacleMemory *seen, const Polyline *impasses);
