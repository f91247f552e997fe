/* A checked binary layout. One function lists a state's members, and serves to write and to read:
 *
 *     static void lay_out(Codec *codec, Filter *filter) {
 *         codec_doubles(codec, &filter->time, 1, -1e11, 1e11);
 *         if (codec->version >= 2)
 *             codec_floats(codec, filter->bias, 3, -10, 10);
 *     }
 *
 * Members are little-endian and unpadded. Reading checks each against its inclusive bounds; NaN is
 * outside any. Failure is sticky, and from then on a read gives the low bound, so that a count
 * which was read can be trusted at once. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* To write, start from {.version, .out}; to read, from {.version, .in, .left}. */
typedef struct {
    int version;
    Buffer *out;
    const unsigned char *in;
    size_t left;
    bool failed;
} Codec;

void codec_doubles(Codec *codec, double *values, size_t count, double low, double high);
void codec_floats(Codec *codec, float *values, size_t count, double low, double high);

/* For values with no natural bound. Sums and products of a few of them stay finite as doubles. */
#define CODEC_LARGEST 1e30

static inline void codec_finite_double(Codec *codec, double *value) {
    codec_doubles(codec, value, 1, -CODEC_LARGEST, CODEC_LARGEST);
}

static inline void codec_finite_floats(Codec *codec, float *values, size_t count) {
    codec_floats(codec, values, count, -CODEC_LARGEST, CODEC_LARGEST);
}

static inline void codec_nonnegative(Codec *codec, float *value) {
    codec_floats(codec, value, 1, 0, CODEC_LARGEST);
}

/* An unsigned integer, bool or enum, in as many bytes as it has. */
#define CODEC_UNSIGNED(codec, value, most) codec_unsigned(codec, value, sizeof *(value), most)
void codec_unsigned(Codec *codec, void *value, size_t size, uint64_t most);
void codec_int64s(Codec *codec, int64_t *values, size_t count, int64_t low, int64_t high);

/* Bytes of which any value is valid. */
void codec_bytes(Codec *codec, void *bytes, size_t size);

/* After reading: every value was valid, and nothing is left over. */
static inline bool codec_is_complete(const Codec *codec) {
    return !codec->failed && !codec->left;
}
