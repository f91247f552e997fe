/* The stored form of an Mlp: {"lower", "upper", "probes": [poses], "network"}. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/ik/mlp.h"

void ik_model_write(Buffer *out, const Mlp *mlp);
