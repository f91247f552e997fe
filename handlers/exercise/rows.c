#include "handlers/exercise/rows.h"

#include <stdlib.h>
#include <string.h>

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool groups_of_texts(Call *call, const char *const *texts, size_t rows, Groups *groups) {
    const char **names = call_alloc(call, texts ? rows : 1, sizeof *names);
    *groups = (Groups){names, 1, call_alloc(call, rows, sizeof(size_t))};
    if (!texts || !call_ok(call))
        return call_ok(call);
    size_t runs = 0;
    for (size_t row = 0; row < rows; row++)
        if (!row || texts[row] != texts[row - 1])
            names[runs++] = texts[row];
    qsort(names, runs, sizeof *names, compare_texts);
    for (size_t i = 1; i < runs; i++)
        if (strcmp(names[i], names[groups->count - 1]) != 0)
            names[groups->count++] = names[i];
    const char **found = names;
    for (size_t row = 0; row < rows; row++) {
        if (!row || texts[row] != texts[row - 1])
            found = bsearch(&texts[row], names, groups->count, sizeof *names, compare_texts);
        groups->of_row[row] = (size_t)(found - names);
    }
    return true;
}

bool groups_read(Call *call, const Table *table, size_t column, size_t rows, Groups *groups) {
    const char *const *texts = column == TABLE_NO_COLUMN ? NULL : table_texts(call, table, column);
    return groups_of_texts(call, texts, rows, groups);
}

static bool refuse_unpaired(Call *call, const Table *table, size_t channel) {
    size_t file = 0;
    while (file + 1 < table_file_count(table) && table_file_has(table, file, channel))
        file++;
    return call_fail(call, STATUS_INVALID,
                     "file '%.160s' has no column '%.80s', and the files do not pair up as the "
                     "sensors of each set; give every set every channel",
                     table_file_path(table, file), table_name(table, channel));
}

bool groups_of_files(Call *call, const Table *table, const size_t *channels, size_t count,
                     Groups *sets) {
    const size_t files = table_file_count(table);
    *sets = (Groups){call_alloc(call, files, sizeof(char *)), 0,
                     call_alloc(call, table_rows(table), sizeof(size_t))};
    size_t *seen = call_alloc(call, count, sizeof *seen); /* files so far that have each channel */
    for (size_t file = 0; file < files && call_ok(call); file++) {
        size_t set = count ? SIZE_MAX : file, first = 0;
        for (size_t i = 0; i < count; i++) {
            if (!table_file_has(table, file, channels[i]))
                continue;
            if (set == SIZE_MAX)
                set = seen[first = i];
            if (seen[i]++ != set)
                return refuse_unpaired(call, table, channels[seen[i] <= set ? i : first]);
        }
        if (set == sets->count)
            sets->names[sets->count++] = table_file_path(table, file);
        for (size_t row = table_file_start(table, file);
             set != SIZE_MAX && row < table_file_start(table, file + 1); row++)
            sets->of_row[row] = set;
    }
    for (size_t i = 0; i < count && call_ok(call); i++)
        if (seen[i] != sets->count)
            refuse_unpaired(call, table, channels[i]);
    return call_ok(call);
}

size_t subjects_find(Call *call, const Table *table) {
    Field named = field_at(&call->root, "subject_column");
    /* The usual name may be spelt out for a table that has no subjects. */
    if (strcmp(field_text_or(named, "subject"), "subject") != 0)
        return table_require(call, table, field_text(named));
    size_t column = table_find_identifier(table, "subject");
    return column != TABLE_NO_COLUMN
               ? column
               : table_find_identifier(table, "subj participant person user athlete wearer "
                                              "volunteer patient");
}

typedef struct {
    const size_t *keys;
    const double *times;
} Order;

static int compare_rows(const void *left, const void *right, void *context) {
    const Order *order = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (order->keys[a] != order->keys[b])
        return order->keys[a] < order->keys[b] ? -1 : 1;
    if (order->times && order->times[a] != order->times[b])
        return order->times[a] < order->times[b] ? -1 : 1;
    return (a > b) - (a < b);
}

Recording rows_sort(Call *call, const size_t *keys, const double *times, size_t count) {
    size_t *rows = call_ok(call) ? call_alloc(call, count, sizeof *rows) : NULL, kept = 0;
    Order order = {keys, times};
    bool sorted = true;
    for (size_t row = 0; rows && row < count; row++) {
        if (times && isnan(times[row]))
            continue;
        sorted = sorted && (!kept || compare_rows(&rows[kept - 1], &row, &order) < 0);
        rows[kept++] = row;
    }
    if (!sorted)
        qsort_r(rows, kept, sizeof *rows, compare_rows, &order);
    return (Recording){NULL, times, rows, kept};
}

Recording rows_take(Recording *rest, const size_t *keys) {
    Recording first = *rest;
    first.count = 0;
    while (first.count < rest->count && keys[rest->rows[first.count]] == keys[rest->rows[0]])
        first.count++;
    rest->rows += first.count;
    rest->count -= first.count;
    return first;
}
