/* An input is a URDF file, uploaded with and without the chain's ends named. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const queries[] = {"", "{\"base\":\"left\",\"tip\":\"tool\"}"};
    Buffer body = harness_copy(data, size);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        harness_upload(&robot_type, &(Request){body.data, size, "application/xml", queries[i]});
    buffer_free(&body);
    return 0;
}
