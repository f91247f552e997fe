#include "solvers/nmpc/controllers.h"

#include "solvers/drive/adaptive.h"
#include "solvers/nmpc/paper.h"

size_t controller_size(const ControllerChoice *choice) {
    size_t horizon = choice->config.horizon;
    return choice->kind == CONTROLLER_ADAPTIVE ? adaptive_size(horizon) : paper_size(horizon);
}

Controller controller_init(void *memory, const ControllerChoice *choice, const Task *task) {
    return choice->kind == CONTROLLER_ADAPTIVE
               ? adaptive_init(memory, choice->config.horizon, choice->solver, task)
               : paper_init(memory, choice, task);
}
