#include "solvers/motion/seam.h"

#include "solvers/scalar.h"

/* What rounding a corner may take of the nozzle's 0.2 mm and 0.5 degrees; tracing needs the rest.
 */
static const double corner_distance = 1.6e-4, corner_angle = 0.45 * M_PI / 180;
static const double least_rounding = 3e-5; /* m */
static const double no_turn = 1e-7;        /* rad */

enum {
    MOST_SAMPLES = 32
};

static const double sample_gap = 0.003, sample_cosine = 0.9; /* m, and of 25 degrees */

static Vector3 unit(Vector3 v) {
    return vector3_scale(v, 1 / vector3_length(v));
}

static Vector3 mix(Vector3 a, double of_a, Vector3 b, double of_b) {
    return vector3_add(vector3_scale(a, of_a), vector3_scale(b, of_b));
}

static Vector3 part_across(Vector3 v, Vector3 axis) {
    return mix(v, 1, axis, -vector3_dot(v, axis));
}

static double angle_between(Vector3 a, Vector3 b) {
    return atan2(vector3_length(vector3_cross(a, b)), vector3_dot(a, b));
}

static Vector3 point_of(const SeamPass *pass, size_t index) {
    const Seam *seam = pass->seam;
    return mix(seam->points[pass->reversed ? seam->point_count - 1 - index : index], 1,
               seam->normal, pass->height);
}

static Vector3 step_after(const SeamPass *pass, size_t index) {
    return vector3_subtract(point_of(pass, index + 1), point_of(pass, index));
}

/* From the nozzle to the weld point. */
static Vector3 wire_direction(const Seam *seam, Vector3 normal, Vector3 travel) {
    return mix(normal, -cos(seam->travel_angle), unit(part_across(travel, normal)),
               sin(seam->travel_angle));
}

double seam_length(const Seam *seam) {
    return seam_pass_length(&(SeamPass){seam, .last = seam->point_count - 1});
}

double seam_pass_length(const SeamPass *pass) {
    if (!pass->seam->points)
        return 2 * M_PI * pass->seam->radius;
    double length = 0;
    for (size_t i = pass->first; i < pass->last; i++)
        length += vector3_length(step_after(pass, i));
    return length;
}

/* Whether a point is one of close samples of a curve, as a scanner or an export gives them. */
static bool is_sample(const SeamPass *pass, size_t point) {
    if (point == 0 || point + 1 == pass->seam->point_count)
        return false;
    Vector3 before = step_after(pass, point - 1), after = step_after(pass, point);
    double lengths[] = {vector3_length(before), vector3_length(after)};
    return fmax(lengths[0], lengths[1]) < sample_gap &&
           vector3_dot(before, after) > sample_cosine * lengths[0] * lengths[1];
}

/* The wire's direction along a segment. Among samples, the direction of travel is taken over a few
 * on each side, or their rounding would shake the torch. */
static Vector3 wire_after(const SeamPass *pass, size_t index) {
    size_t from = index, to = index + 1;
    while (pass->seam->travel_angle != 0 && to - from < MOST_SAMPLES &&
           vector3_distance(point_of(pass, from), point_of(pass, to)) < 2 * sample_gap &&
           is_sample(pass, from) && is_sample(pass, to)) {
        from--;
        to++;
    }
    return wire_direction(pass->seam, pass->seam->normal,
                          vector3_subtract(point_of(pass, to), point_of(pass, from)));
}

/* How far inside a corner the weld point may pass. Half way round, the wire is half way between its
 * two directions, which moves the nozzle too. */
static double room_to_round(const SeamPass *pass, size_t corner) {
    if (is_sample(pass, corner))
        return corner_distance / 2;
    double swing = angle_between(wire_after(pass, corner - 1), wire_after(pass, corner));
    return swing / 2 <= corner_angle ? corner_distance - pass->seam->standoff * swing / 2 : 0;
}

double seam_end_pass(SeamPass *pass, double sharpest) {
    double most = 0;
    for (pass->last = pass->first + 1; pass->last + 1 < pass->seam->point_count; pass->last++) {
        Vector3 before = step_after(pass, pass->last - 1), after = step_after(pass, pass->last);
        double turn = angle_between(before, after);
        if (turn > sharpest || room_to_round(pass, pass->last) < least_rounding)
            break;
        most = fmax(most, turn);
    }
    return most;
}

size_t seam_part_count(const SeamPass *pass) {
    return pass->last > pass->first + 1 ? pass->last - pass->first - 1 : 1;
}

