#include "handlers/robot/cell.h"

#include "handlers/robot/pose.h"
#include "handlers/robot/scene.h"
#include "handlers/robot/shapes.h"

static const double most_clearance = 10;

static BodyPart *read_attached(Field list, const Chain *chain, size_t *count) {
    *count = field_given(list) ? field_array(list, 0, COLLISION_MAX_ATTACHED) : 0;
    BodyPart *parts = *count ? call_alloc(list.call, *count, sizeof *parts) : NULL;
    for (size_t i = 0; parts && i < *count; i++) {
        Shape shape = shape_read(field_item(&list, i), false);
        if (!call_ok(list.call))
            break;
        shape.pose = frame_compose(&chain->tip, &shape.pose);
        parts[i] = solid_of_shape(shape_name(field_item(&list, i)), &shape);
    }
    return parts;
}

bool cell_read(const Field *request, Cell *cell) {
    Call *call = request->call;
    *cell = (Cell){.robot = robot_of(request)};
    if (!cell->robot)
        return false;
    const Arm *arm = &cell->robot->arm;
    cell->tip = arm->chain.tip;
    pose_read_tool(field_at(request, "tool"), &cell->tip);
    Field named = field_at(request, "scene");
    const Scene *scene = field_given(named) ? scene_of(named) : NULL;
    size_t attached_count = 0;
    BodyPart *attached = read_attached(field_at(request, "attached"), &arm->chain, &attached_count);
    double clearance = field_number_or(field_at(request, "clearance"), 0, 0, most_clearance);
    if (!field_bool_or(field_at(request, "collisions"), true) || !call_ok(call))
        return call_ok(call);

    if (scene && scene->count && !cell->robot->has_geometry)
        call_warn(call,
                  "the robot lacks collision geometry, so its links may hit the scene; upload "
                  "it with its meshes");
    CollisionChecker *checker = call_alloc(call, 1, sizeof *checker);
    if (checker)
        collision_init(checker, &arm->body, scene, attached, attached_count, clearance);
    cell->checker = checker;
    return checker;
}

void cell_write_checked(Buffer *out, const Cell *cell) {
    const CollisionChecker *checker = cell->checker;
    write_array(out, "checked");
    if (checker && cell->robot->has_geometry)
        write_text(out, NULL, "self");
    if (checker && isfinite(checker->floor))
        write_text(out, NULL, "floor");
    if (checker && checker->scene && cell->robot->has_geometry)
        write_text(out, NULL, "scene");
    write_array_end(out);
}

void collision_write(Buffer *out, Collision collision) {
    write_array(out, "collides");
    write_text(out, NULL, collision.first);
    write_text(out, NULL, collision.second);
    write_array_end(out);
}
