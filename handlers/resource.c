#include "handlers/resource.h"

#include "base/number.h"
#include "handlers/operations.h"
#include "handlers/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define QUICK_LOAD_LIMIT (64 * KIB)

const char resource_name_rule[] =
    "1 to 64 letters, digits, '_', '-' or '.', starting with a letter or a digit";

bool resource_name_is_valid(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("_-.", name[length])))
        length++;
    return isalnum((unsigned char)name[0]) && !name[length] && length <= NAME_MAX_LENGTH;
}

bool resource_parse_reference(const char *text, char name[NAME_SIZE], int64_t *version) {
    size_t length = strcspn(text, "@");
    if (length > NAME_MAX_LENGTH)
        return false;
    *(char *)mempcpy(name, text, length) = '\0';
    *version = 0;
    if (text[length]) {
        char *end;
        *version = strtoll(text + length + 1, &end, 10);
        if (!isdigit((unsigned char)text[length + 1]) || *end || *version < 1)
            return false;
    }
    return resource_name_is_valid(name);
}

bool resource_is_visible(const ResourceInfo *info, const Caller *caller) {
    return info->builtin || info->shared || caller->reads_all ||
           strcmp(info->owner, caller->user) == 0;
}

enum {
    PIN_SIZE = 2 * NAME_SIZE + NUMBER_TEXT_MAX
};

/* Writes " robots/arm@" and returns its end. */
static char *put_pin_prefix(char pin[PIN_SIZE], const ResourceType *type, const char *name) {
    return stpcpy(stpcpy(stpcpy(stpcpy(stpcpy(pin, " "), type->collection), "/"), name), "@");
}

/* The newest pinned version: a request may name "arm" and an older "arm@1" side by side. */
static int64_t pinned_version(const char *pins, const ResourceType *type, const char *name) {
    if (!pins)
        return 0;
    char prefix[PIN_SIZE];
    size_t length = (size_t)(put_pin_prefix(prefix, type, name) - prefix);
    int64_t newest = 0;
    for (const char *pin = pins; (pin = strstr(pin, prefix)); pin += length) {
        int64_t version = strtoll(pin + length, NULL, 10);
        newest = MAX(version, newest);
    }
    return newest;
}

static bool is_pinned(const char *pins, const ResourceInfo *info) {
    char pin[PIN_SIZE];
    stpcpy(number_format_integer(put_pin_prefix(pin, info->type, info->name), info->version), " ");
    return pins && strstr(pins, pin);
}

typedef struct {
    const char *pins;
    bool found;
} DeletionSearch;

static void find_deleted(void *context, ResourceInfo *info) {
    DeletionSearch *search = context;
    search->found |= info->deleted && is_pinned(search->pins, info);
}

bool resource_pins_any_deleted(Catalog *catalog, const char *pins) {
    DeletionSearch search = {pins, false};
    for (size_t i = 0; *pins && i < RESOURCE_TYPE_COUNT; i++)
        if (strstr(pins, resource_types[i]->collection))
            catalog_each(catalog, resource_types[i], NULL, find_deleted, &search);
    return search.found;
}

void call_write_pins(const Call *call, Buffer *pins) {
    for (size_t i = 0; i < call->resource_count; i++) {
        const ResourceInfo *info = catalog_identity(call->resources[i]);
        char pin[PIN_SIZE];
        char *end = put_pin_prefix(pin, info->type, info->name);
        buffer_append(pins, pin, (size_t)(number_format_integer(end, info->version) - pin));
    }
    if (call->resource_count)
        buffer_append_text(pins, " ");
}

typedef struct {
    const Caller *caller;
    Suggestion suggestion;
} NameSearch;

static void offer_name(void *context, ResourceInfo *info) {
    NameSearch *search = context;
    if (!info->deleted && resource_is_visible(info, search->caller))
        suggestion_offer(&search->suggestion, info->name, strlen(info->name));
}

