/* An input is an exported model, which is imported and then used. */
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer body = harness_copy(data, size);
    harness_upload(&model_type, &(Request){body.data, size, "", ""});
    buffer_free(&body);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Random random = random_stream(seed, 0);
    size_t new_size = mutate_json(&random, data, size, capacity);
    return new_size ? new_size : LLVMFuzzerMutate(data, size, capacity);
}
