#include "handlers/requests/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

/* Edits that turn one name into the other, ignoring case. A replaced letter counts as two, so
 * that a shortened name ("wire_feed") stays nearer its long form than any unrelated one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t row[SUGGESTION_MAX + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t above = row[j + 1];
            bool same = tolower((unsigned char)a[i]) == tolower((unsigned char)b[j]);
            row[j + 1] = same ? diagonal : MIN(above, row[j]) + 1;
            diagonal = above;
        }
    }
    return row[b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *name, size_t length) {
    length = MIN(length, SUGGESTION_MAX);
    size_t wanted_length = strnlen(suggestion->wanted, SUGGESTION_MAX);
    size_t per_mille = 1000 * edit_distance(suggestion->wanted, wanted_length, name, length) /
                       (wanted_length + length + 1);
    if (*suggestion->nearest && per_mille >= suggestion->distance)
        return;
    *(char *)mempcpy(suggestion->nearest, name, length) = '\0';
    suggestion->distance = per_mille;
}
