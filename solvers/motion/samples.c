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

bool sampler_next(MotionSampler *sampler) {
    if (sampler->next == sampler->count)
        return false;
    const MotionTiming *timing = &sampler->planner->timing;
    sampler->time = (double)sampler->next * sampler->dt;
    if (++sampler->next == sampler->count)
        sampler->time = sampler->duration;
    while (sampler->cell + 1 < timing->count &&
           timing_cells(timing)[sampler->cell + 1].time <= sampler->time + time_rounding)
        sampler->cell++;
    return true;
}

const SplineSpan *sampler_span(const MotionSampler *sampler) {
    const MotionPlanner *planner = sampler->planner;
    return spline_span(&planner->spline, timing_cells(&planner->timing)[sampler->cell].span);
}

void sampler_read(const MotionSampler *sampler, double *positions, double *velocities) {
    const MotionPlanner *planner = sampler->planner;
    size_t n = planner->joint_count;
    if (sampler_is_at_end(sampler)) {
        size_t end = sampler->next == 1 ? 0 : planner->waypoint_count - 1;
        memcpy(positions, planner_waypoint(planner, end), n * sizeof *positions);
        memset(velocities, 0, n * sizeof *velocities);
        return;
    }
    const TimingCell *cell = &timing_cells(&planner->timing)[sampler->cell];
    const SplineSpan *span = sampler_span(sampler);
    double share = clamp((sampler->time - cell->time) / cell->duration, 0, 1);
    double entry = sqrt(cell->entry), pace = entry + share * (sqrt(cell->exit) - entry);
    double fraction = cell->from + share * cell->duration * (entry + pace) / (2 * span->length);
    spline_evaluate(span, n, fraction, positions, velocities);
    for (size_t j = 0; j < n; j++)
        velocities[j] *= pace;
}

typedef struct {
    size_t count;
    size_t move; /* in a weld program they are all of one, since each meets other beads */
    size_t spans[CHORDS_PER_SWEEP]; /* that each leaves */
    double ends[CHORDS_PER_SWEEP][2][CHAIN_MAX_JOINTS];
} Chords;

static bool prove_chords(MotionPlanner *planner, Chords *chords) {
    SweepMove moves[CHORDS_PER_SWEEP];
    size_t count = chords->count;
    chords->count = 0;
    for (size_t i = 0; i < count; i++)
        moves[i] = (SweepMove){chords->ends[i][0], chords->ends[i][1], NULL};
    if (count && planner->workpiece)
        workpiece_set_move(planner->workpiece, chords->move);
    SweepContact contact;
    if (!count || sweep_moves(&planner->sweeper, moves, count, &contact))
        return true;
    planner_fail_in_span(planner, MOTION_SAMPLES_COLLIDE, chords->spans[contact.move], 1);
    planner->failure.collision = contact.collision;
    return false;
}

/* Each span was proved free together with all its chords, so only a chord from one span to another
 * is left to prove. */
bool sampler_prove(const MotionSampler *sampler, MotionPlanner *planner) {
    const TimingCell *cells = timing_cells(&planner->timing);
    MotionSampler walker = *sampler;
    Chords chords;
    chords.count = chords.move = 0;
    for (size_t i = 1; planner->sweeper.checker && i < planner->timing.count; i++) {
        double before = ceil((cells[i].time - time_rounding) / sampler->dt) - 1;
        size_t index = (size_t)clamp(before, 0, (double)sampler->count - 2);
        if (cells[i].span == cells[i - 1].span || index + 1 < walker.next || sampler->count < 2)
            continue;
        size_t move = spline_span(&planner->spline, cells[i - 1].span)->move;
        if (planner->workpiece && move != chords.move && !prove_chords(planner, &chords))
            return false;
        chords.move = move;
        walker.next = index;
        for (size_t end = 0; end < 2 && sampler_next(&walker); end++)
            sampler_read(&walker, chords.ends[chords.count][end], (double[CHAIN_MAX_JOINTS]){0});
        chords.spans[chords.count++] = cells[i - 1].span;
        if (chords.count == CHORDS_PER_SWEEP && !prove_chords(planner, &chords))
            return false;
    }
    return prove_chords(planner, &chords);
}
