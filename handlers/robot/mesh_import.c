/* Reads meshes with Assimp, and covers them with balls. This runs in the sandbox. */
#include "handlers/robot/mesh_import.h"

#include "base/budget.h"
#include "handlers/archive/sandbox.h"
#include "handlers/robot/obj_file.h"
#include "handlers/robot/shapes.h"
#include "solvers/geometry/holes.h"
#include "solvers/geometry/sphere_cover.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

static bool refuse(Buffer *output, const MeshOrder *order, const char *reason) {
    buffer_free(output);
    buffer_printf(output, "the mesh '%s' %.300s", order->path, reason);
    return false;
}

/* Some exporters pad a binary STL file, which Assimp then takes for a text one. */
static size_t size_to_parse(const MeshOrder *order, const char *bytes, const char *format) {
    const size_t header_size = 84, facet_size = 50;
    uint32_t facets = 0;
    if (strcmp(format, "stl") != 0 || order->size < header_size)
        return order->size;
    memcpy(&facets, bytes + header_size - sizeof facets, sizeof facets);
    bool is_binary = (order->size - header_size) / facet_size == facets;
    return is_binary ? header_size + facets * facet_size : order->size;
}

/* As ROS does, it keeps a COLLADA file's unit and ignores which axis is up. */
static const struct aiScene *parse(const MeshOrder *order, const char *bytes, const char *format) {
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        bytes, (unsigned)size_to_parse(order, bytes, format),
        aiProcess_Triangulate | aiProcess_PreTransformVertices, format, options);
    aiReleasePropertyStore(options);
    return scene;
}

/* False if a corner is no finite point of a sensible size. */
static bool append_triangles(Buffer *triangles, const struct aiMesh *mesh, Vector3 scale) {
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        if (face->mNumIndices != 3)
            continue;
        Triangle triangle;
        for (size_t i = 0; i < 3; i++) {
            if (face->mIndices[i] >= mesh->mNumVertices)
                return false;
            struct aiVector3D v = mesh->mVertices[face->mIndices[i]];
            Vector3 corner = {v.x * scale.x, v.y * scale.y, v.z * scale.z};
            if (!(vector3_length(corner) <= SHAPE_SIZE_LIMIT))
                return false;
            triangle.corners[i] = float3_from(corner);
        }
        buffer_append(triangles, &triangle, sizeof triangle);
    }
    return true;
}

static const char *format_of(const char *path) {
    static const char *const extensions[] = {".stl", ".obj", ".dae"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (archive_path_has_extension(path, extensions[i]))
            return extensions[i] + 1;
    return NULL;
}

/* Assimp takes what there is of a text STL file, so one that was cut short would lose faces. */
static bool stl_is_cut_short(const MeshOrder *order, const char *bytes, const char *format) {
    const size_t tail = order->size < 1024 ? order->size : 1024;
    return strcmp(format, "stl") == 0 && memmem(bytes, tail, "outer loop", 10) &&
           !memmem(bytes + order->size - tail, tail, "endsolid", 8);
}

static bool read_triangles(const MeshOrder *order, const char *bytes, Buffer *triangles,
                           Buffer *output) {
    const char *format = format_of(order->path);
    if (!format)
        return refuse(output, order, "is not named .stl, .obj or .dae; convert it to one of them");
    if (order->size < 200 && memmem(bytes, order->size, "git-lfs", 7))
        return refuse(output, order, "is only a Git LFS pointer; run `git lfs pull`");
    if (stl_is_cut_short(order, bytes, format))
        return refuse(output, order, "is cut short: it does not end with `endsolid`");
    const struct aiScene *scene = order->size ? parse(order, bytes, format) : NULL;
    if (!scene)
        return refuse(output, order, "is damaged, or not in the format that its name says");
    bool sound = true;
    for (size_t i = 0; sound && i < scene->mNumMeshes; i++)
        sound = append_triangles(triangles, scene->mMeshes[i], order->scale);
    aiReleaseImport(scene);
    if (!sound)
        return refuse(output, order, "has a vertex that is not a number, or over 10 km out");
    if (triangles->failed)
        return refuse(output, order, "is too large for the memory");
    if (!triangles->size)
        return refuse(output, order, "has no triangles");
    if (strcmp(format, "obj") == 0 && !order->was_accepted &&
        obj_is_cut_short(bytes, order->size, (const Triangle *)triangles->data,
                         triangles->size / sizeof(Triangle)))
        return refuse(output, order,
                      "seems cut short: some of its vertices have no faces. If it is whole, delete "
                      "its loose vertices, or convert it to STL");
    return true;
}

/* Far more surface than any part of its size has. Covering it would take minutes. */
static bool is_tangled(const Triangle *triangles, size_t count, double size) {
    double area = 0;
    for (const Triangle *triangle = triangles; triangle < triangles + count; triangle++)
        area += vector3_length(triangle_normal(triangle)) / 2;
    return area > 40 * size * size;
}

static bool write_result(const MeshOrder *order, Buffer *triangles, Buffer *output) {
    const Triangle *first = (const Triangle *)triangles->data;
    size_t count = triangles->size / sizeof *first;
    BoundingBox bounds = triangles_bounds(first, count);
    MeshResult result = {MESH_RESULT_FORMAT, (uint32_t)count, 0,
                         (float)(2 * vector3_length(float3_widen(bounds.half)))};
    if (order->form == MESH_AS_TRIANGLES) {
        buffer_append(output, &result, sizeof result);
        buffer_append(output, first, triangles->size);
        return true;
    }
    if (is_tangled(first, count, result.size))
        return refuse(output, order, "is a tangle of overlapping faces; it may be damaged");
    triangles_close_holes(triangles, COVER_EXCESS / 2);
    SphereCover cover = {0};
    if (!triangles->failed)
        cover = sphere_cover((const Triangle *)triangles->data, triangles->size / sizeof *first);
    if (!cover.balls)
        return refuse(output, order, "is too large for the memory");
    result.count = (uint32_t)cover.count;
    result.excess = (float)cover.excess;
    buffer_append(output, &result, sizeof result);
    buffer_append(output, cover.balls, cover.count * sizeof(Ball));
    budget_free(cover.balls);
    return true;
}

bool mesh_import(const char *input, size_t size, Buffer *output) {
    size_t triangle_count = 0;
    bool good = true;
    for (const char *at = input; good && at < input + size;) {
        MeshOrder order;
        memcpy(&order, at, sizeof order);
        Buffer triangles = {0};
        good = read_triangles(&order, at + sizeof order, &triangles, output);
        triangle_count += triangles.size / sizeof(Triangle);
        if (good && triangle_count > MESH_MAX_TRIANGLES)
            good = refuse(output, &order, "takes the upload past 2,000,000 triangles; simplify it");
        good = good && write_result(&order, &triangles, output);
        buffer_free(&triangles);
        at += sizeof order + order.size;
    }
    return good;
}

SANDBOX_PARSER(mesh_import)
