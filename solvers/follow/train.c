#include "solvers/follow/train.h"

#include "base/budget.h"
#include "base/common.h"
#include "solvers/follow/fuzzy_fit.h"
#include "solvers/scalar.h"
#include "solvers/statistics.h"

#include <string.h>
#include <sys/param.h>

enum {
    /* A short recording is replayed several times, mirrored and with fresh noise, up to this many
     * samples. A long one is thinned to it. */
    MOST_SAMPLES = 160000,
    MOST_REPLAYS = 12,
    TUNING_SAMPLES = 40000,
    AGILITY_STEPS = 5,
    LEAST_CALIBRATION = 30,
    TUNED_HORIZON = 1, /* the index of 1.2 s */
};

#define HELD_OUT_SHARE 0.2
#define FIRST_NOISE 0.05
#define FIRST_AGILITY 0.05
#define GAUSSIAN_SCALE 2.146F /* the radius, in SDs, that holds 90% of a round Gaussian */
#define LEAST_GAIN 0.003      /* the share of the error that the network must remove */

/* Scaled by the number of replays of the tracks, since replays are not new evidence. */
static const double ridges[] = {1000, 100, 20, 4};

typedef struct {
    const FollowTraining *training;
    FollowModel *model;
    FollowReport *report;
    size_t *order; /* of the tracks, shuffled */
    /* In that order, the moments before `held_out_from` train and the rest are held out. */
    size_t moments, held_out_from, replays;
    FollowSample *samples;
    size_t sample_count;
    FuzzyExample *examples; /* from the moving samples; those that train come first */
    FuzzyExamples train, held_out, all;
    double *ratios;
    FuzzyFit *fit;
} Trainer;

/* Cuts between tracks, as near to the wanted share as it can; only a lone track is itself cut. */
static void split_tracks(Trainer *trainer) {
    const FollowTraining *training = trainer->training;
    FollowReport *report = trainer->report;
    Random random = random_stream(training->seed, 0);
    random_permutation(&random, trainer->order, training->track_count);
    for (size_t i = 0; i < training->track_count; i++)
        trainer->moments += track_moments(&training->tracks[i]);

    double wanted = (1 - HELD_OUT_SHARE) * (double)trainer->moments, nearest = INFINITY;
    size_t before = 0, training_tracks = 0;
    trainer->held_out_from = (size_t)wanted;
    for (size_t i = 0; i < training->track_count; i++) {
        size_t moments = track_moments(&training->tracks[trainer->order[i]]);
        before += moments;
        report->tracks += moments > 0;
        if (before > 0 && before < trainer->moments && fabs((double)before - wanted) < nearest) {
            nearest = fabs((double)before - wanted);
            trainer->held_out_from = before;
            training_tracks = report->tracks;
        }
    }
    report->samples = trainer->moments;
    report->held_out_samples = trainer->moments - trainer->held_out_from;
    report->held_out_tracks = report->tracks - training_tracks;
}

/* Replays the tracks until it has passed `moments` of theirs, keeping one in `stride`. */
static void replay_tracks(Trainer *trainer, size_t replays, size_t moments, size_t stride) {
    const FollowTraining *training = trainer->training;
    trainer->sample_count = 0;
    for (size_t r = 0; r < replays; r++) {
        Replay replay = {.noise = training->noise,
                         .mirrored = r % 2,
                         .stride = stride,
                         .random = random_stream(training->seed, 1 + r)};
        FollowSample *samples = trainer->samples + trainer->sample_count;
        size_t count = 0;
        for (size_t i = 0; i < training->track_count && replay.phase < moments; i++)
            count += track_replay(&training->tracks[trainer->order[i]], trainer->model, &replay,
                                  samples + count);
        for (size_t s = 0; s < count; s++)
            samples[s].held_out = s * stride >= trainer->held_out_from;
        trainer->sample_count += count;
    }
}

static double kalman_miss(const FollowSample *sample, int k) {
    Vector2 forecast =
        vector2_step(sample->filtered, follow_horizons[k], sample->filtered_velocity);
    return vector2_distance(forecast, sample->future[k]);
}

static double forecast_miss(const FollowSample *sample, int k) {
    return vector2_distance(forecast_position(&sample->forecast, follow_horizons[k]),
                            sample->future[k]);
}

typedef struct {
    double squared_error, noise;
} FilterTrial;

static FilterTrial try_filter(Trainer *trainer) {
    size_t moments = MIN(trainer->held_out_from, TUNING_SAMPLES);
    replay_tracks(trainer, 1, moments, 1 + trainer->moments / MOST_SAMPLES);
    double squared_error = 0, variance = 0, count = 0;
    for (size_t s = 0; s < trainer->sample_count && !trainer->samples[s].held_out; s++, count++) {
        squared_error += square(kalman_miss(&trainer->samples[s], TUNED_HORIZON));
        variance += trainer->samples[s].noise_variance;
    }
    return (FilterTrial){squared_error, sqrt(variance / count)};
}

