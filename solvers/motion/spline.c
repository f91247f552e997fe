#include "solvers/motion/spline.h"

SplineSpan *spline_append(Spline *spline, const SplineSpan *like, const SplineKnot *from,
                          const SplineKnot *to) {
    size_t size = spline_span_size(spline), n = spline->joint_count;
    char *room = buffer_reserve(&spline->spans, size);
    if (!room)
        return NULL;
    buffer_end_at(&spline->spans, room + size);
    SplineSpan *span = spline_span(spline, spline->count++);
    *span = *like;
    for (size_t j = 0; j < n; j++) {
        span->points[j] = from->joints[j];
        span->points[n + j] = from->joints[j] + from->slope[j] * like->length / 3;
        span->points[2 * n + j] = to->joints[j] - to->slope[j] * like->length / 3;
        span->points[3 * n + j] = to->joints[j];
    }
    return span;
}

void spline_truncate(Spline *spline, size_t count) {
    spline->count = count;
    spline->spans.size = count * spline_span_size(spline);
}

void spline_rest(Spline *spline) {
    if (spline->count)
        spline_span(spline, spline->count - 1)->rests = true;
}

/* The two inner Bernstein polynomials sum to at most 3/4. */
void spline_sag(const SplineSpan *span, size_t joint_count, double *sag) {
    const double *p = span->points;
    for (size_t j = 0, n = joint_count; j < n; j++) {
        double third = (p[3 * n + j] - p[j]) / 3;
        sag[j] =
            0.75 * fmax(fabs(p[n + j] - p[j] - third), fabs(p[3 * n + j] - p[2 * n + j] - third));
    }
}
