#include "solvers/motion/timing.h"

#include "solvers/scalar.h"

enum {
    STRETCH_CELLS = 96, /* at least, from rest to rest */
    END_CELLS = 6,      /* each a quarter of the last, so that a slow pace is reached at once */
    BOUNDS_PER_JOINT = 3
};

static const double pace_tolerance = 0.005;

/* One joint's acceleration stays within its limit if |by_entry * entry + by_exit * exit| <= 1. */
typedef struct {
    double by_entry, by_exit;
} AccelerationBound;

typedef struct {
    size_t count;
    AccelerationBound bounds[BOUNDS_PER_JOINT * CHAIN_MAX_JOINTS];
    double ceiling;
    size_t joint; /* that sets the ceiling */
    bool acceleration;
} CellLimits;

static void lower_ceiling(CellLimits *cell, double ceiling, size_t joint, bool acceleration) {
    if (ceiling < cell->ceiling) {
        cell->ceiling = ceiling;
        cell->joint = joint;
        cell->acceleration = acceleration;
    }
}

static void find_limits(const Spline *spline, const TimingCell *cell, const JointRates *limits,
                        CellLimits *found) {
    const SplineSpan *span = spline_span(spline, cell->span);
    const double *p = span->points;
    double scale = 3 / span->length, length = (cell->to - cell->from) * span->length;
    size_t n = spline->joint_count;
    found->count = BOUNDS_PER_JOINT * n;
    found->ceiling = 1e12;
    found->joint = 0;
    found->acceleration = false;
    for (size_t j = 0; j < n; j++) {
        double first = scale * (p[n + j] - p[j]), second = scale * (p[2 * n + j] - p[n + j]);
        double bend = second - first, twist = scale * (p[3 * n + j] - p[2 * n + j]) - second - bend;
        /* The Bernstein coefficients of dq/ds and of d2q/ds2 over the cell. */
        double slopes[] = {first + cell->from * (2 * bend + cell->from * twist),
                           first + (cell->from + cell->to) * bend + cell->from * cell->to * twist,
                           first + cell->to * (2 * bend + cell->to * twist)};
        double per_limit = 1 / limits->acceleration[j], push = per_limit / (2 * length);
        double curves[] = {2 * (bend + cell->from * twist) / span->length * per_limit,
                           2 * (bend + cell->to * twist) / span->length * per_limit};
        AccelerationBound *bounds = &found->bounds[BOUNDS_PER_JOINT * j];
        bounds[0] = (AccelerationBound){curves[0] - slopes[0] * push, slopes[0] * push};
        bounds[1] =
            (AccelerationBound){curves[1] / 2 - slopes[1] * push, curves[0] / 2 + slopes[1] * push};
        bounds[2] = (AccelerationBound){-slopes[2] * push, curves[1] + slopes[2] * push};
        double steepest = fmax(fabs(slopes[0]), fmax(fabs(slopes[1]), fabs(slopes[2])));
        lower_ceiling(found, square(limits->velocity[j] / steepest), j, false);
        lower_ceiling(found, 1 / fmax(fabs(curves[0]), fabs(curves[1])), j, true);
    }
}

/* The highest x up to `most` at one end of the cell, given x at the other. */
static double highest(const CellLimits *cell, double known, bool known_is_entry, double most) {
    for (size_t i = 0; i < cell->count; i++) {
        AccelerationBound bound = cell->bounds[i];
        double by_known = known_is_entry ? bound.by_entry : bound.by_exit;
        double by_sought = known_is_entry ? bound.by_exit : bound.by_entry;
        double room = 1 - (by_sought > 0 ? by_known : -by_known) * known;
        if (fabs(by_sought) * most > room + 1e-9)
            most = room / fabs(by_sought);
    }
    return fmax(most, 0);
}

static void add_cell(MotionTiming *timing, size_t span, double from, double to) {
    TimingCell cell = {.span = span, .from = from, .to = to};
    buffer_append(&timing->cells, &cell, sizeof cell);
    timing->count = timing->cells.size / sizeof cell;
}

static void cut_span(MotionTiming *timing, size_t span, size_t cells, bool opens, bool closes) {
    cells += opens && closes && cells == 1;
    double width = 1 / (double)cells, from = 0;
    for (int k = END_CELLS; opens && k > 0; k--) {
        double to = ldexp(width, -2 * k);
        add_cell(timing, span, from, to);
        from = to;
    }
    for (size_t i = 1; i < cells; i++) {
        add_cell(timing, span, from, (double)i * width);
        from = (double)i * width;
    }
    for (int k = 1; closes && k <= END_CELLS; k++) {
        double to = 1 - ldexp(width, -2 * k);
        add_cell(timing, span, from, to);
        from = to;
    }
    add_cell(timing, span, from, 1);
}

