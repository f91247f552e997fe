/* The links and joints of a URDF file, as a tree. Values stay text here, so that a fault in a part
 * of the robot that is not used does no harm. All memory is the call's. */
#pragma once

#include "handlers/requests/call.h"

#define URDF_SIZE_LIMIT (16 * MIB)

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
    URDF_MIMIC,
    URDF_MULTIPLIER,
    URDF_OFFSET,
    URDF_VALUE_COUNT
} UrdfValue;

typedef struct UrdfLink UrdfLink;

typedef struct {
    const char *values[URDF_VALUE_COUNT]; /* NULL where absent; the first four never are */
    size_t line;
    bool has_limit;
    UrdfLink *parent, *child;
} UrdfJoint;

struct UrdfLink {
    const char *name;
    UrdfJoint *joint; /* from its parent; NULL for a root */
    size_t depth;     /* joints between it and its root */
    const UrdfLink *root;
    size_t index;
    bool has_children;
};

typedef struct {
    UrdfLink *links; /* by name */
    UrdfJoint *joints;
    UrdfLink **downwards; /* each after its parent */
    size_t link_count, joint_count;
} UrdfTree;

/* Reads the call's body. False with a problem. */
bool urdf_tree_read(Call *call, UrdfTree *tree);

/* NULL if there is none. */
UrdfLink *urdf_find_link(const UrdfTree *tree, const char *name);
const UrdfJoint *urdf_find_joint(const UrdfTree *tree, const char *name);

/* Records a 422 about a joint, with its line. Always false. */
bool urdf_joint_fail(Call *call, const UrdfJoint *joint, const char *format, ...) PRINTF_LIKE(3, 4);

/* False, with a problem, if any of the joint's values still holds a xacro expression. */
bool urdf_check_expanded(Call *call, const UrdfJoint *joint);

/* Fills the lists from the XML alone, in the file's order. */
bool urdf_parse_xml(Call *call, UrdfTree *tree);
