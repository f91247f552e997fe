/* `robosolve token create|list|revoke`. */
#pragma once

#include "server/options.h"

bool token_command(const Options *options);
