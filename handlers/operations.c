#include "handlers/operations.h"

#include <string.h>

const Operation operations[OPERATION_COUNT] = {
    {"nmpc/solve", handle_nmpc_solve, BODY_JSON, "controls v omega", false},
    {"nmpc/step", handle_nmpc_step, BODY_JSON, NULL, true},
    {"nmpc/simulate", handle_nmpc_simulate, BODY_JSON | BODY_CSV, "trace", false},
    {"nmpc/study", handle_nmpc_study, BODY_JSON, "rows", false},
    {"nmpc/train", handle_nmpc_train, BODY_JSON, NULL, false},
    {"ik/forward", handle_ik_forward, BODY_JSON, "poses", false},
    {"ik/solve", handle_ik_solve, BODY_JSON | BODY_BINARY, "results", false},
    {"ik/train", handle_ik_train, BODY_JSON, NULL, false},
    {"weld/predict", handle_weld_predict, BODY_JSON | BODY_CSV, "predictions", false},
    {"weld/recommend", handle_weld_recommend, BODY_JSON, "candidates", false},
    {"weld/train", handle_weld_train, BODY_JSON | BODY_CSV, NULL, false},
    {"exercise/classify", handle_exercise_classify, BODY_JSON | BODY_CSV, "windows", false},
    {"exercise/train", handle_exercise_train, BODY_JSON | BODY_CSV, NULL, false},
    {"follow/predict", handle_follow_predict, BODY_JSON | BODY_CSV, "results", false},
    {"follow/step", handle_follow_step, BODY_JSON, NULL, true},
    {"follow/train", handle_follow_train, BODY_JSON | BODY_CSV, NULL, false},
};

const ResourceType *const resource_types[RESOURCE_TYPE_COUNT] = {&robot_type, &trajectory_type,
                                                                 &dataset_type, &model_type};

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
