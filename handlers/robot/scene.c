#include "handlers/robot/scene.h"

#include "base/budget.h"
#include "handlers/operations.h"
#include "handlers/requests/json_reader.h"
#include "handlers/resources/resource.h"
#include "handlers/robot/mesh_files.h"
#include "handlers/robot/package.h"
#include "handlers/robot/pose.h"
#include "handlers/robot/shapes.h"
#include "solvers/geometry/skin.h"

enum {
    MAX_OBJECTS = 10000,
    DRAWN_TRIANGLES = 20000 /* in all; further meshes are given by their bounds alone */
};

typedef struct {
    Scene scene;
    Arena arena;
} StoredScene;

typedef struct {
    Call *call;
    Arena *arena;
    const Archive *archive; /* NULL if it came without one */
    const char *path;       /* of scene.json in it */
    MeshFiles meshes;
} SceneReader;

static Vector3 read_scale(Field field) {
    double scale[3] = {1, 1, 1};
    if (json_is_array(field.json))
        field_numbers(field, scale, 3, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
    else
        scale[0] = scale[1] = scale[2] =
            field_number_or(field, 1, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
    if (scale[0] * scale[1] * scale[2] == 0)
        field_fail(field, "is zero, which would leave nothing of the mesh");
    return (Vector3){scale[0], scale[1], scale[2]};
}

/* Asks for the object's mesh, if it has one. */
static MeshFile *want_mesh(SceneReader *reader, Field object) {
    Field name = field_at(&object, "mesh");
    if (!reader->archive || !field_given(name))
        return NULL;
    const char *path = archive_resolve(reader->call, reader->path, field_text(name));
    const ArchiveFile *file = path ? archive_find(reader->archive, path) : NULL;
    if (file)
        return mesh_files_add(&reader->meshes, file, read_scale(field_at(&object, "scale")));
    field_fail(name, "'%.200s' is not in the archive, beside %.200s", field_text(name),
               reader->path);
    return NULL;
}

static const char *keep_name(SceneReader *reader, const char *name) {
    if (reader->arena == &reader->call->arena)
        return name;
    char *copy = arena_alloc(reader->arena, strlen(name) + 1);
    if (!copy)
        call_out_of_memory(reader->call);
    return copy ? memcpy(copy, name, strlen(name) + 1) : "";
}

static void warn_if_round_the_robot(Call *call, const char *name, const Shape *mesh) {
    const Vector3 above_base = {0, 0, 0.2};
    Frame back = frame_inverse(&mesh->pose);
    if (mesh_contains(mesh->mesh, frame_point(&back, above_base)))
        call_warn(call,
                  "the robot stands inside '%.80s', which is closed and so solid; if it is a room, "
                  "give it \"hollow\": true",
                  name);
}

static void add_object(SceneReader *reader, Field object, Scene *scene) {
    Shape shape = shape_read(object, reader->archive != NULL);
    MeshFile *file = want_mesh(reader, object);
    if (file && !file->mesh)
        file->mesh = mesh_create(reader->arena, file->items, file->count);
    if (file && !file->mesh)
        call_out_of_memory(reader->call);
    shape.mesh = file ? file->mesh : NULL;
    const char *name = keep_name(reader, shape_name(object));
    bool hollow = file && field_bool_or(field_at(&object, "hollow"), false);
    if (!call_ok(reader->call))
        return;
    Solid *solid = scene_add(scene, name, &shape);
    solid->filled &= !hollow;
    if (solid->filled)
        warn_if_round_the_robot(reader->call, name, &shape);
}

static bool read_scene(SceneReader *reader, const Field *document, Scene *scene) {
    Call *call = reader->call;
    Field objects = field_at(document, "objects");
    size_t count = field_array(objects, 0, MAX_OBJECTS);
    if (!call_ok(call) || !scene_init(scene, reader->arena, count))
        return call_out_of_memory(call);
    scene->floor =
        field_number_or(field_at(document, "floor"), -INFINITY, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
    if (reader->archive && mesh_files_init(&reader->meshes, call, MESH_AS_TRIANGLES, count)) {
        for (size_t i = 0; i < count && call_ok(call); i++)
            want_mesh(reader, field_item(&objects, i));
        mesh_files_load(&reader->meshes);
    }
    for (size_t i = 0; i < count && call_ok(call); i++)
        add_object(reader, field_item(&objects, i), scene);
    return call_ok(call);
}

const Scene *scene_of(Field field) {
    Call *call = field.call;
    if (json_is_string(field.json))
        return call_resource(field, &scene_type, NULL);
    if (!json_is_object(field.json))
        field_fail(field, "must be a stored scene's name, or {\"objects\": [...]}");
    Scene *scene = call_alloc(call, 1, sizeof *scene);
    SceneReader reader = {.call = call, .arena = &call->arena};
    return scene && field_object(field, "objects floor") && read_scene(&reader, &field, scene)
               ? scene
               : NULL;
}

static const ArchiveFile *find_document(Call *call, const Archive *archive) {
    const ArchiveFile *found = NULL;
    size_t count = 0;
    for (const ArchiveFile *file = archive->files; file < archive->files + archive->count; file++) {
        if (archive->count == 1 || path_ends_with(file->path, "scene.json")) {
            found = file;
            count++;
        }
    }
    if (count != 1)
        call_fail(call, STATUS_INVALID, "the archive needs one scene.json, and has %zu", count);
    else if (found->size > JSON_BODY_LIMIT)
        call_fail(call, STATUS_TOO_LARGE, "scene.json may hold %zu MiB", JSON_BODY_LIMIT / MIB);
    return call_ok(call) ? found : NULL;
}

static bool read_archive(Call *call, StoredScene *stored) {
    Archive archive;
    call_fields(call, "");
    const ArchiveFile *file = archive_read(call, &archive) ? find_document(call, &archive) : NULL;
    if (!file)
        return false;
    json_error_t error;
    size_t mark = strncmp(file->data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    Field document = {.call = call,
                      .json = json_read(file->data + mark, file->size - mark, &error)};
    if (!document.json)
        return call_fail(call, STATUS_INVALID, "%.200s is not JSON: %s at line %d", file->path,
                         error.text, error.line);
    SceneReader reader = {call, &stored->arena, &archive, .path = file->path};
    return field_object(document, "objects floor") &&
           read_scene(&reader, &document, &stored->scene);
}

static void destroy_scene(void *value) {
    StoredScene *stored = value;
    if (stored)
        arena_free(&stored->arena);
    budget_free(stored);
}

static void *load_scene(Call *call) {
    StoredScene *stored = budget_calloc(1, sizeof *stored);
    if (!stored) {
        call_out_of_memory(call);
        return NULL;
    }
    stored->arena.limit = CALL_MEMORY_LIMIT;
    SceneReader reader = {.call = call, .arena = &stored->arena};
    if (call->body_type == BODY_ARCHIVE
            ? read_archive(call, stored)
            : read_scene(&reader, call_fields(call, "objects floor"), &stored->scene))
        return stored;
    destroy_scene(stored);
    return NULL;
}

static size_t size_scene(const void *value) {
    return sizeof(StoredScene) + ((const StoredScene *)value)->arena.used;
}

static void write_mesh(Buffer *out, const Mesh *mesh, size_t *triangles_left) {
    write_object(out, "bounds");
    vector_write(out, "centre", float3_widen(mesh->nodes->box.centre));
    vector_write(out, "size", vector3_scale(float3_widen(mesh->nodes->box.half), 2));
    write_object_end(out);
    if (mesh->count > *triangles_left)
        return;
    *triangles_left -= mesh->count;
    write_array(out, "triangles");
    for (size_t i = 0; i < mesh->count; i++) {
        float corners[9];
        memcpy(corners, &mesh->triangles[i], sizeof corners);
        write_floats(out, NULL, corners, COUNT_OF(corners));
    }
    write_array_end(out);
}

static void describe_scene(const void *value, Buffer *out) {
    const Scene *scene = value;
    size_t triangles_left = DRAWN_TRIANGLES;
    write_number(out, "floor", scene->floor);
    write_array(out, "objects");
    for (const SceneObject *object = scene->objects; object < scene->objects + scene->count;
         object++) {
        Shape shape = object->solid.shape;
        shape.pose = object->pose;
        write_object(out, NULL);
        write_text(out, "name", object->solid.name);
        shape_write(out, &shape);
        if (shape.kind == SHAPE_MESH) {
            write_bool(out, "hollow", !object->solid.filled);
            write_mesh(out, shape.mesh, &triangles_left);
        }
        write_object_end(out);
    }
    write_array_end(out);
}

const ResourceType scene_type = {.collection = "scenes",
                                 .noun = "scene",
                                 .bodies = BODY_JSON | BODY_ARCHIVE,
                                 .load = load_scene,
                                 .destroy = destroy_scene,
                                 .size = size_scene,
                                 .describe = describe_scene};
