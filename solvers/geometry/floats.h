/* Eight floats at once, one in each vector lane. Call these from a VECTORISED function. The types
 * need no more alignment than a float, so they may be kept anywhere. */
#pragma once

#include "solvers/geometry/frame.h"

#include <stdint.h>

enum {
    FLOAT_LANES = 8,
    ALL_FLOAT_LANES = (1 << FLOAT_LANES) - 1 /* as a set, with a bit for each lane */
};

typedef float Floats __attribute__((vector_size(FLOAT_LANES * sizeof(float)), aligned(4)));
typedef int32_t FloatsMask __attribute__((vector_size(sizeof(Floats)), aligned(4)));
typedef uint32_t FloatsBits __attribute__((vector_size(sizeof(Floats)), aligned(4)));

typedef struct {
    Floats x, y, z;
} Floats3;

typedef struct {
    Floats3 x, y, z, origin;
} FloatsFrame;

/* One lane of each. */
typedef struct {
    float x, y, z;
} Float3;

typedef struct {
    Float3 x, y, z, origin;
} FloatFrame;

/* GCC 12 builds a list of eight values lane by lane in a cloned function, but not this sum. */
static inline Floats floats_of(float v) {
    return v + (Floats){0};
}

/* The set of lanes in which a comparison holds. */
static inline unsigned floats_which(FloatsMask mask) {
#ifdef __SSE__
    typedef float Half __attribute__((vector_size(16)));
    Floats signs = (Floats)mask;
    return (unsigned)(__builtin_ia32_movmskps((Half){signs[0], signs[1], signs[2], signs[3]}) |
                      __builtin_ia32_movmskps((Half){signs[4], signs[5], signs[6], signs[7]}) << 4);
#else
    mask &= (FloatsMask){1, 2, 4, 8, 16, 32, 64, 128};
    return (unsigned)(mask[0] | mask[1] | mask[2] | mask[3] | mask[4] | mask[5] | mask[6] |
                      mask[7]);
#endif
}

/* Removes the lowest lane from a set that has one, and returns it. */
static inline unsigned floats_take_lane(unsigned *lanes) {
    unsigned lane = (unsigned)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}

static inline Floats floats_abs(Floats v) {
    return (Floats)((FloatsMask)v & INT32_MAX);
}

static inline Floats floats_positive(Floats v) {
    return (Floats)((FloatsMask)v & (v > 0));
}

static inline Floats floats_min(Floats a, Floats b) {
    FloatsMask less = a < b;
    return (Floats)((less & (FloatsMask)a) | (~less & (FloatsMask)b));
}

static inline Floats floats_sqrt(Floats v) {
    return (Floats){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3]),
                    sqrtf(v[4]), sqrtf(v[5]), sqrtf(v[6]), sqrtf(v[7])};
}

/* The least lane's value, in every lane. */
static inline Floats floats_least(Floats v) {
    v = floats_min(v, (Floats){v[4], v[5], v[6], v[7], v[0], v[1], v[2], v[3]});
    v = floats_min(v, (Floats){v[2], v[3], v[0], v[1], v[6], v[7], v[4], v[5]});
    return floats_min(v, (Floats){v[1], v[0], v[3], v[2], v[5], v[4], v[7], v[6]});
}

/* Taylor series over half a turn, good to 5e-7. */
static inline void floats_sincos(Floats angle, Floats *sine, Floats *cosine) {
    const float rounder = 0x1.8p23F; /* leaves the nearest whole number in the low bits */
    Floats half_turns = angle * (float)M_1_PI + rounder;
    FloatsBits sign = (FloatsBits)half_turns << 31;
    Floats x = angle - (half_turns - rounder) * (float)M_PI, x2 = x * x, x4 = x2 * x2;
    Floats odd = (1 - x2 * (1.F / 6)) + x4 * ((1.F / 120 - x2 * (1.F / 5040)) +
                                              x4 * (1.F / 362880 - x2 * (1.F / 39916800)));
    Floats even = (1 - x2 * 0.5F) +
                  x4 * ((1.F / 24 - x2 * (1.F / 720)) + x4 * (1.F / 40320 - x2 * (1.F / 3628800)));
    *sine = (Floats)((FloatsBits)(x * odd) ^ sign);
    *cosine = (Floats)((FloatsBits)even ^ sign);
}

