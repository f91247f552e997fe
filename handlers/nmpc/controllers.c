#include "handlers/nmpc/controllers.h"

#include "handlers/nmpc/config.h"
#include "handlers/operations.h"
#include "solvers/drive/adaptive.h"

#define NETWORK_COST_US 10

const char *const controller_names[CONTROLLER_COUNT] = {
    [CONTROLLER_ADAPTIVE] = "adaptive",
    [CONTROLLER_RK4] = "rk4",
    [CONTROLLER_HERMITE_SIMPSON] = "hermite_simpson",
    [CONTROLLER_WARM_START] = "nn_warm_start",
    [CONTROLLER_SELECTOR] = "method_selector",
    [CONTROLLER_POLICY] = "neural_policy",
};

ControllerChoice read_controller_choice(const Field *request, ControllerKind kind) {
    NmpcConfig defaults =
        kind == CONTROLLER_ADAPTIVE ? adaptive_default_config() : nmpc_paper_config;
    ControllerChoice choice = {.kind = kind};
    choice.config = read_loop_config(field_at(request, "config"), &defaults);
    choice.solver = read_solver_kind(field_at(request, "solver"));
    if (controller_needs_model(kind)) {
        Field model = field_at(request, "model");
        choice.model = call_model(model, &nmpc_model_kind);
        if (choice.model)
            check_trained_config(model, &choice.model->config, &choice.config);
    }
    return choice;
}

ControllerChoice read_controller(const Field *request) {
    int kind = field_choice_or(field_at(request, "controller"), CONTROLLER_ADAPTIVE,
                               controller_names, CONTROLLER_COUNT);
    if (field_given(field_at(request, "model")) && !controller_needs_model((ControllerKind)kind))
        call_warn(request->call, "model is ignored: controller %s uses no network",
                  controller_names[kind]);
    return read_controller_choice(request, (ControllerKind)kind);
}

bool open_controller(Call *call, const ControllerChoice *choice, Controller *controller) {
    void *memory = arena_alloc(&call->arena, controller_size(choice));
    if (!memory)
        return call_out_of_memory(call);
    *controller = controller_init(memory, choice, &call->task);
    return true;
}

double controller_step_cost_us(const ControllerChoice *choice) {
    return nmpc_solve_cost_us(choice->solver, &choice->config) +
           (controller_needs_model(choice->kind) ? NETWORK_COST_US : 0);
}
