#include "handlers/robot/draft.h"

#include "handlers/robot/pose.h"
#include "solvers/robot/collision.h"
#include "solvers/robot/home.h"

#include <stdlib.h>

size_t robot_add_joint(Call *call, Robot *robot, const char *name, Range limits, bool prismatic) {
    Chain *chain = &robot->arm.chain;
    if (chain->joint_count == CHAIN_MAX_JOINTS) {
        call_fail(call, STATUS_INVALID,
                  "a robot may have %d joints from base to tip, and '%.80s' is one more",
                  CHAIN_MAX_JOINTS, name);
        return CHAIN_MAX_JOINTS;
    }
    double width = limits.upper - limits.lower;
    if (!prismatic && isfinite(width) && width > 8 * M_PI)
        call_warn(call, "joint '%.80s' spans %.0f turns; its limits are read as radians", name,
                  width / (2 * M_PI));
    COPY_TEXT(robot->joint_names[chain->joint_count], name);
    return chain_add_joint(chain, limits, prismatic);
}

const char *robot_keep_name(RobotDraft *draft, const char *name) {
    size_t size = strnlen(name, ROBOT_NAME_SIZE - 1) + 1;
    char *copy = arena_alloc(&draft->robot->arena, size);
    if (!copy) {
        call_out_of_memory(draft->call);
        return "";
    }
    copy_cut_to_fit(copy, size, name);
    return copy;
}

bool robot_forgive(Call *call, const char *consequence) {
    if (call->problem.status != STATUS_INVALID)
        return false;
    Problem problem = call->problem;
    call->problem = (Problem){0};
    if (consequence)
        call_warn(call, "%s; %s", problem.detail, consequence);
    return true;
}

static Frame in_segment(const Chain *chain, const LinkMount *link) {
    const double zeros[CHAIN_MAX_JOINTS] = {0};
    Frame frames[CHAIN_MAX_AXES];
    chain_forward(chain, zeros, frames);
    return link->segment ? frame_between(&frames[link->segment - 1], &link->pose) : link->pose;
}

static void add_part(RobotDraft *draft, const LinkMount *link, BodyPart part) {
    if (draft->part_count == BODY_MAX_PARTS) {
        call_fail(draft->call, STATUS_INVALID,
                  "a robot may have %d collision shapes, and link '%.80s' has one more",
                  BODY_MAX_PARTS, link->name);
        return;
    }
    part.name = robot_keep_name(draft, link->name);
    draft->parts[draft->part_count++] = (PlacedPart){part, link->segment};
}

void robot_add_shape(RobotDraft *draft, const LinkMount *link, const Shape *shape) {
    Frame frame = in_segment(draft->body_chain, link);
    Shape placed = *shape;
    placed.pose = frame_compose(&frame, &shape->pose);
    add_part(draft, link, solid_of_shape(NULL, &placed));
}

void robot_add_balls(RobotDraft *draft, const LinkMount *link, Ball *balls, size_t count,
                     double excess) {
    draft->ball_count += count;
    if (draft->ball_count > ROBOT_MAX_BALLS)
        call_fail(draft->call, STATUS_INVALID,
                  "the body up to link '%.80s' takes over %d spheres; use simpler collision meshes",
                  link->name, ROBOT_MAX_BALLS);
    if (!count || !call_ok(draft->call))
        return;
    Frame frame = in_segment(draft->body_chain, link);
    for (size_t i = 0; i < count; i++)
        balls[i].centre = float3_from(frame_point(&frame, float3_widen(balls[i].centre)));
    const SphereTree *tree = sphere_tree_create(&draft->robot->arena, balls, count);
    if (tree)
        add_part(draft, link, solid_of_tree(NULL, tree, excess));
    else
        call_out_of_memory(draft->call);
}

static LinkPair ordered(const char *a, const char *b) {
    return strcmp(a, b) < 0 ? (LinkPair){a, b} : (LinkPair){b, a};
}

void robot_exempt_pair(RobotDraft *draft, const char *first, const char *second) {
    LinkPair pair = ordered(first, second);
    buffer_append(&draft->exempt, &pair, sizeof pair);
}

static int compare_pairs(const void *a, const void *b) {
    const LinkPair *one = a, *other = b;
    int order = strcmp(one->first, other->first);
    return order ? order : strcmp(one->second, other->second);
}

static bool is_of_link(const PlacedPart *placed, const char *link) {
    return !link || strncmp(placed->part.name, link, ROBOT_NAME_SIZE - 1) == 0;
}

