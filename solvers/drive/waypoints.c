#include "solvers/drive/waypoints.h"

#include "base/budget.h"

#include <stdint.h>
#include <sys/param.h>

static const double cusp_cosine = -0.64; /* a turn of 130 degrees */
static const double heading_lever = 0.1; /* m of deviation that a radian counts for */
static const double relaxation = 0.4;
static const double longest_bay = 1.9; /* m */

static const double longest_halved = 0.15; /* m; longer legs would make the curve bumpy */

static const double smoothed_slack = 0.002; /* m */

/* In tolerances: how close neighbours are smoothed, how far that may take a point from the given
 * legs, and how far out of line one may be dropped meanwhile. */
static const double smoothing_reach = 4, smoothing_share = 0.35, halving_share = 0.1;

enum {
    SMOOTHING_PASSES = 2 /* besides those that halve the points */
};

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

typedef struct {
    Waypoint *points;
    uint32_t *sources; /* each point's index among those given */
    size_t count;
    const Vector2 *given;
    bool timed;
    double tolerance;
    double leash; /* m that a point may move from its source, if it stays near the given legs */
} Smoothing;

static PlanarPose pose_at(Vector2 place) {
    return (PlanarPose){place.x, place.y, 0};
}

/* `place`, moved to within `length` of a point that it is `offset` from. */
static Vector2 reined_in(Vector2 place, Vector2 offset, double length) {
    return vector2_step(place, -fmax(0, 1 - length / vector2_length(offset)), offset);
}

/* Keeps point `at` near its source, so that no spur is smoothed away, and near the given legs. */
static Vector2 tethered(const Smoothing *smoothing, size_t at, Vector2 place) {
    const Vector2 *given = smoothing->given;
    double allowed = smoothing_share * smoothing->tolerance;
    Vector2 nearest = vector2_subtract(place, given[smoothing->sources[at]]);
    if (vector2_squared(nearest) <= square(allowed))
        return place;
    place = reined_in(place, nearest, smoothing->leash);
    nearest = vector2_subtract(place, given[smoothing->sources[at]]);
    for (size_t i = smoothing->sources[at - 1];
         i < smoothing->sources[at + 1] && vector2_squared(nearest) > square(allowed); i++) {
        Vector2 offset = pose_off_leg(pose_at(given[i]), pose_at(given[i + 1]), pose_at(place));
        nearest = vector2_squared(offset) < vector2_squared(nearest) ? offset : nearest;
    }
    return reined_in(place, nearest, allowed);
}

/* Moves each point that has close neighbours some of the way to the line between them. */
static void relax(const Smoothing *smoothing) {
    Waypoint *points = smoothing->points, before = points[0];
    double reach = smoothing_reach * smoothing->tolerance;
    for (size_t at = 1; at + 1 < smoothing->count; at++) {
        Waypoint point = points[at], *after = &points[at + 1];
        double earlier = pose_distance(before.pose, point.pose);
        double later = pose_distance(point.pose, after->pose);
        if (earlier < reach && later < reach) {
            /* Noise scatters dense points along the path too, so they are spaced out evenly. */
            bool dense = !smoothing->timed && earlier + later < reach / 2;
            double share = dense ? 0.5 : share_of(&before, after, &point, smoothing->timed);
            Vector2 place =
                tethered(smoothing, at,
                         vector2_step((Vector2){point.pose.x, point.pose.y}, -relaxation,
                                      offset_of(&before, after, &point, share)));
            points[at].pose = (PlanarPose){place.x, place.y, point.pose.theta};
        }
        before = point;
    }
}

/* Drops every other point where they are dense and in line, which keeps the passes few. */
static void halve(Smoothing *smoothing) {
    Waypoint *points = smoothing->points;
    size_t kept = 1;
    for (size_t at = 1; at < smoothing->count; at++) {
        const Waypoint *from = &points[kept - 1], *to = &points[at + 1];
        if (at + 1 < smoothing->count &&
            pose_distance(from->pose, to->pose) <
                fmin(smoothing_reach * smoothing->tolerance, longest_halved)) {
            double share = share_of(from, to, &points[at], smoothing->timed);
            at += vector2_length(offset_of(from, to, &points[at], share)) <
                  halving_share * smoothing->tolerance;
        }
        smoothing->sources[kept] = smoothing->sources[at];
        points[kept++] = points[at];
    }
    smoothing->count = kept;
}

