/* A run's progress as server-sent events. */
#pragma once

#include "server/run.h"

/* Streams until the run ends, and takes over the reference to `live`. With none, it sends the
 * record's status as the only event. */
void respond_events(Exchange *exchange, const RunRecord *record, Run *live);
