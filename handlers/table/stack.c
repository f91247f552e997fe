/* One table from the several files of an archive: their rows in turn, under all their names. */
#include "handlers/table/parse.h"

#include <math.h>
#include <sys/param.h>

static const char *const path_names[PATH_PART_COUNT] = {
    [PATH_FILE] = "file", [PATH_FOLDER] = "folder", [PATH_PARENT_FOLDER] = "parent_folder"};

size_t table_file_count(const Table *table) {
    return table->files ? table->file_count : 1;
}

size_t table_file_of(const Table *table, size_t row) {
    size_t low = 0;
    for (size_t high = table_file_count(table); high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(table->files[middle].first_row <= row ? &low : &high) = middle;
    }
    return low;
}

size_t table_file_start(const Table *table, size_t file) {
    return file == table_file_count(table) ? table->row_count
           : file                          ? table->files[file].first_row
                                           : 0;
}

const char *table_file_path(const Table *table, size_t file) {
    return table->files ? table->files[file].path : "";
}

bool table_file_has(const Table *table, size_t file, size_t column) {
    return !table->files || table->files[file].columns[column] != TABLE_NO_COLUMN;
}

static Span part_of_path(const char *path, PathPart wanted) {
    Span rest = span_of_text(path), part = rest;
    for (PathPart at = PATH_FILE; at <= wanted; at++) {
        const char *slash = memrchr(path, '/', span_size(rest));
        part = (Span){slash ? slash + 1 : path, rest.end};
        rest.end = slash ? slash : path;
    }
    const char *dot = wanted == PATH_FILE ? memrchr(part.begin, '.', span_size(part)) : NULL;
    return (Span){part.begin, dot ? dot : part.end};
}

Span stack_cell(const Table *table, size_t row, size_t column) {
    const TableFile *file = &table->files[table_file_of(table, row)];
    if (table->columns[column].path_part)
        return part_of_path(file->path, table->columns[column].path_part);
    if (file->columns[column] == TABLE_NO_COLUMN)
        return span_of_text("");
    Table one_row = {.records = &table->records[row], .separator = file->table->separator};
    return table_cell(&one_row, 0, file->columns[column]);
}

static void *allocate(Call *call, Arena *arena, size_t size) {
    void *memory = arena_alloc(arena, size);
    if (!memory)
        call_out_of_memory(call);
    return memory;
}

/* `known` maps each spelling met so far to its column, and this file's are added to it. */
static void join_names(Call *call, const TableFile *file, json_t *known, Table *table) {
    const Table *own = file->table;
    const size_t earlier = table->column_count;
    for (size_t i = 0; i < own->column_count && call_ok(call); i++) {
        const Column *column = &own->columns[i];
        if (!*column->name || json_object_get(known, column->name))
            continue;
        size_t found = 0;
        while (found < earlier && (!table_names_match(table_name(table, found), column->name) ||
                                   table_find(own, table_name(table, found)) != i))
            found++;
        if (found == earlier && table->column_count == TABLE_MAX_COLUMNS) {
            call_fail(call, STATUS_TOO_LARGE, "the files have more than %d columns between them",
                      TABLE_MAX_COLUMNS);
            return;
        }
        if (found == earlier) {
            found = table->column_count++;
            table->columns[found] = (Column){.name = column->name, .unit = column->unit};
        }
        if (json_object_set_new_nocheck(known, column->name, json_integer((json_int_t)found)))
            call_out_of_memory(call);
    }
}

static bool map_columns(Call *call, Arena *arena, const json_t *known, const Table *table,
                        TableFile *file) {
    if (!(file->columns = allocate(call, arena, table->column_count * sizeof *file->columns)))
        return false;
    for (size_t i = 0; i < table->column_count; i++)
        file->columns[i] = TABLE_NO_COLUMN;
    for (size_t i = 0; i < file->table->column_count; i++) {
        const Column *own = &file->table->columns[i];
        if (!*own->name)
            continue;
        size_t column = (size_t)json_integer_value(json_object_get(known, own->name));
        const char *unit = table->columns[column].unit;
        if (file->columns[column] != TABLE_NO_COLUMN)
            return call_fail(call, STATUS_INVALID,
                             "file '%.160s' has two columns named '%.80s'; rename one", file->path,
                             own->name);
        if (unit && own->unit && !table_names_match(unit, own->unit))
            return call_fail(call, STATUS_INVALID,
                             "file '%.160s' has '%.80s' in %.40s, but another has it in %.40s; "
                             "use one unit, or two names",
                             file->path, own->name, own->unit, unit);
        file->columns[column] = i;
    }
    return true;
}

static void copy_column(const Table *table, size_t index) {
    Column *column = &table->columns[index];
    for (size_t i = 0; i < table->file_count; i++) {
        const TableFile *file = &table->files[i];
        const size_t own = file->columns[index], end = table_file_start(table, i + 1);
        for (size_t row = file->first_row; row < end; row++) {
            column->values[row] = own == TABLE_NO_COLUMN
                                      ? NAN
                                      : file->table->columns[own].values[row - file->first_row];
            column->non_numbers += isnan(column->values[row]) != 0;
        }
    }
}

bool table_stack(Call *call, Arena *arena, TableFile *files, size_t count, Table *table) {
    size_t most = 0, cut_short = 0;
    const char *example = NULL;
    *table = (Table){.header_line = files->table->header_line, .files = files, .file_count = count};
    for (TableFile *file = files; file < files + count; file++) {
        file->first_row = table->row_count;
        table->row_count += file->table->row_count - file->table->ends_midway;
        most = MIN(most + file->table->column_count, TABLE_MAX_COLUMNS);
        if (file->table->ends_midway && !cut_short++)
            example = file->path;
    }
    if (cut_short)
        call_warn(call,
                  "last lines that are cut short are left out: in '%.160s' and %zu more files",
                  example, cut_short - 1);
    json_t *known = json_object();
    table->columns = allocate(call, arena, (most + PATH_PART_COUNT) * sizeof(Column));
    for (size_t i = 0; i < count && call_ok(call); i++)
        join_names(call, &files[i], known, table);
    for (PathPart part = PATH_FILE; part < PATH_PART_COUNT && call_ok(call); part++)
        if (table_find(table, path_names[part]) == TABLE_NO_COLUMN &&
            table->column_count < TABLE_MAX_COLUMNS)
            table->columns[table->column_count++] = (Column){path_names[part], .path_part = part};
    const size_t rows = table->row_count;
    if (rows > TABLE_MAX_ROWS || rows * table->column_count > TABLE_MAX_CELLS)
        return call_fail(call, STATUS_TOO_LARGE,
                         "the files are past the limit of %d rows or %d cells in a table",
                         TABLE_MAX_ROWS, TABLE_MAX_CELLS);
    table->records = allocate(call, arena, rows * sizeof(Record));
    for (size_t i = 0; i < count && call_ok(call); i++)
        if (map_columns(call, arena, known, table, &files[i]))
            memcpy(table->records + files[i].first_row, files[i].table->records,
                   (table_file_start(table, i + 1) - files[i].first_row) * sizeof(Record));
    for (size_t i = 0; i < table->column_count && call_ok(call); i++)
        if ((table->columns[i].values = allocate(call, arena, rows * sizeof(double))))
            copy_column(table, i);
    return call_ok(call);
}
