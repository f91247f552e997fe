#include "server/library.h"

#include "base/embedded.h"
#include "base/log.h"
#include "handlers/operations.h"
#include "handlers/resource.h"
#include "storage/resources.h"

#include <stdio.h>

const char disk_full_detail[] = "the server's disk is nearly full or cannot be written, so nothing "
                                "was stored; free some space, or delete old runs";

bool call_disk_full(Call *call) {
    return call_fail(call, STATUS_DISK_FULL, "%s", disk_full_detail);
}

Sharing sharing_of(Call *call) {
    if (call->shared)
        return SHARING_SHARED;
    return field_given(field_at(&call->root, "shared")) ? SHARING_PRIVATE : SHARING_UNSAID;
}

static bool fetch(void *context, const ResourceInfo *info, ResourceSource *source) {
    return resources_load(context, info->created_us, info->size, &source->content_type,
                          &source->query, &source->body);
}

static bool list_stored(void *context, const ResourceRow *row) {
    ResourceInfo info = {.type = resource_type_find(row->collection),
                         .version = row->version,
                         .builtin = *row->builtin_digest,
                         .shared = row->shared,
                         .deleted = row->deleted,
                         .created_us = row->id,
                         .size = row->size};
    COPY_TEXT(info.name, row->name);
    COPY_TEXT(info.owner, row->owner);
    COPY_TEXT(info.kind, row->kind);
    return !info.type || catalog_add(context, &info, NULL);
}

static void follow_version(void *context, ResourceInfo *earlier) {
    ResourceInfo *info = context;
    info->version = earlier->version + 1;
    if (!earlier->deleted) {
        info->shared = earlier->shared;
        COPY_TEXT(info->owner, earlier->owner);
    }
}

static void number_draft(Library *library, Draft *draft, const char *user) {
    ResourceInfo *info = &draft->info;
    *info = (ResourceInfo){.type = draft->type,
                           .version = 1,
                           .builtin = draft->builtin_digest != NULL,
                           .created_us = store_new_id(library->store),
                           .size = draft->body->size};
    COPY_TEXT(info->name, draft->name);
    COPY_TEXT(info->owner, user);
    if (draft->type == &model_type)
        model_peek_kind(draft->body, info->kind, sizeof info->kind);
    catalog_each(library->catalog, draft->type, draft->name, follow_version, info);
    if (draft->sharing != SHARING_UNSAID)
        info->shared = draft->sharing == SHARING_SHARED;
}

bool library_begin(Library *library, Call *call, Draft *draft) {
    pthread_mutex_lock(&library->lock);
    number_draft(library, draft, call->caller.user);
    if (draft->body->failed)
        call_out_of_memory(call);
    if (resource_check_writable(call, draft->type, draft->name) &&
        (!store_has_room(library->store, draft->body->size) ||
         !payload_save(&library->store->payloads, draft->info.created_us, PAYLOAD_SOURCE,
                       draft->body, true)))
        call_disk_full(call);
    if (!call_ok(call))
        library_end(library, draft, false);
    return call_ok(call);
}

bool library_insert(Database *database, void *context) {
    const Draft *draft = context;
    const ResourceInfo *info = &draft->info;
    ResourceRow row = {.id = info->created_us,
                       .collection = info->type->collection,
                       .name = info->name,
                       .version = info->version,
                       .owner = info->owner,
                       .kind = info->kind,
                       .builtin_digest = info->builtin ? draft->builtin_digest : "",
                       .shared = info->shared};
    return resources_insert(database, &row, draft->content_type, draft->query, draft->body);
}

void library_end(Library *library, Draft *draft, bool committed) {
    if (committed) {
        catalog_add(library->catalog, &draft->info, draft->value);
    } else {
        payloads_discard(&library->store->payloads, draft->info.created_us);
        if (draft->value)
            draft->type->destroy(draft->value);
    }
    pthread_mutex_unlock(&library->lock);
}

/* Built-ins are stored like uploads, so that runs replay on the version that they used even after
 * an upgrade has changed it. One whose name a user holds is left out. */
static bool install_builtin(Library *library, const EmbeddedFile *file) {
    char collection[32], name[NAME_SIZE];
    if (sscanf(file->path, "builtin/%31[^/]/%64[^.]", collection, name) != 2)
        return true;
    const ResourceType *type = resource_type_find(collection);
    if (!type || resources_has_builtin(library->store, collection, name, file->digest))
        return true;
    ResourceInfo latest;
    Resource *holder = catalog_acquire(library->catalog, type, name, 0, &latest);
    catalog_release(library->catalog, holder);
    if (holder && !latest.builtin) {
        log_event("the built-in %s '%s' is left out: a user holds that name", type->noun, name);
        return true;
    }
    Draft draft = {.type = type,
                   .name = name,
                   .content_type = embedded_media_type(file),
                   .query = "",
                   .body = &(Buffer){.data = (char *)file->data, .size = file->size},
                   .builtin_digest = file->digest};
    pthread_mutex_lock(&library->lock);
    number_draft(library, &draft, "");
    bool committed = committer_apply(library->store->committer, library_insert, &draft);
    library_end(library, &draft, committed);
    return committed || log_error("cannot store the built-in %s '%s'", type->noun, name);
}

bool library_open(Library *library, Store *store) {
    *library = (Library){.catalog = catalog_create(fetch, store),
                         .store = store,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .purge_pending = true};
    bool ok = library->catalog && resources_visit(store, list_stored, library->catalog);
    for (const EmbeddedFile *file = embedded_files; ok && file->path; file++)
        ok = install_builtin(library, file);
    return ok;
}

void library_close(Library *library) {
    catalog_destroy(library->catalog);
}

typedef struct {
    int64_t version;
    bool deletes, shared;
} Edit;

static void apply_edit(void *context, ResourceInfo *info) {
    const Edit *edit = context;
    if (info->deleted || (edit->version && edit->version != info->version))
        return;
    if (edit->deletes)
        info->deleted = true;
    else
        info->shared = edit->shared;
}

static bool edit_versions(Library *library, Call *call, const ResourceInfo *named, Edit edit) {
    const char *collection = named->type->collection;
    pthread_mutex_lock(&library->lock);
    if (resource_check_writable(call, named->type, named->name)) {
        if (edit.deletes ? resources_delete(library->store, collection, named->name, edit.version)
                         : resources_share(library->store, collection, named->name, edit.version,
                                           edit.shared))
            catalog_each(library->catalog, named->type, named->name, apply_edit, &edit);
        else
            call_disk_full(call);
    }
    pthread_mutex_unlock(&library->lock);
    return call_ok(call);
}

bool library_share(Library *library, Call *call, const ResourceInfo *named, int64_t version,
                   bool shared) {
    return edit_versions(library, call, named, (Edit){.version = version, .shared = shared});
}

bool library_delete(Library *library, Call *call, const ResourceInfo *named, int64_t version) {
    if (!edit_versions(library, call, named, (Edit){.version = version, .deletes = true}))
        return false;
    library->purge_pending = true;
    library_purge(library);
    return true;
}

void library_purge(Library *library) {
    if (atomic_exchange(&library->purge_pending, false) && resources_purge(library->store))
        library->purge_pending = true;
}