static void shape_circle(const SeamPass *pass, SeamPart *part) {
    const Seam *seam = pass->seam;
    Frame plane = frame_along(seam->normal);
    Vector3 centre = mix(seam->centre, 1, seam->normal, pass->height);
    part->arc = (SpaceCurve){mix(centre, 1, plane.x, seam->radius),
                             vector3_scale(plane.y, pass->reversed ? -1 : 1),
                             vector3_scale(plane.x, -1), 1 / seam->radius};
    part->to = part->from + seam_pass_length(pass);
}

/* The part runs from the middle of one segment to that of the next, or to an end of the pass. */
static void shape_corner(const SeamPass *pass, size_t corner, SeamPart *part) {
    Vector3 before = step_after(pass, corner - 1);
    Vector3 after = corner < pass->last ? step_after(pass, corner) : before;
    double lengths[] = {vector3_length(before), vector3_length(after)};
    double turn = angle_between(before, after), cut = 0;
    part->arc.tangent = unit(before);
    part->leaving = unit(after);
    part->wires[0] = wire_after(pass, corner - 1);
    part->wires[1] = corner < pass->last ? wire_after(pass, corner) : part->wires[0];
    if (corner < pass->last) {
        turn = fmax(turn, no_turn);
        cut = fmin(room_to_round(pass, corner) / tan(turn / 4), fmin(lengths[0], lengths[1]) / 2);
        part->arc.inward =
            turn > no_turn ? unit(part_across(after, part->arc.tangent)) : (Vector3){0};
        part->arc.curvature = tan(turn / 2) / cut;
        part->arc_length = turn / part->arc.curvature;
    }
    part->arc.origin = mix(point_of(pass, corner), 1, part->arc.tangent, -cut);
    part->arc_start += lengths[0] / (corner - 1 == pass->first ? 1 : 2) - cut;
    part->to = part->arc_start + part->arc_length;
    if (corner < pass->last)
        part->to += lengths[1] / (corner + 1 == pass->last ? 1 : 2) - cut;
}

SeamPart seam_part(const SeamPass *pass, TorchRoll roll, size_t index, double from) {
    SeamPart part = {.seam = pass->seam,
                     .roll = roll,
                     .from = from,
                     .arc_start = from,
                     .upright = frame_along(vector3_scale(pass->seam->normal, -1))};
    frame_turn_z(&part.upright, roll.angle);
    if (pass->seam->points)
        shape_corner(pass, pass->first + 1 + index, &part);
    else
        shape_circle(pass, &part);
    return part;
}

/* Tilts the orientation by the least turn that lays its z along the wire. */
static Frame torch_pose(const SeamPart *part, const Frame *upright, Vector3 wire, Vector3 point) {
    Vector3 axis = vector3_cross(upright->z, wire);
    Frame tilt = frame_from_quaternion(
        mix(point, 1, wire, -part->seam->standoff),
        (double[]){axis.x, axis.y, axis.z, 1 + vector3_dot(upright->z, wire)});
    return frame_compose(&tilt, upright);
}

static Frame pose_on_circle(const SeamPart *part, double s) {
    const Seam *seam = part->seam;
    const SpaceCurve *circle = &part->arc;
    double angle = s * circle->curvature;
    Vector3 outward = mix(circle->inward, -cos(angle), circle->tangent, sin(angle));
    Vector3 travel = mix(circle->tangent, cos(angle), circle->inward, sin(angle));
    Vector3 normal = mix(seam->normal, cos(seam->work_angle), outward, sin(seam->work_angle));
    Frame upright = part->upright;
    if (part->roll.rule == ROLL_TURNING)
        frame_turn_z(&upright, angle * vector3_dot(vector3_cross(circle->tangent, circle->inward),
                                                   upright.z));
    return torch_pose(part, &upright, wire_direction(seam, normal, travel),
                      space_curve_point(circle, s));
}

Frame seam_part_pose(const void *seam_part, double s) {
    const SeamPart *part = seam_part;
    const Seam *seam = part->seam;
    s -= part->arc_start;
    if (!seam->points)
        return pose_on_circle(part, s);
    double on_arc = clamp(s, 0, part->arc_length);
    Vector3 point = mix(space_curve_point(&part->arc, on_arc), 1,
                        s < 0 ? part->arc.tangent : part->leaving, s - on_arc);
    double share = part->arc_length > 0 ? on_arc / part->arc_length : 0;
    share *= share * (3 - 2 * share); /* the wire starts and stops turning gently */
    Vector3 wire = mix(part->wires[0], 1 - share, part->wires[1], share);
    return torch_pose(part, &part->upright, unit(wire), point);
}
