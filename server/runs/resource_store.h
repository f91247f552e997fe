/* The resources of a running daemon: their index in memory, kept in step with storage.
 * Changes are made one at a time, and reach the index only once they are committed. */
#pragma once

#include "handlers/requests/call.h"
#include "storage/store.h"

typedef struct {
    ResourceIndex *index;
    Store *store;
    pthread_mutex_t lock;
    atomic_bool purge_pending; /* an unfinished run still pins a deleted version */
} ResourceStore;

/* Lists what is stored, and stores the built-ins that are new or have changed. */
bool resource_store_open(ResourceStore *resources, Store *store);
void resource_store_close(ResourceStore *resources);

/* A condition on a name's latest version, which must still hold when the change is made. */
typedef struct {
    bool applies;
    int64_t version; /* 0 for none */
} Expectation;

/* A new version on its way in. */
typedef struct {
    const ResourceType *type;
    const char *name;
    Sharing sharing; /* unsaid keeps what the last version had */
    Expectation expected;
    const char *content_type, *query;
    const Buffer *body;
    void *value; /* parsed; passes to the store */

    ResourceInfo info; /* set by resource_store_begin */
    const char *builtin_digest;
} Draft;

/* Checks that the call's user may write the name, numbers the version, and saves its body and what
 * the call derived from it. If true, the store is locked: commit resource_store_insert, then call
 * resource_store_end. If the draft is not stored, the call has the problem. */
bool resource_store_begin(ResourceStore *resources, Call *call, Draft *draft);
bool resource_store_insert(Database *database, void *draft);
void resource_store_end(ResourceStore *resources, Call *call, Draft *draft, WriteResult result);

typedef struct {
    int64_t version; /* 0 for all */
    Expectation expected;
    bool deletes, shared;
} ResourceEdit;

/* Deletes versions of a name, or else sets their sharing. False with a problem in the call. */
bool resource_store_edit(ResourceStore *resources, Call *call, const ResourceInfo *named,
                         ResourceEdit edit);

/* Frees the storage of deleted versions that no run needs any more. */
void resource_store_purge(ResourceStore *resources);
