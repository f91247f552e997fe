/* Reads one simulated run: of nmpc/simulate, or an experiment of a study. */
#pragma once

#include "handlers/call.h"
#include "solvers/nmpc/drive/simulation.h"

/* Reads the object's trajectory (`fallback` names a stored one for when it is absent, or is NULL),
 * plant, state, duration, noise, estimate_noise and delay. `simulation` comes with its config and
 * the default integrator set. Only a controller that `adapts` is told the plant's delay unasked.
 * It asks call_admit only for a CSV body. False with a problem, or when deferred. */
bool read_simulation(const Field *object, const char *fallback, bool adapts,
                     Simulation *simulation);
