/* An input is a CSV file, which goes to every route that takes one. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const types[] = {"text/csv", "text/csv; charset=utf-16",
                                        "text/csv; charset=windows-1252"};
    size_t charset = size && data[0] == 0xFF ? 1 : size && data[0] == 0xE9 ? 2 : 0;
    Buffer body = harness_copy(data, size);
    Request request = {buffer_text(&body), size, types[charset], ""};
    for (size_t i = 0; i < RESOURCE_TYPE_COUNT; i++)
        if (resource_types[i]->bodies & BODY_CSV)
            harness_upload(resource_types[i], &request);
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        request.query = operations[i].trains ? "{\"name\":\"trained\"}" : "";
        if (operations[i].bodies & BODY_CSV)
            harness_run(&operations[i], &request, NULL);
    }
    buffer_free(&body);
    return 0;
}
