/* A robot from the way between two links of a URDF tree. */
#include "handlers/robot/urdf.h"

#include "handlers/robot/srdf.h"
#include "handlers/robot/urdf_joints.h"

typedef struct {
    Call *call;
    const UrdfTree *tree;
    RobotDraft *draft; /* the walk adds to its `body_chain` */
    UrdfJoints joints;
    LinkPlace *places;
    bool has_all_joints; /* any other joint is then crossed at rest */
} UrdfBuilder;

/* A mimic joint off the chain that moves collision shapes, as that of a parallelogram's rod does.
 */
typedef struct {
    const UrdfElement *joint;
    size_t segment; /* of the arm's chain, from which its branch leaves */
} Follower;

static void add_motion(UrdfBuilder *builder, const UrdfElement *joint, double sign) {
    Chain *chain = builder->draft->body_chain;
    double rate = sign, offset = 0;
    Vector3 direction = urdf_direction(builder->call, joint);
    const UrdfElement *driver = urdf_find_driver(&builder->joints, joint, &rate, &offset);
    if (!driver)
        return;
    if (urdf_is_type(driver, "fixed"))
        urdf_fail(builder->call, joint, "mimics the fixed joint '%.80s'; make it fixed too",
                  driver->values[URDF_NAME]);
    if (chain->axis_count == CHAIN_MAX_AXES)
        urdf_fail(builder->call, joint, "is past the limit of %d joints with their mimics",
                  CHAIN_MAX_AXES);
    size_t index = urdf_add_joint(&builder->joints, driver);
    if (call_ok(builder->call))
        chain_add_axis(chain, direction, urdf_is_type(joint, "prismatic"), index, rate, offset);
}

/* The link is at the chain's tip so far. */
static void place_link(UrdfBuilder *builder, const UrdfLink *link) {
    const Chain *chain = builder->draft->body_chain;
    const double zeros[CHAIN_MAX_JOINTS] = {0};
    if (!builder->places[link->index].is_known)
        builder->places[link->index] =
            (LinkPlace){true, chain->axis_count, chain_forward(chain, zeros, NULL)};
    if (chain->axis_count && !builder->draft->point_names[chain->axis_count - 1])
        builder->draft->point_names[chain->axis_count - 1] = link->name;
}

/* Where the joint's own link has no shapes, any link that is fixed to it may be the bearing. */
static const char *bearing_of(const UrdfLink *link) {
    return link->has_collision ? link->name : NULL;
}

static bool is_driven(UrdfBuilder *builder, const UrdfElement *joint) {
    double rate = 1, offset = 0;
    return urdf_driving_joint(&builder->joints, joint, &rate, &offset) < CHAIN_MAX_JOINTS;
}

/* Going up, from child to parent, undoes the motion and then the origin. */
static void cross_joint(UrdfBuilder *builder, const UrdfElement *joint, bool upwards) {
    Call *call = builder->call;
    if (!call_ok(call) || (!builder->has_all_joints && !urdf_check_type(call, joint)))
        return;
    bool moves =
        builder->has_all_joints ? is_driven(builder, joint) : !urdf_is_type(joint, "fixed");
    Frame origin = moves ? urdf_origin(call, joint) : urdf_at_rest(call, joint);
    Frame back = frame_inverse(&origin);
    Chain *chain = builder->draft->body_chain;
    size_t axis = chain->axis_count;
    if (!upwards)
        chain_add_frame(chain, &origin);
    if (moves)
        add_motion(builder, joint, upwards ? -1 : 1);
    if (upwards)
        chain_add_frame(chain, &back);
    const UrdfLink *from = upwards ? joint->child : joint->parent;
    const UrdfLink *to = upwards ? joint->parent : joint->child;
    if (chain->axis_count > axis)
        builder->draft->joined[axis] = (JoinedLinks){{bearing_of(from), bearing_of(to)},
                                                     axis - builder->places[from->index].segment};
    place_link(builder, to);
}

static void walk(UrdfBuilder *builder, const UrdfLink *base, const UrdfLink *tip) {
    const UrdfElement **down = call_alloc(builder->call, tip->depth, sizeof(UrdfElement *));
    size_t count = 0;
    place_link(builder, base);
    while (down && base != tip) {
        if (base->depth > tip->depth) {
            cross_joint(builder, base->joint, true);
            base = base->joint->parent;
        } else {
            down[count++] = tip->joint;
            tip = tip->joint->parent;
        }
    }
    while (count)
        cross_joint(builder, down[--count], false);
}

/* For each link by index, whether it or one below it has collision shapes. NULL with a problem. */
static const bool *find_shaped(Call *call, const UrdfTree *tree) {
    bool *shaped = call_alloc(call, tree->link_count, sizeof *shaped);
    for (size_t i = tree->link_count; shaped && i--;) {
        const UrdfLink *link = tree->downwards[i];
        shaped[i] |= link->has_collision;
        if (link->joint)
            shaped[link->joint->parent->index] |= shaped[i];
    }
    return shaped;
}

