#include "solvers/nmpc/wilcoxon.h"
#include "solvers/random.h"
#include "tests/support/check.h"

#include <math.h>

static void matches_known_values(void **state) {
    (void)state;
    const double one_sign[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    assert_near(wilcoxon_p_value(one_sign, 10, 0), 2.0 / 1024, 1e-15);
    /* The tables' critical sum for ten pairs at the 5% level is 8. */
    const double critical[] = {1, 2, 3, 4, 5, 6, 7, -8, 9, 10};
    assert_near(wilcoxon_p_value(critical, 10, 0), 50.0 / 1024, 1e-15);
    assert_near(wilcoxon_p_value(one_sign, 10, 7), 2.0 / 8, 1e-15);
    assert_near(wilcoxon_p_value(one_sign, 10, 10), 1, 0);

    double most[WILCOXON_MAX_PAIRS];
    for (int i = 0; i < WILCOXON_MAX_PAIRS; i++)
        most[i] = -1 - i;
    assert_near(log2(wilcoxon_p_value(most, WILCOXON_MAX_PAIRS, 0)), -99, 1e-9);
    for (int i = 0; i < WILCOXON_MAX_PAIRS; i++)
        most[i] = i % 2 ? 1 : -1;
    assert_near(wilcoxon_p_value(most, WILCOXON_MAX_PAIRS, 0), 1, 1e-12);
}

static double by_enumeration(const double *differences, int count) {
    double ranks[12] = {0}, observed = 0;
    for (int i = 0; i < count; i++) {
        int smaller = 0, equal = 0;
        for (int j = 0; j < count; j++) {
            smaller += differences[j] != 0 && fabs(differences[j]) < fabs(differences[i]);
            equal += fabs(differences[j]) == fabs(differences[i]);
        }
        ranks[i] = differences[i] == 0 ? 0 : smaller + (equal + 1) / 2.0;
        observed += copysign(ranks[i], differences[i]);
    }
    int extreme = 0;
    for (int signs = 0; signs < 1 << count; signs++) {
        double sum = 0;
        for (int i = 0; i < count; i++)
            sum += signs >> i & 1 ? ranks[i] : -ranks[i];
        extreme += fabs(sum) >= fabs(observed);
    }
    return extreme / (double)(1 << count);
}

static void matches_enumeration_with_ties_and_zeros(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    for (int trial = 0; trial < 200; trial++) {
        double differences[12];
        int count = 1 + trial % 12;
        for (int i = 0; i < count; i++)
            differences[i] = (double)random_below(&random, 12) - 4;
        assert_near(wilcoxon_p_value(differences, (size_t)count, 0),
                    by_enumeration(differences, count), 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_known_values),
        cmocka_unit_test(matches_enumeration_with_ties_and_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
