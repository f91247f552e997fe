#include "solvers/exercise/classifier.h"

#include <string.h>

/* The first sensor whose readings are exactly constant, or the number of sensors if there is none.
 * A coarse sensor at rest can be constant too, so one that ever was in training is let off, unless
 * all sensors are constant. */
static size_t find_frozen(const FormModel *model, const Level *levels) {
    Channels channels = model->channels;
    size_t sensors = motion_sensors(channels), still = 0, frozen = sensors;
    for (size_t sensor = sensors; sensor-- > 0;) {
        if (levels[sensor].motion > 0)
            continue;
        still++;
        for (size_t axis = 0; axis < sensor_axes(channels, sensor); axis++)
            if (channels.triads && model->guard.sensors[sensor].usual_motion > 0 &&
                model->pattern.unseen[sensor_channel(channels, sensor, axis)] == 0)
                frozen = sensor;
    }
    return still == sensors ? 0 : frozen;
}

Verdict form_model_judge(const FormModel *model, const Level *levels, const float *deviations,
                         float *history) {
    Channels channels = model->channels;
    /* A model with an idle gate has already found that this window is not rest. */
    bool resting = model->gate.below == 0 && guard_is_resting(&model->guard, channels, levels);
    Verdict alone = guard_judge(&model->guard, channels, levels, resting, NULL);
    Verdict together = pattern_judge(&model->pattern, channels, deviations, resting, history);
    size_t frozen = find_frozen(model, levels);
    if (frozen < motion_sensors(channels))
        return (Verdict){WINDOW_OUT_OF_RANGE, FAULT_FROZEN, frozen};
    if (alone.status == WINDOW_OK)
        return together;
    /* The guard knows only the sensor; the pattern may know the axis. */
    if (channel_sensor(channels, together.channel) == channel_sensor(channels, alone.channel))
        alone.channel = together.channel;
    return alone;
}

void classifier_clear(Classifier *classifier) {
    while (classifier->member_count)
        network_destroy(classifier->members[--classifier->member_count]);
    network_destroy(classifier->wearing);
    classifier->wearing = NULL;
}

void classifier_prepare(const Classifier *classifier, const float *features, size_t count,
                        float *inputs) {
    memcpy(inputs, features, count * sizeof *inputs);
    for (size_t i = 0; i < classifier->spreads; i++)
        inputs[i] = logf(features[i] + classifier->floors[i]);
}

void classifier_predict(const Classifier *classifier, const float *features, float *probabilities) {
    float inputs[MAX_FEATURES], outputs[MAX_LABELS], total = 0;
    classifier_prepare(classifier, features, classifier->inputs, inputs);
    memset(probabilities, 0, classifier->labels * sizeof *probabilities);
    for (size_t member = 0; member < classifier->member_count; member++) {
        network_forward(classifier->members[member], inputs, outputs);
        for (size_t i = 0; i < classifier->labels; i++) {
            probabilities[i] += outputs[i];
            total += outputs[i];
        }
    }
    for (size_t i = 0; i < classifier->labels; i++)
        probabilities[i] /= total;
}

Verdict classifier_judge(const Classifier *classifier, const float *features) {
    for (size_t i = 0; i < classifier->features; i++) {
        if (features[i] > classifier->upper[i])
            return (Verdict){WINDOW_OUT_OF_RANGE, FAULT_TOO_LARGE, i};
        if (features[i] < classifier->lower[i])
            return (Verdict){WINDOW_OUT_OF_RANGE, FAULT_TOO_SMALL, i};
    }
    return (Verdict){.status = WINDOW_OK};
}

size_t likeliest_label(const float *probabilities, size_t labels) {
    size_t best = 0;
    for (size_t i = 1; i < labels; i++)
        if (probabilities[i] > probabilities[best])
            best = i;
    return best;
}
