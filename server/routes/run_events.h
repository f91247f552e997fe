/* A run's progress as server-sent events. */
#pragma once

#include "server/routes/service.h"

/* Streams until the run ends, and takes over the reference to `live`. With none, it sends the
 * record's status as the only event. The stream also ends when its reader loses access. */
void respond_events(Exchange *exchange, const RunRecord *record, Run *live, bool reads_all);
