#include "solvers/drive/speed_profile.h"

#include "solvers/drive/limits.h"

/* Where curvature changes, so does the turn rate. The controller spreads that over some time (s).
 */
static const double shortest_blend = 0.25, longest_blend = 0.6;

static const double tight_radius = 0.1; /* m */

enum {
    LOOK_AHEAD = 256 /* pieces; the reference can always stop within them */
};

SpeedProfile speed_profile_within(const NmpcLimits *limits, double speed) {
    double share = speed > 0 ? 0.95 : 0.9, wanted = speed > 0 ? speed : INFINITY;
    double accel = fmin(limits->accel_max, limits_decel(limits));
    double wheel = limits->wheel_speed_max > 0 ? 0.9 * limits->wheel_speed_max : INFINITY;
    double half_track = limits->wheel_track / 2;
    wanted = fmin(wanted, wheel);
    return (SpeedProfile){.forward = fmin(wanted, share * limits->v_max),
                          .backward = fmin(wanted, share * -limits->v_min),
                          .turning = fmin(0.9 * limits->omega_max, wheel / half_track),
                          .pivoting = fmin(0.95 * limits->omega_max, wheel / half_track),
                          .accel = fmin(0.8 * accel, limits->v_max),
                          .alpha = fmin(0.8 * limits->alpha_max, 2 * limits->omega_max),
                          .lateral = limits->lateral_accel_max > 0 ? 0.7 * limits->lateral_accel_max
                                                                   : INFINITY,
                          .wheel = wheel,
                          .half_track = half_track};
}

/* The lower of a bound on driving and one on turning, in the piece's extent. */
static double bound_on(const Piece *piece, double driving, double turning) {
    if (piece_is_pivot(piece))
        return turning;
    double allowed = turning * fabs(piece->length), needed = fabs(piece->turn);
    return driving * needed > allowed ? allowed / needed : driving;
}

static double top_speed(const Piece *piece, const SpeedProfile *profile) {
    bool is_tight = fabs(piece->length) < tight_radius * fabs(piece->turn);
    double speed = bound_on(piece, piece->length < 0 ? profile->backward : profile->forward,
                            is_tight ? profile->pivoting : profile->turning);
    if (piece_is_pivot(piece) || piece->turn == 0 ||
        !isfinite(fmin(profile->wheel, profile->lateral)))
        return speed;
    double bend = fabs(piece->turn / piece->length);
    return fmin(speed, fmin(sqrt(profile->lateral / bend),
                            profile->wheel / (1 + bend * profile->half_track)));
}

static double acceleration(const Piece *piece, const SpeedProfile *profile) {
    return bound_on(piece, profile->accel, profile->alpha);
}

/* The highest speed at the junction of a piece with the next, which must exist. */
static double junction_speed(const Piece *piece, const SpeedProfile *profile, double tolerance) {
    if (piece[0].length * piece[1].length <= 0)
        return 0;
    double bend = fabs(piece[1].turn / piece[1].length - piece[0].turn / piece[0].length);
    double speed = top_speed(&piece[1], profile), alpha = profile->alpha;
    if (speed * bend <= alpha * shortest_blend)
        return speed;
    /* A blend of T seconds leaves the path by (alpha T^2)^2 / (24 bend). It may use a twelfth of
     * the tolerance. */
    double blend = sqrt(sqrt(2 * tolerance * bend) / alpha);
    /* It must also end before the sharper piece does, or the robot would miss that turn. */
    const Piece *sharper =
        piece + (fabs(piece[1].turn * piece[0].length) > fabs(piece[0].turn * piece[1].length));
    blend = fmin(blend, sqrt(1.5 * fabs(sharper->length) * bend / alpha));
    return fmin(speed, alpha * clamp(blend, shortest_blend, longest_blend) / bend);
}

/* The highest speed at a piece's end from which the reference can still slow for all that follows.
 */
