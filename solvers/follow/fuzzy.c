#include "solvers/follow/fuzzy.h"

#include "solvers/dispatch.h"
#include "solvers/scalar.h"

#include <string.h>

typedef float Outputs __attribute__((vector_size(FUZZY_OUTPUTS * sizeof(float)), aligned(4)));

const float fuzzy_initial_knots[FUZZY_KNOTS] = {-0.6F, -0.2F, 0.2F, 0.6F};

/* The bits of k, read in base 3. */
const int fuzzy_rule_offsets[FUZZY_FIRING] = {0,  1,  3,   4,   9,   10,  12,  13,  27,  28, 30,
                                              31, 36, 37,  39,  40,  81,  82,  84,  85,  90, 91,
                                              93, 94, 108, 109, 111, 112, 117, 118, 120, 121};

void fuzzy_terms(const FuzzyNetwork *network, const float inputs[FUZZY_INPUTS],
                 float terms[FUZZY_TERMS]) {
    terms[0] = 1;
    for (int i = 0; i < FUZZY_INPUTS; i++) {
        float share = (inputs[i] - network->low[i]) / (network->high[i] - network->low[i]);
        terms[1 + i] = (float)clamp(2 * share - 1, -1, 1);
    }
}

void fuzzy_fire(const FuzzyNetwork *network, const float terms[FUZZY_TERMS], FuzzyFiring *firing) {
    firing->first = 0;
    firing->weights[0] = 1;
#pragma GCC unroll 5
    for (int i = 0; i < FUZZY_INPUTS; i++) {
        int lower_set = terms[1 + i] > network->knots[i][2], known = 1 << i;
        const float *slope = &network->knots[i][2 * lower_set];
        float upper = (float)clamp((terms[1 + i] - slope[0]) / (slope[1] - slope[0]), 0, 1);
        firing->first += lower_set * fuzzy_rule_offsets[known];
        for (int k = 0; k < known; k++) {
            firing->weights[known + k] = firing->weights[k] * upper;
            firing->weights[k] *= 1 - upper;
        }
    }
}

VECTORISED void fuzzy_evaluate(const FuzzyNetwork *network, const float inputs[FUZZY_INPUTS],
                               float outputs[FUZZY_OUTPUTS]) {
    float terms[FUZZY_TERMS];
    FuzzyFiring firing;
    fuzzy_terms(network, inputs, terms);
    fuzzy_fire(network, terms, &firing);

    /* Blend the rules into one linear law, then apply it. */
    Outputs law[FUZZY_TERMS], sum = {0};
    memcpy(law, network->linear, sizeof law);
    for (int k = 0; k < FUZZY_FIRING; k++) {
        const Outputs *rule = (const Outputs *)network->rules[firing.first + fuzzy_rule_offsets[k]];
        for (int j = 0; j < FUZZY_TERMS; j++)
            law[j] += firing.weights[k] * rule[j];
    }
    for (int j = 0; j < FUZZY_TERMS; j++)
        sum += terms[j] * law[j];
    memcpy(outputs, &sum, sizeof sum);
}
