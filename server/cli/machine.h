/* What this process may use of the machine. */
#pragma once

#include <stdint.h>

int64_t machine_cores(void);

/* Bytes: the physical memory, or the limit of the process's cgroup if that is lower. */
int64_t machine_memory(void);
