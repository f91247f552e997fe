/* A logged run as JSON. */
#pragma once

#include "server/routes/service.h"

/* A training's row is committed a moment before its model is listed. This waits that moment out,
 * so that a client who is shown the run as succeeded can use the model. */
void run_settle(Service *service, const RunRecord *record);

/* The members of a run in a list. */
void run_write_summary(Service *service, Buffer *out, const RunRecord *record);

/* The member `step`: what a drive is drawn and traced from. Only a control step has one. */
void run_write_step(Store *store, Buffer *out, const RunRecord *record);

/* All its members, into the call's reply, with the bodies that are small JSON. */
void run_write_whole(Service *service, Call *call, RunRecord *record);

/* Loads the record's request or result; false with a problem. */
bool call_load_body(Call *call, Store *store, RunRecord *record, PayloadPart part);

/* The 500 for a log that cannot be read. Always false. */
bool call_log_unreadable(Call *call);
