/* From a body in any format to a table. Its first bytes tell the format. */
#include "handlers/table/parse.h"

#include "handlers/table/text.h"
#include "handlers/table/xlsx.h"

#include <stdlib.h>

enum {
    TAR_MAGIC_AT = 257,
    FILE_WARNINGS = 3
};

bool call_name_file(Call *call, const char *path) {
    Problem problem = call->problem;
    call->problem.status = 0;
    return call_fail(call, problem.status, "file '%.160s': %s", path, problem.detail);
}

static bool has_magic(Span bytes, size_t at, const char *magic, size_t size) {
    return span_size(bytes) >= at + size && memcmp(bytes.begin + at, magic, size) == 0;
}

static bool is_archive(Span bytes) {
    return has_magic(bytes, 0, "PK\x03\x04", 4) || has_magic(bytes, 0, "\x1F\x8B\x08", 3) ||
           has_magic(bytes, TAR_MAGIC_AT, "ustar", 6) ||
           has_magic(bytes, TAR_MAGIC_AT, "ustar  ", 8);
}

static bool read_text(Call *call, Arena *arena, bool copy, Span bytes, Table *table) {
    if (has_magic(bytes, 0, "\xD0\xCF\x11\xE0", 4))
        return call_fail(call, STATUS_UNREADABLE,
                         "this is an .xls workbook, or one with a password; save it as .xlsx "
                         "without one, or as CSV");
    if (is_archive(bytes))
        return call_fail(call, STATUS_UNREADABLE,
                         "a workbook or archive inside an archive is not read; send it alone, or "
                         "pack plain CSV files");
    return text_decode(call, arena, copy, &bytes) && table_parse(call, arena, bytes, 0, table);
}

static bool read_file(Call *call, Arena *arena, bool copy, const ArchiveFile *file, Table *table) {
    return read_text(call, arena, copy, (Span){file->data, file->data + file->size}, table);
}

static int compare_paths(const void *a, const void *b) {
    return strverscmp(((const ArchiveFile *)a)->path, ((const ArchiveFile *)b)->path);
}

static bool is_named_as_table(const char *path) {
    return archive_path_has_extension(path, ".csv") || archive_path_has_extension(path, ".tsv");
}

/* Beside files that are named as tables, the others are notes and pictures. */
static void choose_files(Call *call, Archive *archive) {
    size_t kept = 0;
    qsort(archive->files, archive->count, sizeof *archive->files, compare_paths);
    const char *other = NULL;
    for (size_t i = 0; i < archive->count; i++)
        if (is_named_as_table(archive->files[i].path))
            archive->files[kept++] = archive->files[i];
        else if (!other)
            other = archive->files[i].path;
    if (kept && other)
        call_warn(call, "only .csv and .tsv files are read, which leaves out '%.160s' and %zu more",
                  other, archive->count - kept - 1);
    archive->count = kept ? kept : archive->count;
}

static bool read_files(Call *call, Arena *arena, bool copy, const Archive *archive, Table *table) {
    TableFile *files = arena_alloc(arena, archive->count * sizeof *files);
    Table *tables = arena_alloc(arena, archive->count * sizeof *tables);
    for (size_t i = 0; i < archive->count; i++) {
        const ArchiveFile *file = &archive->files[i];
        char *path = arena_alloc(arena, strlen(file->path) + 1);
        if (!files || !tables || !path)
            return call_out_of_memory(call);
        files[i] =
            (TableFile){memcpy(path, file->path, strlen(file->path) + 1), .table = &tables[i]};
        const size_t warnings = call->warning_count, warned_size = call->warnings.size;
        if (!read_file(call, arena, copy, file, &tables[i]))
            return call_name_file(call, path);
        /* One device's files all draw the same warning, which must not crowd out the others. */
        if (warnings >= FILE_WARNINGS && call->warnings.data) {
            call->warning_count = warnings;
            buffer_end_at(&call->warnings, call->warnings.data + warned_size);
        }
    }
    return table_stack(call, arena, files, archive->count, table);
}

bool table_read_body(Call *call, Arena *arena, bool copy, Table *table) {
    const char *body = call->request.size ? call->request.body : "";
    Span bytes = {body, body + call->request.size};
    Archive archive = {0};
    if (is_archive(bytes) && !archive_read(call, &archive))
        return false;
    const char *sheet = json_string_value(json_object_get(call->query, "sheet"));
    if (xlsx_is_workbook(&archive))
        return xlsx_read_sheet(call, &archive, sheet, arena, &bytes) &&
               table_parse(call, arena, bytes, '\t', table);
    if (sheet)
        return field_fail(field_at(&call->root, "sheet"), "applies only to an .xlsx workbook");
    if (!archive.count)
        return read_text(call, arena, copy, bytes, table);
    if (archive_find(&archive, "content.xml") || archive_find(&archive, "xl/workbook.bin"))
        return call_fail(call, STATUS_UNREADABLE,
                         "this is an .ods or .xlsb workbook; save it as .xlsx or CSV");
    choose_files(call, &archive);
    return archive.count == 1 ? read_file(call, arena, copy, archive.files, table)
                              : read_files(call, arena, copy, &archive, table);
}
