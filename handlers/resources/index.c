#include "handlers/resources/index.h"

#include "base/budget.h"
#include "base/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_SHARE = 4, /* the cache may hold the memory budget divided by this */
    WARM_US = 60000000,
};

struct Resource {
    ResourceInfo info;
    void *value;
    size_t size, users;
    uint64_t last_use;
    int64_t warm_until_us;
    bool loading;
};

struct ResourceIndex {
    pthread_mutex_t lock;
    pthread_cond_t loaded;
    Resource **entries; /* sorted by collection, name and version */
    size_t count;
    size_t cached_bytes;
    uint64_t uses;
    ResourceFetch *fetch;
    void *context;
};

ResourceIndex *resource_index_create(ResourceFetch *fetch, void *context) {
    ResourceIndex *index = malloc(sizeof *index);
    if (index)
        *index = (ResourceIndex){.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                                 .loaded = PTHREAD_COND_INITIALIZER,
                                 .fetch = fetch,
                                 .context = context};
    return index;
}

static void evict(ResourceIndex *index, Resource *resource) {
    if (!resource->value)
        return;
    resource->info.type->destroy(resource->value);
    resource->value = NULL;
    index->cached_bytes -= resource->size;
}

void resource_index_destroy(ResourceIndex *index) {
    if (!index)
        return;
    for (size_t i = 0; i < index->count; i++) {
        evict(index, index->entries[i]);
        free(index->entries[i]);
    }
    free(index->entries);
    free(index);
}

static bool is_idle(const Resource *resource, int64_t now_us) {
    return !resource->users && resource->warm_until_us < now_us;
}

/* Evicts the idle entry with the largest product of size and age. False if there is none. */
static bool evict_one(ResourceIndex *index, const Resource *spared) {
    Resource *victim = NULL;
    double worst = -1;
    int64_t now_us = clock_steady_us();
    for (size_t i = 0; i < index->count; i++) {
        Resource *entry = index->entries[i];
        double waste = (double)entry->size * (double)(1 + index->uses - entry->last_use);
        if (entry->value && is_idle(entry, now_us) && entry != spared && waste > worst) {
            victim = entry;
            worst = waste;
        }
    }
    if (victim)
        evict(index, victim);
    return victim != NULL;
}

bool resource_index_reclaim(void *context) {
    ResourceIndex *index = context;
    pthread_mutex_lock(&index->lock);
    bool evicted = evict_one(index, NULL);
    pthread_mutex_unlock(&index->lock);
    return evicted;
}

static void cache(ResourceIndex *index, Resource *resource, void *value) {
    resource->value = value;
    resource->size = resource->info.type->size(value);
    resource->last_use = ++index->uses;
    index->cached_bytes += resource->size;
    while (index->cached_bytes > budget_limit() / CACHE_SHARE && evict_one(index, resource))
        continue;
}

/* The index of the first entry that sorts after the given one. */
static size_t position_after(const ResourceIndex *index, const ResourceType *type, const char *name,
                             int64_t version) {
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const ResourceInfo *info = &index->entries[middle]->info;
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

bool resource_index_add(ResourceIndex *index, const ResourceInfo *info, void *value) {
    Resource *resource = malloc(sizeof *resource);
    pthread_mutex_lock(&index->lock);
    Resource **entries =
        resource ? reallocarray(index->entries, index->count + 1, sizeof(Resource *)) : NULL;
    if (entries) {
        index->entries = entries;
        size_t at = position_after(index, info->type, info->name, info->version);
        memmove(entries + at + 1, entries + at, (index->count++ - at) * sizeof(Resource *));
        *resource = (Resource){.info = *info};
        entries[at] = resource;
        /* A version that has been replaced is seldom asked for again. */
        if (at && is_named(entries[at - 1], info->type, info->name) &&
            is_idle(entries[at - 1], clock_steady_us()))
            evict(index, entries[at - 1]);
        if (value)
            cache(index, resource, value);
    } else {
        free(resource);
        if (value)
            info->type->destroy(value);
    }
    pthread_mutex_unlock(&index->lock);
    return entries != NULL;
}

Resource *resource_acquire(ResourceIndex *index, const ResourceType *type, const char *name,
                           int64_t version, ResourceInfo *info) {
    Resource *found = NULL;
    pthread_mutex_lock(&index->lock);
    size_t at = position_after(index, type, name, version ? version : INT64_MAX);
    while (!found && at > 0 && is_named(index->entries[at - 1], type, name)) {
        Resource *entry = index->entries[--at];
        if (version ? entry->info.version == version : !entry->info.deleted)
            found = entry;
    }
    if (found) {
        found->users++;
        found->last_use = ++index->uses;
        *info = found->info;
    }
    pthread_mutex_unlock(&index->lock);
    return found;
}

void resource_release(ResourceIndex *index, Resource *resource) {
    if (!resource)
        return;
    pthread_mutex_lock(&index->lock);
    if (--resource->users == 0 && resource->info.deleted)
        evict(index, resource);
    pthread_mutex_unlock(&index->lock);
}

ResourceInfo resource_look_up(ResourceIndex *index, const ResourceType *type, const char *name,
                              int64_t version) {
    ResourceInfo info = {0};
    resource_release(index, resource_acquire(index, type, name, version, &info));
    return info;
}

const ResourceInfo *resource_identity(const Resource *resource) {
    return &resource->info;
}

const void *resource_await(ResourceIndex *index, Resource *resource, void (*before_waiting)(void)) {
    pthread_mutex_lock(&index->lock);
    if (!resource->value && before_waiting)
        before_waiting();
    while (resource->loading)
        pthread_cond_wait(&index->loaded, &index->lock);
    const void *value = resource->value;
    resource->loading = !value;
    pthread_mutex_unlock(&index->lock);
    return value;
}

void resource_keep(ResourceIndex *index, Resource *resource, void *value) {
    pthread_mutex_lock(&index->lock);
    if (value)
        cache(index, resource, value);
    resource->loading = false;
    pthread_cond_broadcast(&index->loaded);
    pthread_mutex_unlock(&index->lock);
}

size_t resource_size_per_user(ResourceIndex *index, const Resource *resource) {
    pthread_mutex_lock(&index->lock);
    size_t share = resource->size / resource->users;
    pthread_mutex_unlock(&index->lock);
    return share;
}

void resource_keep_warm(ResourceIndex *index, Resource *resource) {
    pthread_mutex_lock(&index->lock);
    resource->warm_until_us = clock_steady_us() + WARM_US;
    pthread_mutex_unlock(&index->lock);
}

bool resource_fetch(ResourceIndex *index, const ResourceInfo *info, ResourceSource *source) {
    *source = (ResourceSource){0};
    return index->fetch(index->context, info, source) && !source->body.failed &&
           !source->content_type.failed && !source->query.failed;
}

void resource_source_free(ResourceSource *source) {
    buffer_free(&source->body);
    buffer_free(&source->content_type);
    buffer_free(&source->query);
    buffer_free(&source->derived);
}

void resource_index_each(ResourceIndex *index, const ResourceType *type, const char *name,
                         void (*visit)(void *context, ResourceInfo *info), void *context) {
    pthread_mutex_lock(&index->lock);
    for (size_t i = position_after(index, type, name ? name : "", 0);
         i < index->count && is_named(index->entries[i], type, name); i++) {
        Resource *entry = index->entries[i];
        visit(context, &entry->info);
        if (entry->info.deleted && !entry->users)
            evict(index, entry);
    }
    pthread_mutex_unlock(&index->lock);
}
