/* Data augmentation: imitates another wearer, by rotating and scaling each sensor a little. */
#pragma once

#include "solvers/exercise/window.h"
#include "solvers/random.h"

/* A channel becomes `shift` plus `from` times the x, y and z of its triad; a single channel has
 * only the first term. */
typedef struct {
    float shift[MAX_CHANNELS], from[3][MAX_CHANNELS];
} Mounting;

/* Draws a random mounting. For a calibrated wearer it rotates about the middle of `reference`,
 * since their mounting is known; for others `reference` is NULL. `angles` marks the channels that
 * are Euler angles. */
void mounting_draw(Channels channels, const bool *angles, const Reference *reference,
                   Random *random, Mounting *mounting);

void mounting_apply(Channels channels, const Mounting *mounting, const float *sample, float *moved);
