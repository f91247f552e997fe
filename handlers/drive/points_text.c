/* Trajectory files that are no tables: TUM's, which has no header, and `rostopic echo -p` of a
 * Path, which has a line for each message and thousands of cells in it. */
#include "handlers/archive/archive.h"
#include "handlers/drive/points.h"
#include "handlers/requests/planar.h"
#include "handlers/table/clock.h"
#include "handlers/table/text.h"

enum {
    POSE_NUMBERS = 7, /* x, y, z and a quaternion */
    TUM_NUMBERS = 1 + POSE_NUMBERS
};

static const double steepest_ramp = 0.25, largest_bump = 0.1; /* m for each metre, and m */
static const double longest_pose_interval = 500;              /* s, as a recording's mean */

typedef struct {
    Span rest, line;
    size_t number; /* of `line`, from 1 */
} Lines;

/* Takes the text before the first separator off `rest`, and the separator too. */
static Span take_until(Span *rest, const char *separators) {
    Span taken = {rest->begin, rest->begin};
    while (taken.end < rest->end && !(*taken.end && strchr(separators, *taken.end)))
        taken.end++;
    rest->begin = taken.end + (taken.end < rest->end);
    return taken;
}

static bool starts_with(Span text, const char *start) {
    return span_size(text) >= strlen(start) && memcmp(text.begin, start, strlen(start)) == 0;
}

/* The body, unpacked if it is one file in an archive, and converted if it is UTF-16. Any other text
 * is taken as it is, since these formats are ASCII but for their comments. False with a problem. */
static bool open_lines(Call *call, Lines *lines) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    Span text = {call->request.body, call->request.body + call->request.size};
    Archive archive = {0};
    if ((starts_with(text, "\x1F\x8B\x08") || starts_with(text, "PK\x03\x04")) &&
        !archive_read(call, &archive))
        return false;
    if (archive.count == 1)
        text = (Span){archive.files->data, archive.files->data + archive.files->size};
    bool is_wide = starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF") ||
                   (span_size(text) >= 2 && memchr(text.begin, 0, 2));
    if (is_wide && !text_decode(call, &call->arena, false, &text))
        return false;
    text.begin += starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    *lines = (Lines){.rest = text};
    return true;
}

/* Moves to the next line that is not blank; false at the end. */
static bool next_line(Lines *lines) {
    while (span_size(lines->rest)) {
        Span line = take_until(&lines->rest, "\r\n");
        lines->rest.begin += starts_with((Span){line.end, lines->rest.end}, "\r\n");
        lines->line = cell_trim(line);
        lines->number++;
        if (span_size(lines->line))
            return true;
    }
    return false;
}

static bool read_number(Span cell, double limit, double *value) {
    return span_size(cell) && number_parse(cell.begin, cell.end, value) == cell.end &&
           fabs(*value) <= limit;
}

static PlanarPose pose_of(const double numbers[POSE_NUMBERS]) {
    return (PlanarPose){numbers[0], numbers[1], heading_of_quaternion(numbers + 3)};
}

static bool read_tum_line(Span line, double numbers[TUM_NUMBERS]) {
    for (int i = 0; i < TUM_NUMBERS; i++) {
        line = cell_trim(line);
        if (!read_number(take_until(&line, " \t"), i ? POSE_LIMIT : 1e9 * TIME_LIMIT, &numbers[i]))
            return false;
    }
    return !span_size(line);
}

/* A comment with tabs in it is a table's header. */
static bool is_tum(Lines lines) {
    while (next_line(&lines)) {
        if (*lines.line.begin != '#')
            return read_tum_line(lines.line, (double[TUM_NUMBERS]){0});
        if (memchr(lines.line.begin, '\t', span_size(lines.line)))
            return false;
    }
    return false;
}

/* A camera's frame has z ahead and y down, and its x and y alone are no path on the floor. */
static bool check_upright(Call *call, const double low[3], const double high[3]) {
    double x = high[0] - low[0], y = high[1] - low[1], z = high[2] - low[2];
    return call->caller.reloads || z <= fmax(y, fmax(steepest_ramp * x, largest_bump)) ||
           call_fail(call, STATUS_INVALID,
                     "z must be up, but the poses span %.3g m in z and only %.3g m in y, as in a "
                     "camera's frame",
                     z, y);
}

/* Stamps since 1970 give their unit away by their size. A clock that starts near 0 does not. */
static bool check_seconds(Call *call, const PointList *list) {
    double span = list->points[list->count - 1].time;
    return call->caller.reloads || span <= longest_pose_interval * (double)(list->count - 1) ||
           call_fail(call, STATUS_INVALID,
                     "a TUM file's times are seconds, but these %zu poses span %.3g, as if in "
                     "nanoseconds or microseconds; convert them, or give speed to ignore them",
                     list->count, span);
}

