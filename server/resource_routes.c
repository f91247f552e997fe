/* /v1/robots, /v1/trajectories, /v1/datasets and /v1/models. */
#include "handlers/resource.h"
#include "server/routes.h"
#include "server/service.h"

#include <stdio.h>

static void write_info(Buffer *out, const ResourceInfo *info) {
    write_text(out, "name", info->name);
    write_integer(out, "version", info->version);
    write_text(out, "owner", info->builtin ? NULL : info->owner);
    write_bool(out, "builtin", info->builtin);
    write_bool(out, "shared", info->shared || info->builtin);
    write_instant(out, "created_at", info->created_us);
    write_integer(out, "size", (int64_t)info->size);
}

typedef struct {
    Call *call;
    const char *kind;    /* "" for any */
    ResourceInfo latest; /* of the name at hand; version 0 before the first */
} Listing;

static void flush_name(Listing *listing) {
    const ResourceInfo *info = &listing->latest;
    if (!info->version || !resource_is_visible(info, &listing->call->caller) ||
        (*listing->kind && strcmp(listing->kind, info->kind) != 0))
        return;
    Buffer *out = &listing->call->reply;
    write_object(out, NULL);
    write_info(out, info);
    if (*info->kind)
        write_text(out, "kind", info->kind);
    write_object_end(out);
}

static void list_version(void *context, ResourceInfo *info) {
    Listing *listing = context;
    if (info->deleted)
        return;
    if (strcmp(info->name, listing->latest.name) != 0)
        flush_name(listing);
    listing->latest = *info;
}

bool route_list_resources(Exchange *exchange, Call *call) {
    const ResourceType *type = exchange->collection;
    const Field *query = call_fields(call, type == &model_type ? "kind" : "");
    Listing listing = {.call = call, .kind = field_text_or(field_at(query, "kind"), "")};
    write_array(&call->reply, type->collection);
    catalog_each(call->caller.catalog, type, NULL, list_version, &listing);
    flush_name(&listing);
    write_array_end(&call->reply);
    write_object_end(&call->reply);
    return respond_json(exchange, STATUS_OK, &call->reply, type->collection);
}

static void store_upload(Exchange *exchange, Call *upload) {
    Service *service = exchange->service;
    const ResourceType *type = exchange->collection;
    Buffer document = {0};
    Draft draft = {.type = type,
                   .name = exchange->subject,
                   .sharing = sharing_of(upload),
                   .content_type = exchange->content_type,
                   .query = buffer_text(&exchange->query),
                   .body = &exchange->body,
                   .value = type->load(upload)};
    if (!draft.value) {
        call_out_of_memory(upload);
        return;
    }
    if (type == &model_type) {
        model_write_document(upload, &document);
        draft.body = &document;
        draft.query = "";
    }
    type->describe(draft.value, &upload->reply);
    if (library_begin(&service->library, upload, &draft)) {
        bool committed = store_apply_durably(service->store, library_insert, &draft);
        library_end(&service->library, &draft, committed);
        if (!committed)
            call_disk_full(upload);
    }
    buffer_free(&document);
    if (!call_ok(upload))
        return;
    Buffer body = {0};
    write_object(&body, NULL);
    write_info(&body, &draft.info);
    write_raw(&body, NULL, upload->reply.data + 1, upload->reply.size - 1);
    write_warnings(&body, &upload->warnings);
    write_object_end(&body);
    char location[3 * NAME_SIZE];
    snprintf(location, sizeof location, "/v1/%s/%s@%lld", type->collection, draft.name,
             (long long)draft.info.version);
    respond_header(exchange, "Location", location);
    respond(exchange, STATUS_CREATED, JSON_TYPE, &body);
}

bool route_put_resource(Exchange *exchange, Call *call) {
    const ResourceType *type = exchange->collection;
    if (!resource_name_is_valid(exchange->subject))
        call_fail(call, STATUS_INVALID, "the name of a %s must be %s", type->noun,
                  resource_name_rule);
    if (!resource_check_writable(call, type, exchange->subject))
        return true;
    if (!store_has_room(exchange->service->store, exchange->body.size))
        return !call_disk_full(call);
    Request request = {buffer_text(&exchange->body), exchange->body.size, exchange->content_type,
                       buffer_text(&exchange->query)};
    Call upload;
    if (call_open(&upload, &request, type->bodies, &call->caller))
        store_upload(exchange, &upload);
    call->problem = upload.problem;
    call_close(&upload);
    return true;
}

