/* Writes a motion's samples. A metre of weld has some 300,000 numbers, and printing them in their
 * shortest exact form would take longer than planning it, so they get only the decimals that
 * matter.
 */
#include "handlers/motion/motion.h"

#include "base/number.h"
#include "solvers/scalar.h"

enum {
    LEAST_DECIMALS = 6,
    MOST_DECIMALS = 12,
    USUAL_NUMBER_SIZE = 12 /* with its sign and comma */
};

/* The share of a limit that rounding may take, in differences between samples. */
static const double rounding_share = MOTION_LIMIT_MARGIN / 2;

typedef struct {
    int count;
    double scale; /* 10 to that power */
} Decimals;

typedef enum {
    COLUMN_TIME,
    COLUMN_POSITIONS,
    COLUMN_VELOCITIES,
    COLUMN_ARC
} SampleColumn;

static Decimals decimals_for(double error) {
    double count = clamp(ceil(-log10(error)), LEAST_DECIMALS, MOST_DECIMALS);
    return (Decimals){(int)count, pow(10, count)};
}

static char *put_number(char *out, double value, Decimals decimals) {
    if (!(fabs(value) < 1e6))
        return number_format(out, value);
    double size = fabs(value) + 0.5 / decimals.scale;
    int64_t whole = (int64_t)size;
    uint64_t fraction = (uint64_t)(int64_t)((size - (double)whole) * 0x1p56); /* in fixed point */
    *out = '-';
    out += value < 0 && size * decimals.scale >= 1;
    if (whole < 10)
        *out++ = (char)('0' + whole);
    else
        out = number_format_integer(out, whole);
    *out++ = '.';
    for (int i = 0; i < decimals.count; i++) {
        fraction *= 10;
        *out++ = (char)('0' + (fraction >> 56));
        fraction &= (UINT64_C(1) << 56) - 1;
    }
    while (out[-1] == '0')
        out--;
    return out - (out[-1] == '.');
}

/* A position that rounding could take past a limit is printed exactly, as are the motion's ends. */
static char *put_positions(char *out, const MotionSampler *sampler, const double *positions,
                           Decimals decimals) {
    const Range *bounds = sampler->planner->setup.problem.bounds;
    bool at_end = sampler_is_at_end(sampler);
    for (size_t j = 0; j < sampler->planner->joint_count; j++) {
        double value = clamp(positions[j], bounds[j].lower, bounds[j].upper);
        bool at_limit = (value - bounds[j].lower) * decimals.scale < 1 ||
                        (bounds[j].upper - value) * decimals.scale < 1;
        *out++ = j ? ',' : '[';
        out = at_end || at_limit ? number_format(out, value) : put_number(out, value, decimals);
    }
    *out++ = ']';
    return out;
}

static char *put_velocities(char *out, const double *velocities, size_t count, Decimals decimals) {
    for (size_t j = 0; j < count; j++) {
        *out++ = j ? ',' : '[';
        out = put_number(out, velocities[j], decimals);
    }
    *out++ = ']';
    return out;
}

static Decimals decimals_of(SampleColumn column, const MotionSampler *sampler) {
    const JointRates *limits = &sampler->planner->setup.limits;
    double least = INFINITY;
    for (size_t j = 0; j < sampler->planner->joint_count; j++)
        least = fmin(least, fmin(limits->velocity[j], limits->acceleration[j] * sampler->dt));
    if (column == COLUMN_TIME)
        return decimals_for(1e-9);
    return decimals_for(rounding_share * least *
                        (column == COLUMN_POSITIONS ? sampler->dt / 2 : 1));
}

/* Working the samples out again for each column is cheaper than the memory to keep them. */
static void write_column(Buffer *out, const char *key, SampleColumn column, MotionSampler sampler) {
    size_t count = sampler.planner->joint_count;
    Decimals decimals = decimals_of(column, &sampler);
    write_array(out, key);
    while (sampler_next(&sampler)) {
        double positions[CHAIN_MAX_JOINTS], velocities[CHAIN_MAX_JOINTS];
        if (column == COLUMN_POSITIONS || column == COLUMN_VELOCITIES)
            sampler_read(&sampler, positions, velocities);
        char *at = buffer_reserve(out, (count + 1) * (NUMBER_TEXT_MAX + 1));
        if (!at)
            return;
        *at = ',';
        at += sampler.next > 1;
        if (column == COLUMN_TIME)
            at = put_number(at, sampler.time, decimals);
        else if (column == COLUMN_POSITIONS)
            at = put_positions(at, &sampler, positions, decimals);
        else if (column == COLUMN_VELOCITIES)
            at = put_velocities(at, velocities, count, decimals);
        else
            at = stpcpy(at, sampler_span(&sampler)->rule == PACE_WELD ? "true" : "false");
        buffer_end_at(out, at);
    }
    write_array_end(out);
}

static void write_welds(Call *call, const MotionRequest *motion, const MotionPlanner *planner) {
    Buffer *out = &call->reply;
    size_t last_move = SIZE_MAX, restarts = 0, first_restart = 0;
    const TimingCell *cells = timing_cells(&planner->timing);
    bool was_welding = false;
    write_array(out, "welds");
    for (size_t i = 0; i < planner->timing.count; i++) {
        const SplineSpan *span = spline_span(&planner->spline, cells[i].span);
        bool welding = span->rule == PACE_WELD;
        if (welding && !was_welding) {
            if (span->move == last_move && !restarts++)
                first_restart = span->move % motion->seam_count;
            last_move = span->move;
            write_object(out, NULL);
            write_integer(out, "seam", (int64_t)(span->move % motion->seam_count));
            write_integer(out, "layer", (int64_t)(span->move / motion->seam_count));
            write_number(out, "start", round(cells[i].time * 1e6) / 1e6);
        } else if (was_welding && !welding) {
            write_number(out, "end", round(cells[i].time * 1e6) / 1e6);
            write_object_end(out);
        }
        was_welding = welding;
    }
    write_array_end(out);
    if (restarts)
        call_warn(call,
                  "the arc is put out and struck again at %zu corner(s), the first in seams[%zu], "
                  "which the torch cannot round at speed within 0.2 mm and 0.5 degrees",
                  restarts, first_restart);
}

void motion_write_trajectory(Call *call, const MotionRequest *motion,
                             const MotionSampler *sampler) {
    Buffer *out = &call->reply;
    write_number(out, "duration", round(sampler->duration * 1e9) / 1e9);
    if (motion->seam_count)
        write_welds(call, motion, sampler->planner);
    buffer_reserve(out,
                   sampler->count * (2 * sampler->planner->joint_count + 2) * USUAL_NUMBER_SIZE);
    write_object(out, "trajectory");
    write_column(out, "t", COLUMN_TIME, *sampler);
    write_column(out, "positions", COLUMN_POSITIONS, *sampler);
    write_column(out, "velocities", COLUMN_VELOCITIES, *sampler);
    if (motion->seam_count)
        write_column(out, "arc", COLUMN_ARC, *sampler);
    write_object_end(out);
}
