#include "solvers/weld/recommend.h"

#include "solvers/random.h"
#include "solvers/scalar.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_ITERATIONS = 40,
    MAX_MOVES = 8, /* from one multiple of the steps to another */
    MAX_PAIRED_INPUTS = 6
};

static const double exact_miss = 1e-3;   /* in tolerances; closer than this counts as equal */
static const double probe_step = 1e-6;   /* in spans */
static const double least_spacing = 0.1; /* of some input's span, between two candidates */

typedef struct {
    const WeldModel *model;
    const WeldGoal *goal;
    Ranges bounds;                   /* the goal's, with whatever this search has settled */
    double anchor[WELD_MAX_INPUTS];  /* the most central setting that the bounds allow */
    double scales[WELD_MAX_OUTPUTS]; /* turn differences from the targets into residuals */
    bool anchor_is_inside;
} Search;

/* `place` is a point within the bounds, and `setting` is its projection into the measured region.
 * Searching over `place` leaves only box constraints. */
typedef struct {
    double place[WELD_MAX_INPUTS], setting[WELD_MAX_INPUTS];
    double residuals[WELD_MAX_OUTPUTS], cost;
} Trial;

static double span_of(const Search *search, size_t input) {
    const Ranges *ranges = &search->model->region.ranges;
    return ranges->high[input] - ranges->low[input];
}

static void evaluate(const Search *search, Trial *trial) {
    const WeldModel *model = search->model;
    const Ranges *bounds = &search->bounds;
    memcpy(trial->setting, trial->place, sizeof trial->setting);
    if (search->anchor_is_inside)
        region_pull_in(&model->region, search->anchor, trial->setting);
    for (size_t i = 0; i < bounds->inputs; i++)
        trial->setting[i] = clamp(trial->setting[i], bounds->low[i], bounds->high[i]);
    trial->cost = 0;
    for (size_t k = 0; k < model->output_count; k++) {
        if (search->goal->wanted[k])
            trial->residuals[k] = search->scales[k] *
                                  (regressor_predict(&model->outputs[k].regressor, trial->setting) -
                                   search->goal->targets[k]);
        trial->cost += square(trial->residuals[k]);
    }
}

/* The Jacobian by finite differences, with each input in units of its span. An input at an active
 * bound gets a zero column, and so stays there. */
static void differentiate(const Search *search, const Trial *at,
                          double slopes[][WELD_MAX_OUTPUTS]) {
    const Ranges *bounds = &search->bounds;
    for (size_t i = 0; i < bounds->inputs; i++) {
        memset(slopes[i], 0, sizeof slopes[i]);
        if (!ranges_varied(bounds, i))
            continue;
        double step =
            2 * at->place[i] < bounds->low[i] + bounds->high[i] ? probe_step : -probe_step;
        Trial probe = *at;
        probe.place[i] += step * span_of(search, i);
        evaluate(search, &probe);
        if (probe.cost > at->cost &&
            (at->place[i] == bounds->low[i] || at->place[i] == bounds->high[i]))
            continue;
        for (size_t k = 0; k < search->model->output_count; k++)
            slopes[i][k] = (probe.residuals[k] - at->residuals[k]) / step;
    }
}

/* The damped step of least length, -J'(JJ' + damping I)^-1 r, which keeps starts apart. */
static Trial step_from(const Search *search, const Trial *at, double slopes[][WELD_MAX_OUTPUTS],
                       double damping) {
    const Ranges *bounds = &search->bounds;
    const size_t outputs = search->model->output_count;
    double normal[WELD_MAX_OUTPUTS][WELD_MAX_OUTPUTS] = {{0}}, pull[WELD_MAX_OUTPUTS];
    memcpy(pull, at->residuals, sizeof pull);
    for (size_t k = 0; k < outputs; k++) {
        normal[k][k] = damping;
        for (size_t l = 0; l <= k; l++)
            for (size_t i = 0; i < bounds->inputs; i++)
                normal[k][l] += slopes[i][k] * slopes[i][l];
    }
    Trial next = *at;
    if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', (int)outputs, 1, normal[0], WELD_MAX_OUTPUTS,
                           pull, WELD_MAX_OUTPUTS) != 0)
        return next;
    for (size_t i = 0; i < bounds->inputs; i++) {
        for (size_t k = 0; k < outputs; k++)
            next.place[i] -= slopes[i][k] * pull[k] * span_of(search, i);
        next.place[i] = clamp(next.place[i], bounds->low[i], bounds->high[i]);
    }
    evaluate(search, &next);
    return next;
}

/* Levenberg-Marquardt. */
static void refine(const Search *search, Trial *best) {
    double slopes[WELD_MAX_INPUTS][WELD_MAX_OUTPUTS], damping = 0.1;
    bool moved = true;
    evaluate(search, best);
    for (size_t i = 0; i < MAX_ITERATIONS && best->cost > square(exact_miss / 10); i++) {
        if (moved)
            differentiate(search, best, slopes);
        Trial next = step_from(search, best, slopes, damping * best->cost);
        double gain = 1 - next.cost / best->cost;
        moved = gain > 0;
        if (moved)
            *best = next;
        if ((gain >= 0 && gain < 1e-5) || damping > 1e8)
            return;
        damping *= moved ? 0.5 : 10;
    }
}

