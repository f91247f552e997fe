#include "handlers/table/xlsx.h"

#include "handlers/table/table.h"

#include <expat.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>
#include <time.h>

enum {
    MAX_SHEET_ROWS = 1 << 20,
    MAX_FORMATS = 1 << 12, /* number formats are numbered from 0, the workbook's own from 164 */
    MAX_DEPTH = 100,
    DAYS_FROM_1900 = 25569, /* to 1970 */
    DAYS_FROM_1904 = 24107,
    STEPS_A_SECOND = 10000 /* a serial date of 15 digits resolves no finer */
};

static const char workbook_path[] = "xl/workbook.xml";

typedef struct Workbook Workbook;

/* What one part of the workbook does with its elements, which come without their prefixes. */
typedef struct {
    void (*start)(Workbook *book, const char *element, const char **attributes);
    void (*end)(Workbook *book, const char *element);
} Part;

struct Workbook {
    Call *call;
    XML_Parser parser;
    Part part;
    size_t depth;
    bool collects, in_phonetics, in_cell_styles;
    Buffer content; /* the text of the open cell or shared string */

    const char *wanted;
    size_t sheet_count;
    Buffer sheet_names;
    const char *sheet_id, *numbered_id;
    const char *sheet_path, *strings_path, *styles_path;
    double days_to_1970;

    Buffer strings, string_starts;    /* each ends with a NUL; their offsets, as size_t */
    bool format_is_date[MAX_FORMATS]; /* by number format */
    Buffer style_is_date;             /* a byte for each cell style */

    Buffer rows;
    size_t row, column;           /* of the open cell, from 1 */
    size_t lines, cells, width;   /* lines begun; cells in the last; cells in the longest */
    bool is_shared, is_date_cell; /* the open cell */
};

