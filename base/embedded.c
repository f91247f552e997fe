#include "base/embedded.h"

#include "base/common.h"

#include <string.h>

const EmbeddedFile *embedded_find(const char *path) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

const char *embedded_media_type(const EmbeddedFile *file) {
    static const struct {
        const char *extension, *type;
    } types[] = {
        {".css", "text/css; charset=utf-8"},   {".csv", "text/csv"},
        {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
        {".json", "application/json"},         {".svg", "image/svg+xml"},
        {".urdf", "application/xml"},          {".yaml", "application/yaml"},
    };
    const char *extension = strrchr(file->path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i].extension) == 0)
            return types[i].type;
    return "application/octet-stream";
}