static double exit_speed(const Path *path, size_t index, const SpeedProfile *profile, double top) {
    double most = square(top), braking = 0;
    for (size_t i = index; braking < most; i++) {
        bool stops = i + 1 == path->count || i == index + LOOK_AHEAD;
        double allowed =
            braking +
            (stops ? 0 : square(junction_speed(&path->pieces[i], profile, path->tolerance)));
        most = allowed < most ? allowed : most;
        if (stops)
            break;
        braking +=
            2 * acceleration(&path->pieces[i + 1], profile) * fabs(path->pieces[i + 1].length);
    }
    return sqrt(most);
}

/* The rest of one piece: speeding up until `rise`, cruising until `cruise`, slowing until `end`. */
typedef struct {
    Cursor from;
    double extent, accel;
    double entry, peak, exit;
    double rise, cruise, end; /* s */
} Trapezoid;

static Trapezoid trapezoid_from(const Path *path, const SpeedProfile *profile, Cursor cursor) {
    const Piece *piece = &path->pieces[cursor.piece];
    Trapezoid p = {
        .from = cursor, .extent = piece_extent(piece), .accel = acceleration(piece, profile)};
    double left = p.extent - cursor.offset, top = top_speed(piece, profile),
           gain = 2 * p.accel * left;
    p.entry = p.peak = p.exit = clamp(cursor.speed, 0, top);
    if (!(left > 0))
        return p;
    double exit = exit_speed(path, cursor.piece, profile, top);
    p.entry = clamp(p.entry, 0, sqrt(square(exit) + gain));
    p.exit = clamp(exit, 0, sqrt(square(p.entry) + gain));
    p.peak = clamp(sqrt((square(p.entry) + square(p.exit) + gain) / 2), 0, top);
    double ramps = (2 * square(p.peak) - square(p.entry) - square(p.exit)) / (2 * p.accel);
    p.rise = (p.peak - p.entry) / p.accel;
    p.cruise = p.rise + (left - ramps) / p.peak;
    p.end = p.cruise + (p.peak - p.exit) / p.accel;
    return p;
}

static Cursor trapezoid_at(const Trapezoid *p, double time) {
    Cursor cursor = p->from;
    if (time >= p->cruise) {
        double left = time < p->end ? p->end - time : 0, speed = p->exit + p->accel * left;
        cursor.speed = (float)speed;
        cursor.offset = p->extent - left * (p->exit + speed) / 2;
    } else {
        double rising = time < p->rise ? time : p->rise, speed = p->entry + p->accel * rising;
        cursor.speed = (float)speed;
        cursor.offset += rising * (p->entry + speed) / 2 + (time - rising) * p->peak;
    }
    return cursor;
}

/* Moves on to the trapezoid that holds `*time`, which then counts from that trapezoid's start. */
static void reach(const Path *path, const SpeedProfile *profile, Trapezoid *trapezoid,
                  double *time) {
    while (*time >= trapezoid->end && trapezoid->from.piece + 1 < path->count) {
        const Piece *piece = &path->pieces[trapezoid->from.piece];
        float speed = piece[0].length * piece[1].length > 0 ? (float)trapezoid->exit : 0;
        *time -= trapezoid->end;
        *trapezoid = trapezoid_from(path, profile, (Cursor){0, speed, trapezoid->from.piece + 1});
    }
}

Cursor speed_profile_advance(const Path *path, const SpeedProfile *profile, Cursor cursor,
                             double time) {
    Trapezoid trapezoid = trapezoid_from(path, profile, cursor);
    reach(path, profile, &trapezoid, &time);
    return trapezoid_at(&trapezoid, time);
}

void speed_profile_sample(const Path *path, const SpeedProfile *profile, Cursor cursor, double step,
                          size_t count, PlanarPose *poses) {
    Trapezoid trapezoid = trapezoid_from(path, profile, cursor);
    double time = 0;
    for (size_t k = 0; k < count; k++) {
        reach(path, profile, &trapezoid, &time);
        poses[k] = path_pose(path, trapezoid_at(&trapezoid, time));
        time += step;
    }
}

double speed_profile_duration(const Path *path, const SpeedProfile *profile) {
    double duration = 0;
    Cursor cursor = {0};
    for (; cursor.piece < path->count; cursor.piece++) {
        Trapezoid trapezoid = trapezoid_from(path, profile, cursor);
        duration += trapezoid.end;
        cursor.speed = (float)trapezoid.exit;
    }
    return duration;
}
