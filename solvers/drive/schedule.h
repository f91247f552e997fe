/* Timed points, with cubics through those that lie on a smooth curve and straight legs elsewhere.
 * The reference waits at the first point before its time, and stays at the last. */
#pragma once

#include "base/arena.h"
#include "solvers/drive/waypoints.h"

/* A point and the leg that leaves it. */
typedef struct {
    double time, distance; /* distance is along the legs before it */
    Vector2 place;
    Vector2 leaving, arriving; /* the velocities at the leg's two ends, per whole leg */
    double heading, turn;      /* at its start; `turn` is that of a rest */
    bool rests, reversed;
} SchedulePoint;

typedef enum {
    DEMAND_SPEED,
    DEMAND_LOW_SPEED, /* backwards, or under a v_min above 0 */
    DEMAND_TURN_RATE,
    DEMAND_ACCELERATION,
    DEMAND_TURN_ACCELERATION,
    DEMAND_KINDS
} Demand;

typedef struct {
    SchedulePoint *stops;
    size_t count;
    double hardest[DEMAND_KINDS]; /* the time at which each peaks */
} Schedule;

/* From thinned points. Cubics leave the straight legs by at most `tolerance`. False when memory
 * runs out. */
bool schedule_build(Schedule *schedule, Arena *arena, const Waypoint *points, size_t count,
                    bool reversing, double tolerance);

/* The poses at `time`, `time + step`, ... */
void schedule_sample(const Schedule *schedule, double time, double step, size_t count,
                     PlanarPose *poses);

/* Metres that are still to come at `time`. */
double schedule_remaining(const Schedule *schedule, double time);
