#include "handlers/motion/seams.h"

#include "handlers/robot/pose.h"

enum {
    MAX_SEAMS = 1000,
    MAX_POINTS = 100000
};

static const double same_point = 1e-6; /* m */
static const double least_sine = 0.1;  /* between a segment and the normal */
static const double most_work_angle = 2.4, most_travel_angle = 1.2;

static Vector3 read_vector(Field field) {
    double values[3] = {0};
    field_numbers(field, values, 3, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
    return (Vector3){values[0], values[1], values[2]};
}

static Vector3 read_direction(Field field, const Frame *frame) {
    Vector3 direction = read_vector(field);
    double length = vector3_length(direction);
    if (length < 1e-9) {
        field_fail(field, "is zero, which is no direction");
        return frame->z;
    }
    return frame_rotate(frame, vector3_scale(direction, 1 / length));
}

static double read_angle(Field field, double most) {
    double angle = json_number_value(field.json);
    if (fabs(angle) > most)
        field_fail(field, "is %g, and must be from %g to %g radians; %g degrees are %.4f", angle,
                   -most, most, angle, angle * M_PI / 180);
    return field_number_or(field, 0, -most, most);
}

/* A point that repeats the one before it is dropped. */
static void read_polyline(const Field *field, const Frame *frame, Seam *seam) {
    Field list = field_at(field, "points");
    size_t given = field_array(list, 2, MAX_POINTS), count = 0;
    seam->normal = read_direction(field_at(field, "normal"), frame);
    Vector3 *points = call_alloc(field->call, given, sizeof *points);
    for (size_t i = 0; i < given && call_ok(field->call); i++) {
        Vector3 point = frame_point(frame, read_vector(field_item(&list, i)));
        if (count) {
            Vector3 step = vector3_subtract(point, points[count - 1]);
            if (vector3_length(step) < same_point)
                continue;
            if (vector3_length(vector3_cross(step, seam->normal)) <
                least_sine * vector3_length(step))
                field_fail(field_item(&list, i),
                           "is reached along the normal, which must point across the seam");
        }
        points[count++] = point;
    }
    if (count < 2)
        field_fail(list, "are all the same point");
    seam->points = points;
    seam->point_count = count;
}

static void read_circle(const Field *field, const Frame *frame, Seam *seam) {
    Field circle = field_at(field, "circle");
    field_object(circle, "center axis radius");
    seam->centre = frame_point(frame, read_vector(field_at(&circle, "center")));
    seam->normal = read_direction(field_at(&circle, "axis"), frame);
    seam->radius = field_number(field_at(&circle, "radius"), 0.001, 100);
    seam->work_angle = read_angle(field_at(field, "work_angle"), most_work_angle);
}

static Seam read_seam(Field field, const Frame *frame, double standoff) {
    bool round = field_given(field_at(&field, "circle"));
    Seam seam = {0};
    if (!field_object(field, round ? "circle work_angle travel_angle standoff"
                                   : "points normal circle travel_angle standoff"))
        return seam;
    (round ? read_circle : read_polyline)(&field, frame, &seam);
    seam.travel_angle = read_angle(field_at(&field, "travel_angle"), most_travel_angle);
    seam.standoff = field_number_or(field_at(&field, "standoff"), standoff, 0, SEAM_MAX_STANDOFF);
    return seam;
}

Seam *seams_read(const Field *request, size_t *count) {
    Frame frame = FRAME_IDENTITY;
    pose_read_tool(field_at(request, "frame"), &frame);
    double standoff = field_number_or(field_at(request, "standoff"), NAN, 0, SEAM_MAX_STANDOFF);
    Field list = field_at(request, "seams");
    *count = field_batch(list, MAX_SEAMS);
    Seam *seams = call_alloc(request->call, *count, sizeof *seams);
    for (size_t i = 0; i < *count && call_ok(request->call); i++)
        seams[i] = read_seam(field_item(&list, i), &frame, standoff);
    return call_ok(request->call) ? seams : NULL;
}
