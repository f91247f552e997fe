/* What leaves the daemon with a claimed run, and what it accepts back. The caller owns the run.
 */
#pragma once

#include "server/remote/protocol.h"
#include "server/runs/run.h"

/* Begins an attempt, and writes the request with just the resources that it names. False if the run
 * should be done here: it is refused, or cannot be packed. */
bool handover_pack_inputs(Run *run, Buffer *inputs);

/* Fills in the run's outcome from the parts after the lease. False if it should be done here. */
bool handover_unpack_outcome(Run *run, PartReader *parts);
