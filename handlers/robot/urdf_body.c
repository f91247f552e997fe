/* The collision shapes of a URDF tree's links, as parts that ride on the chain. */
#include "handlers/robot/mesh_files.h"
#include "handlers/robot/shapes.h"
#include "handlers/robot/urdf.h"

enum {
    MAX_COLLISIONS = 20000
};

static const char left_out[] = "the robot has no complete body";

typedef struct {
    Call *call;
    const Package *package;
    RobotDraft *draft;
    MeshFiles meshes;
    const char *names[BODY_MAX_PARTS]; /* by which the URDF first asked for each of them */
    const UrdfElement *first_meshless;
} BodyReader;

/* A <collision> once it is read: a shape, or a mesh at the shape's pose. */
typedef struct {
    bool is_read;
    Shape shape;
    const MeshFile *mesh;
} Piece;

/* A bare URDF loads whatever its body is like; an archive is sent for the sake of the body. */
static void forgive_if_bare(BodyReader *reader) {
    if (!reader->package->is_archive)
        reader->draft->lacks_parts |= robot_forgive(reader->call, left_out);
}

/* Places whichever of the joint's links is not yet placed by the other. */
static void place_across(Call *call, const UrdfElement *joint, LinkPlace *places) {
    LinkPlace *parent = &places[joint->parent->index], *child = &places[joint->child->index];
    if (parent->is_known == child->is_known)
        return;
    Frame step = urdf_at_rest(call, joint), back = frame_inverse(&step);
    if (robot_forgive(call, "the links beyond it are left out"))
        return;
    if (parent->is_known)
        *child = (LinkPlace){true, parent->segment, frame_compose(&parent->pose, &step)};
    else
        *parent = (LinkPlace){true, child->segment, frame_compose(&child->pose, &back)};
}

static void place_off_chain(Call *call, const UrdfTree *tree, LinkPlace *places) {
    for (size_t i = tree->link_count; i--;)
        if (places[i].is_known && tree->downwards[i]->joint)
            place_across(call, tree->downwards[i]->joint, places);
    for (size_t i = 0; i < tree->link_count; i++)
        if (!places[i].is_known && tree->downwards[i]->joint)
            place_across(call, tree->downwards[i]->joint, places);
}

static bool names_other_package(const char *a, const char *b) {
    static const char scheme[] = "package://";
    size_t start = strlen(scheme);
    return strncmp(a, scheme, start) == 0 && strncmp(b, scheme, start) == 0 &&
           strncmp(a, b, start + strcspn(a + start, "/") + 1) != 0;
}

static const MeshFile *want_mesh(BodyReader *reader, const UrdfElement *collision) {
    const char *name = collision->values[URDF_MESH];
    double scale[3] = {1, 1, 1};
    urdf_numbers(reader->call, collision, URDF_SCALE, "mesh scale", scale, 3);
    if (scale[0] * scale[1] * scale[2] == 0)
        urdf_fail(reader->call, collision, "has a mesh scale of zero, which would flatten it");
    const ArchiveFile *file = package_find(reader->package, name);
    /* Two packages may each have a base.stl, and one must not stand in for the other. */
    for (size_t i = 0; file && i < reader->meshes.count; i++)
        if (reader->meshes.files[i].file == file && names_other_package(reader->names[i], name))
            file = NULL;
    if (!file) {
        urdf_fail(reader->call, collision, "needs the mesh '%.300s', which is not in the archive",
                  name);
        return NULL;
    }
    MeshFile *mesh = mesh_files_add(&reader->meshes, file, (Vector3){scale[0], scale[1], scale[2]});
    if (mesh)
        reader->names[mesh - reader->meshes.files] = name;
    return mesh;
}

static Piece read_piece(BodyReader *reader, const UrdfElement *collision) {
    Call *call = reader->call;
    const char *const *values = collision->values;
    if (values[URDF_MESH] && !reader->package->is_archive) {
        reader->first_meshless = reader->first_meshless ? reader->first_meshless : collision;
        return (Piece){0};
    }
    urdf_check_expanded(call, collision);
    Piece piece = {.shape = {.kind = SHAPE_MESH, .pose = urdf_origin(call, collision)}};
    double size[3] = {0};
    if (values[URDF_MESH]) {
        piece.mesh = want_mesh(reader, collision);
    } else if (values[URDF_BOX]) {
        urdf_numbers(call, collision, URDF_BOX, "box size", size, 3);
        piece.shape.kind = SHAPE_BOX;
        piece.shape.half = (Vector3){size[0] / 2, size[1] / 2, size[2] / 2};
    } else if (values[URDF_SPHERE]) {
        urdf_numbers(call, collision, URDF_SPHERE, "sphere radius", size, 1);
        piece.shape.kind = SHAPE_SPHERE;
        piece.shape.half = (Vector3){size[0], size[0], size[0]};
    } else if (values[URDF_RADIUS] && values[URDF_LENGTH]) {
        urdf_numbers(call, collision, URDF_RADIUS, "cylinder radius", &size[0], 1);
        urdf_numbers(call, collision, URDF_LENGTH, "cylinder length", &size[1], 1);
        piece.shape.kind = SHAPE_CYLINDER;
        piece.shape.half = (Vector3){size[0], size[0], size[1] / 2};
    } else {
        urdf_fail(call, collision,
                  "has a <collision> with no complete box, cylinder, sphere or mesh");
    }
    if (fmin(size[0], fmin(size[1], size[2])) < 0)
        urdf_fail(call, collision, "has a collision shape of negative size");
    piece.is_read = call_ok(call);
    return piece;
}

