/* A bead model with its column names, and the JSON that it is stored as. */
#pragma once

#include "handlers/resources/model.h"
#include "handlers/weld/names.h"
#include "solvers/weld/train.h"

enum {
    WELD_MAX_UNIT = 31 /* bytes */
};

/* What call_model gives for weld_model_kind. */
typedef struct {
    WeldModel model;
    Names inputs, outputs;
    const char *categories[WELD_MAX_CATEGORIES];    /* each input's in turn */
    double steps[WELD_MAX_INPUTS];                  /* 1 for a switch of 0 or 1; otherwise 0 */
    char units[WELD_MAX_INPUTS][WELD_MAX_UNIT + 1]; /* from the training's row of units, or "" */
} NamedModel;

static inline const char *const *weld_categories(const NamedModel *named, size_t input) {
    return named->categories + first_category(named->model.region.ranges.levels, input);
}

extern const char *const weld_method_names[WELD_METHOD_COUNT];
extern const char *const weld_trend_names[TREND_TYPE_COUNT];

/* Members that the training's reply and the stored model share. */
void weld_write_inputs(Buffer *out, const NamedModel *named);
void weld_write_kernels(Buffer *out, const char *key, const Regressor *regressor);
void weld_write_trend(Buffer *out, const Regressor *regressor);
void weld_write_held_out(Buffer *out, const Names *outputs, const WeldTraining *training,
                         const WeldOutcome *outcomes);

/* The members of the stored `model`. */
void weld_write_model(Buffer *out, const NamedModel *named, const WeldTraining *training,
                      const WeldOutcome *outcomes);
