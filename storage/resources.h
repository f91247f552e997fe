/* The stored versions of resources: robots, scenes, trajectories, maps, datasets and models. */
#pragma once

#include "storage/store.h"

/* Its texts are borrowed. */
typedef struct {
    int64_t id;
    const char *collection, *name;
    int64_t version;
    const char *owner, *kind;
    const char *builtin_digest; /* "" unless built in */
    bool shared, deleted;
    size_t size;
} ResourceRow;

/* For the writing thread. Save the payload first, except a built-in's: that stays in its row at any
 * size, so that a first start need not wait for files to be flushed. */
bool resources_insert(Database *database, const ResourceRow *row, const char *content_type,
                      const char *query, const Buffer *body);

/* For the writing thread: marks a version that was just inserted as deleted. */
bool resources_withdraw(Database *database, int64_t id);

bool resources_visit(Store *store, bool (*visit)(void *context, const ResourceRow *row),
                     void *context);

/* Whether the newest version of a name is the built-in with that digest. */
bool resources_has_builtin(Store *store, const char *collection, const char *name,
                           const char *digest);

bool resources_load(Store *store, int64_t id, size_t size, Buffer *content_type, Buffer *query,
                    Buffer *body);

/* Version 0 stands for all. */
WriteResult resources_share(Store *store, const char *collection, const char *name, int64_t version,
                            bool shared);
WriteResult resources_delete(Store *store, const char *collection, const char *name,
                             int64_t version);

/* Drops the contents of deleted versions, except those that an unfinished run pins. Returns whether
 * any are left for later. */
bool resources_purge(Store *store);
