#include "base/base64.h"
#include "base/writer.h"
#include "handlers/requests/call.h"
#include "handlers/requests/json_reader.h"
#include "handlers/requests/memory.h"
#include "solvers/random.h"
#include "tests/support/check.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>

static int open_call(void **state) {
    static Call call;
    *state = &call;
    return !call_open(&call, &(Request){"", 0, "", ""}, BODY_JSON, &(Caller){.user = ""});
}

static int close_call(void **state) {
    call_close(*state);
    return 0;
}

static void numbers_are_shortest_and_never_nan(void **state) {
    (void)state;
    Buffer out = {0};
    write_numbers(&out, NULL, (double[]){0.1, 100000, -2.5e-7, 1.0 / 3, 1e300, NAN, INFINITY}, 7);
    assert_string_equal(out.data, "[0.1,100000,-2.5e-07,0.3333333333333333,1e+300,null,null]");
    buffer_free(&out);
}

static void any_double_survives_the_round_trip(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = random_bits(&random);
        double value;
        memcpy(&value, &bits, sizeof value);
        Buffer out = {0};
        write_number(&out, NULL, value);
        if (isfinite(value))
            assert_true(json_real_value(json_read(out.data, out.size, NULL)) == value);
        buffer_free(&out);
    }
}

static void any_bytes_become_valid_text(void **state) {
    (void)state;
    Buffer out = {0};
    write_text(&out, NULL, "a\"\\\n\xC3\xA9\xFF\xED\xA0\x80");
    assert_string_equal(out.data, "\"a\\\"\\\\\\u000a\xC3\xA9\\ufffd\\ufffd\\ufffd\\ufffd\"");
    Random random = random_stream(2, 0);
    for (int i = 0; i < 5000; i++) {
        uint64_t bytes = random_bits(&random) | UINT64_C(0x8080800180808001);
        out.size = 0;
        write_text_sized(&out, NULL, (const char *)&bytes, sizeof bytes);
        assert_non_null(json_loads(out.data, JSON_DECODE_ANY, NULL));
    }
    buffer_free(&out);
}

static void the_reader_agrees_with_jansson_on_damaged_text(void **state) {
    (void)state;
    static const char sample[] =
        "{\"a\": [1, -0.5e+3, 0, 1e-999, true, null, []],\r\n"
        "\t\"b\\u00e9\": {\"c\": \"x\\n\xC3\xA9\", \"d\": false}, \"b\": {}}";
    static const char letters[] = "{}[]\",:\\ -+.0159eEabdu\x01\x7F\xC3";
    Random random = random_stream(3, 0);
    int accepted = 0;
    for (int i = 0; i < 20000; i++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        for (int edits = i % 3; edits >= 0; edits--)
            text[random_below(&random, sizeof sample - 1)] =
                letters[random_below(&random, sizeof letters - 1)];
        json_t *ours = json_read(text, sizeof text - 1, NULL);
        json_t *theirs = json_loads(
            text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY, NULL);
        if ((ours || theirs) && !json_equal(ours, theirs))
            fail_msg("they differ on %s", text);
        accepted += ours != NULL;
    }
    assert_in_range(accepted, 500, 10000);
}

static void base64_agrees_with_libsodium(void **state) {
    (void)state;
    const int variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
    Random random = random_stream(4, 0);
    for (size_t i = 0; i < 3000; i++) {
        uint64_t bytes[2] = {random_bits(&random), random_bits(&random)};
        size_t size = 1 + i % sizeof bytes, our_size, their_size;
        char ours[32], theirs[32];
        base64_encode(ours, (unsigned char *)bytes, size);
        assert_string_equal(
            ours, sodium_bin2base64(theirs, sizeof theirs, (unsigned char *)bytes, size, variant));
        size_t length = strlen(ours) - i % 2;
        ours[random_below(&random, length)] = (char)('+' + random_below(&random, 80));
        unsigned char our_bytes[32], their_bytes[32];
        bool valid = sodium_base642bin(their_bytes, sizeof their_bytes, ours, length, NULL,
                                       &their_size, NULL, variant) == 0;
        assert_int_equal(base64_decode(our_bytes, &our_size, ours, length), valid);
        assert_true(!valid ||
                    (our_size == their_size && !memcmp(our_bytes, their_bytes, our_size)));
    }
}

static Problem problem_of_memory(const char *text, MemoryLayout layout) {
    Buffer body = {0};
    buffer_printf(&body, "{\"memory\":\"%s\"}", text);
    Call call;
    call_open(&call, &(Request){body.data, body.size, "", ""}, BODY_JSON, &(Caller){.user = ""});
    Memory memory = memory_read(&call, &layout);
    if (call_ok(&call)) {
        assert_int_equal(memory.version, 1);
        assert_int_equal(memory.size, 6);
        assert_memory_equal(memory.bytes, "state", 6);
    }
    Problem problem = call.problem;
    call_close(&call);
    buffer_free(&body);
    return problem;
}

static void memory_refuses_any_damage_and_other_operations(void **state) {
    Call *call = *state;
    const MemoryLayout first = {"nmpc/step", 1};
    memory_write(call, &first, "state", 6);
    write_object_end(&call->reply);
    char text[64];
    COPY_TEXT(text, text_at(json_loads(call->reply.data, 0, NULL), "memory"));
    assert_int_equal(problem_of_memory(text, first).status, 0);
    assert_int_equal(problem_of_memory(text, (MemoryLayout){"nmpc/step", 3}).status, 0);
    assert_int_equal(problem_of_memory(text, (MemoryLayout){"follow/step", 1}).status,
                     STATUS_INVALID);
    for (size_t i = 0; text[i]; i++) {
        char kept = text[i];
        text[i] = kept == 'A' ? 'B' : 'A';
        assert_int_equal(problem_of_memory(text, first).status, STATUS_INVALID);
        text[i] = kept;
    }
}

int main(void) {
    call_library_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_shortest_and_never_nan),
        cmocka_unit_test(any_double_survives_the_round_trip),
        cmocka_unit_test(any_bytes_become_valid_text),
        cmocka_unit_test(the_reader_agrees_with_jansson_on_damaged_text),
        cmocka_unit_test(base64_agrees_with_libsodium),
        cmocka_unit_test(memory_refuses_any_damage_and_other_operations),
    };
    return cmocka_run_group_tests(tests, open_call, close_call);
}
