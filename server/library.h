/* The resources of a running daemon: the catalog, kept in step with storage.
 * Changes are made one at a time, and reach the catalog only once they are committed. */
#pragma once

#include "handlers/call.h"
#include "storage/store.h"

typedef enum {
    SHARING_UNSAID,
    SHARING_PRIVATE,
    SHARING_SHARED
} Sharing;

typedef struct {
    Catalog *catalog;
    Store *store;
    pthread_mutex_t lock;
    atomic_bool purge_pending; /* an unfinished run still pins a deleted version */
} Library;

/* Lists what is stored, and stores the built-ins that are new or have changed. */
bool library_open(Library *library, Store *store);
void library_close(Library *library);

/* A new version on its way in. */
typedef struct {
    const ResourceType *type;
    const char *name;
    Sharing sharing; /* unsaid keeps what the last version had */
    const char *content_type, *query;
    const Buffer *body;
    void *value; /* parsed; passes to the library */

    ResourceInfo info; /* set by library_begin */
    const char *builtin_digest;
} Draft;

/* Checks that the call's user may write the name, and numbers the version. If true, the library is
 * locked: commit library_insert, then call library_end. If false, the call has the problem. */
bool library_begin(Library *library, Call *call, Draft *draft);
bool library_insert(Database *database, void *draft);
void library_end(Library *library, Draft *draft, bool committed);

/* Version 0 stands for all. False with a problem in the call. */
bool library_share(Library *library, Call *call, const ResourceInfo *named, int64_t version,
                   bool shared);
bool library_delete(Library *library, Call *call, const ResourceInfo *named, int64_t version);

/* Frees the storage of deleted versions that no run needs any more. */
void library_purge(Library *library);

Sharing sharing_of(Call *call);

/* The 507 for a write that found no room or failed. Always false. */
bool call_disk_full(Call *call);
extern const char disk_full_detail[];
