#include "handlers/exercise/scorecard.h"

/* A row's truth is one of the model's labels, or one of these. */
enum {
    UNKNOWN_LABEL = MAX_LABELS,
    NO_LABEL,
    TRUTHS
};

struct Scorecard {
    const ExerciseModel *model;
    const Groups *labels;
    uint8_t *truths; /* by group */
    const char *first_unknown;
    Recording recording;
    size_t first; /* of its samples that the next window may hold */
    size_t scored, refused;
    size_t actual[TRUTHS], given[MAX_LABELS], right[MAX_LABELS];
};

static uint8_t truth_of(const ExerciseModel *model, const char *name) {
    uint8_t found = *name ? UNKNOWN_LABEL : NO_LABEL;
    for (size_t i = 0; i < model->form.classifier.labels; i++) {
        if (strcmp(model->labels[i], name) == 0)
            return (uint8_t)i;
        if (table_names_match(model->labels[i], name))
            found = (uint8_t)i;
    }
    return found;
}

Scorecard *scorecard_create(Call *call, const ExerciseModel *model, const Samples *samples) {
    const Groups *labels = &samples->labels;
    Scorecard *card = labels->count ? call_alloc(call, 1, sizeof *card) : NULL;
    uint8_t *truths = card ? call_alloc(call, labels->count, sizeof *truths) : NULL;
    if (!truths)
        return NULL;
    *card = (Scorecard){model, labels, .truths = truths};
    for (size_t i = labels->count; i-- > 0;)
        if ((truths[i] = truth_of(model, labels->names[i])) == UNKNOWN_LABEL)
            card->first_unknown = labels->names[i];
    return card;
}

void scorecard_turn_to(Scorecard *card, const Recording *recording) {
    if (!card)
        return;
    card->recording = *recording;
    card->first = 0;
}

static size_t truth_at(const Scorecard *card, size_t index) {
    return card->truths[card->labels->of_row[card->recording.rows[index]]];
}

/* A window's true label is the majority label of its samples. A live window that began in an
 * earlier request has none. */
static size_t window_truth(Scorecard *card, const WindowReport *window) {
    const Recording *recording = &card->recording;
    if (!recording->times)
        return truth_at(card, card->first++);
    if (window->start < recording_time(recording, 0))
        return NO_LABEL;
    while (card->first < recording->count && recording_time(recording, card->first) < window->start)
        card->first++;
    size_t votes[TRUTHS] = {0}, most = NO_LABEL;
    for (size_t i = card->first; i < recording->count && recording_time(recording, i) < window->end;
         i++) {
        size_t truth = truth_at(card, i);
        most = ++votes[truth] > votes[most] ? truth : most;
    }
    return most;
}

void scorecard_add(Scorecard *card, const WindowReport *window) {
    WindowStatus status = window->verdict.status;
    if (!card || status == WINDOW_IDLE || status == WINDOW_GAP)
        return;
    size_t truth = window_truth(card, window);
    if (truth == NO_LABEL)
        return;
    card->scored++;
    card->actual[truth]++;
    card->refused += status != WINDOW_OK;
    if (status == WINDOW_OK) {
        card->given[window->label]++;
        card->right[window->label] += window->label == truth;
    }
}

/* NaN, which is written as null, for a share of nothing. */
static double share(size_t part, size_t whole) {
    return whole ? (double)part / (double)whole : NAN;
}

void scorecard_write(const Scorecard *card, Call *call) {
    if (!card)
        return;
    Buffer *out = &call->reply;
    size_t labels = card->model->form.classifier.labels, right = 0;
    for (size_t i = 0; i < labels; i++)
        right += card->right[i];
    write_object(out, "score");
    write_number(out, "accuracy", share(right, card->scored));
    write_number(out, "refused", share(card->refused, card->scored));
    write_integer(out, "windows", (int64_t)card->scored);
    write_object(out, "f1");
    for (size_t i = 0; i < labels; i++)
        write_number(out, card->model->labels[i],
                     share(2 * card->right[i], card->actual[i] + card->given[i]));
    write_object_end(out);
    write_object_end(out);
    if (card->actual[UNKNOWN_LABEL])
        call_warn(call,
                  "%zu of the windows have a label that the model does not know, such as '%.80s', "
                  "and are scored as wrong",
                  card->actual[UNKNOWN_LABEL], card->first_unknown);
}
