/* One setting of the machine, as a JSON object with a member for each of a model's inputs. In C it
 * is an array of WELD_MAX_INPUTS numbers, in the order of the model's inputs; a category is
 * given by its index. */
#pragma once

#include "handlers/weld/document.h"

/* One input's value: a number, or the text of a category. */
double weld_read_input(Field field, const NamedModel *named, size_t input);

/* A table's column of an input, whose categories become their indexes. NULL with a problem. */
const double *weld_read_column(Call *call, const Table *table, size_t column,
                               const NamedModel *named, size_t input);

/* The index among `count` names, or `count`. Letter case does not matter, nor how a number is
 * written. */
size_t weld_find_category(const char *const *names, size_t count, const char *text);

void weld_write_input(Buffer *out, const NamedModel *named, size_t input, double value);

/* Reads the setting, in which an input that never varied may be left out, and predicts its bead.
 * False with a problem. */
bool weld_predict_setting(Field object, const NamedModel *named, double *setting,
                          WeldPrediction *prediction);

/* Why weld_predict failed, as the end of a sentence about `*input`, or about the whole setting if
 * that is WELD_MAX_INPUTS. */
const char *weld_refusal(const NamedModel *named, const double *setting, size_t *input);

void weld_write_setting(Buffer *out, const char *key, const NamedModel *named,
                        const double *setting);
