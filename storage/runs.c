#include "storage/runs.h"

#include <stdlib.h>

const char *const run_status_names[RUN_STATUS_COUNT] = {[RUN_QUEUED] = "queued",
                                                        [RUN_RUNNING] = "running",
                                                        [RUN_SUCCEEDED] = "succeeded",
                                                        [RUN_FAILED] = "failed",
                                                        [RUN_CANCELLED] = "cancelled"};

#define SELECT_RECORD                                                                              \
    "SELECT id, owner, operation, status, flags, shared, attempts, wait_us, total_us, compute_us," \
    " http_status, request_size, result_size, worker, build, idempotency_key, digest, pins,"       \
    " content_type, query, trained FROM runs"

void run_record_free(RunRecord *record) {
    buffer_free(&record->pins);
    buffer_free(&record->content_type);
    buffer_free(&record->query);
    buffer_free(&record->trained);
    buffer_free(&record->request);
    buffer_free(&record->result);
}

bool runs_insert(Store *store, Database *database, const RunRecord *record) {
    bool packed = record->flags & RUN_PACKED;
    database_run(
        database,
        SQL(database, "INSERT INTO runs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
            sql_integer(record->id), sql_text(record->owner), sql_text(record->operation),
            sql_integer(record->status), sql_integer(record->flags), sql_integer(record->shared),
            sql_integer(record->attempts), sql_integer(record->wait_us),
            sql_integer(record->total_us), sql_integer(record->compute_us),
            sql_integer(record->http_status), sql_integer((int64_t)record->request.size),
            sql_integer((int64_t)record->result.size), sql_text(record->worker),
            sql_text(record->build), sql_text(record->key), sql_text(record->digest),
            sql_text(buffer_text(&record->pins)), sql_text(buffer_text(&record->content_type)),
            sql_text(buffer_text(&record->query)),
            packed ? sql_blob(NULL, 0) : payload_value(&record->request),
            packed ? sql_blob(NULL, 0) : payload_value(&record->result),
            sql_text(buffer_text(&record->trained))));
    return packed
               ? steps_add(&store->steps, database, record->id, &record->request, &record->result)
               : database_ok(database);
}

bool runs_update(Database *database, const RunRecord *record) {
    return database_run(
        database,
        SQL(database,
            "UPDATE runs SET (status, flags, shared, attempts, wait_us, total_us, compute_us,"
            " http_status, result_size, worker, build, idempotency_key, pins, result) ="
            " (?,?,?,?,?,?,?,?,?,?,?,?,?,?) WHERE id = ?",
            sql_integer(record->status), sql_integer(record->flags), sql_integer(record->shared),
            sql_integer(record->attempts), sql_integer(record->wait_us),
            sql_integer(record->total_us), sql_integer(record->compute_us),
            sql_integer(record->http_status), sql_integer((int64_t)record->result.size),
            sql_text(record->worker), sql_text(record->build), sql_text(record->key),
            sql_text(buffer_text(&record->pins)), payload_value(&record->result),
            sql_integer(record->id)));
}

static bool read_record(Database *database, sqlite3_stmt *row, RunRecord *record) {
    if (!database_row(database, row))
        return false;
    int column = 0;
    record->id = sqlite3_column_int64(row, column++);
    COPY_TEXT(record->owner, column_text(row, column++));
    COPY_TEXT(record->operation, column_text(row, column++));
    record->status = (RunStatus)((unsigned)sqlite3_column_int(row, column++) % RUN_STATUS_COUNT);
    record->flags = (unsigned)sqlite3_column_int(row, column++);
    record->shared = sqlite3_column_int(row, column++);
    record->attempts = sqlite3_column_int(row, column++);
    record->wait_us = sqlite3_column_int64(row, column++);
    record->total_us = sqlite3_column_int64(row, column++);
    record->compute_us = sqlite3_column_int64(row, column++);
    record->http_status = sqlite3_column_int(row, column++);
    record->request_size = (size_t)sqlite3_column_int64(row, column++);
    record->result_size = (size_t)sqlite3_column_int64(row, column++);
    COPY_TEXT(record->worker, column_text(row, column++));
    COPY_TEXT(record->build, column_text(row, column++));
    COPY_TEXT(record->key, column_text(row, column++));
    COPY_TEXT(record->digest, column_text(row, column++));
    column_append(row, column++, &record->pins);
    column_append(row, column++, &record->content_type);
    column_append(row, column++, &record->query);
    column_append(row, column, &record->trained);
    return true;
}

static bool read_by_id(Database *reader, int64_t id, RunRecord *record) {
    return read_record(reader, SQL(reader, SELECT_RECORD " WHERE id = ?", sql_integer(id)), record);
}

