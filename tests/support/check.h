/* cmocka, and what most tests need beside it. Tests run from the project's root. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"

#include <jansson.h>

/* cmocka exits with 0 when tests were skipped. These make the program tell meson of them. */
#undef skip
#define skip() (note_skip(), _skip(__FILE__, __LINE__))
#undef cmocka_run_group_tests
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    exit_status_of(cmocka_run_group_tests_name(#tests, tests, setup, teardown))
void note_skip(void);
int exit_status_of(int failures);

/* Unlike cmocka's float assertion, these work in double and fail on NaN. */
#define assert_near(value, wanted, tolerance)                                                      \
    check_between(value, (wanted) - (tolerance), (wanted) + (tolerance), #value, __FILE__, __LINE__)
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_between(double value, double low, double high, const char *what, const char *file,
                   int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* The value at a path such as "results.0.joints", or NULL. The path is a printf format. */
json_t *json_at(const json_t *root, const char *path, ...) PRINTF_LIKE(2, 3);
/* These fail the test if the value is missing or of another type. */
double number_at(const json_t *root, const char *path, ...) PRINTF_LIKE(2, 3);
const char *text_at(const json_t *root, const char *path, ...) PRINTF_LIKE(2, 3);

/* A file of the project; the caller frees it. */
Buffer read_file(const char *path);

/* A file under ROBOSOLVE_TEST_DATA, unpacked if it ends in .gz; the caller frees it. Skips the
 * test when that variable is not set, so call it before allocating anything. */
Buffer read_public_data(const char *path);
