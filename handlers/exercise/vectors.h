/* Tells ready-made feature vectors from raw samples that lack a clock. */
#pragma once

#include "handlers/exercise/labelled.h"

/* For a table with no clock, and no `rate` or `vectors` in the request. Refuses rows that look like
 * raw samples, and warns where they could be either. `count` is that of its channels. */
void vectors_check(Call *call, const Labelled *data, size_t count);
