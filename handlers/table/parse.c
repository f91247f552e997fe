#include "handlers/table/parse.h"

#include "handlers/table/batch.h"
#include "handlers/table/layout.h"
#include "handlers/table/text.h"
#include "handlers/table/units.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    LEAST_FORMAT_ROWS = 8, /* that show how a column's numbers are written */
    MOST_FORMAT_ROWS = 50
};

typedef struct {
    Call *call;
    Arena *arena;
    Arena scratch; /* for the batch */
    Table *table;
    Batch batch;        /* the last rows, whose cells are still to be read */
    size_t capacity;    /* in rows */
    size_t named_count; /* columns up to the last with a name */
    size_t short_rows;
    unsigned first_short_line;
} Parser;

static void *allocate(Parser *parser, size_t size) {
    char *memory = arena_alloc(parser->arena, size);
    if (!memory)
        call_out_of_memory(parser->call);
    return memory;
}

static const char *keep_text(Parser *parser, Span cell) {
    char *text = allocate(parser, span_size(cell) + 1);
    if (text)
        *(char *)mempcpy(text, cell.begin, span_size(cell)) = '\0';
    return text;
}

static bool refuse_without_rows(Call *call, Span text) {
    Span content = cell_trim(text);
    if (!span_size(content))
        return call_fail(call, STATUS_INVALID,
                         "the table is empty: expected a header line and rows below it");
    if (text_count_lines(text) == 1)
        return call_fail(call, STATUS_INVALID,
                         "the table is a single line, with no rows below a header. curl -d "
                         "removes line ends: send the file with --data-binary @FILE");
    return call_fail(call, STATUS_INVALID, "the table has no rows below its header");
}

static bool read_name(Parser *parser, Span name, size_t column) {
    /* NumPy writes its header as a comment. */
    if (column == 0 && span_size(name) > 2 && memcmp(name.begin, "# ", 2) == 0)
        name = cell_trim((Span){name.begin + 2, name.end});
    if (span_size(name) > TABLE_MAX_NAME)
        return call_fail(parser->call, STATUS_INVALID,
                         "line %u: the name of column %zu is longer than %d bytes; cells must be "
                         "separated by commas, semicolons or tabs",
                         parser->table->header_line, column + 1, TABLE_MAX_NAME);
    const char *text = keep_text(parser, name);
    if (!text)
        return false;
    parser->table->columns[column] = (Column){.name = text};
    if (*text)
        parser->named_count = column + 1;
    return true;
}

static bool read_header(Parser *parser, Record header, size_t lines_below) {
    Table *table = parser->table;
    size_t count = 0;
    for (Cells cells = record_cells(header, table->separator); cells.at; cells_next(&cells))
        if (++count > TABLE_MAX_COLUMNS)
            return call_fail(parser->call, STATUS_TOO_LARGE, "line %u has more than %d columns",
                             table->header_line, TABLE_MAX_COLUMNS);
    parser->capacity = MIN(MIN(lines_below, TABLE_MAX_ROWS), TABLE_MAX_CELLS / MAX(count, 1));
    /* A spare row takes a line that may turn out blank. An odd number of cache lines between the
     * columns keeps them out of each other's cache sets. */
    size_t stride = (parser->capacity / 8 + 1) * 8 | 8;
    table->columns = allocate(parser, count * sizeof *table->columns);
    table->records = allocate(parser, stride * sizeof *table->records);
    double *values = allocate(parser, count * stride * sizeof *values);
    if (!table->columns || !table->records || !values)
        return false;
    if (!batch_open(&parser->batch, count, &parser->scratch))
        return call_out_of_memory(parser->call);
    Cells cells = record_cells(header, table->separator);
    for (size_t i = 0; i < count; i++) {
        if (!read_name(parser, cells_next(&cells), i))
            return false;
        table->columns[i].values = values + i * stride;
    }
    table->column_count = count;
    return true;
}

static bool rest_is_blank(Cells *cells) {
    while (cells->at)
        if (span_size(cells_next(cells)))
            return false;
    return true;
}

