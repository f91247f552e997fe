#include "tests/weld/beads.h"

#include <math.h>

static void draw_bead(Random *random, double ripple, double *setting, double *width,
                      double *height) {
    static const double centre[] = {4.4, 30, 19, 12}, reach[] = {1.6, 15, 3, 6};
    double u[BEAD_INPUTS];
    for (size_t i = 0; i < BEAD_INPUTS; i++) {
        u[i] = random_between(random, -1, 1);
        setting[i] = centre[i] + reach[i] * u[i];
    }
    double deposit = setting[0] / setting[1];
    *width = 2 * pow(deposit, 0.4) * pow(setting[2], 0.8) *
             exp(ripple * u[0] * u[1] + 0.02 * random_normal(random));
    *height = 28 * pow(deposit, 0.45) * pow(setting[2], -0.5) *
              exp(ripple * cos(3 * u[3]) + 0.02 * random_normal(random));
}

void beads_draw(Beads *beads, size_t rows, double ripple, uint64_t seed) {
    Random random = random_stream(seed, 0);
    for (size_t row = 0; row < rows; row++)
        draw_bead(&random, ripple, beads->settings[row], &beads->measured[0][row],
                  &beads->measured[1][row]);
    WeldTraining *training = &beads->training;
    training->output_count = BEAD_OUTPUTS;
    for (size_t i = 0; i < BEAD_OUTPUTS; i++) {
        training->samples[i] =
            (Sample){rows, BEAD_INPUTS, (double *)beads->settings, .measured = beads->measured[i]};
        training->plans[i] = (Plan){.method = WELD_AUTO, .seed = seed};
        beads->outcomes[i] = (WeldOutcome){.held_out = beads->held_out[i]};
    }
    folds_assign(training->samples, 5, seed, &training->folds);
}
