/* The footprint, the bit grid, the search and the memory, each against a plain slow way. */
#include "base/budget.h"
#include "solvers/navigation/grid_search.h"
#include "solvers/navigation/obstacle_memory.h"
#include "solvers/navigation/polyline.h"
#include "solvers/navigation/world.h"
#include "tests/support/check.h"

enum {
    WIDTH = 192,
    HEIGHT = 128
};

static void a_footprint_need_not_be_convex(void **state) {
    (void)state;
    static const Vector2 fork[] = {{-1, -1}, {1, -1},  {1, -0.5}, {0, -0.5},
                                   {0, 0.5}, {1, 0.5}, {1, 1},    {-1, 1}};
    Footprint footprint;
    assert_true(footprint_of_polygon(&footprint, fork, COUNT_OF(fork)));
    OutlineGap between_tines = footprint_gap(&footprint, (Vector2){0.8, 0.2});
    assert_near(between_tines.gap, 0.3, 1e-12);
    assert_near(between_tines.normal.y, -1, 1e-12);
    assert_near(footprint_gap(&footprint, (Vector2){-0.8, 0}).gap, -0.2, 1e-12);
    assert_near(footprint_gap(&footprint, (Vector2){4, 5}).gap, 5, 1e-12);
    assert_false(
        footprint_of_polygon(&footprint, (Vector2[]){{2, 1}, {-1, -1}, {1, -1}, {-1, 1}}, 4));
    assert_false(footprint_of_polygon(&footprint, (Vector2[]){{0, 0}, {1, 1}, {2, 2}}, 3));
}

/* Away from the ends of the rows, over which growth wraps. */
static void scatter(BitGrid *grid, Random *random, int count) {
    assert_true(bit_grid_create(grid, WIDTH, HEIGHT));
    for (int i = 0; i < count; i++)
        bit_grid_set(grid, 12 + (int)random_below(random, WIDTH - 24),
                     (int)random_below(random, HEIGHT));
}

static double nearest_slowly(const BitGrid *grid, Vector2 point, double core) {
    double least = INFINITY;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            if (bit_grid_at(grid, x, y))
                least = fmin(least, hypot(fmax(0, fabs(x + 0.5 - point.x) - core),
                                          fmax(0, fabs(y + 0.5 - point.y) - core)));
    return least;
}

static void growth_and_distances_match_brute_force(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        Random random = random_stream(seed, 0);
        BitGrid solid, grown;
        scatter(&solid, &random, 60);
        assert_true(bit_grid_create(&grown, WIDTH, HEIGHT));
        double radius = random_between(&random, 1, 11), core = seed % 2 ? 0.5 : 0;
        bit_grid_grow(&grown, &solid, radius, core);
        for (int i = 0; i < 200; i++) {
            GridCell cell = {(int)random_below(&random, WIDTH), (int)random_below(&random, HEIGHT)};
            assert_int_equal(bit_grid_at(&grown, cell.x, cell.y),
                             nearest_slowly(&solid, cell_centre(cell), core) <= radius);
            Vector2 point = {cell.x + random_unit(&random), cell.y + random_unit(&random)};
            assert_near(bit_grid_nearest(&solid, point, true, 15, &cell),
                        fmin(15, nearest_slowly(&solid, point, 0.5)), 1e-9);
        }
        bit_grid_free(&solid);
        bit_grid_free(&grown);
    }
}

/* Over all eight neighbours, by sweeping to and fro until nothing changes. */
static double shortest_slowly(const BitGrid *blocked, GridCell from, GridCell to) {
    static double costs[HEIGHT][WIDTH];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        costs[i / WIDTH][i % WIDTH] = INFINITY;
    costs[from.y][from.x] = 0;
    for (bool changed = true, backwards = false; changed; backwards = !backwards) {
        changed = false;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            int at = backwards ? WIDTH * HEIGHT - 1 - i : i, x = at % WIDTH, y = at / WIDTH;
            for (int k = 0; k < 9 && !bit_grid_at(blocked, x, y); k++) {
                double cost = costs[y + k / 3 - 1][x + k % 3 - 1] + (k % 2 ? 1 : M_SQRT2);
                changed |= cost < costs[y][x] - 1e-9;
                costs[y][x] = fmin(costs[y][x], cost);
            }
        }
    }
    return costs[to.y][to.x];
}

static GridCell clear_cell(const BitGrid *blocked, Random *random) {
    for (;;) {
        GridCell cell = {(int)random_below(random, WIDTH), (int)random_below(random, HEIGHT)};
        if (!bit_grid_at(blocked, cell.x, cell.y))
            return cell;
    }
}

