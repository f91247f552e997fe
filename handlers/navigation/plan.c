/* nmpc/plan: a route across a map, as a trajectory's points. */
#include "base/budget.h"
#include "handlers/navigation/map.h"
#include "handlers/navigation/surroundings.h"
#include "handlers/nmpc/config.h"
#include "handlers/operations.h"
#include "handlers/requests/planar.h"
#include "solvers/navigation/map_route.h"

typedef struct {
    MapRouteRequest request;
    double final_heading; /* NaN for any */
} PlanJob;

static void *prepare(Call *call) {
    const Field *request = call_fields(call, "map start goal config obstacles");
    if (!field_given(field_at(request, "map")))
        read_map(field_at(request, "map"));
    /* It takes the loop's whole config, so that one serves both. */
    read_loop_config(field_at(request, "config"), &nmpc_paper_config);
    PlanarPose start = read_planar_point(field_at(request, "start"));
    PlanarPose goal = read_planar_point(field_at(request, "goal"));
    Surroundings *surroundings = read_surroundings(request, true, 0);
    if (!surroundings)
        return NULL;
    /* A route has no clock, so each obstacle is taken where it is. */
    for (size_t i = 0; i < surroundings->disc_count; i++)
        surroundings->discs[i].velocity = (Vector2){0, 0};
    PlanJob job = {.request = {.surroundings = surroundings,
                               .unknown_is_solid = true,
                               .fits_body = true,
                               .start = pose_place(start),
                               .goal = pose_place(goal),
                               .task = &call->task},
                   .final_heading = goal.theta};
    return call_estimate(call, call_copy(call, &job, sizeof job),
                         map_route_cost_us(surroundings->map));
}

static double write_points(Buffer *out, const MapRoute *route, double final_heading) {
    double length = 0;
    write_array(out, "points");
    for (size_t i = 0; i < route->count; i++) {
        Vector2 point = route->points[i];
        bool is_last = i + 1 == route->count;
        if (i && !is_last)
            point = (Vector2){round(1e4 * point.x) / 1e4, round(1e4 * point.y) / 1e4};
        write_numbers(out, NULL, (double[]){point.x, point.y, final_heading},
                      is_last && !isnan(final_heading) ? 3 : 2);
        length += i ? vector2_distance(route->points[i - 1], route->points[i]) : 0;
    }
    write_array_end(out);
    return length;
}

static bool run(Call *call, void *prepared) {
    static const char *const reasons[] = {
        [MAP_ROUTE_BAD_START] = "the robot does not fit in the map's free space at start",
        [MAP_ROUTE_BAD_GOAL] = "the robot does not fit in the map's free space at goal",
        [MAP_ROUTE_NO_WAY] = "no way through the map's free space is wide enough for the robot",
        [MAP_ROUTE_NO_TURN] =
            "the ways that are wide enough have bends that the robot's body cannot turn through"};
    const PlanJob *job = prepared;
    MapRoute route;
    MapRouteOutcome outcome = map_route_find(&job->request, &route);
    if (outcome == MAP_ROUTE_GAVE_UP)
        return call_gave_up(call);
    write_text(&call->reply, "status", outcome == MAP_ROUTE_FOUND ? "planned" : "no_route");
    double length = write_points(&call->reply, &route, job->final_heading);
    write_number(&call->reply, "length", outcome == MAP_ROUTE_FOUND ? length : NAN);
    if (outcome != MAP_ROUTE_FOUND)
        write_text(&call->reply, "reason", reasons[outcome]);
    budget_free(route.points);
    return true;
}

const Handler nmpc_plan_handler = {prepare, run};
