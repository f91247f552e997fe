#include "handlers/table/batch.h"

#include "solvers/dispatch.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

enum {
    LINE_DOUBLES = 8, /* in a cache line */
    LANES = 4, /* cells in a vector */
    WORD = 8   /* letters in a lane */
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

/* A bit for each separator in the next 64 bytes, and one for `end` if it is among them. */
static uint64_t find_cell_ends(const char *block, const char *end, char separator) {
    unsigned char matches[BATCH_REACH];
    for (size_t i = 0; i < BATCH_REACH; i++)
        matches[i] = block[i] == separator;
    uint64_t found = end - block < BATCH_REACH ? UINT64_C(1) << (end - block) : 0;
    /* The product gathers each byte's lowest bit in the top byte. */
    for (size_t i = 0; i < BATCH_REACH; i += WORD)
        found |= load_word(matches + i) * UINT64_C(0x0102040810204080) >> 56 << i;
    return found;
}

VECTORISED size_t batch_deal(Batch *batches, size_t columns, size_t slot, Cells *cells) {
    const char *at = cells->at, *const end = cells->end;
    size_t taken = 0;
    for (const char *block = at; at <= end && taken < columns; block += BATCH_REACH) {
        uint64_t found = find_cell_ends(block, end, cells->separator);
        for (; found && at <= end && taken < columns; found &= found - 1, taken++) {
            const char *stop = block + __builtin_ctzll(found);
            batches[taken].begins[slot] = at;
            batches[taken].sizes[slot] = stop - at;
            at = stop + 1;
        }
    }
    cells->at = at <= end ? at : NULL;
    for (size_t i = taken; i < columns; i++) {
        batches[i].begins[slot] = end;
        batches[i].sizes[slot] = 0;
    }
    return taken;
}

static Words load_words(const char *const *begins, size_t offset) {
    return (Words){load_word(begins[0] + offset), load_word(begins[1] + offset),
                   load_word(begins[2] + offset), load_word(begins[3] + offset)};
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
    /* Digits become their values and move to the top, in two steps as 64 bits are too many for one.
     */
    Words half_shift = 4 * (Words)(WORD - sizes);
    Words digits = (letters ^ EACH_BYTE('0')) << half_shift << half_shift;
    Words others = (Words)((Letters)digits > 9), unit = others & EACH_BYTE(1);
    Integers unmarked = others == 0;
    Words point = (digits ^ EACH_BYTE('.' ^ '0')) & others; /* 0 for a point, 2 for a comma */
    Decimals read = {.mark = ~(Words)unmarked & (Words)(MARK_COMMA + (point == 0)),
                     .fault = (point & ~EACH_BYTE('.' ^ ',')) | (unit & (unit - 1))};
    /* The digits before the mark move up over it, and a 1 in its place spells the scale. */
    Words up_to_mark = ((unit << 8) - 1) & ~(Words)unmarked;
    read.digits = join_digits(digits ^ ((digits ^ digits << 8) & up_to_mark));
    read.scale = join_digits(unit | (Words)unmarked << 63 >> 7);
    return read;
}

/* Goes on to the second word of cells that have one. */
static void read_further(Decimals *read, const char *const *begins, Integers sizes) {
    Integers further = at_most_a_word((sizes - WORD) & (sizes > WORD));
    Decimals rest = read_words(load_words(begins, WORD), further);
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    Integers places = further + (rest.mark != 0);
    Doubles shift = {powers[places[0]], powers[places[1]], powers[places[2]], powers[places[3]]};
    read->digits = read->digits * shift + rest.digits;
    read->scale = (Doubles)choose(read->mark == 0, (Words)rest.scale, (Words)(read->scale * shift));
    read->fault |=
        rest.fault | (Words)((sizes > 2 * WORD) | ((read->mark != 0) & (rest.mark != 0)));
    read->mark |= rest.mark;
}

/* Fifteen digits and their power of ten are exact doubles, so the quotient is correctly rounded. A
 * sixteenth leaves no room for a mark, so that number too is rounded once. */
static Decimals read_plain(const Batch *batch, size_t first, bool any_long, double *values) {
    Integers sizes;
    memcpy(&sizes, batch->sizes + first, sizeof sizes);
    Words letters = load_words(batch->begins + first, 0);
    Integers negative = (letters & 0xFF) == '-';
    Decimals read = read_words(letters ^ ((Words)negative & ('-' ^ '0')), at_most_a_word(sizes));
    if (any_long)
        read_further(&read, batch->begins + first, sizes);
    Integers digit_count = sizes + negative + (read.mark != 0);
    read.fault |= (Words)(digit_count <= 0);
    Words quotients = (Words)(read.digits / read.scale) | (Words)negative << 63;
    memcpy(values + first, &quotients, sizeof quotients);
    return read;
}

/* Notes the mark of a plain number, or reads any other cell. False if it is no number. */
static bool finish_cell(Span cell, const Decimals *read, size_t lane, double *value,
                        unsigned *marks) {
    if (read->fault[lane])
        return cell_number(cell_trim(cell), value, marks);
    /* Only a mark before three digits can be in doubt. */
    *marks |= read->scale[lane] == 1000
                  ? cell_mark(cell.begin + (*cell.begin == '-'), cell.end - 4, cell.end)
                  : read->mark[lane];
    return true;
}

VECTORISED size_t batch_read(Batch *batch, size_t count, double *values, unsigned *marks) {
    for (size_t i = count; i % LANES; i++) {
        batch->begins[i] = batch->begins[0];
        batch->sizes[i] = batch->sizes[0];
    }
    /* Too many columns are written at once for the processor to foresee. */
    for (size_t i = 0; i < BATCH_ROWS; i += LINE_DOUBLES)
        __builtin_prefetch(values + BATCH_ROWS + i, 1);
    int64_t any_long = 0;
    for (size_t i = 0; i < count; i++)
        any_long |= batch->sizes[i] > WORD;
    Decimals read[BATCH_ROWS / LANES];
    Words unfinished = {0};
    uint64_t news = MARK_COMMA | (~*marks & MARK_POINT);
    for (size_t i = 0; i < count; i += LANES) {
        read[i / LANES] = read_plain(batch, i, any_long, values);
        unfinished |= read[i / LANES].fault | (read[i / LANES].mark & news);
    }
    if (!(unfinished[0] | unfinished[1] | unfinished[2] | unfinished[3]))
        return 0;
    size_t non_numbers = 0;
    for (size_t i = 0; i < count; i++) {
        Span cell = {batch->begins[i], batch->begins[i] + batch->sizes[i]};
        if (!finish_cell(cell, &read[i / LANES], i % LANES, &values[i], marks)) {
            values[i] = NAN;
            non_numbers++;
        }
    }
    return non_numbers;
}
