/* The geometry of an untimed path: straight lines, arcs that round gentle corners, and pivots
 * (turns on the spot) at sharp ones. It knows nothing of speed; speed_profile.h times it as the
 * robot drives. */
#pragma once

#include "base/arena.h"
#include "solvers/drive/waypoints.h"

#include <stdint.h>

typedef struct {
    PlanarPose start;
    double length;   /* m; negative in reverse and 0 for a pivot */
    double turn;     /* rad */
    double distance; /* m of path before it */
} Piece;

typedef struct {
    Vector2 low, high;
} Box;

typedef struct {
    Piece *pieces; /* the last is a pivot, to the final heading if one was given */
    size_t count;
    Box *boxes; /* a binary heap over runs of pieces, for searches in logarithmic time */
    size_t leaves;
    double tolerance; /* m by which its arcs may cut corners */
} Path;

/* A point of a path, and how fast the reference passes it. */
typedef struct {
    double offset; /* along the piece's extent */
    float speed;   /* extent per second */
    uint32_t piece;
} Cursor;

/* From thinned points. Arcs cut corners by at most `tolerance`. False when memory runs out. */
bool path_build(Path *path, Arena *arena, const Waypoint *points, size_t count, bool reversing,
                double tolerance);

static inline bool piece_is_pivot(const Piece *piece) {
    return piece->length == 0;
}

/* Metres, or radians for a pivot. */
static inline double piece_extent(const Piece *piece) {
    return fabs(piece_is_pivot(piece) ? piece->turn : piece->length);
}

static inline PlanarPose piece_pose(const Piece *piece, double offset) {
    double share = clamp(offset / piece_extent(piece), 0, 1);
    return pose_after_arc(piece->start, share * piece->length, share * piece->turn);
}

static inline double path_length(const Path *path) {
    return path->pieces[path->count - 1].distance;
}

static inline PlanarPose path_pose(const Path *path, Cursor cursor) {
    return piece_pose(&path->pieces[cursor.piece], cursor.offset);
}

static inline Cursor path_end_cursor(const Path *path) {
    return (Cursor){.offset = piece_extent(&path->pieces[path->count - 1]),
                    .piece = (uint32_t)path->count - 1};
}

static inline PlanarPose path_end(const Path *path) {
    PlanarPose end = path->pieces[path->count - 1].start;
    end.theta += path->pieces[path->count - 1].turn;
    return end;
}

/* The point that is `distance` metres from the start. */
Cursor path_cursor_at(const Path *path, double distance);

/* Metres from the start. */
static inline double path_distance(const Path *path, Cursor cursor) {
    const Piece *piece = &path->pieces[cursor.piece];
    return piece->distance + (piece_is_pivot(piece) ? 0 : cursor.offset);
}

static inline bool path_is_done(const Path *path, Cursor cursor) {
    return cursor.piece + 1 == path->count &&
           cursor.offset >= piece_extent(&path->pieces[cursor.piece]);
}

typedef struct {
    PlanarPose pose;
    double heading_weight; /* m that facing the wrong way counts for */
    double from, to;       /* only pieces between these distances along the path */
    /* Where the path passes more than once, the earliest pass wins if it is no further off than
     * the nearest times `1 + share`, plus `slack`. */
    double slack, share;
    size_t most_pieces; /* that it looks at, the likeliest first; 0 for no limit */
} PathSearch;

/* What a search minimises, in metres. */
double path_misfit(const PathSearch *search, PlanarPose pose);

/* The point of the path nearest to the pose, at speed 0. */
Cursor path_find(const Path *path, const PathSearch *search);
