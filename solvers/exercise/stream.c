#include "solvers/exercise/stream.h"

#include "solvers/exercise/smoothing.h"
#include "solvers/exercise/swings.h"

#include <float.h>
#include <string.h>
#include <sys/param.h>

#define MAX_TICKS INT64_C(1000000000000000000)

enum {
    SPARSE_SAMPLES = 20, /* in a window: fewer do not show a movement's shape */
    BLOCK_SAMPLES = 32
};

/* Where the parts of a stream's `values` start. */
typedef struct {
    size_t open; /* how many windows are open at once */
    size_t history, swings, reference, part, tallies, recent, evidence, trace, end;
} Parts;

typedef struct {
    const FormModel *model;
    Stream *stream;
    const StreamOutput *output;
    Parts parts;
    SwingCounter swings;
    Trace trace;
    Smoother smoother;
    float signs[WAYS_OF_WEARING][MAX_CHANNELS];
} Feed;

static Parts parts_of(const FormModel *model) {
    const Windowing *windowing = &model->windowing;
    size_t channels = model->channels.count;
    Parts parts = {.open = (size_t)((windowing->length - 1) / windowing->hop) + 1};
    parts.swings = parts.history + window_history_size(channels);
    parts.reference = parts.swings + (model->has_rhythms ? 0 : swings_state_size(model->channels));
    parts.part = parts.reference + (model->wearer == WEARER_CALIBRATED ? 2 * channels : 0);
    parts.tallies = parts.part + window_tally_size(model->channels);
    parts.recent = parts.tallies + parts.open * window_tally_size(model->channels);
    parts.evidence = parts.recent + smoothed_windows(windowing) * model->classifier.labels;
    parts.trace = parts.evidence + motion_channels(model->channels);
    parts.end =
        parts.trace + (model->has_rhythms ? trace_size(motion_channels(model->channels)) : 0);
    return parts;
}

size_t stream_size(const FormModel *model) {
    return sizeof(Stream) + parts_of(model).end * sizeof(float);
}

static void lay_out_cycles(Codec *codec, const FormModel *model, Stream *stream) {
    CycleCounter *cycles = &stream->cycles;
    int64_t cells = stream->latest / trace_cell_length(&model->windowing);
    CODEC_UNSIGNED(codec, &stream->tracing, 1);
    stream->trace = (TracePosition){cells, stream->latest};
    CODEC_UNSIGNED(codec, &stream->counting, stream->tracing);
    CODEC_UNSIGNED(codec, &stream->rhythm_label, model->classifier.labels - 1);
    CODEC_UNSIGNED(codec, &stream->cycle_label, model->classifier.labels - 1);
    CODEC_UNSIGNED(codec, &stream->wearing, WAYS_OF_WEARING - 1);
    codec_floats(codec, stream->wearing_evidence, WAYS_OF_WEARING, -1e4, 1e4);
    codec_int64s(codec, &stream->earliest_cell, 1, 0, cells);
    float *levels[] = {&cycles->smooth, &cycles->smoother, &cycles->mean,
                       &cycles->power,  &cycles->extreme,  &cycles->trough,
                       &cycles->summit, &cycles->rise,     &cycles->last_rise};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        codec_floats(codec, levels[i], 1, -FLT_MAX, FLT_MAX);
    codec_floats(codec, &cycles->period, 1, 0, 2 * MOST_PERIOD);
    codec_int64s(codec, &cycles->summit_cell, 1, -TRACE_CELLS, cells);
    codec_doubles(codec, &cycles->last_middle, 1, 0, (double)cells);
    codec_doubles(codec, &cycles->last_end, 1, 0, (double)cells + 2 * MOST_PERIOD);
    codec_doubles(codec, &cycles->lost, 1, 0, (double)cells);
    CODEC_UNSIGNED(codec, &cycles->rising, 1);
}

/* Layout 1 stored all the pending slots but no times of outward swings, which are estimated from a
 * usual tempo. */
static void read_swings_of_layout_1(Codec *codec, Ticks window, Stream *stream) {
    codec_int64s(codec, stream->pending, MAX_PENDING_REPETITIONS, 0, stream->latest);
    for (size_t i = 0; i < MAX_PENDING_REPETITIONS; i++)
        stream->pending_out[i] = MAX(stream->pending[i] - window / 2, 0);
    stream->swung_out = MAX(stream->latest - window / 4, 0);
}

