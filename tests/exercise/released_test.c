/* A stream that version 0.1.0 began, with a model of format 1 and memory of layout 1, goes on as it
 * did there. tests/fixtures/exercise-stream-1.json holds that version's model, the request for the
 * stream's second part, and its reply. The recording is synthetic. */
#include "tests/exercise/synthetic.h"

#include <stdlib.h>
#include <string.h>

static json_t *send_json(Daemon *daemon, const char *method, const char *path, json_t *body) {
    char *text = json_dumps(body, 0);
    const Reply *reply = http_send(daemon, method, path, NULL, text, strlen(text));
    free(text);
    return expect_ok(reply);
}

static void a_released_stream_goes_on_with_the_same_answers(void **state) {
    json_t *was = json_load_file("tests/fixtures/exercise-stream-1.json", 0, NULL);
    send_json(*state, "PUT", "/v1/models/released", json_at(was, "model"));
    json_t *reply = send_json(*state, "POST", "/v1/exercise/classify", json_at(was, "request"));
    size_t windows = json_array_size(json_at(was, "reply.windows"));
    assert_int_equal(json_array_size(json_at(reply, "windows")), windows);
    for (size_t i = 0; i < windows; i++)
        assert_near(number_at(reply, "windows.%zu.probabilities.correct", i),
                    number_at(was, "reply.windows.%zu.probabilities.correct", i), 1e-4);
    size_t repetitions = json_array_size(json_at(was, "reply.repetitions"));
    assert_int_equal(json_array_size(json_at(reply, "repetitions")), repetitions);
    assert_true(repetitions >= 3);
    for (size_t i = 0; i < repetitions; i++) {
        double time = number_at(was, "reply.repetitions.%zu.time", i);
        assert_near(number_at(reply, "repetitions.%zu.time", i), time, 0);
        assert_between(number_at(reply, "repetitions.%zu.start", i), time - 4, time - 1);
        assert_between(number_at(reply, "repetitions.%zu.end", i), time, time + 1.3);
    }
    json_decref(was);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_stream_goes_on_with_the_same_answers)};
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
