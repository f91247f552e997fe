#include "handlers/table/batch.h"

#include "solvers/dispatch.h"

#include <endian.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

enum {
    LINE_DOUBLES = 8, /* in a cache line */
    LANES = 4,        /* cells in a vector */
    VECTORS = BATCH_ROWS / LANES,
    WORD = 8 /* letters in a lane */
};

typedef uint64_t Words __attribute__((vector_size(LANES * WORD)));
typedef int64_t Integers __attribute__((vector_size(sizeof(Words))));
typedef double Doubles __attribute__((vector_size(sizeof(Words))));
typedef uint32_t Quads __attribute__((vector_size(sizeof(Words))));
typedef uint16_t Pairs __attribute__((vector_size(sizeof(Words))));
typedef uint8_t Letters __attribute__((vector_size(sizeof(Words))));

/* Each is `digits` over `scale`, unless it has a fault. */
typedef struct {
    Doubles digits, scale;
    Words mark;  /* MARK_POINT, MARK_COMMA or 0 */
    Words fault; /* nonzero for anything but digits with at most one mark */
} Decimals;

static uint64_t load_word(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

bool batch_open(Batch *batch, size_t columns, Arena *arena) {
    /* A row is split a block at a time. An odd pitch spreads a column over the cache's sets. */
    *batch = (Batch){.columns = columns, .pitch = (columns + BATCH_REACH) | 1};
    batch->starts = arena_alloc(arena, BATCH_ROWS * batch->pitch * sizeof *batch->starts);
    /* Lanes past the last row are read too, and ignored, so they must always point at something. */
    static const char blank[BATCH_REACH];
    for (size_t i = 0; batch->starts && i < BATCH_ROWS * batch->pitch; i++)
        batch->starts[i] = blank + 1;
    return batch->starts;
}

/* A bit for each of 16 bytes that is `letter`. */
static uint64_t find_letter(const char *text, char letter) {
    char bytes __attribute__((vector_size(2 * WORD)));
    memcpy(&bytes, text, sizeof bytes);
    __auto_type matches = bytes == letter;
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)matches);
#else
    /* The product gathers a bit of each byte in the top one. */
    const uint64_t gather = UINT64_C(0x0102040810204080);
    return (load_word(&matches) & EACH_BYTE(1)) * gather >> 56 |
           (load_word((char *)&matches + WORD) & EACH_BYTE(1)) * gather >> 56 << WORD;
#endif
}

/* A bit for each of the next 64 bytes that ends a cell: a separator, or the row's end. */
static uint64_t find_cell_ends(const char *block, const char *end, char separator) {
    uint64_t found = 0, last = (uint64_t)(end - block < BATCH_REACH) << (end - block) % BATCH_REACH;
    for (size_t i = 0; i < BATCH_REACH; i += 2 * WORD)
        found |= find_letter(block + i, separator) << i;
    return (found & (last - 1)) | last;
}

/* Lists the place of each bit. Four at a time, with some to spare, make the loop predictable.
 * Without `volatile`, GCC packs them into vectors first, which is slower. */
static void list_places(uint64_t bits, const char *origin, const char *volatile *places) {
    while (bits)
        for (size_t i = 0; i < 4; i++, bits &= bits - 1)
            *places++ = origin + __builtin_ctzll(bits | UINT64_C(1) << 63);
}

VECTORISED size_t batch_add(Batch *batch, Cells *cells) {
    const char **starts = batch->starts + batch->rows++ * batch->pitch, *const end = cells->end;
    size_t taken = 0, columns = batch->columns;
    starts[0] = cells->at;
    for (const char *block = cells->at; block <= end && taken < columns; block += BATCH_REACH) {
        uint64_t ends = find_cell_ends(block, end, cells->separator);
        list_places(ends, block + 1, starts + 1 + taken);
        taken += (size_t)__builtin_popcountll(ends);
    }
    for (size_t i = taken; i < columns; i++)
        starts[i + 1] = end + 1;
    cells->at = starts[columns] <= end ? starts[columns] : NULL;
    return MIN(taken, columns);
}

