#include "solvers/navigation/sight.h"

static const double widest_dropout = 0.12, thinnest_post = 0.05; /* rad and m */
static const double dropout_distance = 0.7; /* m at which a whole sector is judged by those two */
static const double dense_spacing = 0.008, same_surface = 0.045; /* m */
static const double grazing_gap = 0.015;                         /* m */
static const double beam_reach = 0.06; /* m to either side, within which a beam has a say */

/* Close by, where centimetres count, the mean of five beams on one surface has less than half of
 * their noise. It is brought nearer by as much as it would blunt a square corner. */
static float smoothed(const LaserScan *scan, size_t beam) {
    const float *range = &scan->ranges[beam];
    float spacing = *range * (float)fabs(scan->angle_increment);
    if (beam < 2 || beam + 2 >= scan->count || !(spacing < dense_spacing))
        return *range;
    float sum = 0;
    for (int i = -2; i <= 2; i++) {
        if (!(fabsf(range[i] - *range) < same_surface))
            return *range;
        sum += range[i];
    }
    return sum / 5 - 1.2F * spacing;
}

void sight_take(Sight *sight, const LaserScan *scan, PlanarPose robot, const Footprint *footprint) {
    Vector2 heading = direction_of(robot.theta), mount = pose_place(scan->pose);
    Vector2 beam = direction_of(scan->pose.theta + scan->angle_min);
    Vector2 turn = direction_of(scan->angle_increment);
    sight->scan = scan;
    sight->sensor = vector2_add(pose_place(robot), vector2_turned(mount, heading));
    sight->first = vector2_turned(beam, heading);
    sight->is_ring = ((double)scan->count + 0.5) * fabs(scan->angle_increment) >= 2 * M_PI;
    double own_reach = footprint->radius + vector2_length(mount);
    size_t hits = 0, silent = 0;
    for (size_t i = 0; i < scan->count; i++, beam = vector2_turned(beam, turn)) {
        float range = smoothed(scan, i);
        Vector2 hit = vector2_step(mount, range, beam);
        if (isnan(range) || (range < own_reach && footprint_hides(footprint, hit))) {
            range = NAN;
            silent++;
        } else if (isinf(range)) {
            range = (float)scan->range_max;
        } else {
            sight->hits[hits++] = vector2_add(pose_place(robot), vector2_turned(hit, heading));
        }
        sight->free[i] = range;
    }
    sight->hit_count = hits;
    sight->has_gaps = silent > 0;
    sight->is_blind = silent == scan->count;
}

/* From 0 to 2 pi, to within 1e-5: Abramowitz and Stegun, 4.4.49. */
static double quick_angle(Vector2 vector) {
    double across = fabs(vector.x), up = fabs(vector.y);
    double ratio = across > up ? up / across : across / (up + 1e-300), r2 = square(ratio);
    double angle =
        ratio *
        (0.999866 + r2 * (-0.3302995 + r2 * (0.180141 + r2 * (-0.085133 + r2 * 0.0208351))));
    angle = across > up ? angle : M_PI_2 - angle;
    angle = vector.x < 0 ? M_PI - angle : angle;
    return vector.y < 0 ? 2 * M_PI - angle : angle;
}

/* The beams on either side of a point. */
typedef struct {
    size_t before, after;
    double share; /* of the way from one to the other */
    double distance;
} Bearing;

static bool find_bearing(const Sight *sight, Vector2 point, Bearing *bearing) {
    const LaserScan *scan = sight->scan;
    Vector2 offset = vector2_into(vector2_subtract(point, sight->sensor), sight->first);
    offset.y = scan->angle_increment < 0 ? -offset.y : offset.y;
    double beam = quick_angle(offset) / fabs(scan->angle_increment);
    size_t last = scan->count - 1;
    if (beam < (double)last)
        *bearing = (Bearing){(size_t)beam, (size_t)beam + 1, 0, vector2_length(offset)};
    else if (sight->is_ring)
        *bearing = (Bearing){last, 0, 0, vector2_length(offset)};
    else
        return false;
    bearing->share = beam - (double)bearing->before;
    return true;
}

/* The range of the first beam that says something, from `beam` on in one direction; else 0. */
static double nearest_range(const Sight *sight, size_t beam, bool onwards, size_t *allowance) {
    size_t count = sight->scan->count;
    for (; isnan(sight->free[beam]); --*allowance) {
        if (!*allowance || (!sight->is_ring && beam == (onwards ? count - 1 : 0)))
            return 0;
        beam = (beam + (onwards ? 1 : count - 1)) % count;
    }
    return sight->free[beam];
}

/* How far the sector between two neighbouring beams is free, for something at `distance`; 0 if they
 * say nothing. */
static double free_between(const Sight *sight, size_t before, size_t after, double distance) {
    float a = sight->free[before], b = sight->free[after];
    if (!isnan(a + b))
        return a < b ? a : b;
    double dropout = fmin(widest_dropout, thinnest_post / distance);
    size_t allowance =
        (size_t)clamp(dropout / fabs(sight->scan->angle_increment), 1, (double)sight->scan->count);
    double first = nearest_range(sight, before, false, &allowance);
    return fmin(first, nearest_range(sight, after, true, &allowance));
}

Visibility sight_of(const Sight *sight, Vector2 point) {
    Bearing bearing;
    if (!find_bearing(sight, point, &bearing))
        return SIGHT_OUTSIDE;
    double range = free_between(sight, bearing.before, bearing.after, bearing.distance);
    return range == 0 ? SIGHT_SILENT : bearing.distance < range ? SIGHT_FREE : SIGHT_HIDDEN;
}

double sight_free_range(const Sight *sight, size_t beam) {
    size_t last = sight->scan->count - 1;
    size_t before = beam < last ? beam : last, after = beam < last ? beam + 1 : 0;
    return free_between(sight, before, after, dropout_distance);
}

double sight_beyond(const Sight *sight, Vector2 point) {
    Bearing bearing;
    if (!find_bearing(sight, point, &bearing))
        return NAN;
    double before = sight->free[bearing.before], after = sight->free[bearing.after];
    return before + bearing.share * (after - before) - bearing.distance;
}

bool sight_supersedes(const Sight *sight, Vector2 point) {
    /* Most of a long drive's points are out of range, and need no bearing. */
    if (vector2_squared(vector2_subtract(point, sight->sensor)) > square(sight->scan->range_max))
        return false;
    Bearing bearing;
    if (!find_bearing(sight, point, &bearing) || bearing.distance < sight->scan->range_min)
        return false;
    double aside = (0.5 - fabs(bearing.share - 0.5)) * fabs(sight->scan->angle_increment);
    double near_side = 0.99 * bearing.distance - 0.04; /* the noise of ranges and poses */
    double far_side = 2 * bearing.distance - near_side;
    if (!(aside * bearing.distance < beam_reach && far_side < sight->scan->range_max &&
          sight->free[bearing.before] > near_side && sight->free[bearing.after] > near_side))
        return false;
    /* A beam that grazes a wall just misses its remembered points, and is no reason to forget them.
     */
    size_t last = sight->scan->count - 1;
    size_t wider = (size_t)clamp(
        1 + grazing_gap / (bearing.distance * fabs(sight->scan->angle_increment)), 1, (double)last);
    return !(sight->free[bearing.before > wider ? bearing.before - wider : 0] < near_side) &&
           !(sight->free[bearing.after + wider < last ? bearing.after + wider : last] < near_side);
}
