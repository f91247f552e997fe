#include "solvers/geometry/skin.h"

#include "base/buffer.h"

enum {
    FEW_RAYS = 14,
    MANY_RAYS = 64
};

static const double golden_angle = 2.399963229728653;

/* Of a Fibonacci lattice on the sphere, from the bottom up. */
static Vector3 ray_direction(int ray, int count) {
    double z = (2 * ray + 1.0) / count - 1, across = sqrt(1 - z * z);
    double angle = golden_angle * ray + 0.3;
    return (Vector3){across * cos(angle), across * sin(angle), z};
}

/* Parity holds however the triangles face, and winding where parts overlap. */
static bool starts_inside(const Mesh *mesh, Vector3 point, Vector3 direction) {
    RayCrossings crossings = mesh_cast_ray(mesh, point, direction, SIZE_MAX);
    return crossings.count % 2 || crossings.winding;
}

bool mesh_contains(const Mesh *mesh, Vector3 point) {
    const BoundingBox *box = &mesh->nodes->box;
    Vector3 offset = vector3_abs(vector3_subtract(point, float3_widen(box->centre)));
    if (offset.x > box->half.x || offset.y > box->half.y || offset.z > box->half.z)
        return false;
    /* In a cell, the way up has the least in it, and mostly settles the question. */
    if (!starts_inside(mesh, point, (Vector3){0.0137, 0.0091, 1}))
        return false;
    for (int i = 0; i < MANY_RAYS; i++)
        if (!starts_inside(mesh, point, ray_direction(i * 27 % MANY_RAYS, MANY_RAYS)))
            return false;
    return true;
}

double mesh_inward_share(const Mesh *mesh, Vector3 point) {
    double inward = 0;
    for (int i = 0; i < MANY_RAYS; i++)
        inward += starts_inside(mesh, point, ray_direction(i, MANY_RAYS));
    return inward / MANY_RAYS;
}

bool mesh_encloses(const Mesh *mesh, Vector3 point, int leaks) {
    /* The stride puts the first few rays far apart. */
    for (int i = 0; i < FEW_RAYS && leaks >= 0; i++)
        leaks -= !mesh_cast_ray(mesh, point, ray_direction(i * 5 % FEW_RAYS, FEW_RAYS), 1).count;
    return leaks >= 0;
}

double triangle_halve(const Vector3 corners[3], Vector3 halves[2][3]) {
    size_t apex = 0;
    double longest = 0;
    for (size_t i = 0; i < 3; i++) {
        double edge = vector3_distance(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        apex = edge > longest ? i : apex;
        longest = edge > longest ? edge : longest;
    }
    Vector3 from = corners[(apex + 1) % 3], to = corners[(apex + 2) % 3];
    halves[0][0] = halves[1][0] = corners[apex];
    halves[0][1] = from;
    halves[0][2] = halves[1][1] = vector3_scale(vector3_add(from, to), 0.5);
    halves[1][2] = to;
    return longest;
}

typedef struct {
    const Mesh *mesh;
    double longest_edge; /* of a piece that is judged by its middle */
    Vector3 lift;        /* a short way along the triangle's normal */
    Buffer exposed;      /* an array of Triangle */
} Peeling;

/* Appends the piece's exposed parts, and returns whether that is all of it. */
static bool peel(Peeling *peeling, const Vector3 corners[3]) {
    Vector3 halves[2][3];
    size_t size_before = peeling->exposed.size;
    if (triangle_halve(corners, halves) > peeling->longest_edge) {
        bool first = peel(peeling, halves[0]), second = peel(peeling, halves[1]);
        if (!first || !second)
            return false;
        peeling->exposed.size = size_before;
    } else {
        Vector3 middle =
            vector3_scale(vector3_add(corners[0], vector3_add(corners[1], corners[2])), 1.0 / 3);
        if (mesh_encloses(peeling->mesh, vector3_add(middle, peeling->lift), 0) &&
            mesh_encloses(peeling->mesh, vector3_subtract(middle, peeling->lift), 0))
            return false;
    }
    Triangle whole = {{float3_from(corners[0]), float3_from(corners[1]), float3_from(corners[2])}};
    buffer_append(&peeling->exposed, &whole, sizeof whole);
    return true;
}

const Mesh *mesh_skin(Arena *arena, const Mesh *mesh, double detail) {
    double size = 2 * vector3_length(float3_widen(mesh->nodes->box.half));
    Peeling peeling = {.mesh = mesh, .longest_edge = fmax(4 * detail, size / 30)};
    for (size_t i = 0; i < mesh->count; i++) {
        const Float3 *given = mesh->triangles[i].corners;
        Vector3 corners[3] = {float3_widen(given[0]), float3_widen(given[1]),
                              float3_widen(given[2])};
        Vector3 normal = triangle_normal(&mesh->triangles[i]);
        peeling.lift = vector3_scale(normal, detail / 4 / (vector3_length(normal) + 1e-100));
        peel(&peeling, corners);
    }
    size_t count = peeling.exposed.size / sizeof(Triangle);
    const Mesh *skin =
        count ? mesh_create(arena, (const Triangle *)peeling.exposed.data, count) : mesh;
    skin = peeling.exposed.failed ? NULL : skin;
    buffer_free(&peeling.exposed);
    return skin;
}