static void lay_out_swings(Codec *codec, const FormModel *model, Stream *stream) {
    codec_int64s(codec, &stream->pending_count, 1, 0, MAX_PENDING_REPETITIONS);
    if (codec->version == 1) {
        read_swings_of_layout_1(codec, model->windowing.length, stream);
        return;
    }
    codec_int64s(codec, stream->pending, (size_t)stream->pending_count, 0, stream->latest);
    codec_int64s(codec, stream->pending_out, (size_t)stream->pending_count, 0, stream->latest);
    codec_int64s(codec, &stream->swung_out, 1, 0, stream->latest);
    codec_int64s(codec, &stream->counted_until, 1, 0, 2 * MAX_TICKS);
}

void stream_lay_out(Codec *codec, const FormModel *model, Stream *stream) {
    codec_doubles(codec, &stream->origin, 1, -seconds_of(MAX_TICKS), seconds_of(MAX_TICKS));
    codec_int64s(codec, &stream->samples, 1, 0, MAX_TICKS);
    codec_int64s(codec, &stream->latest, 1, 0, stream->samples ? MAX_TICKS : 0);
    codec_int64s(codec, &stream->part_start, 1, 0, stream->latest);
    int64_t ended = windows_ended(&model->windowing, stream->latest);
    codec_int64s(codec, &stream->next_window, 1, ended, ended);
    if (model->has_rhythms)
        lay_out_cycles(codec, model, stream);
    else
        lay_out_swings(codec, model, stream);
    codec_floats(codec, stream->values, parts_of(model).end, -FLT_MAX, FLT_MAX);
}

