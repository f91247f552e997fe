#include "handlers/table/record.h"

#include <string.h>
#include <sys/param.h>

enum {
    LOOK_AHEAD = 8192 /* bytes */
};

static const char *find(Span text, char letter) {
    const char *found = memchr(text.begin, letter, span_size(text));
    return found ? found : text.end;
}

/* The first `letter` in the rest, if that is before `limit`; else a place at or past `limit`. Up to
 * `*searched` there is none. Looking only a little ahead leaves the text in the cache for others.
 */
static const char *seek(Span rest, const char **searched, char letter, const char *limit) {
    const char *at = MAX(*searched, rest.begin);
    while (at < limit && *at != letter)
        at = find((Span){at, at + MIN(rest.end - at, LOOK_AHEAD)}, letter);
    return *searched = at;
}

void record_reader_open(RecordReader *reader, Span text, char separator, Arena *arena) {
    *reader = (RecordReader){.rest = text,
                             .separator = separator,
                             .next_feed = text.begin,
                             .next_return = text.begin,
                             .next_quote = text.begin,
                             .arena = arena};
    csv_init(&reader->parser, 0);
    csv_set_delim(&reader->parser, (unsigned char)separator);
    csv_set_blk_size(&reader->parser, 4096);
}

void record_reader_close(RecordReader *reader) {
    csv_free(&reader->parser);
}

/* Returns the line without its end, and moves past both. */
static inline Span take_line(RecordReader *reader) {
    Span *rest = &reader->rest;
    const char *feed = seek(*rest, &reader->next_feed, '\n', rest->end);
    Span line = {rest->begin, MIN(feed, seek(*rest, &reader->next_return, '\r', feed))};
    bool has_both = line.end + 1 == feed && feed < rest->end;
    rest->begin = line.end + (line.end < rest->end) + has_both;
    reader->line++;
    return line;
}

static void keep_cell(void *cell, size_t size, void *context) {
    RecordReader *reader = context;
    if (size)
        memcpy(reader->spare, cell, size);
    reader->spare += size;
    *reader->spare++ = '\0';
}

static void end_record(int terminator, void *context) {
    (void)terminator;
    ((RecordReader *)context)->record_ended = true;
}

static void feed(RecordReader *reader, const char *text, size_t size) {
    if (csv_parse(&reader->parser, text, size, keep_cell, end_record, reader) < size)
        reader->out_of_memory = true;
}

/* Lenient parsing keeps the quote of `5" nozzle`, but after a stray opening quote it would swallow
 * rows. So a record may span lines only where its quotes are regular. */
static bool read_quoted(RecordReader *reader, Span line, Record *record) {
    if (!reader->spare)
        reader->spare = arena_alloc(reader->arena, (size_t)(reader->rest.end - line.begin) + 1);
    reader->out_of_memory = !reader->spare;
    record->text = reader->spare;
    record->unquoted = true;
    reader->record_ended = false;
    csv_set_opts(&reader->parser, 0);
    while (!reader->out_of_memory) {
        feed(reader, line.begin, span_size(line));
        feed(reader, "\n", 1);
        if (reader->record_ended || !span_size(reader->rest))
            break;
        csv_set_opts(&reader->parser, CSV_STRICT);
        line = take_line(reader);
    }
    if (csv_error(&reader->parser) == CSV_EPARSE)
        reader->out_of_memory = reader->record_ended = false;
    if (reader->out_of_memory || (reader->bad_quotes = !reader->record_ended))
        return false;
    record->size = (uint32_t)(reader->spare - record->text - 1);
    return true;
}

bool record_read(RecordReader *reader, Record *record) {
    if (!span_size(reader->rest))
        return false;
    Span rest = reader->rest, line = take_line(reader);
    *record = (Record){line.begin, (uint32_t)span_size(line), reader->line, false};
    return seek(rest, &reader->next_quote, '"', line.end) >= line.end ||
           read_quoted(reader, line, record);
}

Span cells_next(Cells *cells) {
    if (!cells->at)
        return (Span){cells->end, cells->end};
    Span cell = {cells->at, find((Span){cells->at, cells->end}, cells->separator)};
    cells->at = cell.end < cells->end ? cell.end + 1 : NULL;
    return cell_trim(cell);
}