/* Cuts the spans from `first` to the next rest, and returns the span after it. */
static size_t cut_stretch(MotionTiming *timing, const Spline *spline, size_t first) {
    size_t end = first;
    double length = 0;
    do
        length += spline_span(spline, end)->length;
    while (!spline_span(spline, end++)->rests && end < spline->count);
    for (size_t i = first; i < end; i++)
        cut_span(timing, i, (size_t)ceil(STRETCH_CELLS * spline_span(spline, i)->length / length),
                 i == first, i + 1 == end);
    return end;
}

/* Each cell's ceiling can be held all through it, and its bounds are convex, so whatever the
 * backward pass allows at its entry, the forward pass finds an exit. */
static void find_speeds(TimingCell *cells, size_t count, const Spline *spline,
                        const JointRates *limits) {
    CellLimits found;
    double x = 0;
    for (size_t i = count; i--;) {
        find_limits(spline, &cells[i], limits, &found);
        cells[i].ceiling = found.ceiling;
        double most = fmin(found.ceiling, square(spline_span(spline, cells[i].span)->pace));
        cells[i].exit = fmin(x, most);
        x = highest(&found, cells[i].exit, false, most);
    }
    x = 0;
    for (size_t i = 0; i < count; i++) {
        cells[i].entry = x;
        if (x < cells[i].exit) {
            find_limits(spline, &cells[i], limits, &found);
            cells[i].exit = highest(&found, x, true, cells[i].exit);
        }
        x = cells[i].exit;
    }
}

static bool keeps_pace(const MotionTiming *timing, const Spline *spline, const JointRates *limits,
                       PaceShortfall *shortfall) {
    const TimingCell *cells = timing_cells(timing), *worst = NULL, *late = NULL;
    double worst_share = square(1 - pace_tolerance);
    for (const TimingCell *cell = cells; cell < cells + timing->count; cell++) {
        const SplineSpan *span = spline_span(spline, cell->span);
        if (span->rule == PACE_CEILING)
            continue;
        double wanted = square(span->pace);
        bool binds = span->rule == PACE_WELD || fmax(cell->entry, cell->exit) >= cell->ceiling;
        if (binds && cell->ceiling < worst_share * wanted) {
            worst_share = cell->ceiling / wanted;
            worst = cell;
        }
        if (!late && span->rule == PACE_WELD &&
            fmin(cell->entry, cell->exit) < square(1 - pace_tolerance) * wanted)
            late = cell;
    }
    const TimingCell *cell = worst ? worst : late;
    if (!cell)
        return true;
    CellLimits found;
    find_limits(spline, cell, limits, &found);
    *shortfall =
        (PaceShortfall){.span = cell->span,
                        .fraction = cell->from,
                        .pace = sqrt(worst ? cell->ceiling : fmin(cell->entry, cell->exit)),
                        .joint = found.joint,
                        .acceleration = found.acceleration || !worst,
                        .run_up = !worst};
    return false;
}

bool timing_find(MotionTiming *timing, const Spline *spline, size_t first, const JointRates *limits,
                 PaceShortfall *shortfall) {
    timing->cells.size = timing->count = 0;
    timing->duration = 0;
    while (first < spline->count) {
        size_t done = timing->count;
        first = cut_stretch(timing, spline, first);
        if (timing->cells.failed)
            return false;
        find_speeds(timing_cells(timing) + done, timing->count - done, spline, limits);
    }
    for (size_t i = 0; i < timing->count; i++) {
        TimingCell *cell = &timing_cells(timing)[i];
        double length = (cell->to - cell->from) * spline_span(spline, cell->span)->length;
        cell->time = timing->duration;
        cell->duration = 2 * length / (sqrt(cell->entry) + sqrt(cell->exit));
        timing->duration += cell->duration;
    }
    return keeps_pace(timing, spline, limits, shortfall);
}

static double next_tick(double time, double dt) {
    return dt * ceil(time / dt - 1e-9);
}

/* The time from the rest before `first` to the start of a weld; 0 if another rest comes sooner. */
static double time_to_weld(const MotionTiming *timing, const Spline *spline, size_t first) {
    const TimingCell *cells = timing_cells(timing);
    for (size_t i = first; i < timing->count && (i == first || cells[i].entry > 0); i++)
        if (spline_span(spline, cells[i].span)->rule == PACE_WELD)
            return cells[i].time - cells[first].time;
    return 0;
}

void timing_align(MotionTiming *timing, const Spline *spline, double dt) {
    double time = 0;
    for (size_t i = 0; i < timing->count; i++) {
        TimingCell *cell = &timing_cells(timing)[i];
        if (cell->entry == 0) {
            double run_up = time_to_weld(timing, spline, i);
            time = next_tick(time, dt) + next_tick(run_up, dt) - run_up;
        }
        cell->time = time;
        time += cell->duration;
    }
    timing->duration = time;
}
