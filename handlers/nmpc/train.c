/* POST /v1/nmpc/train: the paper's three networks, for one config. */
#include "handlers/drive/setup.h"
#include "handlers/drive/trajectory.h"
#include "handlers/nmpc/config.h"
#include "handlers/nmpc/model.h"
#include "handlers/operations.h"
#include "solvers/nmpc/training.h"

enum {
    MAX_TRAJECTORIES = 50,
    DEFAULT_RUNS = 1200,
    MAX_RUNS = 4000,
    DEFAULT_EPOCHS = 20,
    MAX_EPOCHS = 500,
};

#define SAMPLE_EPOCH_COST_US 10

static size_t read_trajectories(const Field *request, const NmpcConfig *config,
                                const Trajectory **trajectories) {
    Field list = field_at(request, "trajectories");
    if (!field_given(list))
        list.json = json_pack("[ss]", "circle", "figure_eight");
    size_t count = field_array(list, 1, MAX_TRAJECTORIES);
    for (size_t i = 0; i < count; i++) {
        trajectories[i] = read_trajectory(field_item(&list, i), NULL);
        if (trajectories[i])
            check_drivable(field_at(request, "config"), &config->limits, trajectories[i]);
    }
    return count;
}

static void write_report(Buffer *out, const TrainingReport *report) {
    write_integer(out, "training_samples", (int64_t)report->training_samples);
    write_integer(out, "validation_samples", (int64_t)report->validation_samples);
    write_object(out, "losses");
    for (NetRole role = 0; role < NET_COUNT; role++) {
        write_object(out, network_role_name(role));
        write_number(out, "training", report->training_loss[role]);
        write_number(out, "validation", report->validation_loss[role]);
        write_object_end(out);
    }
    write_object_end(out);
    write_number(out, "selector_accuracy", report->selector_accuracy);
    write_number(out, "selector_baseline", report->selector_baseline);
}

typedef struct {
    Curriculum curriculum;
    const Trajectory *trajectories[MAX_TRAJECTORIES];
    size_t epochs;
} TrainingJob;

static void *prepare(Call *call) {
    const Field *request = call_fields(call, "name trajectories config runs epochs");
    TrainingJob *job = call_alloc(call, 1, sizeof *job);
    if (!job)
        return NULL;
    call_model_name(call);
    Field config = field_at(request, "config");
    Curriculum *curriculum = &job->curriculum;
    *curriculum = (Curriculum){.trajectories = job->trajectories, .seed = call_seed(call)};
    curriculum->config = read_nmpc_config(config, &nmpc_paper_config);
    if (curriculum->config.horizon > NEURAL_MAX_HORIZON)
        field_fail(field_at(&config, "horizon"), "must be at most %d to train for, not %zu",
                   NEURAL_MAX_HORIZON, curriculum->config.horizon);
    curriculum->runs = (size_t)field_integer_or(field_at(request, "runs"), DEFAULT_RUNS,
                                                MAX_TRAJECTORIES, MAX_RUNS);
    job->epochs =
        (size_t)field_integer_or(field_at(request, "epochs"), DEFAULT_EPOCHS, 1, MAX_EPOCHS);
    curriculum->trajectory_count =
        read_trajectories(request, &curriculum->config, job->trajectories);
    size_t samples = curriculum->runs * DEMONSTRATION_STEPS;
    return call_estimate(call, job, (double)(samples * job->epochs) * SAMPLE_EPOCH_COST_US);
}

static bool run(Call *call, void *prepared) {
    const TrainingJob *job = prepared;
    TrainingReport report;
    NeuralModel *model = neural_train(&job->curriculum, job->epochs, &call->task, &report);
    if (!model)
        return call_gave_up(call);
    write_neural_model(call_model_begin(call), model);
    neural_model_destroy(model);
    write_report(&call->reply, &report);
    return true;
}

const Handler nmpc_train_handler = {prepare, run};
