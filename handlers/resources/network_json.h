/* A network inside a stored model:
 * {"offset": [..], "scale": [..], "clip"?, "layers": [{"activation", "units", "weights": [..]}]} */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/learn/network.h"

/* Reads a network with that many inputs and outputs, for the caller to destroy. NULL with a
 * problem. Finite weights can still overflow, so check the outputs that must be finite. */
Network *network_read(Field field, size_t inputs, size_t outputs);

void network_write(Buffer *out, const char *key, const Network *network);