/* Takes the noise from the request or else from the tracks, then searches for q by halving steps
 * on a logarithmic scale, from 1/200 to 200 times the first guess. */
static bool tune_filter(Trainer *trainer, const Task *task) {
    TrackerSettings *settings = &trainer->model->tracker;
    double stated = trainer->training->noise;
    *settings = (TrackerSettings){FIRST_AGILITY, FIRST_NOISE};
    for (int round = 0; round < 3; round++)
        settings->noise = try_filter(trainer).noise;
    /* A measured noise of up to 1.5 times the stated one is taken to confirm it. */
    if (settings->noise < 1.5 * stated)
        settings->noise = stated;
    settings->noise = clamp(settings->noise, TRACKER_LEAST_NOISE, TRACKER_MOST_NOISE);

    double least = try_filter(trainer).squared_error, factor = 16;
    for (int step = 0; step < AGILITY_STEPS; step++, factor = sqrt(factor)) {
        double best = settings->agility, candidates[] = {best / factor, best * factor};
        for (size_t i = 0; i < COUNT_OF(candidates); i++) {
            settings->agility = candidates[i];
            double error = try_filter(trainer).squared_error;
            if (error < least) {
                least = error;
                best = candidates[i];
            }
        }
        settings->agility = best;
        if (!task_report(task, (step + 1.0) / AGILITY_STEPS))
            return false;
    }
    return true;
}

static FuzzyExamples collect_examples(const Trainer *trainer, bool held_out, FuzzyExample *items) {
    size_t count = 0;
    for (size_t s = 0; s < trainer->sample_count; s++) {
        const FollowSample *sample = &trainer->samples[s];
        const Forecast *forecast = &sample->forecast;
        if (sample->held_out != held_out || forecast->standing)
            continue;
        FuzzyExample *example = &items[count++];
        memcpy(example->inputs, forecast->inputs, sizeof example->inputs);
        for (int k = 0; k < FOLLOW_HORIZONS; k++) {
            double horizon = follow_horizons[k];
            Vector2 miss =
                vector2_subtract(sample->future[k], forecast_position(forecast, horizon));
            miss = vector2_into(miss, forecast->axis);
            example->targets[2 * k] = (float)(miss.x / horizon);
            example->targets[2 * k + 1] = (float)(miss.y / horizon);
        }
    }
    return (FuzzyExamples){items, count};
}

static void make_examples(Trainer *trainer) {
    size_t most_replays = trainer->training->noise > 0 ? MOST_REPLAYS : 2;
    size_t replays = MOST_SAMPLES / trainer->moments / 2 * 2;
    trainer->replays = MAX(2, MIN(replays, most_replays));
    size_t stride = (trainer->replays * trainer->moments + MOST_SAMPLES - 1) / MOST_SAMPLES;
    replay_tracks(trainer, trainer->replays, trainer->moments, stride);
    trainer->train = collect_examples(trainer, false, trainer->examples);
    trainer->held_out = collect_examples(trainer, true, trainer->examples + trainer->train.count);
    trainer->all =
        (FuzzyExamples){trainer->examples, trainer->train.count + trainer->held_out.count};
}

static void fit_rules(Trainer *trainer, FuzzyExamples examples) {
    fuzzy_fit_accumulate(trainer->fit, &trainer->model->network, examples);
    fuzzy_fit_solve(trainer->fit, &trainer->model->network, trainer->report->ridge);
}

static bool fit_network(Trainer *trainer, const Task *task) {
    FuzzyNetwork *network = &trainer->model->network;
    FollowReport *report = trainer->report;
    fuzzy_fit_start(trainer->fit, network, trainer->train);
    fuzzy_fit_accumulate(trainer->fit, network, trainer->train);
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(ridges) && !task_cancelled(task); i++) {
        double ridge = ridges[i] * (double)trainer->replays;
        fuzzy_fit_solve(trainer->fit, network, ridge);
        double error = fuzzy_fit_error(network, trainer->held_out);
        if (i > 0 && error >= least)
            break;
        least = error;
        report->ridge = ridge;
    }
    fuzzy_fit_solve(trainer->fit, network, report->ridge);

    for (int round = 0; round <= FOLLOW_ADAPTATION_ROUNDS; round++) {
        if (round > 0) {
            fuzzy_fit_adapt(network, trainer->train);
            fit_rules(trainer, trainer->train);
        }
        report->adaptation[round] = sqrt(fuzzy_fit_error(network, trainer->train) / FUZZY_OUTPUTS);
        if (!task_report(task, (round + 1.0) / (FOLLOW_ADAPTATION_ROUNDS + 1)))
            return false;
    }
    return true;
}

/* Brings the samples' forecasts up to date with the model. */
static void correct_samples(Trainer *trainer) {
    for (size_t s = 0; s < trainer->sample_count; s++) {
        Forecast *forecast = &trainer->samples[s].forecast;
        memset(forecast->corrections, 0, sizeof forecast->corrections);
        forecast_correct(trainer->model, forecast);
    }
}

