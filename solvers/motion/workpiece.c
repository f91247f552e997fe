#include "solvers/motion/workpiece.h"

#include "solvers/scalar.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

/* A wall is a box on each chord of its seam, grown by as far as the seam may stray from that. */
static const double chord_tolerance = 0.002; /* m */
static const double rod_radius = 0.001;

typedef struct {
    const Seam *seam;
    size_t point; /* at which the chord at hand ends */
    Vector3 from, to;
} SeamChord;

static Vector3 point_on_circle(const Seam *seam, double angle) {
    Frame plane = frame_along(seam->normal);
    plane.origin = seam->centre;
    return frame_point(&plane, (Vector3){seam->radius * cos(angle), seam->radius * sin(angle), 0});
}

static bool next_on_circle(SeamChord *chord) {
    double count = 3 + ceil(M_PI * sqrt(chord->seam->radius / (2 * chord_tolerance)));
    chord->from = point_on_circle(chord->seam, 2 * M_PI * (double)chord->point++ / count);
    chord->to = point_on_circle(chord->seam, 2 * M_PI * (double)chord->point / count);
    return (double)chord->point <= count;
}

/* A path of length L strays at most sqrt(L^2 - c^2) / 2 from its chord of length c. */
static bool next_chord(SeamChord *chord) {
    const Vector3 *points = chord->seam->points;
    if (!points)
        return next_on_circle(chord);
    size_t first = chord->point;
    chord->from = points[first];
    for (double length = 0; chord->point + 1 < chord->seam->point_count; chord->point++) {
        Vector3 next = points[chord->point + 1];
        length += vector3_distance(points[chord->point], next);
        if (chord->point > first && square(length) - square(vector3_distance(chord->from, next)) >
                                        square(2 * chord_tolerance))
            break;
    }
    chord->to = points[chord->point];
    return chord->point > first;
}

static Shape box_on(const SeamChord *chord, double width, double height) {
    Vector3 normal = chord->seam->normal, step = vector3_subtract(chord->to, chord->from);
    Vector3 across = vector3_cross(normal, step), rise = vector3_scale(normal, height);
    Frame pose = frame_along(normal);
    if (vector3_length(across) > 1e-9) {
        pose.x = vector3_scale(step, 1 / vector3_length(step));
        pose.y = vector3_scale(across, 1 / vector3_length(across));
        pose.z = vector3_cross(pose.x, pose.y);
    }
    pose.origin = vector3_add(chord->from, vector3_scale(vector3_add(step, rise), 0.5));
    Vector3 along = frame_unrotate(&pose, step), up = frame_unrotate(&pose, rise);
    return (Shape){.kind = SHAPE_BOX,
                   .pose = pose,
                   .half = {(fabs(along.x) + fabs(up.x) + width) / 2 + chord_tolerance,
                            width / 2 + chord_tolerance,
                            (fabs(along.z) + fabs(up.z)) / 2 + chord_tolerance}};
}

size_t workpiece_raise(Workpiece *workpiece, size_t first, const Seam *seam, double width,
                       double height) {
    Scene *scene = &workpiece->scene;
    size_t count = scene->count;
    scene->count = first;
    for (SeamChord chord = {.seam = seam}; next_chord(&chord);) {
        Shape box = box_on(&chord, width, height);
        scene_add(scene, "beads", &box);
    }
    size_t end = scene->count;
    scene->count = MAX(count, end);
    return end;
}

static void add_rod(Workpiece *workpiece, const CollisionChecker *cell, Vector3 nozzle) {
    Vector3 reach = vector3_subtract(nozzle, cell->chain->tip.origin);
    double length = vector3_length(reach);
    if (length < rod_radius)
        return;
    Shape rod = {.kind = SHAPE_CYLINDER,
                 .pose = frame_along(vector3_scale(reach, 1 / length)),
                 .half = {rod_radius, rod_radius, length / 2}};
    rod.pose.origin = vector3_subtract(nozzle, vector3_scale(reach, 0.5));
    workpiece->torch = solid_of_shape("tool", &rod);
    collision_init(&workpiece->checker, cell->chain, cell->body, cell->scene, &workpiece->torch, 1,
                   cell->clearance);
}

bool workpiece_init(Workpiece *workpiece, const CollisionChecker *cell, const Frame *nozzle,
                    const Seam *seams, size_t seam_count) {
    size_t given = cell->scene ? cell->scene->count : 0, capacity = given;
    for (size_t i = 0; i < seam_count; i++)
        for (SeamChord chord = {.seam = &seams[i]}; next_chord(&chord);)
            capacity++;
    Scene *scene = &workpiece->scene;
    workpiece->arena.limit = SIZE_MAX / 2;
    if (!scene_init(scene, &workpiece->arena, capacity))
        return false;
    if (given) {
        memcpy(scene->objects, cell->scene->objects, given * sizeof *scene->objects);
        memcpy(scene->blocks, cell->scene->blocks,
               howmany(given, FLOAT_LANES) * sizeof *scene->blocks);
    }
    scene->count = given;
    workpiece->checker = *cell;
    if (!cell->attached.part_count)
        add_rod(workpiece, cell, nozzle->origin);
    workpiece->checker.scene = scene;
    return true;
}

void workpiece_release(Workpiece *workpiece) {
    arena_free(&workpiece->arena);
}
