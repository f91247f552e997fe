/* The tables of operations and of resource collections. A row gives an operation its route, pool,
 * log, async form, replay, metrics and remote execution. */
#pragma once

#include "handlers/resources/model.h"

/* An operation is prepared once and then run once, often on another thread and much later. */
typedef struct {
    /* Reads and checks the whole request, resolves every resource, and returns a typed job through
     * call_estimate. The job is call_alloc's memory, and owns nothing else: it may never be run.
     * A Field in it must have `call->root` for its parent. NULL with a problem. */
    void *(*prepare)(Call *call);
    /* Computes, and writes the reply's members. False with a problem, or when cancelled. */
    bool (*run)(Call *call, void *job);
} Handler;

typedef struct {
    const char *name; /* its route is POST /v1/NAME */
    const Handler *handler;
    unsigned bodies;         /* BodyType flags */
    const char *table;       /* the reply's member that `Accept: text/csv` gives, or NULL */
    bool control;            /* a step of a control loop */
    const ModelKind *trains; /* the kind of model that it stores, or NULL */
} Operation;

enum {
    OPERATION_COUNT = 20,
    RESOURCE_TYPE_COUNT = 6
};

extern const Operation operations[OPERATION_COUNT];
extern const ResourceType *const resource_types[RESOURCE_TYPE_COUNT];

/* NULL if there is none. */
const Operation *operation_find(const char *name);
const ResourceType *resource_type_find(const char *collection);

extern const Handler nmpc_solve_handler, nmpc_step_handler, nmpc_simulate_handler,
    nmpc_plan_handler, nmpc_study_handler, nmpc_train_handler;
extern const Handler ik_forward_handler, ik_solve_handler, ik_train_handler, motion_check_handler;
extern const Handler motion_plan_handler, weld_plan_handler;
extern const Handler weld_predict_handler, weld_recommend_handler, weld_train_handler;
extern const Handler exercise_classify_handler, exercise_train_handler;
extern const Handler follow_predict_handler, follow_step_handler, follow_train_handler;

extern const ResourceType robot_type, scene_type, trajectory_type, map_type, dataset_type,
    model_type;
extern const ModelKind nmpc_model_kind, ik_model_kind, weld_model_kind, exercise_model_kind,
    follow_model_kind;