static WeldCandidate candidate_at(const Search *search, const double *setting) {
    const WeldGoal *goal = search->goal;
    WeldCandidate candidate = {.distance = region_distance(&search->model->region, setting)};
    memcpy(candidate.setting, setting, sizeof candidate.setting);
    if (!weld_predict(search->model, setting, &candidate.prediction))
        candidate.miss = INFINITY;
    for (size_t k = 0; k < search->model->output_count; k++)
        if (goal->wanted[k])
            candidate.miss =
                fmax(candidate.miss,
                     fabs(candidate.prediction.values[k] - goal->targets[k]) / goal->tolerances[k]);
    return candidate;
}

/* Least squares can leave one output just outside its tolerance and another well inside. Lawson's
 * reweighting evens them out, towards the least largest miss. */
static WeldCandidate even_out(Search search, Trial trial) {
    WeldCandidate best = candidate_at(&search, trial.setting), last = best;
    for (size_t round = 0; round < 6 && best.miss > 1 && best.miss < 1.5; round++) {
        for (size_t k = 0; k < search.model->output_count; k++)
            if (search.goal->wanted[k])
                search.scales[k] *= sqrt(fabs(last.prediction.values[k] - search.goal->targets[k]) /
                                         search.goal->tolerances[k] / last.miss);
        refine(&search, &trial);
        last = candidate_at(&search, trial.setting);
        best = last.miss < best.miss ? last : best;
    }
    return best;
}

/* Among settings that hit the target equally well, the more central one is better supported by
 * data. */
