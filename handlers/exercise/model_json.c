#include "handlers/exercise/model_json.h"

#include "base/budget.h"
#include "handlers/exercise/guard_json.h"
#include "handlers/exercise/rhythm_json.h"
#include "handlers/operations.h"
#include "handlers/resources/network_json.h"
#include "handlers/table/table.h"
#include "solvers/scalar.h"

#include <float.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

const char *const wearer_names[WEARER_COUNT] = {
    [WEARER_NEW] = "new", [WEARER_KNOWN] = "known", [WEARER_CALIBRATED] = "calibrated"};

static const char *const detail_names[DETAIL_COUNT] = {
    [DETAIL_SPREAD] = "spread", [DETAIL_TEMPO] = "tempo", [DETAIL_POSTURE] = "posture"};

Windowing windowing_read(const Field *object, Ticks usual_length) {
    double usual = seconds_of(usual_length);
    double length = field_number_or(field_at(object, "window"), usual, 0.05, 60);
    Windowing windowing = {.length = ticks_of(length)};
    double least = seconds_of(windowing.length / MAX_OPEN_WINDOWS);
    windowing.hop = ticks_of(field_number_or(field_at(object, "hop"),
                                             clamp(seconds_of(usual_length / 5), least, length),
                                             least, length));
    double most = seconds_of((MAX_SMOOTHED_WINDOWS - 1) * windowing.hop);
    windowing.smoothing = ticks_of(field_number_or(
        field_at(object, "smoothing"), fmin(seconds_of(usual_length * 4 / 5), most), 0, most));
    return windowing;
}

void windowing_write(Buffer *out, const Windowing *windowing) {
    write_number(out, "window", seconds_of(windowing->length));
    write_number(out, "hop", seconds_of(windowing->hop));
    write_number(out, "smoothing", seconds_of(windowing->smoothing));
}

size_t exercise_model_channel(const ExerciseModel *model, const char *name) {
    size_t count = model->form.channels.count, found = count;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(model->channels[i], name) == 0)
            return i;
        if (table_names_match(model->channels[i], name))
            found = i;
    }
    return found;
}

void gate_read(Field idle, ExerciseModel *model) {
    if (!field_given(idle) || !field_object(idle, "channels below"))
        return;
    Field names = field_at(&idle, "channels");
    for (size_t i = 0, count = field_array(names, 1, MAX_CHANNELS); i < count; i++) {
        const char *name = field_text(field_item(&names, i));
        size_t channel = exercise_model_channel(model, name);
        if (channel < model->form.channels.count)
            model->form.gate.channels[channel] = true;
        else
            field_fail(field_item(&names, i), "must be one of the model's channels, not '%.80s'",
                       name);
    }
    model->form.gate.below = (float)field_number(field_at(&idle, "below"), 0, MAX_SAMPLE);
}

void exercise_model_feature_name(const ExerciseModel *model, size_t feature,
                                 char name[FEATURE_NAME_SIZE]) {
    const FormModel *form = &model->form;
    FeatureMeaning meaning = form_model_has_windows(form)
                                 ? features_meaning(form_model_feature_set(form), feature)
                                 : (FeatureMeaning){"", feature, false};
    snprintf(name, FEATURE_NAME_SIZE, "%s%s%s%s%s", model->channels[meaning.channel],
             meaning.of_pair ? "*" : "",
             meaning.of_pair ? model->channels[next_axis(form->channels, meaning.channel)] : "",
             *meaning.kind ? "." : "", meaning.kind);
}

void write_names(Buffer *out, const char *key, const char *const *names, size_t count) {
    write_array(out, key);
    for (size_t i = 0; i < count; i++)
        write_text(out, NULL, names[i]);
    write_array_end(out);
}

static void write_gate(Buffer *out, const ExerciseModel *model) {
    write_object(out, "idle");
    write_array(out, "channels");
    for (size_t i = 0; i < model->form.channels.count; i++)
        if (model->form.gate.channels[i])
            write_text(out, NULL, model->channels[i]);
    write_array_end(out);
    write_number(out, "below", model->form.gate.below);
    write_object_end(out);
}

