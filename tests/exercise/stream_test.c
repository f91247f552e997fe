/* A client can forge any memory, checksum and all. What the layout lets through must be safe. */
#include "tests/exercise/synthetic.h"

#include "solvers/exercise/stream.h"
#include "solvers/exercise/validation.h"

#include <stdlib.h>

enum {
    SET_ROWS = 15 * RATE,
    BATCH_ROWS = 100
};

static double times[MOST_ROWS], values[AXES][MOST_ROWS];
static size_t rows[MOST_ROWS];
static const double *const columns[] = {values[0], values[3], values[1],
                                        values[4], values[2], values[5]};

static Recording recording_of(size_t first, size_t count) {
    return (Recording){columns, times, rows + first, count};
}

static void train(FormModel *model) {
    const Session *session = session_of_wearers(2);
    for (size_t i = 0; i < session->count; i++) {
        rows[i] = i;
        times[i] = session->rows[i].time;
        for (size_t axis = 0; axis < AXES; axis++)
            values[axis][i] = session->rows[i].values[axis];
    }
    Series series[6];
    for (size_t i = 0; i < COUNT_OF(series); i++)
        series[i] = (Series){i / 3, i % 3, recording_of(i * SET_ROWS, SET_ROWS)};
    *model = (FormModel){.windowing = {.length = 2500000, .hop = 500000, .smoothing = 1000000},
                         .channels = {AXES, 2},
                         .detail = DETAIL_POSTURE,
                         .gyroscopes = {false, true},
                         .classifier.labels = 3};
    Corpus corpus;
    HeldOutResult outcomes[200] = {0};
    Convergence convergence;
    assert_int_equal(corpus_build(&corpus, model, series, COUNT_OF(series), &(Cutting){0}, NULL),
                     CORPUS_OK);
    assert_true(form_train(model, &corpus, &(FormRecipe){.hold_out = HOLD_OUT_NOTHING}, NULL,
                           &convergence, outcomes));
    corpus_free(&corpus);
}

static void check_window(void *windows, const WindowReport *window) {
    ++*(size_t *)windows;
    assert_in_range(window->label, 0, 2);
}

static void check_repetition(void *windows, const RepetitionReport *repetition) {
    (void)windows;
    assert_in_range(repetition->label, 0, 2);
    assert_true(isfinite(repetition->start) && isfinite(repetition->end));
}

/* How many windows the second batch gives after this memory of the first; 0 if it is refused. */
static size_t go_on(const FormModel *model, const Buffer *memory) {
    Stream *stream = calloc(1, stream_size(model));
    Codec codec = {.version = 2, .in = (const unsigned char *)memory->data, .left = memory->size};
    Recording batch = recording_of(BATCH_ROWS, BATCH_ROWS);
    size_t windows = 0;
    stream_lay_out(&codec, model, stream);
    if (codec_is_complete(&codec) &&
        ticks_of(times[BATCH_ROWS] - stream->origin) >= stream->latest) {
        size_t most = stream_count_windows(model, stream, &batch);
        stream_feed(model, stream, &batch,
                    &(StreamOutput){check_window, check_repetition, &windows, NULL}, NULL);
        assert_in_range(windows, 0, most);
    }
    free(stream);
    return windows;
}

static void a_forged_memory_is_refused_or_harmless(void **state) {
    (void)state;
    static FormModel model;
    train(&model);
    Stream *stream = calloc(1, stream_size(&model));
    Recording batch = recording_of(0, BATCH_ROWS);
    stream_feed(&model, stream, &batch,
                &(StreamOutput){check_window, check_repetition, &(size_t){0}, NULL}, NULL);
    Buffer memory = {0};
    stream_lay_out(&(Codec){.version = 2, .out = &memory}, &model, stream);
    assert_int_equal(go_on(&model, &memory), 8);
    size_t refused = 0, trials = 3000;
    for (size_t trial = 0; trial < trials; trial++) {
        Random random = random_stream(7, trial);
        /* Counts and flags come first. */
        char *byte = memory.data + random_below(&random, trial % 2 ? 160 : memory.size),
             was = *byte;
        *byte = (char)random_bits(&random);
        refused += !go_on(&model, &memory);
        *byte = was;
    }
    assert_in_range(refused, trials / 10, trials / 2);
    buffer_free(&memory);
    free(stream);
    classifier_clear(&model.classifier);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_forged_memory_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
