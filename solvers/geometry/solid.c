#include "solvers/geometry/solid.h"

#include "solvers/geometry/skin.h"

enum {
    GAP_HALVINGS = 10
};

Solid solid_of_shape(const char *name, const Shape *shape) {
    const Frame *pose = &shape->pose;
    bool centred = pose->x.x == 1 && pose->y.y == 1 && vector3_dot(pose->origin, pose->origin) == 0;
    return (Solid){
        .name = name, .bounds = shape_bounds(shape), .centred = centred, .shape = *shape};
}

Solid solid_of_tree(const char *name, const SphereTree *tree, double excess) {
    return (Solid){.name = name, .bounds = tree->bounds, .tree = tree, .excess = (float)excess};
}

/* A connected piece that does not cross the surface is inside if any one of its points is. */
static bool is_inside(const Solid *b, const Solid *mesh, const FloatFrame *b_in_a) {
    Frame carrier = float_frame_widen(b_in_a), seen = frame_between(&mesh->shape.pose, &carrier);
    for (size_t i = 0; i < (b->tree ? b->tree->piece_count : 1); i++) {
        Vector3 point = b->tree ? float3_widen(b->tree->pieces[i]) : b->shape.pose.origin;
        if (mesh_contains(mesh->shape.mesh, frame_point(&seen, point)))
            return true;
    }
    return false;
}

static bool is_near(const Solid *a, const Solid *b, const FloatFrame *b_in_a, float margin,
                    const Drift *drift) {
    if (b->tree && a->tree)
        return sphere_tree_nears_tree(b->tree, b_in_a, a->tree, margin, drift);
    if (b->tree && a->centred)
        return sphere_tree_nears_shape(b->tree, b_in_a, &a->shape, margin, drift);
    Frame carrier = float_frame_widen(b_in_a);
    if (b->tree) {
        Frame seen = frame_between(&a->shape.pose, &carrier);
        FloatFrame pose = float_frame_from(&seen);
        return sphere_tree_nears_shape(b->tree, &pose, &a->shape, margin, drift);
    }
    Shape shape = b->shape;
    shape.pose = frame_compose(&carrier, &b->shape.pose);
    if (!a->tree)
        return shapes_are_within(&a->shape, &shape, margin);
    Frame seen = frame_inverse(&shape.pose);
    FloatFrame pose = float_frame_from(&seen);
    return sphere_tree_nears_shape(a->tree, &pose, &shape, margin, NULL);
}

bool solids_are_within(const Solid *a, const Solid *b, const FloatFrame *b_in_a, float margin,
                       const Drift *drift) {
    if (a->filled)
        return is_near(a, b, b_in_a, margin, drift) || is_inside(b, a, b_in_a);
    return is_near(a, b, b_in_a, margin, drift);
}

float solids_gap(const Solid *a, const Solid *b, const FloatFrame *b_in_a, float most) {
    if (!solids_are_within(a, b, b_in_a, most, NULL))
        return most;
    float gap = 0, step = most / 2;
    for (int i = 0; i < GAP_HALVINGS; i++, step /= 2)
        gap += solids_are_within(a, b, b_in_a, gap + step, NULL) ? 0 : step;
    return gap;
}

bool solid_reaches(const Solid *solid, Float3 direction, float limit) {
    return solid->tree ? sphere_tree_reaches(solid->tree, direction, limit)
                       : shape_extreme(&solid->shape, float3_widen(direction)) >= limit;
}

double solid_extreme(const Solid *solid, Vector3 direction) {
    return solid->tree ? sphere_tree_extreme(solid->tree, direction)
                       : shape_extreme(&solid->shape, direction);
}
