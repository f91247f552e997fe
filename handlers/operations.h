/* The tables of operations and of resource collections. A row gives an operation its route, lane,
 * log, async form, replay, metrics and remote execution. */
#pragma once

#include "handlers/model.h"

/* True with the reply's members written. False with a problem, or when deferred or cancelled. */
typedef bool Handler(Call *call);

typedef struct {
    const char *name; /* its route is POST /v1/NAME */
    Handler *handler;
    unsigned bodies;   /* BodyType flags */
    const char *table; /* the reply's member that `Accept: text/csv` gives, or NULL */
    bool control;      /* a step of a control loop */
} Operation;

enum {
    OPERATION_COUNT = 16,
    RESOURCE_TYPE_COUNT = 4
};

extern const Operation operations[OPERATION_COUNT];
extern const ResourceType *const resource_types[RESOURCE_TYPE_COUNT];

/* NULL if there is none. */
const Operation *operation_find(const char *name);
const ResourceType *resource_type_find(const char *collection);

Handler handle_nmpc_solve, handle_nmpc_step, handle_nmpc_simulate, handle_nmpc_study,
    handle_nmpc_train;
Handler handle_ik_forward, handle_ik_solve, handle_ik_train;
Handler handle_weld_predict, handle_weld_recommend, handle_weld_train;
Handler handle_exercise_classify, handle_exercise_train;
Handler handle_follow_predict, handle_follow_step, handle_follow_train;

extern const ResourceType robot_type, trajectory_type, dataset_type, model_type;
extern const ModelKind nmpc_model_kind, ik_model_kind, weld_model_kind, exercise_model_kind,
    follow_model_kind;
