/* The cells are the width and the height, and then the words of the map's two grids. */
#include "handlers/navigation/map_image.h"

#include "handlers/archive/sandbox.h"

#include <ctype.h>
#include <png.h>

enum {
    MOST_CHANNELS = 4,
    MOST_LEVEL = 65535
};

typedef enum {
    CELL_FREE,
    CELL_UNKNOWN,
    CELL_OCCUPIED
} CellKind;

const MapThresholds usual_thresholds = {.occupied = 0.65, .free = 0.196};

typedef struct {
    const unsigned char *at, *end;
    MapThresholds thresholds;
    unsigned char kinds[MOST_LEVEL + 1]; /* of each level of grey */
    OccupancyMap map;
    Buffer *message;
} Decoder;

static bool refuse(Decoder *decoder, const char *reason) {
    buffer_printf(decoder->message, "the map's image is damaged: %s", reason);
    return false;
}

static bool begin(Decoder *decoder, long width, long height, long white) {
    if (width < 1 || height < 1 || width > MAP_MAX_SIDE || height > MAP_MAX_SIDE) {
        buffer_printf(decoder->message,
                      "the map's image is %ld by %ld pixels, but a side must be from 1 to %d",
                      width, height, MAP_MAX_SIDE);
        return false;
    }
    MapThresholds rule = decoder->thresholds;
    for (long level = 0; level <= white; level++) {
        double light = (double)level / (double)white;
        double occupancy = rule.raw ? round(255 * light) / 100 : rule.negate ? light : 1 - light;
        decoder->kinds[level] = occupancy > 1               ? CELL_UNKNOWN
                                : occupancy > rule.occupied ? CELL_OCCUPIED
                                : occupancy < rule.free     ? CELL_FREE
                                                            : CELL_UNKNOWN;
    }
    return map_create(&decoder->map, (int)width, (int)height) ||
           refuse(decoder, "it is too large for the daemon's --memory");
}

/* An image's rows run from the top, and a map's from the bottom. */
static void put(Decoder *decoder, int column, int row, CellKind kind) {
    if (kind != CELL_FREE)
        map_mark(&decoder->map, column, decoder->map.height - 1 - row, kind == CELL_OCCUPIED);
}

static void skip_comment(Decoder *decoder) {
    while (decoder->at < decoder->end && *decoder->at != '\n' && *decoder->at != '\r')
        decoder->at++;
}

static void skip_blanks(Decoder *decoder) {
    while (decoder->at < decoder->end && (isspace(*decoder->at) || *decoder->at == '#'))
        if (*decoder->at++ == '#')
            skip_comment(decoder);
}

/* The next number in a PGM's text, or -1. */
static long pgm_number(Decoder *decoder) {
    skip_blanks(decoder);
    long value = -1;
    for (; decoder->at < decoder->end && isdigit(*decoder->at) && value < 100000000; decoder->at++)
        value = (value < 0 ? 0 : 10 * value) + (*decoder->at - '0');
    return value;
}

static bool decode_pgm(Decoder *decoder) {
    bool is_text = decoder->at[1] == '2';
    decoder->at += 2;
    long width = pgm_number(decoder), height = pgm_number(decoder), white = pgm_number(decoder);
    if (white < 1 || white > MOST_LEVEL || decoder->at == decoder->end || !isspace(*decoder->at++))
        return refuse(decoder, "its PGM header does not give a width, a height and a top value");
    if (!begin(decoder, width, height, white))
        return false;
    long bytes = white > 255 ? 2 : 1;
    if (!is_text && decoder->end - decoder->at < bytes * width * height)
        return refuse(decoder, "it is cut short, with fewer pixels than its header says");
    /* A header whose lines end in CR LF. */
    decoder->at += !is_text && decoder->end - decoder->at == bytes * width * height + 1 &&
                   decoder->at[-1] == '\r' && decoder->at[0] == '\n';
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++) {
            long level = is_text ? pgm_number(decoder) : *decoder->at++;
            level = !is_text && bytes == 2 ? level << 8 | *decoder->at++ : level;
            if (level < 0 || level > white)
                return refuse(decoder, "a pixel is missing, or above the header's top value");
            put(decoder, column, row, decoder->kinds[level]);
        }
    /* Read with too small a width, every wall would be somewhere else. */
    skip_blanks(decoder);
    return decoder->at == decoder->end ||
           refuse(decoder, "it has more pixels than its header says");
}

static void png_take(png_structp png, png_bytep bytes, size_t size) {
    Decoder *decoder = png_get_io_ptr(png);
    if ((size_t)(decoder->end - decoder->at) < size)
        png_error(png, "it is cut short");
    memcpy(bytes, decoder->at, size);
    decoder->at += size;
}

static void png_fail(png_structp png, png_const_charp reason) {
    refuse(png_get_error_ptr(png), reason);
    png_longjmp(png, 1);
}

static void png_ignore(png_structp png, png_const_charp warning) {
    (void)png;
    (void)warning;
}

/* A colour is the mean of its channels, and what is not opaque is unknown. */
static CellKind kind_of_pixel(const Decoder *decoder, const unsigned char *pixel, int channels) {
    if (channels % 2 == 0 && pixel[channels - 1] < 255)
        return CELL_UNKNOWN;
    return decoder->kinds[channels < 3 ? 3 * pixel[0] : pixel[0] + pixel[1] + pixel[2]];
}

