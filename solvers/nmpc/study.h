/* Runs every controller on every experiment with every seed, and compares each with RK4. */
#pragma once

#include "solvers/drive/simulation.h"
#include "solvers/nmpc/controllers.h"
#include "solvers/nmpc/wilcoxon.h"

enum {
    STUDY_MAX_SEEDS = WILCOXON_MAX_PAIRS
};

typedef struct {
    const Simulation *experiments; /* their controller, config and seed are filled in */
    const ControllerChoice *controllers;
    const uint64_t *seeds;
    size_t experiment_count, controller_count, seed_count;
} Study;

/* Over the seeds. */
typedef struct {
    double mean_error, deviation, max_error; /* m; the deviation is that of the runs' means */
    double mean_iterations, fallback_rate;
    /* Of the runs' mean errors, paired by seed with those of RK4. NaN for RK4 itself, in a study
     * without it, and where the seed changes nothing. */
    double p_value;
} StudyRow;

/* A controller over all experiments. */
typedef struct {
    size_t controller; /* its index in the study */
    double mean_error; /* m */
    /* Of each seed's mean over the experiments, paired with the winner's. NaN for the winner, and
     * where the seed changes nothing. */
    double p_value;
} StudyPlace;

/* Writes a row for each experiment and, within it, each controller; and a place for each
 * controller, best first. False if cancelled or out of memory. */
bool study_run(const Study *study, const Task *task, StudyRow *rows, StudyPlace *ranking);
