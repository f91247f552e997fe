#include "handlers/catalog.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A parsed form is taken to need this many times its upload, plus the fixed part of a robot. */
enum {
    PARSED_SIZE_FACTOR = 4,
    PARSED_SIZE_BASE = 350000
};

struct Resource {
    ResourceInfo info;
    void *value;
    size_t users;
    uint64_t last_use;
};

struct Catalog {
    pthread_mutex_t lock;
    Resource **entries; /* sorted by collection, name and version */
    size_t count;
    size_t cached_bytes;
    uint64_t uses;
    CatalogFetch *fetch;
    void *context;
};

Catalog *catalog_create(CatalogFetch *fetch, void *context) {
    Catalog *catalog = malloc(sizeof *catalog);
    if (catalog)
        *catalog = (Catalog){.lock = PTHREAD_MUTEX_INITIALIZER, .fetch = fetch, .context = context};
    return catalog;
}

static size_t parsed_size(const Resource *resource) {
    return PARSED_SIZE_BASE + PARSED_SIZE_FACTOR * resource->info.size;
}

static void evict(Catalog *catalog, Resource *resource) {
    if (!resource->value)
        return;
    resource->info.type->destroy(resource->value);
    resource->value = NULL;
    catalog->cached_bytes -= parsed_size(resource);
}

void catalog_destroy(Catalog *catalog) {
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->count; i++) {
        evict(catalog, catalog->entries[i]);
        free(catalog->entries[i]);
    }
    free(catalog->entries);
    free(catalog);
}

/* The largest goes first among those long unused, which spares the small resources of a control
 * loop when a dataset arrives. */
static void trim_cache(Catalog *catalog) {
    while (catalog->cached_bytes > CATALOG_CACHE_LIMIT) {
        Resource *victim = NULL;
        double worst = 0;
        for (size_t i = 0; i < catalog->count; i++) {
            Resource *entry = catalog->entries[i];
            double waste = (double)parsed_size(entry) * (double)(catalog->uses - entry->last_use);
            if (entry->value && !entry->users && waste > worst) {
                victim = entry;
                worst = waste;
            }
        }
        if (!victim)
            return;
        evict(catalog, victim);
    }
}

static void cache(Catalog *catalog, Resource *resource, void *value) {
    resource->value = value;
    resource->last_use = ++catalog->uses;
    catalog->cached_bytes += parsed_size(resource);
    trim_cache(catalog);
}

/* The index of the first entry that sorts after the given one. */
static size_t position_after(const Catalog *catalog, const ResourceType *type, const char *name,
                             int64_t version) {
    size_t low = 0, high = catalog->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const ResourceInfo *info = &catalog->entries[middle]->info;
        int order = info->type == type ? strcmp(info->name, name)
                                       : strcmp(info->type->collection, type->collection);
        if (order < 0 || (order == 0 && info->version <= version))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_named(const Resource *resource, const ResourceType *type, const char *name) {
    return resource->info.type == type && (!name || strcmp(resource->info.name, name) == 0);
}

bool catalog_add(Catalog *catalog, const ResourceInfo *info, void *value) {
    Resource *resource = malloc(sizeof *resource);
    pthread_mutex_lock(&catalog->lock);
    Resource **entries =
        resource ? reallocarray(catalog->entries, catalog->count + 1, sizeof(Resource *)) : NULL;
    if (entries) {
        catalog->entries = entries;
        size_t at = position_after(catalog, info->type, info->name, info->version);
        memmove(entries + at + 1, entries + at, (catalog->count++ - at) * sizeof(Resource *));
        *resource = (Resource){.info = *info};
        entries[at] = resource;
        if (value)
            cache(catalog, resource, value);
    } else {
        free(resource);
        if (value)
            info->type->destroy(value);
    }
    pthread_mutex_unlock(&catalog->lock);
    return entries != NULL;
}

Resource *catalog_acquire(Catalog *catalog, const ResourceType *type, const char *name,
                          int64_t version, ResourceInfo *info) {
    Resource *found = NULL;
    pthread_mutex_lock(&catalog->lock);
    size_t at = position_after(catalog, type, name, version ? version : INT64_MAX);
    while (!found && at > 0 && is_named(catalog->entries[at - 1], type, name)) {
        Resource *entry = catalog->entries[--at];
        if (version ? entry->info.version == version : !entry->info.deleted)
            found = entry;
    }
    if (found) {
        found->users++;
        found->last_use = ++catalog->uses;
        *info = found->info;
    }
    pthread_mutex_unlock(&catalog->lock);
    return found;
}

void catalog_release(Catalog *catalog, Resource *resource) {
    if (!resource)
        return;
    pthread_mutex_lock(&catalog->lock);
    if (--resource->users == 0 && resource->info.deleted)
        evict(catalog, resource);
    pthread_mutex_unlock(&catalog->lock);
}

const ResourceInfo *catalog_identity(const Resource *resource) {
    return &resource->info;
}

const void *catalog_cached(Catalog *catalog, Resource *resource) {
    pthread_mutex_lock(&catalog->lock);
    const void *value = resource->value;
    pthread_mutex_unlock(&catalog->lock);
    return value;
}

const void *catalog_keep(Catalog *catalog, Resource *resource, void *value) {
    pthread_mutex_lock(&catalog->lock);
    if (resource->value)
        resource->info.type->destroy(value);
    else
        cache(catalog, resource, value);
    const void *kept = resource->value;
    pthread_mutex_unlock(&catalog->lock);
    return kept;
}

bool catalog_fetch(Catalog *catalog, const ResourceInfo *info, ResourceSource *source) {
    *source = (ResourceSource){0};
    return catalog->fetch(catalog->context, info, source) && !source->body.failed &&
           !source->content_type.failed && !source->query.failed;
}

void resource_source_free(ResourceSource *source) {
    buffer_free(&source->body);
    buffer_free(&source->content_type);
    buffer_free(&source->query);
}

void catalog_each(Catalog *catalog, const ResourceType *type, const char *name,
                  void (*visit)(void *context, ResourceInfo *info), void *context) {
    pthread_mutex_lock(&catalog->lock);
    for (size_t i = position_after(catalog, type, name ? name : "", 0);
         i < catalog->count && is_named(catalog->entries[i], type, name); i++) {
        Resource *entry = catalog->entries[i];
        visit(context, &entry->info);
        if (entry->info.deleted && !entry->users)
            evict(catalog, entry);
    }
    pthread_mutex_unlock(&catalog->lock);
}
