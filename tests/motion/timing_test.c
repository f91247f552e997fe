#include "solvers/motion/timing.h"
#include "solvers/random.h"
#include "tests/support/check.h"

enum {
    JOINTS = 3
};

static JointRates random_limits(Random *random) {
    JointRates limits;
    for (size_t j = 0; j < JOINTS; j++) {
        limits.velocity[j] = exp(random_between(random, -3, 2));
        limits.acceleration[j] = exp(random_between(random, -3, 5));
    }
    return limits;
}

static void a_straight_move_takes_within_two_percent_of_the_least_time(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 300; trial++) {
        Random random = random_stream(1, trial);
        JointRates limits = random_limits(&random);
        double length = exp(random_between(&random, -8, 3)), pace = INFINITY, push = INFINITY;
        SplineKnot from = {0}, to = {0};
        for (size_t j = 0; j < JOINTS; j++) {
            from.slope[j] = to.slope[j] = random_between(&random, -1, 1);
            to.joints[j] = length * to.slope[j];
            pace = fmin(pace, limits.velocity[j] / fabs(to.slope[j]));
            push = fmin(push, limits.acceleration[j] / fabs(to.slope[j]));
        }
        double least =
            length > pace * pace / push ? length / pace + pace / push : 2 * sqrt(length / push);
        Spline spline = {.joint_count = JOINTS};
        MotionTiming timing = {0};
        spline_append(&spline, &(SplineSpan){.length = length, .pace = INFINITY}, &from, &to);
        assert_true(timing_find(&timing, &spline, 0, &limits, &(PaceShortfall){0}));
        assert_between(timing.duration / least, 1 - 1e-6, 1.02);
        buffer_free(&spline.spans);
        buffer_free(&timing.cells);
    }
}

static void assert_cell_keeps_limits(const Spline *spline, const TimingCell *cell,
                                     const JointRates *limits) {
    const SplineSpan *span = spline_span(spline, cell->span);
    double entry = sqrt(cell->entry), push = (sqrt(cell->exit) - entry) / cell->duration;
    double step = cell->duration / 8, before[JOINTS];
    for (int k = 0; k <= 8; k++) {
        double time = k * step, s = entry * time + push * time * time / 2;
        SplineKnot at;
        spline_evaluate(span, JOINTS, cell->from + s / span->length, at.joints, at.slope);
        for (size_t j = 0; j < JOINTS; j++) {
            double velocity = at.slope[j] * (entry + push * time);
            assert_near(velocity, 0, limits->velocity[j] * (1 + 1e-6));
            if (k)
                assert_near((velocity - before[j]) / step, 0, limits->acceleration[j] * (1 + 1e-5));
            before[j] = velocity;
        }
    }
}

static void any_spline_keeps_the_limits_between_its_cells_ends(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 100; trial++) {
        Random random = random_stream(2, trial);
        JointRates limits = random_limits(&random);
        Spline spline = {.joint_count = JOINTS};
        SplineKnot from = {0}, to = {0};
        for (int i = 0; i < 12; i++, from = to) {
            SplineSpan like = {.length = exp(random_between(&random, -5, 1)),
                               .pace = exp(random_between(&random, -2, 3)),
                               .rests = random_below(&random, 6) == 0};
            for (size_t j = 0; j < JOINTS; j++) {
                to.joints[j] += like.length * random_between(&random, -1, 1);
                to.slope[j] = random_between(&random, -1, 1);
            }
            spline_append(&spline, &like, &from, &to);
        }
        MotionTiming timing = {0};
        assert_true(timing_find(&timing, &spline, 0, &limits, &(PaceShortfall){0}));
        const TimingCell *cells = timing_cells(&timing);
        for (size_t i = 0; i < timing.count; i++) {
            assert_near(cells[i].entry, i ? cells[i - 1].exit : 0, 0);
            assert_cell_keeps_limits(&spline, &cells[i], &limits);
        }
        assert_near(cells[timing.count - 1].exit, 0, 0);
        buffer_free(&spline.spans);
        buffer_free(&timing.cells);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_straight_move_takes_within_two_percent_of_the_least_time),
        cmocka_unit_test(any_spline_keeps_the_limits_between_its_cells_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
