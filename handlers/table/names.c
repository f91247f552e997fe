/* Finds columns by their names. */
#include "handlers/table/parse.h"

#include "handlers/requests/suggest.h"

#include <ctype.h>
#include <strings.h>

static bool is_gap(char letter) {
    return letter == '_' || isspace((unsigned char)letter);
}

/* The next letter in lower case, with '_' for a run of spaces and underscores. */
static int take_letter(Span *name) {
    if (!is_gap(*name->begin))
        return tolower((unsigned char)*name->begin++);
    while (name->begin < name->end && is_gap(*name->begin))
        name->begin++;
    return '_';
}

bool spans_match(Span a, Span b) {
    Span left = cell_trim(a), right = cell_trim(b);
    while (span_size(left) && span_size(right))
        if (take_letter(&left) != take_letter(&right))
            return false;
    return !span_size(left) && !span_size(right);
}

bool table_names_match(const char *a, const char *b) {
    return spans_match(span_of_text(a), span_of_text(b));
}

static Span without_closing_marks(const char *text) {
    Span label = cell_trim(span_of_text(text));
    while (span_size(label) > 1 && strchr(".,:;", label.end[-1]))
        label.end--;
    return label;
}

bool table_labels_match(const char *a, const char *b) {
    return spans_match(without_closing_marks(a), without_closing_marks(b));
}

/* An exact spelling wins, so that `V` (volts) and `v` (speed) can stand side by side. */
size_t table_find(const Table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table_name(table, i), name) == 0)
            return i;
    for (size_t i = 0; i < table->column_count; i++)
        if (table_names_match(table_name(table, i), name))
            return i;
    return TABLE_NO_COLUMN;
}

size_t table_require(Call *call, const Table *table, const char *name) {
    if (!call_ok(call))
        return TABLE_NO_COLUMN;
    size_t column = table_find(table, name);
    if (column != TABLE_NO_COLUMN) {
        for (size_t i = column + 1;
             strcmp(table_name(table, column), name) != 0 && i < table->column_count; i++)
            if (table_names_match(table_name(table, i), name))
                call_fail(
                    call, STATUS_INVALID,
                    "line %u: the columns '%.80s' and '%.80s' could both be '%.80s'; rename one",
                    table->header_line, table_name(table, column), table_name(table, i), name);
        return column;
    }
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < table->column_count; i++)
        suggestion_offer(&suggestion, table_name(table, i), strlen(table_name(table, i)));
    call_fail(call, STATUS_INVALID,
              "the table has no column '%.80s'; the nearest in its header, on line %u, is '%s'%s",
              name, table->header_line, suggestion.nearest,
              table->column_count == 1 ? " (separate cells by commas, semicolons or tabs)" : "");
    return TABLE_NO_COLUMN;
}

/* A run of letters, which ends where camel case starts another, or a run of digits. */
static Span take_word(Span *text) {
    while (span_size(*text) && !isalnum((unsigned char)*text->begin) && !(*text->begin & 0x80))
        text->begin++;
    Span word = {text->begin, text->begin + (span_size(*text) > 0)};
    for (; word.end < text->end; word.end++) {
        unsigned char last = (unsigned char)word.end[-1], next = (unsigned char)*word.end;
        if (!isalnum(next) || !isdigit(next) != !isdigit(last) || (islower(last) && isupper(next)))
            break;
    }
    text->begin = word.end;
    return word;
}

static bool is_listed(Span word, const char *list) {
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == span_size(word) && strncasecmp(list, word.begin, length) == 0)
            return true;
    }
    return false;
}

bool name_is_made_of(Span name, const char *main_words, const char *side_words) {
    bool found = false;
    for (Span word; word = take_word(&name), span_size(word);)
        if (is_listed(word, main_words))
            found = true;
        else if (side_words && !is_listed(word, side_words))
            return false;
    return found;
}

size_t table_find_identifier(const Table *table, const char *nouns) {
    for (size_t i = 0; i < table->column_count; i++)
        if (name_is_made_of(span_of_text(table_name(table, i)), nouns,
                            "id name no nr num number code") &&
            !cell_is_missing(table_cell(table, 0, i)))
            return i;
    return TABLE_NO_COLUMN;
}