static int compare_candidates(const void *left, const void *right) {
    const WeldCandidate *a = left, *b = right;
    if (a->prediction.extrapolated != b->prediction.extrapolated)
        return a->prediction.extrapolated ? 1 : -1;
    double a_miss = fmax(a->miss, exact_miss), b_miss = fmax(b->miss, exact_miss);
    if (a_miss != b_miss)
        return a_miss < b_miss ? -1 : 1;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

static bool are_distinct(const Search *search, const WeldCandidate *a, const WeldCandidate *b) {
    for (size_t i = 0; i < search->goal->bounds.inputs; i++)
        if (fabs(a->setting[i] - b->setting[i]) >
            (search->bounds.levels[i] ? 0 : least_spacing * span_of(search, i)))
            return true;
    return false;
}

static size_t keep_best_distinct(const Search *search, WeldCandidate *candidates) {
    qsort(candidates, WELD_SEARCH_STARTS, sizeof *candidates, compare_candidates);
    const double worst = candidates->miss <= 1 ? 1 : 1.1 * candidates->miss;
    size_t kept = 1;
    for (size_t i = 1; i < WELD_SEARCH_STARTS && candidates[i].miss <= worst &&
                       candidates[i].prediction.extrapolated == candidates->prediction.extrapolated;
         i++) {
        size_t twin = 0;
        while (twin < kept && are_distinct(search, &candidates[twin], &candidates[i]))
            twin++;
        if (twin == kept)
            candidates[kept++] = candidates[i];
    }
    return kept;
}

/* Rounded, so that 48 steps of 0.1 are 4.8 and not 4.800000000000001. */
static double multiple(double count, double step) {
    return round(count * step * 1e9) / 1e9;
}

bool weld_narrow_to_steps(double step, double *low, double *high) {
    double first = round(*low / step), last = round(*high / step);
    *low = multiple(first + (multiple(first, step) < *low), step);
    *high = multiple(last - (multiple(last, step) > *high), step);
    return *low <= *high;
}

static double step_of(const Search *search, size_t input) {
    return ranges_varied(&search->goal->bounds, input) ? search->goal->steps[input] : 0;
}

/* The number of values of a discrete input: a category, or a quantity with only two steps, such as
 * a switch. 0 for any other input. */
static size_t count_choices(const Search *search, size_t input) {
    const Ranges *bounds = &search->goal->bounds;
    double width = bounds->high[input] - bounds->low[input];
    return bounds->levels[input] ? (size_t)width + 1 : width < 1.5 * step_of(search, input) ? 2 : 0;
}

static void set_anchor(Search *search) {
    region_nearest_centre(&search->model->region, &search->bounds, search->anchor);
    search->anchor_is_inside = region_contains(&search->model->region, search->anchor);
}

/* Fixes the discrete inputs for one start of the search. The starts take the combinations in turn,
 * or at random if those outnumber them. Returns the number of combinations. */
static size_t make_choices(Search *search, size_t start, Random *random) {
    const Ranges *allowed = &search->goal->bounds;
    Ranges *bounds = &search->bounds;
    size_t combinations = 1;
    for (size_t i = 0; i < allowed->inputs; i++)
        combinations *= MAX(count_choices(search, i), 1);
    size_t pick = combinations > WELD_SEARCH_STARTS ? random_below(random, combinations) : start;
    *bounds = *allowed;
    for (size_t i = 0; i < allowed->inputs; i++) {
        size_t choices = count_choices(search, i);
        if (!choices)
            continue;
        bounds->low[i] = bounds->high[i] = allowed->levels[i]
                                               ? allowed->low[i] + (double)(pick % choices)
                                           : pick % choices ? allowed->high[i]
                                                            : allowed->low[i];
        pick /= choices;
    }
    Ranges measured = *bounds;
    bool overlaps = region_narrow(&search->model->region, bounds->low, &measured);
    for (size_t i = 0; i < allowed->inputs; i++)
        if (step_of(search, i))
            overlaps &=
                weld_narrow_to_steps(step_of(search, i), &measured.low[i], &measured.high[i]);
    *bounds = overlaps ? measured : *bounds;
    return combinations;
}

/* Moves one input by a step, or two at once, for as long as that gives a better candidate. */
static WeldCandidate walk_steps(const Search *search, WeldCandidate best) {
    size_t stepped[WELD_MAX_INPUTS], count = 0;
    for (size_t i = 0; i < search->bounds.inputs; i++)
        if (step_of(search, i) && ranges_varied(&search->bounds, i))
            stepped[count++] = i;
    for (size_t move = 0; move < MAX_MOVES && (best.miss > 1 || best.prediction.extrapolated);
         move++) {
        const WeldCandidate from = best;
        for (size_t a = 0; a < 2 * count; a++)
            for (size_t b = count > MAX_PAIRED_INPUTS ? a : 0; b <= a; b++) {
                double setting[WELD_MAX_INPUTS];
                memcpy(setting, from.setting, sizeof setting);
                for (size_t k = 0; k < 2; k++) {
                    size_t way = k ? a : b, i = stepped[way / 2];
                    double step = step_of(search, i);
                    setting[i] =
                        clamp(multiple(round(from.setting[i] / step) + (way % 2 ? 1 : -1), step),
                              search->bounds.low[i], search->bounds.high[i]);
                }
                WeldCandidate next = candidate_at(search, setting);
                best = compare_candidates(&next, &best) < 0 ? next : best;
            }
        if (compare_candidates(&best, &from) == 0)
            break;
    }
    return best;
}

/* Rounds the inputs to their steps, the coarsest first, and lets the rest make up for each. */
static WeldCandidate round_to_steps(const Search *whole, WeldCandidate candidate) {
    Search search = *whole;
    for (;;) {
        size_t coarsest = WELD_MAX_INPUTS;
        double most = 0;
        for (size_t i = 0; i < search.bounds.inputs; i++)
            if (ranges_varied(&search.bounds, i) &&
                step_of(&search, i) / span_of(&search, i) > most) {
                most = step_of(&search, i) / span_of(&search, i);
                coarsest = i;
            }
        if (coarsest == WELD_MAX_INPUTS)
            return walk_steps(whole, candidate);
        Trial trial = {0};
        memcpy(trial.place, candidate.setting, sizeof trial.place);
        double step = step_of(&search, coarsest), *place = &trial.place[coarsest];
        *place = clamp(multiple(round(*place / step), step), search.bounds.low[coarsest],
                       search.bounds.high[coarsest]);
        search.bounds.low[coarsest] = search.bounds.high[coarsest] = *place;
        set_anchor(&search);
        refine(&search, &trial);
        candidate = even_out(search, trial);
    }
}

size_t weld_recommend(const WeldModel *model, const WeldGoal *goal,
                      WeldCandidate candidates[WELD_SEARCH_STARTS], const Task *task) {
    Search search = {.model = model, .goal = goal};
    for (size_t k = 0; k < model->output_count; k++)
        search.scales[k] = goal->wanted[k] ? 1 / goal->tolerances[k] : 0;
    for (size_t start = 0; start < WELD_SEARCH_STARTS; start++) {
        if (!task_report(task, (double)start / WELD_SEARCH_STARTS))
            return 0;
        Random random = random_stream(goal->seed, start);
        const size_t combinations = make_choices(&search, start, &random);
        if (!start || combinations > 1)
            set_anchor(&search);
        Trial trial = {0};
        for (size_t i = 0; i < goal->bounds.inputs; i++)
            trial.place[i] = start < combinations ? search.anchor[i]
                                                  : random_between(&random, search.bounds.low[i],
                                                                   search.bounds.high[i]);
        refine(&search, &trial);
        candidates[start] = round_to_steps(&search, even_out(search, trial));
    }
    return keep_best_distinct(&search, candidates);
}

double weld_recommend_cost_us(const WeldModel *model) {
    return WELD_SEARCH_STARTS * MAX_ITERATIONS * (double)model->region.ranges.inputs *
           weld_predict_cost_us(model);
}
