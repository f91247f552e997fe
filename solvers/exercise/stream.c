#include "solvers/exercise/stream.h"

#include "solvers/exercise/repetitions.h"

#include <string.h>
#include <sys/param.h>

#define MAX_TICKS INT64_C(1000000000000000000)

enum {
    BLOCK_SAMPLES = 32
};

/* Where the parts of a stream's `values` start. */
typedef struct {
    size_t open, smoothed; /* how many windows are open at once, and how many a label averages */
    size_t history, counter, reference, part, tallies, recent, evidence, end;
} Parts;

typedef struct {
    const FormModel *model;
    Stream *stream;
    const StreamOutput *output;
    Parts parts;
    Counter counter;
} Feed;

static Parts parts_of(const FormModel *model) {
    const Windowing *windowing = &model->windowing;
    size_t channels = model->channels.count;
    Parts parts = {.open = (size_t)((windowing->length - 1) / windowing->hop) + 1,
                   .smoothed = (size_t)(windowing->smoothing / windowing->hop) + 1};
    parts.counter = parts.history + window_history_size(channels);
    parts.reference = parts.counter + repetitions_state_size(model->channels);
    parts.part = parts.reference + (model->wearer == WEARER_CALIBRATED ? 2 * channels : 0);
    parts.tallies = parts.part + window_tally_size(model->channels);
    parts.recent = parts.tallies + parts.open * window_tally_size(model->channels);
    parts.evidence = parts.recent + parts.smoothed * model->classifier.labels;
    parts.end = parts.evidence + motion_channels(model->channels);
    return parts;
}

size_t stream_size(const FormModel *model) {
    return sizeof(Stream) + parts_of(model).end * sizeof(float);
}

bool stream_is_sound(const FormModel *model, const Stream *stream) {
    for (size_t i = 0, end = parts_of(model).end; i < end; i++)
        if (!isfinite(stream->values[i]))
            return false;
    return fabs(stream->origin) < seconds_of(MAX_TICKS) && stream->samples >= 0 &&
           stream->samples < MAX_TICKS && stream->latest >= 0 && stream->latest < MAX_TICKS &&
           stream->part_start >= 0 && stream->part_start <= stream->latest &&
           stream->next_window == windows_ended(&model->windowing, stream->latest) &&
           (stream->samples || !stream->latest) && stream->pending_count >= 0 &&
           stream->pending_count <= MAX_PENDING_REPETITIONS;
}

void stream_calibrate(const FormModel *model, Stream *stream, const Reference *reference) {
    size_t size = model->channels.count * sizeof(float);
    float *stored = stream->values + parts_of(model).reference;
    memcpy(mempcpy(stored, reference->low, size), reference->high, size);
}

size_t stream_count_windows(const FormModel *model, const Stream *stream,
                            const Recording *recording) {
    size_t count = 0, most = MAX_EMPTY_WINDOWS + MAX_OPEN_WINDOWS;
    int64_t ended = stream->next_window;
    for (size_t i = 0; i < recording->count; i++) {
        double origin = stream->samples ? stream->origin : recording_time(recording, 0);
        int64_t now =
            windows_ended(&model->windowing, ticks_of(recording_time(recording, i) - origin));
        count += (size_t)(now - ended) < most ? (size_t)(now - ended) : most;
        ended = now;
    }
    return count;
}

static float *tally_of(const Feed *feed, int64_t window) {
    size_t size = window_tally_size(feed->model->channels);
    return feed->stream->values + feed->parts.tallies + (size_t)window % feed->parts.open * size;
}

/* A window's own probabilities; all zero if it had none. */
static float *recent_of(const Feed *feed, int64_t window) {
    size_t labels = feed->model->classifier.labels;
    return feed->stream->values + feed->parts.recent +
           (size_t)window % feed->parts.smoothed * labels;
}

static void label_window(const Feed *feed, const Summary *summary, WindowReport *report) {
    const FormModel *model = feed->model;
    const Stream *stream = feed->stream;
    size_t channels = model->channels.count, labels = model->classifier.labels;
    Reference reference;
    if (model->wearer == WEARER_CALIBRATED) {
        const float *stored = stream->values + feed->parts.reference;
        memcpy(reference.low, stored, channels * sizeof(float));
        memcpy(reference.high, stored + channels, channels * sizeof(float));
    }
    float features[MAX_FEATURES], total = 0;
    window_features(model->channels, model->wearer, summary, &reference, features);
    classifier_predict(&model->classifier, features, recent_of(feed, stream->next_window));
    for (size_t window = 0; window < feed->parts.smoothed; window++)
        for (size_t i = 0; i < labels; i++) {
            float probability = recent_of(feed, (int64_t)window)[i];
            report->probabilities[i] += probability;
            total += probability;
        }
    for (size_t i = 0; i < labels; i++)
        report->probabilities[i] /= total;
    report->label = likeliest_label(report->probabilities, labels);
    report->repetition_label = likeliest_label(recent_of(feed, stream->next_window), labels);
    report->repetition_count = (size_t)stream->pending_count;
    for (size_t i = 0; i < report->repetition_count; i++)
        report->repetitions[i] = stream->origin + seconds_of(stream->pending[i]);
}

