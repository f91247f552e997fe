/* Prepares and runs an operation, in the daemon or in a worker, and collects what came of it. */
#pragma once

#include "handlers/operations.h"
#include "server/runs/pool.h"

#include <stdatomic.h>

typedef enum {
    STOP_NONE,
    STOP_CANCELLED,
    STOP_CLIENT_LEFT,
    STOP_TIME_LIMIT,
    STOP_SHUTDOWN
} StopReason;

/* Shared between the threads of a run and those that watch it. */
typedef struct {
    _Atomic double progress;
    _Atomic StopReason stop;
    int64_t time_limit_us; /* the server's; a request may ask for less */
    int64_t deadline_us;
    Pool *helpers;                       /* whose idle threads may join in, or NULL */
    const _Atomic int64_t *last_step_us; /* when a control step last came, or NULL */
} Supervision;

typedef struct {
    /* Known once it is prepared. */
    Buffer pins;
    Sharing sharing;
    char model_name[NAME_SIZE]; /* "" unless it is a training */

    bool succeeded, binary, unreadable;
    Problem problem; /* set unless it succeeded or was stopped */
    Buffer reply;    /* an open JSON object, or bytes */
    Buffer warnings; /* JSON strings, joined by commas */
    Buffer model;
    int64_t compute_us;
} Outcome;

/* Start from zero, with the supervision's time limit. It may pass between threads. */
typedef struct {
    Supervision supervision;
    Outcome outcome;
    const Operation *operation;
    int64_t allowed_us;
    Call call;
    void *job; /* set while it is prepared; the call is then open */
} Execution;

/* False leaves the problem in the outcome. The request must outlast the job. */
bool execution_prepare(Execution *execution, const Operation *operation, const Request *request,
                       const Caller *caller);
/* Runs the prepared job, and then drops it. */
void execution_run(Execution *execution);
/* Frees the job, if there is one, and lets go of its resources. */
void execution_drop_job(Execution *execution);

void outcome_free(Outcome *outcome);

/* The first reason given stands. */
void supervision_stop(Supervision *supervision, StopReason reason);

/* The version, the instruction set and the BLAS kernel, which together fix every answer. */
const char *build_name(void);
