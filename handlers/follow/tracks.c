#include "handlers/follow/tracks.h"

#include "handlers/requests/planar.h"
#include "handlers/table/clock.h"
#include "handlers/table/units.h"

#include <math.h>
#include <sys/param.h>

enum {
    MAX_TRACKS = 100000,
    MAX_POINTS = 1000000 /* of one track in JSON */
};

static double *read_column(Field field, size_t count, double limit) {
    double *values = call_alloc(field.call, count, sizeof *values);
    return values && field_numbers(field, values, count, -limit, limit) ? values : NULL;
}

static bool check_length(Field column, size_t wanted) {
    size_t count = field_array(column, 0, MAX_POINTS);
    if (count != wanted)
        field_fail(column, "has %zu values but t has %zu, so index %zu is incomplete", count,
                   wanted, MIN(count, wanted));
    return call_ok(column.call);
}

static bool read_track(Field field, size_t least_points, Track *track) {
    if (!field_object(field, "t x y"))
        return false;
    Field t = field_at(&field, "t"), x = field_at(&field, "x"), y = field_at(&field, "y");
    size_t count = field_array(t, 0, MAX_POINTS);
    if (!check_length(x, count) || !check_length(y, count))
        return false;
    if (count < least_points)
        return field_fail(t, "has too few points: %zu, where a track needs at least %zu", count,
                          least_points);
    track->count = count;
    track->t = read_column(t, count, TIME_LIMIT);
    track->x = read_column(x, count, POSE_LIMIT);
    track->y = read_column(y, count, POSE_LIMIT);
    for (size_t i = 1; track->t && i < count; i++)
        if (track->t[i] <= track->t[i - 1])
            return field_fail(field_item(&t, i),
                              "must be later than the time before it, %.15g, "
                              "but is %.15g",
                              track->t[i - 1], track->t[i]);
    return call_ok(field.call);
}

Tracks read_tracks(Field field, size_t least_points) {
    Tracks tracks = {.count = field_batch(field, MAX_TRACKS)};
    tracks.items = call_alloc(field.call, tracks.count, sizeof *tracks.items);
    if (!tracks.items)
        return (Tracks){0};
    for (size_t i = 0; i < tracks.count; i++) {
        if (!read_track(field_item(&field, i), least_points, &tracks.items[i]))
            return (Tracks){0};
        tracks.points += tracks.items[i].count;
    }
    return tracks;
}

/* Numbers each row's track in order of first appearance, and counts the tracks. */
static bool number_tracks(Call *call, const char *const *names, size_t rows, uint32_t *numbers,
                          size_t *count) {
    json_t *known = json_object();
    for (size_t row = 0; row < rows; row++) {
        if (row > 0 && names[row] == names[row - 1]) {
            numbers[row] = numbers[row - 1];
            continue;
        }
        json_t *number = json_object_get(known, names[row]);
        numbers[row] = (uint32_t)(number ? (size_t)json_integer_value(number) : (*count)++);
        if (*count > MAX_TRACKS)
            return call_fail(call, STATUS_TOO_LARGE, "the table has more than %d tracks; split it",
                             MAX_TRACKS);
        if (!number && json_object_set_new_nocheck(known, names[row], json_integer(numbers[row])))
            return call_out_of_memory(call);
    }
    return true;
}

typedef struct {
    const Table *table;
    size_t rows, time_column;
    const char *const *names; /* or NULL */
    const double *t, *x, *y;
    uint32_t *numbers;
} Rows;

static const char *name_at(const Rows *rows, size_t row) {
    return rows->names ? rows->names[row] : "1";
}

/* A row without its time or position is a sighting that was missed. */
static bool is_sighting(const Rows *rows, size_t row) {
    return !isnan(rows->t[row] + rows->x[row] + rows->y[row]);
}