/* Returns the roughness that is left. */
static double smooth(Smoothing *smoothing, double noise) {
    double tolerance = smoothing->tolerance;
    smoothing->leash = fmin(smoothing_share * tolerance + 4 * noise, smoothing_reach * tolerance);
    for (size_t i = 0; i < smoothing->count; i++)
        smoothing->sources[i] = (uint32_t)i;
    for (int idle = 0; idle < SMOOTHING_PASSES;) {
        size_t before = smoothing->count;
        relax(smoothing);
        halve(smoothing);
        idle += 8 * smoothing->count > 7 * before;
    }
    return roughness(smoothing->points, smoothing->count, smoothing->timed, tolerance);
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

static double furthest_from_leg(const Waypoint *points, size_t first, size_t last) {
    double most = 0;
    for (size_t i = first + 1; i < last; i++)
        most = MAX(most, vector2_squared(
                             pose_off_leg(points[first].pose, points[last].pose, points[i].pose)));
    return sqrt(most);
}

size_t waypoints_drop_short_legs(Waypoint *points, size_t count, double shortest) {
    size_t kept = 0;
    for (size_t at = 0; at + 1 < count; at++)
        if (!kept || pose_distance(points[kept - 1].pose, points[at].pose) >= shortest)
            points[kept++] = points[at];
    /* The end is kept exactly, in place of whatever lies too close to give a direction. */
    while (kept && pose_distance(points[kept - 1].pose, points[count - 1].pose) < shortest)
        kept--;
    points[kept] = points[count - 1];
    return kept + 1;
}

double waypoints_thin(Waypoint *points, size_t *count, const Vector2 *given, bool timed,
                      double tolerance) {
    double noise = roughness(points, *count, timed, tolerance), strayed = 0;
    /* Noise that is too large to thin away has to be smoothed out first. A path gains speed from
     * that even if it zigzags little. */
    if (noise > tolerance / (timed ? 32 : 100)) {
        Smoothing smoothing = {
            points, budget_malloc(*count * sizeof(uint32_t)), *count, given, timed, tolerance, 0};
        if (!smoothing.sources)
            return -1;
        noise = smooth(&smoothing, noise);
        budget_free(smoothing.sources);
        *count = smoothing.count;
        strayed = (smoothing_share + halving_share) * tolerance;
    }
    double spare = strayed > 0 ? tolerance / 5 : tolerance / 2;
    /* Long chords would make a smoothed curve bumpy again. */
    double slack = clamp(8 * noise, tolerance / 50, spare);
    Thinning thinning = {points, timed, strayed > 0 ? fmin(slack, smoothed_slack) : slack,
                         timed ? 0 : spare};
    size_t kept = 1;
    double thinned = 0;
    for (size_t at = 0, next; at + 1 < *count; at = next) {
        next = longest_leg(&thinning, at, *count);
        thinned = fmax(thinned, furthest_from_leg(points, at, next));
        points[kept++] = points[next];
    }
    *count = timed ? kept : waypoints_drop_short_legs(points, kept, spare);
    return strayed + (*count < kept ? spare : thinned);
}

/* Zeros are believed on a short leg that is straight astern, as into a bay. The two ends of a
 * longer list do not count, since planners copy them from the robot and the goal. */
bool waypoints_headings_unset(const Waypoint *points, size_t count) {
    double astern = 0;
    bool slants = false;
    for (size_t i = 0; i < count; i++) {
        bool is_end = count > 3 && (i == 0 || i + 1 == count);
        if (points[i].pose.theta != 0 && !is_end)
            return false;
        Vector2 leg = i + 1 < count ? waypoints_leg(&points[i]) : (Vector2){0, 0};
        astern += fmax(0, -leg.x);
        slants |= count > 3 && fabs(leg.y) > 0.7 * fabs(leg.x);
    }
    return astern > longest_bay || (slants && astern > longest_bay / 4);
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
