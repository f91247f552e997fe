#include "handlers/drive/trajectory.h"

#include "base/budget.h"
#include "handlers/drive/readers.h"
#include "handlers/operations.h"
#include "handlers/requests/planar.h"
#include "handlers/resources/resource.h"

enum {
    OUTLINE_POINTS = 2000
};

typedef struct {
    Trajectory trajectory; /* first, so that a resource's value is a Trajectory too */
    Arena arena;
} StoredTrajectory;

static bool read_object(const Field *object, Arena *arena, Trajectory *trajectory) {
    /* A Path is stored as it was saved, so its options may be in the query. */
    if (field_given(field_at(object, "poses"))) {
        const char *names = "header poses speed tolerance";
        if (object == &object->call->root)
            call_fields(object->call, names);
        else
            field_object(*object, names);
        return read_ros_path(object, arena, trajectory);
    }
    return field_given(field_at(object, "shape")) ? read_shape(object, arena, trajectory)
                                                  : read_points(object, arena, trajectory);
}

const Trajectory *read_trajectory(Field field, const char *fallback) {
    Call *call = field.call;
    if (json_is_string(field.json) || (fallback && !field_given(field)))
        return call_resource(field, &trajectory_type, fallback);
    if (!json_is_object(field.json)) {
        field_fail(field,
                   "%s a name such as \"circle\", {\"points\": [[x, y], ...]} or {\"shape\": ...}",
                   field_given(field) ? "must be" : "is missing: expected");
        return NULL;
    }
    Trajectory *trajectory = call_alloc(call, 1, sizeof *trajectory);
    return call_ok(call) && read_object(&field, &call->arena, trajectory) ? trajectory : NULL;
}

const Trajectory *read_trajectory_body(Call *call) {
    Trajectory *trajectory = call_alloc(call, 1, sizeof *trajectory);
    return call_ok(call) && read_points_file(call, &call->arena, trajectory) ? trajectory : NULL;
}

static void destroy(void *value) {
    StoredTrajectory *stored = value;
    if (stored)
        arena_free(&stored->arena);
    budget_free(stored);
}

static void *load(Call *call) {
    StoredTrajectory *stored = budget_calloc(1, sizeof *stored);
    if (!stored) {
        call_out_of_memory(call);
        return NULL;
    }
    stored->arena.limit = CALL_MEMORY_LIMIT;
    if (call->body_type == BODY_CSV)
        call_fields(call, "speed tolerance");
    if (call->body_type == BODY_CSV ? read_points_file(call, &stored->arena, &stored->trajectory)
                                    : read_object(&call->root, &stored->arena, &stored->trajectory))
        return stored;
    destroy(stored);
    return NULL;
}

static size_t size(const void *value) {
    return sizeof(StoredTrajectory) + ((const StoredTrajectory *)value)->arena.used;
}

static void describe(const void *value, Buffer *out) {
    static const char *const kinds[] = {[TRAJECTORY_SHAPE] = "shape",
                                        [TRAJECTORY_TIMED] = "timed",
                                        [TRAJECTORY_UNTIMED] = "untimed"};
    const Trajectory *trajectory = value;
    const NmpcLimits *limits = &nmpc_paper_config.limits;
    write_text(out, "form", kinds[trajectory->kind]);
    if (trajectory->kind == TRAJECTORY_SHAPE) {
        write_text(out, "shape", shape_names[trajectory->shape.kind]);
        write_number(out, "period", trajectory->shape.period);
    } else {
        write_integer(out, "point_count", (int64_t)trajectory->given_points);
        write_number(out, "length",
                     trajectory->kind == TRAJECTORY_TIMED
                         ? schedule_remaining(trajectory_schedule(trajectory, limits), -INFINITY)
                         : path_length(trajectory_path(trajectory, limits)));
        write_number(out, "tolerance", trajectory->tolerance);
    }
    if (trajectory->speed > 0)
        write_number(out, "speed", trajectory->speed);
    write_number(out, "duration", trajectory_duration(trajectory, limits));

    PlanarPose outline[OUTLINE_POINTS];
    size_t count = trajectory_outline(trajectory, outline, OUTLINE_POINTS);
    write_planar_poses(out, "outline", outline, count);
}

const ResourceType trajectory_type = {.collection = "trajectories",
                                      .noun = "trajectory",
                                      .bodies = BODY_JSON | BODY_CSV,
                                      .load = load,
                                      .destroy = destroy,
                                      .size = size,
                                      .describe = describe};
