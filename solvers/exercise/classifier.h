/* From feature vectors to the probabilities of labels. */
#pragma once

#include "solvers/exercise/pattern.h"
#include "solvers/learn/network.h"

enum {
    MAX_LABELS = 64,
    MAX_FEATURES = NETWORK_MAX_WIDTH,
    MAX_MEMBERS = 5
};

typedef struct {
    size_t features, labels;
    /* The first `spreads` features are deviations and ranges. Networks see ln(feature + floor),
     * so that a livelier wearer shifts them instead of stretching them. */
    size_t spreads;
    float floors[MAX_FEATURES];
    float lower[MAX_FEATURES], upper[MAX_FEATURES]; /* the limits for a ready-made vector */
    Network *members[MAX_MEMBERS];
    size_t member_count;
} Classifier;

/* What a model knows, names aside. */
typedef struct {
    Windowing windowing; /* all zero for a model of ready-made vectors, which has no sensors */
    Channels channels;
    Wearer wearer;
    IdleGate gate;
    Guard guard;
    Pattern pattern;
    Classifier classifier;
} FormModel;

static inline bool form_model_has_windows(const FormModel *model) {
    return model->windowing.length > 0;
}

static inline size_t form_model_features(const FormModel *model) {
    return form_model_has_windows(model) ? window_feature_count(model->channels, model->wearer)
                                         : model->channels.count;
}

/* Whether a window that is not idle deserves a label. `history` is as for pattern_judge. */
Verdict form_model_judge(const FormModel *model, const Level *levels, const float *deviations,
                         float *history);

/* Destroys the networks. */
void classifier_clear(Classifier *classifier);

/* The networks' inputs for one vector. */
void classifier_prepare(const Classifier *classifier, const float *features, float *inputs);

/* The members' mean output, scaled to sum to 1. */
void classifier_predict(const Classifier *classifier, const float *features, float *probabilities);

/* WINDOW_OK or WINDOW_OUT_OF_RANGE; the verdict's `channel` is then a feature. */
Verdict classifier_judge(const Classifier *classifier, const float *features);

size_t likeliest_label(const float *probabilities, size_t labels);
