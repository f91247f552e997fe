/* Makes any of the six controllers. */
#pragma once

#include "solvers/drive/controller.h"
#include "solvers/nmpc/neural.h"
#include "solvers/nmpc/solver.h"

typedef enum {
    CONTROLLER_ADAPTIVE,
    /* The paper's. */
    CONTROLLER_RK4,
    CONTROLLER_HERMITE_SIMPSON,
    CONTROLLER_WARM_START, /* RK4 from a network's guess */
    CONTROLLER_SELECTOR,   /* a network picks the transcription at each step */
    CONTROLLER_POLICY,     /* a network gives the command, and RK4 takes over when it strays */
    CONTROLLER_COUNT
} ControllerKind;

typedef struct {
    ControllerKind kind;
    SolverKind solver;
    NmpcConfig config;
    const NeuralModel *model; /* borrowed, and trained for `config`; NULL unless it is needed */
} ControllerChoice;

static inline bool controller_needs_model(ControllerKind kind) {
    return kind >= CONTROLLER_WARM_START;
}

size_t controller_size(const ControllerChoice *choice);

/* Sets it up in controller_size bytes of the caller's memory. There is nothing to destroy. */
Controller controller_init(void *memory, const ControllerChoice *choice, const Task *task);