/* The version that the path names. `*version` is 0 if it gives only a name. */
static bool find_named(Exchange *exchange, Call *call, ResourceInfo *info, int64_t *version) {
    const ResourceType *type = exchange->collection;
    char name[NAME_SIZE];
    call_fields(call, "");
    Resource *resource = resource_parse_reference(exchange->subject, name, version)
                             ? catalog_acquire(call->caller.catalog, type, name, *version, info)
                             : NULL;
    catalog_release(call->caller.catalog, resource);
    if (resource && !info->deleted && resource_is_visible(info, &call->caller))
        return call_ok(call);
    call_fail(call, STATUS_NOT_FOUND, "there is no %s '%s'; GET /v1/%s lists them", type->noun,
              exchange->subject, type->collection);
    return false;
}

static bool fetch_source(Call *call, const ResourceInfo *info, ResourceSource *source) {
    return catalog_fetch(call->caller.catalog, info, source) ||
           call_fail(call, STATUS_INTERNAL, "the stored %s could not be read", info->type->noun);
}

static void write_version(void *context, ResourceInfo *info) {
    Call *call = context;
    if (!info->deleted && resource_is_visible(info, &call->caller))
        write_integer(&call->reply, NULL, info->version);
}

bool route_get_resource(Exchange *exchange, Call *call) {
    ResourceInfo info;
    int64_t version;
    if (!find_named(exchange, call, &info, &version))
        return true;
    write_info(&call->reply, &info);
    write_array(&call->reply, "versions");
    catalog_each(call->caller.catalog, info.type, info.name, write_version, call);
    write_array_end(&call->reply);
    if (info.type == &model_type) {
        ResourceSource source;
        if (fetch_source(call, &info, &source)) {
            const char *end = strrchr(source.body.data, '}');
            write_raw(&call->reply, NULL, source.body.data + 1,
                      (size_t)(end - source.body.data) - 1);
        }
        resource_source_free(&source);
        return true;
    }
    char reference[2 * NAME_SIZE];
    snprintf(reference, sizeof reference, "%s@%lld", info.name, (long long)info.version);
    const void *value = call_resource(field_at(&call->root, "name"), info.type, reference);
    if (value)
        info.type->describe(value, &call->reply);
    return true;
}

bool route_resource_source(Exchange *exchange, Call *call) {
    ResourceInfo info;
    int64_t version;
    if (!find_named(exchange, call, &info, &version))
        return true;
    ResourceSource source;
    if (fetch_source(call, &info, &source))
        respond_upload(exchange, buffer_text(&source.content_type), &source.body);
    resource_source_free(&source);
    return true;
}

static bool find_own(Exchange *exchange, Call *call, ResourceInfo *info, int64_t *version) {
    return find_named(exchange, call, info, version) &&
           (info->builtin || check_owner(exchange, call, info->owner, info->type->noun));
}

bool route_share_resource(Exchange *exchange, Call *call) {
    ResourceInfo info;
    int64_t version;
    if (sharing_of(call) == SHARING_UNSAID)
        field_fail(field_at(&call->root, "shared"), "is missing: expected true or false");
    if (find_own(exchange, call, &info, &version) &&
        library_share(&exchange->service->library, call, &info, version, call->shared)) {
        info.shared = call->shared;
        write_info(&call->reply, &info);
    }
    return true;
}

bool route_delete_resource(Exchange *exchange, Call *call) {
    ResourceInfo info;
    int64_t version;
    if (find_own(exchange, call, &info, &version) &&
        library_delete(&exchange->service->library, call, &info, version)) {
        store_shrink(exchange->service->store);
        maintenance_wake(&exchange->service->maintenance);
        respond(exchange, STATUS_NO_CONTENT, NULL, NULL);
    }
    return true;
}
