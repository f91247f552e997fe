/* Where beads were measured: inside the span of every input, and inside the ellipsoid that the
 * settings fill. The spans alone would take in corners, such as every input at its highest, that a
 * designed experiment never visits. A category takes no part in the ellipsoid, but has spans of its
 * own, since one material may have been tried at other settings than the next. */
#pragma once

#include "solvers/weld/sample.h"

typedef struct {
    Ranges ranges;
    /* In scaled inputs: (u - centre)' shape (u - centre) is 1 just past the outermost bead. */
    double centre[WELD_MAX_INPUTS], shape[WELD_MAX_INPUTS][WELD_MAX_INPUTS];
    double category_spans[WELD_MAX_CATEGORIES][WELD_MAX_INPUTS][2];
} Region;

void region_fit(const Sample *sample, Region *region);

/* 0 at the centre and 1 on the ellipsoid. */
double region_distance(const Region *region, const double *setting);
bool region_contains(const Region *region, const double *setting);

/* Narrows the bounds to the spans of the setting's categories. False if that would leave nothing.
 */
bool region_narrow(const Region *region, const double *setting, Ranges *bounds);

/* The most central setting between the bounds, which lie within the spans. */
void region_nearest_centre(const Region *region, const Ranges *bounds, double *setting);
/* Moves a setting straight towards `anchor`, which is inside, until its distance is at most 1. */
void region_pull_in(const Region *region, const double *anchor, double *setting);