/* Most rows start with a number, which settles it at once. */
static bool is_blank(const Record *record, char separator) {
    if (record->size && (is_digit(*record->text) | (*record->text == '-')))
        return false;
    Cells cells = record_cells(*record, separator);
    return rest_is_blank(&cells);
}

static bool refuse_long_row(Parser *parser, Record record) {
    const Table *table = parser->table;
    return call_fail(
        parser->call, STATUS_INVALID,
        "line %u has more cells than the %zu of the header on line %u; %s", (unsigned)record.line,
        table->column_count, table->header_line,
        table->separator == ','
            ? "put quotes around a text or a number that holds a comma"
            : "name every column, and put quotes around a text that holds a separator");
}

static void read_batch(Parser *parser) {
    Table *table = parser->table;
    size_t first = table->row_count - parser->batch.rows;
    for (size_t i = 0; i < table->column_count; i++) {
        Column *column = &table->columns[i];
        column->non_numbers +=
            batch_read(&parser->batch, i, column->values + first, &column->marks);
    }
    parser->batch.rows = 0;
}

/* Moves one of the text's last records to where a batch may read past it. */
static bool pad_record(Parser *parser, Record *record) {
    char *copy = allocate(parser, record->size + BATCH_REACH);
    if (!copy)
        return false;
    memset(mempcpy(copy, record->text, record->size), 0, BATCH_REACH);
    record->text = copy;
    return true;
}

static bool read_row(Parser *parser, Record record, Span following) {
    Table *table = parser->table;
    if (span_size(following) < BATCH_REACH && !pad_record(parser, &record))
        return false;
    table->records[table->row_count++] = record;
    Cells cells = record_cells(record, table->separator);
    size_t taken = batch_add(&parser->batch, &cells);
    if (taken < parser->named_count && !parser->short_rows++)
        parser->first_short_line = record.line;
    if (parser->batch.rows == BATCH_ROWS)
        read_batch(parser);
    return rest_is_blank(&cells) || refuse_long_row(parser, record);
}

static bool read_records(Parser *parser, RecordReader *reader) {
    Table *table = parser->table;
    Record record = {0};
    while (record_read(reader, &record)) {
        if (record.line < table->header_line || is_blank(&record, table->separator))
            continue;
        if (!table->columns) {
            if (!read_header(parser, record, text_count_lines(reader->rest)))
                return false;
        } else if (table->row_count == parser->capacity) {
            return call_fail(parser->call, STATUS_TOO_LARGE,
                             "line %u is past the limit of %d rows or %d cells in a table",
                             (unsigned)record.line, TABLE_MAX_ROWS, TABLE_MAX_CELLS);
        } else if (!read_row(parser, record, reader->rest)) {
            return false;
        }
    }
    if (reader->bad_quotes)
        return call_fail(parser->call, STATUS_UNREADABLE,
                         "line %u opens a quote that is not closed; inside a quoted cell, write a "
                         "quote twice",
                         (unsigned)record.line);
    return !reader->out_of_memory || call_out_of_memory(parser->call);
}

static void finish(Parser *parser, Layout layout) {
    Table *table = parser->table;
    /* Separators at the end of each line make no column. */
    while (table->column_count > parser->named_count &&
           table->columns[table->column_count - 1].non_numbers == table->row_count)
        table->column_count--;
    for (size_t i = 0; i < table->column_count; i++)
        table->marks |= table->columns[i].marks;
    if (layout.skips_numbers)
        call_warn(parser->call, "the header is line %u; the lines above it are not read",
                  table->header_line);
    if (parser->short_rows)
        call_warn(parser->call,
                  "rows with fewer cells than the header (%zu, the first on line %u) count as "
                  "ending in empty cells",
                  parser->short_rows, parser->first_short_line);
}

/* The first row holds units if it has no number, and has a word where numbers follow. */
static bool starts_with_units(const Table *table) {
    Cells cells = record_cells(table->records[0], table->separator);
    bool found = false;
    for (size_t i = 0; i < table->column_count; i++) {
        Span cell = cells_next(&cells);
        bool counts = span_size(cell) && is_digit(*cell.begin) &&
                      (span_size(cell) < 3 || memcmp(cell.begin, "1/", 2) != 0);
        if (counts || !isnan(table->columns[i].values[0]))
            return false;
        found |= !cell_is_missing(cell) && 2 * table_number_count(table, i) >= table->row_count;
    }
    return found;
}