VECTORISED Span batch_find_cell(Cells row, size_t column) {
    const char *block = row.at;
    for (size_t left = column; left; block += BATCH_REACH) {
        if (block > row.end)
            return (Span){row.end, row.end};
        uint64_t ends = find_cell_ends(block, row.end, row.separator);
        size_t count = (size_t)__builtin_popcountll(ends);
        if (count < left) {
            left -= count;
            continue;
        }
        while (--left)
            ends &= ends - 1;
        row.at = MIN(block + __builtin_ctzll(ends) + 1, row.end);
    }
    return cells_next(&row);
}

/* A cell that its row lacks has the size -1. */
static Span cell_of(const Batch *batch, size_t row, size_t column) {
    const char *const *start = batch->starts + row * batch->pitch + column;
    return (Span){start[0], start[1] - 1};
}

/* Returns the cells' sizes. `spread` stays below WORD while each has from one letter to a word. */
static Integers load_sizes(const Batch *batch, size_t row, size_t column, size_t *spread) {
    Integers sizes;
    for (size_t i = 0; i < LANES; i++) {
        Span cell = cell_of(batch, row + i, column);
        sizes[i] = cell.end - cell.begin;
        *spread |= span_size(cell) - 1;
    }
    return sizes;
}

static Words load_words(const Batch *batch, size_t row, size_t column, size_t offset) {
    Words words;
    for (size_t i = 0; i < LANES; i++)
        words[i] = load_word(cell_of(batch, row + i, column).begin + offset);
    return words;
}

static Words choose(Integers mask, Words when_set, Words otherwise) {
    return ((Words)mask & when_set) | (~(Words)mask & otherwise);
}

static Integers at_most_a_word(Integers sizes) {
    return (Integers)choose(sizes > WORD, (Words){0} + WORD, (Words)sizes);
}

/* A digit a byte, the last on top: neighbours join in twos, fours and eights. */
static Doubles join_digits(Words digits) {
    Pairs twos = (Pairs)digits * (10 << 8 | 1) >> 8;
    Words fours = (Words)((Quads)twos * (100 << 16 | 1) >> 16);
    Words eights = (Words)((Quads)fours * 10000) << 32 >> 32;
    /* A small integer in the mantissa of 2^52 converts without AVX-512. */
    return (Doubles)((eights + (fours >> 32)) | (Words)((Doubles){0} + 0x1p52)) - 0x1p52;
}

/* Reads the first `sizes` letters of each word, from none to all. */
static Decimals read_words(Words letters, Integers sizes) {
    /* Digits become their values and move to the top; C has no single shift by all 64 bits. */
    Words half_shift = 4 * (Words)(WORD - sizes);
    Words digits = (letters ^ EACH_BYTE('0')) << half_shift << half_shift;
    Words others = (Words)((Letters)digits > 9), unit = others & EACH_BYTE(1);
    Integers unmarked = others == 0;
    Words point = (digits ^ EACH_BYTE('.' ^ '0')) & others; /* 0 for a point, 2 for a comma */
    Decimals read = {.mark = ~(Words)unmarked &
                             choose(point == 0, (Words){0} + MARK_POINT, (Words){0} + MARK_COMMA),
                     .fault = (point & ~EACH_BYTE('.' ^ ',')) | (unit & (unit - 1))};
    /* The digits before the mark move up over it, and a 1 in its place spells the scale. */
    Words up_to_mark = ((unit << 8) - 1) & ~(Words)unmarked;
    read.digits = join_digits(digits ^ ((digits ^ digits << 8) & up_to_mark));
    read.scale = join_digits(unit | (Words)unmarked << 63 >> 7);
    return read;
}

