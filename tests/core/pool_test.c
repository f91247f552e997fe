#include "server/runs/pool.h"
#include "tests/support/check.h"

#include <semaphore.h>
#include <stdatomic.h>

static const JobClass wide = {SIZE_MAX};

typedef struct {
    Job job;
    char mark;
    Buffer *order;
    sem_t *started, *gate;
} Marker;

static void leave_mark(Job *job) {
    Marker *marker = (Marker *)job;
    if (marker->gate) {
        sem_post(marker->started);
        sem_wait(marker->gate);
    }
    buffer_append(marker->order, &marker->mark, 1);
}

static void users_take_turns_and_a_full_queue_refuses(void **state) {
    (void)state;
    Pool *pool = pool_start((PoolSettings){.name = "test", .most_threads = 1});
    Buffer order = {0};
    sem_t started, gate;
    sem_init(&started, 0, 0);
    sem_init(&gate, 0, 0);
    Marker markers[8];
    for (int i = 0; i < 8; i++)
        markers[i] =
            (Marker){{leave_mark, NULL}, "0123abcx"[i], &order, &started, i ? NULL : &gate};
    assert_true(pool_push(pool, &markers[0].job, &wide, "many", 3));
    sem_wait(&started);
    for (int i = 1; i < 7; i++)
        assert_true(pool_push(pool, &markers[i].job, &wide, i < 4 ? "many" : "few", 3));
    assert_false(pool_push(pool, &markers[7].job, &wide, "many", 3));
    assert_true(pool_remove(pool, &markers[6].job));
    assert_false(pool_remove(pool, &markers[0].job));
    assert_int_equal(pool_load(pool, NULL).waiting, 5);
    sem_post(&gate);
    pool_stop(pool);
    assert_string_equal(order.data, "0a1b23");
    assert_false(pool_push(pool, &markers[7].job, &wide, "few", 3));
    pool_destroy(pool);
    buffer_free(&order);
}

static void wait_aside(Job *job) {
    pool_step_aside();
    leave_mark(job);
}

/* Each wait for `started` would never end if that job could not get a thread. */
static void one_user_cannot_occupy_a_pool(void **state) {
    (void)state;
    static const JobClass narrow = {1};
    Pool *pool = pool_start((PoolSettings){.name = "test", .most_threads = 8});
    sem_t started, gate;
    sem_init(&started, 0, 0);
    sem_init(&gate, 0, 0);
    Buffer marks[10] = {0};
    Marker markers[10];
    for (int i = 0; i < 10; i++) {
        markers[i] = (Marker){{i ? leave_mark : wait_aside, NULL}, 'x', &marks[i], &started, &gate};
        assert_true(pool_push(pool, &markers[i].job, &narrow, i < 9 ? "greedy" : "other", 100));
    }
    for (int i = 0; i < 3; i++)
        sem_wait(&started);
    assert_int_equal(pool_load(pool, "greedy").running, 2);
    assert_int_equal(pool_load(pool, "other").running, 1);
    pool_set_aside(pool, INT64_MAX);
    assert_int_equal(pool_load(pool, "greedy").waiting, 7);
    pool_set_aside(pool, -1);
    sem_wait(&started);
    assert_int_equal(pool_load(pool, "greedy").running, 3);
    for (int i = 0; i < 10; i++)
        sem_post(&gate);
    pool_destroy(pool);
    for (int i = 0; i < 10; i++)
        buffer_free(&marks[i]);
}

/* As above, a wait would never end if a wake were lost. */
static void held_wakes_come_at_the_release_and_a_robots_at_once(void **state) {
    (void)state;
    for (int serves_robots = 0; serves_robots < 2; serves_robots++) {
        Pool *pool = pool_start((PoolSettings){"test", 1, .serves_robots = serves_robots});
        Buffer order = {0};
        sem_t started, gate;
        sem_init(&started, 0, 0);
        sem_init(&gate, 0, 100);
        Marker marker = {{leave_mark, NULL}, 'x', &order, &started, &gate};
        for (int i = 0; i < 100; i++) {
            pool_hold_wakes();
            assert_true(pool_push(pool, &marker.job, &wide, "user", 1));
            if (!serves_robots)
                pool_release_wakes();
            sem_wait(&started);
        }
        pool_release_wakes();
        pool_destroy(pool);
        assert_int_equal(order.size, 100);
        buffer_free(&order);
    }
}

enum {
    SIDE = 40
};

typedef struct {
    Job job;
    Pool *pool;
    int visits[SIDE][SIDE];
} Grid;

static void visit_cell(void *row, size_t column) {
    ((int *)row)[column]++;
}

static void visit_row(void *argument, size_t row) {
    Grid *grid = argument;
    pool_for_each(grid->pool, SIDE, visit_cell, grid->visits[row]);
}

static void visit_grid(Job *job) {
    pool_for_each(((Grid *)job)->pool, SIDE, visit_row, job);
}

static void nested_loops_visit_every_item_once(void **state) {
    (void)state;
    static Grid grids[6];
    Pool *pool = pool_start((PoolSettings){.name = "test", .most_threads = 4});
    for (size_t i = 0; i < COUNT_OF(grids); i++) {
        grids[i] = (Grid){.job = {visit_grid, NULL}, .pool = pool};
        assert_true(pool_push(pool, &grids[i].job, &wide, "user", 100));
    }
    pool_destroy(pool);
    for (size_t i = 0; i < COUNT_OF(grids); i++)
        for (size_t cell = 0; cell < SIDE * SIDE; cell++)
            assert_int_equal(grids[i].visits[cell / SIDE][cell % SIDE], 1);
}

static void meet_the_other_item(void *argument, size_t index) {
    sem_t *arrived = argument;
    sem_post(&arrived[index]);
    sem_wait(&arrived[1 - index]);
}

/* It would never return if the two items ran one after the other. */
static void an_idle_thread_joins_a_loop(void **state) {
    (void)state;
    sem_t arrived[2];
    sem_init(&arrived[0], 0, 0);
    sem_init(&arrived[1], 0, 0);
    Pool *pool = pool_start((PoolSettings){.name = "test", .most_threads = 1});
    pool_for_each(pool, 2, meet_the_other_item, arrived);
    assert_int_equal(sem_trywait(&arrived[0]) + sem_trywait(&arrived[1]), -2);
    pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(users_take_turns_and_a_full_queue_refuses),
        cmocka_unit_test(one_user_cannot_occupy_a_pool),
        cmocka_unit_test(held_wakes_come_at_the_release_and_a_robots_at_once),
        cmocka_unit_test(nested_loops_visit_every_item_once),
        cmocka_unit_test(an_idle_thread_joins_a_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
