#include "server/cli/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

int64_t machine_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
}

/* The lowest limit from a cgroup up to the root. Cuts `group` down on the way. */
static int64_t lowest_limit(const char *mount, char *group, const char *file_name) {
    int64_t lowest = INT64_MAX;
    for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX], text[32];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file_name);
        FILE *file = fopen(path, "re");
        int64_t limit = file && fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0;
        lowest = limit > 0 ? MIN(lowest, limit) : lowest; /* "max" reads as 0 */
        if (file)
            fclose(file);
    }
    return lowest;
}

int64_t machine_memory(void) {
    int64_t memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *version_1 = strstr(line, ":memory:");
        int64_t limit =
            version_1
                ? lowest_limit("/sys/fs/cgroup/memory", version_1 + 8, "memory.limit_in_bytes")
            : strncmp(line, "0::", 3) == 0 ? lowest_limit("/sys/fs/cgroup", line + 3, "memory.max")
                                           : memory;
        memory = MIN(memory, limit);
    }
    if (groups)
        fclose(groups);
    return memory;
}
