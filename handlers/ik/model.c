#include "handlers/ik/model.h"

#include "base/budget.h"
#include "handlers/operations.h"
#include "handlers/resources/network_json.h"
#include "handlers/robot/pose.h"

void ik_model_write(Buffer *out, const Mlp *mlp) {
    double lower[CHAIN_MAX_JOINTS], upper[CHAIN_MAX_JOINTS];
    for (size_t j = 0; j < mlp->joint_count; j++) {
        lower[j] = mlp->region[j].lower;
        upper[j] = mlp->region[j].upper;
    }
    write_numbers(out, "lower", lower, mlp->joint_count);
    write_numbers(out, "upper", upper, mlp->joint_count);
    write_array(out, "probes");
    for (size_t i = 0; i < MLP_PROBES; i++) {
        write_object(out, NULL);
        pose_write(out, &mlp->probes[i]);
        write_object_end(out);
    }
    write_array_end(out);
    network_write(out, "network", mlp->network);
}

static bool read_mlp(const Field *model, Mlp *mlp) {
    field_object(*model, "lower upper probes network");
    Field lower = field_at(model, "lower"), upper = field_at(model, "upper");
    Field probes = field_at(model, "probes");
    mlp->joint_count = field_array(lower, 1, CHAIN_MAX_JOINTS);
    field_array(upper, mlp->joint_count, mlp->joint_count);
    for (size_t j = 0; j < mlp->joint_count; j++) {
        Range *range = &mlp->region[j];
        range->lower = field_number(field_item(&lower, j), -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
        range->upper = field_number(field_item(&upper, j), range->lower, KINEMATIC_LIMIT);
    }
    field_array(probes, MLP_PROBES, MLP_PROBES);
    for (size_t i = 0; i < MLP_PROBES; i++)
        mlp->probes[i] = pose_read(field_item(&probes, i)).pose;
    if (call_ok(model->call))
        mlp->network = network_read(field_at(model, "network"), MLP_INPUTS, mlp->joint_count);
    return mlp->network;
}

static void *load_mlp(const Field *model, int format) {
    (void)format;
    Mlp *mlp = budget_calloc(1, sizeof *mlp);
    if (mlp && read_mlp(model, mlp))
        return mlp;
    budget_free(mlp);
    call_out_of_memory(model->call);
    return NULL;
}

static void destroy_mlp(void *value) {
    network_destroy(((Mlp *)value)->network);
    budget_free(value);
}

static size_t size_mlp(const void *value) {
    return sizeof(Mlp) + network_size(((const Mlp *)value)->network);
}

const ModelKind ik_model_kind = {"ik", 1, "ik_puma560", load_mlp, destroy_mlp, size_mlp};
