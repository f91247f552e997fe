#include "handlers/ik/pose.h"

bool quaternion_is_usable(const double quaternion[4]) {
    double squares = 0;
    for (size_t i = 0; i < 4; i++)
        squares += quaternion[i] * quaternion[i];
    return squares > 1e-12 && squares < INFINITY;
}

static IkTarget read_members(Field field, bool needs_position) {
    IkTarget target = {FRAME_IDENTITY, false};
    if (!field_object(field, "position quaternion_xyzw rpy"))
        return target;
    Field position = field_at(&field, "position"), quaternion = field_at(&field, "quaternion_xyzw");
    Field rpy = field_at(&field, "rpy");
    double values[4] = {0};
    if (needs_position || field_given(position))
        field_numbers(position, values, 3, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
    Vector3 origin = target.pose.origin = (Vector3){values[0], values[1], values[2]};

    if (field_given(quaternion) && field_given(rpy)) {
        field_fail(field, "has both quaternion_xyzw and rpy; give one of them");
    } else if (field_given(quaternion)) {
        field_numbers(quaternion, values, 4, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
        if (quaternion_is_usable(values))
            target = (IkTarget){frame_from_quaternion(origin, values), true};
        else
            field_fail(quaternion, "is zero, which is no rotation; the identity is [0, 0, 0, 1]");
    } else if (field_given(rpy)) {
        field_numbers(rpy, values, 3, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
        target = (IkTarget){frame_from_rpy(origin, values), true};
    }
    return target;
}

IkTarget pose_read(Field field) {
    return read_members(field, true);
}

void pose_read_tool(Field field, Frame *tip) {
    if (!field_given(field))
        return;
    IkTarget tool = read_members(field, false);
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
    return field_numbers(field, joints, chain->joint_count, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
}
