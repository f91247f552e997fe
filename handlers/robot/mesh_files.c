#include "handlers/robot/mesh_files.h"

#include "handlers/archive/sandbox.h"
#include "handlers/robot/mesh_import.h"

static const SandboxLimits limits = {.memory = GIB, .cpu_seconds = 60};
static const double loose_fit = 0.005, giant = 30, speck = 0.001; /* m */

bool mesh_files_init(MeshFiles *meshes, Call *call, MeshForm form, size_t capacity) {
    *meshes = (MeshFiles){call, form, call_alloc(call, capacity, sizeof(MeshFile)), 0, capacity};
    return call_ok(call);
}

MeshFile *mesh_files_add(MeshFiles *meshes, const ArchiveFile *file, Vector3 scale) {
    for (MeshFile *mesh = meshes->files; mesh < meshes->files + meshes->count; mesh++)
        if (mesh->file == file && vector3_distance(mesh->scale, scale) == 0)
            return mesh;
    if (meshes->count == meshes->capacity)
        call_fail(meshes->call, STATUS_INVALID, "an upload may use %zu meshes", meshes->capacity);
    if (!call_ok(meshes->call))
        return NULL;
    meshes->files[meshes->count] = (MeshFile){.file = file, .scale = scale};
    return &meshes->files[meshes->count++];
}

static void warn_of_result(const MeshFiles *meshes, const MeshFile *mesh,
                           const MeshResult *result) {
    if (result->size > giant)
        call_warn(meshes->call,
                  "the mesh '%.200s' is %.0f m across; if it is in millimetres, scale it by 0.001",
                  mesh->file->path, result->size);
    else if (result->size < speck)
        call_warn(meshes->call, "the mesh '%.200s' is only %.2g mm across; check its scale",
                  mesh->file->path, 1000 * result->size);
    else if (result->excess > loose_fit)
        call_warn(meshes->call,
                  "the mesh '%.200s' is so intricate that it counts as %.0f mm thicker",
                  mesh->file->path, 1000 * result->excess);
}

static bool are_finite(const void *items, size_t size) {
    const float *numbers = items;
    for (size_t i = 0; i < size / sizeof *numbers; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}

/* False if `derived` is not a whole set of results. */
static bool take_results(MeshFiles *meshes) {
    const char *at = buffer_text(&meshes->call->derived), *end = at + meshes->call->derived.size;
    size_t item_size = meshes->form == MESH_AS_BALLS ? sizeof(Ball) : sizeof(Triangle);
    for (MeshFile *mesh = meshes->files; mesh < meshes->files + meshes->count; mesh++) {
        MeshResult result;
        if ((size_t)(end - at) < sizeof result)
            return false;
        memcpy(&result, at, sizeof result);
        at += sizeof result;
        size_t size = result.count * item_size;
        if (result.format != MESH_RESULT_FORMAT || !size || size > (size_t)(end - at) ||
            !are_finite(at, size))
            return false;
        *mesh = (MeshFile){mesh->file, mesh->scale, at, result.count, result.excess, NULL};
        at += size;
        warn_of_result(meshes, mesh, &result);
    }
    return at == end;
}

bool mesh_files_load(MeshFiles *meshes) {
    Call *call = meshes->call;
    if (!call_ok(call) || !meshes->count || take_results(meshes))
        return call_ok(call);
    Buffer input = {0};
    for (const MeshFile *mesh = meshes->files; mesh < meshes->files + meshes->count; mesh++) {
        MeshOrder order = {.scale = mesh->scale,
                           .size = mesh->file->size,
                           .form = meshes->form,
                           .was_accepted = call->caller.reloads};
        size_t length = strlen(mesh->file->path);
        COPY_TEXT(order.path,
                  mesh->file->path +
                      (length < sizeof order.path ? 0 : length + 1 - sizeof order.path));
        buffer_append(&input, &order, sizeof order);
        buffer_append(&input, mesh->file->data, mesh->file->size);
    }
    buffer_free(&call->derived);
    if (input.failed)
        call_out_of_memory(call);
    else if (sandbox_run(call, "mesh_import", "a mesh", &input, limits, &call->derived) &&
             !take_results(meshes))
        call_fail(call, STATUS_INVALID, "a mesh could not be read");
    buffer_free(&input);
    return call_ok(call);
}
