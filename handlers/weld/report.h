/* What a training tells its user. */
#pragma once

#include "handlers/weld/document.h"

typedef struct {
    const Table *table; /* of the training beads */
    NamedModel named;
    WeldTraining training;
    WeldOutcome outcomes[WELD_MAX_OUTPUTS];
    Sample tests[WELD_MAX_OUTPUTS]; /* without rows if no test dataset was given */
} WeldReport;

/* Writes the reply and its warnings. False with a problem. */
bool weld_report(Call *call, const WeldReport *report);