static Lookup end_lookup(Store *store, Database *reader, bool found) {
    return !store_read_end(store, reader) ? LOOKUP_FAILED : found ? LOOKUP_FOUND : LOOKUP_MISSING;
}

Lookup runs_find(Store *store, int64_t id, RunRecord *record) {
    *record = (RunRecord){0};
    Database *reader = store_read_begin(store);
    return end_lookup(store, reader, reader && read_by_id(reader, id, record));
}

Lookup runs_find_by_key(Store *store, const char *owner, const char *key, RunRecord *record) {
    *record = (RunRecord){0};
    Database *reader = store_read_begin(store);
    bool found =
        reader && read_record(reader,
                              SQL(reader, SELECT_RECORD " WHERE owner = ? AND idempotency_key = ?",
                                  sql_text(owner), sql_text(key)),
                              record);
    return end_lookup(store, reader, found);
}

bool runs_visit(Store *store, const int64_t *ids, size_t count,
                void (*visit)(void *context, const RunRecord *record), void *context) {
    Database *reader = store_read_begin(store);
    for (size_t i = 0; reader && i < count; i++) {
        RunRecord record = {0};
        if (read_by_id(reader, ids[i], &record))
            visit(context, &record);
        run_record_free(&record);
    }
    return store_read_end(store, reader);
}

bool runs_load(Store *store, RunRecord *record, PayloadPart part) {
    bool is_request = part == PAYLOAD_REQUEST, loaded;
    Buffer *body = is_request ? &record->request : &record->result;
    Database *reader = store_read_begin(store);
    if (!reader)
        return false;
    body->size = 0;
    if (record->flags & RUN_PACKED) {
        loaded = steps_load(reader, record->id, is_request ? body : NULL, is_request ? NULL : body);
    } else {
        sqlite3_stmt *row = SQL(reader,
                                is_request ? "SELECT request_size, request FROM runs WHERE id = ?"
                                           : "SELECT result_size, result FROM runs WHERE id = ?",
                                sql_integer(record->id));
        loaded = database_row(reader, row) &&
                 payload_load(&store->payloads, record->id, part,
                              (size_t)sqlite3_column_int64(row, 0), row, 1, body);
    }
    return store_read_end(store, reader) && loaded && !body->failed;
}

typedef struct {
    char owner[USER_SIZE], operation[32];
    int status, shared;
} Group;

/* Moves to the next group of runs_by_group, by a seek for each of its columns from the last. */
static bool next_group(Database *reader, Group *group) {
#define NEXT_GROUP(test)                                                                           \
    "SELECT owner, operation, status, shared FROM runs INDEXED BY runs_by_group WHERE " test       \
    " ORDER BY owner, operation, status, shared LIMIT 1"
    static const char *const seeks[] = {
        NEXT_GROUP("owner > ?"),
        NEXT_GROUP("owner = ? AND operation > ?"),
        NEXT_GROUP("owner = ? AND operation = ? AND status > ?"),
        NEXT_GROUP("owner = ? AND operation = ? AND status = ? AND shared > ?"),
    };
    const Group last = *group;
    const SqlValue key[] = {sql_text(last.owner), sql_text(last.operation),
                            sql_integer(last.status), sql_integer(last.shared)};
    for (size_t columns = COUNT_OF(seeks); columns > 0; columns--) {
        sqlite3_stmt *row = database_query(reader, seeks[columns - 1], key, columns);
        if (database_row(reader, row)) {
            COPY_TEXT(group->owner, column_text(row, 0));
            COPY_TEXT(group->operation, column_text(row, 1));
            group->status = sqlite3_column_int(row, 2);
            group->shared = sqlite3_column_int(row, 3);
            return true;
        }
    }
    return false;
}

static bool group_matches(const Group *group, const RunFilter *filter) {
    return (!filter->owner || strcmp(filter->owner, group->owner) == 0) &&
           (!filter->operation || strcmp(filter->operation, group->operation) == 0) &&
           (!filter->visible_to || group->shared || !strcmp(filter->visible_to, group->owner)) &&
           (!filter->statuses || (filter->statuses >> group->status & 1));
}

