#include "solvers/exercise/corpus.h"

#include "base/budget.h"
#include "solvers/exercise/augment.h"

#include <string.h>
#include <sys/param.h>

#define LEAST_COVERAGE 0.9 /* least share of the time in sets that a window fits */

enum {
    MAX_COPIES = 8,
    ENOUGH_WINDOWS = 32000, /* in all the copies */
    ENOUGH_VALUES = 5000000,
    REFERENCE_WINDOW_LENGTHS = 2, /* length of the calibration, in windows */
    WINDOWS_PER_ITEM = 16
};

/* Which despiked samples a window holds. */
typedef struct {
    size_t first, count;
} Cut;

typedef struct {
    Corpus *corpus;
    const FormModel *model;
    const Cutting *cutting;
    float *samples; /* despiked */
    Ticks *times;   /* from the start of their set */
    size_t sample_count, cell_count, windows;
    Cut *cuts;             /* one for each example */
    Reference *references; /* one for each subject, if calibrated */
} Cutter;

/* Takes the first set off the front of `rest`. */
static Recording take_set(const Windowing *windowing, Recording *rest) {
    Recording set = *rest;
    for (set.count = 1; set.count < rest->count; set.count++)
        if (recording_time(rest, set.count) - recording_time(rest, set.count - 1) >=
            seconds_of(windowing->length))
            break;
    rest->rows += set.count;
    rest->count -= set.count;
    return set;
}

static Ticks duration_of(const Recording *set) {
    return ticks_of(recording_time(set, set->count - 1) - recording_time(set, 0));
}

static size_t windows_in(const Windowing *windowing, const Recording *set) {
    return (size_t)windows_ended(windowing, duration_of(set));
}

static size_t cells_in(const Windowing *windowing, const Recording *set) {
    return windows_in(windowing, set) ? (size_t)(duration_of(set) / trace_cell_length(windowing))
                                      : 0;
}

static bool window_fits(const Series *series, size_t count, Ticks usual, Ticks length) {
    double held = 0, total = 0;
    for (size_t i = 0; i < count; i++)
        for (Recording rest = series[i].recording; rest.count;) {
            Recording set = take_set(&(Windowing){.length = usual}, &rest);
            total += (double)duration_of(&set);
            held += duration_of(&set) >= length ? (double)duration_of(&set) : 0;
        }
    return total > 0 && held >= LEAST_COVERAGE * total;
}

Ticks corpus_fitting_window(const Series *series, size_t count, Ticks usual) {
    if (window_fits(series, count, usual, usual))
        return usual;
    /* Leave a fifth of a clip spare: then it gives several windows, and a faster wearer's clip
     * still gives one. */
    for (Ticks step = usual / 50, length = usual * 4 / 5; length >= step; length -= step)
        if (window_fits(series, count, usual, length + length / 4))
            return length;
    return usual;
}

size_t corpus_count(const FormModel *model, const Series *series, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        Recording rest = series[i].recording;
        while (form_model_has_windows(model) && rest.count) {
            Recording set = take_set(&model->windowing, &rest);
            total += windows_in(&model->windowing, &set);
        }
        total += rest.count;
    }
    return total;
}

static void despike_set(Cutter *cutter, const Recording *set) {
    size_t channels = cutter->model->channels.count;
    float history[1 + 2 * MAX_CHANNELS] = {0};
    Ticks previous = 0;
    for (size_t i = 0; i < set->count; i++) {
        Ticks time = ticks_of(recording_time(set, i) - recording_time(set, 0));
        if (window_is_hole(&cutter->model->windowing, time - previous))
            memset(history, 0, sizeof history);
        previous = time;
        float *sample = cutter->samples + cutter->sample_count * channels;
        recording_sample(set, channels, i, sample);
        if (window_despike(channels, history, sample))
            cutter->times[cutter->sample_count++] = time;
    }
}

