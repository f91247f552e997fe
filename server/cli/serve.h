/* `robosolve serve`: the order in which a daemon's parts start and stop. */
#pragma once

#include "server/settings.h"

/* Serves until a signal to stop. False if it could not start. */
bool serve_command(const Settings *settings);
