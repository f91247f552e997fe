/* The scene resource, and scenes given inline. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/robot/scene.h"

/* A name or an object. It lives as long as the call. NULL with a problem. */
const Scene *scene_of(Field field);
