/* An input is four parts with newlines between: an operation or a collection, the Content-Type, the
 * query string as a JSON object of strings, and the body. */
#include "handlers/requests/json_reader.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutate.h"

#include <stdlib.h>

enum {
    HEAD_LINES = 3
};

/* 0 if the lines are not all there. */
static size_t head_size(const uint8_t *data, size_t size) {
    for (size_t at = 0, lines = 0; at < size && data[at]; at++)
        if (data[at] == '\n' && ++lines == HEAD_LINES)
            return at + 1;
    return 0;
}

/* The server writes the query's object itself, so no other can reach a handler. */
static bool is_query(const char *text) {
    Call call;
    harness_open(&call, "", 0);
    json_t *query = *text ? json_loads(text, 0, NULL) : json_object(), *value;
    bool valid = json_is_object(query);
    const char *key;
    json_object_foreach(query, key, value) valid &= json_is_string(value);
    call_close(&call);
    return valid;
}

/* Our reader may refuse what is nested too deep, but must otherwise agree with jansson's. */
static void compare_readers(const Request *request) {
    Call call;
    harness_open(&call, "", 0);
    json_error_t error;
    json_t *ours = json_read(request->body, request->size, &error);
    json_t *theirs =
        json_loadb(request->body, request->size,
                   JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY, NULL);
    if (ours ? !json_equal(ours, theirs) : theirs && !strstr(error.text, "deep"))
        abort();
    call_close(&call);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t head = head_size(data, size);
    if (!head)
        return 0;
    Buffer input = harness_copy(data, size);
    char *rest = input.data;
    const char *route = strsep(&rest, "\n");
    Request request = {.body = input.data + head, .size = size - head};
    request.content_type = strsep(&rest, "\n");
    request.query = strsep(&rest, "\n");
    compare_readers(&request);
    if (is_query(request.query)) {
        if (operation_find(route))
            harness_run(operation_find(route), &request, NULL);
        else if (resource_type_find(route))
            harness_upload(resource_type_find(route), &request);
    }
    buffer_free(&input);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Random random = random_stream(seed, 0);
    size_t head = head_size(data, size);
    size_t body = head && random_below(&random, 8)
                      ? mutate_json(&random, data + head, size - head, capacity - head)
                      : 0;
    return body ? head + body : LLVMFuzzerMutate(data, size, capacity);
}
