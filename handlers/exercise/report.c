#include "handlers/exercise/report.h"

#include "base/number.h"

#include <stdio.h>

static const char *const status_names[WINDOW_STATUS_COUNT] = {[WINDOW_OK] = "ok",
                                                              [WINDOW_IDLE] = "idle",
                                                              [WINDOW_OUT_OF_RANGE] =
                                                                  "out_of_range",
                                                              [WINDOW_GAP] = "gap"};

const char *const fault_reasons[FAULT_COUNT] = {
    [FAULT_TOO_LARGE] = "is far larger than in training",
    [FAULT_TOO_SMALL] = "is far smaller than in training",
    [FAULT_NO_OFFSET] = "lacks the steady part, such as gravity, that it had in training",
    [FAULT_TOO_STILL] = "moves far less, beside the other sensors, than in training",
    [FAULT_TOO_NOISY] = "is noise where training had smooth movement",
    [FAULT_TOO_LIVELY] = "moves far more, beside the other sensors, than in training",
    [FAULT_UNFAMILIAR] = "is the oddest part of a movement unlike any in training",
    [FAULT_FROZEN] = "is frozen: it reads the same all through the window",
    [FAULT_LOW_RATE] = "is sampled at a far lower rate than in training"};

static const char *const wearing_names[WAYS_OF_WEARING] = {[WORN_TURNED] = "turned",
                                                           [WORN_MIRRORED] = "other_wrist",
                                                           [WORN_MIRRORED_AND_TURNED] =
                                                               "other_wrist"};

void report_begin(ExerciseReport *report) {
    write_array(&report->call->reply, "windows");
}

static void name_culprit(const ExerciseReport *report, Verdict verdict,
                         char name[FEATURE_NAME_SIZE]) {
    if (report->of_vectors)
        exercise_model_feature_name(report->model, verdict.channel, name);
    else
        snprintf(name, FEATURE_NAME_SIZE, "%s", report->model->channels[verdict.channel]);
}

static void write_probabilities(Buffer *out, const ExerciseModel *model,
                                const float *probabilities) {
    write_object(out, "probabilities");
    for (size_t i = 0; i < model->form.classifier.labels; i++) {
        char text[NUMBER_TEXT_MAX];
        write_raw(out, model->labels[i], text,
                  (size_t)(number_format_float(text, probabilities[i]) - text));
    }
    write_object_end(out);
}

static void add_to_summary(ExerciseReport *report, const WindowReport *window) {
    const Windowing *windowing = &report->model->form.windowing;
    WindowStatus status = window->verdict.status;
    report->windows[status]++;
    if (status == WINDOW_OUT_OF_RANGE && window->verdict.fault != FAULT_LOW_RATE &&
        !report->refusals++)
        report->first_refusal = window->verdict;
    report->sampled_windows += window->rate > 0;
    if (window->rate > 0 && stream_rate_is_low(&report->model->form, window->rate)) {
        report->slow_windows++;
        report->slow_rate = fmaxf(report->slow_rate, window->rate);
    }
    /* Windows overlap, so each stands for one hop of the time. */
    report->ticks[status] += status == WINDOW_GAP ? ticks_of(window->end - window->start) -
                                                        windowing->length + windowing->hop
                                                  : windowing->hop;
    if (status != WINDOW_OK)
        return;
    report->label_windows[window->label]++;
    report->ways[window->wearing]++;
}

void report_repetition(void *context, const RepetitionReport *repetition) {
    ExerciseReport *report = context;
    Buffer *out = &report->repetitions;
    report->label_repetitions[repetition->label]++;
    write_object(out, NULL);
    if (report->subject)
        write_text(out, "subject", report->subject);
    if (report->set)
        write_text(out, "set", report->set);
    write_number(out, "start", repetition->start);
    write_number(out, "end", repetition->end);
    write_number(out, "time", repetition->time);
    write_text(out, "label", report->model->labels[repetition->label]);
    if (repetition->estimated)
        write_bool(out, "estimated", true);
    write_object_end(out);
}

