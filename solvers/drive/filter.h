/* An extended Kalman filter on the robot's pose and how it answers commands. */
#pragma once

#include "solvers/drive/controller.h"
#include "solvers/drive/noise.h"

enum {
    FILTER_STATES = 10 /* the pose, the six numbers of a BaseResponse, and the motors' time */
};

/* One of v and omega, as motors that approach each command with a time constant have it. */
typedef struct {
    float speed;
    float sluggish;    /* the speed of a slow motor, which shows how lately the command changed */
    float sensitivity; /* the derivative of `speed` by that time constant */
} Motor;

/* Floats where they suffice, since all this travels in `memory`. */
typedef struct {
    PlanarPose pose;
    float gain_v, gain_omega, veer, lag;
    float motor_time; /* s; also stands for any delay that the client did not declare */
    float offset[2];
    float roughness; /* its slip's variance in a good robot's; under 1 counts as 1 */
    float covariance[FILTER_STATES * (FILTER_STATES + 1) / 2];
    float noise[2]; /* what the covariance assumes, for position and heading */
    float bias[3];  /* the mean of the last few innovations */
    Motor driving, turning;
    Control driven; /* their mean speeds over the last movement; not saved */
} PoseFilter;

/* What happened since the last measurement. */
typedef struct {
    double elapsed;
    Control command; /* the mean over that time */
    Control doubt;   /* m and rad more that the robot may have gone */
} Movement;

void filter_start(PoseFilter *filter, PlanarPose measured, Noise noise);

/* For a robot that is known to be moving already, by this command. */
void filter_set_moving(PoseFilter *filter, Control command);

/* Dead reckoning, for a call that brings no new measurement. */
void filter_coast(PoseFilter *filter, const Movement *movement);

/* A measurement that cannot be explained, as after relocalisation, replaces the pose. */
void filter_update(PoseFilter *filter, const Movement *movement, PlanarPose measured, Noise noise);

static inline BaseResponse filter_response(const PoseFilter *filter) {
    return (BaseResponse){{filter->gain_v, filter->gain_omega},
                          filter->veer,
                          filter->lag,
                          {filter->offset[0], filter->offset[1]}};
}

/* Where the robot would come to rest if told to stop now: `motor_time` further on. Steering that
 * pose along a reference as much ahead makes up for slow motors. */
PlanarPose filter_resting_pose(const PoseFilter *filter);

/* The position's standard deviation on one axis, in metres. */
double filter_spread(const PoseFilter *filter);

/* Version 1 has no offset. */
void filter_lay_out(Codec *codec, PoseFilter *filter);
