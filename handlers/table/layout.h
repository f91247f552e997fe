/* Works out from a file's first lines how it is laid out. */
#pragma once

#include "handlers/table/cell.h"

typedef struct {
    char separator;
    unsigned header_line; /* from 1; 0 if no line looks like a header */
    bool skips_numbers;   /* a line above the header holds a number */
} Layout;

/* `known` is the separator, or 0 to find it. */
Layout layout_detect(Span text, char known);
