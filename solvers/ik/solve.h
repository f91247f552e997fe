/* Solves a list of targets: each on its own and spread over idle workers, or as one path. */
#pragma once

#include "solvers/ik/branches.h"
#include "solvers/ik/method.h"
#include "solvers/task.h"

typedef enum {
    IK_SOLVED,
    IK_NOT_FOUND,
    IK_COLLISION, /* every solution that was found collides */
    IK_JUMP       /* reached only by too large a move from the path's last solved joints */
} IkStatus;

typedef struct {
    IkStatus status;
    const IkFit *fit;
    const Branches *branches; /* NULL unless all solutions are wanted */
    bool outside_region;
    bool near_singularity; /* only on a path */
} IkAnswer;

typedef struct {
    IkProblem problem;
    IkMethod method;
    const double *start; /* or NULL */
    bool all_solutions;  /* with the default method, and no path */
    bool path;
    double max_joint_steps[CHAIN_MAX_JOINTS];

    size_t count;
    /* Any thread may read any target, also more than once. One thread writes a block's answers, in
     * order. An answer lasts until `write` returns. */
    IkTarget (*read)(void *context, size_t index);
    void (*write)(void *context, size_t index, const IkAnswer *answer);
    void *context;
} IkBatch;

static inline IkStatus ik_status_of(const IkFit *fit) {
    if (fit->solved)
        return IK_SOLVED;
    return fit->collides ? IK_COLLISION : IK_NOT_FOUND;
}

/* How many targets in a row make a block. */
size_t ik_block_size(const IkBatch *batch);

/* False if cancelled or out of memory. */
bool ik_solve(const IkBatch *batch, const Task *task);
