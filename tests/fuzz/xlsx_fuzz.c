/* An input is the XML parts of a workbook, with a NUL between each and the next. */
#include "tests/fuzz/harness.h"

#include "handlers/table/parse.h"
#include "handlers/table/xlsx.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ArchiveFile files[] = {{.path = "xl/workbook.xml"},
                           {.path = "xl/_rels/workbook.xml.rels"},
                           {.path = "xl/styles.xml"},
                           {.path = "xl/strings.xml"},
                           {.path = "xl/sheet.xml"}};
    Buffer body = harness_copy(data, size);
    Archive archive = {files, 0};
    for (size_t at = 0; at < size && archive.count < COUNT_OF(files); archive.count++) {
        ArchiveFile *file = &files[archive.count];
        file->data = body.data + at;
        file->size = strlen(file->data);
        at += file->size + 1;
    }
    Call call;
    Span text;
    Table table;
    if (harness_open(&call, "{}", 2) &&
        xlsx_read_sheet(&call, &archive, NULL, &call.arena, &text) &&
        table_parse(&call, &call.arena, text, '\t', &table))
        table_times(&call, &table, 0);
    call_close(&call);
    buffer_free(&body);
    return 0;
}
