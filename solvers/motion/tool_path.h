/* Lines and circular arcs of the tool, as poses along a path length s in metres. */
#pragma once

#include "solvers/geometry/frame.h"

#include <stdbool.h>

/* A line or a circle by its length. Any s may be asked for, also beyond the ends. */
typedef struct {
    Vector3 origin, tangent, inward; /* at s = 0; the last two are of unit length */
    double curvature;                /* 0 for a line */
} SpaceCurve;

Vector3 space_curve_point(const SpaceCurve *curve, double s);

/* The tool turns from `start` by the rotation vector turn * f + bend * f^2, f being s / length. */
typedef struct {
    SpaceCurve curve;
    Frame start;
    Vector3 turn, bend;
    double distance; /* that the tool's point travels */
    double length;   /* of s: the distance, or more where the tool does little but turn */
} ToolPath;

ToolPath tool_path_line(const Frame *from, const Frame *to);

/* The tool also takes the orientation of `via`, if that is `oriented`. False if the three points
 * lie on one line. */
bool tool_path_arc(const Frame *from, const Frame *via, bool oriented, const Frame *to,
                   ToolPath *path);

/* `path` is a ToolPath. */
Frame tool_path_pose(const void *path, double s);
