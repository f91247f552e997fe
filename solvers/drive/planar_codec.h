/* Points and poses in a loop's `memory`. */
#pragma once

#include "base/codec.h"
#include "solvers/geometry/planar_pose.h"

static inline void codec_point(Codec *codec, Vector2 *point) {
    codec_finite_double(codec, &point->x);
    codec_finite_double(codec, &point->y);
}

static inline void codec_pose(Codec *codec, PlanarPose *pose) {
    codec_finite_double(codec, &pose->x);
    codec_finite_double(codec, &pose->y);
    codec_finite_double(codec, &pose->theta);
}
