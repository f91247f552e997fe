/* What stands round an arm, in its base's frame. */
#pragma once

#include "solvers/geometry/solid.h"

typedef struct {
    Solid solid; /* centred on the frame */
    FloatFrame frame;
    float rounding; /* what the frame may have lost as floats */
    Frame pose;
} SceneObject;

/* The bounds of eight objects. */
typedef struct {
    Floats3 low, high;
} SceneBlock;

typedef struct {
    SceneObject *objects;
    SceneBlock *blocks;
    size_t count;
    double floor; /* -INFINITY for none */
} Scene;

/* Empty, with room for `capacity` objects. False when memory runs out. */
bool scene_init(Scene *scene, Arena *arena, size_t capacity);

/* It borrows the name, and a mesh. Returns the object's solid, in which a mesh is filled. */
Solid *scene_add(Scene *scene, const char *name, const Shape *shape);

/* Keeps the first `count` objects. */
void scene_truncate(Scene *scene, size_t count);
