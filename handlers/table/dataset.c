/* Where tables come from: a request's body, or the store of datasets. */
#include "handlers/operations.h"

#include "base/budget.h"
#include "handlers/resources/resource.h"
#include "handlers/table/parse.h"

typedef struct {
    Table table;
    Arena arena;
} Dataset;

static const char banner_message[] =
    "the table has no header: its first line is a title, which leaves most columns of numbers "
    "unnamed; put a line of column names above them";

static bool has_banner(const Table *table) {
    size_t named = 0, unnamed = 0;
    for (size_t i = 0; i < table_columns(table); i++) {
        named += *table_name(table, i) != '\0';
        unnamed += !*table_name(table, i) && table_is_numeric(table, i);
    }
    return unnamed > named && (named == 1 || unnamed > 2 * named);
}

static const Table *check_header(Call *call, const Table *table) {
    if (table && has_banner(table))
        call_fail(call, STATUS_INVALID, "%s", banner_message);
    for (size_t i = 0; table && i < table->file_count && call_ok(call); i++)
        if (!check_header(call, table->files[i].table))
            call_name_file(call, table->files[i].path);
    return call_ok(call) ? table : NULL;
}

static void destroy_dataset(void *value) {
    Dataset *dataset = value;
    if (dataset)
        arena_free(&dataset->arena);
    budget_free(dataset);
}

static void *load_dataset(Call *call) {
    call_fields(call, "");
    Dataset *dataset = budget_calloc(1, sizeof *dataset);
    if (!dataset) {
        call_out_of_memory(call);
        return NULL;
    }
    dataset->arena.limit = CALL_MEMORY_LIMIT + TABLE_TEXT_LIMIT;
    if (call_ok(call) && table_read_body(call, &dataset->arena, true, &dataset->table)) {
        /* A warning only, since what was stored before must load; it is refused when used. */
        if (has_banner(&dataset->table))
            call_warn(call, "%s", banner_message);
        return dataset;
    }
    destroy_dataset(dataset);
    return NULL;
}

static void describe_dataset(const void *value, Buffer *out) {
    const Table *table = &((const Dataset *)value)->table;
    write_integer(out, "rows", (int64_t)table_rows(table));
    write_array(out, "columns");
    for (size_t i = 0; i < table_columns(table); i++)
        write_text(out, NULL, table_name(table, i));
    write_array_end(out);
    write_array(out, "numeric_columns");
    for (size_t i = 0; i < table_columns(table); i++)
        if (table_is_numeric(table, i))
            write_text(out, NULL, table_name(table, i));
    write_array_end(out);
    write_integer(out, "files", (int64_t)table_file_count(table));
    write_integer(out, "header_line", table->header_line);
}

static size_t size_dataset(const void *value) {
    return sizeof(Dataset) + ((const Dataset *)value)->arena.used;
}

const ResourceType dataset_type = {.collection = "datasets",
                                   .noun = "dataset",
                                   .bodies = BODY_CSV,
                                   .load = load_dataset,
                                   .destroy = destroy_dataset,
                                   .size = size_dataset,
                                   .describe = describe_dataset};

const Table *call_dataset(Field dataset) {
    const Dataset *stored = call_resource(dataset, &dataset_type, NULL);
    return check_header(dataset.call, stored ? &stored->table : NULL);
}

static const Table *read_body(Call *call) {
    Table *table = call_ok(call) ? call_alloc(call, 1, sizeof *table) : NULL;
    if (!table)
        return NULL;
    call->unreadable = !table_read_body(call, &call->arena, false, table);
    return call->unreadable ? NULL : table;
}

const Table *call_body_table(Call *call) {
    const Table *table = read_body(call);
    if (table && table->files)
        call_fail(call, STATUS_INVALID, "the archive holds %zu tables, and this route takes one",
                  table->file_count);
    return call_ok(call) ? table : NULL;
}

const Table *call_table(Field dataset) {
    if (dataset.call->body_type != BODY_CSV)
        return call_dataset(dataset);
    if (field_given(dataset))
        field_fail(dataset, "cannot be given with a CSV body; send one or the other");
    return check_header(dataset.call, read_body(dataset.call));
}