/* Reads cells of any size as two words. */
static Decimals read_long(Words letters, Words more_letters, Integers sizes) {
    Decimals read = read_words(letters, at_most_a_word(sizes));
    Integers further = at_most_a_word((sizes - WORD) & (sizes > WORD));
    Decimals rest = read_words(more_letters, further);
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    Integers places = further + (rest.mark != 0); /* a true comparison is -1 */
    Doubles shift = {powers[places[0]], powers[places[1]], powers[places[2]], powers[places[3]]};
    read.digits = read.digits * shift + rest.digits;
    read.scale = (Doubles)choose(read.mark == 0, (Words)rest.scale, (Words)(read.scale * shift));
    read.fault |= rest.fault | (Words)((sizes > 2 * WORD) | ((read.mark != 0) & (rest.mark != 0)));
    read.mark |= rest.mark;
    return read;
}

/* Fifteen digits and their power of ten are exact doubles, so the quotient is correctly rounded. A
 * sixteenth leaves no room for a mark, so that number too is rounded once. */
static void divide(Decimals *read, Integers sizes, Integers negative, double *values) {
    Integers digit_count = sizes + negative + (read->mark != 0);
    read->fault |= (Words)(digit_count - 1) >> 63;
    Words quotients = (Words)(read->digits / read->scale) | (Words)negative << 63;
    memcpy(values, &quotients, sizeof quotients);
}

/* Each stage has its own loop: in one, the chain of steps is too long for vectors to overlap. */
static void read_plain(const Batch *batch, size_t column, size_t vectors, Decimals *read,
                       double *values) {
    Words letters[VECTORS];
    Integers sizes[VECTORS], negative[VECTORS];
    size_t spread = 0;
    for (size_t i = 0; i < vectors; i++) {
        sizes[i] = load_sizes(batch, i * LANES, column, &spread);
        letters[i] = load_words(batch, i * LANES, column, 0);
        negative[i] = (letters[i] & 0xFF) == '-';
        letters[i] ^= (Words)negative[i] & ('-' ^ '0');
    }
    for (size_t i = 0; i < vectors; i++)
        read[i] = spread < WORD
                      ? read_words(letters[i], sizes[i])
                      : read_long(letters[i], load_words(batch, i * LANES, column, WORD), sizes[i]);
    for (size_t i = 0; i < vectors; i++)
        divide(&read[i], sizes[i], negative[i], values + i * LANES);
}

/* Notes the mark of a plain number, or reads any other cell. False if it is no number. */
static bool finish_cell(Span cell, const Decimals *read, size_t lane, double *value,
                        unsigned *marks) {
    if (read->fault[lane])
        return cell.begin < cell.end && cell_number(cell_trim(cell), value, marks);
    /* Only a mark before three digits can be in doubt. */
    *marks |= read->scale[lane] == 1000
                  ? cell_mark(cell.begin + (*cell.begin == '-'), cell.end - 4, cell.end)
                  : read->mark[lane];
    return true;
}

VECTORISED size_t batch_read(const Batch *batch, size_t column, double *values, unsigned *marks) {
    /* There are too many columns for the hardware prefetcher to follow. */
    for (size_t i = 0; i < BATCH_ROWS; i += LINE_DOUBLES)
        __builtin_prefetch(values + BATCH_ROWS + i, 1);
    size_t count = batch->rows, vectors = (count + LANES - 1) / LANES;
    Decimals read[VECTORS];
    read_plain(batch, column, vectors, read, values);
    /* Once a column has shown that its point is decimal, further points need no checking. */
    uint64_t telling = MARK_COMMA | (~*marks & MARK_POINT);
    Words unfinished = {0};
    for (size_t i = 0; i < vectors; i++)
        unfinished |= read[i].fault | (read[i].mark & telling);
    if (!(unfinished[0] | unfinished[1] | unfinished[2] | unfinished[3]))
        return 0;
    size_t non_numbers = 0;
    for (size_t i = 0; i < count; i++) {
        if (!finish_cell(cell_of(batch, i, column), &read[i / LANES], i % LANES, &values[i],
                         marks)) {
            values[i] = NAN;
            non_numbers++;
        }
    }
    return non_numbers;
}