static void the_search_finds_every_way_that_there_is(void **state) {
    (void)state;
    int found = 0, cases = 60;
    for (int seed = 0; seed < cases; seed++) {
        Random random = random_stream((uint64_t)seed, 1);
        BitGrid solid, blocked;
        scatter(&solid, &random, seed % 3 ? 520 : 6000);
        assert_true(bit_grid_create(&blocked, WIDTH, HEIGHT));
        bit_grid_grow(&blocked, &solid, seed % 3 ? 4.2 : 0.5, 0);
        bit_grid_fence(&blocked);
        SearchStart start = {clear_cell(&blocked, &random), 0};
        GridCell goal = clear_cell(&blocked, &random);
        double best = shortest_slowly(&blocked, start.cell, goal), length = 0;
        GridRoute route;
        assert_int_equal(grid_search(&blocked, &start, 1, goal, NULL, &route),
                         isinf(best) ? SEARCH_NO_WAY : SEARCH_FOUND);
        for (size_t i = 1; i < route.count; i++) {
            assert_true(bit_grid_line_is_clear(&blocked, route.corners[i], route.corners[i - 1]));
            length +=
                vector2_distance(cell_centre(route.corners[i - 1]), cell_centre(route.corners[i]));
        }
        if (route.count) {
            assert_memory_equal(&route.corners[0], &start.cell, sizeof goal);
            assert_memory_equal(&route.corners[route.count - 1], &goal, sizeof goal);
            assert_between(length, 0, 1.05 * best + 1);
            found++;
        }
        budget_free(route.corners);
        bit_grid_free(&solid);
        bit_grid_free(&blocked);
    }
    assert_in_range(found, 20, cases - 5);
}

static void look(ObstacleMemory *memory, MovingDisc *posts, size_t count, PlanarPose robot) {
    static SimulatedWorld world;
    static Sight sight;
    Surroundings truth = {.discs = posts, .disc_count = count};
    footprint_of_disc(&truth.footprint, 0.2);
    world_start(&world, &truth,
                (SimulatedLaser){.beams = 720, .field_of_view = M_PI, .range_max = 10}, false, 0);
    world_sense(&world, robot, 0);
    world.told.disc_count = 0;
    sight_take(&sight, &world.scan, robot, &truth.footprint);
    obstacle_memory_update(memory, &sight, &world.told, robot);
}

static void a_hit_is_remembered_until_its_place_is_seen_empty(void **state) {
    (void)state;
    static ObstacleMemory memory;
    PlanarPose facing = {-5e6, 4e5, 0}, away = {-5e6, 4e5, M_PI};
    MovingDisc post = {.position = {facing.x + 2, facing.y}, .radius = 0.2};
    look(&memory, &post, 1, facing);
    size_t seen = memory.count;
    assert_in_range(seen, 4, 12);
    for (size_t i = 0; i < seen; i++)
        assert_near(vector2_distance(obstacle_memory_point(&memory, i), post.position), 0.2, 0.02);
    look(&memory, NULL, 0, away);
    assert_int_equal(memory.count, seen);
    look(&memory, NULL, 0, facing);
    assert_int_equal(memory.count, 0);
}

static void a_full_memory_is_saved_whole(void **state) {
    (void)state;
    static ObstacleMemory memory, restored;
    Random random = random_stream(3, 0);
    Polyline line = {0}, restored_line;
    for (int i = 0; i < 40; i++) {
        MovingDisc posts[60];
        for (size_t k = 0; k < COUNT_OF(posts); k++)
            posts[k] = (MovingDisc){
                {-4 * i + random_between(&random, -3.5, -1), random_between(&random, -8, 8)},
                .radius = 0.1};
        look(&memory, posts, COUNT_OF(posts), (PlanarPose){-4 * i, 0, M_PI});
        polyline_add(&line, vector2_scale(posts[0].position, i % 5 ? 1 : 100));
    }
    Buffer bytes = {0};
    Codec writer = {.out = &bytes};
    obstacle_memory_lay_out(&writer, &memory);
    assert_in_range(bytes.size, OBSTACLE_MEMORY_BYTES - 100, OBSTACLE_MEMORY_BYTES + 18);
    polyline_lay_out(&writer, &line);
    Codec reader = {.in = (unsigned char *)bytes.data, .left = bytes.size};
    obstacle_memory_lay_out(&reader, &restored);
    polyline_lay_out(&reader, &restored_line);
    assert_true(codec_is_complete(&reader));
    assert_int_equal(restored.count, memory.count);
    assert_memory_equal(restored.points, memory.points, memory.count * sizeof memory.points[0]);
    assert_memory_equal(restored_line.points, line.points, line.count * sizeof line.points[0]);
    buffer_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_footprint_need_not_be_convex),
        cmocka_unit_test(growth_and_distances_match_brute_force),
        cmocka_unit_test(the_search_finds_every_way_that_there_is),
        cmocka_unit_test(a_hit_is_remembered_until_its_place_is_seen_empty),
        cmocka_unit_test(a_full_memory_is_saved_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
