/* Where tables come from: a request's body, or the store of datasets. */
#include "handlers/operations.h"

#include "base/budget.h"
#include "handlers/resources/resource.h"
#include "handlers/table/parse.h"

typedef struct {
    Table table;
    Arena arena;
} Dataset;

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
    if (call_ok(call) && table_parse(call, &dataset->arena, true, &dataset->table))
        return dataset;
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
    return stored ? &stored->table : NULL;
}

const Table *call_body_table(Call *call) {
    Table *table = call_ok(call) ? call_alloc(call, 1, sizeof *table) : NULL;
    if (!table)
        return NULL;
    call->unreadable = !table_parse(call, &call->arena, false, table);
    return call->unreadable ? NULL : table;
}

const Table *call_table(Field dataset) {
    if (dataset.call->body_type != BODY_CSV)
        return call_dataset(dataset);
    if (field_given(dataset))
        field_fail(dataset, "cannot be given with a CSV body; send one or the other");
    return call_body_table(dataset.call);
}
