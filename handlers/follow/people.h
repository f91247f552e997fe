/* Reads who is seen in a follow/step request: `person`, or `people` and `target`. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/follow/people.h"

/* `t` is the request's. What it points to is freed with the call. */
People read_people(const Field *request, double t);
