#include "handlers/operations.h"

#include <string.h>

const Operation operations[OPERATION_COUNT] = {
    {"nmpc/solve", &nmpc_solve_handler, BODY_JSON, .table = "controls v omega"},
    {"nmpc/step", &nmpc_step_handler, BODY_JSON, .control = true},
    {"nmpc/simulate", &nmpc_simulate_handler, BODY_JSON | BODY_CSV, .table = "trace"},
    {"nmpc/plan", &nmpc_plan_handler, BODY_JSON, .table = "points"},
    {"nmpc/study", &nmpc_study_handler, BODY_JSON, .table = "rows"},
    {"nmpc/train", &nmpc_train_handler, BODY_JSON, .trains = &nmpc_model_kind},
    {"ik/forward", &ik_forward_handler, BODY_JSON, .table = "poses"},
    {"ik/solve", &ik_solve_handler, BODY_JSON | BODY_CSV | BODY_BINARY, .table = "results"},
    {"ik/train", &ik_train_handler, BODY_JSON, .trains = &ik_model_kind},
    {"motion/check", &motion_check_handler, BODY_JSON, .table = "results"},
    {"motion/plan", &motion_plan_handler, BODY_JSON, .table = "trajectory"},
    {"weld/plan", &weld_plan_handler, BODY_JSON, .table = "trajectory"},
    {"weld/predict", &weld_predict_handler, BODY_JSON | BODY_CSV, .table = "predictions"},
    {"weld/recommend", &weld_recommend_handler, BODY_JSON, .table = "candidates"},
    {"weld/train", &weld_train_handler, BODY_JSON | BODY_CSV, .trains = &weld_model_kind},
    {"exercise/classify", &exercise_classify_handler, BODY_JSON | BODY_CSV, .table = "windows"},
    {"exercise/train", &exercise_train_handler, BODY_JSON | BODY_CSV,
     .trains = &exercise_model_kind},
    {"follow/predict", &follow_predict_handler, BODY_JSON | BODY_CSV, .table = "results"},
    {"follow/step", &follow_step_handler, BODY_JSON, .control = true},
    {"follow/train", &follow_train_handler, BODY_JSON | BODY_CSV, .trains = &follow_model_kind},
};

const ResourceType *const resource_types[RESOURCE_TYPE_COUNT] = {
    &robot_type, &scene_type, &trajectory_type, &map_type, &dataset_type, &model_type};

const Operation *operation_find(const char *name) {
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        if (strcmp(operations[i].name, name) == 0)
            return &operations[i];
    return NULL;
}

const ResourceType *resource_type_find(const char *collection) {
    for (size_t i = 0; i < RESOURCE_TYPE_COUNT; i++)
        if (strcmp(resource_types[i]->collection, collection) == 0)
            return resource_types[i];
    return NULL;
}
