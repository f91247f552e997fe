/* The braking check keeps the body out of unseen space, and the route and the NMPC may lead there.
 * A look gets the robot going again: it turns on the spot, and then drives straight, so as to bring
 * what held it into view or to reach a place where it has seen room to turn. */
#pragma once

#include "solvers/navigation/perception.h"

typedef enum {
    LOOK_TURN,
    LOOK_DRIVE,
    LOOK_BACK /* at the place that it left, for a robot that keeps returning to turn there */
} LookStage;

/* Start with `time_left` and `count` 0. */
typedef struct {
    float time_left; /* s; 0 if the robot is not looking */
    uint8_t stage;
    PlanarPose end;
    Vector2 start; /* of the last look */
    uint8_t count; /* of looks in a row that began there */
    bool looks_back;
} Look;

/* For a robot that cannot move as `wanted`. False unless unseen space is in the way, and a
 * look that drives at most `room` metres would help. A robot that `returns` is driven back to
 * its reference afterwards. */
bool look_plan(Look *look, const LocalView *view, Control wanted, double room, bool returns);

/* Whether a robot that is setting off should first turn to look. If it crept up to the unseen space
 * ahead, it would no longer have the room for that. */
bool look_is_due(const Look *look, const LocalView *view, Control wanted);

/* The next command of a look, before the limits. It ends the look when that is done. */
Control look_command(Look *look, const LocalView *view);

void look_lay_out(Codec *codec, Look *look);
