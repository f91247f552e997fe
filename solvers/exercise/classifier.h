/* From feature vectors to the probabilities of labels. */
#pragma once

#include "solvers/exercise/cycles.h"
#include "solvers/exercise/features.h"
#include "solvers/exercise/pattern.h"
#include "solvers/exercise/wearing.h"
#include "solvers/learn/network.h"

enum {
    MAX_LABELS = 64,
    MAX_FEATURES = NETWORK_MAX_WIDTH,
    MAX_MEMBERS = 5
};

typedef struct {
    size_t features, labels;
    size_t inputs;        /* how many of the features, from the first, the members read */
    FeatureDetail detail; /* of those; kept only while training */
    /* The first `spreads` features are deviations and ranges. Networks see ln(feature + floor), so
     * that larger movements shift the inputs instead of scaling them. */
    size_t spreads;
    float floors[MAX_FEATURES];
    float lower[MAX_FEATURES], upper[MAX_FEATURES]; /* the limits for a ready-made vector */
    Network *members[MAX_MEMBERS];
    size_t member_count;
    Network *wearing; /* reads all the features, and gives each way's probability; may be NULL */
} Classifier;

/* The numerical part of a model; the handlers keep its names. */
typedef struct {
    Windowing windowing; /* all zero for a model of ready-made vectors, which has no sensors */
    Channels channels;
    Wearer wearer;
    FeatureDetail detail;
    float rate;                    /* Hz, in training; 0 if that was not kept */
    bool gyroscopes[MAX_CHANNELS]; /* by triad */
    IdleGate gate;
    Guard guard;
    Pattern pattern;
    Classifier classifier;
    bool has_rhythms; /* false in format 1, which counts as in swings.h */
    Rhythm rhythms[MAX_LABELS];
} FormModel;

static inline bool form_model_has_windows(const FormModel *model) {
    return model->windowing.length > 0;
}

static inline FeatureSet form_model_feature_set(const FormModel *model) {
    return (FeatureSet){model->channels, model->wearer, model->detail};
}

static inline size_t form_model_features(const FormModel *model) {
    return form_model_has_windows(model) ? features_count(form_model_feature_set(model))
                                         : model->channels.count;
}

/* Whether it is for one device, which may be worn another way. */
static inline bool form_model_is_band(const FormModel *model) {
    return model->channels.triads && model->channels.triads <= MAX_BAND_TRIADS;
}

/* Whether a window that is not idle deserves a label. `history` is as for pattern_judge. */
Verdict form_model_judge(const FormModel *model, const Level *levels, const float *deviations,
                         float *history);

/* Destroys the networks. */
void classifier_clear(Classifier *classifier);

/* The networks' first `count` inputs for one vector. */
void classifier_prepare(const Classifier *classifier, const float *features, size_t count,
                        float *inputs);

/* The members' mean output, scaled to sum to 1. */
void classifier_predict(const Classifier *classifier, const float *features, float *probabilities);

/* WINDOW_OK or WINDOW_OUT_OF_RANGE; the verdict's `channel` is then a feature. */
Verdict classifier_judge(const Classifier *classifier, const float *features);

size_t likeliest_label(const float *probabilities, size_t labels);
