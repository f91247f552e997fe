#include "solvers/ik/lanes.h"
#include "tests/ik/arms.h"

static Vector3 random_vector(Random *random) {
    return (Vector3){random_normal(random), random_normal(random), random_normal(random)};
}

static Frame random_frame(Random *random) {
    Vector3 angles = random_vector(random);
    return frame_from_rpy(random_vector(random), (double[]){3 * angles.x, angles.y, 3 * angles.z});
}

static void rpy_turns_about_fixed_axes(void **state) {
    (void)state;
    Frame frame = frame_from_rpy((Vector3){1, 2, 3}, (double[]){M_PI_2, 0, M_PI_2});
    assert_same_pose(&frame, &(Frame){{0, 1, 0}, {0, 0, 1}, {1, 0, 0}, {1, 2, 3}}, 1e-15);
    frame = frame_from_rpy((Vector3){0, 0, 0}, (double[]){0, M_PI_2, 0});
    assert_same_pose(&frame, &(Frame){{0, 0, -1}, {0, 1, 0}, {1, 0, 0}, {0, 0, 0}}, 1e-15);
}

static void quaternions_go_there_and_back(void **state) {
    (void)state;
    Random random = {1};
    for (int i = 0; i < 1000; i++) {
        Frame frame = random_frame(&random);
        double quaternion[4];
        frame_quaternion(&frame, quaternion);
        assert_between(quaternion[3], 0, 1);
        for (size_t k = 0; k < 4; k++)
            quaternion[k] *= -2.5;
        Frame back = frame_from_quaternion(frame.origin, quaternion);
        assert_same_pose(&frame, &back, 1e-14);
    }
}

static void the_puma_at_zero_is_where_its_table_says(void **state) {
    (void)state;
    Arm arm = puma560();
    Frame pose = chain_forward(&arm.chain, (double[6]){0}, NULL), wanted = FRAME_IDENTITY;
    wanted.origin = (Vector3){0.4521, -0.15005, 0.4318};
    assert_same_pose(&pose, &wanted, 1e-14);
    assert_near(arm.reach.radius, hypot(0.15005, 0.4318 + hypot(0.4318, 0.0203)), 2e-3);
    arm_release(&arm);
}

static Frame screw(Vector3 direction, double amount, bool prismatic) {
    if (prismatic)
        return frame_from_quaternion(vector3_scale(direction, amount), (double[]){0, 0, 0, 1});
    Vector3 v = vector3_scale(direction, sin(amount / 2));
    return frame_from_quaternion((Vector3){0, 0, 0}, (double[]){v.x, v.y, v.z, cos(amount / 2)});
}

/* Some axes are parallel, opposed or 1e-9 off parallel to the one before. Three mimic others. */
static Frame build_chain(Random *random, const double *joints, Chain *chain) {
    Frame pose = FRAME_IDENTITY;
    Vector3 direction = {0, 0, 1};
    chain_init(chain);
    for (size_t i = 0; i < 8; i++) {
        size_t kind = random_below(random, 4);
        Frame link = kind ? screw(random_vector(random), 1, true) : random_frame(random);
        direction = vector3_add(vector3_scale(direction, kind == 1 ? -1 : 1),
                                vector3_scale(random_vector(random), kind == 2 ? 1e-9 : 0));
        direction = kind ? direction : random_vector(random);
        direction = vector3_scale(direction, 1 / vector3_length(direction));
        bool prismatic = random_below(random, 4) == 0;
        size_t joint = i < 5 ? chain_add_joint(chain, (Range){-3, 3}, prismatic) : i - 5;
        double rate = i < 5 ? 1 : random_normal(random), offset = random_normal(random);
        chain_add_frame(chain, &link);
        chain_add_axis(chain, direction, prismatic, joint, rate, offset);
        Frame motion = screw(direction, rate * joints[joint] + offset, prismatic);
        pose = frame_compose(&pose, &link);
        pose = frame_compose(&pose, &motion);
    }
    return pose;
}

static void both_forward_passes_equal_the_plain_product(void **state) {
    (void)state;
    Random random = {2};
    for (int trial = 0; trial < 500; trial++) {
        double joints[5];
        Lanes lanes[5];
        for (size_t j = 0; j < 5; j++) {
            joints[j] = random_between(&random, -3, 3);
            lanes[j] = (Lanes){0, 1, joints[j], 2};
        }
        Chain chain;
        Frame wanted = build_chain(&random, joints, &chain);
        Frame scalar = chain_forward(&chain, joints, NULL);
        assert_same_pose(&scalar, &wanted, 1e-12);
        LaneFrame base = {0};
        lanes_set_frame(&base, 2, &chain.base);
        LaneFrame tips = lanes_forward(&chain, &base, &chain.tip, lanes, NULL);
        Frame vector = lanes_frame(&tips, 2);
        assert_same_pose(&vector, &wanted, 1e-11);
    }
}

static void no_reachable_pose_is_called_beyond_reach(void **state) {
    (void)state;
    Random random = {3};
    for (size_t trial = 0; trial < 120; trial++) {
        Arm arm = random_arm(&random, 1 + trial % 8, trial % 3);
        IkProblem problem;
        ik_problem_init(&problem, &arm);
        Frame tool = random_frame(&random);
        problem.tip = frame_compose(&problem.tip, &tool);
        for (size_t i = 0; i < 300; i++) {
            double joints[CHAIN_MAX_JOINTS];
            random_joints(&problem, &random, joints);
            IkTarget target = query_for(&problem, joints, 0).target;
            problem.free_tool_axis = i % 3 == 1;
            target.oriented = i % 3 != 2;
            frame_turn_z(&target.pose, i % 3 ? 3 * random_normal(&random) : 0);
            Frame view = ik_view(&problem, &target), wrist = ik_wrist(&problem, &view);
            assert_false(ik_beyond_reach(&problem, &target, &wrist));
        }
        arm_release(&arm);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rpy_turns_about_fixed_axes),
        cmocka_unit_test(quaternions_go_there_and_back),
        cmocka_unit_test(the_puma_at_zero_is_where_its_table_says),
        cmocka_unit_test(both_forward_passes_equal_the_plain_product),
        cmocka_unit_test(no_reachable_pose_is_called_beyond_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
