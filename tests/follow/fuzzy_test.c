/* The fuzzy network and its fit, against the definition with all 243 rules. */
#include "tests/support/check.h"

#include "solvers/follow/fuzzy_fit.h"
#include "solvers/random.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    EXAMPLES = 4000
};

static FuzzyNetwork network;
static FuzzyExample items[EXAMPLES];
static const FuzzyExamples examples = {items, EXAMPLES};

static double membership(const float knots[FUZZY_KNOTS], int set, double x) {
    double s = clamp((x - knots[0]) / (knots[1] - knots[0]), 0, 1);
    double t = clamp((x - knots[2]) / (knots[3] - knots[2]), 0, 1);
    return set == 0 ? 1 - s : set == 1 ? s - t : t;
}

static double rule_weight(int rule, const float terms[FUZZY_TERMS]) {
    double weight = 1;
    for (int i = 0; i < FUZZY_INPUTS; i++, rule /= FUZZY_SETS)
        weight *= membership(network.knots[i], rule % FUZZY_SETS, terms[1 + i]);
    return weight;
}

static double output_of_all_rules(const float terms[FUZZY_TERMS], int output) {
    double sum = 0;
    for (int j = 0; j < FUZZY_TERMS; j++) {
        sum += network.linear[j][output] * terms[j];
        for (int r = 0; r < FUZZY_RULES; r++)
            sum += rule_weight(r, terms) * network.rules[r][j][output] * terms[j];
    }
    return sum;
}

static void fill(float *values, size_t count, double size, Random *random) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_between(random, -size, size);
}

static void the_rules_that_fire_give_the_sum_of_all(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    fill((float *)network.linear, sizeof network.linear / sizeof(float), 1, &random);
    fill((float *)network.rules, sizeof network.rules / sizeof(float), 1, &random);
    for (int trial = 0; trial < 200; trial++) {
        float inputs[FUZZY_INPUTS], terms[FUZZY_TERMS], outputs[FUZZY_OUTPUTS];
        for (int i = 0; i < FUZZY_INPUTS; i++) {
            network.low[i] = -2;
            network.high[i] = 2;
            fill(network.knots[i], FUZZY_KNOTS, 0.15, &random);
            for (int k = 0; k < FUZZY_KNOTS; k++)
                network.knots[i][k] += fuzzy_initial_knots[k];
        }
        fill(inputs, FUZZY_INPUTS, 2.5, &random);
        fuzzy_terms(&network, inputs, terms);
        assert_near(terms[1], clamp(inputs[0] / 2, -1, 1), 1e-6);
        fuzzy_evaluate(&network, inputs, outputs);
        for (int o = 0; o < FUZZY_OUTPUTS; o++)
            assert_near(outputs[o], output_of_all_rules(terms, o), 1e-5);
    }
}

/* The last output is a plane that is known for only half of the examples. */
static FuzzyFit *fit_bent_surface(double ridge) {
    Random random = random_stream(2, 0);
    for (int e = 0; e < EXAMPLES; e++) {
        float *x = items[e].inputs;
        fill(x, FUZZY_INPUTS, 1, &random);
        items[e].targets[0] = fabsf(x[0] - 0.35F) + x[1] * x[2];
        items[e].targets[FUZZY_OUTPUTS - 1] = e % 2 ? NAN : 1 + 2 * x[4];
    }
    FuzzyFit *fit = fuzzy_fit_create(EXAMPLES);
    fuzzy_fit_start(fit, &network, examples);
    fuzzy_fit_accumulate(fit, &network, examples);
    fuzzy_fit_solve(fit, &network, 1e6); /* a solve must leave the equations whole */
    fuzzy_fit_solve(fit, &network, ridge);
    return fit;
}

static void the_fit_is_the_ridge_optimum(void **state) {
    (void)state;
    const double ridge = 0.5;
    fuzzy_fit_destroy(fit_bent_surface(ridge));
    double gradient[FUZZY_RULES][FUZZY_TERMS] = {0};
    for (int e = 0; e < EXAMPLES; e++) {
        float terms[FUZZY_TERMS], outputs[FUZZY_OUTPUTS];
        fuzzy_terms(&network, items[e].inputs, terms);
        fuzzy_evaluate(&network, items[e].inputs, outputs);
        assert_near(outputs[FUZZY_OUTPUTS - 1], 1 + 2 * items[e].inputs[4], 0.05);
        for (int r = 0; r < FUZZY_RULES; r++)
            for (int j = 0; j < FUZZY_TERMS; j++)
                gradient[r][j] +=
                    rule_weight(r, terms) * terms[j] * (items[e].targets[0] - outputs[0]);
    }
    for (int r = 0; r < FUZZY_RULES; r++)
        for (int j = 0; j < FUZZY_TERMS; j++)
            assert_near(gradient[r][j], ridge * network.rules[r][j][0], 1e-4);
    assert_between(fuzzy_fit_error(&network, examples), 0, 0.01);
}

static void adaptation_lowers_the_error_and_keeps_the_knots_in_order(void **state) {
    (void)state;
    FuzzyFit *fit = fit_bent_surface(5);
    double before = fuzzy_fit_error(&network, examples);
    for (int round = 0; round < 3; round++) {
        fuzzy_fit_adapt(&network, examples);
        fuzzy_fit_accumulate(fit, &network, examples);
        fuzzy_fit_solve(fit, &network, 5);
    }
    fuzzy_fit_destroy(fit);
    assert_between(fuzzy_fit_error(&network, examples), 0, 0.9 * before);
    for (int i = 0; i < FUZZY_INPUTS; i++)
        for (int k = 0; k < FUZZY_KNOTS; k++)
            assert_between(network.knots[i][k], k > 0 ? network.knots[i][k - 1] + 0.0499 : -1, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rules_that_fire_give_the_sum_of_all),
        cmocka_unit_test(the_fit_is_the_ridge_optimum),
        cmocka_unit_test(adaptation_lowers_the_error_and_keeps_the_knots_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
