/* /v1/COLLECTION: the routes that every type of resource has. */
#include "base/budget.h"
#include "handlers/resources/resource.h"
#include "server/routes/routes.h"

#include <stdio.h>

enum {
    TAG_SIZE = 3 * NAME_SIZE
};

static const char *tag_of(const ResourceInfo *info, char tag[TAG_SIZE]) {
    snprintf(tag, TAG_SIZE, "\"%s@%lld\"", info->name, (long long)info->version);
    return tag;
}

/* Checks If-Match and If-None-Match against `latest`, whose version is 0 if there is none. */
static Expectation expect(const Exchange *exchange, Call *call, const ResourceInfo *latest) {
    check_conditions(exchange, call, latest->version ? tag_of(latest, (char[TAG_SIZE]){0}) : NULL);
    return (Expectation){*exchange->if_match || *exchange->if_none_match, latest->version};
}

static void write_info(const Exchange *exchange, Buffer *out, const ResourceInfo *info) {
    write_text(out, "name", info->name);
    write_integer(out, "version", info->version);
    write_text(out, "owner", info->builtin ? NULL : info->owner);
    write_bool(out, "builtin", info->builtin);
    write_bool(out, "shared", info->shared || info->builtin);
    write_instant(out, "created_at", ids_time_of(&exchange->service->store->ids, info->id));
    write_integer(out, "size", (int64_t)info->size);
}

typedef struct {
    const Exchange *exchange;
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
    write_info(listing->exchange, out, info);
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
    const Field *query = call_fields(call, type->read_kind ? "kind" : "");
    Listing listing = {
        .exchange = exchange, .call = call, .kind = field_text_or(field_at(query, "kind"), "")};
    budget_set_thread(0, false); /* robots need the index's lock, so do not wait for memory */
    write_array(&call->reply, type->collection);
    resource_index_each(call->caller.resources, type, NULL, list_version, &listing);
    flush_name(&listing);
    write_array_end(&call->reply);
    write_object_end(&call->reply);
    return respond(exchange, STATUS_OK, JSON_TYPE, &call->reply) &&
           respond_as_table(exchange, type->collection);
}

static void store_upload(Exchange *exchange, Call *upload, Expectation expected) {
    Service *service = exchange->service;
    const ResourceType *type = exchange->collection;
    Buffer document = {0};
    Draft draft = {.type = type,
                   .name = exchange->subject,
                   .sharing = upload->sharing,
                   .expected = expected,
                   .content_type = exchange->content_type,
                   .query = buffer_text(&exchange->query),
                   .body = &exchange->body,
                   .value = type->load(upload)};
    if (!draft.value) {
        call_out_of_memory(upload);
        return;
    }
    if (type->write_document) {
        type->write_document(upload, &document);
        draft.body = &document;
        draft.query = "";
    }
    type->describe(draft.value, &upload->reply);
    if (resource_store_begin(&service->resources, upload, &draft))
        resource_store_end(&service->resources, upload, &draft,
                           store_apply_durably(service->store, resource_store_insert, &draft));
    buffer_free(&document);
    if (!call_ok(upload))
        return;
    Buffer body = {0};
    write_object(&body, NULL);
    write_info(exchange, &body, &draft.info);
    write_raw(&body, NULL, upload->reply.data + 1, upload->reply.size - 1);
    write_warnings(&body, &upload->warnings);
    write_object_end(&body);
    char location[3 * NAME_SIZE];
    snprintf(location, sizeof location, "/v1/%s/%s@%lld", type->collection, draft.name,
             (long long)draft.info.version);
    respond_header(exchange, "Location", location);
    respond_header(exchange, "ETag", tag_of(&draft.info, (char[TAG_SIZE]){0}));
    respond(exchange, STATUS_CREATED, JSON_TYPE, &body);
}

/* Gives the description of the upload, and stores nothing. */
static void try_upload(const ResourceType *type, Call *upload, Buffer *out) {
    json_object_del(upload->root.json, "dry_run");
    void *value = type->load(upload);
    if (!value) {
        call_out_of_memory(upload);
        return;
    }
    type->describe(value, out);
    write_warnings(out, &upload->warnings);
    type->destroy(value);
}