static void append_ball(Buffer *balls, Vector3 centre, double radius) {
    Ball ball = {float3_from(centre), (float)radius};
    buffer_append(balls, &ball, sizeof ball);
}

/* A link's spheres and meshes make one tree of balls; each other shape is a part by itself. */
static void add_link(BodyReader *reader, const LinkMount *mount, const Piece *pieces,
                     size_t count) {
    Buffer balls = {0};
    double excess = 0;
    for (const Piece *piece = pieces;
         piece < pieces + count && balls.size <= ROBOT_MAX_BALLS * sizeof(Ball); piece++) {
        const Shape *shape = &piece->shape;
        if (piece->is_read && piece->mesh) {
            const Ball *cover = piece->mesh->items;
            for (size_t i = 0; i < piece->mesh->count; i++)
                append_ball(&balls, frame_point(&shape->pose, float3_widen(cover[i].centre)),
                            cover[i].radius);
            excess = fmax(excess, piece->mesh->excess);
        } else if (piece->is_read && shape->kind == SHAPE_SPHERE) {
            append_ball(&balls, shape->pose.origin, shape->half.x);
        } else if (piece->is_read) {
            robot_add_shape(reader->draft, mount, shape);
        }
    }
    if (balls.failed)
        call_out_of_memory(reader->call);
    robot_add_balls(reader->draft, mount, (Ball *)balls.data, balls.size / sizeof(Ball), excess);
    buffer_free(&balls);
}

static void warn_of_gaps(BodyReader *reader, const UrdfTree *tree, const LinkPlace *places) {
    const UrdfElement *meshless = reader->first_meshless;
    reader->draft->lacks_parts |= meshless != NULL;
    if (meshless)
        call_warn(reader->call,
                  "link '%.80s' is the first whose collision mesh a bare URDF lacks, so %s; upload "
                  "an archive with the meshes to have its geometry checked",
                  meshless->values[URDF_NAME], left_out);
    Buffer list = {0};
    for (size_t i = 0; !meshless && i < tree->link_count; i++) {
        const UrdfLink *link = tree->downwards[i];
        if (places[i].is_known && link->has_visual && !link->has_collision && list.size < 400)
            buffer_printf(&list, "%s'%.60s'", list.size ? ", " : "", link->name);
    }
    if (list.size)
        call_warn(reader->call,
                  "links with a <visual> but no <collision> are not checked, such as %s",
                  list.data);
    buffer_free(&list);
}

bool urdf_read_body(const Package *package, const UrdfTree *tree, LinkPlace *places,
                    RobotDraft *draft) {
    Call *call = draft->call;
    BodyReader reader = {call, package, .draft = draft};
    size_t count = tree->collision_count;
    if (count > MAX_COLLISIONS) {
        call_fail(call, STATUS_INVALID, "a URDF file may have %d <collision> elements, not %zu",
                  MAX_COLLISIONS, count);
        forgive_if_bare(&reader);
        return call_ok(call);
    }
    Piece *pieces = call_alloc(call, count, sizeof *pieces);
    if (!count || !mesh_files_init(&reader.meshes, call, MESH_AS_BALLS, BODY_MAX_PARTS))
        return call_ok(call);
    place_off_chain(call, tree, places);
    const UrdfLink *root = urdf_find_link(tree, draft->point_names[0])->root;
    for (size_t i = 0; i < count && call_ok(call); i++) {
        const UrdfLink *link = urdf_find_link(tree, tree->collisions[i].values[URDF_NAME]);
        if (places[link->index].is_known)
            pieces[i] = read_piece(&reader, &tree->collisions[i]);
        else
            draft->lacks_parts |= link->root == root;
        forgive_if_bare(&reader);
    }
    mesh_files_load(&reader.meshes);

    for (size_t first = 0, end = 0; first < count && call_ok(call); first = end) {
        const char *name = tree->collisions[first].values[URDF_NAME];
        while (end < count && tree->collisions[end].values[URDF_NAME] == name)
            end++;
        const LinkPlace *place = &places[urdf_find_link(tree, name)->index];
        add_link(&reader, &(LinkMount){name, place->segment, place->pose}, pieces + first,
                 end - first);
        forgive_if_bare(&reader);
    }
    warn_of_gaps(&reader, tree, places);
    return call_ok(call);
}
