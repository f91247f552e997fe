/* One setting of the machine, as a JSON object with a member for each of a model's inputs. In C it
 * is an array of WELD_MAX_INPUTS numbers, in the order of the model's inputs. */
#pragma once

#include "handlers/weld/document.h"

/* Reads the setting, in which an input that never varied may be left out, and predicts its bead.
 * False with a problem. */
bool weld_predict_setting(Field object, const NamedModel *named, double *setting,
                          WeldPrediction *prediction);

/* Why weld_predict failed, as the end of a sentence about `*input`, or about the whole setting if
 * that is WELD_MAX_INPUTS. */
const char *weld_refusal(const NamedModel *named, const double *setting, size_t *input);

void weld_write_setting(Buffer *out, const char *key, const NamedModel *named,
                        const double *setting);
