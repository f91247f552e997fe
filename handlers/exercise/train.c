/* POST /v1/exercise/train */
#include "handlers/exercise/scores.h"
#include "handlers/operations.h"

#include <string.h>

#define CUTTING_SHARE 0.1 /* of the progress */

static const double training_cost_us = 1e6;

static const char *const method_names[] = {
    [METHOD_ENSEMBLE] = "ensemble", [METHOD_IBKA_BPNN] = "ibka_bpnn", [METHOD_BPNN] = "bpnn"};

typedef struct {
    Call *call;
    ExerciseModel *model;
    FormRecipe recipe;
    bool validates;
    Cutting cutting;
    Labelled data;
    Corpus corpus;
} Job;

static void read_options(Job *job, const Field *request) {
    FormModel *form = &job->model->form;
    job->recipe.method = (FormMethod)field_choice_or(field_at(request, "method"), METHOD_ENSEMBLE,
                                                     method_names, COUNT_OF(method_names));
    job->validates = field_bool_or(field_at(request, "validate"), true);
    form->wearer = (Wearer)field_choice_or(field_at(request, "wearer"), WEARER_NEW, wearer_names,
                                           WEARER_COUNT);
    form->windowing = windowing_read(request, USUAL_WINDOW);
    job->recipe.chooses_smoothing = !field_given(field_at(request, "smoothing"));
    job->recipe.seed = call_seed(job->call);
    job->cutting = (Cutting){
        .skip_start = ticks_of(field_number_or(field_at(request, "skip_start"), 0, 0, 3600)),
        .seed = call_seed(job->call) + 1};
}

static void check_vector_options(const Job *job, const Field *request) {
    static const char *const timed[] = {"window", "hop", "smoothing", "idle", "uncounted"};
    const char *advice = "needs samples in time, but the table has no column 'time'; name yours in "
                         "time_column, or give rate";
    for (size_t i = 0; i < COUNT_OF(timed); i++)
        if (field_given(field_at(request, timed[i])))
            field_fail(field_at(request, timed[i]), "%s", advice);
    if (job->cutting.skip_start)
        field_fail(field_at(request, "skip_start"), "%s", advice);
    if (job->model->form.wearer == WEARER_CALIBRATED)
        field_fail(field_at(request, "wearer"), "'calibrated' %s", advice);
}

static size_t choose_reference_label(const Job *job, Field field) {
    const Groups *labels = &job->data.labels;
    bool calibrated = job->model->form.wearer == WEARER_CALIBRATED;
    if (field_given(field) && !calibrated)
        field_fail(field, "applies only with wearer: calibrated");
    if (field_given(field) || !calibrated)
        return (size_t)field_choice_or(field, 0, labels->names, labels->count);
    for (size_t i = 0; i < labels->count; i++)
        if (table_names_match(labels->names[i], "standard") ||
            table_names_match(labels->names[i], "correct"))
            return i;
    call_warn(
        job->call,
        "the first row's label, '%s', is taken to be correct form; name another in reference_label",
        labels->names[labels->of_row[0]]);
    return labels->of_row[0];
}

/* By default, those whose names say that nobody is exercising. */
static void read_uncounted(Job *job, Field list) {
    static const char *const words[] = {"rest",  "resting", "idle", "pause", "break",
                                        "still", "none",    "null", "other"};
    const Groups *labels = &job->data.labels;
    for (size_t i = 0; !field_given(list) && i < labels->count; i++)
        for (size_t word = 0; word < COUNT_OF(words); word++)
            job->recipe.uncounted[i] |= table_names_match(labels->names[i], words[word]);
    for (size_t i = 0, count = field_given(list) ? field_array(list, 0, MAX_LABELS) : 0; i < count;
         i++)
        job->recipe.uncounted[field_choice(field_item(&list, i), labels->names, labels->count)] =
            true;
}

static void describe_channels(Job *job) {
    ExerciseModel *model = job->model;
    for (size_t i = 0; i < model->form.channels.count; i++)
        job->cutting.angles[i] = channel_is_angle(model->channels[i]);
    for (size_t i = 0; i < model->form.channels.triads; i++)
        model->form.gyroscopes[i] = channel_is_gyroscope(model->channels[i]);
}

/* Shortens the default window for sets that are clips of one repetition. */
static void fit_window(Job *job) {
    const Field *request = &job->call->root;
    if (field_given(field_at(request, "window")))
        return;
    Ticks length = corpus_fitting_window(job->data.series, job->data.series_count, USUAL_WINDOW);
    job->model->form.windowing = windowing_read(request, length);
}

