/* Synthetic beads: a power law with a ripple that no trend can follow, and 2% noise. */
#pragma once

#include "solvers/random.h"
#include "solvers/weld/train.h"

enum {
    BEAD_INPUTS = 4,
    BEAD_OUTPUTS = 2,
    MAX_BEADS = 200
};

typedef struct {
    double settings[MAX_BEADS][BEAD_INPUTS];
    double measured[BEAD_OUTPUTS][MAX_BEADS], held_out[BEAD_OUTPUTS][MAX_BEADS];
    WeldTraining training;
    WeldOutcome outcomes[BEAD_OUTPUTS];
} Beads;

/* Draws the beads, and sets up their training by `auto` with five folds. */
void beads_draw(Beads *beads, size_t rows, double ripple, uint64_t seed);