bool stream_rate_is_low(const FormModel *model, float rate) {
    return model->rate > 0 ? rate < model->rate / 2
                           : rate * seconds_of(model->windowing.length) < SPARSE_SAMPLES;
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

static void measure_window(const Feed *feed, const Summary *summary, float *features) {
    const FormModel *model = feed->model;
    size_t channels = model->channels.count;
    Reference reference;
    if (model->wearer == WEARER_CALIBRATED) {
        const float *stored = feed->stream->values + feed->parts.reference;
        memcpy(reference.low, stored, channels * sizeof(float));
        memcpy(reference.high, stored + channels, channels * sizeof(float));
    }
    float cells[WINDOW_CELLS * MAX_CHANNELS + TRACE_SLACK];
    if (model->detail > DETAIL_SPREAD)
        trace_window(&feed->trace, cells);
    features_measure(form_model_feature_set(model), summary, cells, &reference, features);
}

/* Finds how the band is worn, and makes the features those of one that is worn as in training. */
static Wearing undo_wearing(const Feed *feed, float *features) {
    const Classifier *classifier = &feed->model->classifier;
    float inputs[MAX_FEATURES], probabilities[WAYS_OF_WEARING];
    if (!classifier->wearing)
        return WORN_AS_TRAINED;
    classifier_prepare(classifier, features, classifier->features, inputs);
    network_forward(classifier->wearing, inputs, probabilities);
    Wearing way = wearing_judge(probabilities, feed->stream->wearing_evidence);
    if (way != WORN_AS_TRAINED)
        features_reflect(form_model_feature_set(feed->model), feed->signs[way], features);
    return way;
}

/* Returns the window's own label, before smoothing. */
static size_t label_window(const Feed *feed, const Summary *summary, WindowReport *report) {
    const Classifier *classifier = &feed->model->classifier;
    float features[MAX_FEATURES], own[MAX_LABELS];
    measure_window(feed, summary, features);
    report->wearing = undo_wearing(feed, features);
    classifier_predict(classifier, features, own);
    report->label =
        smoother_add(&feed->smoother, feed->stream->next_window, own, report->probabilities);
    return likeliest_label(own, classifier->labels);
}

static void report_span(const Feed *feed, Ticks start, Ticks end, Ticks time, size_t label,
                        bool estimated) {
    double origin = feed->stream->origin;
    feed->output->repetition(feed->output->context,
                             &(RepetitionReport){origin + seconds_of(start),
                                                 origin + seconds_of(end),
                                                 origin + seconds_of(time), label, estimated});
}

/* Estimates each repetition's span from its two swings, which come half a repetition apart, each
 * early in its half. */
static void report_swings(const Feed *feed, size_t label) {
    Stream *stream = feed->stream;
    for (int64_t i = 0; i < stream->pending_count; i++) {
        Ticks time = stream->pending[i];
        Ticks half = MIN(time - stream->pending_out[i], feed->model->windowing.length);
        Ticks start = MIN(MAX(time - half * 3 / 2, stream->counted_until), time);
        stream->counted_until = time + half / 2;
        report_span(feed, start, stream->counted_until, time, label, false);
    }
}

static float signal_in(const Feed *feed, int64_t cell) {
    const Stream *stream = feed->stream;
    return rhythm_signal(&feed->model->rhythms[stream->rhythm_label], feed->model->channels,
                         feed->signs[stream->wearing], trace_cell(&feed->trace, cell));
}

/* Walking about also moves the rhythm's signal, but far less than it moves the others. */
static bool is_along_rhythm(const Feed *feed, const Cycle *cycle, int64_t last) {
    const FormModel *model = feed->model;
    const Stream *stream = feed->stream;
    const Rhythm *rhythm = &model->rhythms[stream->rhythm_label];
    if (rhythm->least_share == 0)
        return true;
    int64_t first = MAX(MIN((int64_t)cycle->start, last), stream->trace.next_cell - TRACE_CELLS);
    float cells[TRACE_CELLS * MAX_CHANNELS], scales[MAX_SIGNALS];
    trace_copy(&feed->trace, first, last + 1, cells);
    signal_scales(model->channels, &model->guard, scales);
    return rhythm_share(rhythm, model->channels, scales, feed->signs[stream->wearing], cells,
                        (size_t)(last + 1 - first)) >= rhythm->least_share;
}

static void count_cell(const Feed *feed, int64_t cell) {
    Stream *stream = feed->stream;
    double length = (double)feed->trace.cell;
    Cycle cycle;
    if (!cycles_add(&stream->cycles, &feed->model->rhythms[stream->rhythm_label], cell,
                    signal_in(feed, cell), stream->earliest_cell, &cycle) ||
        !is_along_rhythm(feed, &cycle, cell))
        return;
    Ticks from = llrint(cycle.lost_from * length), start = llrint(cycle.start * length);
    Ticks now = (cell + 1) * feed->trace.cell, unseen = (Ticks)cycle.unseen;
    for (Ticks i = 0; i < unseen; i++)
        report_span(feed, from + (start - from) * i / unseen,
                    from + (start - from) * (i + 1) / unseen, now, stream->cycle_label, true);
    report_span(feed, start, llrint(cycle.end * length), now, stream->cycle_label, false);
}

/* A label lags its movement, so on a new label the counter restarts and replays the recent
 * cells. */
static void follow_rhythm(const Feed *feed, const WindowReport *window, size_t own_label) {
    const Rhythm *rhythms = feed->model->rhythms;
    Stream *stream = feed->stream;
    bool goes_on = stream->counting && stream->rhythm_label == window->label &&
                   stream->wearing == window->wearing;
    stream->counting = stream->tracing && rhythms[window->label].period > 0;
    stream->rhythm_label = (uint8_t)window->label;
    stream->cycle_label = (uint8_t)(rhythms[own_label].period > 0 ? own_label : window->label);
    stream->wearing = window->wearing;
    if (goes_on || !stream->counting)
        return;
    int64_t end = stream->trace.next_cell, first = end - TRACE_CELLS;
    stream->earliest_cell = MAX(end - WINDOW_CELLS, 0);
    cycles_start(&stream->cycles, &rhythms[window->label], first, signal_in(feed, first));
    for (int64_t cell = first; cell < end; cell++)
        count_cell(feed, cell);
}

/* The guards would take sparse samples for noise, or for a small movement. */
static Verdict judge_rate(const FormModel *model, float rate, Verdict verdict) {
    bool sparse =
        rate < model->rate / 3 && rate * seconds_of(model->windowing.length) < SPARSE_SAMPLES;
    bool noisy = verdict.status == WINDOW_OUT_OF_RANGE && verdict.fault == FAULT_TOO_NOISY;
    return sparse || (noisy && stream_rate_is_low(model, rate))
               ? (Verdict){WINDOW_OUT_OF_RANGE, FAULT_LOW_RATE, verdict.channel}
               : verdict;
}

static float rate_of(const Feed *feed, const float *tally) {
    return (float)(window_samples(tally) / seconds_of(feed->model->windowing.length));
}

static Verdict judge_window(const Feed *feed, const float *tally, Summary *summary) {
    const FormModel *model = feed->model;
    float *evidence = feed->stream->values + feed->parts.evidence;
    Verdict verdict = {.status = WINDOW_GAP};
    if (window_summarise(model->channels, &model->windowing, tally, summary)) {
        Level levels[MAX_CHANNELS];
        guard_measure(model->channels, summary, levels);
        if (!gate_is_idle(&model->gate, model->channels, summary))
            return judge_rate(model, rate_of(feed, tally),
                              form_model_judge(model, levels, summary->deviation, evidence));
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
                           .verdict = judge_window(feed, tally, &summary),
                           .rate = rate_of(feed, tally)};
    memset(tally, 0, window_tally_size(model->channels) * sizeof *tally);
    smoother_clear(&feed->smoother, stream->next_window, count);
    bool good = report.verdict.status == WINDOW_OK, labelled = good && !feed->output->reference;
    /* Repetitions take the unsmoothed label: this window spans the repetition, whereas the average
     * still includes the one before. */
    size_t own = labelled ? label_window(feed, &summary, &report) : 0;
    if (good && !labelled)
        reference_add(model->channels, feed->output->reference, &summary);
    feed->output->window(feed->output->context, &report);
    if (!labelled)
        stream->counting = false;
    else if (model->has_rhythms)
        follow_rhythm(feed, &report, own);
    else
        report_swings(feed, own);
    stream->pending_count = 0;
    stream->next_window += count;
}

/* Samples between two window boundaries belong to the same windows. They are summed once, as a
 * part, which is then added to each of those windows. */
static void close_part(const Feed *feed) {
    Channels channels = feed->model->channels;
    Stream *stream = feed->stream;
    Ticks hop = feed->model->windowing.hop;
    float *part = stream->values + feed->parts.part;
    for (int64_t window = stream->next_window; window * hop <= stream->part_start; window++)
        window_join(channels, tally_of(feed, window), part, stream->part_start - window * hop);
    memset(part, 0, window_tally_size(channels) * sizeof *part);
}

/* As trace_fill_cell, for all the cells up to `until`. */
static void fill_cells(const Feed *feed, Ticks time, const float *sample, Ticks until) {
    Stream *stream = feed->stream;
    while (stream->tracing && trace_fill_cell(&feed->trace, time, sample, until))
        if (stream->counting)
            count_cell(feed, stream->trace.next_cell - 1);
}

/* `sample` is NULL after a hole, across which nothing is joined. */
static void close_ended_windows(const Feed *feed, Ticks time, const float *sample) {
    const Windowing *windowing = &feed->model->windowing;
    Stream *stream = feed->stream;
    int64_t ended = windows_ended(windowing, time);
    if (ended > stream->next_window || time / windowing->hop > stream->latest / windowing->hop)
        close_part(feed);
    for (int64_t left; (left = ended - stream->next_window) > 0;) {
        Ticks start = stream->next_window * windowing->hop;
        bool empty = start > stream->latest;
        if (!empty)
            fill_cells(feed, time, sample, start + windowing->length);
        close_windows(feed, empty && left > MAX_EMPTY_WINDOWS ? left : 1);
    }
}

static void trace_sample(const Feed *feed, Ticks time, const float *sample) {
    if (!feed->stream->tracing)
        trace_restart(&feed->trace, time, sample);
    feed->stream->tracing = true;
    fill_cells(feed, time, sample, time);
    trace_arrive(&feed->trace, time, sample);
}

static void count_swings(const Feed *feed, Ticks time, Ticks step, const float *sample) {
    Stream *stream = feed->stream;
    SwingEvent event = swings_add(&feed->swings, stream->values + feed->parts.swings, sample, step);
    if (event == SWING_OUT)
        stream->swung_out = time;
    if (event != SWING_BACK || stream->pending_count == MAX_PENDING_REPETITIONS)
        return;
    stream->pending_out[stream->pending_count] = stream->swung_out;
    stream->pending[stream->pending_count++] = time;
}

static void add_sample(const Feed *feed, Ticks time, float *sample) {
    const FormModel *model = feed->model;
    Stream *stream = feed->stream;
    Ticks step = time - stream->latest;
    bool after_hole = window_is_hole(&model->windowing, step);
    if (after_hole)
        memset(stream->values, 0, feed->parts.reference * sizeof(float));
    bool ready =
        window_despike(model->channels.count, stream->values + feed->parts.history, sample);
    close_ended_windows(feed, time, ready ? sample : NULL);
    if (after_hole && model->has_rhythms)
        stream->cycles.lost += floor((double)step / (double)feed->trace.cell);
    stream->latest = time;
    stream->samples++;
    if (!ready) {
        stream->tracing = stream->counting = false;
        return;
    }
    float *part = stream->values + feed->parts.part;
    if (window_is_empty(part))
        stream->part_start = time;
    window_add(model->channels, part, sample, time - stream->part_start);
    if (model->has_rhythms)
        trace_sample(feed, time, sample);
    else
        count_swings(feed, time, step, sample);
}

bool stream_feed(const FormModel *model, Stream *stream, const Recording *recording,
                 const StreamOutput *output, const Task *task) {
    Feed feed = {model, stream, output, parts_of(model), .swings = swings_counter(model)};
    feed.trace = (Trace){motion_channels(model->channels), trace_cell_length(&model->windowing),
                         &stream->trace, stream->values + feed.parts.trace};
    feed.smoother = smoother_over(stream->values + feed.parts.recent, &model->windowing,
                                  model->classifier.labels);
    for (Wearing way = 0; way < WAYS_OF_WEARING; way++)
        wearing_signs(model->channels, model->gyroscopes, way, feed.signs[way]);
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
