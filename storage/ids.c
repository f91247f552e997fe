#include "storage/ids.h"

#include "base/clock.h"

#include <sys/param.h>

typedef struct {
    int64_t first_id, skew_us;
} Era;

/* A smaller step back is left for the clock to catch up on. */
static const int64_t least_step_back_us = MICROSECONDS;

static size_t era_count(const Ids *ids) {
    return ids->eras.size / sizeof(Era);
}

/* Counts from 1; era 0 has no skew. */
static Era era_at(const Ids *ids, size_t number) {
    return number ? ((const Era *)ids->eras.data)[number - 1] : (Era){0, 0};
}

void ids_load(Ids *ids, Database *database) {
    sqlite3_stmt *rows = SQL_PLAIN(database, "SELECT * FROM eras ORDER BY first_id");
    while (database_row(database, rows)) {
        Era era = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1)};
        buffer_append(&ids->eras, &era, sizeof era);
    }
    ids->saved_eras = era_count(ids);
    ids->last = database_integer(
        database, SQL_PLAIN(database, "SELECT max(ifnull((SELECT max(id) FROM runs), 0), "
                                      "ifnull((SELECT max(id) FROM resources), 0),"
                                      " ifnull((SELECT max(first_id) FROM eras), 0))"));
}

static bool insert_era(Database *database, void *context) {
    const Era *era = context;
    return database_run(database, SQL(database, "INSERT INTO eras VALUES (?, ?)",
                                      sql_integer(era->first_id), sql_integer(era->skew_us)));
}

void ids_save(Ids *ids, Committer *committer) {
    for (;; ids->saved_eras++) {
        pthread_mutex_lock(&ids->lock);
        Era era = era_at(ids, ids->saved_eras < era_count(ids) ? ids->saved_eras + 1 : 0);
        pthread_mutex_unlock(&ids->lock);
        if (!era.first_id || !committer_apply(committer, insert_era, &era))
            return;
    }
}

void ids_close(Ids *ids) {
    buffer_free(&ids->eras);
}

int64_t ids_next(Ids *ids) {
    pthread_mutex_lock(&ids->lock);
    int64_t now_us = clock_epoch_us(), by_clock = now_us + era_at(ids, era_count(ids)).skew_us;
    int64_t id = ids->last = MAX(by_clock, ids->last + 1);
    if (id - by_clock > least_step_back_us)
        buffer_append(&ids->eras, &(Era){id, id - now_us}, sizeof(Era));
    pthread_mutex_unlock(&ids->lock);
    return id;
}

int64_t ids_time_of(Ids *ids, int64_t id) {
    pthread_mutex_lock(&ids->lock);
    size_t number = era_count(ids);
    while (number && era_at(ids, number).first_id > id)
        number--;
    int64_t epoch_us = id - era_at(ids, number).skew_us;
    pthread_mutex_unlock(&ids->lock);
    return epoch_us;
}

int64_t ids_before(Ids *ids, int64_t epoch_us) {
    pthread_mutex_lock(&ids->lock);
    size_t number = era_count(ids);
    int64_t era_end = INT64_MAX;
    for (; number && era_at(ids, number).first_id - era_at(ids, number).skew_us > epoch_us;
         number--)
        era_end = era_at(ids, number).first_id;
    int64_t bound = MIN(era_end, epoch_us + era_at(ids, number).skew_us);
    pthread_mutex_unlock(&ids->lock);
    return bound;
}