/* Resamples the despiked samples from `first` on to the even grid, as a stream does. */
static void trace_set(Cutter *cutter, size_t first, size_t cell_count) {
    const FormModel *model = cutter->model;
    size_t width = motion_channels(model->channels), filled = 0;
    float values[(2 + TRACE_CELLS) * MAX_CHANNELS];
    float *cells = cutter->corpus->cells + cutter->cell_count * width;
    Trace trace = {width, trace_cell_length(&model->windowing), &(TracePosition){0}, values};
    for (size_t i = first; i < cutter->sample_count; i++) {
        const float *sample = cutter->samples + i * model->channels.count;
        if (i == first)
            trace_restart(&trace, cutter->times[i], sample);
        for (; filled < cell_count; filled++) {
            if ((int64_t)filled == trace.position->next_cell &&
                !trace_fill_cell(&trace, cutter->times[i], sample, cutter->times[i]))
                break;
            memcpy(cells + filled * width, trace_cell(&trace, (int64_t)filled),
                   width * sizeof *cells);
        }
        trace_arrive(&trace, cutter->times[i], sample);
    }
    /* The samples after a last hole may be too few to despike. */
    for (; filled && filled < cell_count; filled++)
        memcpy(cells + filled * width, values, width * sizeof *cells);
    cutter->cell_count += cell_count;
}

/* Computes the statistics of an example's window, after applying `mounting` unless that is NULL. */
static bool summarise(const Cutter *cutter, size_t example, const Mounting *mounting,
                      Summary *summary) {
    Channels channels = cutter->model->channels;
    Cut cut = cutter->cuts[example];
    Ticks start = cutter->corpus->examples[example].start;
    float tally[MAX_TALLY], moved[MAX_CHANNELS];
    memset(tally, 0, window_tally_size(channels) * sizeof *tally);
    for (size_t i = cut.first; i < cut.first + cut.count; i++) {
        const float *sample = cutter->samples + i * channels.count;
        if (mounting)
            mounting_apply(channels, mounting, sample, moved);
        window_add(channels, tally, mounting ? moved : sample, cutter->times[i] - start);
    }
    return window_summarise(channels, &cutter->model->windowing, tally, summary);
}

/* Accepts the candidate at index `corpus->count`, or counts it as a gap, idle or skipped. */
static void admit_window(Cutter *cutter) {
    Corpus *corpus = cutter->corpus;
    Summary summary;
    if (!summarise(cutter, corpus->count, NULL, &summary))
        corpus->gaps++;
    else if (gate_is_idle(&cutter->model->gate, cutter->model->channels, &summary))
        corpus->idle++;
    else if (corpus->examples[corpus->count].start < cutter->cutting->skip_start)
        corpus->skipped++;
    else
        corpus->count++;
}

static bool cut_set(Cutter *cutter, const Series *series, const Recording *set, const Task *task) {
    const Windowing *windowing = &cutter->model->windowing;
    size_t first = cutter->sample_count, end = first, windows = windows_in(windowing, set);
    Corpus *corpus = cutter->corpus;
    if (!windows)
        return true;
    corpus->sets[corpus->set_count] =
        (CorpusSet){series->label,
                    corpus->cells + cutter->cell_count * motion_channels(cutter->model->channels),
                    cells_in(windowing, set)};
    despike_set(cutter, set);
    trace_set(cutter, first, cells_in(windowing, set));
    for (size_t window = 0; window < windows; window++) {
        if (cutter->windows++ % corpus->stride)
            continue;
        Ticks start = (Ticks)window * windowing->hop;
        while (first < cutter->sample_count && cutter->times[first] < start)
            first++;
        while (end < cutter->sample_count && cutter->times[end] < start + windowing->length)
            end++;
        size_t example = corpus->count;
        cutter->cuts[example] = (Cut){first, end - first};
        corpus->examples[example] =
            (Example){series->subject, series->label, corpus->set_count, start};
        admit_window(cutter);
        if (task_cancelled(task))
            return false;
    }
    corpus->set_count++;
    return true;
}

/* Builds the calibration from the last windows of correct form among examples first..end-1. Returns
 * the earliest window used, or NULL. */
