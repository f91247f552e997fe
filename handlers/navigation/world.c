#include "handlers/navigation/world.h"

#include "handlers/navigation/surroundings.h"

enum {
    LOGGED_SCANS = 200,
    LOGGED_BEAMS = 90
};

typedef struct {
    size_t count;
    double points[2 * LOGGED_BEAMS];
} LoggedScan;

struct ScanLog {
    const SimulatedWorld *world;
    size_t count, stride; /* scan i is that of step i * stride */
    LoggedScan scans[LOGGED_SCANS];
};

static SimulatedLaser read_laser(Field field) {
    if (field_given(field))
        field_object(field, "beams field_of_view range_max noise pose");
    SimulatedLaser laser;
    laser.beams = (size_t)field_integer_or(field_at(&field, "beams"), 360, 2, SCAN_MAX_BEAMS);
    laser.field_of_view =
        fmin(field_number_or(field_at(&field, "field_of_view"), 2 * M_PI, 0.1, 6.3), 2 * M_PI);
    laser.range_max = field_number_or(field_at(&field, "range_max"), 10, 0.01, 100);
    laser.noise = field_number_or(field_at(&field, "noise"), 0.003, 0, 1);
    laser.pose = read_sensor_pose(field_at(&field, "pose"));
    return laser;
}

SimulatedWorld *read_world(const Field *request, uint64_t seed) {
    const Surroundings *truth = read_surroundings(request, false, 0);
    SimulatedLaser laser = read_laser(field_at(request, "laser"));
    bool known = field_bool_or(field_at(request, "known_map"), true);
    SimulatedWorld *world = truth ? call_alloc(request->call, 1, sizeof *world) : NULL;
    if (world)
        world_start(world, truth, laser, known, seed);
    return world;
}

double world_step_cost_us(const SimulatedWorld *world) {
    const OccupancyMap *map = world->truth->map;
    double cells = map ? world->laser.range_max / map->frame.cell : 0;
    return surroundings_cost_us(&world->told) + 0.003 * cells * (double)world->laser.beams;
}

ScanLog *new_scan_log(Call *call, const SimulatedWorld *world) {
    ScanLog *log = call_alloc(call, 1, sizeof *log);
    if (log) {
        log->world = world;
        log->stride = 1;
    }
    return log;
}

void scan_log_add(ScanLog *log, size_t step, PlanarPose robot) {
    if (step % log->stride)
        return;
    if (log->count == LOGGED_SCANS) {
        log->count /= 2;
        log->stride *= 2;
        for (size_t i = 1; i < log->count; i++)
            log->scans[i] = log->scans[2 * i];
    }
    LoggedScan *scan = &log->scans[log->count++];
    size_t beams = log->world->scan.count;
    scan->count = 0;
    for (size_t beam = 0; beam < beams; beam += (beams + LOGGED_BEAMS - 1) / LOGGED_BEAMS) {
        Vector2 hit;
        if (!world_hit(log->world, robot, beam, &hit))
            continue;
        scan->points[scan->count++] = round(1000 * hit.x) / 1000;
        scan->points[scan->count++] = round(1000 * hit.y) / 1000;
    }
}

void write_world(Call *call, const SimulatedWorld *world, const ScanLog *log) {
    Buffer *out = &call->reply;
    write_number(out, "min_clearance", world->least_gap);
    if (world->least_gap <= 0)
        call_warn(call, "the robot was in contact with a wall or an obstacle");
    if (!log)
        return;
    write_array(out, "scans");
    for (size_t i = 0; i < log->count; i++) {
        write_object(out, NULL);
        write_integer(out, "step", (int64_t)(i * log->stride));
        write_numbers(out, "points", log->scans[i].points, log->scans[i].count);
        write_object_end(out);
    }
    write_array_end(out);
}
