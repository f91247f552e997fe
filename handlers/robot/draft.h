/* A robot while its upload is being read. */
#pragma once

#include "handlers/robot/robot.h"

enum {
    ROBOT_MAX_BALLS = 500000
};

typedef struct {
    const char *first, *second;
} LinkPair;

/* The two links of a joint, which are not checked against each other. */
typedef struct {
    LinkPair links; /* NULL stands for all the links on that side */
    size_t skipped; /* how many segments come between the two, for side branches */
} JoinedLinks;

typedef struct {
    Call *call;
    Robot *robot;
    Chain *body_chain; /* the arm's own, unless side branches move; see body.h */
    PlacedPart *parts; /* room for BODY_MAX_PARTS */
    size_t part_count, ball_count;
    Buffer exempt;                               /* an array of LinkPair */
    const char *point_names[CHAIN_MAX_AXES + 1]; /* of each axis's link and the tip, or NULL */
    JoinedLinks joined[CHAIN_MAX_AXES];          /* by each axis */
    bool has_home;                               /* the chain's is set */
    bool lacks_parts;                            /* some of the geometry could not be had */
} RobotDraft;

/* These add an upload's chain and parts to an empty robot; false with a problem. */
bool dh_read(const Field *upload, RobotDraft *draft);
bool urdf_read(const Field *upload, RobotDraft *draft);

/* Returns the joint's index; or CHAIN_MAX_JOINTS, with a problem, if there is no room for it. */
size_t robot_add_joint(Call *call, Robot *robot, const char *name, Range limits, bool prismatic);

/* Where a link rides: on which segment, and at what pose in the base's frame with all joints at
 * zero. The chain must be complete. */
typedef struct {
    const char *name;
    size_t segment;
    Frame pose;
} LinkMount;

/* Shapes and balls are in the link's frame; the balls are used up. `excess` is as a Solid's. */
void robot_add_shape(RobotDraft *draft, const LinkMount *link, const Shape *shape);
void robot_add_balls(RobotDraft *draft, const LinkMount *link, Ball *balls, size_t count,
                     double excess);

/* The names must live as long as the call. */
void robot_exempt_pair(RobotDraft *draft, const char *first, const char *second);

/* A copy that lives as long as the robot; "" with a problem. */
const char *robot_keep_name(RobotDraft *draft, const char *name);

/* Takes back a 422 about something that the robot can do without, and returns whether there was
 * one. Unless `consequence` is NULL, a warning tells both. */
bool robot_forgive(Call *call, const char *consequence);

/* Makes the body, the home and the floor, once the chain and the parts are read. */
bool robot_finish(const Field *upload, RobotDraft *draft);
