/* Which columns of a training's table are its channels. */
#pragma once

#include "handlers/exercise/labelled.h"

/* The request's `channels`, or else every column of readings that is no counter or identifier.
 * Sets `data->channels` and `data->counters`, and returns the number of channels. */
size_t channels_choose(Call *call, Labelled *data, bool timed);
