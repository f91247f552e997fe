/* Decides how the paper's methods fit a measure: by cross-validation, or as the paper did. */
#pragma once

#include "solvers/weld/regressor.h"

typedef enum {
    WELD_AUTO,
    WELD_MK_SVR,
    WELD_SVR,
    WELD_METHOD_COUNT
} WeldMethod;

typedef enum {
    PRESET_NONE,
    PRESET_PAPER_WIDTH,
    PRESET_PAPER_HEIGHT
} Preset;

typedef struct {
    WeldMethod method;
    Preset preset; /* goes with WELD_MK_SVR or WELD_SVR */
    uint64_t seed;
} Plan;

/* Sees no rows but the sample's. False if cancelled or out of memory. */
bool recipe_choose(const Sample *sample, const Plan *plan, Recipe *recipe, const Task *task);
