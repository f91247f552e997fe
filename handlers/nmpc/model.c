#include "handlers/nmpc/model.h"

#include "base/budget.h"
#include "handlers/nmpc/config.h"
#include "handlers/nmpc/controllers.h"
#include "handlers/operations.h"
#include "handlers/resources/network_json.h"

const char *network_role_name(NetRole role) {
    static const ControllerKind users[NET_COUNT] = {
        [NET_WARM_START] = CONTROLLER_WARM_START,
        [NET_SELECTOR] = CONTROLLER_SELECTOR,
        [NET_POLICY] = CONTROLLER_POLICY,
    };
    return controller_names[users[role]];
}

void write_neural_model(Buffer *out, const NeuralModel *model) {
    write_nmpc_config(out, "config", &model->config);
    for (NetRole role = 0; role < NET_COUNT; role++)
        network_write(out, network_role_name(role), model->networks[role]);
}

static void *load(const Field *document, int format) {
    (void)format;
    Field config_field = field_at(document, "config");
    field_object(*document, "config nn_warm_start method_selector neural_policy");
    field_object(config_field, NULL);
    NmpcConfig config = read_nmpc_config(config_field, &nmpc_paper_config);
    field_integer(field_at(&config_field, "horizon"), 1, NEURAL_MAX_HORIZON);

    NeuralModel *model = budget_calloc(1, sizeof *model);
    if (!model) {
        call_out_of_memory(document->call);
        return NULL;
    }
    model->config = config;
    for (NetRole role = 0; role < NET_COUNT && call_ok(document->call); role++) {
        NetworkShape shape = neural_shape(role, config.horizon);
        model->networks[role] = network_read(field_at(document, network_role_name(role)),
                                             shape.inputs, neural_outputs(&shape));
    }
    if (call_ok(document->call))
        return model;
    neural_model_destroy(model);
    return NULL;
}

static void destroy(void *model) {
    neural_model_destroy(model);
}

static size_t size(const void *value) {
    const NeuralModel *model = value;
    size_t bytes = sizeof *model;
    for (NetRole role = 0; role < NET_COUNT; role++)
        bytes += network_size(model->networks[role]);
    return bytes;
}

const ModelKind nmpc_model_kind = {.name = "nmpc",
                                   .format = 1,
                                   .builtin = "nmpc_turtlebot",
                                   .load = load,
                                   .destroy = destroy,
                                   .size = size};
