/* Files that the build put inside the executable. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* from the project's root */
    const char *data; /* followed by a NUL */
    size_t size;
    const char *digest; /* SHA-256 in hexadecimal */
} EmbeddedFile;

/* Ends with a NULL path. */
extern const EmbeddedFile embedded_files[];

/* NULL if there is no such file. */
const EmbeddedFile *embedded_find(const char *path);

const char *embedded_media_type(const EmbeddedFile *file);