/* Allows the richest feature level within MAX_FEATURES. The paper's methods use spreads alone. */
static void allow_detail(Job *job) {
    FormModel *form = &job->model->form;
    form->detail = job->recipe.method == METHOD_ENSEMBLE ? DETAIL_POSTURE : DETAIL_SPREAD;
    while (form_model_features(form) > MAX_FEATURES)
        form->detail--;
    for (size_t i = 0; i < form_model_features(form); i++)
        job->model->vector_order[i] = i;
}

static bool build_corpus(Job *job) {
    Call *call = job->call;
    const FormModel *form = &job->model->form;
    const Labelled *data = &job->data;
    size_t count = corpus_count(form, data->series, data->series_count),
           features = form_model_features(form);
    if (features && count > CORPUS_MAX_VALUES / features)
        return call_fail(
            call, STATUS_TOO_LARGE,
            "the table gives %zu vectors of %zu features, and the limit for that many is "
            "%zu; use fewer rows or channels, or a longer hop",
            count, features, CORPUS_MAX_VALUES / features);
    if (form_model_has_windows(form))
        allow_detail(job);
    Task task = task_part(&call->task, 0, CUTTING_SHARE);
    CorpusStatus status =
        corpus_build(&job->corpus, form, data->series, data->series_count, &job->cutting, &task);
    if (status != CORPUS_UNCALIBRATED)
        return status == CORPUS_OK || call_gave_up(call);
    const char *subject = data->subjects.names[job->corpus.uncalibrated_subject];
    return call_fail(call, STATUS_INVALID,
                     "subject '%.80s' has no window labelled '%s' to be calibrated with",
                     subject ? subject : "", data->labels.names[job->cutting.reference_label]);
}

/* Picks what to hold out, and says which labels the model cannot learn or be scored on. */
static bool plan_validation(const Job *job, HoldOut *hold_out) {
    const Corpus *corpus = &job->corpus;
    size_t subjects[MAX_LABELS] = {0}, last_subject[MAX_LABELS] = {0}, present = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        Example example = corpus->examples[i];
        present += !subjects[example.label];
        subjects[example.label] +=
            !subjects[example.label] || last_subject[example.label] != example.subject;
        last_subject[example.label] = example.subject;
    }
    if (present < 2)
        return call_fail(
            job->call, STATUS_INVALID,
            "training needs windows of at least 2 labels, but has them for %zu: each needs "
            "over %g s of one subject and label (left out: %zu idle, %zu with gaps, %zu by "
            "skip_start, %zu for calibration)",
            present, seconds_of(job->model->form.windowing.length), corpus->idle, corpus->gaps,
            corpus->skipped, corpus->calibrating);
    Wearer wearer = job->model->form.wearer;
    *hold_out = job->validates ? validation_hold_out(corpus, wearer) : HOLD_OUT_NOTHING;
    if (*hold_out == HOLD_OUT_BLOCKS && wearer != WEARER_KNOWN)
        call_warn(
            job->call,
            "with one subject, validation holds out blocks of time; expect less for a new wearer");
    for (size_t i = 0; i < job->data.labels.count; i++)
        if (!subjects[i])
            call_warn(job->call,
                      "the label '%s' has no usable window, so the model has not learnt it",
                      job->model->labels[i]);
        else if (subjects[i] == 1 && *hold_out == HOLD_OUT_SUBJECTS)
            call_warn(job->call,
                      "only one subject has the label '%s', so validation cannot get it right",
                      job->model->labels[i]);
    return true;
}

static void write_inputs(Buffer *out, const Job *job) {
    const ExerciseModel *model = job->model;
    write_names(out, "labels", model->labels, model->form.classifier.labels);
    write_names(out, "channels", job->data.channels, model->form.channels.count);
    write_names(out, "counters", job->data.counters, job->data.counter_count);
    write_array(out, "features");
    for (size_t i = 0; i < model->form.classifier.features; i++) {
        char name[FEATURE_NAME_SIZE];
        exercise_model_feature_name(model, model->vector_order[i], name);
        write_text(out, NULL, name);
    }
    write_array_end(out);
    write_object(out, "windows");
    write_integer(out, "used", (int64_t)job->corpus.count);
    write_integer(out, "idle", (int64_t)job->corpus.idle);
    write_integer(out, "gap", (int64_t)job->corpus.gaps);
    write_integer(out, "skipped", (int64_t)job->corpus.skipped);
    write_integer(out, "calibration", (int64_t)job->corpus.calibrating);
    write_object_end(out);
}

