/* An exercise model with its names, and its stored form. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/exercise/classifier.h"

#define BUILTIN_CURL_MODEL "exercise_curl"
#define BUILTIN_CALIBRATED_MODEL "exercise_curl_calibrated"

#define USUAL_WINDOW 2500000 /* ticks */

enum {
    FEATURE_NAME_SIZE = 600,
    WEARER_COUNT = WEARER_CALIBRATED + 1
};

typedef struct {
    FormModel form;
    const char *labels[MAX_LABELS];
    const char *channels[MAX_FEATURES]; /* in the order of a sample */
    const char *time_column;
    /* For each place in a request's ready-made vector, the feature that it holds. */
    size_t vector_order[MAX_FEATURES];
    /* These two are set when a model is loaded. */
    uint64_t fingerprint; /* tells one model's `memory` from another's */
    Arena names;
} ExerciseModel;

extern const char *const wearer_names[WEARER_COUNT];

/* Reads `window`, `hop` and `smoothing`, which a training and a stored model both have. */
Windowing windowing_read(const Field *object, Ticks usual_length);
void windowing_write(Buffer *out, const Windowing *windowing);

/* Reads `{channels, below}` into the model's gate, if it is given. */
void gate_read(Field idle, ExerciseModel *model);

/* The channel of that name, as a table would match it, or the number of channels. */
size_t exercise_model_channel(const ExerciseModel *model, const char *name);

/* Such as "accel_arm_x.range". */
void exercise_model_feature_name(const ExerciseModel *model, size_t feature,
                                 char name[FEATURE_NAME_SIZE]);

/* Writes the members of `model`. */
void exercise_model_write(Buffer *out, const ExerciseModel *model);

void write_names(Buffer *out, const char *key, const char *const *names, size_t count);