/* That of the nearest link above that is on the chain, or else of the chain's topmost link. */
static size_t fork_segment(const UrdfBuilder *builder, const UrdfLink *link) {
    while (!builder->places[link->index].is_known && link->joint)
        link = link->joint->parent;
    size_t index = link->index;
    while (!builder->places[index].is_known)
        index++;
    return builder->places[index].segment;
}

/* Returns how many there are, in the order of their forks. */
static size_t find_followers(UrdfBuilder *builder, const UrdfLink *base,
                             Follower followers[CHAIN_MAX_AXES]) {
    const UrdfTree *tree = builder->tree;
    const bool *shaped = find_shaped(builder->call, tree);
    size_t count = 0;
    for (size_t i = 0; shaped && i < tree->link_count && count < CHAIN_MAX_AXES; i++) {
        const UrdfLink *link = tree->downwards[i];
        if (!shaped[i] || !link->joint || link->root != base->root ||
            (builder->places[i].is_known && builder->places[link->joint->parent->index].is_known) ||
            !is_driven(builder, link->joint))
            continue;
        Follower follower = {link->joint, fork_segment(builder, link)};
        size_t at = count++;
        for (; at && followers[at - 1].segment > follower.segment; at--)
            followers[at] = followers[at - 1];
        followers[at] = follower;
    }
    return count;
}

/* Walks from base to tip again, by way of both links of each follower. */
static void walk_branches(UrdfBuilder *builder, const UrdfLink *base, const UrdfLink *tip,
                          const Follower *followers, size_t count) {
    const Chain *arm = &builder->draft->robot->arm.chain;
    if (followers[count - 1].segment == arm->axis_count)
        urdf_fail(builder->call, followers[count - 1].joint,
                  "is a mimic beyond the chain's last joint");
    Chain *chain = builder->draft->body_chain;
    chain_init(chain);
    chain->joint_count = arm->joint_count;
    memcpy(chain->joints, arm->joints, sizeof chain->joints);
    builder->has_all_joints = true;
    const UrdfLink *at = base;
    for (size_t i = 0; i < count && call_ok(builder->call); i++) {
        const UrdfElement *joint = followers[i].joint;
        walk(builder, at, joint->child);
        walk(builder, joint->child, joint->parent);
        at = joint->parent;
    }
    walk(builder, at, tip);
}

/* Gives the body a chain of its own if it needs one. Where that fails, the robot does without. */
static void add_branches(UrdfBuilder *builder, const UrdfLink *base, const UrdfLink *tip) {
    Call *call = builder->call;
    Follower followers[CHAIN_MAX_AXES];
    size_t count = find_followers(builder, base, followers);
    if (!count)
        return;
    RobotDraft branched = *builder->draft;
    memset(branched.point_names, 0, sizeof branched.point_names);
    branched.body_chain = arena_alloc(&branched.robot->arena, sizeof(Chain));
    UrdfBuilder again = *builder;
    again.draft = &branched;
    again.places = call_alloc(call, builder->tree->link_count, sizeof(LinkPlace));
    if (!branched.body_chain || !again.places) {
        call_out_of_memory(call);
        return;
    }
    walk_branches(&again, base, tip, followers, count);
    if (call_ok(call)) {
        *builder->draft = branched;
        builder->places = again.places;
    }
    builder->draft->lacks_parts |= robot_forgive(
        call,
        "links that mimics move off the chain stay at rest, so the robot has no complete body");
}

static void list_tips(RobotDraft *draft, const UrdfTree *tree, const UrdfLink *base) {
    const bool *fits = urdf_possible_tips(draft->call, tree, base);
    Robot *robot = draft->robot;
    for (size_t i = 0; fits && i < tree->link_count && robot->tip_count < ROBOT_MAX_TIPS; i++)
        if (fits[i])
            robot->tips[robot->tip_count++] = robot_keep_name(draft, tree->downwards[i]->name);
}

bool urdf_read(const Field *upload, RobotDraft *draft) {
    Call *call = upload->call;
    Robot *robot = draft->robot;
    Package package;
    UrdfTree tree;
    const UrdfLink *base = NULL, *tip = NULL;
    if (!package_open(upload, &package) || !urdf_tree_read(call, &package.urdf, &tree) ||
        !urdf_choose_ends(upload, &tree, &base, &tip))
        return false;
    UrdfBuilder builder = {call,
                           &tree,
                           draft,
                           {.call = call, .tree = &tree, .robot = robot},
                           .places = call_alloc(call, tree.link_count, sizeof(LinkPlace))};
    if (!builder.places)
        return false;
    walk(&builder, base, tip);
    if (!robot->arm.chain.joint_count)
        field_fail(field_at(upload, "tip"),
                   "'%.80s' does not move against base '%.80s'; choose a link past a joint",
                   tip->name, base->name);
    if (!call_ok(call))
        return false;
    urdf_narrow_by_mimics(&builder.joints);
    add_branches(&builder, base, tip);
    COPY_TEXT(robot->base, base->name);
    COPY_TEXT(robot->tip, tip->name);
    draft->point_names[draft->body_chain->axis_count] = tip->name;
    list_tips(draft, &tree, base);
    return call_ok(call) && (!package.srdf || srdf_read(package.srdf, draft)) &&
           urdf_read_body(&package, &tree, builder.places, draft);
}
