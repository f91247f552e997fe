/* The JSON is our own: compact and well formed. So this walks its text and copies each number as
 * it stands, which is several times quicker than parsing and printing it again. */
#include "handlers/csv_reply.h"

#include "base/number.h"

#include <stdlib.h>

enum {
    MAX_COLUMNS = 4096
};

typedef struct {
    const char *begin, *end;
} Span;

typedef struct {
    char *name;
    size_t name_size;
    Span cell; /* in the row at hand; empty if it has none */
    bool has_values, hidden;
} Column;

typedef struct {
    Column columns[MAX_COLUMNS];
    size_t count, expected; /* rows mostly repeat the order of the one before */
    Buffer path;
    bool failed;
} Sheet;

static const char *skip_string(const char *at) {
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

static const char *skip_value(const char *at) {
    for (int depth = 0;;) {
        if (*at == '"') {
            at = skip_string(at);
        } else if (*at == '{' || *at == '[') {
            depth++, at++;
        } else if (*at == '}' || *at == ']' || *at == ',') {
            if (depth == 0)
                return at;
            depth -= *at++ != ',';
        } else {
            at++;
        }
    }
}

/* Steps from a container's opening bracket, or from the end of an item, to the next item. */
static bool next_item(const char **at) {
    if (**at == '}' || **at == ']')
        return false;
    ++*at;
    return **at != '}' && **at != ']';
}

/* Reads `"key":` and returns the key without its quotes. */
static Span take_key(const char **at) {
    Span key = {*at + 1, skip_string(*at) - 1};
    *at = key.end + 2;
    return key;
}

static Column *column_named(Sheet *sheet, const char *name, size_t size) {
    for (size_t tried = 0, i = sheet->expected; tried < sheet->count; tried++, i++) {
        i = i < sheet->count ? i : 0;
        Column *column = &sheet->columns[i];
        if (column->name_size == size && memcmp(column->name, name, size) == 0) {
            sheet->expected = i + 1;
            return column;
        }
    }
    char *copy = sheet->count < MAX_COLUMNS ? strndup(name, size) : NULL;
    if (!copy) {
        sheet->failed = true;
        return NULL;
    }
    sheet->columns[sheet->count] = (Column){.name = copy, .name_size = size};
    return &sheet->columns[sheet->count++];
}

/* Files each scalar of a value under the column of its path, and returns the value's end. */
static const char *gather(Sheet *sheet, const char *at) {
    Buffer *path = &sheet->path;
    if (*at != '{' && *at != '[') {
        Span cell = {at, skip_value(at)};
        Column *column = column_named(sheet, buffer_text(path), path->size);
        if (column) {
            column->cell = cell;
            column->has_values |= *at != 'n';
        }
        return cell.end;
    }
    bool is_object = *at == '{';
    size_t stem = path->size;
    for (long long index = 0; next_item(&at); index++) {
        char digits[NUMBER_TEXT_MAX];
        Span step =
            is_object ? take_key(&at) : (Span){digits, number_format_integer(digits, index)};
        buffer_append(path, ".", stem > 0);
        buffer_append(path, step.begin, (size_t)(step.end - step.begin));
        at = gather(sheet, at);
        path->size = stem;
    }
    return at + 1;
}

/* `text` is the inside of a JSON string. */
static void put_text(Buffer *csv, Span text) {
    Buffer plain = {0};
    for (const char *at = text.begin; at < text.end; at++) {
        if (*at == '\\' && *++at == 'u') {
            char code = (char)strtol((char[]){at[3], at[4], '\0'}, NULL, 16);
            buffer_append(&plain, at[1] == '0' ? &code : "\xEF\xBF\xBD", at[1] == '0' ? 1 : 3);
            at += 4;
        } else {
            buffer_append(&plain, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        }
    }
    const char *chars = buffer_text(&plain);
    char first = chars[strspn(chars, " \n")];
    bool formula = first && strchr("=+-@\t\r", first);
    bool quoted = strpbrk(chars, "\",;\t\r\n");
    buffer_append(csv, "\"", quoted);
    buffer_append(csv, "'", formula);
    buffer_append(csv, chars, plain.size);
    buffer_append(csv, "\"", quoted);
    csv->failed |= plain.failed;
    buffer_free(&plain);
}

static void put_row(Sheet *sheet, Buffer *csv) {
    for (size_t i = 0, shown = 0; i < sheet->count; i++) {
        if (sheet->columns[i].hidden)
            continue;
        Span cell = sheet->columns[i].cell;
        sheet->columns[i].cell = (Span){0};
        buffer_append(csv, ",", shown++ > 0);
        if (cell.begin && *cell.begin == '"')
            put_text(csv, (Span){cell.begin + 1, cell.end - 1});
        else if (cell.begin && *cell.begin != 'n')
            buffer_append(csv, cell.begin, (size_t)(cell.end - cell.begin));
    }
    buffer_append(csv, "\r\n", 2);
}

/* A member that is null in some rows and nested in the rest needs no column beside its parts. */
static bool only_stands_for_parts(const Sheet *sheet, const Column *column) {
    for (size_t i = 0; !column->has_values && i < sheet->count; i++) {
        const char *name = sheet->columns[i].name;
        if (strncmp(name, column->name, column->name_size) == 0 && name[column->name_size] == '.')
            return true;
    }
    return false;
}

static void put_header(Sheet *sheet, const char *given_names, Buffer *csv) {
    for (size_t i = 0, shown = 0; i < sheet->count; i++) {
        Column *column = &sheet->columns[i];
        column->hidden = only_stands_for_parts(sheet, column);
        if (column->hidden)
            continue;
        Span name = {column->name, column->name + column->name_size};
        if (*given_names) {
            name = (Span){given_names + 1, strchrnul(given_names + 1, ' ')};
            given_names = name.end;
        }
        column->cell = (Span){0};
        buffer_append(csv, ",", shown++ > 0);
        put_text(csv, name);
    }
    buffer_append(csv, "\r\n", sheet->count ? 2 : 0);
}

static void convert_rows(Sheet *sheet, const char *rows, const char *given_names, Buffer *csv) {
    for (const char *at = rows; !sheet->failed && next_item(&at);)
        at = gather(sheet, at);
    put_header(sheet, given_names, csv);
    for (const char *at = rows; !sheet->failed && next_item(&at);) {
        at = gather(sheet, at);
        put_row(sheet, csv);
    }
}

static void convert_columns(Sheet *sheet, const char *object, Buffer *csv) {
    const char *cursors[MAX_COLUMNS];
    size_t count = 0;
    for (const char *at = object; next_item(&at); at = skip_value(at)) {
        Span key = take_key(&at);
        if (*at == '[' && column_named(sheet, key.begin, (size_t)(key.end - key.begin)) &&
            count < sheet->count)
            cursors[count++] = at;
    }
    put_header(sheet, "", csv);
    for (bool any = true; any;) {
        any = false;
        for (size_t i = 0; i < count; i++) {
            if (next_item(&cursors[i])) {
                sheet->columns[i].cell = (Span){cursors[i], skip_value(cursors[i])};
                cursors[i] = sheet->columns[i].cell.end;
                any = true;
            }
        }
        if (any)
            put_row(sheet, csv);
    }
}

static const char *find_member(const char *object, const char *name, size_t size) {
    for (const char *at = object; next_item(&at); at = skip_value(at)) {
        Span key = take_key(&at);
        if ((size_t)(key.end - key.begin) == size && memcmp(key.begin, name, size) == 0)
            return at;
    }
    return NULL;
}

bool csv_from_reply(const Buffer *json, const char *table, Buffer *csv) {
    size_t name_size = table ? strcspn(table, " ") : 0;
    const char *member = table && json->size ? find_member(json->data, table, name_size) : NULL;
    Sheet *sheet = member && (*member == '[' || *member == '{') ? malloc(sizeof *sheet) : NULL;
    if (!sheet)
        return false;
    sheet->count = sheet->expected = 0;
    sheet->path = (Buffer){0};
    sheet->failed = false;
    if (*member == '[')
        convert_rows(sheet, member, table + name_size, csv);
    else
        convert_columns(sheet, member, csv);
    bool converted = !sheet->failed && !sheet->path.failed && !csv->failed;
    if (!converted)
        buffer_free(csv);
    for (size_t i = 0; i < sheet->count; i++)
        free(sheet->columns[i].name);
    buffer_free(&sheet->path);
    free(sheet);
    return converted;
}