/* Scales the filter's deviation so that it holds the wanted share of the samples. */
static void calibrate_radii(Trainer *trainer, bool with_held_out) {
    for (int standing = 0; standing < 2; standing++)
        for (int k = 0; k < FOLLOW_HORIZONS; k++) {
            size_t count = 0;
            for (size_t s = 0; s < trainer->sample_count; s++) {
                const FollowSample *sample = &trainer->samples[s];
                if (sample->forecast.standing == standing && !isnan(sample->future[k].x) &&
                    (with_held_out || !sample->held_out))
                    trainer->ratios[count++] =
                        forecast_miss(sample, k) /
                        forecast_deviation(&sample->forecast, follow_horizons[k]);
            }
            float *scales = trainer->model->radius_scales[standing];
            scales[k] = k > 0 ? scales[k - 1] : GAUSSIAN_SCALE;
            if (count < LEAST_CALIBRATION * trainer->replays)
                continue;
            statistics_sort(trainer->ratios, count);
            double scale = statistics_quantile(trainer->ratios, count, FOLLOW_COVERAGE);
            scales[k] = (float)clamp(scale, FOLLOW_LEAST_RADIUS_SCALE, FOLLOW_MOST_RADIUS_SCALE);
        }
}

/* Leaves `network` to the caller. */
static FollowScore score_held_out(const Trainer *trainer, int k) {
    FollowScore sums = {0};
    for (size_t s = 0; s < trainer->sample_count; s++) {
        const FollowSample *sample = &trainer->samples[s];
        if (!sample->held_out || isnan(sample->future[k].x))
            continue;
        double miss = forecast_miss(sample, k);
        sums.samples++;
        sums.persistence += vector2_squared(vector2_subtract(sample->seen, sample->future[k]));
        sums.kalman += square(kalman_miss(sample, k));
        sums.model += square(miss);
        sums.coverage +=
            miss <= forecast_radius(trainer->model, &sample->forecast, follow_horizons[k]);
    }
    double count = (double)sums.samples;
    return (FollowScore){.samples = sums.samples / trainer->replays,
                         .persistence = sqrt(sums.persistence / count),
                         .kalman = sqrt(sums.kalman / count),
                         .model = sqrt(sums.model / count),
                         .coverage = sums.coverage / count};
}

/* Decides whether the network stays, and scores the outcome. */
static void validate(Trainer *trainer) {
    FollowModel *model = trainer->model;
    double alone = score_held_out(trainer, TUNED_HORIZON).model, corrected[FOLLOW_HORIZONS];
    model->corrects = true;
    correct_samples(trainer);
    for (int k = 0; k < FOLLOW_HORIZONS; k++)
        corrected[k] = score_held_out(trainer, k).model;
    model->corrects = corrected[TUNED_HORIZON] < (1 - LEAST_GAIN) * alone;
    correct_samples(trainer);
    calibrate_radii(trainer, false);
    for (int k = 0; k < FOLLOW_HORIZONS; k++) {
        trainer->report->scores[k] = score_held_out(trainer, k);
        trainer->report->scores[k].network = corrected[k];
    }
}

static bool train(Trainer *trainer, const Task *task) {
    Task tuning = task_part(task, 0, 0.15), fitting = task_part(task, 0.15, 0.8);
    split_tracks(trainer);
    if (!tune_filter(trainer, &tuning))
        return false;
    make_examples(trainer);
    if (!fit_network(trainer, &fitting))
        return false;
    validate(trainer);
    if (trainer->model->corrects)
        fit_rules(trainer, trainer->all);
    correct_samples(trainer);
    calibrate_radii(trainer, true);
    return task_report(task, 1);
}

bool follow_train(const FollowTraining *training, const Task *task, FollowModel *model,
                  FollowReport *report) {
    const size_t capacity = MOST_SAMPLES + MOST_REPLAYS; /* each replay may round up */
    memset(model, 0, sizeof *model);
    model->form = training->form;
    *report = (FollowReport){0};
    Trainer trainer = {.training = training,
                       .model = model,
                       .report = report,
                       .order = budget_malloc(training->track_count * sizeof *trainer.order),
                       .samples = budget_malloc(capacity * sizeof *trainer.samples),
                       .examples = budget_malloc(capacity * sizeof *trainer.examples),
                       .ratios = budget_malloc(capacity * sizeof *trainer.ratios),
                       .fit = fuzzy_fit_create(capacity)};
    bool trained = trainer.order && trainer.samples && trainer.examples && trainer.ratios &&
                   trainer.fit && train(&trainer, task);
    budget_free(trainer.order);
    budget_free(trainer.samples);
    budget_free(trainer.examples);
    budget_free(trainer.ratios);
    fuzzy_fit_destroy(trainer.fit);
    return trained;
}
