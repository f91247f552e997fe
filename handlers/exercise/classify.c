/* POST /v1/exercise/classify */
#include "handlers/exercise/report.h"
#include "handlers/exercise/samples.h"
#include "handlers/exercise/stream_memory.h"
#include "handlers/operations.h"

#include <string.h>

typedef struct {
    Call *call;
    const ExerciseModel *model;
    Memory memory;
    Field features;
    SampleSource input, calibration;
    bool calibrates, of_vectors;
    Samples samples, calibration_samples;
    Stream *stream;  /* NULL for ready-made features */
    Stream *scratch; /* for the calibration */
    size_t windows, calibration_windows;
} Job;

/* Calibration, now or earlier, picks the built-in model that takes it. */
static const ExerciseModel *choose_model(const Job *job) {
    Field name = field_at(&job->call->root, "model");
    if (!field_given(name) && (job->calibrates || stream_memory_is_calibrated(&job->memory)))
        name.json = json_string(BUILTIN_CALIBRATED_MODEL);
    return call_model(name, &exercise_model_kind);
}

static void find_calibration(Job *job) {
    Field field = job->calibration.columns;
    bool takes = job->model->form.wearer == WEARER_CALIBRATED;
    if (job->calibrates && !takes)
        field_fail(field, "needs a model trained with wearer: calibrated, and this is not one");
    else if (job->calibrates && field_given(job->features))
        field_fail(field, "applies to samples, not to ready-made features");
    else if (takes && !job->calibrates && !job->memory.bytes && !field_given(job->features))
        field_fail(field, "is missing: this model needs a few of the wearer's correct repetitions, "
                          "as a dataset's name or as columns of samples");
    else if (job->calibrates && !json_is_object(field.json))
        job->calibration.table = call_dataset(field);
}

static void find_input(Job *job) {
    Call *call = job->call;
    Field dataset = field_at(&call->root, "dataset"), samples = job->input.columns;
    int given = (call->body_type == BODY_CSV) + field_given(dataset) + field_given(samples) +
                field_given(job->features);
    if (given != 1)
        field_fail(call->root,
                   "must have exactly one of samples, dataset, features and a CSV body");
    else if (field_given(samples))
        field_object(samples, NULL);
    else if (!field_given(job->features))
        job->input.table = call_table(dataset);
}

static double window_cost_us(const FormModel *form) {
    double weights = 0;
    for (size_t i = 0; i < form->classifier.member_count; i++)
        weights += (double)form->classifier.members[i]->weight_count;
    double shape = form->detail > DETAIL_SPREAD ? 0.2 * (double)form->channels.count : 0;
    return 5 + shape + weights * 2e-4 + 0.2 * (double)form->classifier.labels;
}

static double reading_cost_us(const Job *job) {
    const FormModel *form = &job->model->form;
    double rows = (double)(source_rows(&job->input) + source_rows(&job->calibration));
    double open = form_model_has_windows(form)
                      ? (double)form->windowing.length / (double)form->windowing.hop
                      : 0;
    return rows * (0.3 + (double)form->channels.count * (0.02 + 0.002 * open));
}

static bool check_windows(Call *call, size_t windows) {
    if (windows > MAX_REPORTED_WINDOWS)
        call_fail(call, STATUS_TOO_LARGE,
                  "the request has %zu windows, and the limit is %d; send it in parts", windows,
                  MAX_REPORTED_WINDOWS);
    return call_ok(call);
}

static void read_vector(const Job *job, const Samples *samples, size_t row, float *vector) {
    size_t features = job->model->form.classifier.features;
    if (!field_given(job->features)) {
        recording_sample(&samples->all, features, row, vector);
        return;
    }
    double values[MAX_FEATURES];
    field_numbers(field_item(&job->features, row), values, features, -MAX_SAMPLE, MAX_SAMPLE);
    for (size_t i = 0; i < features; i++)
        vector[job->model->vector_order[i]] = (float)values[i];
}

