#include "handlers/robot/shapes.h"

#include "handlers/robot/pose.h"

#include <stdio.h>

#define SHAPE_FIELDS "position quaternion_xyzw box cylinder name sphere rpy"

static double read_size(Field field) {
    return field_number(field, 0, SHAPE_SIZE_LIMIT);
}

Shape shape_read(Field field, bool takes_mesh) {
    Shape shape = {.kind = SHAPE_MESH, .pose = FRAME_IDENTITY};
    if (!takes_mesh && json_object_get(field.json, "mesh"))
        field_fail(field_at(&field, "mesh"),
                   "is taken only in a scene's archive, with the file beside scene.json");
    if (!field_object(field, takes_mesh ? SHAPE_FIELDS " mesh scale hollow" : SHAPE_FIELDS))
        return shape;
    shape.pose = pose_read_members(&field, true).pose;
    Field box = field_at(&field, "box"), sphere = field_at(&field, "sphere");
    Field cylinder = field_at(&field, "cylinder");
    bool is_mesh = takes_mesh && field_given(field_at(&field, "mesh"));
    if (field_given(box) + field_given(sphere) + field_given(cylinder) + is_mesh != 1) {
        field_fail(field, "needs exactly one of box, sphere%s",
                   takes_mesh ? ", cylinder and mesh" : " and cylinder");
    } else if (field_given(box)) {
        double size[3] = {0};
        field_numbers(box, size, 3, 0, SHAPE_SIZE_LIMIT);
        shape.kind = SHAPE_BOX;
        shape.half = (Vector3){size[0] / 2, size[1] / 2, size[2] / 2};
    } else if (field_given(sphere)) {
        double radius = read_size(sphere);
        shape.kind = SHAPE_SPHERE;
        shape.half = (Vector3){radius, radius, radius};
    } else if (field_given(cylinder) && field_object(cylinder, "radius length")) {
        double radius = read_size(field_at(&cylinder, "radius"));
        shape.kind = SHAPE_CYLINDER;
        shape.half = (Vector3){radius, radius, read_size(field_at(&cylinder, "length")) / 2};
    }
    static const char *const mesh_options[] = {"scale", "hollow"};
    for (size_t i = 0; takes_mesh && !is_mesh && i < COUNT_OF(mesh_options); i++)
        if (field_given(field_at(&field, mesh_options[i])))
            field_fail(field_at(&field, mesh_options[i]), "goes only with mesh");
    return shape;
}

const char *shape_name(Field field) {
    Field name = field_at(&field, "name");
    if (field_given(name))
        return field_text(name);
    char place[64];
    snprintf(place, sizeof place, "%s[%zu]", field.parent->key, field.index);
    const char *copy = call_copy(field.call, place, strlen(place) + 1);
    return copy ? copy : "";
}

void shape_write(Buffer *out, const Shape *shape) {
    pose_write(out, &shape->pose);
    if (shape->kind == SHAPE_BOX) {
        vector_write(out, "box", vector3_scale(shape->half, 2));
    } else if (shape->kind == SHAPE_SPHERE) {
        write_number(out, "sphere", shape->half.x);
    } else if (shape->kind == SHAPE_CYLINDER) {
        write_object(out, "cylinder");
        write_number(out, "radius", shape->half.x);
        write_number(out, "length", 2 * shape->half.z);
        write_object_end(out);
    }
}
