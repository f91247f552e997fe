/* Where a body's segments are in eight postures, and how far each can stray within a move. It is
 * all inline, so as to be compiled with the VECTORISED function that calls it. */
#pragma once

#include "solvers/robot/body.h"
#include "solvers/robot/postures.h"

/* A segment's frame in each lane, and its velocity over half a move: `shift` is that of the point
 * at the base's origin. */
typedef struct {
    FloatsFrame frame;
    Floats3 centre, turn, shift;
} Placed;

typedef struct {
    const Chain *chain;
    bool moves;
    Floats travel[CHAIN_MAX_AXES]; /* of each axis, over half a move */
    Floats slack[CHAIN_MAX_AXES];
    /* From the last call of placement_stray: the segment's relative velocity, and how much of the
     * bound is owed to that. */
    const FloatsFrame *strayed;
    Floats3 turn, shift;
    Floats turn_rate, by_velocity;
    Placed placed[CHAIN_MAX_AXES + 1];
} Placement;

static inline void turn_pair(Floats3 *a, Floats3 *b, Floats sine, Floats cosine) {
    Floats3 turned = floats3_step(floats3_scale(*a, cosine), sine, *b);
    *b = floats3_step(floats3_scale(*b, cosine), -sine, *a);
    *a = turned;
}

static inline Floats place_segments(Placement *arm, const Body *body, const Floats *joints) {
    const Chain *chain = arm->chain;
    Floats sines[CHAIN_MAX_AXES], cosines[CHAIN_MAX_AXES], turned = {0}, slid = {0};
    for (size_t i = 0; i < chain->axis_count; i++) {
        const Axis *axis = &chain->axes[i];
        Floats motion = (float)axis->rate * joints[axis->joint];
        Floats angle = (axis->prismatic ? floats_of(0) : motion) + (float)axis->angle;
        floats_sincos(angle, &sines[i], &cosines[i]);
        turned += floats_abs(angle) + 4;
        slid += axis->prismatic ? floats_abs(motion) : floats_of(0);
    }

    FloatFrame identity = float_frame_from(&FRAME_IDENTITY), base = float_frame_from(&chain->base);
    arm->placed[0].frame = floats_frame_of(&identity);
    arm->placed[0].centre = floats3_of(body->segments[0].bounds.centre);
    FloatsFrame frame = floats_frame_of(&base);
    for (size_t i = 0; i < chain->axis_count; i++) {
        const Axis *axis = &chain->axes[i];
        frame.origin = floats_frame_point(&frame, floats3_of(float3_from(axis->shift)));
        turn_pair(&frame.y, &frame.z, floats_of((float)axis->tilt_sine),
                  floats_of((float)axis->tilt_cosine));
        turn_pair(&frame.x, &frame.y, sines[i], cosines[i]);
        if (axis->prismatic)
            frame.origin =
                floats3_step(frame.origin, (float)axis->rate * joints[axis->joint], frame.z);
        arm->placed[i + 1].frame = frame;
        arm->placed[i + 1].centre =
            floats_frame_point(&frame, floats3_of(body->segments[i + 1].bounds.centre));
    }
    return ((float)body->size + slid) * turned * 2e-7F;
}

static inline void find_velocities(Placement *arm, const Postures *postures) {
    const Chain *chain = arm->chain;
    Floats3 turn = {0}, shift = {0};
    arm->placed[0].turn = arm->placed[0].shift = turn;
    for (size_t i = 0; i < chain->axis_count; i++) {
        const Axis *axis = &chain->axes[i];
        Placed *placed = &arm->placed[i + 1];
        Floats motion = (float)axis->rate * postures->half_move[axis->joint];
        arm->travel[i] = floats_abs(motion);
        arm->slack[i] =
            postures->slack ? (float)fabs(axis->rate) * postures->slack[axis->joint] : floats_of(0);
        if (axis->prismatic) {
            shift = floats3_step(shift, motion, placed->frame.z);
        } else {
            turn = floats3_step(turn, motion, placed->frame.z);
            shift =
                floats3_step(shift, motion, floats3_cross(placed->frame.origin, placed->frame.z));
        }
        placed->turn = turn;
        placed->shift = shift;
    }
}

/* Returns how far rounding may have moved any point. */
static inline Floats placement_init(Placement *arm, const Body *body, const Postures *postures) {
    arm->chain = body->chain;
    arm->moves = postures->half_move != NULL;
    Floats rounding = place_segments(arm, body, postures->joints);
    if (arm->moves)
        find_velocities(arm, postures);
    return rounding;
}

/* How far any point of `outer` can stray, as seen from the segment `inner`: by its velocity and a
 * bound on its acceleration, or by the levers alone if that is less. */
static inline Floats placement_stray(Placement *arm, size_t inner, const BodySegment *outer,
                                     Floats3 centre) {
    if (!arm->moves)
        return floats_of(0);
    Floats by_levers = {0}, by_slack = {0}, bend = {0}, turned = {0};
    for (size_t i = inner; i < outer->index; i++) {
        Floats way = arm->travel[i] * outer->levers[i];
        Floats turn = arm->chain->axes[i].prismatic ? floats_of(0) : arm->travel[i];
        by_levers += way;
        by_slack += arm->slack[i] * outer->levers[i];
        bend += way * (turned + 0.5F * turn);
        turned += turn;
    }
    const Placed *from = &arm->placed[inner], *to = &arm->placed[outer->index];
    arm->strayed = &to->frame;
    arm->turn = floats3_subtract(to->turn, from->turn);
    arm->shift = floats3_subtract(to->shift, from->shift);
    arm->turn_rate = floats_sqrt(floats3_dot(arm->turn, arm->turn));
    Floats3 velocity = floats3_subtract(arm->shift, floats3_cross(centre, arm->turn));
    Floats speed = floats_sqrt(floats3_dot(velocity, velocity)) + arm->turn_rate * outer->radius;
    Floats bound = floats_min(by_levers, speed + bend);
    arm->by_velocity = bound - bend;
    return bound + by_slack;
}

/* For the segment of the last placement_stray, whose result is part of `margin`. */
static inline Drifts placement_drifts(const Placement *arm, Floats margin) {
    const FloatsFrame *frame = arm->strayed;
    Floats3 shift = floats3_subtract(arm->shift, floats3_cross(frame->origin, arm->turn));
    return (Drifts){margin - arm->by_velocity, floats_frame_unrotate(frame, shift),
                    floats_frame_unrotate(frame, arm->turn), arm->turn_rate};
}
