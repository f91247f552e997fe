/* Each archive in tests/fixtures is a data directory in one of the stored formats. Each holds
 * uploads in two versions, a model, packed control steps, a body in a file, and a token. One for
 * each schema has a run of every operation and a model of every kind; the other has steps among
 * obstacles, in layout 3 of `memory`. An archive is never made again: a new format adds another. */
#include "tests/core/requests.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>

/* These vary from run to run, or with the solvers' stopping rules. */
static const char *const incidental[] = {"run_id",     "compute_us",      "warnings", "memory",
                                         "iterations", "mean_iterations", "p_value",  NULL};

/* Their defaults have changed since 0.1.0, as CHANGELOG.md says. They must still replay. */
static const char *const changed[] = {"nmpc/step", "nmpc/simulate",  "nmpc/study", "follow/step",
                                      "ik/solve",  "exercise/train", NULL};

/* A difference in rounding may lead them along another, equally valid way. */
static const char *const searches[] = {"motion/plan", "weld/plan", "weld/train", NULL};

static bool is_listed(const char *name, const char *const *list) {
    while (*list && strcmp(name, *list) != 0)
        list++;
    return *list;
}

/* Within rounding, since the archive may come from another processor. Members may be added. */
static void expect_same(const char *path, json_t *was, json_t *now) {
    const char *key;
    size_t index;
    json_t *member;
    if (json_is_object(was)) {
        json_object_foreach(was, key, member) {
            if (!is_listed(key, incidental))
                expect_same(key, member, json_object_get(now, key));
        }
    } else if (json_is_array(was) && json_array_size(was) == json_array_size(now)) {
        json_array_foreach(was, index, member)
            expect_same(path, member, json_array_get(now, index));
    } else if (json_is_number(was) && json_is_number(now)) {
        double value = json_number_value(was), tolerance = 1e-4 * (1 + fabs(value));
        check_between(json_number_value(now), value - tolerance, value + tolerance, path, __FILE__,
                      __LINE__);
    } else if (!json_equal(was, now)) {
        fail_msg("%s was %.200s, and is %.200s", path, json_dumps(was, JSON_ENCODE_ANY),
                 json_dumps(now, JSON_ENCODE_ANY));
    }
}

static void expect_whole_run(Daemon *daemon, const Text *id, bool is_first_release) {
    Text operation;
    COPY_TEXT(operation.text, text_at(expect_ok(on_run(daemon, "GET", id, "")), "operation"));
    assert_int_equal(on_run(daemon, "GET", id, "/request")->status, 200);
    assert_true(daemon->reply.body.size > 0);
    json_t *result = json_incref(expect_ok(on_run(daemon, "GET", id, "/result")));
    assert_string_equal(text_at(result, "run_id"), id->text);
    json_t *replayed = expect_ok(on_run(daemon, "POST", id, "/replay"));
    if ((!is_first_release || !is_listed(operation.text, changed)) &&
        !is_listed(operation.text, searches))
        expect_same(operation.text, result, replayed);
    json_decref(result);
}

/* Returns the count of uploads. */
static size_t expect_whole_collection(Daemon *daemon, const char *collection) {
    json_t *list =
        json_incref(json_at(expect_ok(http_get(daemon, "/v1/%s", collection)), "%s", collection));
    size_t uploads = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        uploads += json_is_false(json_at(list, "%zu.builtin", i));
        const Reply *first =
            http_get(daemon, "/v1/%s/%s@1", collection, text_at(list, "%zu.name", i));
        char path[64];
        snprintf(path, sizeof path, "/v1/models/imported_%zu", i);
        if (json_at(expect_ok(first), "model"))
            expect_ok(send_text(daemon, "PUT", path, NULL, first->body.data));
    }
    json_decref(list);
    return uploads;
}

static void every_released_format_opens_whole(void **state) {
    (void)state;
    glob_t archives;
    assert_int_equal(glob("tests/fixtures/*.tar.gz", 0, NULL, &archives), 0);
    for (size_t i = 0; i < archives.gl_pathc; i++) {
        bool is_first_release = strstr(archives.gl_pathv[i], "schema-1.");
        Daemon *daemon = daemon_create(NULL);
        assert_int_equal(run_shell(NULL, "tar -xzf %s -C %s", archives.gl_pathv[i], daemon->folder),
                         0);
        Text stored = query_database(daemon->data, "SELECT count(*) FROM runs"), listed;
        daemon->token = "for-tests-only";
        daemon_start(daemon);
        json_t *runs =
            json_incref(json_at(expect_ok(http_get(daemon, "/v1/runs?limit=1000")), "runs"));
        snprintf(listed.text, sizeof listed.text, "%zu", json_array_size(runs));
        assert_string_equal(listed.text, stored.text);
        for (size_t j = 0; j < json_array_size(runs); j++) {
            Text id;
            COPY_TEXT(id.text, text_at(runs, "%zu.id", j));
            expect_whole_run(daemon, &id, is_first_release);
        }
        json_decref(runs);
        const char *const collections[] = {"robots", "trajectories", "datasets", "models"};
        for (size_t j = 0; j < COUNT_OF(collections); j++)
            assert_true(expect_whole_collection(daemon, collections[j]) > 0);
        assert_int_equal(expect_whole_collection(daemon, "scenes") > 0, !is_first_release);
        assert_int_equal(expect_whole_collection(daemon, "maps") > 0, !is_first_release);
        daemon_teardown((void **)&daemon);
    }
    globfree(&archives);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_released_format_opens_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
