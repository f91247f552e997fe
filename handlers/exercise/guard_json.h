/* The stored form of a model's guard and pattern: the members `sensors` and `pattern`. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/exercise/classifier.h"

void guards_write(Buffer *out, const FormModel *form);

/* The model has its channels already. */
void guards_read(const Field *object, FormModel *form);
