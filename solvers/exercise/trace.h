/* A recording's motion channels on an even grid, whatever its own rate and jitter. A cell holds the
 * mean, over its time, of the straight lines that join the samples. */
#pragma once

#include "solvers/exercise/window.h"

enum {
    WINDOW_CELLS = 50,
    TRACE_CELLS = 75, /* how many are kept */
    TRACE_SLACK = 8   /* finite floats that must follow an array of cells */
};

/* How far the grid has come. All zero at the start. */
typedef struct {
    int64_t next_cell; /* the one being filled; cell 0 starts at time 0 */
    Ticks reached;
} TracePosition;

typedef struct {
    size_t width; /* channels */
    Ticks cell;
    TracePosition *position;
    float *values; /* trace_size of them */
} Trace;

static inline Ticks trace_cell_length(const Windowing *windowing) {
    return windowing->length / WINDOW_CELLS;
}

/* The signal at `reached`, its integral over the cell being filled, and a ring of cells. */
static inline size_t trace_size(size_t width) {
    return (2 + TRACE_CELLS) * width;
}

/* One of the last TRACE_CELLS before `next_cell`; its index may be negative. */
static inline float *trace_cell(const Trace *trace, int64_t index) {
    return trace->values + (2 + (size_t)(index + TRACE_CELLS) % TRACE_CELLS) * trace->width;
}

/* Starts afresh, as if the signal had always been at this sample. */
void trace_restart(const Trace *trace, Ticks time, const float *sample);

/* Follows the line towards the next sample to the end of a cell, unless that is past `until`, which
 * is at most `time`. With a NULL sample, the signal stays where it is. */
bool trace_fill_cell(const Trace *trace, Ticks time, const float *sample, Ticks until);

/* Follows the rest of that line, once trace_fill_cell has no cell left up to `time`. */
void trace_arrive(const Trace *trace, Ticks time, const float *sample);

/* Copies out cells `first` to `end` - 1, which are among those kept. */
void trace_copy(const Trace *trace, int64_t first, int64_t end, float *cells);

/* Copies out the last WINDOW_CELLS, with the slack. */
void trace_window(const Trace *trace, float *cells);
