/* Where beads were measured: inside the span of every input, and inside the ellipsoid that the
 * settings fill. The spans alone would take in corners, such as every input at its highest, that a
 * designed experiment never visits. */
#pragma once

#include "solvers/weld/sample.h"

typedef struct {
    Ranges ranges;
    /* In scaled inputs: (u - centre)' shape (u - centre) is 1 just past the outermost bead. */
    double centre[WELD_MAX_INPUTS], shape[WELD_MAX_INPUTS][WELD_MAX_INPUTS];
} Region;

void region_fit(const Sample *sample, Region *region);

/* 0 at the centre and 1 on the ellipsoid. */
double region_distance(const Region *region, const double *setting);
bool region_contains(const Region *region, const double *setting);

/* The most central setting between the bounds, which lie within the spans. */
void region_nearest_centre(const Region *region, const Ranges *bounds, double *setting);
/* Moves a setting straight towards `anchor`, which is inside, until its distance is at most 1. */
void region_pull_in(const Region *region, const double *anchor, double *setting);
