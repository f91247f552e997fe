/* The links and joints of a URDF file, as a tree. Values stay text here, so that a fault in a part
 * of the robot that is not used does no harm. All memory is the call's. */
#pragma once

#include "handlers/archive/archive.h"
#include "solvers/robot/chain.h"

typedef enum {
    URDF_NAME,
    URDF_TYPE,
    URDF_PARENT,
    URDF_CHILD,
    URDF_XYZ,
    URDF_RPY,
    URDF_QUATERNION,
    URDF_AXIS,
    URDF_LOWER,
    URDF_UPPER,
    URDF_VELOCITY,
    URDF_SOFT_LOWER,
    URDF_SOFT_UPPER,
    URDF_MIMIC,
    URDF_MULTIPLIER,
    URDF_OFFSET,
    URDF_BOX,
    URDF_SPHERE,
    URDF_RADIUS,
    URDF_LENGTH,
    URDF_MESH,
    URDF_SCALE,
    URDF_VALUE_COUNT
} UrdfValue;

typedef struct UrdfLink UrdfLink;

/* A <joint>; or a <collision>, which has its link's name and no type. */
typedef struct {
    const char *values[URDF_VALUE_COUNT]; /* NULL where absent; a joint has the first four */
    const char *xacro;                    /* a tag in it that was never expanded, or NULL */
    size_t line;
    bool is_collision, has_limit;
    UrdfLink *parent, *child; /* of a joint */
} UrdfElement;

struct UrdfLink {
    const char *name;
    UrdfElement *joint; /* from its parent; NULL for a root */
    size_t depth;       /* joints between it and its root */
    const UrdfLink *root;
    size_t index; /* in `downwards` */
    bool has_children, has_visual, has_collision;
};

typedef struct {
    UrdfLink *links;      /* by name */
    UrdfElement *joints;  /* by name */
    UrdfLink **downwards; /* each after its parent */
    UrdfElement *collisions;
    size_t link_count, joint_count, collision_count;
    UrdfElement stray; /* its `xacro` is the first such tag beside the joints or in a link */
} UrdfTree;

extern const char urdf_xacro_advice[];

/* False with a problem. */
bool urdf_tree_read(Call *call, const ArchiveFile *file, UrdfTree *tree);

/* Fills the lists from the XML alone, in the file's order. */
bool urdf_parse_xml(Call *call, const ArchiveFile *file, UrdfTree *tree);

/* NULL if there is none. */
UrdfLink *urdf_find_link(const UrdfTree *tree, const char *name);
const UrdfElement *urdf_find_joint(const UrdfTree *tree, const char *name);

/* The links that the upload's `base` and `tip` name, or else the only ones that they could. */
bool urdf_choose_ends(const Field *upload, const UrdfTree *tree, const UrdfLink **base,
                      const UrdfLink **tip);

/* For each link by index, whether it could be the tip. NULL with a problem. */
const bool *urdf_possible_tips(Call *call, const UrdfTree *tree, const UrdfLink *base);

/* Records a 422 about an element, with its line. Always false. */
bool urdf_fail(Call *call, const UrdfElement *element, const char *format, ...) PRINTF_LIKE(3, 4);

/* False, with a problem, if the element still holds any xacro. */
bool urdf_check_expanded(Call *call, const UrdfElement *element);

static inline bool urdf_is_type(const UrdfElement *joint, const char *type) {
    return strcmp(joint->values[URDF_TYPE], type) == 0;
}

/* Leaves `numbers` as they are if the value is absent. */
void urdf_numbers(Call *call, const UrdfElement *element, UrdfValue value, const char *what,
                  double *numbers, size_t count);

/* For a value that the robot can do without: `fallback` unless it is a number. */
double urdf_number_or(const UrdfElement *element, UrdfValue value, double fallback);

Frame urdf_origin(Call *call, const UrdfElement *element);
Vector3 urdf_direction(Call *call, const UrdfElement *joint);

/* The child's frame in the parent's, with the joint at zero or at the limit nearest to it. */
Frame urdf_at_rest(Call *call, const UrdfElement *joint);
