/* Every request in examples/, and every curl line in the README, must work. */
#include "handlers/operations.h"
#include "tests/core/requests.h"

#include <glob.h>
#include <stdio.h>

static void upload_each(Daemon *daemon, const char *collection, const char *header) {
    char pattern[64], path[128];
    snprintf(pattern, sizeof pattern, "examples/%s/*", collection);
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = strrchr(files.gl_pathv[i], '/') + 1;
        snprintf(path, sizeof path, "/v1/%s/%.*s", collection, (int)strcspn(name, "."), name);
        Buffer body = read_file(files.gl_pathv[i]);
        if (!strstr(name, ".md"))
            expect_ok(http_send(daemon, "PUT", path, header, body.data, body.size));
        buffer_free(&body);
    }
    globfree(&files);
}

static void each_operation_has_examples_that_succeed(void **state) {
    Daemon *daemon = *state;
    upload_each(daemon, "datasets", AS_CSV);
    upload_each(daemon, "robots", "Content-Type: application/xml");
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        char pattern[64], path[64];
        snprintf(path, sizeof path, "/v1/%s", operations[i].name);
        snprintf(pattern, sizeof pattern, "examples/%s.*json", operations[i].name);
        *strrchr(pattern, '/') = '-';
        glob_t files;
        if (glob(pattern, 0, NULL, &files) != 0)
            fail_msg("there is no %s", pattern);
        for (size_t j = 0; j < files.gl_pathc; j++) {
            Buffer body = read_file(files.gl_pathv[j]);
            assert_non_null(
                json_at(expect_ok(send_text(daemon, "POST", path, NULL, body.data)), "run_id"));
            buffer_free(&body);
        }
        globfree(&files);
    }
}

static void the_readmes_curl_lines_succeed(void **state) {
    Daemon *daemon = *state;
    Buffer output = {0};
    assert_int_equal(
        run_shell(
            &output,
            "sed -n '/^curl /{:more;p;/\\\\$/{n;b more}}' README.md |"
            " sed 's/localhost:8080/127.0.0.1:%d/; s/^curl /curl -sSf --noproxy \"*\" /' | sh -e",
            daemon->port),
        0);
    const char *const answers[] = {"\"solved\"", "min_clearance", "\"memory\"", "width_mm",
                                   "probabilities"};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_contains(output.data, answers[i]);
    buffer_free(&output);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(each_operation_has_examples_that_succeed),
        daemon_test(the_readmes_curl_lines_succeed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
