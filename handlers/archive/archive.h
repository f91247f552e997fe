/* Several files in one upload: zip, tar, or gzip of a tar or of one file. They are read in memory
 * and never unpacked to disk. The limit on a body applies to what it unpacks to. */
#pragma once

#include "handlers/requests/call.h"

enum {
    ARCHIVE_MAX_ENTRIES = 20000
};

typedef struct {
    const char *path; /* such as "meshes/base.stl"; "" for a gzipped file that gives no name */
    const char *data; /* followed by a NUL */
    size_t size;
} ArchiveFile;

/* Files in the order stored, without folders and macOS's own files. A link stands as the file that
 * it leads to within the archive. It all lives as long as the call. */
typedef struct {
    ArchiveFile *files;
    size_t count;
} Archive;

/* Unpacks the call's body, whose first bytes tell its format. False with a problem. */
bool archive_read(Call *call, Archive *archive);

/* NULL if no file has exactly that path. */
const ArchiveFile *archive_find(const Archive *archive, const char *path);

/* The path of `relative`, seen from the folder of the file `from`, without "." and "..". NULL if it
 * climbs out of the archive, or with a problem. */
const char *archive_resolve(Call *call, const char *from, const char *relative);

/* Whether the path ends with the extension, such as ".urdf", in any letter case. */
bool archive_path_has_extension(const char *path, const char *extension);
