#include "handlers/archive/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <strings.h>
#include <sys/param.h>

#define ZLIB_CONST
#include <zlib.h>

#define CHUNK (256 * KIB)

enum {
    GZIP_WINDOW = 16 + MAX_WBITS,
    TAR_MAGIC_AT = 257
};

/* A link has the path of its target in place of data. */
typedef struct {
    ArchiveFile file;
    const char *target;
} Entry;

const ArchiveFile *archive_find(const Archive *archive, const char *path) {
    for (size_t i = 0; i < archive->count; i++)
        if (strcmp(archive->files[i].path, path) == 0)
            return &archive->files[i];
    return NULL;
}

bool archive_path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

const char *archive_resolve(Call *call, const char *from, const char *relative) {
    const char *slash = strrchr(from, '/');
    size_t size = slash ? (size_t)(slash - from) : 0;
    char *path = call_alloc(call, size + strlen(relative) + 2, 1);
    if (!path)
        return NULL;
    memcpy(path, from, size);
    for (size_t length; *(relative += strspn(relative, "/\\")); relative += length) {
        length = strcspn(relative, "/\\");
        if (length == 2 && strncmp(relative, "..", 2) == 0) {
            if (!size)
                return NULL;
            while (--size && path[size] != '/')
                continue;
        } else if (length != 1 || *relative != '.') {
            if (size)
                path[size++] = '/';
            size = (size_t)((char *)mempcpy(path + size, relative, length) - path);
        }
    }
    path[size] = '\0';
    return path;
}

static size_t unpacked_limit(const Call *call) {
    return call->caller.body_limit ? call->caller.body_limit : BUFFER_LIMIT;
}

static bool check_size(Call *call, const Buffer *content, size_t before) {
    if (content->failed)
        return call_out_of_memory(call);
    return before + content->size <= unpacked_limit(call) ||
           call_fail(call, STATUS_TOO_LARGE,
                     "the archive unpacks to more than the limit of %zu bytes (--max-body)",
                     unpacked_limit(call));
}

static bool refuse_damaged(Call *call, const char *cause) {
    return call_fail(
        call, STATUS_UNREADABLE,
        "the body is not a whole zip, tar or gzip file: %.200s; send it with --data-binary @FILE",
        cause ? cause : "it is cut short");
}

static bool is_gzip(const void *bytes, size_t size) {
    return size >= 2 && memcmp(bytes, "\x1F\x8B", 2) == 0;
}

/* zlib checks gzip's checksum, which libarchive does not. */
static bool gunzip(Call *call, Buffer *out, char name[256]) {
    z_stream stream = {.next_in = (const Bytef *)call->request.body,
                       .avail_in = (uInt)call->request.size};
    gz_header header = {.name_max = 255};
    header.name = (Bytef *)name;
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return call_out_of_memory(call);
    int code = inflateGetHeader(&stream, &header);
    while (code == Z_OK && (stream.next_out = (Bytef *)buffer_reserve(out, CHUNK)) &&
           check_size(call, out, 0)) {
        stream.avail_out = CHUNK;
        code = inflate(&stream, Z_NO_FLUSH);
        buffer_end_at(out, (char *)stream.next_out);
        if (code == Z_STREAM_END && is_gzip(stream.next_in, stream.avail_in))
            code = inflateReset(&stream); /* gzip files may be joined end to end */
    }
    if (check_size(call, out, 0) && code != Z_STREAM_END)
        refuse_damaged(call, stream.msg);
    inflateEnd(&stream);
    return call_ok(call);
}

static const char *keep(Call *call, const Buffer *content) {
    char *copy = arena_alloc(&call->arena, content->size + 1);
    if (!copy)
        call_out_of_memory(call);
    return copy ? memcpy(copy, buffer_text(content), content->size + 1) : NULL;
}

static bool is_from_macos(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return strstr(path, "__MACOSX/") || strncmp(name, "._", 2) == 0 ||
           strcmp(name, ".DS_Store") == 0;
}

