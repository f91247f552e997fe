#include "solvers/weld/region.h"

#include "solvers/scalar.h"

#include <lapacke.h>

enum {
    CENTRE_SWEEPS = 500
};

/* In half spans. It gives some thickness to a region whose inputs always moved together. */
static const double least_deviation = 0.02;
static const double margin = 1.02; /* keeps a rounded copy of the outermost setting inside */

static void scale_quantities(const Region *region, const double *setting, double *point) {
    ranges_scale(&region->ranges, setting, point);
    for (size_t i = 0; i < region->ranges.inputs; i++)
        point[i] = region->ranges.levels[i] ? 0 : point[i];
}

static void offset_from_centre(const Region *region, const double *setting, double *offset) {
    scale_quantities(region, setting, offset);
    for (size_t i = 0; i < region->ranges.inputs; i++)
        offset[i] -= region->centre[i];
}

static double product(const Region *region, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < region->ranges.inputs; i++)
        for (size_t j = 0; j < region->ranges.inputs; j++)
            sum += a[i] * region->shape[i][j] * b[j];
    return sum;
}

double region_distance(const Region *region, const double *setting) {
    double offset[WELD_MAX_INPUTS];
    offset_from_centre(region, setting, offset);
    return sqrt(fmax(product(region, offset, offset), 0));
}

static void fit_category_spans(const Sample *sample, Region *region) {
    bool seen[WELD_MAX_CATEGORIES] = {false};
    for (size_t row = 0; row < sample->rows; row++) {
        const double *setting = sample_row(sample, row);
        for (size_t k = 0; k < sample->inputs; k++) {
            if (!sample->levels[k])
                continue;
            size_t category = first_category(sample->levels, k) + (size_t)setting[k];
            for (size_t i = 0; i < sample->inputs; i++) {
                double *span = region->category_spans[category][i];
                span[0] = seen[category] ? fmin(span[0], setting[i]) : setting[i];
                span[1] = seen[category] ? fmax(span[1], setting[i]) : setting[i];
            }
            seen[category] = true;
        }
    }
}

void region_fit(const Sample *sample, Region *region) {
    const size_t inputs = sample->inputs;
    const double rows = (double)sample->rows;
    *region = (Region){.ranges = sample_ranges(sample)};
    fit_category_spans(sample, region);
    double covariance[WELD_MAX_INPUTS][WELD_MAX_INPUTS] = {{0}}, point[WELD_MAX_INPUTS] = {0};
    for (size_t row = 0; row < sample->rows; row++) {
        scale_quantities(region, sample_row(sample, row), point);
        for (size_t i = 0; i < inputs; i++) {
            region->centre[i] += point[i] / rows;
            for (size_t j = 0; j < inputs; j++)
                covariance[i][j] += point[i] * point[j] / rows;
        }
    }
    for (size_t i = 0; i < inputs; i++) {
        for (size_t j = 0; j < inputs; j++)
            covariance[i][j] -= region->centre[i] * region->centre[j];
        covariance[i][i] += square(least_deviation);
        region->shape[i][i] = 1;
    }
    LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', (int)inputs, (int)inputs, covariance[0],
                       WELD_MAX_INPUTS, region->shape[0], WELD_MAX_INPUTS);
    double outermost = least_deviation;
    for (size_t row = 0; row < sample->rows; row++)
        outermost = fmax(outermost, region_distance(region, sample_row(sample, row)));
    for (size_t i = 0; i < inputs; i++)
        for (size_t j = 0; j < inputs; j++)
            region->shape[i][j] /= square(margin * outermost);
}

bool region_narrow(const Region *region, const double *setting, Ranges *bounds) {
    const uint8_t *levels = region->ranges.levels;
    for (size_t k = 0, first = 0; k < bounds->inputs; first += levels[k++])
        for (size_t i = 0; levels[k] && i < bounds->inputs; i++) {
            const double *span = region->category_spans[first + (size_t)setting[k]][i];
            if (levels[i])
                continue;
            bounds->low[i] = fmax(bounds->low[i], span[0]);
            bounds->high[i] = fmin(bounds->high[i], span[1]);
            if (bounds->low[i] > bounds->high[i])
                return false;
        }
    return true;
}

bool region_contains(const Region *region, const double *setting) {
    Ranges spans = region->ranges;
    if (!region_narrow(region, setting, &spans))
        return false;
    for (size_t i = 0; i < spans.inputs; i++)
        if (setting[i] < spans.low[i] || setting[i] > spans.high[i])
            return false;
    return region_distance(region, setting) <= 1 + 1e-6;
}

/* Coordinate descent on the squared distance. */
void region_nearest_centre(const Region *region, const Ranges *bounds, double *setting) {
    const Ranges *ranges = &region->ranges;
    for (size_t i = 0; i < ranges->inputs; i++)
        setting[i] = bounds->low[i] + (bounds->high[i] - bounds->low[i]) / 2;
    double moved = 1, offset[WELD_MAX_INPUTS] = {0};
    for (size_t sweep = 0; sweep < CENTRE_SWEEPS && moved > 1e-6; sweep++) {
        moved = 0;
        for (size_t i = 0; i < ranges->inputs; i++) {
            if (!ranges_varied(bounds, i))
                continue;
            offset_from_centre(region, setting, offset);
            double step = 0, half_span = (ranges->high[i] - ranges->low[i]) / 2;
            for (size_t j = 0; j < ranges->inputs; j++)
                step -= region->shape[i][j] * offset[j] / region->shape[i][i];
            double next = clamp(setting[i] + step * half_span, bounds->low[i], bounds->high[i]);
            moved += fabs(next - setting[i]) / half_span;
            setting[i] = next;
        }
    }
}

void region_pull_in(const Region *region, const double *anchor, double *setting) {
    double start[WELD_MAX_INPUTS], way[WELD_MAX_INPUTS];
    offset_from_centre(region, setting, way);
    if (product(region, way, way) <= 1)
        return;
    offset_from_centre(region, anchor, start);
    for (size_t i = 0; i < region->ranges.inputs; i++)
        way[i] -= start[i];
    /* Solves a s^2 + 2 b s + c = 0 for the share of the way that lies inside. */
    double a = product(region, way, way), b = product(region, way, start);
    double c = product(region, start, start) - 1;
    double share = clamp((sqrt(b * b - a * c) - b) / a, 0, 1);
    for (size_t i = 0; i < region->ranges.inputs; i++)
        setting[i] = anchor[i] + share * (setting[i] - anchor[i]);
}
