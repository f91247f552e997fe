/* Writes a motion's samples. A metre of weld has some 300,000 numbers, and printing them in their
 * shortest exact form would take longer than planning it, so they get a fixed number of decimals.
 */
#include "handlers/motion/motion.h"

#include "base/number.h"

enum {
    USUAL_NUMBER_SIZE = 14 /* with its sign and comma */
};

/* Five digits of text at once. */
static char *put_five(char *out, uint32_t value) {
    uint64_t scaled = value * UINT64_C(429497); /* 2^32 / 10^4, rounded up */
    for (int i = 0; i < 5; i++, scaled = (scaled & UINT32_MAX) * 10)
        *out++ = (char)('0' + (scaled >> 32));
    return out;
}

/* With ten decimals, less its trailing zeros. */
static char *put_number(char *out, double value) {
    if (!(fabs(value) < 1e8))
        return number_format(out, value);
    uint64_t units = (uint64_t)(int64_t)(fabs(value) * 1e10 + 0.5), whole = units / 10000000000;
    uint64_t decimals = units - whole * 10000000000;
    *out = '-';
    out += value < 0 && units;
    if (whole < 10)
        *out++ = (char)('0' + whole);
    else
        out = number_format_integer(out, (long long)whole);
    if (!decimals)
        return out;
    *out++ = '.';
    out = put_five(put_five(out, (uint32_t)(decimals / 100000)), (uint32_t)(decimals % 100000));
    while (out[-1] == '0')
        out--;
    return out;
}

typedef enum {
    COLUMN_TIME,
    COLUMN_POSITIONS,
    COLUMN_VELOCITIES,
    COLUMN_ARC
} SampleColumn;

static char *put_row(char *out, const double *values, size_t count, bool exact) {
    for (size_t j = 0; j < count; j++) {
        *out++ = j ? ',' : '[';
        out = exact ? number_format(out, values[j]) : put_number(out, values[j]);
    }
    *out++ = ']';
    return out;
}

/* Working the samples out again for each column is cheaper than the memory to keep them. */
static void write_column(Buffer *out, const char *key, SampleColumn column, MotionSampler sampler) {
    size_t count = sampler.planner->joint_count;
    write_array(out, key);
    for (MotionSample sample; sampler_next(&sampler, &sample);) {
        char *at = buffer_reserve(out, (count + 1) * (NUMBER_TEXT_MAX + 1));
        if (!at)
            return;
        *at = ',';
        at += sampler.next > 1;
        if (column == COLUMN_TIME)
            at = put_number(at, sample.time);
        else if (column == COLUMN_POSITIONS)
            at = put_row(at, sample.positions, count,
                         sampler.next == 1 || sampler.next == sampler.count);
        else if (column == COLUMN_VELOCITIES)
            at = put_row(at, sample.velocities, count, false);
        else
            at = stpcpy(at, sample.welding ? "true" : "false");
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
    write_number(out, "duration", round(sampler->duration * 1e10) / 1e10);
    if (motion->seam_count)
        write_welds(call, motion, sampler->planner);
    buffer_reserve(out, sampler->count * (2 * sampler->planner->joint_count + 2) * USUAL_NUMBER_SIZE);
    write_object(out, "trajectory");
    write_column(out, "t", COLUMN_TIME, *sampler);
    write_column(out, "positions", COLUMN_POSITIONS, *sampler);
    write_column(out, "velocities", COLUMN_VELOCITIES, *sampler);
    if (motion->seam_count)
        write_column(out, "arc", COLUMN_ARC, *sampler);
    write_object_end(out);
}
