/* POST /v1/ik/train */
#include "handlers/ik/model.h"
#include "handlers/operations.h"
#include "handlers/robot/pose.h"
#include "handlers/robot/robot.h"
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

typedef struct {
    const Robot *robot;
    Range region[CHAIN_MAX_JOINTS];
    MlpOptions options;
} TrainingJob;

static void *prepare(Call *call) {
    const Field *request =
        call_fields(call, "name robot center half_width hidden_units samples generations");
    call_model_name(call);
    TrainingJob job = {.robot = robot_of(request)};
    if (!job.robot)
        return NULL;
    read_region(request, job.robot, job.region);
    job.options = read_options(request);
    size_t work = job.options.generations * job.options.samples * job.options.hidden_units;
    return call_estimate(call, call_copy(call, &job, sizeof job), 5000 + 0.3 * (double)work);
}

static bool run(Call *call, void *prepared) {
    const TrainingJob *job = prepared;
    const Chain *chain = &job->robot->arm.chain;
    Mlp mlp;
    MlpReport report;
    mlp_init(&mlp, chain, job->region);
    bool trained =
        mlp_train(&mlp, chain, &job->options, &call->task, &report) || call_gave_up(call);
    if (trained) {
        ik_model_write(call_model_begin(call), &mlp);
        write_numbers(&call->reply, "joint_mse", report.joint_mse, mlp.joint_count);
        write_numbers(&call->reply, "linear_joint_mse", report.linear_joint_mse, mlp.joint_count);
        write_numbers(&call->reply, "convergence", report.convergence, job->options.generations);
        warn_of_poor_fit(call, job->robot, &mlp, report.joint_mse);
    }
    network_destroy(mlp.network);
    return trained;
}

const Handler ik_train_handler = {prepare, run};
