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

typedef struct Call Call;
typedef struct ResourceIndex ResourceIndex;

/* One collection, such as robots or datasets. */
typedef struct {
    const char *collection; /* as in the URL */
    const char *noun;
    unsigned bodies; /* the BodyType flags that an upload may have */
    /* Parses an upload into memory of its own from base/budget.h; NULL with a problem. It depends
     * on nothing but the upload, and on `call->derived` if it chooses to use that. */
    void *(*load)(Call *call);
    void (*destroy)(void *value);
    size_t (*size)(const void *value); /* the bytes that `destroy` would free */
    /* Writes the members that PUT and GET reply with, beside name and version. */
    void (*describe)(const void *value, Buffer *out);

    /* Only for a type whose uploads are documents: JSON objects that GET gives back for a PUT
     * elsewhere. The first writes what is stored. The second gives a stored one's kind, which all
     * versions of a name share. */
    void (*write_document)(const Call *upload, Buffer *out);
    void (*read_kind)(const Buffer *document, char *kind, size_t capacity);
} ResourceType;

typedef struct {
    const ResourceType *type;
    char name[NAME_SIZE];
    int64_t version;
    char owner[NAME_SIZE];
    char kind[16]; /* a document's kind; "" for the rest */
    bool builtin, shared, deleted;
    int64_t id;  /* in storage */
    size_t size; /* of the upload, in bytes */
} ResourceInfo;

typedef struct Resource Resource;

/* An upload as it was sent, and what its first load derived from it. */
typedef struct {
    Buffer body, content_type, query, derived;
} ResourceSource;

typedef bool ResourceFetch(void *context, const ResourceInfo *info, ResourceSource *source);

ResourceIndex *resource_index_create(ResourceFetch *fetch, void *context);
void resource_index_destroy(ResourceIndex *index);

/* Lists a version. `value` is its parsed form or NULL, and passes to the index in any case. */
bool resource_index_add(ResourceIndex *index, const ResourceInfo *info, void *value);

/* That version even if deleted or, for version 0, the latest that is not. NULL if there is none.
 * `info` receives a copy of its entry. */
Resource *resource_acquire(ResourceIndex *index, const ResourceType *type, const char *name,
                           int64_t version, ResourceInfo *info);
void resource_release(ResourceIndex *index, Resource *resource);
/* Only the copy of the entry, whose version is 0 if there is none. */
ResourceInfo resource_look_up(ResourceIndex *index, const ResourceType *type, const char *name,
                              int64_t version);

/* Its `shared` and `deleted` may not be read, since they can change. */
const ResourceInfo *resource_identity(const Resource *resource);

/* The parsed form. If it is not cached this calls `before_waiting`, unless that is NULL, and waits
 * for any thread that is loading it. NULL makes it this thread's turn: call resource_keep next. */
const void *resource_await(ResourceIndex *index, Resource *resource, void (*before_waiting)(void));
/* Caches `value`, or ends the turn without one if it is NULL. */
void resource_keep(ResourceIndex *index, Resource *resource, void *value);

/* The size of its parsed form, divided among those who hold it. */
size_t resource_size_per_user(ResourceIndex *index, const Resource *resource);

/* Keeps it cached for the next minute, however short memory gets. */
void resource_keep_warm(ResourceIndex *index, Resource *resource);

/* A BudgetReclaim: drops one parsed form that nobody is using. */
bool resource_index_reclaim(void *index);

/* Free the source in any case. */
bool resource_fetch(ResourceIndex *index, const ResourceInfo *info, ResourceSource *source);
void resource_source_free(ResourceSource *source);

/* Shows each version of a name, or of all names for NULL, in order of name and version, deleted
 * ones too. It holds the lock meanwhile, and `visit` may change `shared` and `deleted`. It may
 * write to a buffer too: the lock is recursive, for a budget that reclaims. */
void resource_index_each(ResourceIndex *index, const ResourceType *type, const char *name,
                         void (*visit)(void *context, ResourceInfo *info), void *context);
