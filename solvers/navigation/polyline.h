/* A short chain of straight lines: a route, or the way that a robot came. */
#pragma once

#include "base/codec.h"
#include "solvers/geometry/vector2.h"

enum {
    POLYLINE_MAX_POINTS = 48
};

/* Points are whole millimetres, so that saving loses nothing. Start with `count` 0. */
typedef struct {
    size_t count;
    Vector2 points[POLYLINE_MAX_POINTS];
} Polyline;

typedef struct {
    double along, off; /* m */
} PolylineFoot;

/* Leaves out a point that is too near to the last to give a direction. False if it is full. */
bool polyline_add(Polyline *line, Vector2 point);

void polyline_drop_first(Polyline *line);

/* Makes it start so many metres along. */
void polyline_advance(Polyline *line, double along);

double polyline_length(const Polyline *line);

/* The point so many metres along a line of one point or more. The last leg goes on for ever. */
Vector2 polyline_at(const Polyline *line, double along);

/* Its nearest point between two distances along it. */
PolylineFoot polyline_foot(const Polyline *line, Vector2 point, double from, double to);

void polyline_lay_out(Codec *codec, Polyline *line);