void report_window(void *context, const WindowReport *window) {
    ExerciseReport *report = context;
    Buffer *out = &report->call->reply;
    Verdict verdict = window->verdict;
    if (verdict.status == WINDOW_OK && !isfinite(window->probabilities[window->label]))
        call_fail(report->call, STATUS_INVALID,
                  "the model overflows on this input; train it again");
    write_object(out, NULL);
    if (report->subject)
        write_text(out, "subject", report->subject);
    if (report->set)
        write_text(out, "set", report->set);
    write_number(out, "start", window->start);
    write_number(out, "end", window->end);
    write_text(out, "status", status_names[verdict.status]);
    write_text(out, "label",
               verdict.status == WINDOW_OK ? report->model->labels[window->label] : NULL);
    if (verdict.status == WINDOW_OK)
        write_probabilities(out, report->model, window->probabilities);
    else
        write_null(out, "probabilities");
    if (window->wearing != WORN_AS_TRAINED)
        write_text(out, "worn", wearing_names[window->wearing]);
    if (verdict.status == WINDOW_OUT_OF_RANGE) {
        char name[FEATURE_NAME_SIZE];
        name_culprit(report, verdict, name);
        write_text(out, "channel", name);
        write_text(out, "reason", fault_reasons[verdict.fault]);
    }
    write_object_end(out);
    add_to_summary(report, window);
    scorecard_add(report->card, window);
}

static void write_totals(Buffer *out, const ExerciseReport *report, const char *key, size_t windows,
                         Ticks ticks) {
    write_object(out, key);
    write_integer(out, "windows", (int64_t)windows);
    if (!report->of_vectors)
        write_number(out, "seconds", seconds_of(ticks));
}

static void write_summary(Buffer *out, const ExerciseReport *report) {
    const FormModel *form = &report->model->form;
    size_t repetitions = 0;
    write_object(out, "summary");
    write_object(out, "labels");
    for (size_t i = 0; i < form->classifier.labels; i++) {
        size_t windows = report->label_windows[i];
        write_totals(out, report, report->model->labels[i], windows,
                     (Ticks)windows * form->windowing.hop);
        if (!report->of_vectors)
            write_integer(out, "repetitions", (int64_t)report->label_repetitions[i]);
        write_object_end(out);
        repetitions += report->label_repetitions[i];
    }
    write_object_end(out);
    write_object(out, "statuses");
    for (size_t i = 0; i < WINDOW_STATUS_COUNT; i++) {
        write_totals(out, report, status_names[i], report->windows[i], report->ticks[i]);
        write_object_end(out);
    }
    write_object_end(out);
    if (!report->of_vectors)
        write_integer(out, "repetitions", (int64_t)repetitions);
    write_object_end(out);
}

static void warn_of_rate(const ExerciseReport *report) {
    float trained = report->model->form.rate;
    bool unlabelled = report->windows[WINDOW_OK] < report->sampled_windows / 2;
    if (2 * report->slow_windows <= report->sampled_windows || (trained == 0 && !unlabelled))
        return;
    if (trained > 0)
        call_warn(report->call,
                  "the sample rate is about %.3g Hz, and the model was trained at %.3g Hz; record "
                  "at that rate, or train a model at this one",
                  report->slow_rate, trained);
    else
        call_warn(report->call,
                  "the sample rate is only about %.3g Hz; record at the rate of the model's "
                  "training, or train a model at this one",
                  report->slow_rate);
}

static void warn_of_refusals(const ExerciseReport *report) {
    Verdict first = report->first_refusal;
    char name[FEATURE_NAME_SIZE];
    if (!report->refusals)
        return;
    name_culprit(report, first, name);
    call_warn(report->call, "%zu of the windows are out of range; in the first, '%s' %s. %s",
              report->refusals, name, fault_reasons[first.fault],
              first.fault == FAULT_FROZEN ? "Check that sensor's connection"
                                          : "Check that sensor's units and where it is worn");
}

static void warn_of_wearing(const ExerciseReport *report) {
    size_t corrected = report->windows[WINDOW_OK] - report->ways[WORN_AS_TRAINED];
    if (corrected)
        call_warn(report->call,
                  "in %zu of the windows the band seems to be %s, and their labels allow for that",
                  corrected,
                  2 * report->ways[WORN_TURNED] > corrected ? "turned round"
                                                            : "on the other wrist");
}

void report_end(ExerciseReport *report) {
    Buffer *out = &report->call->reply;
    write_array_end(out);
    write_array(out, "repetitions");
    write_raw(out, NULL, report->repetitions.data, report->repetitions.size);
    write_array_end(out);
    if (report->repetitions.failed)
        call_out_of_memory(report->call);
    buffer_free(&report->repetitions);
    write_summary(out, report);
    warn_of_rate(report);
    warn_of_refusals(report);
    warn_of_wearing(report);
    scorecard_write(report->card, report->call);
}
