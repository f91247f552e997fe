/* What the daemon and the child that parses meshes send each other. Numbers are as in memory. */
#pragma once

#include "handlers/robot/mesh_files.h"

enum {
    MESH_MAX_TRIANGLES = 2000000, /* in one upload */
    MESH_RESULT_FORMAT = 1        /* raise it when stored results must be worked out again */
};

/* The input has one for each file, followed by the file's bytes. */
typedef struct {
    char path[256];
    Vector3 scale;
    uint64_t size;
    uint32_t form;
    uint32_t was_accepted; /* it comes from storage, so it loads even if it looks cut short */
} MeshOrder;

/* The output has one for each order, followed by its Triangles or Balls. */
typedef struct {
    uint32_t format, count;
    float excess, size; /* `size` is the diagonal of its bounds */
} MeshResult;

/* A SandboxParser. */
bool mesh_import(const char *input, size_t size, Buffer *output);