static bool is_exempt(const void *context, const PlacedPart *inner, const PlacedPart *outer) {
    const RobotDraft *draft = context;
    JoinedLinks joined = draft->joined[outer->segment - 1];
    if (outer->segment == inner->segment + 1 + joined.skipped &&
        is_of_link(inner, joined.links.first) && is_of_link(outer, joined.links.second))
        return true;
    LinkPair pair = ordered(inner->part.name, outer->part.name);
    return bsearch(&pair, buffer_text(&draft->exempt), draft->exempt.size / sizeof pair,
                   sizeof pair, compare_pairs);
}

static void warn_of_dropped(void *call, const PartPair *pair, bool surely) {
    if (!surely)
        call_warn(call,
                  "links '%.80s' and '%.80s' all but touch in every posture, so they are not "
                  "checked against each other",
                  pair->inner->name, pair->outer->name);
}

static bool add_skeleton(RobotDraft *draft) {
    Robot *robot = draft->robot;
    const Chain *chain = draft->body_chain;
    const char *names[CHAIN_MAX_AXES + 1];
    for (size_t i = 0; i <= chain->axis_count; i++) {
        const char *unnamed =
            i < chain->axis_count ? robot->joint_names[chain->axes[i].joint] : "tip";
        names[i] = robot_keep_name(draft, draft->point_names[i] ? draft->point_names[i] : unnamed);
    }
    return body_add_skeleton(&robot->arm.body, &robot->arena, names);
}

static bool make_body(RobotDraft *draft) {
    Robot *robot = draft->robot;
    Arm *arm = &robot->arm;
    if (draft->exempt.size)
        qsort(draft->exempt.data, draft->exempt.size / sizeof(LinkPair), sizeof(LinkPair),
              compare_pairs);
    if (draft->exempt.failed || !body_init(&arm->body, &robot->arena, draft->body_chain,
                                           draft->parts, draft->part_count, is_exempt, draft))
        return false;
    arm->body.wrist -= draft->joined[arm->body.wrist].skipped;
    body_drop_touching_pairs(&arm->body, warn_of_dropped, draft->call);
    bool moves_parts = draft->part_count > arm->body.segments[0].part_count;
    robot->has_geometry = moves_parts && !draft->lacks_parts;
    return robot->has_geometry || add_skeleton(draft);
}

static void read_home(Field field, RobotDraft *draft) {
    Chain *chain = &draft->robot->arm.chain;
    if (!field_given(field) || !joints_read(field, chain, chain->home))
        return;
    draft->has_home = true;
    for (size_t j = 0; j < chain->joint_count; j++) {
        Range limits = chain->joints[j].limits;
        if (chain->home[j] < limits.lower || chain->home[j] > limits.upper)
            field_fail(field, "puts joint '%.80s' at %g, outside its limits of %g to %g",
                       draft->robot->joint_names[j], chain->home[j], limits.lower, limits.upper);
    }
}

static void warn_if_home_collides(Call *call, const Arm *arm) {
    CollisionChecker checker;
    Collision collision;
    collision_init(&checker, &arm->body, NULL, NULL, 0, 0);
    if (collision_at(&checker, arm->chain.home, &collision))
        call_warn(call, "at home, '%.80s' touches '%.80s'; set another home", collision.first,
                  collision.second);
}

/* The parts that a base lacks may well be its lowest. */
static double usual_floor(const RobotDraft *draft) {
    double height = body_base_height(&draft->robot->arm.body);
    return draft->lacks_parts ? fmin(height, 0) : height;
}

bool robot_finish(const Field *upload, RobotDraft *draft) {
    Call *call = draft->call;
    Arm *arm = &draft->robot->arm;
    read_home(field_at(upload, "home"), draft);
    arm->reach = reach_measure(&arm->chain);
    draft->body_chain->tip = arm->chain.tip;
    if (!call_ok(call) || !make_body(draft))
        return call_out_of_memory(call);

    /* Here null is an answer: there is no floor. */
    bool sets_floor = json_object_get(upload->json, "floor");
    arm->body.floor = sets_floor ? field_number_or(field_at(upload, "floor"), -INFINITY,
                                                   -KINEMATIC_LIMIT, KINEMATIC_LIMIT)
                                 : usual_floor(draft);
    if (!draft->has_home)
        home_choose(&arm->chain, &arm->reach, &arm->body);
    memmove(draft->body_chain->home, arm->chain.home, sizeof arm->chain.home);
    if (!sets_floor && !home_is_above(&arm->body, arm->body.floor)) {
        arm->body.floor = -INFINITY;
        call_warn(call, "at home the arm reaches below its base, so it has no floor; set one with "
                        "`floor`, or another `home`");
    }
    body_measure_home_gaps(&arm->body);
    warn_if_home_collides(call, arm);
    return call_ok(call) && (arm_prepare(arm) || call_out_of_memory(call));
}
