#include "handlers/archive/archive.h"
#include "handlers/archive/sandbox.h"
#include "solvers/random.h"
#include "tests/core/requests.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static Call call;
static Buffer body;

static int close_call(void **state) {
    (void)state;
    call_close(&call);
    buffer_free(&body);
    return 0;
}

static void open_call(size_t body_limit) {
    call_open(&call, &(Request){buffer_text(&body), body.size, "application/zip", ""}, BODY_ARCHIVE,
              &(Caller){.user = "", .body_limit = body_limit});
}

/* Runs a command in a small package's folder; what it prints is the body. */
static void pack(const char *command) {
    assert_int_equal(run_shell(&body,
                               "d=$(mktemp -d) && cd $d && mkdir -p arm/meshes __MACOSX && printf "
                               "'<robot/>' >arm/a.urdf"
                               " && seq 20000 >arm/meshes/l\xC3\xA4nk.stl && echo x >__MACOSX/._a"
                               " && ln -s ../a.urdf arm/meshes/same && %s; rm -rf $d",
                               command),
                     0);
}

static void every_format_gives_the_same_files(void **state) {
    const char *const commands[] = {
        "tar -c .", "tar -cz arm __MACOSX",
        "python3 -X utf8 -m zipfile -c z.zip arm __MACOSX && cat z.zip"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        pack(commands[i]);
        open_call(0);
        Archive archive;
        assert_true(archive_read(&call, &archive));
        assert_int_equal(archive.count, 3);
        assert_string_equal(archive_find(&archive, "arm/a.urdf")->data, "<robot/>");
        assert_string_equal(archive_find(&archive, "arm/meshes/same")->data, "<robot/>");
        assert_int_equal(archive_find(&archive, "arm/meshes/l\xC3\xA4nk.stl")->size, 108894);
        close_call(state);
    }
}

static void one_gzipped_file_keeps_its_name(void **state) {
    pack("gzip -c arm/a.urdf arm/a.urdf");
    open_call(0);
    Archive archive;
    assert_true(archive_read(&call, &archive));
    assert_string_equal(archive.files->path, "a.urdf");
    assert_string_equal(archive.files->data, "<robot/><robot/>");
    assert_string_equal(archive_resolve(&call, "a/b/c.urdf", "..\\m/./d.stl"), "a/m/d.stl");
    assert_null(archive_resolve(&call, "a/c.urdf", "../../d.stl"));
    close_call(state);
}

static void expect_refusal(const char *command, size_t body_limit, Status status,
                           const char *part) {
    pack(command);
    open_call(body_limit);
    assert_false(archive_read(&call, &(Archive){0}));
    assert_int_equal(call.problem.status, status);
    assert_contains(call.problem.detail, part);
    close_call(NULL);
}

static void bad_archives_are_refused_with_their_cause(void **state) {
    (void)state;
    expect_refusal("cd arm && tar -cP ../arm/a.urdf", 0, STATUS_INVALID, "climbs out");
    expect_refusal("tar -cz arm", 100000, STATUS_TOO_LARGE, "unpacks to more");
    expect_refusal("python3 -m zipfile -c z.zip arm && cat z.zip", 100000, STATUS_TOO_LARGE,
                   "unpacks to more");
    expect_refusal("tar -cz arm | head -c 9000", 0, STATUS_UNREADABLE, "cut short");
    expect_refusal("seq 1000", 0, STATUS_UNREADABLE, "not a whole zip");
}

static void a_damaged_byte_never_changes_a_file_in_silence(void **state) {
    pack("gzip -nc arm/meshes/*.stl");
    Random random = random_stream(1, 0);
    for (int i = 0; i < 50; i++) {
        char *byte = body.data + 10 + random_below(&random, body.size - 20);
        *byte ^= 4;
        open_call(0);
        assert_false(archive_read(&call, &(Archive){0}));
        call_close(&call);
        *byte ^= 4;
    }
    open_call(0);
    close_call(state);
}

static bool misbehave(const char *input, size_t size, Buffer *output) {
    if (*input == 'c')
        raise(SIGABRT);
    for (volatile bool spins = *input == 's'; spins;)
        continue;
    if (*input == 'm')
        buffer_reserve(output, 900 * MIB);
    buffer_printf(output, "%zu bytes, %s", size,
                  fopen("/proc/version", "re") ? "files" : "no files");
    return *input != 'r';
}
SANDBOX_PARSER(misbehave)

static void a_parser_cannot_harm_its_caller(void **state) {
    const char *const cases[][2] = {{"fine", ""},
                                    {"refuse", "6 bytes, no files"},
                                    {"crash", "the mesh is damaged"},
                                    {"spin", "took over 1 s"},
                                    {"memory", "more than 64 MiB"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer output = {0};
        buffer_append_text(&body, cases[i][0]);
        open_call(0);
        assert_int_equal(sandbox_run(&call, "misbehave", "the mesh", &body,
                                     (SandboxLimits){64 * MIB, 1}, &output),
                         i == 0);
        assert_contains(call.problem.detail, cases[i][1]);
        assert_string_equal(buffer_text(&output), i ? "" : "4 bytes, no files");
        buffer_free(&output);
        close_call(state);
    }
}

int main(void) {
    call_library_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_files),
        cmocka_unit_test(one_gzipped_file_keeps_its_name),
        cmocka_unit_test(bad_archives_are_refused_with_their_cause),
        cmocka_unit_test(a_damaged_byte_never_changes_a_file_in_silence),
        cmocka_unit_test(a_parser_cannot_harm_its_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
