#include "solvers/nmpc/wilcoxon.h"

#include <math.h>
#include <sys/param.h>

/* Ranks are doubled, so that the mean of tied ones is whole. */
static size_t doubled_rank(const double *differences, size_t count, size_t of, double negligible) {
    size_t rank = 1;
    for (size_t i = 0; i < count; i++) {
        double size = fabs(differences[i]);
        if (size > negligible)
            rank += (size < fabs(differences[of])) + (size <= fabs(differences[of]));
    }
    return rank;
}

double wilcoxon_p_value(const double *differences, size_t count, double negligible) {
    /* chance[s]: that the ranks so far with a positive sign add up to s, if signs are coin flips.
     * The smaller of the two sums is at most half of all doubled ranks. */
    enum {
        LARGEST_SUM = WILCOXON_MAX_PAIRS * (WILCOXON_MAX_PAIRS + 1) / 2
    };
    double chance[LARGEST_SUM + 1] = {1};
    size_t positive = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(differences[i]) <= negligible)
            continue;
        size_t rank = doubled_rank(differences, count, i, negligible);
        total += rank;
        positive += differences[i] > 0 ? rank : 0;
        for (size_t sum = MIN(total, LARGEST_SUM) + 1; sum-- > 0;)
            chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
    double tail = 0;
    for (size_t sum = 0; sum <= positive && sum <= total - positive; sum++)
        tail += chance[sum];
    return fmin(2 * tail, 1);
}
