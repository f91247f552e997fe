#include "solvers/ik/path.h"
#include "solvers/scalar.h"
#include "tests/ik/arms.h"

#include <string.h>

/* The poses along a straight line in joint space, which is thus a way to follow them. */
typedef struct {
    IkBatch batch;
    double from[CHAIN_MAX_JOINTS], to[CHAIN_MAX_JOINTS];
    size_t far_every; /* if set, every so many targets are moved out of reach */
    double last[CHAIN_MAX_JOINTS];
    size_t written, counts[IK_JUMP + 1];
} Line;

static IkTarget target_on(void *context, size_t index) {
    const Line *line = context;
    double joints[CHAIN_MAX_JOINTS], share = (double)index / (double)(line->batch.count - 1);
    for (size_t j = 0; j < line->batch.problem.arm->chain.joint_count; j++)
        joints[j] = line->from[j] + share * (line->to[j] - line->from[j]);
    IkTarget target = query_for(&line->batch.problem, joints, index).target;
    if (line->far_every && index % line->far_every == 0)
        target.pose.origin.z += 9;
    return target;
}

static void check_answer(void *context, size_t index, const IkAnswer *answer) {
    Line *line = context;
    assert_int_equal(index, line->written++);
    if (answer->status == IK_SOLVED) {
        IkTarget target = target_on(line, index);
        assert_reaches(&line->batch.problem, &target, answer->fit->joints);
        for (size_t j = 0; j < line->batch.problem.arm->chain.joint_count; j++) {
            if (line->batch.start || line->counts[IK_SOLVED])
                assert_near(answer->fit->joints[j], line->last[j], line->batch.max_joint_steps[j]);
            line->last[j] = answer->fit->joints[j];
        }
    }
    line->counts[answer->status]++;
}

/* Returns the number of jumps. */
static size_t follow(Line *line, size_t count, bool from_start) {
    IkBatch *batch = &line->batch;
    *batch = (IkBatch){.problem = batch->problem,
                       .start = from_start ? line->from : NULL,
                       .path = true,
                       .max_joint_steps = {0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5},
                       .count = count,
                       .read = target_on,
                       .write = check_answer,
                       .context = line};
    line->written = 0;
    memset(line->counts, 0, sizeof line->counts);
    memcpy(line->last, line->from, sizeof line->last);
    assert_true(ik_solve(batch, NULL));
    assert_int_equal(line->written, count);
    assert_int_equal(line->counts[IK_NOT_FOUND],
                     line->far_every ? (count - 1) / line->far_every + 1 : 0);
    return line->counts[IK_JUMP];
}

static void check_lines(const char *name, Arm arm) {
    enum {
        LINES = 500
    };
    Line line = {0};
    ik_problem_init(&line.batch.problem, &arm);
    Random random = {1};
    size_t broken[2] = {0};
    for (size_t i = 0; i < LINES; i++) {
        random_joints(&line.batch.problem, &random, line.from);
        random_joints(&line.batch.problem, &random, line.to);
        line.far_every = i % 10 ? 0 : 37;
        for (size_t from_start = 0; from_start < 2; from_start++)
            broken[from_start] += follow(&line, 100, from_start) > 0;
    }
    print_message("%s: of %d lines, %zu jump from a free start and %zu from a given one\n", name,
                  LINES, broken[0], broken[1]);
    assert_in_range(broken[0] + broken[1], 0, LINES / 100);
    arm_release(&arm);
}

static void a_path_that_exists_is_found(void **state) {
    (void)state;
    check_lines("puma560", puma560());
    check_lines("ur5", ur5());
    check_lines("panda", panda());
}

/* The last joint's limits are 4.64 either way. */
static void only_a_free_start_is_turned_back(void **state) {
    (void)state;
    Arm arm = puma560();
    Line line = {.from = {0.3, 0.5, -1, 0.7, 0.8, 2}, .to = {0.3, 0.5, -1, 0.7, 0.8, 6}};
    ik_problem_init(&line.batch.problem, &arm);
    assert_int_equal(follow(&line, 41, true), 14);
    assert_int_equal(follow(&line, 41, false), 0);
    arm_release(&arm);
}

/* The turn that would avoid the jump lies before the answers that can still change. */
static void a_path_longer_than_the_window_stays_continuous(void **state) {
    (void)state;
    const Row row = {1, 0, 0, -7, 7, false};
    Arm arm = arm_from_rows(&row, 1);
    Line line = {.from = {0}, .to = {7.01}};
    ik_problem_init(&line.batch.problem, &arm);
    assert_int_equal(follow(&line, PATH_WINDOW, false), 0);
    assert_in_range(follow(&line, PATH_WINDOW + 1000, false), 1, 100);
    arm_release(&arm);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_that_exists_is_found),
        cmocka_unit_test(only_a_free_start_is_turned_back),
        cmocka_unit_test(a_path_longer_than_the_window_stays_continuous),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
