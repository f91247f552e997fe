#include "solvers/motion/tool_path.h"

#include "solvers/scalar.h"

static const double turning_lever = 0.02; /* metres of s for each radian, at least */

Vector3 space_curve_point(const SpaceCurve *curve, double s) {
    double along = s, across = 0;
    if (curve->curvature > 0) {
        along = sin(curve->curvature * s) / curve->curvature;
        across = 2 * square(sin(curve->curvature * s / 2)) / curve->curvature;
    }
    return vector3_add(curve->origin, vector3_add(vector3_scale(curve->tangent, along),
                                                  vector3_scale(curve->inward, across)));
}

static Frame frame_from_rotation_vector(Vector3 turn) {
    double angle = vector3_length(turn);
    Vector3 part = vector3_scale(turn, angle > 0 ? sin(angle / 2) / angle : 0);
    return frame_from_quaternion((Vector3){0}, (double[]){part.x, part.y, part.z, cos(angle / 2)});
}

static Vector3 turn_between(const Frame *from, const Frame *to) {
    Frame step = frame_between(from, to);
    return frame_rotation_vector(&step);
}

ToolPath tool_path_line(const Frame *from, const Frame *to) {
    Vector3 step = vector3_subtract(to->origin, from->origin);
    ToolPath path = {.start = *from, .turn = turn_between(from, to)};
    path.distance = vector3_length(step);
    path.length = fmax(path.distance, turning_lever * vector3_length(path.turn));
    path.curve.origin = from->origin;
    path.curve.tangent = vector3_scale(step, path.distance > 0 ? 1 / path.distance : 0);
    return path;
}

/* The length of the circle from its origin to one of its points. */
static double length_to(const SpaceCurve *circle, Vector3 point) {
    Vector3 chord = vector3_subtract(point, circle->origin);
    return 2 * atan2(vector3_dot(chord, circle->inward), vector3_dot(chord, circle->tangent)) /
           circle->curvature;
}

/* Bends the turn so that it is `at_via` at that fraction of the way. */
static void turn_through(ToolPath *path, Vector3 at_via, double fraction) {
    /* The turn may go the long way round, as it does along three quarters of a pipe. */
    Vector3 whole = path->turn, even = vector3_scale(at_via, 1 / fraction);
    double angle = vector3_length(whole);
    Vector3 long_way = vector3_scale(whole, angle > 0 ? 1 - 2 * M_PI / angle : 0);
    if (vector3_distance(long_way, even) < vector3_distance(whole, even))
        whole = long_way;
    path->bend = vector3_scale(vector3_subtract(whole, even), 1 / (1 - fraction));
    path->turn = vector3_subtract(whole, path->bend);
}

bool tool_path_arc(const Frame *from, const Frame *via, bool oriented, const Frame *to,
                   ToolPath *path) {
    Vector3 a = vector3_subtract(via->origin, from->origin);
    Vector3 b = vector3_subtract(to->origin, from->origin), normal = vector3_cross(a, b);
    double area = vector3_length(normal);
    if (area <= 1e-6 * fmax(vector3_length(a), vector3_length(b)))
        return false;
    Vector3 mixed =
        vector3_subtract(vector3_scale(b, vector3_dot(a, a)), vector3_scale(a, vector3_dot(b, b)));
    Vector3 centre = vector3_scale(vector3_cross(mixed, normal), 0.5 / square(area));
    double radius = vector3_length(centre);
    Vector3 inward = vector3_scale(centre, 1 / radius);
    *path =
        (ToolPath){.curve = {from->origin, vector3_scale(vector3_cross(inward, normal), 1 / area),
                             inward, 1 / radius},
                   .start = *from,
                   .turn = turn_between(from, to)};
    path->distance = length_to(&path->curve, to->origin);
    path->length = fmax(path->distance, turning_lever * vector3_length(path->turn));
    if (oriented)
        turn_through(path, turn_between(from, via),
                     length_to(&path->curve, via->origin) / path->distance);
    return true;
}

Frame tool_path_pose(const void *tool_path, double s) {
    const ToolPath *path = tool_path;
    double fraction = s / path->length;
    Frame turned = frame_from_rotation_vector(
        vector3_scale(vector3_add(path->turn, vector3_scale(path->bend, fraction)), fraction));
    Frame pose = frame_compose(&path->start, &turned);
    pose.origin = space_curve_point(&path->curve, fraction * path->distance);
    return pose;
}
