/* The last word on every command, whichever controller it comes from: it goes out only if the robot
 * can hold it until it expires, and then brake to rest, within its limits,
 *
 *   - clear of every wall, hit and disc, with its true footprint and a margin;
 *   - with all of its body in space that it has seen (seen_space.h);
 *   - and at rest, or driving away, before any moving disc can reach it.
 *
 * It may steer as it brakes, in one of a few fixed ways. The way that let a command out is thus
 * still open at the next step. Nothing here uses a route, a plan or the solver. */
#pragma once

#include "solvers/navigation/perception.h"

/* A command that does not last is good for this many periods, so that a call may be late. */
#define BRIEF_VALIDITY 2.5

typedef struct {
    Control command;
    bool slowed; /* it is not the one that was asked for */
    bool lasts;  /* it could be held for the whole of its validity */
} CheckedCommand;

/* A robot that states no limit on acceleration still cannot stop dead. */
NmpcLimits braking_limits(const NmpcLimits *limits);

/* `wanted` is within the limits, and so is the answer: `wanted`, or something milder, or
 * the best way to brake. `validity` is the seconds for which the robot would go on without a new
 * command. */
CheckedCommand braking_check(const LocalView *view, Control wanted, double validity);
