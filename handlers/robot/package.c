#include "handlers/robot/package.h"

#include <stdio.h>

bool path_ends_with(const char *path, const char *ending) {
    size_t size = strlen(path), tail = strlen(ending);
    return size >= tail && strcmp(path + size - tail, ending) == 0 &&
           (size == tail || path[size - tail - 1] == '/');
}

static size_t list_files(const Archive *archive, const char *extension, const char *ending,
                         Buffer *list, const ArchiveFile **last) {
    size_t count = 0;
    for (const ArchiveFile *file = archive->files; file < archive->files + archive->count; file++) {
        if (ending ? !path_ends_with(file->path, ending)
                   : !archive_path_has_extension(file->path, extension))
            continue;
        if (list->size < 500)
            buffer_printf(list, "%s'%.120s'", count ? ", " : "", file->path);
        *last = file;
        count++;
    }
    return count;
}

/* The file that the field names, or the only one of its kind. NULL if there is none. */
static const ArchiveFile *choose_file(const Archive *archive, Field field, const char *extension) {
    const char *name = field_text_or(field, NULL);
    const ArchiveFile *file = name ? archive_find(archive, name) : NULL;
    if (file)
        return file;
    Buffer list = {0};
    size_t count = list_files(archive, extension, name, &list, &file);
    if (count > 1) {
        field_fail(field, "could be any of %zu files; add ?%s=FILE, such as: %s", count, field.key,
                   buffer_text(&list));
    } else if (name && !count) {
        list_files(archive, extension, NULL, &list, &file);
        field_fail(field, "'%.200s' is not in the archive, whose %s files are: %s", name, extension,
                   list.size ? list.data : "none");
    }
    buffer_free(&list);
    return count == 1 ? file : NULL;
}

bool package_open(const Field *upload, Package *package) {
    Call *call = upload->call;
    *package = (Package){call, call->body_type == BODY_ARCHIVE,
                         .urdf = {"", call->request.body, call->request.size}};
    if (!package->is_archive)
        return true;
    const Archive *archive = &package->archive;
    if (!archive_read(call, &package->archive))
        return false;
    const ArchiveFile *urdf = choose_file(archive, field_at(upload, "urdf"), ".urdf");
    package->srdf = choose_file(archive, field_at(upload, "srdf"), ".srdf");
    urdf = !urdf && archive->count == 1 ? archive->files : urdf;
    if (!urdf)
        return call_fail(call, STATUS_INVALID,
                         "the archive holds no .urdf file; if it has xacro, add the output of "
                         "`xacro robot.urdf.xacro > robot.urdf`");
    package->urdf = *urdf;
    return call_ok(call);
}

/* Seen from the URDF's folder, or else from the nearest folder above it that has such a file. */
static const ArchiveFile *find_nearby(const Package *package, const char *relative) {
    const char *urdf = package->urdf.path;
    char *from = call_copy(package->call, urdf, strlen(urdf) + 1);
    while (from) {
        const char *path = archive_resolve(package->call, from, relative);
        const ArchiveFile *file = path ? archive_find(&package->archive, path) : NULL;
        char *slash = strrchr(from, '/');
        if (file || !slash)
            return file;
        *slash = '\0';
    }
    return NULL;
}

/* Whether the nearest package.xml above the file names that package, or there is none. */
static bool may_be_in_package(const Package *package, const ArchiveFile *file, const char *name,
                              int name_size, bool must_be_named) {
    Package from_file = *package;
    from_file.urdf = *file;
    const ArchiveFile *manifest = find_nearby(&from_file, "package.xml");
    char tag[128];
    snprintf(tag, sizeof tag, ">%.*s<", name_size, name);
    const char *named = manifest ? strstr(manifest->data, "<name>") : NULL;
    return named ? strncmp(named + strlen("<name"), tag, strlen(tag)) == 0 : !must_be_named;
}

/* `name` is "PACKAGE/PATH". The package's folder may be anywhere, under another name, or be the
 * archive itself. */
static const ArchiveFile *find_in_package(const Package *package, const char *name) {
    const Archive *archive = &package->archive;
    const ArchiveFile *file = find_nearby(package, name), *end = archive->files + archive->count;
    const char *slash = strchr(name, '/');
    if (file || !slash)
        return file;
    for (file = archive->files; file < end; file++)
        if (path_ends_with(file->path, name))
            return file;
    int name_size = (int)(slash - name);
    for (file = archive->files; file < end; file++)
        if (path_ends_with(file->path, slash + 1) &&
            may_be_in_package(package, file, name, name_size, true))
            return file;
    file = find_nearby(package, slash + 1);
    return file && may_be_in_package(package, file, name, name_size, false) ? file : NULL;
}

const ArchiveFile *package_find(const Package *package, const char *name) {
    const char *scheme = strstr(name, "://");
    if (!scheme && *name != '/')
        return find_nearby(package, name);
    const char *path =
        archive_resolve(package->call, "",
                        scheme ? scheme + 3 + strspn(scheme + 3, "/") : name + strspn(name, "/"));
    if (!path || strncmp(name, "package:", 8) == 0 || strncmp(name, "model:", 6) == 0)
        return path ? find_in_package(package, path) : NULL;
    /* In a path on the author's machine, the package's folder is the one above "meshes". */
    const char *meshes = strstr(path, "/meshes/");
    const char *start = memrchr(path, '/', meshes ? (size_t)(meshes - path) : 0);
    const ArchiveFile *file = find_in_package(package, start ? start + 1 : path);
    const Archive *archive = &package->archive;
    for (size_t i = 0; !file && i < archive->count; i++)
        if (path_ends_with(path, archive->files[i].path))
            file = &archive->files[i];
    return file;
}