static bool take_units(Parser *parser) {
    Table *table = parser->table;
    if (!starts_with_units(table))
        return true;
    Cells cells = record_cells(table->records[0], table->separator);
    bool known = false;
    for (Column *column = table->columns; column < table->columns + table->column_count; column++) {
        Span cell = cells_next(&cells);
        column->unit = cell_is_missing(cell) ? NULL : keep_text(parser, cell);
        column->values++;
        column->non_numbers--;
        known |= unit_named(cell).quantity != QUANTITY_UNKNOWN;
    }
    if (!known)
        call_warn(parser->call, "line %zu has no number, and is taken as a row of units",
                  table_line(table, 0));
    table->records++;
    table->row_count--;
    return call_ok(parser->call);
}

static size_t count_decimals(Span number) {
    const char *at = number.end;
    while (at > number.begin && is_digit(at[-1]))
        at--;
    return at > number.begin && (at[-1] == '.' || at[-1] == ',') ? (size_t)(number.end - at) : 0;
}

/* True if the last number has fewer decimals than all those above it. A trailing zero among them
 * shows that the writer keeps a fixed number of decimals. */
static bool lacks_decimals(const Table *table, size_t column) {
    const size_t last = table->row_count - 1;
    const size_t usual = count_decimals(table_cell(table, last - 1, column));
    bool padded = false;
    for (size_t row = last - MIN(last, MOST_FORMAT_ROWS); row < last; row++) {
        Span cell = table_cell(table, row, column);
        if (!usual || count_decimals(cell) != usual)
            return false;
        padded |= cell.end[-1] == '0';
    }
    return padded && last >= LEAST_FORMAT_ROWS &&
           count_decimals(table_cell(table, last, column)) < usual;
}

/* True if the last line looks truncated: it has fewer cells than the one above, or it has no line
 * end and its last cell looks like the start of a number or of the text above it. */
static bool ends_midway(const Table *table, bool unended) {
    if (table->row_count < 3)
        return false;
    Cells above = record_cells(table->records[table->row_count - 2], table->separator);
    Cells last = record_cells(table->records[table->row_count - 1], table->separator);
    Span whole = {0}, cut = {0};
    size_t count = 0;
    for (; above.at && last.at; count++) {
        whole = cells_next(&above);
        cut = cells_next(&last);
    }
    if (!rest_is_blank(&above))
        return true;
    if (!unended || !count || count > table->column_count)
        return false;
    const double *values = table->columns[count - 1].values + table->row_count - 2;
    if (!isnan(values[0]) || !isnan(values[1]))
        return isnan(values[1]) || lacks_decimals(table, count - 1);
    return span_size(cut) < span_size(whole) && memcmp(cut.begin, whole.begin, span_size(cut)) == 0;
}

bool table_parse(Call *call, Arena *arena, Span text, char separator, Table *table) {
    Span content = cell_trim(text);
    if (!memchr(content.begin, '\n', span_size(content)) &&
        !memchr(content.begin, '\r', span_size(content)))
        return refuse_without_rows(call, text);
    Layout layout = layout_detect(text, separator);
    *table = (Table){.separator = layout.separator, .header_line = layout.header_line};
    Parser parser = {.call = call, .arena = arena, .scratch.limit = arena->limit, .table = table};
    RecordReader reader;
    record_reader_open(&reader, text, layout.separator, arena);
    bool read = read_records(&parser, &reader);
    record_reader_close(&reader);
    if (read)
        read_batch(&parser);
    arena_free(&parser.scratch);
    if (!read)
        return false;
    if (!layout.header_line)
        return call_fail(call, STATUS_INVALID,
                         "the table has no header: put a line of column names above the numbers");
    if (!table->row_count)
        return refuse_without_rows(call, text);
    finish(&parser, layout);
    table->ends_midway = ends_midway(table, content.end == text.end);
    return take_units(&parser);
}