static const Example *take_reference(Cutter *cutter, size_t first, size_t end) {
    const Example *examples = cutter->corpus->examples, *last = NULL, *earliest = NULL;
    Ticks reach = (REFERENCE_WINDOW_LENGTHS - 1) * cutter->model->windowing.length;
    for (size_t i = end; i-- > first;) {
        if (!last && examples[i].label == cutter->cutting->reference_label)
            last = &examples[i];
        if (!last || examples[i].set != last->set || examples[i].start < last->start - reach)
            continue;
        Summary summary;
        summarise(cutter, i, NULL, &summary);
        reference_add(cutter->model->channels, &cutter->references[last->subject], &summary);
        earliest = &examples[i];
    }
    return earliest;
}

/* Finds each subject's reference, and drops the windows that share samples with it. */
static bool calibrate(Cutter *cutter) {
    Corpus *corpus = cutter->corpus;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < corpus->count; first = end) {
        size_t subject = corpus->uncalibrated_subject = corpus->examples[first].subject;
        while (end < corpus->count && corpus->examples[end].subject == subject)
            end++;
        const Example *earliest = take_reference(cutter, first, end);
        if (!earliest)
            return false;
        Example from = *earliest;
        for (size_t i = first; i < end; i++) {
            Example example = corpus->examples[i];
            if (example.set == from.set &&
                example.start > from.start - cutter->model->windowing.length)
                continue;
            cutter->cuts[kept] = cutter->cuts[i];
            corpus->examples[kept++] = example;
        }
    }
    corpus->calibrating = corpus->count - kept;
    corpus->count = kept;
    return true;
}

static const float *cells_of(const Cutter *cutter, const Example *example) {
    const Windowing *windowing = &cutter->model->windowing;
    Ticks end = (example->start + windowing->length) / trace_cell_length(windowing);
    return cutter->corpus->sets[example->set].cells +
           (size_t)(end - WINDOW_CELLS) * motion_channels(cutter->model->channels);
}

static void describe_example(const Cutter *cutter, size_t example) {
    const FormModel *model = cutter->model;
    Corpus *corpus = cutter->corpus;
    const Reference *reference =
        cutter->references ? &cutter->references[corpus->examples[example].subject] : NULL;
    FeatureSet set = form_model_feature_set(model);
    Channels moving = {motion_channels(model->channels), model->channels.triads};
    const float *cells = cells_of(cutter, &corpus->examples[example]);
    float moved[WINDOW_CELLS * MAX_CHANNELS + TRACE_SLACK];
    memset(moved + WINDOW_CELLS * moving.count, 0, TRACE_SLACK * sizeof *moved);
    Summary summary;
    summarise(cutter, example, NULL, &summary);
    guard_measure(model->channels, &summary,
                  corpus->levels + example * sensor_count(model->channels));
    features_measure(set, &summary, cells, reference, corpus->vectors + example * corpus->features);
    Random random = random_stream(cutter->cutting->seed, example);
    for (size_t copy = 0; copy < corpus->copies; copy++) {
        Mounting mounting;
        mounting_draw(model->channels, cutter->cutting->angles, reference, &random, &mounting);
        summarise(cutter, example, &mounting, &summary);
        for (size_t t = 0; set.detail > DETAIL_SPREAD && t < WINDOW_CELLS; t++)
            mounting_apply(moving, &mounting, cells + t * moving.count, moved + t * moving.count);
        features_measure(set, &summary, moved, reference,
                         corpus->augmented + (copy * corpus->count + example) * corpus->features);
    }
}

static void describe_examples(void *argument, size_t item) {
    const Cutter *cutter = argument;
    size_t first = item * WINDOWS_PER_ITEM;
    for (size_t i = first; i < first + WINDOWS_PER_ITEM && i < cutter->corpus->count; i++)
        describe_example(cutter, i);
}

static float mean_rate(const Cutter *cutter) {
    double samples = 0;
    for (size_t i = 0; i < cutter->corpus->count; i++)
        samples += (double)cutter->cuts[i].count / (double)cutter->corpus->count;
    return (float)(samples / seconds_of(cutter->model->windowing.length));
}