static void prepare_vectors(Job *job) {
    Call *call = job->call;
    bool listed = field_given(job->features);
    job->windows =
        listed ? field_batch(job->features, MAX_REPORTED_WINDOWS) : source_rows(&job->input);
    if (job->memory.bytes)
        field_fail(field_at(&call->root, "memory"),
                   "applies to samples in time, not to ready-made features");
    if (check_windows(call, job->windows) && !listed &&
        samples_read(call, &job->input, job->model, &job->samples))
        job->windows = job->samples.all.count;
}

static bool classify_vectors(const Job *job) {
    Call *call = job->call;
    const Classifier *classifier = &job->model->form.classifier;
    size_t count = job->windows;
    ExerciseReport report = {call, job->model, .of_vectors = true,
                             .card = scorecard_create(call, job->model, &job->samples)};
    bool going = true;
    scorecard_turn_to(report.card, &job->samples.all);
    report_begin(&report);
    for (size_t row = 0; row < count && going; row++) {
        float vector[MAX_FEATURES];
        read_vector(job, &job->samples, row, vector);
        WindowReport window = {(double)row, (double)row + 1,
                               .verdict = classifier_judge(classifier, vector)};
        classifier_predict(classifier, vector, window.probabilities);
        window.label = likeliest_label(window.probabilities, classifier->labels);
        report_window(&report, &window);
        going = call_ok(call) && task_report(&call->task, (double)row / (double)count);
    }
    report_end(&report);
    write_null(&call->reply, "memory");
    return going && call_ok(call);
}

static void keep_refusal(void *context, const WindowReport *window) {
    if (window->verdict.status == WINDOW_OUT_OF_RANGE)
        *(Verdict *)context = window->verdict;
}

static bool prepare_calibration(Job *job) {
    Call *call = job->call;
    const FormModel *form = &job->model->form;
    Samples *samples = &job->calibration_samples;
    job->scratch = call_alloc(call, 1, stream_size(form));
    if (!job->scratch || !samples_read(call, &job->calibration, job->model, samples))
        return false;
    if (samples->recording_count > 1)
        return field_fail(
            job->calibration.columns,
            "holds %zu subjects or files; it must be one wearer's correct repetitions",
            samples->recording_count);
    job->calibration_windows = stream_count_windows(form, job->scratch, &samples->all);
    return check_windows(call, job->calibration_windows);
}

static bool calibrate(const Job *job, Stream *stream) {
    const FormModel *form = &job->model->form;
    Field field = job->calibration.columns;
    Reference reference = {0};
    Verdict refusal = {.status = WINDOW_OK};
    Task quiet = task_part(&job->call->task, 0, 0);
    if (!stream_feed(form, job->scratch, &job->calibration_samples.all,
                     &(StreamOutput){keep_refusal, NULL, &refusal, &reference}, &quiet))
        return false;
    if (!reference.windows && refusal.status == WINDOW_OUT_OF_RANGE)
        return field_fail(field, "is out of range: '%s' %s", job->model->channels[refusal.channel],
                          fault_reasons[refusal.fault]);
    if (!reference.windows)
        return field_fail(
            field, "has no whole window of movement; record about %g s of correct repetitions",
            2 * seconds_of(form->windowing.length));
    stream_calibrate(form, stream, &reference);
    return true;
}

static bool check_continuation(const Job *job, const Stream *stream, Samples *samples) {
    Call *call = job->call;
    if (samples->recording_count > 1 && (job->memory.bytes || job->calibrates))
        return field_fail(field_at(&call->root, job->calibrates ? "calibration" : "memory"),
                          "is for one wearer, but the table has %zu subjects or sets",
                          samples->recording_count);
    if (!stream->samples || !samples->all.count)
        return true;
    if (!samples_follow(call, samples, stream->origin + seconds_of(stream->latest)))
        return false;
    double first = recording_time(&samples->all, 0);
    return ticks_of(first - stream->origin) >= stream->latest ||
           field_fail(field_at(&call->root, "memory"),
                      "has samples up to time %.15g, but these go back to %.15g; send only new "
                      "samples, or leave memory out to start afresh",
                      stream->origin + seconds_of(stream->latest), first);
}

