#include "handlers/follow/model.h"

#include "base/budget.h"

#define WEIGHT_LIMIT 1e6
#define RANGE_LIMIT 1e15
#define LEAST_KNOT_GAP 1e-3

enum {
    RULE_SIZE = FUZZY_TERMS * FUZZY_OUTPUTS
};

const char *const follow_form_names[FORM_COUNT] = {[FORM_WORLD] = "world", [FORM_ROBOT] = "robot"};

static const struct {
    const char *name, *unit;
} inputs[FORM_COUNT][FUZZY_INPUTS] = {
    [FORM_WORLD] = {{"speed", "m/s"},
                    {"recent_acceleration_along", "m/s^2"},
                    {"recent_acceleration_across", "m/s^2"},
                    {"lasting_acceleration_along", "m/s^2"},
                    {"lasting_acceleration_across", "m/s^2"}},
    [FORM_ROBOT] = {{"dx", "m"},
                    {"dy", "m"},
                    {"relative_speed", "m/s"},
                    {"direction", "rad"},
                    {"acceleration", "m/s^2"}},
};

void write_membership_functions(Buffer *out, const FollowModel *model) {
    const FuzzyNetwork *network = &model->network;
    write_array(out, "membership_functions");
    for (int i = 0; i < FUZZY_INPUTS; i++) {
        write_object(out, NULL);
        write_text(out, "input", inputs[model->form][i].name);
        write_text(out, "unit", inputs[model->form][i].unit);
        write_floats(out, "range", (float[]){network->low[i], network->high[i]}, 2);
        write_floats(out, "before", fuzzy_initial_knots, FUZZY_KNOTS);
        write_floats(out, "after", network->knots[i], FUZZY_KNOTS);
        write_object_end(out);
    }
    write_array_end(out);
}

void write_follow_model(Buffer *out, const FollowModel *model) {
    write_text(out, "form", follow_form_names[model->form]);
    write_number(out, "process_noise", model->tracker.agility);
    write_number(out, "sensor_noise", model->tracker.noise);
    write_floats(out, "moving_radius_scales", model->radius_scales[false], FOLLOW_HORIZONS);
    write_floats(out, "standing_radius_scales", model->radius_scales[true], FOLLOW_HORIZONS);
    write_membership_functions(out, model);
    if (!model->corrects)
        return;
    write_floats(out, "linear", (const float *)model->network.linear, RULE_SIZE);
    write_array(out, "rules");
    for (int r = 0; r < FUZZY_RULES; r++)
        write_floats(out, NULL, (const float *)model->network.rules[r], RULE_SIZE);
    write_array_end(out);
}

static void read_rising(Field field, float *values, size_t count, double limit) {
    field_floats_within(field, values, count, -limit, limit);
    for (size_t i = 1; i < count; i++)
        if (values[i] - values[i - 1] < LEAST_KNOT_GAP)
            field_fail(field, "must rise by at least %g from each number to the next",
                       LEAST_KNOT_GAP);
}

static void read_membership_functions(Field field, FuzzyNetwork *network) {
    size_t count = field_array(field, FUZZY_INPUTS, FUZZY_INPUTS);
    for (size_t i = 0; i < count; i++) {
        Field item = field_item(&field, i);
        float range[2];
        field_object(item, "input unit range before after");
        read_rising(field_at(&item, "range"), range, 2, RANGE_LIMIT);
        read_rising(field_at(&item, "after"), network->knots[i], FUZZY_KNOTS, 1);
        network->low[i] = range[0];
        network->high[i] = range[1];
    }
}

static void read_rules(const Field *document, FuzzyNetwork *network) {
    field_floats_within(field_at(document, "linear"), (float *)network->linear, RULE_SIZE,
                        -WEIGHT_LIMIT, WEIGHT_LIMIT);
    Field rules = field_at(document, "rules");
    size_t count = field_array(rules, FUZZY_RULES, FUZZY_RULES);
    for (size_t r = 0; r < count; r++)
        field_floats_within(field_item(&rules, r), (float *)network->rules[r], RULE_SIZE,
                            -WEIGHT_LIMIT, WEIGHT_LIMIT);
}

static void *load_follow_model(const Field *document, int format) {
    (void)format;
    FollowModel *model = budget_calloc(1, sizeof *model);
    if (!model) {
        call_out_of_memory(document->call);
        return NULL;
    }
    field_object(*document, "form process_noise sensor_noise moving_radius_scales "
                            "standing_radius_scales membership_functions linear rules");
    model->form =
        (FollowForm)field_choice(field_at(document, "form"), follow_form_names, FORM_COUNT);
    model->tracker.agility = field_number(field_at(document, "process_noise"), 1e-6, 1e3);
    model->tracker.noise =
        field_number(field_at(document, "sensor_noise"), TRACKER_LEAST_NOISE, TRACKER_MOST_NOISE);
    field_floats_within(field_at(document, "moving_radius_scales"), model->radius_scales[false],
                        FOLLOW_HORIZONS, FOLLOW_LEAST_RADIUS_SCALE, FOLLOW_MOST_RADIUS_SCALE);
    field_floats_within(field_at(document, "standing_radius_scales"), model->radius_scales[true],
                        FOLLOW_HORIZONS, FOLLOW_LEAST_RADIUS_SCALE, FOLLOW_MOST_RADIUS_SCALE);
    read_membership_functions(field_at(document, "membership_functions"), &model->network);
    model->corrects =
        field_given(field_at(document, "rules")) || field_given(field_at(document, "linear"));
    if (model->corrects)
        read_rules(document, &model->network);
    if (call_ok(document->call))
        return model;
    budget_free(model);
    return NULL;
}

const ModelKind follow_model_kind = {"follow",          1,           "follow_pedestrians",
                                     load_follow_model, budget_free, budget_size_of};

TrackerSettings read_tracker_settings(Field noise, const FollowModel *model) {
    double deviation = field_number_or(noise, model->tracker.noise, 0, TRACKER_MOST_NOISE);
    return (TrackerSettings){model->tracker.agility, fmax(deviation, TRACKER_LEAST_NOISE)};
}