static void write_windows(Buffer *out, const ExerciseModel *model) {
    const FormModel *form = &model->form;
    write_object(out, "windows");
    write_text(out, "time_column", model->time_column);
    windowing_write(out, &form->windowing);
    write_integer(out, "triads", (int64_t)form->channels.triads);
    write_text(out, "wearer", wearer_names[form->wearer]);
    write_text(out, "detail", detail_names[form->detail]);
    write_integer(out, "inputs", (int64_t)form->classifier.inputs);
    write_number(out, "break_below", form->windowing.break_below);
    write_number(out, "rate", form->rate);
    write_array(out, "gyroscopes");
    for (size_t i = 0; i < form->channels.triads; i++)
        write_bool(out, NULL, form->gyroscopes[i]);
    write_array_end(out);
    if (form->gate.below > 0)
        write_gate(out, model);
    guards_write(out, form);
    write_floats(out, "floors", form->classifier.floors, form->classifier.spreads);
    rhythms_write(out, form);
    if (form->classifier.wearing)
        network_write(out, "wearing", form->classifier.wearing);
    write_object_end(out);
}

void exercise_model_write(Buffer *out, const ExerciseModel *model) {
    const Classifier *classifier = &model->form.classifier;
    write_names(out, "labels", model->labels, classifier->labels);
    write_names(out, "channels", model->channels, model->form.channels.count);
    if (form_model_has_windows(&model->form)) {
        write_windows(out, model);
    } else {
        write_array(out, "vector_order");
        for (size_t i = 0; i < classifier->features; i++)
            write_integer(out, NULL, (int64_t)model->vector_order[i]);
        write_array_end(out);
    }
    write_floats(out, "lower", classifier->lower, classifier->features);
    write_floats(out, "upper", classifier->upper, classifier->features);
    write_array(out, "networks");
    for (size_t i = 0; i < classifier->member_count; i++)
        network_write(out, NULL, classifier->members[i]);
    write_array_end(out);
}

static const char *keep_name(ExerciseModel *model, Field field) {
    const char *name = field_text(field);
    size_t size = strlen(name) + 1;
    if (size > TABLE_MAX_NAME + 1)
        field_fail(field, "must be at most %d bytes long", TABLE_MAX_NAME);
    char *copy = call_ok(field.call) ? arena_alloc(&model->names, size) : NULL;
    if (!copy)
        call_out_of_memory(field.call);
    return copy ? memcpy(copy, name, size) : "";
}

static size_t read_names(ExerciseModel *model, Field list, const char **names, size_t least,
                         size_t most) {
    size_t count = field_array(list, least, most);
    for (size_t i = 0; i < count; i++) {
        names[i] = keep_name(model, field_item(&list, i));
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(names[earlier], names[i]) == 0)
                field_fail(field_item(&list, i), "repeats an earlier name");
    }
    return count;
}

#define FORMAT_1_WINDOWS                                                                           \
    "time_column window hop smoothing triads wearer idle sensors pattern floors"

/* What format 2 added. Without it a model reads spreads alone, and counts swings. */
static void read_movement(const Field *windows, FormModel *form) {
    Classifier *classifier = &form->classifier;
    Field detail = field_at(windows, "detail"), gyroscopes = field_at(windows, "gyroscopes");
    form->detail = (FeatureDetail)field_choice(detail, detail_names, DETAIL_COUNT);
    if (form_model_features(form) > MAX_FEATURES) {
        field_fail(detail, "gives more than %d features for these channels", MAX_FEATURES);
        form->detail = DETAIL_SPREAD;
    }
    size_t features = form_model_features(form), triads = form->channels.triads;
    classifier->inputs = (size_t)field_integer(field_at(windows, "inputs"),
                                               (int64_t)classifier->spreads, (int64_t)features);
    form->windowing.break_below = (float)field_number(field_at(windows, "break_below"), 0, 1);
    form->rate = (float)field_number(field_at(windows, "rate"), 0, FLT_MAX);
    for (size_t i = 0, count = field_array(gyroscopes, triads, triads); i < count; i++)
        form->gyroscopes[i] = field_bool_or(field_item(&gyroscopes, i), false);
    rhythms_read(field_at(windows, "rhythms"), form);
    if (field_given(field_at(windows, "wearing")))
        classifier->wearing = network_read(field_at(windows, "wearing"), features, WAYS_OF_WEARING);
}

