/* Resolves the names in a request to stored resources, with access checked and versions pinned. */
#pragma once

#include "handlers/call.h"

/* The parsed resource that the field names as "arm" or "arm@2", or `fallback` names when the field
 * is absent (NULL makes it required). It lives as long as the call. NULL with a problem, or when
 * the call was deferred. */
const void *call_resource(Field field, const ResourceType *type, const char *fallback);

/* Appends the versions that the call has used, as " robots/arm@2 models/weld@1 ". */
void call_write_pins(const Call *call, Buffer *pins);

bool resource_pins_any_deleted(Catalog *catalog, const char *pins);

/* Splits "arm@2"; the version is 0 when there is none. False if the text is no such thing. */
bool resource_parse_reference(const char *text, char name[NAME_SIZE], int64_t *version);
bool resource_name_is_valid(const char *name);
extern const char resource_name_rule[];

bool resource_is_visible(const ResourceInfo *info, const Caller *caller);

/* False, with a 409, if the name is built in or another user holds it. */
bool resource_check_writable(Call *call, const ResourceType *type, const char *name);
