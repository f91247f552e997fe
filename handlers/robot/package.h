/* The files of a robot's upload: a bare URDF, or an archive of ROS packages. */
#pragma once

#include "handlers/archive/archive.h"

typedef struct {
    Call *call;
    bool is_archive;
    Archive archive;
    ArchiveFile urdf;
    const ArchiveFile *srdf; /* or NULL */
} Package;

/* By the upload's `urdf` and `srdf`, where there are several. False with a problem. */
bool package_open(const Field *upload, Package *package);

/* The file that the URDF names by a package://, file:// or relative name; NULL if there is none. */
const ArchiveFile *package_find(const Package *package, const char *name);

/* Whether `ending` is the path, or all of it after some slash. */
bool path_ends_with(const char *path, const char *ending);
