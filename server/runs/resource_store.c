#include "server/runs/resource_store.h"

#include "base/embedded.h"
#include "base/log.h"
#include "handlers/operations.h"
#include "handlers/resources/resource.h"
#include "server/problem.h"
#include "storage/resources.h"

#include <stdio.h>

static bool fetch(void *context, const ResourceInfo *info, ResourceSource *source) {
    Store *store = context;
    if (!payload_read(&store->payloads, info->id, PAYLOAD_DERIVED, 0, &source->derived))
        buffer_free(&source->derived);
    return resources_load(store, info->id, info->size, &source->content_type, &source->query,
                          &source->body);
}

static bool list_stored(void *context, const ResourceRow *row) {
    ResourceInfo info = {.type = resource_type_find(row->collection),
                         .version = row->version,
                         .builtin = *row->builtin_digest,
                         .shared = row->shared,
                         .deleted = row->deleted,
                         .id = row->id,
                         .size = row->size};
    COPY_TEXT(info.name, row->name);
    COPY_TEXT(info.owner, row->owner);
    COPY_TEXT(info.kind, row->kind);
    return !info.type || resource_index_add(context, &info, NULL);
}

static void follow_version(void *context, ResourceInfo *earlier) {
    ResourceInfo *info = context;
    info->version = earlier->version + 1;
    if (!earlier->deleted) {
        info->shared = earlier->shared;
        COPY_TEXT(info->owner, earlier->owner);
    }
}

static void number_draft(ResourceStore *resources, Draft *draft, const char *user) {
    ResourceInfo *info = &draft->info;
    *info = (ResourceInfo){.type = draft->type,
                           .version = 1,
                           .builtin = draft->builtin_digest != NULL,
                           .id = ids_next(&resources->store->ids),
                           .size = draft->body->size};
    COPY_TEXT(info->name, draft->name);
    COPY_TEXT(info->owner, user);
    if (draft->type->read_kind)
        draft->type->read_kind(draft->body, info->kind, sizeof info->kind);
    resource_index_each(resources->index, draft->type, draft->name, follow_version, info);
    if (draft->sharing != SHARING_UNSAID)
        info->shared = draft->sharing == SHARING_SHARED;
}

static bool may_change(ResourceStore *resources, Call *call, const ResourceInfo *named,
                       const char *kind, Expectation expected) {
    ResourceInfo latest = resource_look_up(resources->index, named->type, named->name, 0);
    return resource_check_writable(call, named->type, named->name, kind) &&
           (!expected.applies || expected.version == latest.version ||
            call_fail(call, STATUS_PRECONDITION, "the %s '%s' has just changed", named->type->noun,
                      named->name));
}

bool resource_store_begin(ResourceStore *resources, Call *call, Draft *draft) {
    Store *store = resources->store;
    pthread_mutex_lock(&resources->lock);
    number_draft(resources, draft, call->caller.user);
    if (draft->body->failed)
        call_out_of_memory(call);
    if (may_change(resources, call, &draft->info, draft->info.kind, draft->expected) &&
        disk_has_room(&store->disk, draft->body->size) &&
        store_save_payload(store, draft->info.id, PAYLOAD_SOURCE, draft->body, true)) {
        store_save_payload(store, draft->info.id, PAYLOAD_DERIVED, &call->derived, false);
        return true;
    }
    resource_store_end(resources, call, draft, WRITE_FAILED);
    return false;
}

bool resource_store_insert(Database *database, void *context) {
    const Draft *draft = context;
    const ResourceInfo *info = &draft->info;
    ResourceRow row = {.id = info->id,
                       .collection = info->type->collection,
                       .name = info->name,
                       .version = info->version,
                       .owner = info->owner,
                       .kind = info->kind,
                       .builtin_digest = info->builtin ? draft->builtin_digest : "",
                       .shared = info->shared};
    return resources_insert(database, &row, draft->content_type, draft->query, draft->body);
}

