#include "solvers/navigation/starting_space.h"

static const double starting_room = 1.5; /* cells round the body */

/* Metres ahead from which the laser has both sides of a lane in view. INFINITY if that is further
 * than the memory of seen space reaches. */
static double blind_length(const SeenSpace *seen, const Sight *sight, PlanarPose pose,
                           double half_width) {
    Vector2 heading = direction_of(pose.theta);
    for (int i = 0; i < SEEN_SIDE / 2; i++) {
        double length = i * (double)seen->cell;
        bool in_view = true;
        for (int side = -1; side <= 1; side += 2) {
            Vector2 offset = vector2_turned((Vector2){length, side * half_width}, heading);
            in_view &= is_in_view(sight_of(sight, vector2_add(pose_place(pose), offset)));
        }
        if (in_view)
            return length;
    }
    return INFINITY;
}

static bool lane_is_blocked(const Sight *sight, PlanarPose pose, double length, double half_width) {
    Vector2 heading = direction_of(pose.theta);
    for (size_t i = 0; i < sight->hit_count; i++) {
        Vector2 hit = vector2_into(vector2_subtract(sight->hits[i], pose_place(pose)), heading);
        if (hit.x > 0 && hit.x < length && fabs(hit.y) < half_width)
            return true;
    }
    return false;
}

void starting_space_add(SeenSpace *seen, const Sight *sight, const Surroundings *surroundings,
                        PlanarPose pose) {
    const Footprint *footprint = &surroundings->footprint;
    double room = starting_room * seen->cell;
    double half_width = footprint->half_width + room, circle = footprint->radius + room;
    double left = footprint->high.y + room, right = footprint->low.y - room;
    double back = footprint->count ? footprint->low.x - room : 0;
    double blind = blind_length(seen, sight, pose, half_width);
    double front = fmax(footprint->high.x, isfinite(blind) ? blind : 0) + room;
    const Vector2 lane[] = {{back, left}, {back, right}, {front, right}, {front, left}};
    seen_space_add_polygon(seen, pose, lane, COUNT_OF(lane));

    double look = fmin(blind_length(seen, sight, pose, circle) + circle, seen_space_reach(seen));
    if (!footprint->count || surroundings->map ||
        lane_is_blocked(sight, pose, look + circle, half_width))
        seen_space_add_disc(seen, pose_place(pose), circle);
}
