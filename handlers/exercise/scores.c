#include "handlers/exercise/scores.h"

typedef struct {
    size_t scored, right, refused;
} Score;

typedef struct {
    Score all, folds[MAX_FOLDS], subjects[MAX_SUBJECTS];
    double confusion[MAX_LABELS * MAX_LABELS];
} Scores;

static void add(Score *score, const Example *example, const HeldOutResult *outcome) {
    score->scored++;
    score->right += outcome->label == example->label;
    score->refused += outcome->refused;
}

static double accuracy(Score score) {
    return (double)score.right / (double)score.scored;
}

/* Unweighted: each subject counts the same, however long their recording. */
static double mean_accuracy(const Score *scores, size_t count) {
    double sum = 0, counted = 0;
    for (size_t i = 0; i < count; i++)
        if (scores[i].scored) {
            sum += accuracy(scores[i]);
            counted++;
        }
    return sum / counted;
}

static void write_score(Buffer *out, Score score, double its_accuracy) {
    write_number(out, "accuracy", its_accuracy);
    write_number(out, "refused", (double)score.refused / (double)score.scored);
    write_integer(out, "windows", (int64_t)score.scored);
}

void scores_write(Call *call, const Labelled *data, const Corpus *corpus,
                  const HeldOutResult *outcomes, HoldOut hold_out) {
    Buffer *out = &call->reply;
    size_t labels = data->labels.count;
    Scores *scores = call_alloc(call, 1, sizeof *scores);
    for (size_t i = 0; scores && i < corpus->count; i++) {
        const Example *example = &corpus->examples[i];
        if (!outcomes[i].scored)
            continue;
        add(&scores->all, example, &outcomes[i]);
        add(&scores->folds[outcomes[i].fold], example, &outcomes[i]);
        add(&scores->subjects[example->subject], example, &outcomes[i]);
        scores->confusion[example->label * labels + outcomes[i].label]++;
    }
    if (!scores || !scores->all.scored) {
        if (hold_out != HOLD_OUT_NOTHING)
            call_warn(call, "the recordings are too short to hold any part out, so nothing says "
                            "how far to trust this model");
        write_null(out, "validation");
        return;
    }
    bool by_subject = hold_out == HOLD_OUT_SUBJECTS;
    write_object(out, "validation");
    write_text(out, "held_out", by_subject ? "subjects" : "time_blocks");
    write_score(out, scores->all,
                by_subject ? mean_accuracy(scores->subjects, data->subjects.count)
                           : mean_accuracy(scores->folds, MAX_FOLDS));
    write_array(out, "subjects");
    for (size_t i = 0; i < data->subjects.count; i++) {
        if (!scores->subjects[i].scored)
            call_warn(call, "no window of subject '%.80s' could be scored",
                      data->subjects.names[i]);
        write_object(out, NULL);
        write_text(out, "subject", data->subjects.names[i]);
        write_score(out, scores->subjects[i], accuracy(scores->subjects[i]));
        write_object_end(out);
    }
    write_array_end(out);
    write_matrix(out, "confusion", scores->confusion, labels, labels);
    write_object_end(out);
}
