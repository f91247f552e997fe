/* The experiments of a study: the paper's ten, or the user's own. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/drive/simulation.h"

enum {
    MAX_EXPERIMENTS = 50
};

typedef struct {
    size_t count;
    const char *names[MAX_EXPERIMENTS];
    Simulation simulations[MAX_EXPERIMENTS];
} Experiments;

/* Reads the request's `experiments`, for a robot with this config's limits and dt. */
void read_experiments(const Field *request, const NmpcConfig *config, Experiments *experiments);
