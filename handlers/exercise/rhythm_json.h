/* A model's rhythms, as they are stored inside its `windows`. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/exercise/classifier.h"

void rhythms_write(Buffer *out, const FormModel *form);

/* The model has its channels and labels. */
void rhythms_read(Field list, FormModel *form);
