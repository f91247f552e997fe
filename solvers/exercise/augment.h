/* Imitates another wearer, on whom each sensor sits at a slightly different angle and moves a
 * little more or less. */
#pragma once

#include "solvers/exercise/window.h"
#include "solvers/random.h"

/* A channel becomes `shift` plus `from` times the x, y and z of its triad; a single channel has
 * only the first term. */
typedef struct {
    float shift[MAX_CHANNELS], from[3][MAX_CHANNELS];
} Mounting;

/* A calibrated wearer's mounting is known, so their movement turns about the middle of
 * `reference`; for others that is NULL. `angles` marks the channels that are Euler angles. */
void mounting_draw(Channels channels, const bool *angles, const Reference *reference,
                   Random *random, Mounting *mounting);

void mounting_apply(Channels channels, const Mounting *mounting, const float *sample, float *moved);
