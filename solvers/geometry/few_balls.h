/* Solids of a few balls, as sphere models of links are, in eight poses at once. For so few, testing
 * each ball in all lanes is faster than descending their tree once for each lane. Call these from a
 * VECTORISED function. */
#pragma once

#include "solvers/geometry/solid.h"

static inline bool solids_have_few_balls(const Solid *a, const Solid *b) {
    return b->tree && b->tree->few_count &&
           (a->tree ? a->tree->few_count : a->centred && a->shape.kind != SHAPE_MESH);
}

static inline FloatsMask ball_nears_shape(const Shape *shape, Floats3 centre, Floats reach) {
    bool round = shape->kind == SHAPE_SPHERE;
    if (shape->kind == SHAPE_CYLINDER)
        centre = (Floats3){floats_sqrt(centre.x * centre.x + centre.y * centre.y), {0}, centre.z};
    reach += round ? (float)shape->half.x : 0;
    Floats3 half = floats3_of(round ? (Float3){0} : float3_from(shape->half));
    return floats3_from_box(centre, half) <= reach * floats_abs(reach);
}

static inline FloatsMask ball_nears_few(const SphereTree *tree, Floats3 centre, Floats reach) {
    FloatsMask near = {0};
    Floats3 seen = floats3_subtract(centre, floats3_of(tree->bounds.centre));
    if (!floats_which(floats3_from_box(seen, floats3_of(tree->bounds.half)) <= reach * reach))
        return near;
    for (const Ball *ball = tree->few; ball < tree->few + tree->few_count; ball++) {
        Floats3 offset = floats3_subtract(centre, floats3_of(ball->centre));
        Floats both = reach + ball->radius;
        near |= floats3_dot(offset, offset) <= both * both;
    }
    return near;
}

/* As solids_are_within, for solids_have_few_balls. Returns the set of lanes. */
static inline unsigned few_balls_within(const Solid *a, const Solid *b, const FloatsFrame *b_in_a,
                                        Floats margin, const Drifts *drifts) {
    FloatsMask near = {0};
    for (const Ball *ball = b->tree->few; ball < b->tree->few + b->tree->few_count; ball++) {
        Floats3 own = floats3_of(ball->centre), centre = floats_frame_point(b_in_a, own);
        Floats reach = margin;
        if (drifts) {
            Floats3 velocity = floats3_subtract(drifts->shift, floats3_cross(own, drifts->turn));
            reach = floats_min(reach, drifts->least + floats_sqrt(floats3_dot(velocity, velocity)));
        }
        reach += ball->radius;
        near |= a->tree ? ball_nears_few(a->tree, centre, reach)
                        : ball_nears_shape(&a->shape, centre, reach);
    }
    return floats_which(near);
}