static bool withdraw(Database *database, void *draft) {
    return resources_withdraw(database, ((const Draft *)draft)->info.id);
}

void resource_store_end(ResourceStore *resources, Call *call, Draft *draft, WriteResult result) {
    if (result == WRITE_UNFLUSHED) { /* it is refused, so it must not be there */
        committer_apply(resources->store->committer, withdraw, draft);
        resources->purge_pending = draft->info.deleted = true;
    }
    if (result == WRITE_FAILED)
        payloads_discard(&resources->store->payloads, draft->info.id);
    else
        resource_index_add(resources->index, &draft->info,
                           result == WRITE_DURABLE ? draft->value : NULL);
    if (result != WRITE_DURABLE) {
        draft->type->destroy(draft->value);
        call_disk_full(call);
    }
    pthread_mutex_unlock(&resources->lock);
}

/* Built-ins are stored like uploads, so that runs replay on the version that they used even after
 * an upgrade has changed it. One whose name a user holds is left out. */
static bool install_builtin(ResourceStore *resources, const EmbeddedFile *file) {
    char collection[32], name[NAME_SIZE];
    if (sscanf(file->path, "builtin/%31[^/]/%64[^.]", collection, name) != 2)
        return true;
    const ResourceType *type = resource_type_find(collection);
    if (!type || resources_has_builtin(resources->store, collection, name, file->digest))
        return true;
    ResourceInfo latest = resource_look_up(resources->index, type, name, 0);
    if (latest.version && !latest.builtin) {
        log_event("the built-in %s '%s' is left out: a user holds that name", type->noun, name);
        return true;
    }
    Draft draft = {.type = type,
                   .name = name,
                   .content_type = embedded_media_type(file),
                   .query = "",
                   .body = &(Buffer){.data = (char *)file->data, .size = file->size},
                   .builtin_digest = file->digest};
    number_draft(resources, &draft, "");
    if (committer_apply(resources->store->committer, resource_store_insert, &draft))
        return resource_index_add(resources->index, &draft.info, NULL);
    log_error("cannot store the built-in %s '%s'; the next start tries again", type->noun, name);
    return true;
}

bool resource_store_open(ResourceStore *resources, Store *store) {
    *resources = (ResourceStore){.index = resource_index_create(fetch, store),
                                 .store = store,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .purge_pending = true};
    bool ok = resources->index && resources_visit(store, list_stored, resources->index);
    for (const EmbeddedFile *file = embedded_files; ok && file->path; file++)
        ok = install_builtin(resources, file);
    return ok;
}

void resource_store_close(ResourceStore *resources) {
    resource_index_destroy(resources->index);
}

static void apply_edit(void *context, ResourceInfo *info) {
    const ResourceEdit *edit = context;
    if (info->deleted || (edit->version && edit->version != info->version))
        return;
    if (edit->deletes)
        info->deleted = true;
    else
        info->shared = edit->shared;
}

bool resource_store_edit(ResourceStore *resources, Call *call, const ResourceInfo *named,
                         ResourceEdit edit) {
    const char *collection = named->type->collection;
    pthread_mutex_lock(&resources->lock);
    if (may_change(resources, call, named, NULL, edit.expected)) {
        WriteResult result =
            edit.deletes ? resources_delete(resources->store, collection, named->name, edit.version)
                         : resources_share(resources->store, collection, named->name, edit.version,
                                           edit.shared);
        if (result != WRITE_FAILED)
            resource_index_each(resources->index, named->type, named->name, apply_edit, &edit);
        call_check_written(call, result);
    }
    pthread_mutex_unlock(&resources->lock);
    if (edit.deletes) {
        resources->purge_pending = true;
        resource_store_purge(resources);
    }
    return call_ok(call);
}

void resource_store_purge(ResourceStore *resources) {
    if (atomic_exchange(&resources->purge_pending, false) && resources_purge(resources->store))
        resources->purge_pending = true;
}