static inline Float3 float3_from(Vector3 v) {
    return (Float3){(float)v.x, (float)v.y, (float)v.z};
}

static inline Vector3 float3_widen(Float3 v) {
    return (Vector3){v.x, v.y, v.z};
}

static inline FloatFrame float_frame_from(const Frame *frame) {
    return (FloatFrame){float3_from(frame->x), float3_from(frame->y), float3_from(frame->z),
                        float3_from(frame->origin)};
}

static inline Frame float_frame_widen(const FloatFrame *frame) {
    return (Frame){float3_widen(frame->x), float3_widen(frame->y), float3_widen(frame->z),
                   float3_widen(frame->origin)};
}

static inline Floats3 floats3_of(Float3 v) {
    return (Floats3){floats_of(v.x), floats_of(v.y), floats_of(v.z)};
}

static inline Float3 floats3_lane(const Floats3 *v, unsigned lane) {
    return (Float3){v->x[lane], v->y[lane], v->z[lane]};
}

static inline void floats3_set_lane(Floats3 *lanes, unsigned lane, Float3 v) {
    lanes->x[lane] = v.x;
    lanes->y[lane] = v.y;
    lanes->z[lane] = v.z;
}

static inline Floats3 floats3_subtract(Floats3 a, Floats3 b) {
    return (Floats3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Floats3 floats3_scale(Floats3 a, Floats factor) {
    return (Floats3){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor * b */
static inline Floats3 floats3_step(Floats3 a, Floats factor, Floats3 b) {
    return (Floats3){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline Floats3 floats3_abs(Floats3 a) {
    return (Floats3){floats_abs(a.x), floats_abs(a.y), floats_abs(a.z)};
}

static inline Floats floats3_dot(Floats3 a, Floats3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Floats3 floats3_cross(Floats3 a, Floats3 b) {
    return (Floats3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The squared distance from a box that is centred on the origin. */
static inline Floats floats3_from_box(Floats3 point, Floats3 half) {
    Floats3 past = floats3_subtract(floats3_abs(point), half);
    past = (Floats3){floats_positive(past.x), floats_positive(past.y), floats_positive(past.z)};
    return floats3_dot(past, past);
}

static inline FloatsFrame floats_frame_of(const FloatFrame *frame) {
    return (FloatsFrame){floats3_of(frame->x), floats3_of(frame->y), floats3_of(frame->z),
                         floats3_of(frame->origin)};
}

static inline FloatFrame floats_frame_lane(const FloatsFrame *frame, unsigned lane) {
    return (FloatFrame){floats3_lane(&frame->x, lane), floats3_lane(&frame->y, lane),
                        floats3_lane(&frame->z, lane), floats3_lane(&frame->origin, lane)};
}

/* As their namesakes in frame.h. */
static inline Floats3 floats_frame_point(const FloatsFrame *frame, Floats3 point) {
    Floats3 sum = floats3_step(frame->origin, point.x, frame->x);
    return floats3_step(floats3_step(sum, point.y, frame->y), point.z, frame->z);
}

static inline Floats3 floats_frame_unrotate(const FloatsFrame *frame, Floats3 v) {
    return (Floats3){floats3_dot(frame->x, v), floats3_dot(frame->y, v), floats3_dot(frame->z, v)};
}

static inline FloatsFrame floats_frame_between(const FloatsFrame *a, const FloatsFrame *b) {
    return (FloatsFrame){floats_frame_unrotate(a, b->x), floats_frame_unrotate(a, b->y),
                         floats_frame_unrotate(a, b->z),
                         floats_frame_unrotate(a, floats3_subtract(b->origin, a->origin))};
}
