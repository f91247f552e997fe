#include "tests/ik/arms.h"

#include "solvers/scalar.h"

#define DEGREES(lower, upper) (lower) * M_PI / 180, (upper)*M_PI / 180, false

const double puma_centre[6] = {0, M_PI_4, -M_PI, 0, M_PI_4, 0};

Arm arm_from_rows(const Row *rows, size_t count) {
    Arm arm;
    chain_init(&arm.chain);
    for (const Row *row = rows; row < rows + count; row++) {
        size_t joint = chain_add_joint(&arm.chain, (Range){row->lower, row->upper}, row->prismatic);
        chain_add_axis(&arm.chain, (Vector3){0, 0, 1}, row->prismatic, joint, 1, 0);
        Frame link = frame_from_rpy((Vector3){row->a, 0, row->d}, (double[]){row->alpha, 0, 0});
        chain_add_frame(&arm.chain, &link);
    }
    arm.reach = reach_measure(&arm.chain);
    assert_true(arm_prepare(&arm));
    return arm;
}

Arm puma560(void) {
    const Row rows[] = {{0, M_PI_2, 0, DEGREES(-160, 160)},
                        {0.4318, 0, 0, DEGREES(-45, 225)},
                        {0.0203, -M_PI_2, 0.15005, DEGREES(-225, 45)},
                        {0, M_PI_2, 0.4318, DEGREES(-110, 170)},
                        {0, -M_PI_2, 0, DEGREES(-100, 100)},
                        {0, 0, 0, DEGREES(-266, 266)}};
    return arm_from_rows(rows, COUNT_OF(rows));
}

Arm ur5(void) {
    const Row rows[] = {
        {0, M_PI_2, 0.089159, DEGREES(-360, 360)}, {-0.425, 0, 0, DEGREES(-360, 360)},
        {-0.39225, 0, 0, DEGREES(-180, 180)},      {0, M_PI_2, 0.10915, DEGREES(-360, 360)},
        {0, -M_PI_2, 0.09465, DEGREES(-360, 360)}, {0, 0, 0.0823, DEGREES(-360, 360)}};
    return arm_from_rows(rows, COUNT_OF(rows));
}

Arm panda(void) {
    const Row rows[] = {{0, -M_PI_2, 0.333, DEGREES(-166, 166)},
                        {0, M_PI_2, 0, DEGREES(-101, 101)},
                        {0.0825, M_PI_2, 0.316, DEGREES(-166, 166)},
                        {-0.0825, -M_PI_2, 0, DEGREES(-176, -4)},
                        {0, M_PI_2, 0.384, DEGREES(-166, 166)},
                        {0.088, M_PI_2, 0, DEGREES(-1, 215)},
                        {0, 0, 0.107, DEGREES(-166, 166)}};
    return arm_from_rows(rows, COUNT_OF(rows));
}

Arm random_arm(Random *random, size_t joints, bool square) {
    Row rows[CHAIN_MAX_JOINTS];
    for (Row *row = rows; row < rows + joints; row++) {
        row->prismatic = random_unit(random) < 0.15;
        row->a = fmax(0, random_between(random, -0.4, 0.4));
        row->d = fmax(0, random_between(random, -0.4, 0.4));
        row->alpha = random_between(random, -2, 2);
        row->alpha = square ? M_PI_2 * round(row->alpha / M_PI_2) : row->alpha;
        row->lower = row->prismatic ? -0.1 : random_between(random, -4, -0.3);
        row->upper = row->prismatic ? 0.4 : random_between(random, 0.3, 4);
    }
    return arm_from_rows(rows, joints);
}

void random_joints(const IkProblem *problem, Random *random, double *joints) {
    for (size_t j = 0; j < problem->arm->chain.joint_count; j++)
        joints[j] = random_between(random, problem->bounds[j].lower, problem->bounds[j].upper);
}

static Frame tip_at(const IkProblem *problem, const double *joints) {
    const Chain *chain = &problem->arm->chain;
    Frame pose = chain_forward(chain, joints, NULL),
          tool = frame_between(&chain->tip, &problem->tip);
    return frame_compose(&pose, &tool);
}

IkQuery query_for(const IkProblem *problem, const double *joints, size_t index) {
    return (IkQuery){{tip_at(problem, joints), true}, NULL, index};
}

IkFit search_one(const IkProblem *problem, const IkQuery *query) {
    IkFit fit;
    search_run(problem, query, 1, SEARCH_ATTEMPTS, &fit);
    return fit;
}

Frame miss_of(const IkProblem *problem, const IkTarget *target, const double *joints) {
    Frame pose = tip_at(problem, joints);
    return frame_between(&target->pose, &pose);
}

void assert_reaches(const IkProblem *problem, const IkTarget *target, const double *joints) {
    for (size_t j = 0; j < problem->arm->chain.joint_count; j++)
        assert_between(joints[j], problem->bounds[j].lower, problem->bounds[j].upper);
    Frame miss = miss_of(problem, target, joints);
    assert_between(vector3_length(miss.origin), 0, 1e-6);
    if (target->oriented && problem->free_tool_axis)
        assert_between(vector3_distance(miss.z, (Vector3){0, 0, 1}), 0, 1e-6);
    else if (target->oriented)
        assert_between(vector3_length(frame_rotation_vector(&miss)), 0, 1e-6);
}

double angle_distance(const double *a, const double *b, size_t count) {
    double distance = 0;
    for (size_t j = 0; j < count; j++)
        distance = fmax(distance, fabs(wrap_angle(a[j] - b[j])));
    return distance;
}

size_t numbers_of(const json_t *array, double *values) {
    assert_true(json_is_array(array));
    for (size_t i = 0; i < json_array_size(array); i++)
        values[i] = number_at(array, "%zu", i);
    return json_array_size(array);
}

Frame pose_of(const json_t *pose) {
    double position[3] = {0}, quaternion[4] = {0};
    numbers_of(json_at(pose, "position"), position);
    numbers_of(json_at(pose, "quaternion_xyzw"), quaternion);
    return frame_from_quaternion((Vector3){position[0], position[1], position[2]}, quaternion);
}

void assert_same_pose(const Frame *a, const Frame *b, double tolerance) {
    assert_between(vector3_distance(a->origin, b->origin), 0, tolerance);
    assert_between(vector3_distance(a->x, b->x) + vector3_distance(a->z, b->z), 0, tolerance);
}
