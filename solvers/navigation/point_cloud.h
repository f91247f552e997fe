/* The points round a robot, sorted into buckets so that those near a pose are found at once. */
#pragma once

#include "solvers/navigation/footprint.h"

#include <stdint.h>

enum {
    CLOUD_CAPACITY = 16384,
    CLOUD_BUCKETS = 24, /* along each side */
    QUADRANTS = 4
};

typedef struct {
    float x, y;
} CloudPoint;

/* Points being collected, as offsets from a centre. */
typedef struct {
    Vector2 centre;
    double reach; /* those further than this along either axis are left out */
    size_t count;
    CloudPoint points[CLOUD_CAPACITY];
} PointPile;

typedef struct {
    Vector2 centre;
    double reach, buckets_per_metre;
    uint16_t starts[CLOUD_BUCKETS * CLOUD_BUCKETS + 2];
    CloudPoint points[CLOUD_CAPACITY];
} PointCloud;

/* False if it is full. */
static inline bool pile_add(PointPile *pile, Vector2 point) {
    Vector2 offset = vector2_subtract(point, pile->centre);
    if (!(fabs(offset.x) < pile->reach && fabs(offset.y) < pile->reach))
        return true;
    if (pile->count == CLOUD_CAPACITY)
        return false;
    pile->points[pile->count++] = (CloudPoint){(float)offset.x, (float)offset.y};
    return true;
}

void cloud_build(PointCloud *cloud, const PointPile *pile);

typedef struct {
    OutlineGap outline;
    Vector2 point; /* in the robot's frame */
} NearestPoint;

/* The nearest point in each quadrant of a robot that stands at `place`; where none is within
 * `limit`, that is the gap. Returns the least of the gaps. */
double cloud_nearest(const PointCloud *cloud, const Footprint *footprint, Vector2 place,
                     Vector2 heading, double limit, NearestPoint nearest[QUADRANTS]);

static inline double cloud_gap(const PointCloud *cloud, const Footprint *footprint, Vector2 place,
                               Vector2 heading, double limit) {
    NearestPoint nearest[QUADRANTS];
    return cloud_nearest(cloud, footprint, place, heading, limit, nearest);
}
