/* Joins the navigator to a control loop that has surroundings. While the way is clear, the loop's
 * own controller drives. Otherwise the navigator does, and the reference is kept beside the robot,
 * ready for when the controller takes over again. */
#pragma once

#include "solvers/drive/control_loop.h"
#include "solvers/navigation/navigator.h"

/* The motors' speeds when a command that is sent now takes effect. */
Control avoidance_velocity(const PoseFilter *filter, const History *history, double delay);

/* What the navigator needs to know of the robot; `ramp` is the time for this command to change. */
RobotMotion avoidance_motion(const LoopState *state, const Drive *drive, const Situation *situation,
                             double ramp);

/* While the clock stands the filter does too, but a robot that is seen to move must still brake. */
void avoidance_move_on(RobotMotion *motion, PlanarPose measured);

/* After navigator_observe and reference_update, for a robot that is not halted. */
Guidance avoidance_guide(ControlLoop *loop, const Drive *drive, const Situation *situation,
                         const Outlook *outlook);

/* For a command that is not known to be safe for longer. */
void avoidance_shorten_validity(LoopState *state);

/* The last word on `state->command` and its validity. */
void avoidance_check(LoopState *state, Navigator *navigator);
