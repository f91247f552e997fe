/* Takes a robot round obstacles, one control step at a time. A loop that has surroundings calls
 *
 *   1. navigator_observe, at every step;
 *   2. navigator_look; if that leaves the way clear, navigator_pass (along a path) or
 *      navigator_seek (to a goal) if it wants to move, and otherwise navigator_rest;
 *   3. navigator_check, on the command that it is about to send.
 *
 * A route is searched on a grid a few times a second (local_route.h), and the NMPC steers along it
 * with the true footprint (steering.h). */
#pragma once

#include "solvers/navigation/braking.h"
#include "solvers/navigation/local_route.h"
#include "solvers/navigation/looking.h"
#include "solvers/navigation/steering.h"

/* What passes from step to step. */
typedef struct {
    PerceptionMemory perception;
    bool engaged;        /* the navigator drives, and not the caller's controller */
    Polyline route;      /* empty if the last search found none */
    bool route_stops;    /* at its end */
    float short_cut_for; /* s for which the searches have found a shorter way */
    float berth_gap;     /* m, if it is the line into a berth; else 0 */
    float replan_in;     /* s */
    Vector2 aim;         /* the goal that the routes lead to */
    Polyline map_route;
    float map_replan_in; /* s */
    SteeringPlan plan;
    Vector2 stuck_at;
    float stuck_for, obstructed_for; /* s */
    float held_for;                  /* s for which the braking check has kept the robot standing */
    float insists_for;               /* s more that it drives, since the caller's way was held */
    Polyline impasses;               /* places on a route that the body could not get through */
    Look look;
    float held_up[2]; /* the move that the last step wanted, if it came to a crawl; else 0 */
    float look_in;    /* s until a look may be planned again */
} NavigatorMemory;

/* About 700 KB, of which a step touches little. Only navigator_reset need initialise it. */
typedef struct {
    NavigatorMemory memory;
    LocalView view;
    bool gave_up; /* a search ran out of memory in this step, which then counts as obstructed */
} Navigator;

typedef enum {
    WAY_CLEAR, /* the caller's own controller can drive */
    WAY_ROUND, /* send `command`, once within the limits */
    WAY_OBSTRUCTED
} WayAhead;

typedef struct {
    WayAhead way;
    Control command;
    PlanarPose reference; /* on the route, beside the robot */
    double remaining;     /* m of the route; of a long one, at least that */
    int iterations;
    bool berthed; /* with WAY_CLEAR: it is at a goal where it has no room to manoeuvre */
} Guidance;

typedef struct {
    Vector2 position; /* may move from step to step */
    double reach;     /* m: the robot stops this far short of it, and needs no way all the way */
    double speed;     /* m/s at which it is moving away */
    const double *heading; /* to arrive with, or NULL */
    double top_speed;      /* m/s for the robot; 0 leaves it to the limits */
    double handover;       /* m: nearer than this, with nothing between, the way counts as clear */
} NavigationGoal;

void navigator_reset(Navigator *navigator);

/* Both arguments are borrowed until the step ends. Unless the answer is SCAN_USABLE, halt. */
ScanHealth navigator_observe(Navigator *navigator, const Surroundings *surroundings,
                             const RobotMotion *robot);

/* WAY_ROUND, with only a `command`, while the robot moves to look at unseen space that has held it
 * up. It drives at most `room` metres for that. */
Guidance navigator_look(Navigator *navigator, double room);

/* Leaves the path only to pass something, and until the robot is back on it. */
Guidance navigator_pass(Navigator *navigator, const PathAhead *path);

/* Finds its own way, through the whole map if there is one. */
Guidance navigator_seek(Navigator *navigator, const NavigationGoal *goal);

void navigator_rest(Navigator *navigator);

/* braking_check, noting whether that keeps the robot from moving at all. */
CheckedCommand navigator_check(Navigator *navigator, Control wanted, double validity);

/* As of the last check: there is no route, or the robot may not make the move that it needs. */
bool navigator_is_obstructed(const Navigator *navigator);

/* Whether this step's navigator_seek may search the whole map, which takes milliseconds. */
bool navigator_may_search_map(const Navigator *navigator, Vector2 goal, double elapsed);

/* Read into a navigator that has been reset. */
void navigator_lay_out(Codec *codec, NavigatorMemory *memory);

/* Writes as navigator_lay_out, last in a loop's `memory`. The oldest of the laser's hits are
 * forgotten as far as is needed to keep the whole under 8,000 characters. */
void navigator_save(Codec *codec, NavigatorMemory *memory);
