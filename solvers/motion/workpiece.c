#include "solvers/motion/workpiece.h"

#include "base/budget.h"
#include "solvers/scalar.h"

#include <stdint.h>
#include <string.h>
#include <sys/param.h>

/* A wall is a box on each chord of its seam, grown by as far as the seam may stray from that. */
static const double chord_tolerance = 0.002; /* m */
static const double rod_radius = 0.001;
/* Of the bead's width and the clearance: a torch that leans by 45 degrees is clear from there on.
 */
static const double rod_setback = 1.5;

typedef struct {
    const Seam *seam;
    size_t point; /* at which the chord at hand ends */
    Vector3 from, to;
    double stray; /* of the seam from the chord */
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
    chord->stray = chord->seam->radius * (1 - cos(M_PI / count));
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
        double stray =
            sqrt(fmax(square(length) - square(vector3_distance(chord->from, next)), 0)) / 2;
        if (chord->point > first && stray > chord_tolerance)
            break;
        chord->stray = stray;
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
    double stray = chord->stray, rise_stray = chord->seam->points ? stray : 0;
    return (Shape){.kind = SHAPE_BOX,
                   .pose = pose,
                   .half = {(fabs(along.x) + fabs(up.x) + width) / 2 + stray, width / 2 + stray,
                            (fabs(along.z) + fabs(up.z)) / 2 + rise_stray}};
}

/* Raises the next seam's wall by a layer. A wall always takes the same objects of the scene. */
static void lay_bead(Workpiece *workpiece) {
    const WeldProgram *program = workpiece->program;
    size_t seam = workpiece->laid % program->seam_count,
           layer = workpiece->laid / program->seam_count;
    Scene *scene = &workpiece->scene;
    size_t count = scene->count;
    scene->count = seam ? workpiece->next_wall : workpiece->first_wall;
    for (SeamChord chord = {.seam = &program->seams[seam]}; next_chord(&chord);) {
        Shape box =
            box_on(&chord, program->bead_width, (double)(layer + 1) * program->layer_height);
        scene_add(scene, "beads", &box);
    }
    workpiece->next_wall = scene->count;
    scene->count = MAX(count, scene->count);
    workpiece->laid++;
}

void workpiece_set_move(Workpiece *workpiece, size_t move) {
    if (move < workpiece->laid) {
        scene_truncate(&workpiece->scene, workpiece->first_wall);
        workpiece->laid = 0;
    }
    while (workpiece->laid < move)
        lay_bead(workpiece);
}

/* The cell's checker with the workpiece's scene, and with a rod that ends `short_by` from the
 * nozzle. */
static CollisionChecker checker_with(Workpiece *workpiece, const CollisionChecker *cell,
                                     BodyPart *rod, Vector3 nozzle, double short_by) {
    CollisionChecker checker = *cell;
    Vector3 tip = cell->chain->tip.origin, reach = vector3_subtract(nozzle, tip);
    double length = vector3_length(reach) - short_by;
    if (!cell->attached.part_count && length >= rod_radius) {
        Shape shape = {.kind = SHAPE_CYLINDER,
                       .pose = frame_along(vector3_scale(reach, 1 / vector3_length(reach))),
                       .half = {rod_radius, rod_radius, length / 2}};
        shape.pose.origin = vector3_add(tip, vector3_scale(shape.pose.z, length / 2));
        *rod = solid_of_shape("tool", &shape);
        collision_init(&checker, cell->body, cell->scene, rod, 1, cell->clearance);
    }
    checker.scene = &workpiece->scene;
    return checker;
}

Workpiece *workpiece_create(const CollisionChecker *cell, Vector3 nozzle,
                            const WeldProgram *program) {
    size_t given = cell->scene ? cell->scene->count : 0, capacity = given;
    double least_standoff = INFINITY;
    for (const Seam *seam = program->seams; seam < program->seams + program->seam_count; seam++) {
        least_standoff = fmin(least_standoff, seam->standoff);
        for (SeamChord chord = {.seam = seam}; next_chord(&chord);)
            capacity++;
    }
    Workpiece *workpiece = budget_malloc(sizeof *workpiece);
    if (!workpiece)
        return NULL;
    *workpiece = (Workpiece){.program = program, .first_wall = given, .arena.limit = SIZE_MAX / 2};
    Scene *scene = &workpiece->scene;
    if (!scene_init(scene, &workpiece->arena, capacity)) {
        workpiece_destroy(workpiece);
        return NULL;
    }
    if (given) {
        memcpy(scene->objects, cell->scene->objects, given * sizeof *scene->objects);
        memcpy(scene->blocks, cell->scene->blocks,
               howmany(given, FLOAT_LANES) * sizeof *scene->blocks);
    }
    scene->count = given;
    double setback = rod_setback * (program->bead_width + cell->clearance);
    workpiece->in_transfer = checker_with(workpiece, cell, &workpiece->rods[0], nozzle, 0);
    workpiece->in_weld = checker_with(workpiece, cell, &workpiece->rods[1], nozzle,
                                      fmax(setback - least_standoff, 0));
    return workpiece;
}

void workpiece_destroy(Workpiece *workpiece) {
    if (workpiece)
        arena_free(&workpiece->arena);
    budget_free(workpiece);
}
