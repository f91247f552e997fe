#include "storage/steps.h"

#include <endian.h>
#include <stdlib.h>

enum {
    PACK_STEPS = 128,
    PACK_BYTES = 512 * 1024, /* so that packing holds the writing thread for about a millisecond */
    LARGEST_PACK_BYTES = 2 * PACK_BYTES, /* while it catches up */
    ROW_BYTES = 150,                     /* a run's row and index entry */
    COMPRESSION_LEVEL = 1,
};

/* Unpacked, a pack is a run of these headers, little-endian, each followed by its two bodies. */
typedef struct {
    int64_t id;
    uint32_t request_size, result_size;
} StepHeader;

typedef struct {
    StepHeader header;
    const char *request, *result;
} Step;

typedef struct {
    Buffer plain;
    int64_t first_id, last_id, count;
} Pack;

static void pack_append(Pack *pack, const Step *step) {
    const StepHeader *header = &step->header;
    StepHeader stored = {(int64_t)htole64(header->id), htole32(header->request_size),
                         htole32(header->result_size)};
    buffer_append(&pack->plain, &stored, sizeof stored);
    buffer_append(&pack->plain, step->request, header->request_size);
    buffer_append(&pack->plain, step->result, header->result_size);
    if (!pack->count++)
        pack->first_id = header->id;
    pack->last_id = header->id;
}

static bool pack_next(const Buffer *plain, size_t *offset, Step *step) {
    StepHeader stored;
    if (*offset + sizeof stored > plain->size)
        return false;
    memcpy(&stored, plain->data + *offset, sizeof stored);
    StepHeader header = {(int64_t)le64toh(stored.id), le32toh(stored.request_size),
                         le32toh(stored.result_size)};
    size_t start = *offset + sizeof stored;
    *offset = start + header.request_size + header.result_size;
    if (*offset > plain->size)
        return false;
    *step = (Step){header, plain->data + start, plain->data + start + header.request_size};
    return true;
}

static void add_usage(Database *database, int64_t bytes) {
    database_run(database,
                 SQL(database, "UPDATE step_usage SET bytes = bytes + ?", sql_integer(bytes)));
}

static void count_usage(StepLog *log, Database *database) {
    log->bytes = database_integer(database, SQL_PLAIN(database, "SELECT bytes FROM step_usage")) +
                 database_integer(
                     database, SQL(database,
                                   "SELECT total(ifnull(length(request), 0) + length(result) + ?)"
                                   " FROM fresh_steps",
                                   sql_integer(ROW_BYTES)));
}

static bool compress(StepLog *log, const Buffer *plain, Buffer *packed) {
    size_t bound = ZSTD_compressBound(plain->size);
    if (!log->compressor)
        log->compressor = ZSTD_createCCtx();
    if (!log->compressor || plain->failed || !buffer_reserve(packed, bound))
        return false;
    packed->size = ZSTD_compressCCtx(log->compressor, packed->data, bound, plain->data, plain->size,
                                     COMPRESSION_LEVEL);
    return !ZSTD_isError(packed->size);
}

/* Stores the pack unless it is empty, and frees it. False, with nothing stored, if memory is short.
 */
static bool pack_store(StepLog *log, Database *database, Pack *pack) {
    Buffer packed = {0};
    bool fits = !pack->count || compress(log, &pack->plain, &packed);
    if (pack->count && fits) {
        int64_t cost = (int64_t)packed.size + pack->count * ROW_BYTES;
        database_run(database, SQL(database, "INSERT INTO step_packs VALUES (?, ?, ?, ?)",
                                   sql_integer(pack->last_id), sql_integer(pack->first_id),
                                   sql_integer(cost), sql_blob(packed.data, packed.size)));
        add_usage(database, cost);
    }
    buffer_free(&packed);
    buffer_free(&pack->plain);
    return fits;
}

static Step step_of_row(sqlite3_stmt *row) {
    return (Step){{sqlite3_column_int64(row, 0), (uint32_t)sqlite3_column_bytes(row, 1),
                   (uint32_t)sqlite3_column_bytes(row, 2)},
                  sqlite3_column_blob(row, 1),
                  sqlite3_column_blob(row, 2)};
}

/* Without the memory for a pack, the steps stay as they are until the next one is due. */
static void pack_fresh_steps(StepLog *log, Database *database) {
    Pack pack = {0};
    sqlite3_stmt *rows = SQL_PLAIN(database, "SELECT * FROM fresh_steps ORDER BY id");
    while (pack.plain.size < LARGEST_PACK_BYTES && !pack.plain.failed &&
           database_row(database, rows)) {
        Step step = step_of_row(rows);
        pack_append(&pack, &step);
    }
    sqlite3_reset(rows);
    if (pack_store(log, database, &pack))
        database_run(database, SQL(database, "DELETE FROM fresh_steps WHERE id <= ?",
                                   sql_integer(pack.last_id)));
    log->fresh_count = log->fresh_bytes = 0;
    count_usage(log, database);
}

