/* Writes a training's `validation`. */
#pragma once

#include "handlers/exercise/labelled.h"
#include "solvers/exercise/validation.h"

void scores_write(Call *call, const Labelled *data, const Corpus *corpus,
                  const HeldOutResult *outcomes, HoldOut hold_out);
