/* The MotionBenchMaker problems of the public data. */
#pragma once

#include "tests/support/daemon.h"

/* Uploads the robot's package as `meshed`, and returns its problems; the caller releases them. */
json_t *load_arm_problems(Daemon *daemon, const char *robot, const char *tip);