static void read_windows(const Field *windows, int format, ExerciseModel *model) {
    FormModel *form = &model->form;
    field_object(*windows, format == 1 ? FORMAT_1_WINDOWS
                                       : FORMAT_1_WINDOWS
                               " detail inputs break_below rate gyroscopes rhythms wearing");
    model->time_column = keep_name(model, field_at(windows, "time_column"));
    form->windowing = windowing_read(windows, USUAL_WINDOW);
    form->channels.triads =
        (size_t)field_integer(field_at(windows, "triads"), 0, (int64_t)form->channels.count / 3);
    form->wearer = (Wearer)field_choice(field_at(windows, "wearer"), wearer_names, WEARER_COUNT);
    gate_read(field_at(windows, "idle"), model);
    guards_read(windows, form);
    form->classifier.spreads = 2 * form->channels.count;
    field_floats(field_at(windows, "floors"), form->classifier.floors, form->classifier.spreads);
    if (format > 1)
        read_movement(windows, form);
    for (size_t i = 0; i < form_model_features(form); i++)
        model->vector_order[i] = i;
}

static void read_vector_order(Field list, ExerciseModel *model) {
    size_t features = model->form.channels.count;
    bool taken[MAX_FEATURES] = {0};
    for (size_t i = 0, count = field_array(list, features, features); i < count; i++) {
        size_t feature = (size_t)field_integer(field_item(&list, i), 0, (int64_t)features - 1);
        if (taken[feature])
            field_fail(field_item(&list, i), "repeats an earlier number");
        taken[feature] = true;
        model->vector_order[i] = feature;
    }
}

static void read_networks(Field list, Classifier *classifier) {
    for (size_t i = 0, count = field_array(list, 1, MAX_MEMBERS); i < count; i++) {
        Network *network =
            network_read(field_item(&list, i), classifier->inputs, classifier->labels);
        if (!network)
            return;
        classifier->members[classifier->member_count++] = network;
        Activation last = network->shape.layers[network->shape.layer_count - 1].activation;
        if (last != ACTIVATION_SOFTMAX && last != ACTIVATION_SIGMOID)
            field_fail(field_item(&list, i), "must end in a softmax or a sigmoid layer");
    }
}

static void destroy_model(void *value) {
    ExerciseModel *model = value;
    classifier_clear(&model->form.classifier);
    arena_free(&model->names);
    budget_free(model);
}

static void take_fingerprint(ExerciseModel *model) {
    const Network *network = model->form.classifier.members[0];
    const unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    crypto_shorthash((unsigned char *)&model->fingerprint, (const unsigned char *)network->weights,
                     network->weight_count * sizeof(float), key);
}

static void *load_model(const Field *body, int format) {
    ExerciseModel *model = budget_calloc(1, sizeof *model);
    if (!model) {
        call_out_of_memory(body->call);
        return NULL;
    }
    model->names.limit = 2 * MIB;
    Classifier *classifier = &model->form.classifier;
    Field windows = field_at(body, "windows");
    field_object(*body, "labels channels windows vector_order lower upper networks");
    classifier->labels = read_names(model, field_at(body, "labels"), model->labels, 2, MAX_LABELS);
    model->form.channels.count = read_names(model, field_at(body, "channels"), model->channels, 1,
                                            field_given(windows) ? MAX_CHANNELS : MAX_FEATURES);
    if (field_given(windows))
        read_windows(&windows, format, model);
    else
        read_vector_order(field_at(body, "vector_order"), model);
    classifier->features = form_model_features(&model->form);
    classifier->inputs = classifier->inputs ? classifier->inputs : classifier->features;
    field_floats(field_at(body, "lower"), classifier->lower, classifier->features);
    field_floats(field_at(body, "upper"), classifier->upper, classifier->features);
    read_networks(field_at(body, "networks"), classifier);
    if (!call_ok(body->call)) {
        destroy_model(model);
        return NULL;
    }
    take_fingerprint(model);
    return model;
}

static size_t size_model(const void *value) {
    const ExerciseModel *model = value;
    size_t bytes = sizeof *model + model->names.used + network_size(model->form.classifier.wearing);
    for (size_t i = 0; i < model->form.classifier.member_count; i++)
        bytes += network_size(model->form.classifier.members[i]);
    return bytes;
}

const ModelKind exercise_model_kind = {"exercise",    2,         BUILTIN_CURL_MODEL, load_model,
                                       destroy_model, size_model};
