/* A first-order Takagi-Sugeno network: five inputs, three trapezoids each, 243 rules.
 *
 * Four knots a < b < c < d give an input its trapezoids: "low" falls from a to b, "high" rises from
 * c to d, and "middle" takes the rest. They sum to 1 and only two neighbours overlap, so for any
 * input some rule fires, and all that do lie among 32. */
#pragma once

#include <stdbool.h>

enum {
    FUZZY_INPUTS = 5,
    FUZZY_SETS = 3,
    FUZZY_KNOTS = 4,
    FUZZY_RULES = 243,
    FUZZY_FIRING = 1 << FUZZY_INPUTS,
    FUZZY_TERMS = 1 + FUZZY_INPUTS, /* a rule's consequent is linear in [1, inputs] */
    FUZZY_OUTPUTS = 8,
};

typedef struct {
    float low[FUZZY_INPUTS], high[FUZZY_INPUTS]; /* the raw values that map to -1 and 1 */
    float knots[FUZZY_INPUTS][FUZZY_KNOTS];      /* within -1..1 */
    float linear[FUZZY_TERMS][FUZZY_OUTPUTS];    /* shared by all rules */
    /* Rule r takes set (r / 3^i) % 3 of input i. */
    float rules[FUZZY_RULES][FUZZY_TERMS][FUZZY_OUTPUTS];
} FuzzyNetwork;

/* The rules that can fire for one input. */
typedef struct {
    int first; /* rule number; weights[k] belongs to rule first + fuzzy_rule_offsets[k] */
    float weights[FUZZY_FIRING];
} FuzzyFiring;

extern const float fuzzy_initial_knots[FUZZY_KNOTS];
extern const int fuzzy_rule_offsets[FUZZY_FIRING];

/* A 1, then the inputs scaled and clipped to -1..1. */
void fuzzy_terms(const FuzzyNetwork *network, const float inputs[FUZZY_INPUTS],
                 float terms[FUZZY_TERMS]);

void fuzzy_fire(const FuzzyNetwork *network, const float terms[FUZZY_TERMS], FuzzyFiring *firing);

void fuzzy_evaluate(const FuzzyNetwork *network, const float inputs[FUZZY_INPUTS],
                    float outputs[FUZZY_OUTPUTS]);
