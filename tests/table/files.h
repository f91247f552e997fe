/* Tables read in process, and archives to read. */
#pragma once

#include "tests/support/check.h"

#include "handlers/table/table.h"

/* Each reading closes the call before it. */
extern Call call;
int close_call(void **state);

/* `query` is a JSON object of strings, or "". */
const Table *read_request(const char *body, size_t size, const char *content_type,
                          const char *query);
const Table *read_bytes(const char *body, size_t size, const char *content_type);
const Table *read_text(const char *text);
const double *numbers(const Table *table, const char *name);

/* A zip of paths and contents in turn, up to a NULL. It lasts until the next. */
Span zip_of(const char *const *entries);
