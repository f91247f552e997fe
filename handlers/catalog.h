/* The index of stored resources, and the cache of their parsed forms. It keeps SQL off the request
 * path: storage is read only to parse a version that is not cached.
 *
 * Any thread may call any function. A Resource stays valid until it is released, and a parsed
 * value is immutable, so calls share it without locks. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

enum {
    NAME_MAX_LENGTH = 64,
    NAME_SIZE = NAME_MAX_LENGTH + 1
};

#define CATALOG_CACHE_LIMIT (512 * MIB)

typedef struct Call Call;
typedef struct Catalog Catalog;

/* One collection: robots, trajectories, datasets or models. */
typedef struct {
    const char *collection; /* as in the URL */
    const char *noun;
    unsigned bodies; /* the BodyType flags that an upload may have */
    /* Parses an upload into memory of its own, not the call's; NULL with a problem. */
    void *(*load)(Call *call);
    void (*destroy)(void *value);
    /* Writes the members that PUT and GET reply with, beside name and version. */
    void (*describe)(const void *value, Buffer *out);
} ResourceType;

typedef struct {
    const ResourceType *type;
    char name[NAME_SIZE];
    int64_t version;
    char owner[NAME_SIZE];
    char kind[16]; /* a model's kind; "" for the rest */
    bool builtin, shared, deleted;
    int64_t created_us;
    size_t size; /* of the upload, in bytes */
} ResourceInfo;

typedef struct Resource Resource;

/* An upload as it was sent. */
typedef struct {
    Buffer body, content_type, query;
} ResourceSource;

typedef bool CatalogFetch(void *context, const ResourceInfo *info, ResourceSource *source);

Catalog *catalog_create(CatalogFetch *fetch, void *context);
void catalog_destroy(Catalog *catalog);

/* Lists a version. `value` is its parsed form or NULL, and passes to the catalog in any case. */
bool catalog_add(Catalog *catalog, const ResourceInfo *info, void *value);

/* That version even if deleted or, for version 0, the latest that is not. NULL if there is none.
 * `info` receives a copy of its entry. */
Resource *catalog_acquire(Catalog *catalog, const ResourceType *type, const char *name,
                          int64_t version, ResourceInfo *info);
void catalog_release(Catalog *catalog, Resource *resource);

/* Only its type, name and version may be read: the rest can change. */
const ResourceInfo *catalog_identity(const Resource *resource);

/* The parsed form, or NULL if it is not cached. */
const void *catalog_cached(Catalog *catalog, Resource *resource);
/* Caches `value`, or destroys it if another thread was quicker, and returns the cached one. */
const void *catalog_keep(Catalog *catalog, Resource *resource, void *value);

/* Free the source in any case. */
bool catalog_fetch(Catalog *catalog, const ResourceInfo *info, ResourceSource *source);
void resource_source_free(ResourceSource *source);

/* Shows each version of a name, or of all names for NULL, in order of name and version, deleted
 * ones too. It holds the lock meanwhile, and `visit` may change `shared` and `deleted`. */
void catalog_each(Catalog *catalog, const ResourceType *type, const char *name,
                  void (*visit)(void *context, ResourceInfo *info), void *context);
