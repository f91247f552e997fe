/* Forward kinematics of four joint vectors at once, one in each vector lane. No lane affects
 * another. Call these from a VECTORISED function, and keep their types on the stack: the heap does
 * not align them. */
#pragma once

#include "solvers/robot/chain.h"

#include <stdint.h>

enum {
    LANE_COUNT = 4
};

typedef double Lanes __attribute__((vector_size(LANE_COUNT * sizeof(double))));
typedef int64_t LaneMask __attribute__((vector_size(sizeof(Lanes))));
typedef uint64_t LaneBits __attribute__((vector_size(sizeof(Lanes))));

typedef struct {
    Lanes x, y, z;
} LaneVector;

typedef struct {
    LaneVector x, y, z, origin;
} LaneFrame;

/* Adding this leaves the nearest whole number in the low bits; subtracting it again rounds. */
#define LANES_ROUNDER 0x1.8p52

static inline Lanes lanes_of(double value) {
    return (Lanes){value, value, value, value};
}

static inline Lanes lanes_load(const double *values) {
    return (Lanes){values[0], values[1], values[2], values[3]};
}

static inline Lanes lanes_where(LaneMask mask, Lanes value) {
    return (Lanes)(mask & (LaneMask)value);
}

static inline Lanes lanes_select(LaneMask mask, Lanes when_set, Lanes otherwise) {
    return (Lanes)((mask & (LaneMask)when_set) | (~mask & (LaneMask)otherwise));
}

static inline Lanes lanes_clamp(Lanes value, Lanes low, Lanes high) {
    return lanes_select(value < high, lanes_select(value > low, value, low), high);
}

static inline bool lanes_any(LaneMask mask) {
    return mask[0] | mask[1] | mask[2] | mask[3];
}

static inline Lanes lanes_sqrt(Lanes value) {
    return (Lanes){sqrt(value[0]), sqrt(value[1]), sqrt(value[2]), sqrt(value[3])};
}

/* Chebyshev fits over half a turn, good to 1e-13. */
static inline void lanes_sincos(Lanes angle, Lanes *sine, Lanes *cosine) {
    Lanes half_turns = angle * M_1_PI + LANES_ROUNDER;
    LaneBits sign = (LaneBits)half_turns << 63;
    Lanes x = angle - (half_turns - LANES_ROUNDER) * M_PI, x2 = x * x, x4 = x2 * x2;
    Lanes odd = (0.9999999999999496 - 0.16666666666466673 * x2) +
                x4 * ((0.00833333332035835 - 0.00019841266683130672 * x2) +
                      x4 * (2.7556952912858047e-06 - 2.503026818882279e-08 * x2 +
                            1.54112197466489e-10 * x4));
    Lanes even = (0.9999999999999981 - 0.49999999999989936 * x2) +
                 x4 * ((0.04166666666580973 - 0.0013888888861087183 * x2) +
                       x4 * ((2.4801582870372985e-05 - 2.7556935431582117e-07 * x2) +
                             x4 * (2.085831802290141e-09 - 1.1007956573034519e-11 * x2)));
    *sine = (Lanes)((LaneBits)(x * odd) ^ sign);
    *cosine = (Lanes)((LaneBits)even ^ sign);
}

static inline Lanes lanes_dot(LaneVector a, LaneVector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* a + factor * b */
static inline LaneVector lanes_add_scaled(LaneVector a, Lanes factor, LaneVector b) {
    return (LaneVector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline LaneVector lanes_scale(LaneVector a, Lanes factor) {
    return (LaneVector){a.x * factor, a.y * factor, a.z * factor};
}

static inline void lanes_turn_pair(LaneVector *a, LaneVector *b, Lanes sine, Lanes cosine) {
    LaneVector turned = lanes_add_scaled(lanes_scale(*a, cosine), sine, *b);
    *b = lanes_add_scaled(lanes_scale(*b, cosine), -sine, *a);
    *a = turned;
}

/* start + the frame's rotation of v */
static inline LaneVector lanes_add_rotated(LaneVector start, const LaneFrame *frame, Vector3 v) {
    start = lanes_add_scaled(start, lanes_of(v.x), frame->x);
    start = lanes_add_scaled(start, lanes_of(v.y), frame->y);
    return lanes_add_scaled(start, lanes_of(v.z), frame->z);
}

static inline void lanes_set_vector(LaneVector *lanes, size_t lane, Vector3 v) {
    lanes->x[lane] = v.x;
    lanes->y[lane] = v.y;
    lanes->z[lane] = v.z;
}

static inline void lanes_set_frame(LaneFrame *lanes, size_t lane, const Frame *frame) {
    lanes_set_vector(&lanes->x, lane, frame->x);
    lanes_set_vector(&lanes->y, lane, frame->y);
    lanes_set_vector(&lanes->z, lane, frame->z);
    lanes_set_vector(&lanes->origin, lane, frame->origin);
}

static inline Vector3 lanes_vector(const LaneVector *lanes, size_t lane) {
    return (Vector3){lanes->x[lane], lanes->y[lane], lanes->z[lane]};
}

static inline Frame lanes_frame(const LaneFrame *lanes, size_t lane) {
    return (Frame){lanes_vector(&lanes->x, lane), lanes_vector(&lanes->y, lane),
                   lanes_vector(&lanes->z, lane), lanes_vector(&lanes->origin, lane)};
}

typedef struct {
    LaneVector direction, point;
} LaneLine;

/* The pose of `tip`, with `base` in place of the chain's. `lines`, unless NULL, gets each axis. */
static inline LaneFrame lanes_forward(const Chain *chain, const LaneFrame *base, const Frame *tip,
                                      const Lanes *joints, LaneLine *lines) {
    /* A loop of their own lets the sines of all axes overlap in the processor. */
    Lanes sines[CHAIN_MAX_AXES], cosines[CHAIN_MAX_AXES];
    size_t count = chain->axis_count;
    for (size_t i = 0; i < count; i++) {
        const Axis *axis = &chain->axes[i];
        Lanes angle = axis->angle + (axis->prismatic ? 0 : axis->rate) * joints[axis->joint];
        lanes_sincos(angle, &sines[i], &cosines[i]);
    }
    LaneFrame frame = *base;
    for (size_t i = 0; i < count; i++) {
        const Axis *axis = &chain->axes[i];
        frame.origin = lanes_add_rotated(frame.origin, &frame, axis->shift);
        lanes_turn_pair(&frame.y, &frame.z, lanes_of(axis->tilt_sine), lanes_of(axis->tilt_cosine));
        lanes_turn_pair(&frame.x, &frame.y, sines[i], cosines[i]);
        if (axis->prismatic)
            frame.origin =
                lanes_add_scaled(frame.origin, axis->rate * joints[axis->joint], frame.z);
        if (lines)
            lines[i] = (LaneLine){frame.z, frame.origin};
    }
    LaneVector zero = {0};
    return (LaneFrame){lanes_add_rotated(zero, &frame, tip->x),
                       lanes_add_rotated(zero, &frame, tip->y),
                       lanes_add_rotated(zero, &frame, tip->z),
                       lanes_add_rotated(frame.origin, &frame, tip->origin)};
}
