/* Dates and times of day in a cell. */
#pragma once

#include "handlers/table/cell.h"

/* Reads an ISO 8601 date and time as seconds since 1970; one without a zone counts as UTC. */
bool cell_instant(Span cell, double *seconds, bool *zoned);

typedef enum {
    STAMP_DATED,       /* seconds since 1970 */
    STAMP_OPEN_DATE,   /* such as 5/6/2024 10:15: seconds since midnight, beside `date` */
    STAMP_TIME_OF_DAY, /* seconds since midnight */
    STAMP_MINUTES      /* such as 15:07.5, as spreadsheets shorten a time: seconds since the hour */
} StampKind;

typedef struct {
    StampKind kind;
    bool zoned;
    double seconds;
    int date[3]; /* day and month as written, then the year */
} Stamp;

/* Reads a time in ISO 8601 or in another usual form. */
bool cell_stamp(Span cell, Stamp *stamp);

/* Seconds from 1970 to the day's start. False if there is no such day. */
bool date_seconds(int year, int month, int day, double *seconds);