void steps_open(StepLog *log, Database *database) {
    log->fresh_count =
        (size_t)database_integer(database, SQL_PLAIN(database, "SELECT count(*) FROM fresh_steps"));
    count_usage(log, database);
}

void steps_close(StepLog *log) {
    ZSTD_freeCCtx(log->compressor);
}

bool steps_add(StepLog *log, Database *database, int64_t id, const Buffer *request,
               const Buffer *result) {
    database_run(database,
                 SQL(database, "INSERT INTO fresh_steps VALUES (?, ?, ?)", sql_integer(id),
                     sql_blob(request->data, request->size), sql_blob(result->data, result->size)));
    log->bytes += (int64_t)(request->size + result->size + ROW_BYTES);
    log->fresh_bytes += request->size + result->size;
    if (++log->fresh_count >= PACK_STEPS || log->fresh_bytes >= PACK_BYTES)
        pack_fresh_steps(log, database);
    return database_ok(database);
}

/* Unpacks the pack that holds a step, and leaves `*row` on it. Steps are not always committed in
 * the order of their ids, so the ranges of neighbouring packs can overlap. */
static bool find_packed(Database *database, int64_t id, Buffer *plain, Step *step,
                        sqlite3_stmt **row) {
    *row = SQL(database,
               "SELECT last_id, first_id, cost, pack FROM step_packs"
               " WHERE last_id >= ?1 AND first_id <= ?1 ORDER BY last_id",
               sql_integer(id));
    while (database_row(database, *row)) {
        const void *packed = sqlite3_column_blob(*row, 3);
        size_t packed_size = (size_t)sqlite3_column_bytes(*row, 3);
        unsigned long long size = ZSTD_getFrameContentSize(packed, packed_size);
        plain->size = 0;
        if (size >= BUFFER_LIMIT || !buffer_reserve(plain, size) ||
            ZSTD_decompress(plain->data, size, packed, packed_size) != size)
            return database_fail(database, "a pack of control steps does not unpack");
        plain->size = size;
        for (size_t offset = 0; pack_next(plain, &offset, step);)
            if (step->header.id == id)
                return true;
    }
    return false;
}

bool steps_load(Database *database, int64_t id, Buffer *request, Buffer *result) {
    Buffer plain = {0};
    Step step;
    sqlite3_stmt *row = SQL(database, "SELECT * FROM fresh_steps WHERE id = ?", sql_integer(id));
    bool found = database_row(database, row);
    if (found)
        step = step_of_row(row);
    else
        found = find_packed(database, id, &plain, &step, &row);
    if (found && request)
        buffer_append(request, step.request, step.header.request_size);
    if (found && result)
        buffer_append(result, step.result, step.header.result_size);
    buffer_free(&plain);
    return found;
}

static int compare_ids(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Rewrites the pack that holds `id` without any of `ids`, and marks those that were in it. */
static void repack_without(StepLog *log, Database *database, int64_t id, const int64_t *ids,
                           size_t count, bool *forgotten) {
    Buffer plain = {0};
    Step step;
    sqlite3_stmt *row;
    if (find_packed(database, id, &plain, &step, &row)) {
        int64_t last_id = sqlite3_column_int64(row, 0), cost = sqlite3_column_int64(row, 2);
        sqlite3_reset(row);
        Pack kept = {0};
        for (size_t offset = 0; pack_next(&plain, &offset, &step);) {
            const int64_t *match = bsearch(&step.header.id, ids, count, sizeof *ids, compare_ids);
            if (match)
                forgotten[match - ids] = true;
            else
                pack_append(&kept, &step);
        }
        database_run(database, SQL(database, "DELETE FROM step_packs WHERE last_id = ?",
                                   sql_integer(last_id)));
        add_usage(database, -cost);
        if (!pack_store(log, database, &kept))
            database_fail(database, "out of memory");
    }
    buffer_free(&plain);
}

bool steps_forget(StepLog *log, Database *database, int64_t *ids, size_t count) {
    if (!count)
        return true;
    bool *forgotten = calloc(count, sizeof *forgotten);
    if (!forgotten)
        return database_fail(database, "out of memory");
    qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t i = 0; i < count; i++) {
        if (forgotten[i])
            continue;
        database_run(database,
                     SQL(database, "DELETE FROM fresh_steps WHERE id = ?", sql_integer(ids[i])));
        if (!sqlite3_changes(database_handle(database)))
            repack_without(log, database, ids[i], ids, count, forgotten);
    }
    free(forgotten);
    count_usage(log, database);
    return database_ok(database);
}
