/* Eight postures or short moves of an arm, one in each vector lane. */
#pragma once

#include "solvers/geometry/floats.h"
#include "solvers/robot/chain.h"
#include "solvers/scalar.h"

/* In each lane, the postures  joints + t * half_move + e  for all |t| <= 1 and |e[j]| <= slack[j].
 * Each array has an item for each joint. Prismatic joints must stay within their limits. */
typedef struct {
    const Floats *joints;
    const Floats *half_move; /* or NULL */
    const Floats *slack;     /* or NULL; only with half_move */
} Postures;

/* A float is too coarse for an angle that is wound up far, so that is unwound first. */
static inline float posture_value(const Joint *joint, double value) {
    return (float)(fabs(value) > 4 * M_PI && joint->periodic ? wrap_angle(value) : value);
}
