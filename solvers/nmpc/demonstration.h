/* Training data for the three networks, from short closed-loop runs of the RK4 controller. */
#pragma once

#include "solvers/drive/trajectory.h"
#include "solvers/nmpc/neural.h"
#include "solvers/task.h"

enum {
    DEMONSTRATION_STEPS = 30, /* of one run, and so its samples */
};

typedef struct {
    NmpcConfig config;
    const Trajectory *const *trajectories;
    size_t trajectory_count;
    size_t runs;
    uint64_t seed;
} Curriculum;

/* One row for each sample, run after run, in the widths of neural_shape. */
typedef struct {
    size_t count;
    float *inputs[NET_COUNT], *targets[NET_COUNT];
} Demonstrations;

/* Each run starts a little off a random place on a trajectory or on its mirror image, with a gain
 * and a noise of its own, on the paper's plant. Half of them change the trajectory's size and pace.
 * False if cancelled or out of memory. Free the result in any case. */
bool demonstrations_record(Demonstrations *data, const Curriculum *curriculum, const Task *task);
void demonstrations_free(Demonstrations *data);
