/* Seeded random numbers (SplitMix64). Give each item its own stream, from its index, so that
 * answers do not depend on how work is divided. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static inline Random random_stream(uint64_t seed, uint64_t index) {
    Random from_seed = {seed};
    Random from_index = {random_bits(&from_seed) + index};
    return (Random){random_bits(&from_index)};
}

/* In [0, 1). */
static inline double random_unit(Random *random) {
    return (double)(int64_t)(random_bits(random) >> 11) * 0x1p-53;
}

static inline double random_between(Random *random, double low, double high) {
    return low + (high - low) * random_unit(random);
}

/* In [0, count), for a count below 2^32. */
static inline size_t random_below(Random *random, size_t count) {
    return (size_t)((random_bits(random) >> 32) * count >> 32);
}

/* Mean 0, standard deviation 1. */
double random_normal(Random *random);

/* Fills `order` with a random permutation of 0..count-1. */
void random_permutation(Random *random, size_t *order, size_t count);
