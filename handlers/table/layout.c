#include "handlers/table/layout.h"

#include "base/common.h"
#include "handlers/table/record.h"
#include "handlers/table/stamp.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum {
    SAMPLE_RECORDS = 100,
    SAMPLE_DATA_ROWS = 8
};

#define SAMPLE_SIZE MIB

/* What one record looks like under one separator. */
typedef struct {
    unsigned line;
    int cells, extent, filled; /* all; up to the last with content; with content */
    int numbers;               /* or instants */
    int unsplit;               /* cells that hold another separator */
    bool starts_with_number;
} Shape;

typedef struct {
    char separator;
    Shape shapes[SAMPLE_RECORDS];
    size_t count;
    bool bad_quotes; /* ended it early, as they do under the wrong separator */
} Sample;

static bool is_value(Span cell) {
    double value;
    unsigned marks = 0;
    bool zoned;
    return cell_number(cell, &value, &marks) || cell_instant(cell, &value, &zoned);
}

static Shape shape_of(Record record, char separator) {
    Shape shape = {.line = record.line};
    for (Cells cells = record_cells(record, separator); cells.at;) {
        Span cell = cells_next(&cells);
        shape.cells++;
        if (!span_size(cell))
            continue;
        bool number = is_value(cell);
        shape.starts_with_number |= number && !shape.filled;
        shape.extent = shape.cells;
        shape.filled++;
        shape.numbers += number;
        shape.unsplit += !number && (memchr(cell.begin, ';', span_size(cell)) ||
                                     memchr(cell.begin, '\t', span_size(cell)));
    }
    return shape;
}

/* Tells a row of data from a line of export details, such as "Rate,50,Hz". */
static bool is_data(const Shape *shape) {
    return shape->numbers > 1 || (shape->starts_with_number && shape->filled > 1);
}

static void take_sample(Span text, char separator, Sample *sample) {
    Arena arena = {.limit = 4 * SAMPLE_SIZE};
    RecordReader reader;
    record_reader_open(&reader, text, separator, &arena);
    sample->separator = separator;
    sample->count = 0;
    size_t data_rows = 0;
    for (Record record; sample->count < SAMPLE_RECORDS && data_rows < SAMPLE_DATA_ROWS &&
                        record_read(&reader, &record);) {
        Shape shape = shape_of(record, separator);
        if (shape.filled)
            sample->shapes[sample->count++] = shape;
        data_rows += is_data(&shape);
    }
    sample->bad_quotes = reader.bad_quotes;
    record_reader_close(&reader);
    arena_free(&arena);
}

/* Scores a separator. The right one splits the lines, yields cells that are numbers, and leaves no
 * other separator in a cell. */
static double separator_merit(const Sample *sample, size_t records) {
    double merit = 0;
    for (size_t i = 0; i < MIN(records, sample->count); i++) {
        const Shape *shape = &sample->shapes[i];
        merit += (shape->cells > 1) + shape->numbers - shape->unsplit;
    }
    return merit;
}

/* The header is the line above the data that names the most of its columns. Of two such lines it
 * is the first, as above a row of units, unless a blank line parts them. */
static Layout find_header(const Sample *sample, size_t above) {
    const Shape *shapes = sample->shapes;
    int width = above < sample->count ? 0 : INT_MAX, best = INT_MIN;
    for (size_t i = above; i < sample->count; i++)
        width = MAX(width, shapes[i].cells);
    Layout layout = {.separator = sample->separator};
    bool numbers_seen = false;
    for (size_t i = 0; i < above; i++) {
        const Shape *shape = &shapes[i];
        int named = MIN(shape->extent, width) - (shape->extent - shape->filled) - shape->numbers;
        int merit = 2 * named - (shape->extent > width);
        bool set_apart = i && shape->line > shapes[i - 1].line + 1 && above < sample->count;
        if (shape->filled > shape->numbers && merit + set_apart > best) {
            best = merit;
            layout.header_line = shape->line;
            layout.skips_numbers = numbers_seen;
        }
        numbers_seen |= shape->numbers > 0;
    }
    return layout;
}

/* Export details with several numbers, such as "Rate,50,Range,8", look like data. They are passed
 * over if no line above them is wide enough for a header, and a line of names follows. */
static size_t find_data(const Sample *sample) {
    const Shape *shapes = sample->shapes;
    size_t first = 0;
    int widest = 0;
    for (; first < sample->count && !is_data(&shapes[first]); first++)
        widest = MAX(widest, shapes[first].cells);
    for (size_t i = first + 1; i < sample->count && !shapes[i - 1].starts_with_number; i++)
        if (is_data(&shapes[i]) && !shapes[i - 1].numbers && shapes[i].extent > widest &&
            shapes[i - 1].cells >= shapes[i].extent)
            return i;
    return first;
}

Layout layout_detect(Span text, char known) {
    text.end = text.begin + MIN(span_size(text), SAMPLE_SIZE);
    Sample best, other;
    take_sample(text, known ? known : ',', &best);
    /* Ties go to these: commas also turn up in numbers and titles. */
    for (const char *separator = ";\t"; *separator && !known; separator++) {
        if (!memchr(text.begin, *separator, span_size(text)))
            continue;
        take_sample(text, *separator, &other);
        size_t records = best.bad_quotes ? other.count : MIN(best.count, other.count);
        double merit = separator_merit(&other, records);
        if (merit > 0 && merit >= separator_merit(&best, records))
            best = other;
    }
    return find_header(&best, find_data(&best));
}
