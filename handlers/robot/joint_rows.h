/* A request's list of joint vectors. */
#pragma once

#include "handlers/robot/robot.h"

typedef struct {
    const double *values;
    size_t count, width;
} JointRows;

/* False with a problem. It warns of the first vector that is outside the limits. */
bool joint_rows_read(Field list, const Robot *robot, JointRows *rows);

static inline const double *joint_row(const JointRows *rows, size_t index) {
    return &rows->values[index * rows->width];
}
