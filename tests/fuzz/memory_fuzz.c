/* An input is the bytes inside a `memory`, after a Head. They are sealed with a valid checksum, as
 * a forger could, so that the handlers' own checks are what is tried. The mutator brings the seeds:
 * the memories that the examples answer with. */
#include "handlers/requests/memory.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutate.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    uint8_t loop, tenths_later, unused[6]; /* keeps the doubles after it on their boundaries */
} Head;

typedef struct {
    const Example *example;
    MemoryLayout layout;
    Buffer genuine;
} Loop;

static Loop loops[64];
static size_t loop_count;

static bool unseal(Loop *loop, const Buffer *reply) {
    loop->layout = (MemoryLayout){loop->example->operation->name, 99};
    Call call;
    harness_open(&call, reply->data, reply->size);
    Memory memory = memory_read(&call, &loop->layout);
    loop->layout.version = memory.version;
    buffer_append(&loop->genuine, memory.bytes, memory.size);
    call_close(&call);
    return loop->genuine.size;
}

static void find_loops(void) {
    for (const Example *example = harness_examples();
         example->operation && loop_count < COUNT_OF(loops); example++) {
        Buffer reply = {0};
        harness_run(example->operation, &(Request){example->body.data, example->body.size, "", ""},
                    &reply);
        if (strstr(buffer_text(&reply), "\"memory\":")) {
            loops[loop_count].example = example;
            if (!unseal(&loops[loop_count++], &reply))
                abort();
        }
        buffer_free(&reply);
    }
}

static const Loop *loop_at(size_t index) {
    if (!loop_count)
        find_loops();
    if (!loop_count)
        abort();
    return &loops[index % loop_count];
}

static void advance_clock(json_t *request, double seconds) {
    json_t *time = json_object_get(request, "t");
    json_real_set(time, json_real_value(time) + seconds);
    json_t *times = json_object_get(json_object_get(request, "samples"), "time");
    double span = json_real_value(json_array_get(times, json_array_size(times) - 1)) -
                  json_real_value(json_array_get(times, 0));
    size_t index;
    json_array_foreach(times, index, time)
        json_real_set(time, json_real_value(time) + span + seconds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Head head;
    if (size < sizeof head)
        return 0;
    memcpy(&head, data, sizeof head);
    const Loop *loop = loop_at(head.loop);
    Call call;
    harness_open(&call, loop->example->body.data, loop->example->body.size);
    memory_write(&call, &loop->layout, data + sizeof head, size - sizeof head);
    write_object_end(&call.reply);
    json_object_update(call.root.json, json_loads(call.reply.data, 0, NULL));
    advance_clock(call.root.json, 0.1 * head.tenths_later);
    harness_run_edited(loop->example->operation, &call, NULL);
    call_close(&call);
    return 0;
}

static void mutate_slot(Random *random, uint8_t *slot) {
    static const double not_finite[] = {NAN, INFINITY, -INFINITY};
    union {
        double number;
        float narrow[2];
        uint32_t counts[2];
    } value;
    memcpy(&value, slot, sizeof value);
    size_t choice = random_below(random, 12), half = random_below(random, 2);
    if (choice == 0)
        value.number = not_finite[random_below(random, COUNT_OF(not_finite))];
    else if (choice == 1)
        value.narrow[half] = (float)mutate_number(random, value.narrow[half]);
    else if (choice < 5)
        value.counts[half] = (uint32_t)random_below(random, 1u << random_below(random, 32)) - 1;
    else
        value.number = mutate_number(random, value.number);
    memcpy(slot, &value, sizeof value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Random random = random_stream(seed, 0);
    Head head = {.loop = (uint8_t)random_below(&random, UINT8_MAX), .tenths_later = 1};
    const Buffer *genuine = &loop_at(head.loop)->genuine;
    if ((size < 2 * sizeof head || random_below(&random, 16) == 0) &&
        sizeof head + genuine->size <= capacity) {
        memcpy(mempcpy(data, &head, sizeof head), genuine->data, genuine->size);
        return sizeof head + genuine->size;
    }
    size_t slots = size / sizeof(double);
    if (!slots || random_below(&random, 4) == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    /* Counts and flags come first in a memory, and long arrays after. */
    size_t reach = random_below(&random, 3) ? (size_t)8 << random_below(&random, 3) : slots;
    mutate_slot(&random, data + random_below(&random, MIN(reach, slots)) * sizeof(double));
    return size;
}
