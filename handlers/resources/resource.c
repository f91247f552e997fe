#include "handlers/resources/resource.h"

#include "base/number.h"
#include "handlers/requests/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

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

bool call_holds_deleted(const Call *call) {
    bool found = false;
    for (size_t i = 0; i < call->resource_count; i++) {
        const ResourceInfo *held = resource_identity(call->resources[i]);
        found |=
            resource_look_up(call->caller.resources, held->type, held->name, held->version).deleted;
    }
    return found;
}

void call_write_pins(const Call *call, Buffer *pins) {
    for (size_t i = 0; i < call->resource_count; i++) {
        const ResourceInfo *info = resource_identity(call->resources[i]);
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
    resource_index_each(call->caller.resources, type, NULL, offer_name, &search);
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
    resource_release(call->caller.resources, resource);
    return held || call_fail(call, STATUS_INVALID, "a request may name at most %d resources",
                             CALL_MAX_RESOURCES);
}

bool call_fetch_source(Call *call, const ResourceInfo *info, ResourceSource *source) {
    if (resource_fetch(call->caller.resources, info, source))
        return true;
    if (source->body.failed)
        return call_out_of_memory(call);
    return call_fail(call, info->deleted ? STATUS_GONE : STATUS_INTERNAL,
                     "the stored %s '%s@%lld' is missing or damaged; restore it from a backup, or "
                     "upload it again",
                     info->type->noun, info->name, (long long)info->version);
}

static void *load_stored(Call *call, const ResourceInfo *info) {
    ResourceSource source;
    void *value = NULL;
    if (call_fetch_source(call, info, &source)) {
        Request request = {buffer_text(&source.body), source.body.size,
                           buffer_text(&source.content_type), buffer_text(&source.query)};
        Call upload;
        if (call_open(&upload, &request, info->type->bodies,
                      &(Caller){.user = "", .reloads = true})) {
            upload.derived = buffer_take(&source.derived);
            value = info->type->load(&upload);
        }
        Status status = upload.problem.status;
        if (!value && (status == STATUS_BUSY || status == STATUS_TOO_LARGE))
            call_out_of_memory(call);
        else if (!value)
            call_fail(call, STATUS_INTERNAL, "the stored %s '%s' does not load: %s",
                      info->type->noun, info->name, upload.problem.detail);
        call_close(&upload);
    }
    resource_source_free(&source);
    return value;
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
        resource_acquire(caller->resources, type, name, version ? version : pinned, &info);
    bool accepted = resource && caller->queued && is_pinned(caller->pins, &info);
    bool visible = accepted || (resource && resource_is_visible(&info, caller));
    if (!visible || (info.deleted && !accepted)) {
        resource_release(caller->resources, resource);
        if (visible && pinned)
            call_fail(call, STATUS_GONE, "the %s '%s@%lld', which %s pins, has been deleted",
                      type->noun, name, (long long)info.version, run_pin ? "the run" : "memory");
        else
            refuse_unknown(field, type, reference);
        return NULL;
    }
    if (!hold(call, resource))
        return NULL;
    if (caller->is_robot)
        resource_keep_warm(caller->resources, resource);
    const void *cached = resource_await(caller->resources, resource, caller->before_waiting);
    if (cached)
        return cached;
    void *value = load_stored(call, &info);
    resource_keep(caller->resources, resource, value);
    return value;
}

bool resource_check_writable(Call *call, const ResourceType *type, const char *name,
                             const char *kind) {
    ResourceInfo info = resource_look_up(call->caller.resources, type, name, 0);
    if (!info.version || !call_ok(call))
        return call_ok(call);
    if (info.builtin || !(call->caller.writes_all || strcmp(info.owner, call->caller.user) == 0))
        call_fail(call, STATUS_CONFLICT, "the %s name '%s' %s", type->noun, name,
                  info.builtin ? "is built in and read-only" : "belongs to another user");
    else if (kind && strcmp(kind, info.kind) != 0)
        call_fail(call, STATUS_CONFLICT,
                  "the name '%s' holds a %s of kind '%s', not '%s'; choose another name, or delete "
                  "it first",
                  name, type->noun, info.kind, kind);
    if (!call_ok(call))
        strcpy(call->problem.field, "name");
    return call_ok(call);
}