static void write_periods(Buffer *out, const ExerciseModel *model) {
    const FormModel *form = &model->form;
    double cell = (double)trace_cell_length(&form->windowing);
    write_object(out, "periods");
    for (size_t i = 0; i < form->classifier.labels; i++)
        if (form->rhythms[i].period > 0)
            write_number(out, model->labels[i], seconds_of(llrint(form->rhythms[i].period * cell)));
        else
            write_null(out, model->labels[i]);
    write_object_end(out);
}

static void warn_of_uncounted(const Job *job) {
    const FormModel *form = &job->model->form;
    for (size_t i = 0; form->has_rhythms && i < form->classifier.labels; i++)
        if (form->rhythms[i].period == 0 && !job->recipe.uncounted[i])
            call_warn(job->call,
                      "the sets of '%s' do not repeat, so none of its repetitions will be counted; "
                      "if it has none, list it in uncounted",
                      job->model->labels[i]);
}

static void warn_of_unknown_rest(const Job *job) {
    const FormModel *form = &job->model->form;
    if (form->has_rhythms && !form_knows_rest(form, &job->recipe) &&
        !field_given(field_at(&job->call->root, "uncounted")))
        call_warn(job->call,
                  "no label is for rest and there is no idle gate, so movement between sets gets "
                  "the nearest exercise's label and may be counted; add recordings labelled "
                  "'rest', or name the label that is rest in uncounted");
}

static void write_recipe(Buffer *out, const Job *job, const Convergence *convergence) {
    const FormModel *form = &job->model->form;
    write_text(out, "method", method_names[job->recipe.method]);
    write_text(out, "wearer", wearer_names[form->wearer]);
    if (form->wearer == WEARER_CALIBRATED)
        write_text(out, "reference_label", job->model->labels[job->cutting.reference_label]);
    if (form_model_has_windows(form)) {
        windowing_write(out, &form->windowing);
        write_periods(out, job->model);
    }
    write_integer(out, "hidden_units", (int64_t)form->classifier.members[0]->shape.layers[0].units);
    write_numbers(out, "convergence", convergence->loss, convergence->epochs);
    if (convergence->iterations)
        write_numbers(out, "search_convergence", convergence->search, convergence->iterations);
}

static bool train(Job *job) {
    Call *call = job->call;
    if (!build_corpus(job) || !plan_validation(job, &job->recipe.hold_out))
        return false;
    HeldOutResult *outcomes = call_alloc(call, job->corpus.count, sizeof *outcomes);
    Convergence convergence;
    Task task = task_part(&call->task, CUTTING_SHARE, 1);
    if (!outcomes ||
        !form_train(&job->model->form, &job->corpus, &job->recipe, &task, &convergence, outcomes))
        return call_gave_up(call);
    scores_write(call, &job->data, &job->corpus, outcomes, job->recipe.hold_out);
    warn_of_uncounted(job);
    warn_of_unknown_rest(job);
    write_inputs(&call->reply, job);
    write_recipe(&call->reply, job, &convergence);
    exercise_model_write(call_model_begin(call), job->model);
    return call_ok(call);
}

static void *prepare(Call *call) {
    const Field *request = call_fields(
        call, "name dataset method wearer channels window hop smoothing skip_start idle validate "
              "reference_label time_column subject_column label_column set_column time_unit "
              "date_order rate columns vectors uncounted");
    Job *job = call_alloc(call, 1, sizeof *job);
    if (!job || !(job->model = call_alloc(call, 1, sizeof *job->model)))
        return NULL;
    job->call = call;
    call_model_name(call);
    read_options(job, request);
    const Table *table = call_table(field_at(request, "dataset"));
    if (!table || !labelled_read(call, table, job->model, &job->data))
        return NULL;
    if (form_model_has_windows(&job->model->form)) {
        gate_read(field_at(request, "idle"), job->model);
        read_uncounted(job, field_at(request, "uncounted"));
        describe_channels(job);
        fit_window(job);
    } else {
        check_vector_options(job, request);
    }
    job->cutting.reference_label =
        choose_reference_label(job, field_at(request, "reference_label"));
    return call_estimate(call, job, training_cost_us);
}

static bool run(Call *call, void *prepared) {
    (void)call;
    Job *job = prepared;
    bool trained = train(job);
    corpus_free(&job->corpus);
    classifier_clear(&job->model->form.classifier);
    return trained;
}

const Handler exercise_train_handler = {prepare, run};