/* Appends the entry unless it is no file. `total` counts the bytes unpacked. */
static bool read_entry(Call *call, struct archive *reader, struct archive_entry *header,
                       Buffer *entries, size_t *total) {
    const char *name = archive_entry_pathname(header);
    const char *hard = archive_entry_hardlink(header), *soft = archive_entry_symlink(header);
    Entry entry = {.file.path = archive_resolve(call, "", name ? name : "")};
    if (!entry.file.path)
        return call_fail(call, STATUS_INVALID, "the archive's entry '%.200s' climbs out of it",
                         name);
    if (hard || soft)
        entry.target =
            hard ? archive_resolve(call, "", hard) : archive_resolve(call, entry.file.path, soft);
    Buffer content = {0};
    la_ssize_t count = 1;
    for (char *end; count > 0 && (end = buffer_reserve(&content, CHUNK / 4)) &&
                    check_size(call, &content, *total);) {
        count = archive_read_data(reader, end, CHUNK / 4);
        buffer_end_at(&content, end + MAX(count, 0));
    }
    if (check_size(call, &content, *total) && count < 0)
        refuse_damaged(call, archive_error_string(reader));
    *total += content.size;
    bool is_file = !hard && archive_entry_filetype(header) == AE_IFREG;
    if (call_ok(call) && (is_file || entry.target) && !is_from_macos(entry.file.path)) {
        entry.file.data = is_file ? keep(call, &content) : NULL;
        entry.file.size = content.size;
        buffer_append(entries, &entry, sizeof entry);
    }
    buffer_free(&content);
    return call_ok(call) && (!entries->failed || call_out_of_memory(call));
}

static void read_entries(Call *call, struct archive *reader, Buffer *entries) {
    struct archive_entry *header;
    size_t total = 0;
    for (size_t count = 0; call_ok(call); count++) {
        int code = archive_read_next_header(reader, &header);
        if (code == ARCHIVE_EOF)
            return;
        if (code != ARCHIVE_OK && code != ARCHIVE_WARN)
            refuse_damaged(call, archive_error_string(reader));
        else if (count == ARCHIVE_MAX_ENTRIES)
            call_fail(call, STATUS_TOO_LARGE, "an archive may have %d entries",
                      ARCHIVE_MAX_ENTRIES);
        else
            read_entry(call, reader, header, entries, &total);
    }
}

/* A link counts as a copy of its file, and one that leads nowhere is left out. */
static void list_files(Call *call, const Entry *entries, size_t count, Archive *archive) {
    archive->files = call_alloc(call, count, sizeof *archive->files);
    size_t total = 0;
    for (const Entry *entry = entries; call_ok(call) && entry < entries + count; entry++) {
        const Entry *source = entry->target ? entries : entry;
        while (entry->target && source < entries + count &&
               (source->target || strcmp(source->file.path, entry->target) != 0))
            source++;
        if (source < entries + count && check_size(call, &(Buffer){0}, total += source->file.size))
            archive->files[archive->count++] =
                (ArchiveFile){entry->file.path, source->file.data, source->file.size};
    }
}

static void unpack(Call *call, const char *bytes, size_t size, Archive *archive) {
    /* libarchive gives names in the thread's own character set. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    struct archive *reader = archive_read_new();
    Buffer entries = {0};
    if (!reader)
        call_out_of_memory(call);
    else if (archive_read_support_format_tar(reader) != ARCHIVE_OK ||
             archive_read_support_format_zip_seekable(reader) != ARCHIVE_OK ||
             archive_read_open_memory(reader, bytes, size) != ARCHIVE_OK)
        refuse_damaged(call, archive_error_string(reader));
    else
        read_entries(call, reader, &entries);
    archive_read_free(reader);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    if (entries.size)
        list_files(call, (const Entry *)entries.data, entries.size / sizeof(Entry), archive);
    buffer_free(&entries);
}

bool archive_read(Call *call, Archive *archive) {
    *archive = (Archive){0};
    if (!call_ok(call))
        return false;
    Buffer plain = {0};
    char name[256] = "";
    if (!is_gzip(call->request.body, call->request.size)) {
        unpack(call, call->request.body, call->request.size, archive);
    } else if (!gunzip(call, &plain, name)) {
        buffer_free(&plain);
    } else if (plain.size > TAR_MAGIC_AT + 5 &&
               memcmp(plain.data + TAR_MAGIC_AT, "ustar", 5) == 0) {
        unpack(call, plain.data, plain.size, archive);
    } else {
        ArchiveFile file = {call_copy(call, name, sizeof name), keep(call, &plain), plain.size};
        *archive = (Archive){call_copy(call, &file, sizeof file), 1};
    }
    buffer_free(&plain);
    if (!archive->count)
        call_fail(call, STATUS_INVALID, "the archive holds no file");
    call->unreadable = !call_ok(call);
    return call_ok(call);
}
