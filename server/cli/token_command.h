/* `robosolve token create|list|revoke`. */
#pragma once

#include "server/settings.h"

bool token_command(const Settings *settings);
