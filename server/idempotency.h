/* Idempotency-Key: one user's requests with one key make one run. */
#pragma once

#include "server/run.h"

/* Registers the run as the first with its key. Or else returns false, having dealt with its client
 * as a repeat and released the run. */
bool idempotency_claim(Run *run);

/* Sends the repeats that waited on this run round again: it now has a row, or has ended. */
void idempotency_release_repeats(Run *run);
