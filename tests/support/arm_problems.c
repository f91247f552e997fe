#include "tests/support/arm_problems.h"

#include <stdio.h>

json_t *load_arm_problems(Daemon *daemon, const char *robot, const char *tip) {
    char path[128];
    snprintf(path, sizeof path, "arms/%s.tar.gz", robot);
    Buffer archive = read_public_data(path);
    snprintf(path, sizeof path, "/v1/robots/meshed?urdf=%s.urdf&tip=%s", robot, tip);
    expect_ok(http_send(daemon, "PUT", path, "Content-Type: application/x-tar", archive.data,
                        archive.size));
    buffer_free(&archive);
    snprintf(path, sizeof path, "arms/%s_problems.json.gz", robot);
    Buffer text = read_public_data(path);
    json_t *problems = json_loads(text.data, 0, NULL);
    buffer_free(&text);
    return problems;
}
