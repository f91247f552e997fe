/* Scores classify's windows against the labels that a recording came with. */
#pragma once

#include "handlers/exercise/samples.h"
#include "solvers/exercise/stream.h"

typedef struct Scorecard Scorecard;

/* NULL if the samples have no labels, or with a problem. It is freed with the call. */
Scorecard *scorecard_create(Call *call, const ExerciseModel *model, const Samples *samples);

/* These take a NULL card, and then do nothing. */

/* The windows from here on are of this recording, or are its rows if it has no times. */
void scorecard_turn_to(Scorecard *card, const Recording *recording);
void scorecard_add(Scorecard *card, const WindowReport *window);
/* Adds `score` to the reply. */
void scorecard_write(const Scorecard *card, Call *call);
