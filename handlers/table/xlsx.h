/* Reads a sheet of an .xlsx workbook (ECMA-376, SpreadsheetML). */
#pragma once

#include "handlers/archive/archive.h"
#include "handlers/table/cell.h"

bool xlsx_is_workbook(const Archive *archive);

/* Writes the sheet into the arena as tab-separated text, with a line for each row and dates in ISO
 * 8601. `sheet` is its name, its number from 1, or NULL for the first that is not hidden. A formula
 * gives the value that was saved with it. False with a problem. */
bool xlsx_read_sheet(Call *call, const Archive *archive, const char *sheet, Arena *arena,
                     Span *text);
