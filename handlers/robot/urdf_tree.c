#include "handlers/robot/urdf_tree.h"

#include <stdlib.h>
#include <string.h>

static int compare_links(const void *a, const void *b) {
    return strcmp(((const UrdfLink *)a)->name, ((const UrdfLink *)b)->name);
}

static int compare_joints(const void *a, const void *b) {
    return strcmp(((const UrdfElement *)a)->values[URDF_NAME],
                  ((const UrdfElement *)b)->values[URDF_NAME]);
}

UrdfLink *urdf_find_link(const UrdfTree *tree, const char *name) {
    UrdfLink key = {.name = name};
    return bsearch(&key, tree->links, tree->link_count, sizeof key, compare_links);
}

const UrdfElement *urdf_find_joint(const UrdfTree *tree, const char *name) {
    UrdfElement key = {.values[URDF_NAME] = name};
    return bsearch(&key, tree->joints, tree->joint_count, sizeof key, compare_joints);
}

static bool sort_by_name(Call *call, UrdfTree *tree) {
    qsort(tree->links, tree->link_count, sizeof *tree->links, compare_links);
    qsort(tree->joints, tree->joint_count, sizeof *tree->joints, compare_joints);
    for (size_t i = 1; i < tree->link_count; i++)
        if (compare_links(&tree->links[i - 1], &tree->links[i]) == 0)
            return call_fail(call, STATUS_INVALID, "two links are named '%.80s'; rename one",
                             tree->links[i].name);
    for (size_t i = 1; i < tree->joint_count; i++)
        if (compare_joints(&tree->joints[i - 1], &tree->joints[i]) == 0)
            return urdf_fail(call, &tree->joints[i], "is on line %zu as well; rename one",
                             tree->joints[i - 1].line);
    return true;
}

/* A macro that was never expanded is the likely cause of a missing link or joint. */
static void blame_xacro(Call *call, const UrdfTree *tree) {
    if (tree->stray.xacro)
        call_fail(call, STATUS_INVALID, "line %zu: <%.40s> %s", tree->stray.line, tree->stray.xacro,
                  urdf_xacro_advice);
}

static bool connect_joint(Call *call, const UrdfTree *tree, UrdfElement *joint) {
    joint->parent = urdf_find_link(tree, joint->values[URDF_PARENT]);
    joint->child = urdf_find_link(tree, joint->values[URDF_CHILD]);
    if (!joint->parent || !joint->child) {
        const char *name = joint->values[joint->parent ? URDF_CHILD : URDF_PARENT];
        urdf_check_expanded(call, joint);
        blame_xacro(call, tree);
        return urdf_fail(call, joint,
                         "names the unknown link '%.80s'; correct the name or add that <link>",
                         name);
    }
    if (joint->child->joint)
        return urdf_fail(call, joint,
                         "closes a loop: link '%.80s' is also the child of joint '%.80s'. "
                         "URDF holds only trees, so remove one of the two",
                         joint->child->name, joint->child->joint->values[URDF_NAME]);
    joint->child->joint = joint;
    joint->parent->has_children = true;
    return true;
}

/* Climbs from each link to one that is placed, then places those between on the way down. The climb
 * is noted at the free end of `downwards`, and only a loop can overfill that. */
static bool order_downwards(Call *call, UrdfTree *tree) {
    size_t placed = 0, count = tree->link_count;
    for (size_t i = 0; i < count; i++) {
        size_t top = count;
        UrdfLink *link = &tree->links[i];
        for (; link && !link->root; link = link->joint ? link->joint->parent : NULL) {
            if (top == placed && link->joint)
                return urdf_fail(call, link->joint,
                                 "is part of a loop: link '%.80s' is its own ancestor. URDF "
                                 "holds only trees, so remove a joint of the loop",
                                 link->name);
            tree->downwards[--top] = link;
        }
        for (; top < count; top++) {
            link = tree->downwards[top];
            link->root = link->joint ? link->joint->parent->root : link;
            link->depth = link->joint ? link->joint->parent->depth + 1 : 0;
            link->index = placed;
            tree->downwards[placed++] = link;
        }
    }
    return true;
}

bool urdf_tree_read(Call *call, const ArchiveFile *file, UrdfTree *tree) {
    if (!urdf_parse_xml(call, file, tree) || !sort_by_name(call, tree))
        return false;
    if (!tree->joint_count) {
        blame_xacro(call, tree);
        return call_fail(call, STATUS_INVALID, "<robot> holds no <joint>; a robot needs one");
    }
    for (size_t i = 0; i < tree->joint_count; i++)
        if (!connect_joint(call, tree, &tree->joints[i]))
            return false;
    if (tree->stray.xacro)
        call_warn(call, "line %zu: <%.40s> is unexpanded xacro, and whatever it adds is left out",
                  tree->stray.line, tree->stray.xacro);
    tree->downwards = call_alloc(call, tree->link_count, sizeof(UrdfLink *));
    return tree->downwards && order_downwards(call, tree);
}
