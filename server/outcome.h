/* Runs an operation once, here or for a remote daemon, and collects all that came of it. */
#pragma once

#include "handlers/operations.h"
#include "server/library.h"

/* Why a run was told to stop. */
typedef enum {
    STOP_NONE,
    STOP_CANCELLED,
    STOP_CLIENT_LEFT,
    STOP_TIME_LIMIT,
    STOP_SHUTDOWN
} Stop;

/* Shared between the threads of a run and those that watch it. */
typedef struct {
    _Atomic double progress;
    _Atomic Stop stop;
    int64_t time_limit_us; /* the server's; a request may ask for less */
    int64_t deadline_us;
    struct Lane *helpers;                /* whose idle threads may join in, or NULL */
    const _Atomic int64_t *last_step_us; /* when a control step last came, or NULL */
} Supervision;

typedef struct {
    bool succeeded, deferred, awaits_load;
    Problem problem; /* set unless it succeeded, was deferred or was stopped */
    Buffer reply;    /* an open JSON object, or bytes */
    bool binary;
    Buffer warnings; /* JSON strings, joined by commas */
    Buffer pins;
    Sharing sharing;
    char model_name[NAME_SIZE]; /* "" unless it is a training */
    Buffer model;
    int64_t compute_us;
} Outcome;

void outcome_execute(Outcome *outcome, const Operation *operation, const Request *request,
                     const Caller *caller, Supervision *supervision);
void outcome_free(Outcome *outcome);

/* The first reason given stands. */
void supervision_stop(Supervision *supervision, Stop reason);

/* The version and the instruction set, which together fix every answer. */
const char *build_name(void);
