/* POST /v1/ik/train */
#include "handlers/ik/model.h"
#include "handlers/ik/pose.h"
#include "handlers/ik/robot.h"
#include "handlers/operations.h"
#include "solvers/ik/mlp_train.h"
#include "solvers/scalar.h"

/* The box round the centre, less what lies outside the limits. */
static void read_region(const Field *request, const Robot *robot, Range *region) {
    const Chain *chain = &robot->arm.chain;
    Field field = field_at(request, "center");
    double center[CHAIN_MAX_JOINTS];
    joints_read(field, chain, center);
    double half_width = field_number(field_at(request, "half_width"), 1e-4, 7);
    for (size_t j = 0; j < chain->joint_count; j++) {
        Range limits = chain->joints[j].limits;
        if (center[j] < limits.lower || center[j] > limits.upper)
            field_fail(field_item(&field, j), "is %g, outside the limits of '%.80s': %g to %g",
                       center[j], robot->joint_names[j], limits.lower, limits.upper);
        region[j] = (Range){fmax(center[j] - half_width, fmax(limits.lower, -KINEMATIC_LIMIT)),
                            fmin(center[j] + half_width, fmin(limits.upper, KINEMATIC_LIMIT))};
    }
}

static MlpOptions read_options(const Field *request) {
    return (MlpOptions){.hidden_units = field_integer_or(field_at(request, "hidden_units"), 18, 1,
                                                         MLP_MAX_HIDDEN_UNITS),
                        .samples = field_integer_or(field_at(request, "samples"), 256, 100, 4096),
                        .generations = field_integer_or(field_at(request, "generations"), 500, 1,
                                                        MLP_MAX_GENERATIONS),
                        .seed = call_seed(request->call)};
}

static void warn_of_poor_fit(Call *call, const Robot *robot, const Mlp *mlp, const double *mse) {
    for (size_t j = 0; j < mlp->joint_count; j++) {
        double variance = square(mlp->region[j].upper - mlp->region[j].lower) / 12;
        if (variance > 0 && mse[j] > 0.1 * variance) {
            call_warn(
                call,
                "the network leaves %.0f%% of the variance of joint '%.80s' unexplained; a "
                "redundant arm, a singularity or a wide region gives one pose several answers",
                100 * mse[j] / variance, robot->joint_names[j]);
            return;
        }
    }
}

bool handle_ik_train(Call *call) {
    const Field *request =
        call_fields(call, "name robot center half_width hidden_units samples generations");
    call_model_name(call);
    const Robot *robot = robot_of(request);
    if (!robot)
        return false;
    Range region[CHAIN_MAX_JOINTS];
    read_region(request, robot, region);
    MlpOptions options = read_options(request);
    double cost_us = 0.3 * (double)(options.generations * options.samples * options.hidden_units);
    if (!call_admit(call, 5000 + cost_us))
        return false;

    Mlp mlp;
    MlpReport report;
    mlp_init(&mlp, &robot->arm.chain, region);
    bool trained = mlp_train(&mlp, &robot->arm.chain, &options, &call->task, &report);
    if (trained) {
        ik_model_write(call_model_begin(call, &ik_model_kind), &mlp);
        write_numbers(&call->reply, "joint_mse", report.joint_mse, mlp.joint_count);
        write_numbers(&call->reply, "linear_joint_mse", report.linear_joint_mse, mlp.joint_count);
        write_numbers(&call->reply, "convergence", report.convergence, options.generations);
        warn_of_poor_fit(call, robot, &mlp, report.joint_mse);
    } else if (!task_cancelled(&call->task)) {
        call_out_of_memory(call);
    }
    network_destroy(mlp.network);
    return trained;
}