/* What can be refused before the upload is parsed. */
static Expectation check_destination(Exchange *exchange, Call *call) {
    const ResourceType *type = exchange->collection;
    if (!resource_name_is_valid(exchange->subject))
        call_fail(call, STATUS_INVALID, "the name of a %s must be %s", type->noun,
                  resource_name_rule);
    ResourceInfo latest = resource_look_up(call->caller.resources, type, exchange->subject, 0);
    resource_check_writable(call, type, exchange->subject, NULL);
    Expectation expected = expect(exchange, call, &latest);
    if (!disk_has_room(&exchange->service->store->disk, exchange->body.size))
        call_disk_full(call);
    return expected;
}

bool route_put_resource(Exchange *exchange, Call *call) {
    /* `false` is refused, since an upload's query is stored with it and read again. */
    Field dry_run = field_at(&call->root, "dry_run");
    bool stores = !field_given(dry_run);
    if (!field_bool_or(dry_run, true))
        field_fail(dry_run, "can only be true; leave it out to store the upload");
    Expectation expected = stores ? check_destination(exchange, call) : (Expectation){0};
    if (!call_ok(call))
        return true;
    Request request = {buffer_text(&exchange->body), exchange->body.size, exchange->content_type,
                       buffer_text(&exchange->query)};
    Call upload;
    if (call_open(&upload, &request, exchange->collection->bodies, &call->caller) && stores)
        store_upload(exchange, &upload, expected);
    else if (call_ok(&upload))
        try_upload(exchange->collection, &upload, &call->reply);
    call->problem = upload.problem;
    call_close(&upload);
    return true;
}

/* The version that the path names. `*version` is 0 if it gives only a name. */
static bool find_named(Exchange *exchange, Call *call, ResourceInfo *info, int64_t *version) {
    const ResourceType *type = exchange->collection;
    char name[NAME_SIZE];
    call_fields(call, "");
    bool is_name = resource_parse_reference(exchange->subject, name, version);
    *info = is_name ? resource_look_up(call->caller.resources, type, name, *version)
                    : (ResourceInfo){0};
    if (info->version && !info->deleted && resource_is_visible(info, &call->caller))
        return call_ok(call);
    call_fail(call, STATUS_NOT_FOUND, "there is no %s '%s'; GET /v1/%s lists them", type->noun,
              exchange->subject, type->collection);
    return false;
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
    respond_header(exchange, "ETag", tag_of(&info, (char[TAG_SIZE]){0}));
    write_info(exchange, &call->reply, &info);
    write_array(&call->reply, "versions");
    resource_index_each(call->caller.resources, info.type, info.name, write_version, call);
    write_array_end(&call->reply);
    if (info.type->write_document) {
        ResourceSource source;
        if (call_fetch_source(call, &info, &source)) {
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
    if (call_fetch_source(call, &info, &source))
        respond_upload(exchange, buffer_text(&source.content_type), &source.body);
    resource_source_free(&source);
    return true;
}

static bool edit_own(Exchange *exchange, Call *call, ResourceInfo *info, ResourceEdit edit) {
    if (!find_named(exchange, call, info, &edit.version) ||
        !(info->builtin || check_owner(exchange, call, info->owner, info->type->noun)))
        return false;
    edit.expected = expect(exchange, call, info);
    edit.expected.applies &= !edit.version; /* a version that is named cannot change */
    return call_ok(call) && resource_store_edit(&exchange->service->resources, call, info, edit);
}

bool route_share_resource(Exchange *exchange, Call *call) {
    ResourceInfo info;
    bool shared = read_shared(call);
    if (edit_own(exchange, call, &info, (ResourceEdit){.shared = shared})) {
        info.shared = shared;
        write_info(exchange, &call->reply, &info);
    }
    return true;
}

bool route_delete_resource(Exchange *exchange, Call *call) {
    ResourceInfo info;
    if (edit_own(exchange, call, &info, (ResourceEdit){.deletes = true})) {
        store_shrink(exchange->service->store);
        respond(exchange, STATUS_NO_CONTENT, NULL, NULL);
    }
    return true;
}