static void refuse_unknown(Field field, const ResourceType *type, const char *reference) {
    Call *call = field.call;
    NameSearch search = {&call->caller, {.wanted = reference}};
    catalog_each(call->caller.catalog, type, NULL, offer_name, &search);
    field_fail(field, "names no %s: '%s' is not in /v1/%s (the nearest is '%s')", type->noun,
               reference, type->collection, search.suggestion.nearest);
    call->problem.status = STATUS_NOT_FOUND;
}

static bool hold(Call *call, Resource *resource) {
    bool held = false;
    for (size_t i = 0; i < call->resource_count; i++)
        held |= call->resources[i] == resource;
    if (!held && call->resource_count < CALL_MAX_RESOURCES) {
        call->resources[call->resource_count++] = resource;
        return true;
    }
    catalog_release(call->caller.catalog, resource);
    return held || call_fail(call, STATUS_INVALID, "a request may name at most %d resources",
                             CALL_MAX_RESOURCES);
}

static const void *parse_stored(Call *call, Resource *resource, const ResourceInfo *info) {
    ResourceSource source;
    void *value = NULL;
    if (catalog_fetch(call->caller.catalog, info, &source)) {
        Request request = {buffer_text(&source.body), source.body.size,
                           buffer_text(&source.content_type), buffer_text(&source.query)};
        Call upload;
        if (call_open(&upload, &request, info->type->bodies, &(Caller){.user = ""}))
            value = info->type->load(&upload);
        if (!value)
            call_fail(call, STATUS_INTERNAL, "the stored %s '%s' does not load: %s",
                      info->type->noun, info->name, upload.problem.detail);
        call_close(&upload);
    } else {
        call_fail(call, STATUS_GONE, "the %s '%s@%lld' is no longer stored", info->type->noun,
                  info->name, (long long)info->version);
    }
    resource_source_free(&source);
    return value ? catalog_keep(call->caller.catalog, resource, value) : NULL;
}

const void *call_resource(Field field, const ResourceType *type, const char *fallback) {
    Call *call = field.call;
    const Caller *caller = &call->caller;
    const char *reference = fallback ? field_text_or(field, fallback) : field_text(field);
    char name[NAME_SIZE];
    int64_t version;
    if (!call_ok(call))
        return NULL;
    if (!resource_parse_reference(reference, name, &version)) {
        field_fail(field, "must name a %s as \"name\" or \"name@version\", not \"%.80s\"",
                   type->noun, reference);
        return NULL;
    }
    int64_t run_pin = pinned_version(caller->pins, type, name);
    int64_t pinned = run_pin ? run_pin : pinned_version(call->memory_pins, type, name);

    ResourceInfo info;
    Resource *resource =
        catalog_acquire(caller->catalog, type, name, version ? version : pinned, &info);
    bool accepted = resource && caller->queued && is_pinned(caller->pins, &info);
    bool visible = accepted || (resource && resource_is_visible(&info, caller));
    if (!visible || (info.deleted && !accepted)) {
        catalog_release(caller->catalog, resource);
        if (visible && pinned)
            call_fail(call, STATUS_GONE, "the %s '%s@%lld', which %s pins, has been deleted",
                      type->noun, name, (long long)info.version, run_pin ? "the run" : "memory");
        else
            refuse_unknown(field, type, reference);
        return NULL;
    }
    if (!hold(call, resource))
        return NULL;
    const void *value = catalog_cached(caller->catalog, resource);
    if (value)
        return value;
    if (caller->must_not_load && !info.builtin && info.size > QUICK_LOAD_LIMIT) {
        call->deferred = call->awaits_load = true;
        return NULL;
    }
    return parse_stored(call, resource, &info);
}

bool resource_check_writable(Call *call, const ResourceType *type, const char *name) {
    ResourceInfo info;
    Resource *latest = catalog_acquire(call->caller.catalog, type, name, 0, &info);
    catalog_release(call->caller.catalog, latest);
    if (!latest || !call_ok(call))
        return call_ok(call);
    if (!info.builtin && (call->caller.writes_all || strcmp(info.owner, call->caller.user) == 0))
        return true;
    strcpy(call->problem.field, "name");
    return call_fail(call, STATUS_CONFLICT, "the %s name '%s' %s", type->noun, name,
                     info.builtin ? "is built in and read-only" : "belongs to another user");
}
