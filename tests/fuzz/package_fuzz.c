/* An input is an SRDF file, an OBJ file and the name of a mesh in a robot's archive. */
#include "handlers/robot/obj_file.h"
#include "handlers/robot/package.h"
#include "handlers/robot/srdf.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static ArchiveFile files[] = {{"ws/arm/urdf/arm.urdf", "", 0},
                                  {"ws/arm/package.xml", "<name>arm</name>", 16},
                                  {"ws/arm/meshes/a.stl", "", 0},
                                  {"a.stl", "", 0}};
    static Robot robot;
    Buffer body = harness_copy(data, size);
    Call call;
    harness_open(&call, "", 0);
    package_find(&(Package){&call, true, {files, COUNT_OF(files)}, files[0], NULL}, body.data);
    obj_is_cut_short((const char *)data, size, &(Triangle){0}, 1);

    RobotDraft draft = {.call = &call, .robot = &robot};
    chain_init(&robot.arm.chain);
    robot_add_joint(&call, &robot, "j", (Range){-1, 1}, false);
    srdf_read(&(ArchiveFile){"arm.srdf", body.data, size}, &draft);
    buffer_free(&draft.exempt);
    call_close(&call);
    buffer_free(&body);
    return 0;
}