static CorpusStatus cut_windows(Cutter *cutter, const Series *series, size_t count,
                                const Task *task) {
    Corpus *corpus = cutter->corpus;
    for (size_t i = 0; i < count; i++)
        for (Recording rest = series[i].recording; rest.count;) {
            Recording set = take_set(&cutter->model->windowing, &rest);
            if (!cut_set(cutter, &series[i], &set, task))
                return CORPUS_STOPPED;
        }
    if (cutter->references && !calibrate(cutter))
        return CORPUS_UNCALIBRATED;
    corpus->rate = mean_rate(cutter);
    /* A large corpus has variety enough with fewer copies. */
    size_t values = corpus->count * corpus->features + 1, room = CORPUS_MAX_VALUES / values;
    if (room > 1) {
        size_t enough = MIN(ENOUGH_WINDOWS / (corpus->count + 1), ENOUGH_VALUES / values) + 1;
        corpus->copies = MIN(enough, MAX_COPIES);
        corpus->augmented = budget_malloc(corpus->copies * values * sizeof(float));
    }
    size_t items = (corpus->count + WINDOWS_PER_ITEM - 1) / WINDOWS_PER_ITEM;
    return (corpus->augmented || !corpus->copies) &&
                   task_for_each(task, items, describe_examples, cutter)
               ? CORPUS_OK
               : CORPUS_STOPPED;
}

static void copy_vectors(Corpus *corpus, const Series *series, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < series[i].recording.count; row++, corpus->count++) {
            corpus->examples[corpus->count] =
                (Example){series[i].subject, series[i].label, corpus->count, 0};
            recording_sample(&series[i].recording, corpus->features, row,
                             corpus->vectors + corpus->count * corpus->features);
        }
}

CorpusStatus corpus_build(Corpus *corpus, const FormModel *model, const Series *series,
                          size_t count, const Cutting *cutting, const Task *task) {
    size_t most = corpus_count(model, series, count) + 1, features = form_model_features(model);
    size_t stride = form_model_has_windows(model) ? most * features / CORPUS_MAX_VALUES + 1 : 1;
    most = most / stride + 1;
    *corpus = (Corpus){.features = features,
                       .stride = stride,
                       .examples = budget_calloc(most, sizeof(Example)),
                       .vectors = budget_malloc(most * features * sizeof(float))};
    if (!corpus->examples || !corpus->vectors)
        return CORPUS_STOPPED;
    if (!form_model_has_windows(model)) {
        copy_vectors(corpus, series, count);
        return CORPUS_OK;
    }
    size_t rows = 1, sets = 1, cells = 0, subjects = series[count - 1].subject + 1;
    for (size_t i = 0; i < count; i++)
        for (Recording rest = series[i].recording; rest.count;) {
            Recording set = take_set(&model->windowing, &rest);
            rows += set.count;
            sets += windows_in(&model->windowing, &set) > 0;
            cells += cells_in(&model->windowing, &set);
        }
    corpus->sets = budget_calloc(sets, sizeof(CorpusSet));
    corpus->cells =
        budget_calloc(cells * motion_channels(model->channels) + TRACE_SLACK, sizeof(float));
    bool calibrated = model->wearer == WEARER_CALIBRATED;
    corpus->levels = budget_malloc(most * sensor_count(model->channels) * sizeof(Level));
    Cutter cutter = {corpus,
                     model,
                     cutting,
                     .samples = budget_malloc(rows * model->channels.count * sizeof(float)),
                     .times = budget_calloc(rows, sizeof(Ticks)),
                     .cuts = budget_calloc(most, sizeof(Cut)),
                     .references = calibrated ? budget_calloc(subjects, sizeof(Reference)) : NULL};
    bool allocated = corpus->levels && corpus->sets && corpus->cells && cutter.samples &&
                     cutter.times && cutter.cuts && (cutter.references || !calibrated);
    CorpusStatus status = allocated ? cut_windows(&cutter, series, count, task) : CORPUS_STOPPED;
    budget_free(cutter.samples);
    budget_free(cutter.times);
    budget_free(cutter.cuts);
    budget_free(cutter.references);
    return status;
}

void corpus_free(Corpus *corpus) {
    budget_free(corpus->examples);
    budget_free(corpus->vectors);
    budget_free(corpus->levels);
    budget_free(corpus->augmented);
    budget_free(corpus->sets);
    budget_free(corpus->cells);
}
