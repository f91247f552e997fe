/* Reads which controller a request wants, and all that it runs under. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/nmpc/controllers.h"

extern const char *const controller_names[CONTROLLER_COUNT];

/* Reads the request's `config`, over that controller's defaults, its `solver` and its `model`. The
 * choice is safe to use only if the call has no problem. */
ControllerChoice read_controller_choice(const Field *request, ControllerKind kind);

/* Likewise for the kind that the request's `controller` names, or else `adaptive`. */
ControllerChoice read_controller(const Field *request);

/* It lives as long as the call; false with a problem. */
bool open_controller(Call *call, const ControllerChoice *choice, Controller *controller);

/* The CPU time of one step in a bad case, for call_estimate. */
double controller_step_cost_us(const ControllerChoice *choice);
