#include "solvers/exercise/rhythm.h"

#include "base/budget.h"
#include "solvers/dispatch.h"
#include "solvers/scalar.h"
#include "solvers/statistics.h"

#include <lapacke.h>
#include <string.h>
#include <sys/param.h>

#define LEAST_CORRELATION 0.25 /* after one period, in a set that repeats */
#define CLIP_CORRELATION 0.75  /* likewise, in one so short that it may be a single repetition */
#define LEAST_MOTION 0.05      /* of the usual, or a set is rest */
#define RIDGE 1.5              /* favours strong channels, which another wearer will share */
/* A rate of turn peaks in mid-swing, so it places a repetition worse than a position does. */
#define GYROSCOPE_RIDGE 3.0
#define MOST_SIZE 2.0 /* of the median */
#define CLEARLY_BETTER 0.03
/* A peak is not counted if its share of the motion is below both of these fractions. */
#define SHARE_OF_CHANCE 0.5
#define SHARE_OF_USUAL 0.25

enum {
    MOST_STRETCHES = 40, /* of one label; more would add nothing */
    MOST_CELLS = 20 * WINDOW_CELLS,
    CLIP_CELLS = 5 * WINDOW_CELLS / 2,
    LEAST_LAG = 8,
    USUAL_LAG = 6 * WINDOW_CELLS / 5,
    MOST_LAG = 16 * WINDOW_CELLS / 5,
    LANES = 16
};

/* The first cells of one training set. */
typedef struct {
    const float *cells;
    size_t count, period;
    float *along; /* the rhythm's signal */
} Stretch;

typedef struct {
    const FormModel *model;
    size_t width, count;
    float scales[MAX_SIGNALS];
    Stretch stretches[MOST_STRETCHES];
    float *filtered;           /* one stretch's signals, in rows; padded */
    float *product;            /* width by width */
    double *repeating, *total; /* likewise */
} Learner;

static double median(double *values, size_t count) {
    statistics_sort(values, count);
    return values[(count - 1) / 2];
}

/* Clips each row's norm: getting into position is often a far larger movement than the exercise. */
static void limit_rows(float *rows, size_t count, size_t width) {
    double sizes[MOST_CELLS], sorted[MOST_CELLS];
    for (size_t t = 0; t < count; t++) {
        float power = 0;
        for (size_t i = 0; i < width; i++)
            power += rows[t * width + i] * rows[t * width + i];
        sorted[t] = sizes[t] = sqrtf(power);
    }
    double most = MOST_SIZE * median(sorted, count);
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; sizes[t] > most && i < width; i++)
            rows[t * width + i] *= (float)(most / sizes[t]);
}

static void centre_rows(float *rows, size_t count, size_t width) {
    float sums[MAX_SIGNALS] = {0};
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; i < width; i++)
            sums[i] += rows[t * width + i];
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; i < width; i++)
            rows[t * width + i] -= sums[i] / (float)count;
}

/* Scales each signal by its sensor's usual motion, and takes out its jitter and drift. */
static void filter_stretch(const Learner *learner, const Stretch *stretch) {
    Channels channels = learner->model->channels;
    size_t width = learner->width;
    float first[MAX_SIGNALS], signals[MAX_SIGNALS], smooth[MAX_SIGNALS] = {0};
    float smoother[MAX_SIGNALS] = {0}, drift[MAX_SIGNALS] = {0};
    signals_of(channels, stretch->cells, first);
    for (size_t t = 0; t < stretch->count; t++) {
        float *row = learner->filtered + t * width;
        signals_of(channels, stretch->cells + t * motion_channels(channels), signals);
        for (size_t i = 0; i < width; i++) {
            smooth[i] += (learner->scales[i] * (signals[i] - first[i]) - smooth[i]) / 3;
            smoother[i] += (smooth[i] - smoother[i]) / 3;
            drift[i] += (smoother[i] - drift[i]) / 30;
            row[i] = smoother[i] - drift[i];
        }
    }
    limit_rows(learner->filtered, stretch->count, width);
    centre_rows(learner->filtered, stretch->count, width);
}

