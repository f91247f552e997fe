#include "solvers/drive/waypoints.h"

#include <sys/param.h>

static const double cusp_cosine = -0.64; /* a turn of 130 degrees */
static const double heading_lever = 0.1; /* m of deviation that a radian counts for */

typedef struct {
    const Waypoint *points;
    bool timed;
    double slack, shortest; /* m */
} Thinning;

/* Where a point belongs on the chord: by its time, or else by projection. */
static double share_of(const Waypoint *from, const Waypoint *to, const Waypoint *point,
                       bool timed) {
    if (timed)
        return (point->time - from->time) / (to->time - from->time);
    Vector2 chord = pose_offset(from->pose, to->pose);
    double along = vector2_dot(pose_offset(from->pose, point->pose), chord);
    return clamp(along / vector2_dot(chord, chord), 0, 1);
}

static Vector2 offset_of(const Waypoint *from, const Waypoint *to, const Waypoint *point,
                         double share) {
    return vector2_subtract(pose_offset(from->pose, point->pose),
                            vector2_scale(pose_offset(from->pose, to->pose), share));
}

/* The mean size of the zigzag. A smooth curve bends the same way twice running; noise does not.
 * Points closer than half the tolerance are passed over, or a rounded, dense curve would look like
 * long smooth runs. */
static double roughness(const Waypoint *points, size_t count, bool timed, double tolerance) {
    const Waypoint *from = NULL, *point = points;
    double sum = 0, samples = 2;
    Vector2 last = {0, 0};
    for (const Waypoint *to = points + 1; to < points + count; to++) {
        if (pose_distance(point->pose, to->pose) < tolerance / 2)
            continue;
        if (from) {
            Vector2 offset = offset_of(from, to, point, share_of(from, to, point, timed));
            if (vector2_dot(offset, last) < 0)
                sum += fmin(tolerance, fmin(vector2_length(offset), vector2_length(last)));
            last = offset;
            samples++;
        }
        from = point;
        point = to;
    }
    return sum / samples;
}

/* Halves the points that lie within `reach` of their neighbours, by weighted means of three. */
static size_t average_close_points(Waypoint *points, size_t count, double reach) {
    size_t kept = 1, at = 1;
    for (; at + 2 < count; at++) {
        Waypoint *three = &points[at], mean = three[0];
        if (pose_distance(three[0].pose, three[1].pose) < reach &&
            pose_distance(three[1].pose, three[2].pose) < reach &&
            pose_distance(points[kept - 1].pose, three[0].pose) < 2 * reach) {
            mean = points[++at];
            mean.pose.x += ((three[0].pose.x - mean.pose.x) + (three[2].pose.x - mean.pose.x)) / 4;
            mean.pose.y += ((three[0].pose.y - mean.pose.y) + (three[2].pose.y - mean.pose.y)) / 4;
            mean.time += ((three[0].time - mean.time) + (three[2].time - mean.time)) / 4;
        }
        points[kept++] = mean;
    }
    /* A point that is left over would keep all its noise. */
    at += at + 2 == count && pose_distance(points[at].pose, points[at + 1].pose) < reach / 2;
    while (at < count)
        points[kept++] = points[at++];
    return kept;
}

static bool turns_evenly(const Waypoint *from, const Waypoint *to, const Waypoint *point,
                         double share, double slack) {
    double turn = pose_turn(from->pose, point->pose) - share * pose_turn(from->pose, to->pose);
    return !(fabs(turn) * heading_lever > slack); /* true without headings */
}

/* Whether one leg can stand for all the points from `first` to `last`. */
static bool spans(const Thinning *thinning, size_t first, size_t last) {
    const Waypoint *from = &thinning->points[first], *to = &thinning->points[last];
    double length = pose_distance(from->pose, to->pose), furthest = 0;
    double slack = length < thinning->shortest ? thinning->shortest : thinning->slack;
    for (const Waypoint *point = from + 1; point < to; point++) {
        double share = share_of(from, to, point, thinning->timed);
        Vector2 offset = offset_of(from, to, point, share);
        furthest = MAX(share, furthest);
        if (vector2_dot(offset, offset) > square(slack) || (furthest - share) * length > 2 * slack)
            return false;
        if (thinning->timed && length <= slack && !turns_evenly(from, to, point, share, slack))
            return false;
    }
    return true;
}

/* Doubles the leg until it fails, then bisects, which keeps the whole at n log n. */
static size_t longest_leg(const Thinning *thinning, size_t first, size_t count) {
    size_t good = first + 1, bad = first + 2;
    while (bad < count && spans(thinning, first, bad)) {
        good = bad;
        bad += bad - first;
    }
    for (bad = MIN(bad, count); bad - good > 1;) {
        size_t middle = good + (bad - good) / 2;
        *(spans(thinning, first, middle) ? &good : &bad) = middle;
    }
    return good;
}

size_t waypoints_thin(Waypoint *points, size_t count, bool timed, double tolerance) {
    double noise = roughness(points, count, timed, tolerance);
    /* Noise that is too large to thin away has to be averaged out first. */
    for (bool shrinks = true; shrinks && noise > tolerance / 32;) {
        size_t before = count;
        count = average_close_points(points, count, 4 * tolerance);
        noise = roughness(points, count, timed, tolerance);
        shrinks = 8 * count < 7 * before;
    }
    Thinning thinning = {points, timed, clamp(8 * noise, tolerance / 50, tolerance / 2),
                         timed ? 0 : tolerance / 2};
    size_t kept = 1;
    for (size_t at = 0; at + 1 < count;) {
        at = longest_leg(&thinning, at, count);
        bool is_end = at + 1 == count;
        /* The end is kept exactly, in place of whatever lies too close to give a direction. */
        while (is_end && kept &&
               pose_distance(points[kept - 1].pose, points[at].pose) < thinning.shortest)
            kept--;
        if (is_end || timed || pose_distance(points[kept - 1].pose, points[at].pose) > 0)
            points[kept++] = points[at];
    }
    return kept;
}

bool waypoints_reversed(const Waypoint *points, Vector2 earlier, bool earlier_reversed) {
    Vector2 leg = waypoints_leg(points);
    double length = vector2_length(leg), agreement = 0;
    for (int i = 0; i < 2; i++)
        if (!isnan(points[i].pose.theta))
            agreement += vector2_dot(leg, direction_of(points[i].pose.theta));
    /* A heading at one end alone may be a turn on the spot there, so it takes both to reverse. */
    if (!isnan(points[0].pose.theta + points[1].pose.theta))
        return agreement < -1.2 * length;
    bool cusp = vector2_dot(leg, earlier) < cusp_cosine * length * vector2_length(earlier);
    return earlier_reversed != cusp;
}