static Verdict judge_window(const Feed *feed, const float *tally, Summary *summary) {
    const FormModel *model = feed->model;
    float *evidence = feed->stream->values + feed->parts.evidence;
    Verdict verdict = {.status = WINDOW_GAP};
    if (window_summarise(model->channels, &model->windowing, tally, summary)) {
        Level levels[MAX_CHANNELS];
        guard_measure(model->channels, summary, levels);
        if (!gate_is_idle(&model->gate, model->channels, summary))
            return form_model_judge(model, levels, summary->deviation, evidence);
        verdict = guard_judge(&model->guard, model->channels, levels, true, &model->gate);
    }
    memset(evidence, 0, motion_channels(model->channels) * sizeof *evidence);
    return verdict;
}

/* Reports the next `count` windows as one, which is a gap unless `count` is 1. */
static void close_windows(const Feed *feed, int64_t count) {
    const FormModel *model = feed->model;
    Stream *stream = feed->stream;
    Ticks hop = model->windowing.hop, start = stream->next_window * hop;
    float *tally = tally_of(feed, stream->next_window);
    Summary summary;
    WindowReport report = {.start = stream->origin + seconds_of(start),
                           .end = stream->origin +
                                  seconds_of(start + (count - 1) * hop + model->windowing.length),
                           .verdict = judge_window(feed, tally, &summary)};
    memset(tally, 0, window_tally_size(model->channels) * sizeof *tally);
    for (int64_t i = 0; i < count && i < MAX_SMOOTHED_WINDOWS; i++)
        memset(recent_of(feed, stream->next_window + i), 0,
               model->classifier.labels * sizeof(float));
    if (report.verdict.status == WINDOW_OK && feed->output->reference)
        reference_add(model->channels, feed->output->reference, &summary);
    else if (report.verdict.status == WINDOW_OK)
        label_window(feed, &summary, &report);
    feed->output->report(feed->output->context, &report);
    stream->pending_count = 0;
    stream->next_window += count;
}

/* Samples with no window's start or end between them all go to the same windows, so they are
 * tallied once, as a part, which then joins each of those. */
static void close_part(const Feed *feed) {
    Channels channels = feed->model->channels;
    Stream *stream = feed->stream;
    Ticks hop = feed->model->windowing.hop;
    float *part = stream->values + feed->parts.part;
    for (int64_t window = stream->next_window; window * hop <= stream->part_start; window++)
        window_join(channels, tally_of(feed, window), part, stream->part_start - window * hop);
    memset(part, 0, window_tally_size(channels) * sizeof *part);
}

static void add_sample(const Feed *feed, Ticks time, float *sample) {
    const FormModel *model = feed->model;
    const Windowing *windowing = &model->windowing;
    Stream *stream = feed->stream;
    int64_t ended = windows_ended(windowing, time);
    if (ended > stream->next_window || time / windowing->hop > stream->latest / windowing->hop)
        close_part(feed);
    for (int64_t left; (left = ended - stream->next_window) > 0;) {
        bool empty = stream->next_window * windowing->hop > stream->latest;
        close_windows(feed, empty && left > MAX_EMPTY_WINDOWS ? left : 1);
    }
    Ticks step = time - stream->latest;
    stream->latest = time;
    stream->samples++;
    if (window_is_hole(windowing, step))
        memset(stream->values, 0, feed->parts.reference * sizeof(float));
    if (!window_despike(model->channels.count, stream->values + feed->parts.history, sample))
        return;
    float *part = stream->values + feed->parts.part;
    if (window_is_empty(part))
        stream->part_start = time;
    window_add(model->channels, part, sample, time - stream->part_start);
    if (repetitions_add(&feed->counter, stream->values + feed->parts.counter, sample, step) &&
        stream->pending_count < MAX_PENDING_REPETITIONS)
        stream->pending[stream->pending_count++] = time;
}

bool stream_feed(const FormModel *model, Stream *stream, const Recording *recording,
                 const StreamOutput *output, const Task *task) {
    Feed feed = {model, stream, output, parts_of(model), repetitions_counter(model)};
    if (!stream->samples && recording->count)
        stream->origin = recording_time(recording, 0);
    size_t channels = model->channels.count, stride = channels + COUNTER_LANES;
    float block[BLOCK_SAMPLES * (MAX_CHANNELS + COUNTER_LANES)];
    memset(block, 0, BLOCK_SAMPLES * stride * sizeof *block);
    for (size_t first = 0; first < recording->count; first += BLOCK_SAMPLES) {
        if (first && first % 512 == 0 &&
            !task_report(task, (double)first / (double)recording->count))
            return false;
        size_t count = MIN(BLOCK_SAMPLES, recording->count - first);
        recording_samples(recording, channels, first, count, block, stride);
        for (size_t i = 0; i < count; i++)
            add_sample(&feed, ticks_of(recording_time(recording, first + i) - stream->origin),
                       block + i * stride);
    }
    return true;
}