static bool report_subjects(const Job *job, Stream *stream, const Samples *samples) {
    const FormModel *form = &job->model->form;
    ExerciseReport report = {job->call, .model = job->model,
                             .card = scorecard_create(job->call, job->model, samples)};
    size_t subjects = samples->recording_count;
    Recording rest = samples->all;
    bool going = true;
    report_begin(&report);
    for (size_t i = 0; i < subjects && going; i++) {
        Recording recording = rows_take(&rest, samples->keys);
        Task part = task_part(&job->call->task, (double)i / (double)subjects,
                              (double)(i + 1) / (double)subjects);
        if (subjects > 1) {
            size_t row = recording.rows[0];
            if (samples->subjects.count > 1)
                report.subject = samples->subjects.names[samples->subjects.of_row[row]];
            report.set = samples->sets.names[samples->sets.of_row[row]];
            memset(stream, 0, stream_size(form));
        }
        scorecard_turn_to(report.card, &recording);
        going =
            stream_feed(form, stream, &recording,
                        &(StreamOutput){report_window, report_repetition, &report, NULL}, &part) &&
            task_report(&part, 1);
    }
    report_end(&report);
    return going && call_ok(job->call);
}

static void prepare_recording(Job *job) {
    Samples *samples = &job->samples;
    if (!(job->stream = stream_memory_open(job->call, &job->memory, job->model)) ||
        !samples_read(job->call, &job->input, job->model, &job->samples))
        return;
    const Stream *stream = job->stream;
    if (!check_continuation(job, stream, samples) || (job->calibrates && !prepare_calibration(job)))
        return;
    for (Recording rest = samples->all; rest.count;) {
        Recording recording = rows_take(&rest, samples->keys);
        job->windows += stream_count_windows(&job->model->form, stream, &recording);
    }
    check_windows(job->call, job->windows);
}

static bool classify_recording(const Job *job) {
    Call *call = job->call;
    const FormModel *form = &job->model->form;
    Stream *stream = job->stream;
    if ((job->calibrates && !calibrate(job, stream)) ||
        !report_subjects(job, stream, &job->samples))
        return false;
    if (!job->windows && !job->memory.bytes)
        call_warn(call,
                  "no window is complete: the first needs samples over %g s; send the next ones "
                  "with this memory",
                  seconds_of(form->windowing.length));
    if (job->samples.recording_count > 1)
        write_null(&call->reply, "memory");
    else
        stream_memory_write(call, job->model, stream);
    return call_ok(call);
}

static void *prepare(Call *call) {
    const Field *request = call_fields(
        call, "model samples dataset features calibration memory time_column subject_column "
              "set_column label_column time_unit date_order rate columns");
    Job job = {
        call, .memory = stream_memory_read(call), .features = field_at(request, "features"),
        .input.columns = field_at(request, "samples"),
        .calibration = {.columns = field_at(request, "calibration"), .is_calibration = true}};
    job.calibrates = field_given(job.calibration.columns);
    job.model = choose_model(&job);
    if (!job.model)
        return NULL;
    find_calibration(&job);
    find_input(&job);
    if (!call_ok(call))
        return NULL;
    job.of_vectors = field_given(job.features) || !form_model_has_windows(&job.model->form);
    (job.of_vectors ? prepare_vectors : prepare_recording)(&job);
    double windows = (double)(job.windows + job.calibration_windows);
    return call_estimate(call, call_copy(call, &job, sizeof job),
                         reading_cost_us(&job) + windows * window_cost_us(&job.model->form));
}

static bool run(Call *call, void *prepared) {
    (void)call;
    const Job *job = prepared;
    return job->of_vectors ? classify_vectors(job) : classify_recording(job);
}

const Handler exercise_classify_handler = {prepare, run};
