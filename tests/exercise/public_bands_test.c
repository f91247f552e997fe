/* Scores default models on public recordings of wrist bands, as new wearers would meet them, and
 * prints the figures that the manual gives. */
#include "tests/exercise/synthetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SETS = 1000,
    WAYS = 3
};

/* Whether each of acc_x, _y, _z and gyr_x, _y, _z is negated: as recorded, turned, other wrist. */
static const bool negated[WAYS][AXES] = {{0}, {1, 1, 0, 1, 1, 0}, {1, 0, 0, 0, 1, 1}};

typedef struct {
    double windows, right, wrong;
    int repetitions[MOST_SETS];
} Tally;

/* The rows of one fold, or of all the others. A row is subject, set, time, label and axes. */
static Buffer fold_rows(const char *csv, size_t folds, size_t fold, bool held_out, size_t way) {
    Buffer out = {0};
    const char *line = strchr(csv, '\n') + 1, *subject = line;
    buffer_append(&out, csv, (size_t)(line - csv));
    for (size_t rank = 0; *line; line = strchr(line, '\n') + 1) {
        rank += strncmp(line, subject, strcspn(line, ",") + 1) != 0;
        subject = line;
        if ((rank % folds == fold) != held_out)
            continue;
        for (size_t column = 0, at = 0; !at || line[at - 1] != '\n'; column++) {
            bool flips = column >= 4 && negated[way][column - 4], negative = line[at] == '-';
            at += flips && negative;
            buffer_append(&out, "-", flips && !negative);
            size_t length = strcspn(line + at, ",\n") + 1;
            buffer_append(&out, line + at, length);
            at += length;
        }
    }
    return out;
}

static void add_reply(Tally *tally, const json_t *reply) {
    double scored = number_at(reply, "score.windows"), right = number_at(reply, "score.accuracy");
    tally->windows += (double)json_array_size(json_at(reply, "windows"));
    tally->right += scored * right;
    tally->wrong += scored * (1 - right - number_at(reply, "score.refused"));
    for (size_t i = 0; i < json_array_size(json_at(reply, "repetitions")); i++)
        tally->repetitions[strtoul(text_at(reply, "repetitions.%zu.set", i) + 1, NULL, 10) %
                           MOST_SETS]++;
}

/* Of the sets that have repetitions. Those counted in the others are added to `in_rest`. */
static double share_within_one(const Tally *tally, const char *name, int *in_rest) {
    Buffer csv = read_public_data("exercise/repetitions.csv");
    double sets = 0, within = 0;
    for (char *rest = csv.data, *line; (line = strsep(&rest, "\n"));) {
        if (strcmp(strsep(&line, ","), name) != 0)
            continue;
        long count = strtol(strrchr(line, ',') + 1, NULL, 10);
        int counted = tally->repetitions[strtoul(line + 1, NULL, 10) % MOST_SETS];
        sets += count > 0;
        within += count > 0 && labs(counted - count) <= 1;
        *in_rest += count ? 0 : counted;
    }
    buffer_free(&csv);
    return within / sets;
}

static void check_recording(Daemon *daemon, const char *name, size_t folds, double least_right,
                            double least_counted) {
    char path[64];
    snprintf(path, sizeof path, "exercise/%s.csv.gz", name);
    Buffer csv = read_public_data(path);
    Tally tallies[WAYS] = {0};
    for (size_t fold = 0; fold < folds; fold++) {
        Buffer rows = fold_rows(csv.data, folds, fold, false, 0);
        expect_ok(send_csv(daemon, "POST",
                           "/v1/exercise/train?name=m&set_column=set&validate=false",
                           buffer_text(&rows)));
        buffer_free(&rows);
        for (size_t way = 0; way < WAYS; way++) {
            rows = fold_rows(csv.data, folds, fold, true, way);
            add_reply(
                &tallies[way],
                expect_ok(send_csv(daemon, "POST", "/v1/exercise/classify?model=m&set_column=set",
                                   buffer_text(&rows))));
            buffer_free(&rows);
        }
    }
    buffer_free(&csv);
    int in_rest = 0;
    double counted = share_within_one(tallies, name, &in_rest), all = tallies->windows;
    print_message("%s: %.1f%% right, %.1f%% of sets counted to within one; wrong when turned "
                  "%.1f%%, on the other wrist %.1f%%\n",
                  name, 100 * tallies->right / all, 100 * counted, 100 * tallies[1].wrong / all,
                  100 * tallies[2].wrong / all);
    print_message("%d counted in rest\n", in_rest);
    assert_between(in_rest, 0, 7);
    assert_between(tallies->right / all, least_right, 1);
    assert_between(counted, least_counted, 1);
    for (size_t way = 1; way < WAYS; way++)
        assert_between(tallies[way].wrong / all, 0, 0.3);
}

static void barbell_lifts_are_labelled_and_counted(void **state) {
    check_recording(*state, "barbell", 4, 0.84, 0.8);
}

static void fifteen_exercises_are_labelled_and_counted(void **state) {
    check_recording(*state, "ulift", 5, 0.899, 0.9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(barbell_lifts_are_labelled_and_counted),
        cmocka_unit_test(fifteen_exercises_are_labelled_and_counted),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
