/* Idempotency-Key: one user's requests with one key make one run. */
#pragma once

#include "server/runs/run.h"

typedef enum {
    KEY_IS_NEW,  /* the run is registered as the first with its key */
    KEY_ANSWERS, /* it is a repeat, and has its answer */
    KEY_WAITS,   /* it has passed to the first run's `repeats`, to be tried again */
} KeyVerdict;

KeyVerdict idempotency_claim(Run *run, RunAnswer *answer);