/* Merges a group's ids into the newest found so far, and stops at the first that is too old. */
static size_t merge_group(Database *reader, const Group *group, int64_t before, int64_t *ids,
                          size_t count, size_t limit) {
    sqlite3_stmt *rows =
        SQL(reader,
            "SELECT id FROM runs INDEXED BY runs_by_group WHERE owner = ? AND operation = ?"
            " AND status = ? AND shared = ? AND id < ? ORDER BY id DESC",
            sql_text(group->owner), sql_text(group->operation), sql_integer(group->status),
            sql_integer(group->shared), sql_integer(before ? before : INT64_MAX));
    for (size_t at = 0; database_row(reader, rows); at++) {
        int64_t id = sqlite3_column_int64(rows, 0);
        while (at < count && ids[at] > id)
            at++;
        if (at == limit)
            break;
        count += count < limit;
        memmove(ids + at + 1, ids + at, (count - 1 - at) * sizeof *ids);
        ids[at] = id;
    }
    return count;
}

long runs_list(Store *store, const RunFilter *filter, int64_t *ids, size_t limit) {
    Database *reader = store_read_begin(store);
    size_t count = 0;
    for (Group group = {.owner = " "}; reader && next_group(reader, &group);)
        if (group_matches(&group, filter))
            count = merge_group(reader, &group, filter->before, ids, count, limit);
    return store_read_end(store, reader) ? (long)count : -1;
}

static long list_ids(Store *store, const char *sql, int64_t bound, int64_t *ids, size_t limit) {
    Database *reader = store_read_begin(store);
    sqlite3_stmt *rows = reader ? SQL(reader, sql, sql_integer(bound)) : NULL;
    size_t count = 0;
    while (reader && count < limit && database_row(reader, rows))
        ids[count++] = sqlite3_column_int64(rows, 0);
    return store_read_end(store, reader) ? (long)count : -1;
}

long runs_list_oldest(Store *store, int64_t before, int64_t *ids, size_t limit) {
    return list_ids(store, "SELECT id FROM runs WHERE status >= 2 AND id < ? ORDER BY id", before,
                    ids, limit);
}

long runs_list_oldest_steps(Store *store, int64_t before, int64_t *ids, size_t limit) {
    _Static_assert(RUN_PACKED == 4, "the query names it");
    return list_ids(store,
                    "SELECT id FROM runs WHERE flags & 4 AND id < ? AND id >= ifnull("
                    "(SELECT first_id FROM step_packs ORDER BY last_id LIMIT 1),"
                    " (SELECT min(id) FROM fresh_steps)) ORDER BY id",
                    before, ids, limit);
}

long runs_list_unfinished(Store *store, int64_t after, int64_t *ids, size_t limit) {
    return list_ids(store,
                    "SELECT id FROM runs INDEXED BY unfinished_runs"
                    " WHERE status < 2 AND id > ? ORDER BY id",
                    after, ids, limit);
}

bool runs_exist_for_owner(Store *store, const char *owner) {
    Database *reader = store_read_begin(store);
    bool found =
        reader && database_integer(reader, SQL(reader,
                                               "SELECT 1 FROM runs WHERE owner = ?1 UNION ALL"
                                               " SELECT 1 FROM resources WHERE owner = ?1",
                                               sql_text(owner)));
    return store_read_end(store, reader) && found;
}

WriteResult runs_share(Store *store, int64_t id, bool shared) {
    return STORE_EXECUTE(store, "UPDATE runs SET shared = ? WHERE id = ?", sql_integer(shared),
                         sql_integer(id));
}

typedef struct {
    Store *store;
    const int64_t *ids;
    size_t count, deleted, file_count;
    int64_t with_files[RUNS_DELETED_AT_ONCE];
} Deletion;

static bool delete_rows(Database *database, void *context) {
    Deletion *deletion = context;
    int64_t packed[RUNS_DELETED_AT_ONCE];
    size_t packed_count = 0;
    deletion->deleted = deletion->file_count = 0;
    for (size_t i = 0; i < deletion->count; i++) {
        int64_t id = deletion->ids[i];
        sqlite3_stmt *row = SQL(database,
                                "DELETE FROM runs WHERE id = ? AND status >= 2"
                                " RETURNING flags, max(request_size, result_size)",
                                sql_integer(id));
        while (database_row(database, row)) {
            deletion->deleted++;
            if (sqlite3_column_int(row, 0) & RUN_PACKED)
                packed[packed_count++] = id;
            else if (sqlite3_column_int64(row, 1) > (int64_t)PAYLOAD_INLINE_LIMIT)
                deletion->with_files[deletion->file_count++] = id;
        }
    }
    return steps_forget(&deletion->store->steps, database, packed, packed_count) &&
           database_ok(database);
}

long runs_delete(Store *store, const int64_t *ids, size_t count) {
    Deletion deletion = {.store = store, .ids = ids, .count = count};
    if (!committer_apply(store->committer, delete_rows, &deletion))
        return -1;
    for (size_t i = 0; i < deletion.file_count; i++)
        payloads_discard(&store->payloads, deletion.with_files[i]);
    return (long)deletion.deleted;
}
