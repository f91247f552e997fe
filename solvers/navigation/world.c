#include "solvers/navigation/world.h"

static const double judged_step = 0.02; /* m that the outline moves between two looks */

void world_start(SimulatedWorld *world, const Surroundings *truth, SimulatedLaser laser,
                 bool tells_map, uint64_t seed) {
    /* A full circle has no second beam where the first is. */
    double gaps = (double)laser.beams - (laser.field_of_view < 2 * M_PI - 0.01);
    world->truth = truth;
    world->laser = laser;
    world->random = random_stream(seed, 1);
    world->scan = (LaserScan){.angle_min = -laser.field_of_view / 2,
                              .angle_increment = laser.field_of_view / gaps,
                              .range_max = laser.range_max,
                              .pose = laser.pose,
                              .ranges = world->ranges,
                              .count = laser.beams};
    world->told = *truth;
    world->told.map = tells_map ? truth->map : NULL;
    world->told.scan = &world->scan;
    world->told.discs = world->discs;
    world->least_gap = INFINITY;
}

typedef struct {
    Vector2 from, direction;
} Beam;

static Beam beam_of(const LaserScan *scan, PlanarPose robot, size_t index) {
    double angle = scan->pose.theta + scan->angle_min + (double)index * scan->angle_increment;
    Vector2 mount = vector2_turned(pose_place(scan->pose), direction_of(robot.theta));
    return (Beam){vector2_add(pose_place(robot), mount), direction_of(robot.theta + angle)};
}

static double range_to_disc(Beam beam, const MovingDisc *disc) {
    Vector2 centre = vector2_into(vector2_subtract(disc->position, beam.from), beam.direction);
    double half_chord = square(disc->radius) - square(centre.y);
    return half_chord > 0 && centre.x > 0 ? centre.x - sqrt(half_chord) : INFINITY;
}

void world_sense(SimulatedWorld *world, PlanarPose robot, double time) {
    const Surroundings *truth = world->truth;
    double limit = world->scan.range_max;
    for (size_t i = 0; i < truth->disc_count; i++) {
        world->discs[i] = truth->discs[i];
        world->discs[i].position = disc_position(&truth->discs[i], time);
    }
    Beam beam = beam_of(&world->scan, robot, 0);
    Vector2 turn = direction_of(world->scan.angle_increment);
    for (size_t k = 0; k < world->scan.count; k++) {
        double range =
            truth->map ? map_cast_ray(truth->map, beam.from, beam.direction, limit) : INFINITY;
        for (size_t i = 0; i < truth->disc_count; i++)
            range = fmin(range, range_to_disc(beam, &world->discs[i]));
        if (range < limit)
            range += world->laser.noise * random_normal(&world->random);
        world->ranges[k] = range <= 0 ? NAN : range < limit ? (float)range : INFINITY;
        beam.direction = vector2_turned(beam.direction, turn);
    }
}

bool world_hit(const SimulatedWorld *world, PlanarPose robot, size_t beam, Vector2 *hit) {
    Beam ray = beam_of(&world->scan, robot, beam);
    *hit = vector2_step(ray.from, world->ranges[beam], ray.direction);
    return isfinite(world->ranges[beam]);
}

typedef struct {
    const Footprint *footprint;
    Vector2 place, heading;
    double least;
} Gauge;

static double gap_to(const Gauge *gauge, Vector2 point) {
    return footprint_gap(gauge->footprint,
                         vector2_into(vector2_subtract(point, gauge->place), gauge->heading))
        .gap;
}

static bool gauge_wall(void *context, Vector2 point) {
    Gauge *gauge = context;
    point = vector2_into(vector2_subtract(point, gauge->place), gauge->heading);
    if (footprint_box_squared(gauge->footprint, point) <= square(gauge->least))
        gauge->least = fmin(gauge->least, footprint_gap(gauge->footprint, point).gap);
    return true;
}

static void gauge_map(Gauge *gauge, const OccupancyMap *map) {
    double cell = map->frame.cell, radius = gauge->footprint->radius;
    double limit = fmin(radius + fmax(gauge->least, 0), 1e3) / cell;
    double nearest = bit_grid_nearest(&map->occupied, grid_from_world(&map->frame, gauge->place),
                                      true, limit, &(GridCell){0});
    if (nearest == 0)
        gauge->least = fmin(gauge->least, 0);
    if (nearest < limit)
        walls_outline((MapWalls){map, false}, gauge->place,
                      cell * fmin(limit, nearest + 2 * radius / cell),
                      fmax(0.005, (cell * nearest - radius) / 20), gauge_wall, gauge);
}

void world_judge(SimulatedWorld *world, PlanarPose from, PlanarPose to, double time, double dt) {
    const Surroundings *truth = world->truth;
    double turn = pose_turn(from, to);
    double moved = pose_distance(from, to) + fabs(turn) * truth->footprint.radius;
    int looks = (int)clamp(ceil(moved / judged_step), 1, 10);
    for (int look = isinf(world->least_gap) ? 0 : 1; look <= looks; look++) {
        double share = (double)look / looks;
        Gauge gauge = {&truth->footprint, vector2_between(pose_place(from), pose_place(to), share),
                       direction_of(from.theta + share * turn), world->least_gap};
        for (const MovingDisc *disc = truth->discs; disc < truth->discs + truth->disc_count; disc++)
            gauge.least = fmin(gauge.least, gap_to(&gauge, disc_position(disc, time + share * dt)) -
                                                disc->radius);
        if (truth->map)
            gauge_map(&gauge, truth->map);
        world->least_gap = gauge.least;
    }
}