/* Copies the rows into the tracks, which have their sizes in `sizes`. */
static bool gather(Call *call, const Rows *rows, const size_t *sizes, Tracks *tracks) {
    double *t = call_alloc(call, 3 * rows->rows, sizeof *t);
    if (!t)
        return false;
    double *x = t + rows->rows, *y = x + rows->rows;
    for (size_t i = 0, start = 0; i < tracks->count; start += sizes[i++])
        tracks->items[i] = (Track){t + start, x + start, y + start, 0};

    for (size_t row = 0; row < rows->rows; row++) {
        size_t number = rows->numbers[row];
        Track *track = &tracks->items[number];
        size_t at = (size_t)(track->t - t) + track->count;
        if (tracks->names)
            tracks->names[number] = rows->names[row];
        if (!is_sighting(rows, row))
            continue;
        if (track->count > 0 && rows->t[row] <= t[at - 1])
            return table_fail(call, rows->table, row, rows->time_column,
                              "track '%s' at index %zu must be later than the time before it, "
                              "%.15g, but is %.15g%s",
                              name_at(rows, row), track->count, t[at - 1], rows->t[row],
                              rows->names ? "" : "; several people need a column 'track'");
        t[at] = rows->t[row];
        x[at] = rows->x[row];
        y[at] = rows->y[row];
        track->count++;
    }
    return true;
}

static bool leave_out_short(Call *call, size_t least_points, Tracks *tracks) {
    const size_t count = tracks->count;
    const char *example = NULL;
    tracks->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (tracks->items[i].count < least_points) {
            example = example ? example : tracks->names ? tracks->names[i] : "1";
            continue;
        }
        if (tracks->names)
            tracks->names[tracks->count] = tracks->names[i];
        tracks->points += tracks->items[i].count;
        tracks->items[tracks->count++] = tracks->items[i];
    }
    if (!tracks->count)
        return call_fail(call, STATUS_INVALID,
                         "every track has too few points: each needs at least %zu", least_points);
    if (example)
        call_warn(call, "tracks with fewer than %zu points are left out: '%.80s' and %zu more",
                  least_points, example, count - tracks->count - 1);
    return true;
}

static const double *read_coordinates(Call *call, const Table *table, const char *name) {
    size_t column = table_require_quantity(call, table, name);
    bool has_any = call_ok(call) && table_number_count(table, column);
    return (has_any ? table_measures_with_gaps : table_measures)(call, table, column,
                                                                 QUANTITY_LENGTH, POSE_LIMIT);
}

/* With other columns about, one of them may tell people apart under another name. */
static const char *const *read_track_names(Call *call, const Table *table) {
    static const char *const nouns[] = {"track", "person pedestrian ped subject participant", "id"};
    if (table_columns(table) <= 3)
        return NULL;
    size_t column = table_find(table, "track");
    for (size_t i = 0; i < COUNT_OF(nouns) && column == TABLE_NO_COLUMN; i++)
        column = table_find_identifier(table, nouns[i]);
    if (column == TABLE_NO_COLUMN)
        column = table_file_count(table) > 1 ? table_find(table, "file")
                                             : table_require(call, table, "track");
    return table_texts(call, table, column);
}

Tracks read_table_tracks(Call *call, const Table *table, size_t least_points) {
    if (!(table = table_whole_lines(call, table)))
        return (Tracks){0};
    Rows rows = {table, table_rows(table), .time_column = table_find_quantity(table, "t")};
    if (rows.time_column == TABLE_NO_COLUMN)
        rows.time_column = table_find_clock(table);
    if (rows.time_column == TABLE_NO_COLUMN)
        table_require(call, table, "t");
    rows.t = table_clock(call, table, rows.time_column, clock_form_read(&call->root));
    rows.x = read_coordinates(call, table, "x");
    rows.y = read_coordinates(call, table, "y");
    rows.names = read_track_names(call, table);
    rows.numbers = call_alloc(call, rows.rows, sizeof *rows.numbers);

    Tracks tracks = {.count = rows.names ? 0 : 1};
    if (!call_ok(call) ||
        (rows.names && !number_tracks(call, rows.names, rows.rows, rows.numbers, &tracks.count)))
        return (Tracks){0};
    size_t *sizes = call_alloc(call, tracks.count, sizeof *sizes);
    tracks.items = call_alloc(call, tracks.count, sizeof *tracks.items);
    tracks.names = rows.names ? call_alloc(call, tracks.count, sizeof *tracks.names) : NULL;
    if (!call_ok(call))
        return (Tracks){0};
    for (size_t row = 0; row < rows.rows; row++)
        sizes[rows.numbers[row]] += is_sighting(&rows, row);
    return gather(call, &rows, sizes, &tracks) && leave_out_short(call, least_points, &tracks)
               ? tracks
               : (Tracks){0};
}
