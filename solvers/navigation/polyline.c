#include "solvers/navigation/polyline.h"

static const double shortest_leg = 0.005;      /* m */
static const int64_t farthest = 4000000000000; /* mm */

static int64_t millimetres(double metres) {
    return llround(clamp(1000 * metres, (double)-farthest, (double)farthest));
}

static Vector2 in_metres(const int64_t point[2]) {
    return (Vector2){(double)point[0] / 1000, (double)point[1] / 1000};
}

static Vector2 rounded(Vector2 point) {
    return in_metres((int64_t[]){millimetres(point.x), millimetres(point.y)});
}

bool polyline_add(Polyline *line, Vector2 point) {
    if (line->count == POLYLINE_MAX_POINTS)
        return false;
    if (!line->count || vector2_distance(line->points[line->count - 1], point) >= shortest_leg)
        line->points[line->count++] = rounded(point);
    return true;
}

void polyline_drop_first(Polyline *line) {
    memmove(line->points, line->points + 1, --line->count * sizeof *line->points);
}

static double leg_length(const Polyline *line, size_t leg) {
    return vector2_distance(line->points[leg], line->points[leg + 1]) + 1e-12;
}

void polyline_advance(Polyline *line, double along) {
    while (line->count > 1 && along > leg_length(line, 0) - shortest_leg) {
        along -= leg_length(line, 0);
        polyline_drop_first(line);
    }
    if (along > shortest_leg)
        line->points[0] = rounded(polyline_at(line, along));
}

double polyline_length(const Polyline *line) {
    double length = 0;
    for (size_t leg = 0; leg + 1 < line->count; leg++)
        length += leg_length(line, leg);
    return length;
}

Vector2 polyline_at(const Polyline *line, double along) {
    for (size_t leg = 0; leg + 1 < line->count; leg++) {
        double length = leg_length(line, leg);
        if (along <= length || leg + 2 == line->count)
            return vector2_between(line->points[leg], line->points[leg + 1], along / length);
        along -= length;
    }
    return line->points[0];
}

PolylineFoot polyline_foot(const Polyline *line, Vector2 point, double from, double to) {
    PolylineFoot foot = {from, vector2_distance(point, polyline_at(line, from))};
    double start = 0;
    for (size_t leg = 0; leg + 1 < line->count && start < to; leg++) {
        double length = leg_length(line, leg);
        if (start + length >= from) {
            Vector2 first = line->points[leg];
            Vector2 way = vector2_scale(vector2_subtract(line->points[leg + 1], first), 1 / length);
            double along = clamp(vector2_dot(vector2_subtract(point, first), way), 0, length);
            along = clamp(along, from - start, to - start);
            double off = vector2_distance(point, vector2_step(first, along, way));
            foot = off < foot.off ? (PolylineFoot){start + along, off} : foot;
        }
        start += length;
    }
    return foot;
}

/* A point is saved as a word each of x and y from the one before, or as INT16_MIN and in full. */
void polyline_lay_out(Codec *codec, Polyline *line) {
    uint8_t count = codec->out ? (uint8_t)line->count : 0;
    CODEC_UNSIGNED(codec, &count, POLYLINE_MAX_POINTS);
    line->count = count;
    int64_t last[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        int64_t point[2] = {0, 0};
        int16_t step[2] = {INT16_MIN, 0};
        if (codec->out) {
            point[0] = millimetres(line->points[i].x);
            point[1] = millimetres(line->points[i].y);
            int64_t x = point[0] - last[0], y = point[1] - last[1];
            if (x > INT16_MIN && x <= INT16_MAX && y > INT16_MIN && y <= INT16_MAX)
                memcpy(step, (int16_t[]){(int16_t)x, (int16_t)y}, sizeof step);
        }
        codec_bytes(codec, step, sizeof step);
        if (step[0] == INT16_MIN)
            codec_int64s(codec, point, 2, -farthest, farthest);
        for (int axis = 0; axis < 2; axis++)
            last[axis] = step[0] == INT16_MIN ? point[axis] : last[axis] + step[axis];
        line->points[i] = in_metres(last);
    }
}
