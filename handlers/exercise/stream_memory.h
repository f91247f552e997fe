/* A stream's state in classify's `memory`. */
#pragma once

#include "handlers/exercise/model_json.h"
#include "handlers/requests/memory.h"
#include "solvers/exercise/stream.h"

Memory stream_memory_read(Call *call);

/* Whether there is a memory, and its model takes a calibration. */
bool stream_memory_is_calibrated(const Memory *memory);

/* The stream in the memory, or a fresh one if there is none. NULL with a problem. */
Stream *stream_memory_open(Call *call, const Memory *memory, const ExerciseModel *model);

void stream_memory_write(Call *call, const ExerciseModel *model, Stream *stream);
