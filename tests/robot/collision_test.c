/* The checker on random arms in random scenes. */
#include "solvers/robot/collision.h"
#include "tests/robot/solids.h"

enum {
    JOINTS = 5,
    BALLS = FEW_BALLS + 1,
    OBJECTS = 10
};

typedef struct {
    Arena arena;
    Chain chain;
    Body body;
    Scene scene;
    Ball balls[JOINTS + 1][BALLS];
    Shape objects[OBJECTS];
    BodyPart load;
    CollisionChecker checker;
} World;

static const char *const link_names[JOINTS + 1] = {"0", "1", "2", "3", "4", "5"};

static bool are_neighbours(const void *context, const PlacedPart *inner, const PlacedPart *outer) {
    (void)context;
    return inner->segment + 1 == outer->segment;
}

/* Each link is a cloud of balls, and the third joint slides. Free its arena. */
static void make_world(World *world, Random *random, bool with_load, double clearance) {
    world->arena = (Arena){.limit = GIB};
    chain_init(&world->chain);
    for (size_t j = 0; j < JOINTS; j++) {
        Frame step = random_pose(random, 0.2);
        chain_add_frame(&world->chain, &step);
        chain_add_joint(&world->chain, j == 2 ? (Range){-0.2, 0.2} : (Range){-3, 3}, j == 2);
        chain_add_axis(&world->chain, random_pose(random, 0).z, j == 2, j, j % 2 ? -1.5 : 1, 0);
    }
    PlacedPart parts[JOINTS + 1];
    for (size_t s = 0; s <= JOINTS; s++) {
        for (size_t i = 0; i < BALLS; i++)
            world->balls[s][i] = (Ball){float3_from(random_point(random, 0.08)), 0.01F};
        /* Each count is checked in another way. The spare balls repeat the first. */
        size_t count = (size_t[]){2, FEW_BALLS, BALLS}[random_below(random, 3)];
        for (size_t i = count; i < BALLS; i++)
            world->balls[s][i] = world->balls[s][0];
        const SphereTree *tree = sphere_tree_create(&world->arena, world->balls[s], count);
        parts[s] = (PlacedPart){solid_of_tree(link_names[s], tree, 0), s};
    }
    assert_true(body_init(&world->body, &world->arena, &world->chain, parts, JOINTS + 1,
                          are_neighbours, NULL));
    assert_true(scene_init(&world->scene, &world->arena, OBJECTS));
    world->scene.floor = -0.45;
    for (size_t i = 0; i < OBJECTS; i++) {
        world->objects[i] = random_shape(random, 0.6);
        scene_add(&world->scene, "object", &world->objects[i]);
    }
    Shape load = random_shape(random, 0.1);
    world->load = solid_of_shape("load", &load);
    collision_init(&world->checker, &world->body, &world->scene, &world->load, with_load,
                   clearance);
}

static void random_posture(const World *world, Random *random, double share, double *joints) {
    for (size_t j = 0; j < JOINTS; j++)
        joints[j] = share * world->chain.joints[j].limits.upper * random_between(random, -1, 1);
}

/* Ball by ball. */
static double least_gap(const World *world, const double *joints) {
    Frame frames[JOINTS + 1] = {FRAME_IDENTITY};
    chain_forward(&world->chain, joints, frames + 1);
    Vector3 centres[JOINTS + 1][BALLS];
    double least = INFINITY;
    for (size_t s = 0; s <= JOINTS; s++) {
        for (size_t i = 0; i < BALLS; i++) {
            Vector3 centre = centres[s][i] =
                frame_point(&frames[s], float3_widen(world->balls[s][i].centre));
            least = s ? fmin(least, centre.z - 0.01 - world->scene.floor) : least;
            for (size_t k = 0; s && k < OBJECTS; k++)
                least = fmin(least, distance_to_shape(&world->objects[k], centre) - 0.01);
            for (size_t k = 0; s > 1 && k < (s - 1) * BALLS; k++)
                least = fmin(least, vector3_distance(centre, centres[k / BALLS][k % BALLS]) - 0.02);
        }
    }
    return least;
}

static void postures_are_free_where_every_ball_is(void **state) {
    (void)state;
    Random random = {1};
    size_t verdicts[2] = {0};
    for (int trial = 0; trial < 40; trial++) {
        World world;
        double clearance = trial % 2 ? 0.01 : 0;
        make_world(&world, &random, false, clearance);
        for (int round = 0; round < 6; round++) {
            double joints[FLOAT_LANES][JOINTS];
            const double *rows[FLOAT_LANES];
            for (size_t lane = 0; lane < FLOAT_LANES; lane++)
                random_posture(&world, &random, 1, (double *)(rows[lane] = joints[lane]));
            unsigned hit = collision_each(&world.checker, rows, FLOAT_LANES, NULL);
            for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
                double room = least_gap(&world, joints[lane]) - clearance;
                assert_true(hit >> lane & 1 ? room < 1e-4 : room > 0);
                verdicts[hit >> lane & 1]++;
            }
        }
        arena_free(&world.arena);
    }
    assert_true(verdicts[0] > 300 && verdicts[1] > 300);
}

/* Each lane tries a longer move through one posture. The longest that passes is then sampled. */
static void a_move_that_is_proved_has_no_posture_that_collides(void **state) {
    (void)state;
    Random random = {2};
    size_t tight = 0;
    for (int trial = 0; trial < 100; trial++) {
        World world;
        make_world(&world, &random, trial % 2, 0);
        for (int round = 0; round < 30; round++) {
            double middle[JOINTS], way[JOINTS], slack = round % 3 ? 0 : 0.1;
            random_posture(&world, &random, 0.7, middle);
            random_posture(&world, &random, 0.25, way);
            Floats sizes = {0.01F, 0.02F, 0.04F, 0.08F, 0.15F, 0.3F, 0.6F, 1};
            Floats joints[JOINTS], moves[JOINTS], slacks[JOINTS];
            for (size_t j = 0; j < JOINTS; j++) {
                way[j] *= round % 2 || j == (size_t)trial % JOINTS;
                joints[j] = floats_of((float)middle[j]);
                moves[j] = sizes * (float)way[j];
                slacks[j] = floats_abs(moves[j]) * (float)slack;
            }
            unsigned open = collision_lanes(&world.checker, &(Postures){joints, moves, slacks},
                                            ALL_FLOAT_LANES, NULL);
            int proved = __builtin_ctz(open | 1U << FLOAT_LANES);
            tight += proved > 0 && proved < FLOAT_LANES;
            for (int step = -10; proved && step <= 10; step++) {
                double at[JOINTS];
                for (size_t j = 0; j < JOINTS; j++)
                    at[j] = middle[j] + sizes[proved - 1] * way[j] *
                                            (step / 10.0 + random_between(&random, -slack, slack));
                assert_false(collision_at(&world.checker, at, NULL));
            }
        }
        arena_free(&world.arena);
    }
    assert_true(tight > 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(postures_are_free_where_every_ball_is),
        cmocka_unit_test(a_move_that_is_proved_has_no_posture_that_collides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
