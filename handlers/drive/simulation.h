/* Reads one simulated run: of nmpc/simulate, or an experiment of a study. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/drive/simulation.h"

/* Reads the object's trajectory (`fallback` names a stored one for when it is absent, or is NULL),
 * plant, state, duration, noise, estimate_noise and delay. `simulation` comes with its config and
 * the default integrator set. Only a controller that `adapts` is told the plant's delay unasked.
 * False with a problem. */
bool read_simulation(const Field *object, const char *fallback, bool adapts,
                     Simulation *simulation);
