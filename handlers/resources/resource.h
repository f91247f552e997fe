/* Resolves the names in a request to stored resources, with access checked and versions pinned. */
#pragma once

#include "handlers/requests/call.h"

/* The parsed resource that the field names as "arm" or "arm@2", or `fallback` names when the field
 * is absent (NULL makes it required). It lives as long as the call. NULL with a problem. */
const void *call_resource(Field field, const ResourceType *type, const char *fallback);

/* Appends the versions that the call has used, as " robots/arm@2 models/weld@1 ". */
void call_write_pins(const Call *call, Buffer *pins);

/* Whether any version that the call uses has been deleted since. */
bool call_holds_deleted(const Call *call);

/* Reads a stored upload; false with a problem. Free the source in any case. */
bool call_fetch_source(Call *call, const ResourceInfo *info, ResourceSource *source);

/* Splits "arm@2"; the version is 0 when there is none. False if the text is no such thing. */
bool resource_parse_reference(const char *text, char name[NAME_SIZE], int64_t *version);
bool resource_name_is_valid(const char *name);
extern const char resource_name_rule[];

bool resource_is_visible(const ResourceInfo *info, const Caller *caller);

/* False, with a 409, if the name is built in or another user holds it, or if it holds
 * another `kind` (which may be NULL for any). */
bool resource_check_writable(Call *call, const ResourceType *type, const char *name,
                             const char *kind);