VECTORISED static double dot(const float *a, const float *b, size_t count) {
    float sums[LANES] = {0};
    size_t done = 0;
    for (; done + LANES <= count; done += LANES)
        for (size_t i = 0; i < LANES; i++)
            sums[i] += a[done + i] * b[done + i];
    double sum = 0;
    for (size_t i = 0; i < LANES; i++)
        sum += sums[i] + (done + i < count ? a[done + i] * b[done + i] : 0);
    return sum;
}

static double covariance(const Learner *learner, size_t count, size_t lag) {
    return dot(learner->filtered, learner->filtered + lag * learner->width,
               (count - lag) * learner->width);
}

/* The period of the filtered stretch, by autocorrelation; 0 if it does not repeat. Twice the period
 * correlates nearly as well, and better where left and right alternate, so long lags are
 * penalised. */
static size_t find_period(const Learner *learner, size_t count) {
    size_t last = MIN(MOST_LAG, 2 * count / 3), best = 0;
    double power = covariance(learner, count, 0), correlation[MOST_LAG + 1] = {0}, most = 0;
    if (!(power >
          square(LEAST_MOTION) * (double)(count * motion_sensors(learner->model->channels))))
        return 0;
    for (size_t lag = 0; lag <= last; lag++)
        correlation[lag] = covariance(learner, count, lag) / power;
    bool opposed = false;
    for (size_t lag = 1; lag < last; lag++) {
        double value = correlation[lag];
        opposed = opposed || value < 0;
        if (!opposed || lag < LEAST_LAG || value <= correlation[lag - 1] ||
            value < correlation[lag + 1])
            continue;
        value *= fmin(1, pow(USUAL_LAG / (double)lag, 1.5)) * pow((double)lag, -0.15);
        if (value > most) {
            most = value;
            best = lag;
        }
    }
    double match = best ? correlation[best] * (double)count / (double)(count - best) : 0;
    if (count < CLIP_CELLS)
        return match > CLIP_CORRELATION ? best : count;
    return match > LEAST_CORRELATION ? best : 0;
}

/* Samples the label's sets evenly, and keeps the periodic ones. False if no more than a third
 * are. */
static bool gather_stretches(Learner *learner, const Corpus *corpus, size_t label) {
    size_t sets = 0, seen = 0, tried = 0;
    for (size_t i = 0; i < corpus->set_count; i++)
        sets += corpus->sets[i].label == label && corpus->sets[i].cell_count >= WINDOW_CELLS;
    for (const CorpusSet *set = corpus->sets; set < corpus->sets + corpus->set_count; set++) {
        if (set->label != label || set->cell_count < WINDOW_CELLS ||
            seen++ * MOST_STRETCHES < tried * sets)
            continue;
        Stretch stretch = {set->cells, MIN(set->cell_count, MOST_CELLS), 0, NULL};
        filter_stretch(learner, &stretch);
        stretch.period = find_period(learner, stretch.count);
        if (stretch.period)
            learner->stretches[learner->count++] = stretch;
        tried++;
    }
    return 3 * learner->count > tried;
}

/* Returns the median period, and corrects the sets whose estimate is about double or half of it. */
static float agree_on_period(Learner *learner) {
    double periods[MOST_STRETCHES];
    for (size_t i = 0; i < learner->count; i++)
        periods[i] = (double)learner->stretches[i].period;
    double usual = median(periods, learner->count);
    for (Stretch *stretch = learner->stretches; stretch < learner->stretches + learner->count;
         stretch++)
        if ((double)stretch->period > 1.7 * usual)
            stretch->period /= 2;
        else if ((double)stretch->period < 0.55 * usual)
            stretch->period = MIN(2 * stretch->period, stretch->count);
    return (float)usual;
}

