/* The mesh files of an upload, read in one child process and kept in `call->derived`. */
#pragma once

#include "handlers/archive/archive.h"
#include "solvers/geometry/sphere_tree.h"

typedef enum {
    MESH_AS_TRIANGLES,
    MESH_AS_BALLS /* that cover it */
} MeshForm;

typedef struct {
    const ArchiveFile *file;
    Vector3 scale;
    /* From mesh_files_load: Triangles or Balls, which live as long as the call. */
    const void *items;
    size_t count;
    double excess;    /* how far the balls stand out */
    const Mesh *mesh; /* for the caller, to share one between objects */
} MeshFile;

typedef struct {
    Call *call;
    MeshForm form;
    MeshFile *files;
    size_t count, capacity;
} MeshFiles;

/* Each is false or NULL with a problem. */
bool mesh_files_init(MeshFiles *meshes, Call *call, MeshForm form, size_t capacity);
/* The same file at the same scale gives the same entry. */
MeshFile *mesh_files_add(MeshFiles *meshes, const ArchiveFile *file, Vector3 scale);
bool mesh_files_load(MeshFiles *meshes);
