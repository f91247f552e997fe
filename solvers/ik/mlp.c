#include "solvers/ik/mlp.h"

#include "solvers/ik/search.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    REGION_ATTEMPTS = 8
};

static Frame probe(const Mlp *mlp, const Chain *chain, size_t index) {
    double joints[CHAIN_MAX_JOINTS];
    for (size_t j = 0; j < mlp->joint_count; j++) {
        /* Multiples of an irrational number move each joint by its own amount. */
        double share = fmod(0.5 + M_SQRT2 * (double)(index * (j + 1)), 1);
        joints[j] = mlp->region[j].lower + share * (mlp->region[j].upper - mlp->region[j].lower);
    }
    return chain_forward(chain, joints, NULL);
}

void mlp_init(Mlp *mlp, const Chain *chain, const Range *region) {
    *mlp = (Mlp){.joint_count = chain->joint_count};
    memcpy(mlp->region, region, chain->joint_count * sizeof *region);
    for (size_t i = 0; i < MLP_PROBES; i++)
        mlp->probes[i] = probe(mlp, chain, i);
}

bool mlp_suits(const Mlp *mlp, const Chain *chain) {
    bool suits = mlp->joint_count == chain->joint_count;
    for (size_t i = 0; suits && i < MLP_PROBES; i++) {
        Frame pose = probe(mlp, chain, i), apart = frame_between(&mlp->probes[i], &pose);
        suits = vector3_length(apart.origin) + vector3_length(frame_rotation_vector(&apart)) < 1e-5;
    }
    return suits;
}

void mlp_inputs(const Mlp *mlp, const Frame *pose, float inputs[MLP_INPUTS]) {
    Frame relative = frame_between(&mlp->probes[0], pose);
    Vector3 shift = vector3_subtract(pose->origin, mlp->probes[0].origin);
    Vector3 turn = frame_rotation_vector(&relative);
    const double values[MLP_INPUTS] = {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
    for (size_t i = 0; i < MLP_INPUTS; i++)
        inputs[i] = (float)values[i];
}

void mlp_joints(const Mlp *mlp, const float *outputs, double *joints) {
    for (size_t j = 0; j < mlp->joint_count; j++) {
        Range range = mlp->region[j];
        /* Far from its region a network gives anything, and an uploaded one may overflow. */
        double output = clamp(outputs[j], -3, 3);
        joints[j] = range_middle(range) + output * (range.upper - range.lower) / 2;
    }
}

bool mlp_predict(const Mlp *mlp, const IkProblem *problem, const IkTarget *target, double *joints) {
    Frame untool = frame_between(&problem->tip, &problem->arm->chain.tip);
    IkQuery query = {{frame_compose(&target->pose, &untool), true}, joints, 0};
    float inputs[MLP_INPUTS], outputs[CHAIN_MAX_JOINTS];
    mlp_inputs(mlp, &query.target.pose, inputs);
    network_forward(mlp->network, inputs, outputs);
    mlp_joints(mlp, outputs, joints);

    IkProblem region;
    ik_problem_init(&region, problem->arm);
    region.tolerance = tolerance_of(1e-3, 1e-3);
    memcpy(region.bounds, mlp->region, mlp->joint_count * sizeof *mlp->region);
    IkFit fit;
    search_run(&region, &query, 1, REGION_ATTEMPTS, &fit);
    return fit.solved;
}
