#include "solvers/robot/scene.h"

#include <float.h>

bool scene_init(Scene *scene, Arena *arena, size_t capacity) {
    size_t block_count = capacity / FLOAT_LANES + 1;
    *scene = (Scene){arena_alloc(arena, (capacity + 1) * sizeof(SceneObject)),
                     arena_alloc(arena, block_count * sizeof(SceneBlock)), 0, -INFINITY};
    Floats3 far = floats3_of((Float3){INFINITY, INFINITY, INFINITY});
    for (size_t i = 0; scene->blocks && i < block_count; i++)
        scene->blocks[i] = (SceneBlock){far, floats3_scale(far, floats_of(-1))};
    return scene->objects && scene->blocks;
}

Solid *scene_add(Scene *scene, const char *name, const Shape *shape) {
    BoundingBox bounds = shape_bounds(shape);
    Vector3 centre = float3_widen(bounds.centre), half = float3_widen(bounds.half);
    SceneBlock *block = &scene->blocks[scene->count / FLOAT_LANES];
    unsigned lane = scene->count % FLOAT_LANES;
    floats3_set_lane(&block->low, lane, float3_from(vector3_subtract(centre, half)));
    floats3_set_lane(&block->high, lane, float3_from(vector3_add(centre, half)));

    Shape centred = *shape;
    centred.pose = FRAME_IDENTITY;
    double size = vector3_length(shape->pose.origin) + vector3_length(half);
    SceneObject *object = &scene->objects[scene->count++];
    *object = (SceneObject){solid_of_shape(name, &centred), float_frame_from(&shape->pose),
                            (float)(4 * FLT_EPSILON * size), shape->pose};
    object->solid.filled = shape->kind == SHAPE_MESH;
    return &object->solid;
}

void scene_truncate(Scene *scene, size_t count) {
    while (scene->count > count) {
        SceneBlock *block = &scene->blocks[--scene->count / FLOAT_LANES];
        floats3_set_lane(&block->low, scene->count % FLOAT_LANES,
                         (Float3){INFINITY, INFINITY, INFINITY});
    }
}
