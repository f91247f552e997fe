#include "solvers/robot/chain.h"

void chain_init(Chain *chain) {
    *chain = (Chain){.base = FRAME_IDENTITY, .tip = FRAME_IDENTITY};
}

size_t chain_add_joint(Chain *chain, Range limits, bool prismatic) {
    chain->joints[chain->joint_count] = (Joint){limits, prismatic, !prismatic, INFINITY};
    chain->home[chain->joint_count] = range_middle(limits);
    return chain->joint_count++;
}

void chain_add_frame(Chain *chain, const Frame *frame) {
    chain->tip = frame_compose(&chain->tip, frame);
}

/* Splits `step` as turn, shift, tilt, turn. The first turn is about the previous axis, so it joins
 * that axis's angle. */
static void split_step(const Frame *step, Axis *previous, Axis *axis) {
    double side = step->z.y > 0 ? -1 : 1;
    double first_turn =
        hypot(step->z.x, step->z.y) > 1e-15 ? atan2(side * step->z.x, -side * step->z.y) : 0;
    Frame done = FRAME_IDENTITY;
    frame_turn_z(&done, first_turn);
    Frame rest = frame_between(&done, step);
    previous->angle += first_turn;
    axis->shift = rest.origin;
    axis->tilt = atan2(-rest.z.y, rest.z.z);
    axis->angle = atan2(-rest.y.x, rest.x.x);
}

void chain_add_axis(Chain *chain, Vector3 direction, bool prismatic, size_t joint, double rate,
                    double offset) {
    Frame aligned = frame_along(direction);
    Frame step = frame_compose(&chain->tip, &aligned);
    if (prismatic)
        frame_shift(&step, (Vector3){0, 0, offset});
    else
        frame_turn_z(&step, offset);

    Axis *axis = &chain->axes[chain->axis_count];
    *axis = (Axis){.rate = rate, .joint = joint, .prismatic = prismatic};
    if (chain->axis_count++)
        split_step(&step, axis - 1, axis);
    else
        chain->base = step;
    axis->tilt_sine = sin(axis->tilt);
    axis->tilt_cosine = cos(axis->tilt);
    chain->tip = frame_inverse(&aligned);
    chain->joints[joint].periodic &= !prismatic && rate == round(rate);
}

void axis_advance(const Axis *axis, double joint_value, Frame *frame) {
    double motion = axis->rate * joint_value;
    frame_shift(frame, axis->shift);
    frame_turn_x(frame, axis->tilt);
    frame_turn_z(frame, axis->prismatic ? axis->angle : axis->angle + motion);
    if (axis->prismatic)
        frame_shift(frame, (Vector3){0, 0, motion});
}

Frame chain_forward(const Chain *chain, const double *joints, Frame *frames) {
    Frame frame = chain->base;
    for (size_t i = 0; i < chain->axis_count; i++) {
        axis_advance(&chain->axes[i], joints[chain->axes[i].joint], &frame);
        if (frames)
            frames[i] = frame;
    }
    return frame_compose(&frame, &chain->tip);
}
