/* An input is an exported model, which is imported and then used. */
#include "base/number.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutate.h"

#include <stdlib.h>

enum {
    LARGE_MODEL = 20000 /* bytes; printing one again would cost more than all the rest */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer body = harness_copy(data, size);
    harness_upload(&model_type, &(Request){body.data, size, "", ""});
    buffer_free(&body);
    return 0;
}

/* Every member is as likely as any other, so sizes and scales are not lost among the weights. */
static const char *any_number(Random *random, const char *text) {
    const char *at = text;
    size_t members = 0;
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++)
        if (random_below(random, ++members) == 0)
            at = colon;
    for (size_t skip = random_below(random, 1u << random_below(random, 8)); skip > 0 && *at; skip--)
        at = strchrnul(at + 1, ',');
    return at + strcspn(at, "-0123456789");
}

/* Replaces one number, or puts another before it. 0 if there is none, or no room. */
static size_t splice_number(Random *random, uint8_t *data, size_t size, size_t capacity) {
    Buffer old = harness_copy(data, size);
    const char *begin = any_number(random, old.data), *old_end = old.data + size;
    double value;
    const char *rest = number_parse(begin, old_end, &value);
    size_t new_size = 0;
    if (rest && size + NUMBER_TEXT_MAX < capacity) {
        char *end = number_format((char *)data + (begin - old.data), mutate_number(random, value));
        if (random_below(random, 16) == 0) {
            *end++ = ',';
            rest = begin;
        }
        new_size = (size_t)((uint8_t *)mempcpy(end, rest, (size_t)(old_end - rest)) - data);
    }
    buffer_free(&old);
    return new_size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Random random = random_stream(seed, 0);
    size_t new_size = size > LARGE_MODEL && random_below(&random, 32)
                          ? splice_number(&random, data, size, capacity)
                          : mutate_json(&random, data, size, capacity);
    return new_size ? new_size : LLVMFuzzerMutate(data, size, capacity);
}
