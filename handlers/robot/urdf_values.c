/* Turns the text of a URDF file's values into numbers. */
#include "base/number.h"
#include "handlers/robot/pose.h"
#include "handlers/robot/shapes.h"
#include "handlers/robot/urdf_tree.h"
#include "solvers/scalar.h"

#include <stdarg.h>
#include <stdio.h>

static const char blanks[] = " \t\r\n";

bool urdf_fail(Call *call, const UrdfElement *element, const char *format, ...) {
    char message[sizeof call->problem.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *name = element->values[URDF_NAME];
    return call_fail(call, STATUS_INVALID, "line %zu: %s '%.80s' %s", element->line,
                     element->is_collision ? "link" : "joint", name ? name : "", message);
}

static bool parse_numbers(const char *text, double *numbers, size_t count, double most) {
    for (size_t i = 0; i < count; i++) {
        text += strspn(text, blanks);
        const char *end = text + strcspn(text, blanks);
        double number = 0;
        if (number_parse(text + (*text == '+'), end, &number) != end || !(fabs(number) <= most))
            return false;
        numbers[i] = number;
        text = end;
    }
    return !text[strspn(text, blanks)];
}

void urdf_numbers(Call *call, const UrdfElement *element, UrdfValue value, const char *what,
                  double *numbers, size_t count) {
    static const char *const amounts[] = {[1] = "a number",
                                          [3] = "three numbers between spaces",
                                          [4] = "four numbers between spaces"};
    const char *text = element->values[value];
    double most = value == URDF_LOWER || value == URDF_UPPER ? INFINITY : KINEMATIC_LIMIT;
    if (text && !parse_numbers(text, numbers, count, most))
        urdf_fail(call, element, "has %s \"%.80s\"; expected %s, with a decimal point", what, text,
                  amounts[count]);
}

double urdf_number_or(const UrdfElement *element, UrdfValue value, double fallback) {
    const char *text = element->values[value];
    double number = 0;
    return text && parse_numbers(text, &number, 1, INFINITY) ? number : fallback;
}

Frame urdf_origin(Call *call, const UrdfElement *element) {
    double xyz[3] = {0}, rpy[3] = {0}, quaternion[4] = {0};
    urdf_numbers(call, element, URDF_XYZ, "origin xyz", xyz, 3);
    urdf_numbers(call, element, URDF_RPY, "origin rpy", rpy, 3);
    urdf_numbers(call, element, URDF_QUATERNION, "origin quat_xyzw", quaternion, 4);
    Vector3 origin = {xyz[0], xyz[1], xyz[2]};
    if (element->values[URDF_QUATERNION]) {
        if (element->values[URDF_RPY])
            urdf_fail(call, element, "has both rpy and quat_xyzw in its origin; keep one");
        else if (!quaternion_is_usable(quaternion))
            urdf_fail(call, element, "has a zero quat_xyzw; the identity is 0 0 0 1");
        else
            return frame_from_quaternion(origin, quaternion);
    }
    return frame_from_rpy(origin, rpy);
}

Vector3 urdf_direction(Call *call, const UrdfElement *joint) {
    double xyz[3] = {1, 0, 0};
    urdf_numbers(call, joint, URDF_AXIS, "axis", xyz, 3);
    Vector3 direction = {xyz[0], xyz[1], xyz[2]};
    double length = vector3_length(direction);
    if (length > 1e-9)
        return vector3_scale(direction, 1 / length);
    urdf_fail(call, joint, "has a zero axis; give its direction, as in <axis xyz=\"0 0 1\"/>");
    return (Vector3){1, 0, 0};
}

Frame urdf_at_rest(Call *call, const UrdfElement *joint) {
    urdf_check_expanded(call, joint);
    Frame origin = urdf_origin(call, joint);
    bool slides = urdf_is_type(joint, "prismatic");
    double value =
        clamp(0, urdf_number_or(joint, URDF_LOWER, 0), urdf_number_or(joint, URDF_UPPER, 0));
    if (value == 0 || !(fabs(value) < SHAPE_SIZE_LIMIT) ||
        !(slides || urdf_is_type(joint, "revolute")))
        return origin;
    Vector3 axis = urdf_direction(call, joint),
            turn = vector3_scale(axis, slides ? 0 : sin(value / 2));
    Frame motion =
        frame_from_quaternion(vector3_scale(axis, slides ? value : 0),
                              (double[]){turn.x, turn.y, turn.z, slides ? 1 : cos(value / 2)});
    return frame_compose(&origin, &motion);
}
