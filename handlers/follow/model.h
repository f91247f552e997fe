/* The stored form of a person-following model. */
#pragma once

#include "handlers/operations.h"
#include "solvers/follow/predictor.h"

extern const char *const follow_form_names[FORM_COUNT];

/* The members of the model's document. */
void write_follow_model(Buffer *out, const FollowModel *model);

/* Each input's name, unit and range, with the knots of its trapezoids before and after training. */
void write_membership_functions(Buffer *out, const FollowModel *model);

/* The model's filter settings, with the sensor noise that the field gives, if it does. */
TrackerSettings read_tracker_settings(Field noise, const FollowModel *model);
