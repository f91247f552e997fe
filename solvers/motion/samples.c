#include "solvers/motion/samples.h"

#include "solvers/scalar.h"

enum {
    CHORDS_PER_SWEEP = 2 * FLOAT_LANES
};

static const double longest_wait = 0.05; /* of the duration */
static const double time_rounding = 1e-9;

bool sampler_start(MotionSampler *sampler, MotionPlanner *planner, double dt) {
    if (!planner_time_spans(planner, 0))
        return false;
    timing_align(&planner->timing, &planner->spline, dt);
    double duration = planner->timing.duration, steps = ceil(duration / dt - time_rounding);
    if (steps * dt <= (1 + longest_wait) * duration)
        duration = steps * dt;
    *sampler = (MotionSampler){
        .planner = planner, .dt = dt, .duration = duration, .count = (size_t)fmin(steps, 1e15) + 1};
    return true;
}

bool sampler_next(MotionSampler *sampler, MotionSample *sample) {
    const MotionPlanner *planner = sampler->planner;
    size_t n = planner->joint_count, index = sampler->next;
    if (index == sampler->count)
        return false;
    bool last = ++sampler->next == sampler->count;
    sample->time = last ? sampler->duration : (double)index * sampler->dt;
    if (index == 0 || last) {
        const double *end =
            planner_waypoint(planner, last ? planner_waypoint_count(planner) - 1 : 0);
        memcpy(sample->positions, end, n * sizeof *end);
        memset(sample->velocities, 0, n * sizeof *end);
        sample->welding = false;
        sample->span = last && planner->spline.count ? planner->spline.count - 1 : 0;
        return true;
    }
    const TimingCell *cells = timing_cells(&planner->timing);
    while (sampler->cell + 1 < planner->timing.count &&
           cells[sampler->cell + 1].time <= sample->time + time_rounding)
        sampler->cell++;
    const TimingCell *cell = &cells[sampler->cell];
    const SplineSpan *span = spline_span(&planner->spline, cell->span);
    double share = clamp((sample->time - cell->time) / cell->duration, 0, 1);
    double entry = sqrt(cell->entry), pace = entry + share * (sqrt(cell->exit) - entry);
    double fraction = cell->from + share * cell->duration * (entry + pace) / (2 * span->length);
    spline_evaluate(span, n, fraction, sample->positions, sample->velocities);
    for (size_t j = 0; j < n; j++)
        sample->velocities[j] *= pace;
    sample->welding = span->rule == PACE_WELD;
    sample->span = cell->span;
    return true;
}

typedef struct {
    size_t count;
    MotionSample ends[CHORDS_PER_SWEEP][2];
} Chords;

static bool prove_chords(MotionPlanner *planner, Chords *chords) {
    SweepMove moves[CHORDS_PER_SWEEP];
    size_t count = chords->count;
    chords->count = 0;
    for (size_t i = 0; i < count; i++)
        moves[i] = (SweepMove){chords->ends[i][0].positions, chords->ends[i][1].positions, NULL};
    SweepContact contact;
    if (!count || sweep_moves(&planner->sweeper, moves, count, &contact))
        return true;
    planner_fail_in_span(planner, MOTION_SAMPLES_COLLIDE, chords->ends[contact.move][0].span, 1);
    planner->failure.collision = contact.collision;
    return false;
}

/* What was proved free round a span is convex, so only a chord from one span to another is in
 * doubt. */
bool sampler_prove(const MotionSampler *sampler, MotionPlanner *planner) {
    const TimingCell *cells = timing_cells(&planner->timing);
    MotionSampler walker = *sampler;
    Chords chords;
    chords.count = 0;
    for (size_t i = 1; planner->sweeper.checker && i < planner->timing.count; i++) {
        double before = ceil((cells[i].time - time_rounding) / sampler->dt) - 1;
        size_t index = (size_t)clamp(before, 0, (double)sampler->count - 2);
        if (cells[i].span == cells[i - 1].span || index + 1 < walker.next || sampler->count < 2)
            continue;
        walker.next = index;
        MotionSample *ends = chords.ends[chords.count++];
        sampler_next(&walker, &ends[0]);
        sampler_next(&walker, &ends[1]);
        if (chords.count == CHORDS_PER_SWEEP && !prove_chords(planner, &chords))
            return false;
    }
    return prove_chords(planner, &chords);
}
