#include "solvers/exercise/trace.h"

#include "solvers/dispatch.h"

#include <string.h>

void trace_restart(const Trace *trace, Ticks time, const float *sample) {
    size_t size = trace->width * sizeof *sample;
    *trace->position = (TracePosition){time / trace->cell, time};
    memcpy(trace->values, sample, size);
    memset(trace->values + trace->width, 0, size);
    for (int64_t i = 0; i < TRACE_CELLS; i++)
        memcpy(trace_cell(trace, i), sample, size);
}

/* The integral is taken about the cell before, so a still signal stays exactly still. */
VECTORISED static void integrate(const Trace *trace, Ticks time, const float *restrict sample,
                                 Ticks until) {
    TracePosition *position = trace->position;
    float span = (float)(until - position->reached), weight = span / (float)trace->cell;
    float share = until < time ? span / (float)(time - position->reached) : 1;
    float *restrict signal = trace->values, *restrict integral = signal + trace->width;
    const float *restrict before = trace_cell(trace, position->next_cell - 1);
    for (size_t i = 0; i < trace->width; i++) {
        float step = share * (sample[i] - signal[i]);
        integral[i] += weight * (signal[i] - before[i] + step / 2);
        signal[i] += step;
    }
    position->reached = until;
}

VECTORISED static void close_cell(const Trace *trace) {
    int64_t index = trace->position->next_cell++;
    float *restrict integral = trace->values + trace->width;
    float *restrict cell = trace_cell(trace, index);
    const float *restrict before = trace_cell(trace, index - 1);
    for (size_t i = 0; i < trace->width; i++)
        cell[i] = before[i] + integral[i];
    memset(integral, 0, trace->width * sizeof *integral);
}

bool trace_fill_cell(const Trace *trace, Ticks time, const float *sample, Ticks until) {
    Ticks end = (trace->position->next_cell + 1) * trace->cell;
    if (end > until)
        return false;
    float held[MAX_CHANNELS];
    integrate(trace, time,
              sample ? sample : memcpy(held, trace->values, trace->width * sizeof *held), end);
    close_cell(trace);
    return true;
}

void trace_arrive(const Trace *trace, Ticks time, const float *sample) {
    integrate(trace, time, sample, time);
}

void trace_copy(const Trace *trace, int64_t first, int64_t end, float *cells) {
    for (int64_t i = first; i < end; i++)
        cells = mempcpy(cells, trace_cell(trace, i), trace->width * sizeof *cells);
}

void trace_window(const Trace *trace, float *cells) {
    int64_t end = trace->position->next_cell;
    trace_copy(trace, end - WINDOW_CELLS, end, cells);
    memset(cells + WINDOW_CELLS * trace->width, 0, TRACE_SLACK * sizeof *cells);
}