/* Adds the filtered stretch's covariance at a lag, made symmetric. */
static void add_covariance(const Learner *learner, size_t count, size_t lag, double weight,
                           double *sum) {
    size_t width = learner->width;
    const float *rows = learner->filtered;
    kernel_multiply(
        &(Product){width, count - lag, width, {rows, 1, width}, rows + lag * width, NULL, 0},
        learner->product);
    for (size_t i = 0; i < width; i++)
        for (size_t j = 0; j < width; j++)
            sum[i * width + j] +=
                weight * (learner->product[i * width + j] + learner->product[j * width + i]) / 2;
}

/* The direction of the most periodic motion: the leading generalised eigenvector of (covariance at
 * one period - covariance at half a period) against the total covariance. */
static bool find_direction(const Learner *learner, float *direction) {
    const FormModel *model = learner->model;
    size_t width = learner->width, triads = model->channels.triads;
    for (const Stretch *stretch = learner->stretches; stretch < learner->stretches + learner->count;
         stretch++) {
        filter_stretch(learner, stretch);
        double weight = 1 / covariance(learner, stretch->count, 0) / (double)learner->count;
        add_covariance(learner, stretch->count, 0, weight, learner->total);
        add_covariance(learner, stretch->count, stretch->period, weight, learner->repeating);
        add_covariance(learner, stretch->count, stretch->period / 2, -weight, learner->repeating);
    }
    for (size_t i = 0; i < width; i++)
        learner->total[i * width + i] +=
            (triads && model->gyroscopes[i % triads] ? GYROSCOPE_RIDGE : RIDGE) / (double)width;
    double values[MAX_SIGNALS], work[3 * MAX_SIGNALS];
    if (LAPACKE_dsygv_work(LAPACK_COL_MAJOR, 1, 'V', 'U', (int)width, learner->repeating,
                           (int)width, learner->total, (int)width, values, work, 3 * MAX_SIGNALS))
        return false;
    for (size_t i = 0; i < width; i++)
        direction[i] = learner->scales[i] * (float)learner->repeating[(width - 1) * width + i];
    return true;
}

static void project(Learner *learner, const Rhythm *rhythm, float *room) {
    Channels channels = learner->model->channels;
    float signs[MAX_CHANNELS];
    wearing_signs(channels, learner->model->gyroscopes, WORN_AS_TRAINED, signs);
    for (size_t i = 0; i < learner->count; i++) {
        Stretch *stretch = &learner->stretches[i];
        stretch->along = room + i * MOST_CELLS;
        for (size_t t = 0; t < stretch->count; t++)
            stretch->along[t] = rhythm_signal(rhythm, channels, signs,
                                              stretch->cells + t * motion_channels(channels));
    }
}

/* Positive if the signal moves up from its resting level, over the first repetition and the whole
 * set. It fixes the direction's sign, so that a peak is mid-repetition. */
static double excursion(const Stretch *stretch) {
    const float *along = stretch->along;
    double mean = 0, power = 0, middle = 0;
    for (size_t t = 0; t < stretch->count; t++) {
        mean += (along[t] - along[0]) / (double)stretch->count;
        power += square(along[t] - along[0]) / (double)stretch->count;
    }
    size_t onset = 0, half = stretch->period / 2;
    while (onset + stretch->period < stretch->count && square(along[onset] - along[0]) < power / 10)
        onset++;
    for (size_t t = onset + half / 3; t < onset + half / 3 + half; t++)
        middle += (along[t] - along[0]) / (double)half;
    return power > 0 ? (mean + middle) / sqrt(power) : 0;
}

typedef struct {
    double regularity; /* counts that came a period after the last, less those that did not */
    double swing;      /* the filtered signal's RMS */
} Trial;

static Trial try_rhythm(const Rhythm *rhythm, const Stretch *stretch) {
    CycleCounter counter = {0};
    Trial trial = {0};
    cycles_start(&counter, rhythm, 0, stretch->along[0]);
    for (size_t t = 0; t < stretch->count; t++) {
        Cycle cycle;
        double before = counter.last_middle;
        bool first = counter.last_end == 0;
        if (cycles_add(&counter, rhythm, (int64_t)t, stretch->along[t], 0, &cycle)) {
            double periods = (counter.last_middle - before) / (double)stretch->period;
            trial.regularity += first || (periods > 0.7 && periods < 1.4) ? 1 : -1;
        }
        trial.swing += square(counter.smoother - counter.mean);
    }
    trial.swing = sqrt(trial.swing / (double)stretch->count);
    return trial;
}

