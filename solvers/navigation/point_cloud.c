#include "solvers/navigation/point_cloud.h"

#include <string.h>

static int bucket_along(const PointCloud *cloud, double offset) {
    return (int)clamp((offset + cloud->reach) * cloud->buckets_per_metre, 0, CLOUD_BUCKETS - 1);
}

static int bucket_of(const PointCloud *cloud, CloudPoint point) {
    return bucket_along(cloud, point.y) * CLOUD_BUCKETS + bucket_along(cloud, point.x);
}

/* A counting sort. Placing the points moves each start down by one entry, to where it belongs. */
void cloud_build(PointCloud *cloud, const PointPile *pile) {
    cloud->centre = pile->centre;
    cloud->reach = pile->reach;
    cloud->buckets_per_metre = CLOUD_BUCKETS / (2 * pile->reach);
    memset(cloud->starts, 0, sizeof cloud->starts);
    for (size_t i = 0; i < pile->count; i++)
        cloud->starts[bucket_of(cloud, pile->points[i]) + 2]++;
    for (int i = 2; i < CLOUD_BUCKETS * CLOUD_BUCKETS + 2; i++)
        cloud->starts[i] += cloud->starts[i - 1];
    for (size_t i = 0; i < pile->count; i++)
        cloud->points[cloud->starts[bucket_of(cloud, pile->points[i]) + 1]++] = pile->points[i];
}

double cloud_nearest(const PointCloud *cloud, const Footprint *footprint, Vector2 place,
                     Vector2 heading, double limit, NearestPoint nearest[QUADRANTS]) {
    Vector2 at = vector2_subtract(place, cloud->centre);
    double reach = footprint->radius + limit, least = limit, bounds[QUADRANTS];
    for (int i = 0; i < QUADRANTS; i++) {
        nearest[i].outline.gap = limit;
        bounds[i] = limit > 0 ? square(limit) : 0;
    }
    int left = bucket_along(cloud, at.x - reach), right = bucket_along(cloud, at.x + reach);
    int top = bucket_along(cloud, at.y + reach);
    for (int row = bucket_along(cloud, at.y - reach); row <= top; row++) {
        const uint16_t *starts = &cloud->starts[row * CLOUD_BUCKETS];
        for (size_t i = starts[left]; i < starts[right + 1]; i++) {
            Vector2 offset = {cloud->points[i].x - at.x, cloud->points[i].y - at.y};
            if (vector2_squared(offset) >= square(reach))
                continue;
            Vector2 point = vector2_into(offset, heading);
            int quadrant = 2 * (point.x < 0) + (point.y < 0);
            if (footprint_box_squared(footprint, point) > bounds[quadrant])
                continue;
            OutlineGap outline = footprint_gap(footprint, point);
            if (outline.gap >= nearest[quadrant].outline.gap)
                continue;
            nearest[quadrant] = (NearestPoint){outline, point};
            bounds[quadrant] = outline.gap > 0 ? square(outline.gap) : 0;
            least = outline.gap < least ? outline.gap : least;
        }
    }
    return least;
}