static bool is(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static const char *local_name(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (is(local_name(attributes[0]), name))
            return attributes[1];
    return "";
}

static size_t whole_number(const char *text) {
    return strtoul(text, NULL, 10);
}

static void refuse(Workbook *book, const char *cause) {
    call_fail(book->call, STATUS_UNREADABLE,
              "the .xlsx workbook is damaged (%s); save it again, or as CSV", cause);
}

static void start_in_workbook(Workbook *book, const char *element, const char **attributes) {
    const char *from_1904 = attribute(attributes, "date1904");
    if (is(element, "workbookPr") && (is(from_1904, "1") || is(from_1904, "true")))
        book->days_to_1970 = DAYS_FROM_1904;
    if (!is(element, "sheet"))
        return;
    const char *name = attribute(attributes, "name"), *id = attribute(attributes, "id");
    char number[24];
    snprintf(number, sizeof number, "%zu", ++book->sheet_count);
    if (book->sheet_names.size < 400)
        buffer_printf(&book->sheet_names, "%s'%.60s'", book->sheet_count > 1 ? ", " : "", name);
    if (book->wanted && is(book->wanted, number))
        book->numbered_id = call_copy(book->call, id, strlen(id) + 1);
    if (!book->sheet_id && (book->wanted ? table_names_match(book->wanted, name)
                                         : !strcasestr(attribute(attributes, "state"), "hidden")))
        book->sheet_id = call_copy(book->call, id, strlen(id) + 1);
}

static void start_in_relations(Workbook *book, const char *element, const char **attributes) {
    const char *type = attribute(attributes, "Type"), *target = attribute(attributes, "Target");
    const char **path = is(attribute(attributes, "Id"), book->sheet_id)      ? &book->sheet_path
                        : archive_path_has_extension(type, "/sharedStrings") ? &book->strings_path
                        : archive_path_has_extension(type, "/styles")        ? &book->styles_path
                                                                             : NULL;
    if (is(element, "Relationship") && path)
        *path = archive_resolve(book->call, *target == '/' ? "" : workbook_path, target);
}

/* Whether a format code shows days, hours or seconds, outside its quoted text and its colours. */
static bool shows_date(const char *code) {
    for (; *code; code++) {
        if (strchr("dDyYhHsS", *code))
            return true;
        const char *last = *code == '"'            ? strchr(code + 1, '"')
                           : *code == '['          ? strchr(code, ']')
                           : strchr("\\_*", *code) ? code + 1
                                                   : code;
        if (!last || !*last)
            break;
        code = last;
    }
    return false;
}

static void start_in_styles(Workbook *book, const char *element, const char **attributes) {
    size_t format = MIN(whole_number(attribute(attributes, "numFmtId")), MAX_FORMATS - 1);
    bool built_in = (format >= 14 && format <= 22) || (format >= 45 && format <= 47);
    book->in_cell_styles |= is(element, "cellXfs");
    if (is(element, "numFmt") && format < MAX_FORMATS - 1)
        book->format_is_date[format] = shows_date(attribute(attributes, "formatCode"));
    if (is(element, "xf") && book->in_cell_styles)
        buffer_append(&book->style_is_date,
                      &(char){built_in || book->format_is_date[format] ? 1 : 0}, 1);
}

static void end_in_styles(Workbook *book, const char *element) {
    book->in_cell_styles &= !is(element, "cellXfs");
}

static void start_in_text(Workbook *book, const char *element, const char **attributes) {
    (void)attributes;
    book->in_phonetics |= is(element, "rPh");
    book->collects = (is(element, "t") || is(element, "v")) && !book->in_phonetics;
}

static void end_in_strings(Workbook *book, const char *element) {
    book->in_phonetics &= !is(element, "rPh");
    if (!is(element, "si"))
        return;
    buffer_append(&book->string_starts, &book->strings.size, sizeof(size_t));
    buffer_append(&book->strings, buffer_text(&book->content), book->content.size + 1);
    book->content.size = 0;
}

static void start_in_sheet(Workbook *book, const char *element, const char **attributes) {
    start_in_text(book, element, attributes);
    const char *place = attribute(attributes, "r");
    if (is(element, "row")) {
        book->row = *place ? whole_number(place) : book->row + 1;
        book->column = 0;
    } else if (is(element, "c")) {
        book->column = *place ? 0 : book->column + 1;
        for (; *place >= 'A' && *place <= 'Z' && book->column <= TABLE_MAX_COLUMNS; place++)
            book->column = 26 * book->column + (size_t)(*place - 'A' + 1);
        const char *type = attribute(attributes, "t");
        size_t style = whole_number(attribute(attributes, "s"));
        book->is_shared = is(type, "s");
        book->is_date_cell = (!*type || is(type, "n")) && style < book->style_is_date.size &&
                             book->style_is_date.data[style];
        book->content.size = 0;
    }
}

static void repeat(Buffer *out, char letter, size_t count) {
    char *end = buffer_reserve(out, count);
    if (end)
        buffer_end_at(out, (char *)memset(end, letter, count) + count);
}

/* A serial date counts days; one under a day is a time of day. */
static const char *format_date(const Workbook *book, const char *serial, char *text, size_t size) {
    double days;
    if (!cell_number(span_of_text(serial), &days, &(unsigned){0}) || days < 0 || days > 1e6)
        return serial;
    long long steps = llround(days * 86400 * STEPS_A_SECOND);
    time_t seconds = (time_t)(steps / STEPS_A_SECOND) - (time_t)book->days_to_1970 * 86400;
    struct tm parts;
    size_t length = strftime(text, size, days < 1 ? "%T" : "%FT%T", gmtime_r(&seconds, &parts));
    snprintf(text + length, size - length, ".%04lld", steps % STEPS_A_SECOND);
    return text;
}

static void write_cell(Workbook *book, const char *text) {
    Buffer *out = &book->rows;
    if (book->row > book->lines) {
        repeat(out, '\n', book->row - MAX(book->lines, 1));
        book->lines = book->row;
        book->cells = 0;
    }
    repeat(out, '\t', book->column - MAX(book->cells, 1));
    book->cells = book->column;
    book->width = MAX(book->width, book->column);
    size_t quotes = strchr(text, '"') != NULL;
    repeat(out, '"', quotes);
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\"\t\r\n");
        buffer_append(out, text, length);
        if (text[length])
            buffer_append_text(out, text[length] == '"' ? "\"\"" : " ");
    }
    repeat(out, '"', quotes);
}

static void check_size(Workbook *book, const Buffer *text) {
    if (text->failed)
        call_out_of_memory(book->call);
    if (text->size > TABLE_TEXT_LIMIT || book->width > TABLE_MAX_COLUMNS)
        call_fail(book->call, STATUS_TOO_LARGE, "a sheet may hold %d columns and %zu MiB of text",
                  TABLE_MAX_COLUMNS, TABLE_TEXT_LIMIT / MIB);
}

static void end_in_sheet(Workbook *book, const char *element) {
    book->in_phonetics &= !is(element, "rPh");
    if (!is(element, "c") || !book->content.size)
        return;
    const char *text = book->content.data;
    char date[48];
    size_t index = book->is_shared ? whole_number(text) : 0;
    if (book->is_shared && index >= book->string_starts.size / sizeof(size_t))
        refuse(book, "a cell's text is missing");
    if (!book->row || !book->column || book->row > MAX_SHEET_ROWS || book->row < book->lines ||
        (book->row == book->lines && book->column <= book->cells))
        refuse(book, "its cells are out of order");
    if (!call_ok(book->call))
        return;
    if (book->is_shared)
        text = book->strings.data + ((const size_t *)book->string_starts.data)[index];
    else if (book->is_date_cell)
        text = format_date(book, text, date, sizeof date);
    write_cell(book, text);
    check_size(book, &book->rows);
}

