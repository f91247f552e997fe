/* Walks the elements of a URDF or an SRDF file. It takes what ROS's parser takes beyond strict XML:
 * a wrong or unusual encoding, text before the declaration, and "--" in a comment. */
#pragma once

#include "handlers/archive/archive.h"

#define XML_SIZE_LIMIT (16 * MIB)

typedef struct {
    const char *name;
    const char **attributes; /* names and values in turn, then NULL */
    size_t depth;            /* 0 for the root */
    size_t line;
} XmlElement;

/* An element lasts until it returns. A problem ends the walk. */
typedef void XmlVisit(void *context, const XmlElement *element);

/* The root must be <robot>. `file->path` names it in a problem, unless that is "". */
bool xml_walk(Call *call, const ArchiveFile *file, XmlVisit *visit, void *context);

/* A copy that lives as long as the call; NULL if the element has no such attribute. */
const char *xml_attribute(Call *call, const XmlElement *element, const char *name);

/* Moves the contents of a buffer that a walk has filled into the call's memory. */
void *xml_keep(Call *call, Buffer *buffer);