/* Grid search for the most regular counts. The first value of each list is the default, which
 * another must beat clearly. */
static void tune_filter(const Learner *learner, Rhythm *rhythm) {
    const float smoothings[] = {0.1F, 0.06F, 0.16F, 0.25F, 0.25F}, swings[] = {0.3F, 0.75F, 1.1F};
    Rhythm tried = *rhythm;
    double best = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(smoothings); i++) {
        double levels[MOST_STRETCHES];
        tried.smoothing = smoothings[i];
        tried.least_swing = INFINITY;
        for (size_t k = 0; k < learner->count; k++)
            levels[k] = try_rhythm(&tried, &learner->stretches[k]).swing;
        double level = median(levels, learner->count);
        for (size_t j = 0; j < COUNT_OF(swings); j++) {
            double regularity = 0;
            tried.least_swing = swings[j] * (float)level;
            for (size_t k = 0; k < learner->count; k++)
                regularity += try_rhythm(&tried, &learner->stretches[k]).regularity;
            if (regularity > best) {
                best = regularity + CLEARLY_BETTER * fabs(regularity);
                *rhythm = tried;
            }
        }
    }
}

/* The threshold for rhythm_share. Isotropic motion has a share of 1 / `width`. */
static float least_share(const Learner *learner, const Rhythm *rhythm) {
    Channels channels = learner->model->channels;
    float signs[MAX_CHANNELS];
    double shares[MOST_STRETCHES];
    wearing_signs(channels, learner->model->gyroscopes, WORN_AS_TRAINED, signs);
    for (size_t i = 0; i < learner->count; i++)
        shares[i] = rhythm_share(rhythm, channels, learner->scales, signs,
                                 learner->stretches[i].cells, learner->stretches[i].count);
    return (float)fmin(SHARE_OF_CHANCE / (double)learner->width,
                       SHARE_OF_USUAL * median(shares, learner->count));
}

static void learn(Learner *learner, Rhythm *rhythm, const Corpus *corpus, size_t label) {
    signal_scales(learner->model->channels, &learner->model->guard, learner->scales);
    if (!gather_stretches(learner, corpus, label))
        return;
    float period = agree_on_period(learner);
    if (!find_direction(learner, rhythm->direction))
        return;
    rhythm->period = period;
    project(learner, rhythm, learner->filtered);
    double outward = 0;
    for (size_t i = 0; i < learner->count; i++)
        outward += excursion(&learner->stretches[i]);
    if (outward < 0) {
        for (size_t i = 0; i < learner->width; i++)
            rhythm->direction[i] *= -1;
        project(learner, rhythm, learner->filtered);
    }
    tune_filter(learner, rhythm);
}

bool rhythm_learn(Rhythm *rhythm, const FormModel *model, const Corpus *corpus, size_t label,
                  bool knows_rest) {
    size_t width = signal_count(model->channels);
    Learner learner = {.model = model,
                       .width = width,
                       .filtered = budget_calloc(
                           MAX(width, MOST_STRETCHES) * MOST_CELLS + KERNEL_SLACK, sizeof(float)),
                       .product = budget_calloc(width * width, sizeof(float)),
                       .repeating = budget_calloc(width * width, sizeof(double)),
                       .total = budget_calloc(width * width, sizeof(double))};
    bool allocated = learner.filtered && learner.product && learner.repeating && learner.total;
    *rhythm = (Rhythm){0};
    if (allocated)
        learn(&learner, rhythm, corpus, label);
    if (rhythm->period > 0 && !knows_rest)
        rhythm->least_share = least_share(&learner, rhythm);
    budget_free(learner.filtered);
    budget_free(learner.product);
    budget_free(learner.repeating);
    budget_free(learner.total);
    return allocated;
}
