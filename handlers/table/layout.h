/* Works out from a file's first lines how it is laid out. */
#pragma once

#include "handlers/table/cell.h"

typedef struct {
    char separator;
    unsigned header_line; /* from 1; 0 if no line looks like a header */
    bool skips_numbers;   /* a line above the header holds a number */
} Layout;

Layout layout_detect(Span text);
