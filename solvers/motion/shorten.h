/* Shortens a route between its ends, as far as a few probes for each of its corners allow. */
#pragma once

#include "solvers/motion/probe.h"

void route_shorten(Probe *probe, JointRoute *route);
