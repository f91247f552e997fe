/* Numbers are copied as they stand, which is several times quicker than printing them again. */
#include "handlers/requests/csv_reply.h"

#include "base/json_walker.h"
#include "base/number.h"

#include <stdlib.h>

enum {
    MAX_COLUMNS = 4096
};

typedef struct {
    char *name;
    size_t name_size;
    JsonText cell; /* in the row at hand; empty if it has none */
    bool has_values, hidden;
} Column;

typedef struct {
    Column columns[MAX_COLUMNS];
    size_t count, expected; /* rows mostly repeat the order of the one before */
    Buffer path;
    bool failed;
} Sheet;

static JsonText unquoted(JsonText text) {
    return (JsonText){text.begin + 1, text.end - 1, text.plain};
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

/* Files each scalar of a value under the column of its path. */
static void gather(Sheet *sheet, JsonWalker *walker) {
    Buffer *path = &sheet->path;
    if (!json_at_container(walker)) {
        JsonText cell = json_skip(walker);
        Column *column = column_named(sheet, buffer_text(path), path->size);
        if (column) {
            column->cell = cell;
            column->has_values |= *cell.begin != 'n';
        }
        return;
    }
    size_t stem = path->size;
    for (JsonItems items = json_enter(walker); json_next(walker, &items);) {
        char digits[NUMBER_TEXT_MAX];
        JsonText step =
            items.closing == '}'
                ? unquoted(items.key)
                : (JsonText){digits, number_format_integer(digits, (long long)items.count - 1),
                             true};
        buffer_append(path, ".", stem > 0);
        buffer_append(path, step.begin, (size_t)(step.end - step.begin));
        gather(sheet, walker);
        path->size = stem;
    }
}

/* `text` is the inside of a JSON string. */
static void put_text(Buffer *csv, JsonText text) {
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
        JsonText cell = sheet->columns[i].cell;
        sheet->columns[i].cell = (JsonText){0};
        buffer_append(csv, ",", shown++ > 0);
        if (cell.begin && *cell.begin == '"')
            put_text(csv, unquoted(cell));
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
        JsonText name = {column->name, column->name + column->name_size, false};
        if (*given_names) {
            name = (JsonText){given_names + 1, strchrnul(given_names + 1, ' '), true};
            given_names = name.end;
        }
        column->cell = (JsonText){0};
        buffer_append(csv, ",", shown++ > 0);
        put_text(csv, name);
    }
    buffer_append(csv, "\r\n", sheet->count ? 2 : 0);
}

static void convert_rows(Sheet *sheet, JsonWalker rows, const char *given_names, Buffer *csv) {
    JsonWalker survey = rows;
    for (JsonItems items = json_enter(&survey); !sheet->failed && json_next(&survey, &items);)
        gather(sheet, &survey);
    put_header(sheet, given_names, csv);
    for (JsonItems items = json_enter(&rows); !sheet->failed && json_next(&rows, &items);) {
        gather(sheet, &rows);
        put_row(sheet, csv);
    }
}

/* One list of a table that is an object of lists. Its items may be nested, as a row's members may.
 */
typedef struct {
    JsonText key;
    JsonWalker cursor;
    JsonItems items;
    bool ended;
} List;

static bool gather_next(Sheet *sheet, List *list) {
    list->ended = list->ended || !json_next(&list->cursor, &list->items);
    sheet->path.size = 0;
    buffer_append(&sheet->path, list->key.begin, (size_t)(list->key.end - list->key.begin));
    if (!list->ended)
        gather(sheet, &list->cursor);
    return !list->ended;
}

/* A list whose first item is a scalar is a single column. */
static void survey_list(Sheet *sheet, List list) {
    const Column *own =
        column_named(sheet, list.key.begin, (size_t)(list.key.end - list.key.begin));
    while (!sheet->failed && !own->has_values && gather_next(sheet, &list))
        continue;
}

static void convert_columns(Sheet *sheet, JsonWalker object, Buffer *csv) {
    Buffer found = {0};
    for (JsonItems items = json_enter(&object); json_next(&object, &items); json_skip(&object)) {
        if (json_peek(&object) != '[')
            continue;
        List list = {.key = unquoted(items.key), .cursor = object};
        list.items = json_enter(&list.cursor);
        buffer_append(&found, &list, sizeof list);
        survey_list(sheet, list);
    }
    sheet->failed |= found.failed;
    put_header(sheet, "", csv);
    for (bool any = !sheet->failed; any;) {
        any = false;
        for (size_t i = 0; i < found.size / sizeof(List); i++)
            any |= gather_next(sheet, (List *)found.data + i);
        if (any)
            put_row(sheet, csv);
    }
    buffer_free(&found);
}

bool csv_from_reply(const Buffer *json, const char *table, Buffer *csv) {
    size_t name_size = table ? strcspn(table, " ") : 0;
    JsonWalker member = {.at = buffer_text(json)};
    bool found = table && json_find_member(&member, table, name_size) && json_at_container(&member);
    Sheet *sheet = found ? malloc(sizeof *sheet) : NULL;
    if (!sheet)
        return false;
    sheet->count = sheet->expected = 0;
    sheet->path = (Buffer){0};
    sheet->failed = false;
    if (json_peek(&member) == '[')
        convert_rows(sheet, member, table + name_size, csv);
    else
        convert_columns(sheet, member, csv);
    bool converted = !sheet->failed && !sheet->path.failed;
    if (!converted)
        buffer_free(csv);
    for (size_t i = 0; i < sheet->count; i++)
        free(sheet->columns[i].name);
    buffer_free(&sheet->path);
    free(sheet);
    return converted;
}
