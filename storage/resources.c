#include "storage/resources.h"

bool resources_insert(Database *database, const ResourceRow *row, const char *content_type,
                      const char *query, const Buffer *body) {
    database_run(database,
                 SQL(database, "INSERT INTO resources VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
                     sql_integer(row->id), sql_text(row->collection), sql_text(row->name),
                     sql_integer(row->version), sql_text(row->owner), sql_text(row->kind),
                     sql_text(row->builtin_digest), sql_integer(row->shared),
                     sql_integer((int64_t)body->size)));
    return database_run(database, SQL(database, "INSERT INTO sources VALUES (?, ?, ?, ?)",
                                      sql_integer(row->id), sql_text(content_type), sql_text(query),
                                      *row->builtin_digest ? sql_blob(body->data, body->size)
                                                           : payload_value(body)));
}

bool resources_withdraw(Database *database, int64_t id) {
    return database_run(
        database, SQL(database, "UPDATE resources SET deleted = 1 WHERE id = ?", sql_integer(id)));
}

bool resources_visit(Store *store, bool (*visit)(void *context, const ResourceRow *row),
                     void *context) {
    Database *reader = store_read_begin(store);
    if (!reader)
        return false;
    sqlite3_stmt *rows =
        SQL_PLAIN(reader, "SELECT * FROM resources ORDER BY collection, name, version");
    bool ok = true;
    while (ok && database_row(reader, rows))
        ok = visit(context, &(ResourceRow){.id = sqlite3_column_int64(rows, 0),
                                           .collection = column_text(rows, 1),
                                           .name = column_text(rows, 2),
                                           .version = sqlite3_column_int64(rows, 3),
                                           .owner = column_text(rows, 4),
                                           .kind = column_text(rows, 5),
                                           .builtin_digest = column_text(rows, 6),
                                           .shared = sqlite3_column_int(rows, 7),
                                           .deleted = sqlite3_column_int(rows, 8),
                                           .size = (size_t)sqlite3_column_int64(rows, 9)});
    return store_read_end(store, reader) && ok;
}

bool resources_has_builtin(Store *store, const char *collection, const char *name,
                           const char *digest) {
    Database *reader = store_read_begin(store);
    bool same = reader && database_integer(
                              reader, SQL(reader,
                                          "SELECT builtin_digest = ? FROM resources WHERE"
                                          " collection = ? AND name = ? ORDER BY version DESC",
                                          sql_text(digest), sql_text(collection), sql_text(name)));
    return store_read_end(store, reader) && same;
}

bool resources_load(Store *store, int64_t id, size_t size, Buffer *content_type, Buffer *query,
                    Buffer *body) {
    Database *reader = store_read_begin(store);
    if (!reader)
        return false;
    sqlite3_stmt *row = SQL(reader, "SELECT * FROM sources WHERE id = ?", sql_integer(id));
    bool loaded = database_row(reader, row);
    if (loaded) {
        column_append(row, 1, content_type);
        column_append(row, 2, query);
        loaded = payload_load(&store->payloads, id, PAYLOAD_SOURCE, size, row, 3, body);
    }
    return store_read_end(store, reader) && loaded;
}

#define WHERE_NAMED " WHERE collection = ?1 AND name = ?2 AND ?3 IN (0, version) AND NOT deleted"

WriteResult resources_share(Store *store, const char *collection, const char *name, int64_t version,
                            bool shared) {
    return STORE_EXECUTE(store, "UPDATE resources SET shared = ?4" WHERE_NAMED,
                         sql_text(collection), sql_text(name), sql_integer(version),
                         sql_integer(shared));
}

WriteResult resources_delete(Store *store, const char *collection, const char *name,
                             int64_t version) {
    return STORE_EXECUTE(store, "UPDATE resources SET deleted = 1" WHERE_NAMED,
                         sql_text(collection), sql_text(name), sql_integer(version));
}

typedef struct {
    int64_t id; /* 0 when nothing was purged */
    bool pending;
} Purge;

static bool purge_one(Database *database, void *context) {
    Purge *purge = context;
    sqlite3_stmt *row = SQL_PLAIN(
        database,
        "SELECT id, EXISTS (SELECT 1 FROM runs INDEXED BY unfinished_runs"
        " WHERE status < 2 AND instr(pins, printf(' %s/%s@%d ', collection, name, version)))"
        " FROM resources JOIN sources USING (id) WHERE deleted ORDER BY 2 LIMIT 1");
    *purge = (Purge){.pending = database_row(database, row)};
    if (purge->pending && !sqlite3_column_int(row, 1)) {
        purge->id = sqlite3_column_int64(row, 0);
        database_run(database,
                     SQL(database, "DELETE FROM sources WHERE id = ?", sql_integer(purge->id)));
    }
    return database_ok(database);
}

bool resources_purge(Store *store) {
    for (Purge purge; committer_apply(store->committer, purge_one, &purge);) {
        if (!purge.id)
            return purge.pending;
        payloads_discard(&store->payloads, purge.id);
    }
    return true;
}
