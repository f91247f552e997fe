/* A robot's joints from those of its URDF: which drives which, and within what limits. */
#pragma once

#include "handlers/robot/draft.h"
#include "handlers/robot/urdf_tree.h"

typedef struct {
    Call *call;
    const UrdfTree *tree;
    Robot *robot;
    const UrdfElement *drivers[CHAIN_MAX_JOINTS]; /* for each of the robot's joints */
} UrdfJoints;

/* False, with a problem, unless a chain can hold such a joint. */
bool urdf_check_type(Call *call, const UrdfElement *joint);

/* Follows mimics to the joint that drives this one, whose value is rate * driver + offset. NULL
 * with a problem. */
const UrdfElement *urdf_find_driver(const UrdfJoints *joints, const UrdfElement *joint,
                                    double *rate, double *offset);

/* Likewise, but gives the driver's index among the robot's joints so far, or else CHAIN_MAX_JOINTS.
 * A faulty mimic is no problem here. Call it only while there is none. */
size_t urdf_driving_joint(const UrdfJoints *joints, const UrdfElement *joint, double *rate,
                          double *offset);

/* Makes the driver one of the robot's joints, unless it is. Returns as robot_add_joint. */
size_t urdf_add_joint(UrdfJoints *joints, const UrdfElement *driver);

/* Keeps each joint to where its mimics, on the chain or off it, are within their limits. */
void urdf_narrow_by_mimics(UrdfJoints *joints);