/* An interlaced image comes as seven smaller ones, whose pixels are put straight in place. */
static bool read_png(Decoder *decoder, png_structp png, png_infop info) {
    png_read_info(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_read_update_info(png, info);
    if (!begin(decoder, png_get_image_width(png, info), png_get_image_height(png, info), 3 * 255))
        return false;
    int channels = png_get_channels(png, info), width = decoder->map.width;
    bool laced = png_get_interlace_type(png, info) != PNG_INTERLACE_NONE;
    unsigned char pixels[MOST_CHANNELS * MAP_MAX_SIDE];
    for (int pass = 0; pass < (laced ? PNG_INTERLACE_ADAM7_PASSES : 1); pass++) {
        int left = laced ? PNG_PASS_START_COL(pass) : 0, top = laced ? PNG_PASS_START_ROW(pass) : 0;
        int across = laced ? PNG_PASS_COL_OFFSET(pass) : 1,
            down = laced ? PNG_PASS_ROW_OFFSET(pass) : 1;
        for (int row = top; left < width && row < decoder->map.height; row += down) {
            png_read_row(png, pixels, NULL);
            const unsigned char *pixel = pixels;
            for (int column = left; column < width; column += across, pixel += channels)
                put(decoder, column, row, kind_of_pixel(decoder, pixel, channels));
        }
    }
    png_read_end(png, NULL);
    return true;
}

static bool try_png(Decoder *decoder, png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, decoder, png_take);
    return read_png(decoder, png, info);
}

static bool decode_png(Decoder *decoder) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoder, png_fail, png_ignore);
    png_infop info = png_create_info_struct(png);
    bool read = info ? try_png(decoder, png, info) : refuse(decoder, "memory ran out");
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}

static bool is_pgm(const char *bytes, size_t size) {
    return size > 2 && bytes[0] == 'P' && (bytes[1] == '2' || bytes[1] == '5') &&
           (isspace((unsigned char)bytes[2]) || bytes[2] == '#');
}

bool is_map_image(const char *bytes, size_t size) {
    return is_pgm(bytes, size) || (size >= 8 && !png_sig_cmp((png_const_bytep)bytes, 0, 8));
}

bool map_image_cells(const char *image, size_t size, MapThresholds thresholds, Buffer *output) {
    Decoder decoder = {.at = (const unsigned char *)image,
                       .end = (const unsigned char *)image + size,
                       .thresholds = thresholds,
                       .message = output};
    const OccupancyMap *map = &decoder.map;
    bool decoded = is_pgm(image, size) ? decode_pgm(&decoder) : decode_png(&decoder);
    if (decoded) {
        size_t bytes = bit_grid_words(&map->occupied) * sizeof(uint64_t);
        buffer_reserve(output, sizeof(int32_t[2]) + 2 * bytes);
        buffer_append(output, (int32_t[]){map->width, map->height}, sizeof(int32_t[2]));
        buffer_append(output, map->occupied.words, bytes);
        buffer_append(output, map->not_free.words, bytes);
    }
    map_free(&decoder.map);
    return decoded;
}

/* The input is the thresholds, then the image. */
static bool decode_map_image(const char *input, size_t size, Buffer *output) {
    MapThresholds thresholds;
    memcpy(&thresholds, input, sizeof thresholds);
    return map_image_cells(input + sizeof thresholds, size - sizeof thresholds, thresholds, output);
}
SANDBOX_PARSER(decode_map_image)

bool map_image_decode(Call *call, const char *bytes, size_t size, MapThresholds thresholds,
                      Buffer *cells) {
    if (!is_map_image(bytes, size))
        return call_fail(call, STATUS_INVALID,
                         "the map's image is neither a PGM nor a PNG; save it as one of those");
    Buffer input = {0};
    buffer_reserve(&input, sizeof thresholds + size);
    buffer_append(&input, &thresholds, sizeof thresholds);
    buffer_append(&input, bytes, size);
    SandboxLimits limits = {.memory = 2 * size + 96 * MIB, .cpu_seconds = 30};
    bool decoded = input.failed ? call_out_of_memory(call)
                                : sandbox_run(call, "decode_map_image", "the map's image", &input,
                                              limits, cells);
    buffer_free(&input);
    return decoded;
}

bool map_of_cells(OccupancyMap *map, const char *cells, size_t size) {
    int32_t sides[2];
    if (size < sizeof sides)
        return false;
    memcpy(sides, cells, sizeof sides);
    if (sides[0] < 1 || sides[1] < 1 || sides[0] > MAP_MAX_SIDE || sides[1] > MAP_MAX_SIDE ||
        !map_create(map, sides[0], sides[1]))
        return false;
    size_t bytes = bit_grid_words(&map->occupied) * sizeof(uint64_t);
    if (size != sizeof sides + 2 * bytes)
        return false;
    memcpy(map->occupied.words, cells + sizeof sides, bytes);
    memcpy(map->not_free.words, cells + sizeof sides + bytes, bytes);
    return true;
}
