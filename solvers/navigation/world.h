/* The simulator's side of obstacles: a laser that scans a map and its discs, and the true gap. */
#pragma once

#include "solvers/navigation/surroundings.h"
#include "solvers/random.h"

typedef struct {
    size_t beams;         /* 2 to SCAN_MAX_BEAMS */
    double field_of_view; /* rad, about the sensor's x axis */
    double range_max;
    double noise; /* m: the standard deviation of a range */
    PlanarPose pose;
} SimulatedLaser;

/* It must stay at one address. */
typedef struct {
    const Surroundings *truth; /* with the discs where they start, and no scan */
    SimulatedLaser laser;
    Random random;
    Surroundings told; /* what the robot is given */
    LaserScan scan;
    float ranges[SCAN_MAX_BEAMS];
    MovingDisc discs[SURROUNDINGS_MAX_DISCS];
    double least_gap; /* m so far; 0 or less is contact, and infinite that there is nothing */
} SimulatedWorld;

/* Without `tells_map`, the robot knows only what the laser shows of it. */
void world_start(SimulatedWorld *world, const Surroundings *truth, SimulatedLaser laser,
                 bool tells_map, uint64_t seed);

/* Brings `told` up to date, `time` seconds after the start. */
void world_sense(SimulatedWorld *world, PlanarPose robot, double time);

/* Where that beam of the last scan hit; false if it did not. */
bool world_hit(const SimulatedWorld *world, PlanarPose robot, size_t beam, Vector2 *hit);

/* Lowers `least_gap` by a move that begins at `time` and takes `dt`. */
void world_judge(SimulatedWorld *world, PlanarPose from, PlanarPose to, double time, double dt);
