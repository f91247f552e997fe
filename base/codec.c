#include "base/codec.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "members are copied as they are");

void codec_bytes(Codec *codec, void *bytes, size_t size) {
    if (codec->out) {
        buffer_append(codec->out, bytes, size);
    } else if ((codec->failed |= size > codec->left)) {
        memset(bytes, 0, size);
    } else if (size) {
        memcpy(bytes, codec->in, size);
        codec->in += size;
        codec->left -= size;
    }
}

void codec_doubles(Codec *codec, double *values, size_t count, double low, double high) {
    codec_bytes(codec, values, count * sizeof *values);
    for (size_t i = 0; !codec->out && i < count; i++)
        if ((codec->failed |= !(values[i] >= low && values[i] <= high)))
            values[i] = low;
}

void codec_floats(Codec *codec, float *values, size_t count, double low, double high) {
    codec_bytes(codec, values, count * sizeof *values);
    for (size_t i = 0; !codec->out && i < count; i++)
        if ((codec->failed |= !(values[i] >= (float)low && values[i] <= (float)high)))
            values[i] = (float)low;
}

void codec_int64s(Codec *codec, int64_t *values, size_t count, int64_t low, int64_t high) {
    codec_bytes(codec, values, count * sizeof *values);
    for (size_t i = 0; !codec->out && i < count; i++)
        if ((codec->failed |= values[i] < low || values[i] > high))
            values[i] = low;
}

void codec_unsigned(Codec *codec, void *value, size_t size, uint64_t most) {
    codec_bytes(codec, value, size);
    uint64_t wide = 0;
    memcpy(&wide, value, size);
    if (!codec->out && (codec->failed |= wide > most))
        memset(value, 0, size);
}
