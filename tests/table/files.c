#include "tests/table/files.h"

#include <archive.h>
#include <archive_entry.h>

Call call;
static bool is_open;

int close_call(void **state) {
    (void)state;
    if (is_open)
        call_close(&call);
    is_open = false;
    return 0;
}

const Table *read_request(const char *body, size_t size, const char *content_type,
                          const char *query) {
    close_call(NULL);
    is_open = true;
    call_open(&call, &(Request){body, size, content_type, query}, BODY_CSV, &(Caller){.user = ""});
    call_fields(&call, "");
    return call_table(field_at(&call.root, "dataset"));
}

const Table *read_bytes(const char *body, size_t size, const char *content_type) {
    return read_request(body, size, content_type, "");
}

const Table *read_text(const char *text) {
    return read_bytes(text, strlen(text), "text/csv");
}

const double *numbers(const Table *table, const char *name) {
    return table_numbers(&call, table, table_require(&call, table, name), -1e300, 1e300);
}

Span zip_of(const char *const *entries) {
    static char bytes[MIB];
    size_t size = 0;
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    assert_int_equal(archive_write_open_memory(zip, bytes, sizeof bytes, &size), ARCHIVE_OK);
    for (; *entries; entries += 2) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, entries[0]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(zip, entry);
        archive_write_data(zip, entries[1], strlen(entries[1]));
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(zip), ARCHIVE_OK);
    return (Span){bytes, bytes + size};
}
