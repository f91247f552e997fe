#include "handlers/robot/pose.h"

bool quaternion_is_usable(const double quaternion[4]) {
    double squares = 0;
    for (size_t i = 0; i < 4; i++)
        squares += quaternion[i] * quaternion[i];
    return squares > 1e-12 && squares < INFINITY;
}

bool angle_is_degrees(double angle) {
    bool is_round = fmod(angle, 0.5) == 0;
    return fabs(angle) > (is_round ? 7 : 4 * M_PI + 0.1);
}

/* An upload that was stored before this rule must still load. */
static void refuse_degrees(Field field, const double rpy[3]) {
    for (size_t i = 0; i < 3 && !field.call->caller.reloads; i++)
        if (angle_is_degrees(rpy[i]))
            field_fail(field, "has %g, more than a turn: angles are in radians, not degrees",
                       rpy[i]);
}

IkTarget pose_read_members(const Field *object, bool needs_position) {
    IkTarget target = {FRAME_IDENTITY, false};
    Field position = field_at(object, "position"), quaternion = field_at(object, "quaternion_xyzw");
    Field rpy = field_at(object, "rpy");
    double values[4] = {0};
    if (needs_position || field_given(position))
        field_numbers(position, values, 3, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
    Vector3 origin = target.pose.origin = (Vector3){values[0], values[1], values[2]};

    if (field_given(quaternion) && field_given(rpy)) {
        field_fail(*object, "has both quaternion_xyzw and rpy; give one of them");
    } else if (field_given(quaternion)) {
        field_numbers(quaternion, values, 4, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
        if (quaternion_is_usable(values))
            target = (IkTarget){frame_from_quaternion(origin, values), true};
        else
            field_fail(quaternion, "is zero, which is no rotation; the identity is [0, 0, 0, 1]");
    } else if (field_given(rpy)) {
        field_numbers(rpy, values, 3, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
        refuse_degrees(rpy, values);
        target = (IkTarget){frame_from_rpy(origin, values), true};
    }
    return target;
}

static IkTarget read_pose(Field field, bool needs_position) {
    field_object(field, "position quaternion_xyzw rpy");
    return pose_read_members(&field, needs_position);
}

IkTarget pose_read(Field field) {
    return read_pose(field, true);
}

void pose_read_tool(Field field, Frame *tip) {
    if (!field_given(field))
        return;
    IkTarget tool = read_pose(field, false);
    *tip = frame_compose(tip, &tool.pose);
}

void vector_write(Buffer *out, const char *key, Vector3 vector) {
    write_numbers(out, key, (double[]){vector.x, vector.y, vector.z}, 3);
}

void pose_write(Buffer *out, const Frame *pose) {
    double quaternion[4];
    frame_quaternion(pose, quaternion);
    vector_write(out, "position", pose->origin);
    write_numbers(out, "quaternion_xyzw", quaternion, 4);
}

bool joints_read(Field field, const Chain *chain, double *joints) {
    if (!field_numbers(field, joints, chain->joint_count, -KINEMATIC_LIMIT, KINEMATIC_LIMIT))
        return false;
    for (size_t j = 0; j < chain->joint_count; j++) {
        const Joint *joint = &chain->joints[j];
        bool far_outside =
            joints[j] < joint->limits.lower - 1 || joints[j] > joint->limits.upper + 1;
        if (far_outside && !joint->prismatic && angle_is_degrees(joints[j]))
            return field_fail(field,
                              "has %g for a joint that turns from %g to %g: angles are in "
                              "radians, not degrees",
                              joints[j], joint->limits.lower, joint->limits.upper);
    }
    return true;
}