static void on_start(void *context, const char *element, const char **attributes) {
    Workbook *book = context;
    if (++book->depth > MAX_DEPTH)
        refuse(book, "its elements nest too deeply");
    if (call_ok(book->call))
        book->part.start(book, local_name(element), attributes);
    else
        XML_StopParser(book->parser, false);
}

static void on_end(void *context, const char *element) {
    Workbook *book = context;
    book->depth--;
    book->collects = false;
    if (book->part.end && call_ok(book->call))
        book->part.end(book, local_name(element));
}

static void on_text(void *context, const char *text, int size) {
    Workbook *book = context;
    if (book->collects)
        buffer_append(&book->content, text, (size_t)size);
}

/* Refuses a DOCTYPE. No workbook has one, and without one there are no entities to expand. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int subset) {
    (void)name, (void)system, (void)public, (void)subset;
    refuse(context, "it has a DOCTYPE");
    XML_StopParser(((Workbook *)context)->parser, false);
}

static void read_part(Workbook *book, const Archive *archive, const char *path, Part part) {
    const ArchiveFile *file = path ? archive_find(archive, path) : NULL;
    if (!file)
        refuse(book, "a part is missing");
    if (!file || !call_ok(book->call))
        return;
    if (!(book->parser = XML_ParserCreate(NULL))) {
        call_out_of_memory(book->call);
        return;
    }
    book->part = part;
    XML_SetUserData(book->parser, book);
    XML_SetElementHandler(book->parser, on_start, on_end);
    XML_SetCharacterDataHandler(book->parser, on_text);
    XML_SetStartDoctypeDeclHandler(book->parser, on_doctype);
    /* In pieces, since expat copies what it is given. */
    for (size_t at = 0; at < file->size && call_ok(book->call); at += 4 * MIB)
        if (XML_Parse(book->parser, file->data + at, (int)MIN(file->size - at, 4 * MIB),
                      file->size - at <= 4 * MIB) != XML_STATUS_OK)
            refuse(book, XML_ErrorString(XML_GetErrorCode(book->parser)));
    XML_ParserFree(book->parser);
    if (book->content.failed || book->strings.failed || book->string_starts.failed ||
        book->style_is_date.failed)
        call_out_of_memory(book->call);
}

/* A sheet leaves out empty cells; in the text, each row that has any cell has them all. */
static void pad_rows(Workbook *book, Arena *arena, Span *text) {
    Buffer padded = {0};
    for (const char *line = buffer_text(&book->rows); *line && call_ok(book->call);) {
        const char *end = strchrnul(line, '\n');
        size_t cells = 1;
        for (const char *at = line; at < end; at++)
            cells += *at == '\t';
        buffer_append(&padded, line, (size_t)(end - line));
        repeat(&padded, '\t', end > line ? book->width - cells : 0);
        repeat(&padded, '\n', 1);
        check_size(book, &padded);
        line = end + (*end != '\0');
    }
    char *copy = call_ok(book->call) ? arena_alloc(arena, padded.size + 1) : NULL;
    if (copy)
        *text = (Span){copy, mempcpy(copy, buffer_text(&padded), padded.size)};
    else
        call_out_of_memory(book->call);
    buffer_free(&padded);
}

bool xlsx_is_workbook(const Archive *archive) {
    return archive_find(archive, workbook_path) != NULL;
}

bool xlsx_read_sheet(Call *call, const Archive *archive, const char *sheet, Arena *arena,
                     Span *text) {
    Workbook book = {.call = call, .wanted = sheet, .days_to_1970 = DAYS_FROM_1900};
    read_part(&book, archive, workbook_path, (Part){start_in_workbook, NULL});
    book.sheet_id = book.sheet_id ? book.sheet_id : book.numbered_id;
    if (!book.sheet_id)
        field_fail(field_at(&call->root, "sheet"), "must name a sheet of the workbook: %s",
                   buffer_text(&book.sheet_names));
    else if (!sheet && book.sheet_count > 1)
        call_warn(call, "of the sheets %s, only the first visible is read; name another in sheet",
                  buffer_text(&book.sheet_names));
    read_part(&book, archive, "xl/_rels/workbook.xml.rels", (Part){start_in_relations, NULL});
    if (book.styles_path)
        read_part(&book, archive, book.styles_path, (Part){start_in_styles, end_in_styles});
    if (book.strings_path)
        read_part(&book, archive, book.strings_path, (Part){start_in_text, end_in_strings});
    read_part(&book, archive, book.sheet_path, (Part){start_in_sheet, end_in_sheet});
    pad_rows(&book, arena, text);
    Buffer *buffers[] = {&book.content,       &book.sheet_names,   &book.strings,
                         &book.string_starts, &book.style_is_date, &book.rows};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    return call_ok(call);
}
