#include "solvers/drive/progress.h"

/* In metres. */
static const double facing_away = 0.3; /* what that counts for, in a robot at rest */
static const double opening = 0.25;    /* a path's first stretch, and how near to it counts */
static const double last_stretch = 0.1;
static const double least_shift = 0.1; /* that a path may have moved, and be the same one */

/* Where the landmark that identifies a path lies, as a share of its length. A simple fraction would
 * put it on the start of a lap. */
static const double landmark_share = 0.382;

static double misfit(const Path *path, const PathSearch *search, Cursor cursor) {
    return path_misfit(search, path_pose(path, cursor));
}

static Cursor find_about(const Path *path, PathSearch search, double distance, double range) {
    search.from = distance - range;
    search.to = fmin(search.to, distance + range);
    return path_find(path, &search);
}

/* A robot at rest by the start begins there, even if the far end of a loop is nearer. Within that
 * first stretch it still takes the leg that it faces along. */
static bool finds_start(const Situation *situation, Cursor *cursor) {
    const Path *path = situation_path(situation);
    PathSearch search = {.pose = situation->pose,
                         .to = INFINITY,
                         .slack =
                             fmin(situation_reach(situation, 0.5), opening) + 3 * situation->spread,
                         .share = 1};
    if (path_distance(path, path_find(path, &search)) > opening)
        return false;
    search = (PathSearch){.pose = situation->pose,
                          .heading_weight = facing_away / 3,
                          .to = opening,
                          .slack = 0.005 + 2 * situation->spread};
    *cursor = path_find(path, &search);
    return true;
}

static Vector2 landmark_of(const Path *path) {
    return pose_offset(path_end(path),
                       path_pose(path, path_cursor_at(path, landmark_share * path_length(path))));
}

static bool is_same_path(const Progress *progress, const Path *path) {
    Vector2 moved = vector2_subtract(landmark_of(path),
                                     (Vector2){progress->landmark[0], progress->landmark[1]});
    double allowed = least_shift + 0.02 * path_length(path);
    return fabs(path_length(path) - progress->length) < allowed && vector2_length(moved) < allowed;
}

/* Where a path passes the robot more than once, the distance that was driven or the one that was
 * left tells which pass it is on. A different path that starts at the robot has no such history. */
static bool finds_progress(const Progress *progress, const Situation *situation,
                           const PathSearch *search, bool finished, Cursor *cursor) {
    const Path *path = situation_path(situation);
    double range = least_shift + situation_reach(situation, 0.25 + situation->driven);
    if (!is_same_path(progress, path) && (finished || path_distance(path, *cursor) < 2 * range))
        return false;
    const double places[] = {path_length(path) - progress->length + progress->travelled,
                             progress->travelled};
    for (int i = 0; i < 2; i++) {
        Cursor found = find_about(path, *search, places[i], range);
        if (fabs(path_distance(path, found) - places[i]) < 2 * range &&
            misfit(path, search, found) < misfit(path, search, *cursor) + range) {
            *cursor = found;
            return true;
        }
    }
    return false;
}

static float speed_along(const Progress *progress, const Piece *piece) {
    float speed = piece_is_pivot(piece) ? (piece->turn < 0 ? -progress->omega : progress->omega)
                                        : (piece->length < 0 ? -progress->v : progress->v);
    return speed > 0 ? speed : 0;
}

double progress_join(Progress *progress, const Situation *situation, double furthest,
                     bool finished) {
    const Path *path = situation_path(situation);
    bool moving = progress->v != 0 || progress->omega != 0;
    PathSearch search = {.pose = situation->pose,
                         .heading_weight = moving ? situation_reach(situation, 1) : facing_away,
                         .to = furthest,
                         .slack = (moving ? situation_reach(situation, 0.1) : 0.02) +
                                  3 * situation->spread,
                         .share = moving ? 0 : 0.25};
    Cursor cursor = path_find(path, &search);
    bool kept =
        progress->length > 0 && finds_progress(progress, situation, &search, finished, &cursor);
    if (!kept && (!moving || situation->first))
        finds_start(situation, &cursor);

    /* The nearest point only ever approaches the end, so the last of the way is for parking. A
     * robot that has parked stays so, though a planner may go on sending it the last few cm. */
    double at = path_distance(path, cursor), left = path_length(path) - at;
    double swing = 2 * vector2_length(situation->offset);
    bool is_last = cursor.piece + 2 >= path->count && left < last_stretch + swing;
    if (is_last || (finished && left < opening + swing && (kept || at < opening)))
        cursor = path_end_cursor(path);
    cursor.speed = speed_along(progress, &path->pieces[cursor.piece]);
    Vector2 landmark = landmark_of(path);
    bool driven = kept || (!finished && at < progress->travelled + opening);
    progress->cursor = cursor;
    progress->length = (float)path_length(path);
    progress->landmark[0] = (float)landmark.x;
    progress->landmark[1] = (float)landmark.y;
    return driven || at < opening ? 0 : at;
}

Cursor progress_nearest(const Progress *progress, const Situation *situation) {
    const Path *path = situation_path(situation);
    PathSearch search = {.pose = situation->origin, .to = INFINITY};
    return find_about(path, search, path_distance(path, progress->cursor),
                      1.5 * pose_distance(situation->origin, path_pose(path, progress->cursor)));
}

/* As far as the next stop, at most. */
static void slide(const Path *path, Cursor *cursor, double distance) {
    const Piece *piece = &path->pieces[cursor->piece];
    cursor->offset += distance;
    for (; cursor->offset > piece_extent(piece) && piece[0].length * piece[1].length > 0; piece++) {
        cursor->offset -= piece_extent(piece);
        cursor->piece++;
    }
    cursor->offset = fmin(cursor->offset, piece_extent(piece));
}

/* The cursor slows once the robot trails it by a margin, and waits at three times that. */
double progress_keep_pace(Progress *progress, const Situation *situation) {
    const Path *path = situation_path(situation);
    Cursor *cursor = &progress->cursor;
    const Piece *piece = &path->pieces[cursor->piece];
    PlanarPose wanted = piece_pose(piece, cursor->offset);
    double lag, margin;
    if (piece_is_pivot(piece)) {
        lag = copysign(1, piece->turn) * pose_turn(situation->pose, wanted);
        margin = 0.1 + 0.05 * cursor->speed;
    } else {
        lag = copysign(1, piece->length) *
              vector2_dot(pose_offset(situation->pose, wanted), direction_of(wanted.theta));
        margin = 0.01 + 0.05 * cursor->speed + situation->spread;
        if (lag < -margin)
            slide(path, cursor, -lag - margin);
    }
    return clamp(1.5 - lag / (2 * margin), 0, 1);
}
