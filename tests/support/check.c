#include "tests/support/check.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static bool skipped;

void note_skip(void) {
    skipped = true;
}

int exit_status_of(int failures) {
    enum {
        EXIT_SKIPPED = 77
    };
    return failures ? EXIT_FAILURE : skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}

void check_between(double value, double low, double high, const char *what, const char *file,
                   int line) {
    if (value >= low && value <= high)
        return;
    print_error("%s is %.12g, outside [%.12g, %.12g]\n", what, value, low, high);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in: %.2000s\n", part, text ? text : "(null)");
    _fail(file, line);
}

enum {
    PATH_SIZE = 256
};

static json_t *follow_path(const json_t *root, char path[PATH_SIZE], const char *format,
                           va_list arguments) {
    vsnprintf(path, PATH_SIZE, format, arguments);
    json_t *json = (json_t *)root;
    for (const char *step = path; json && *step;) {
        size_t length = strcspn(step, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(step, NULL, 10))
                                   : json_object_getn(json, step, length);
        step += length + (step[length] == '.');
    }
    return json;
}

json_t *json_at(const json_t *root, const char *path, ...) {
    char full[PATH_SIZE];
    va_list arguments;
    va_start(arguments, path);
    json_t *json = follow_path(root, full, path, arguments);
    va_end(arguments);
    return json;
}

double number_at(const json_t *root, const char *path, ...) {
    char full[PATH_SIZE];
    va_list arguments;
    va_start(arguments, path);
    json_t *json = follow_path(root, full, path, arguments);
    va_end(arguments);
    if (!json_is_number(json))
        fail_msg("no number at %s in %.2000s", full, json_dumps(root, JSON_ENCODE_ANY));
    return json_number_value(json);
}

const char *text_at(const json_t *root, const char *path, ...) {
    char full[PATH_SIZE];
    va_list arguments;
    va_start(arguments, path);
    json_t *json = follow_path(root, full, path, arguments);
    va_end(arguments);
    if (!json_is_string(json))
        fail_msg("no text at %s in %.2000s", full, json_dumps(root, JSON_ENCODE_ANY));
    return json_string_value(json);
}

Buffer read_file(const char *path) {
    gzFile file = gzopen(path, "rb");
    if (!file)
        fail_msg("cannot open %s", path);
    Buffer content = {0};
    char chunk[65536];
    for (int count; (count = gzread(file, chunk, sizeof chunk)) > 0;)
        buffer_append(&content, chunk, (size_t)count);
    assert_int_equal(gzclose(file), Z_OK);
    return content;
}

Buffer read_public_data(const char *path) {
    const char *folder = getenv("ROBOSOLVE_TEST_DATA");
    if (!folder || !*folder)
        skip();
    char full[PATH_MAX];
    snprintf(full, sizeof full, "%s/%s", folder, path);
    return read_file(full);
}