static bool read_tum(Call *call, Lines lines, PointList *list) {
    size_t count = 0;
    for (Lines counted = lines; next_line(&counted);)
        count += *counted.line.begin != '#';
    if (!point_list_reserve(call, list, count))
        return false;
    list->timed = list->speed == 0;
    double start = 0, per_second = 1, numbers[TUM_NUMBERS], low[3] = {0}, high[3] = {0};
    while (next_line(&lines)) {
        if (*lines.line.begin == '#')
            continue;
        if (!read_tum_line(lines.line, numbers))
            return call_fail(call, STATUS_INVALID,
                             "line %zu: a TUM file has 8 numbers in each: t x y z qx qy qz qw",
                             lines.number);
        if (!list->count) {
            start = numbers[0];
            per_second = clock_per_second(span_of_text("t"), start);
        }
        for (int i = 0; i < 3; i++) {
            low[i] = list->count ? fmin(low[i], numbers[1 + i]) : numbers[1 + i];
            high[i] = list->count ? fmax(high[i], numbers[1 + i]) : numbers[1 + i];
        }
        if (!point_list_add(list, (Waypoint){pose_of(numbers + 1),
                                             list->timed ? (numbers[0] - start) / per_second : 0}))
            return call_fail(call, STATUS_INVALID,
                             "line %zu: the time must be later than the one before it",
                             lines.number);
    }
    return check_upright(call, low, high) && check_seconds(call, list);
}

static size_t cell_count(Span line) {
    size_t count = 0;
    for (; span_size(line); count++)
        take_until(&line, ",");
    return count;
}

/* The cells before the first one with either name, or all of them. */
static size_t cells_before(Span header, const char *name, const char *other_name) {
    size_t count = 0;
    for (; span_size(header); count++) {
        Span cell = take_until(&header, ",");
        if (spans_equal(cell, span_of_text(name)) || spans_equal(cell, span_of_text(other_name)))
            break;
    }
    return count;
}

/* A pose's cells, and where the first one's begin. A PoseArray's poses have no headers. */
typedef struct {
    size_t first, stride;
} PoseCells;

static bool finds_pose_cells(Lines lines, PoseCells *cells) {
    if (!next_line(&lines) || !starts_with(lines.line, "%time,"))
        return false;
    size_t all = cell_count(lines.line);
    size_t x = cells_before(lines.line, "field.poses0.pose.position.x", "field.poses0.position.x");
    cells->first = cells_before(lines.line, "field.poses0.header.seq", "field.poses0.position.x");
    cells->stride = x - cells->first + POSE_NUMBERS;
    return cells->first <= x && x < all;
}

/* Of several messages, the last is the planner's final path. */
static bool read_echoed_path(Call *call, Lines lines, PoseCells cells, PointList *list) {
    Lines last = {0};
    size_t messages = 0;
    for (next_line(&lines); next_line(&lines); messages++)
        last = lines;
    size_t count = messages ? cell_count(last.line) : 0;
    if (count <= cells.first || (count - cells.first) % cells.stride)
        return call_fail(call, STATUS_INVALID,
                         "the last message of the Path is empty or cut short");
    if (!point_list_reserve(call, list, (count - cells.first) / cells.stride))
        return false;
    if (messages > 1)
        call_warn(call, "the file holds %zu paths, and the last is taken", messages);
    double numbers[POSE_NUMBERS];
    for (size_t i = 0; i < count; i++) {
        Span cell = take_until(&last.line, ",");
        size_t left = i < cells.first ? POSE_NUMBERS : (count - 1 - i) % cells.stride;
        if (left >= POSE_NUMBERS)
            continue;
        if (!read_number(cell, POSE_LIMIT, &numbers[POSE_NUMBERS - 1 - left]))
            return call_fail(call, STATUS_INVALID, "line %zu, cell %zu: a pose needs a number here",
                             last.number, i + 1);
        if (!left)
            point_list_add(list, (Waypoint){pose_of(numbers), 0});
    }
    return true;
}

bool read_points_file(Call *call, Arena *arena, Trajectory *trajectory) {
    Lines lines;
    if (!open_lines(call, &lines))
        return false;
    PoseCells cells;
    bool is_path = finds_pose_cells(lines, &cells);
    if (!is_path && !is_tum(lines))
        return read_points_table(call, arena, trajectory);
    PointList list = point_list_start(&call->root);
    return (is_path ? read_echoed_path(call, lines, cells, &list) : read_tum(call, lines, &list)) &&
           point_list_finish(call, arena, &list, trajectory);
}
