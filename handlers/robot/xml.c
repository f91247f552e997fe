#include "handlers/robot/xml.h"

#include <ctype.h>
#include <expat.h>
#include <string.h>

enum {
    MAX_DEPTH = 100
};

typedef struct {
    Call *call;
    XmlVisit *visit; /* NULL while it only tries an encoding */
    void *context;
    XML_Parser parser;
    size_t depth, skipped_lines;
    const char *error; /* expat's, with the place below */
    size_t line, column;
} XmlWalk;

/* Version 2.9 deprecates the narrower ones. */
#if XML_MAJOR_VERSION > 2 || XML_MINOR_VERSION >= 9
#define XML_GetCurrentLineNumber XML_GetCurrentLineNumber64
#define XML_GetCurrentColumnNumber XML_GetCurrentColumnNumber64
#endif

static size_t line_of(const XmlWalk *walk) {
    return XML_GetCurrentLineNumber(walk->parser) + walk->skipped_lines;
}

static void open_element(void *context, const char *name, const char **attributes) {
    XmlWalk *walk = context;
    XmlElement element = {name, attributes, walk->depth++, line_of(walk)};
    if (element.depth == 0 && strcmp(name, "robot") != 0)
        call_fail(walk->call, STATUS_INVALID,
                  "the file's root is <%.40s>, not <robot>; convert it to URDF", name);
    else if (element.depth > MAX_DEPTH)
        call_fail(walk->call, STATUS_INVALID, "line %zu: elements nest more than %d deep",
                  element.line, MAX_DEPTH);
    else if (walk->visit)
        walk->visit(walk->context, &element);
    if (!call_ok(walk->call))
        XML_StopParser(walk->parser, XML_FALSE);
}

static void close_element(void *context, const char *name) {
    (void)name;
    ((XmlWalk *)context)->depth--;
}

static void refuse_doctype(void *context, const char *name, const char *system, const char *public,
                           int has_declarations) {
    (void)name, (void)system, (void)public;
    XmlWalk *walk = context;
    if (!has_declarations)
        return;
    call_fail(walk->call, STATUS_INVALID,
              "line %zu: a DOCTYPE with entities or other declarations is not read; expand it with "
              "`xmllint --noent --dropdtd`",
              line_of(walk));
    XML_StopParser(walk->parser, XML_FALSE);
}

/* With no `encoding`, the file's own declaration counts. */
static bool parse(XmlWalk *walk, const char *text, size_t size, const char *encoding) {
    walk->parser = XML_ParserCreate(encoding);
    if (!walk->parser)
        return call_out_of_memory(walk->call);
    walk->depth = walk->skipped_lines = 0;
    for (; size && isspace((unsigned char)*text); size--)
        walk->skipped_lines += *text++ == '\n';
    XML_SetUserData(walk->parser, walk);
    XML_SetElementHandler(walk->parser, open_element, close_element);
    XML_SetStartDoctypeDeclHandler(walk->parser, refuse_doctype);
    bool parsed = XML_Parse(walk->parser, text, (int)size, XML_TRUE) == XML_STATUS_OK;
    walk->error = XML_ErrorString(XML_GetErrorCode(walk->parser));
    walk->line = line_of(walk);
    walk->column = (size_t)XML_GetCurrentColumnNumber(walk->parser) + 1;
    XML_ParserFree(walk->parser);
    return parsed;
}

/* Line ends stay, so that lines keep their numbers. */
static void blank_comments(char *text, size_t size) {
    char *end = text + size;
    for (char *at = text; (at = memmem(at, (size_t)(end - at), "<!--", 4));) {
        char *close = memmem(at + 4, (size_t)(end - at - 4), "-->", 3);
        if (!close)
            return;
        for (; at < close + 3; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

bool xml_walk(Call *call, const ArchiveFile *file, XmlVisit *visit, void *context) {
    static const char *const encodings[] = {NULL, "UTF-8", "ISO-8859-1"};
    const char *subject = *file->path ? file->path : "the body", *text = file->data;
    if (file->size > XML_SIZE_LIMIT)
        return call_fail(call, STATUS_TOO_LARGE,
                         "a URDF file may hold %zu MiB; %.200s has %zu bytes", XML_SIZE_LIMIT / MIB,
                         subject, file->size);
    XmlWalk walk = {.call = call, .context = context};
    for (size_t i = 0; i < COUNT_OF(encodings) && call_ok(call); i++) {
        if (parse(&walk, text, file->size, encodings[i])) {
            walk.visit = visit;
            return parse(&walk, text, file->size, encodings[i]) || call_out_of_memory(call);
        }
        char *copy = i ? NULL : call_copy(call, text, file->size + 1);
        if (copy) {
            blank_comments(copy, file->size);
            text = copy;
        }
    }
    return call_fail(call, *file->path ? STATUS_INVALID : STATUS_UNREADABLE,
                     "%.200s is not XML: %s at line %zu, column %zu", subject, walk.error,
                     walk.line, walk.column);
}

const char *xml_attribute(Call *call, const XmlElement *element, const char *name) {
    for (const char **pair = element->attributes; *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return call_copy(call, pair[1], strlen(pair[1]) + 1);
    return NULL;
}

void *xml_keep(Call *call, Buffer *buffer) {
    if (buffer->failed)
        call_out_of_memory(call);
    void *copy = call_copy(call, buffer_text(buffer), buffer->size);
    buffer_free(buffer);
    return copy;
}
