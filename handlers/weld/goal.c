#include "handlers/weld/goal.h"

#include "handlers/weld/setting.h"

#include <math.h>

static const double default_tolerance = 0.02; /* of the span of what was measured */
static const double least_tolerance = 1e-9;

static void read_target(Field target, Field tolerance, const NamedModel *named, WeldGoal *goal) {
    bool by_name = json_is_object(tolerance.json), any = false;
    names_check_members(&named->outputs, target);
    if (by_name)
        names_check_members(&named->outputs, tolerance);
    for (size_t i = 0; i < named->outputs.count; i++) {
        const char *name = named->outputs.names[i];
        const WeldOutput *output = &named->model.outputs[i];
        Field value = field_at(&target, name);
        any |= goal->wanted[i] = field_given(value);
        goal->targets[i] = field_number_or(value, 0, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT);
        goal->tolerances[i] =
            field_number_or(by_name ? field_at(&tolerance, name) : tolerance,
                            fmax(default_tolerance * (output->high - output->low), least_tolerance),
                            least_tolerance, WELD_VALUE_LIMIT);
    }
    if (!any)
        field_fail(target, "must give at least one output, such as '%s'", named->outputs.names[0]);
}

static void narrow(Field field, const double limits[2], double *low, double *high) {
    if (limits[0] > limits[1])
        field_fail(field, "must be [low, high], with low at most high");
    if (limits[0] > *high || limits[1] < *low)
        field_fail(field, "lies outside %.10g to %.10g, the range that was measured and is allowed",
                   *low, *high);
    *low = fmax(*low, limits[0]);
    *high = fmin(*high, limits[1]);
}

static void read_bounds(const Field *options, const NamedModel *named, Ranges *ranges) {
    Field fixed = field_at(options, "fixed"), bounds = field_at(options, "bounds");
    if (field_given(fixed))
        names_check_members(&named->inputs, fixed);
    if (field_given(bounds))
        names_check_members(&named->inputs, bounds);
    *ranges = named->model.region.ranges;
    for (size_t i = 0; i < named->inputs.count; i++) {
        Field pair = field_at(&bounds, named->inputs.names[i]);
        Field value = field_at(&fixed, named->inputs.names[i]);
        double limits[2];
        if (field_given(pair) && ranges->levels[i])
            field_fail(pair, "is a category, which has no bounds; give one in fixed");
        if (field_given(pair) &&
            field_numbers(pair, limits, 2, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT))
            narrow(pair, limits, &ranges->low[i], &ranges->high[i]);
        if (field_given(value)) {
            limits[0] = limits[1] = weld_read_input(value, named, i);
            narrow(value, limits, &ranges->low[i], &ranges->high[i]);
        }
    }
}

/* A fixed input stays as it is given. */
static void read_steps(Field steps, const NamedModel *named, WeldGoal *goal) {
    Ranges *bounds = &goal->bounds;
    if (field_given(steps))
        names_check_members(&named->inputs, steps);
    for (size_t i = 0; i < named->inputs.count; i++) {
        Field step = field_at(&steps, named->inputs.names[i]);
        const double low = bounds->low[i], high = bounds->high[i];
        if (field_given(step) && bounds->levels[i])
            field_fail(step, "is a category, which has no steps");
        goal->steps[i] = field_number_or(step, named->steps[i], WELD_LEAST_STEP, WELD_VALUE_LIMIT);
        if (goal->steps[i] && high > low &&
            !weld_narrow_to_steps(goal->steps[i], &bounds->low[i], &bounds->high[i]))
            field_fail(step, "is %.10g, and no multiple of that lies from %.10g to %.10g",
                       goal->steps[i], low, high);
    }
}

bool weld_read_goal(Field target, const Field *options, const NamedModel *named, WeldGoal *goal) {
    *goal = (WeldGoal){.seed = call_seed(target.call)};
    read_target(target, field_at(options, "tolerance"), named, goal);
    read_bounds(options, named, &goal->bounds);
    read_steps(field_at(options, "steps"), named, goal);
    return call_ok(target.call);
}

size_t weld_find_candidates(Call *call, const NamedModel *named, const WeldGoal *goal,
                            WeldCandidate candidates[WELD_SEARCH_STARTS]) {
    size_t count = weld_recommend(&named->model, goal, candidates, &call->task);
    if (count && !isfinite(candidates->miss)) {
        field_fail(field_at(&call->root, "model"), "predicts no finite bead within its ranges");
        return 0;
    }
    if (count && candidates->prediction.extrapolated)
        call_warn(call,
                  "no bead was measured near this combination of fixed and bounded inputs, so "
                  "the candidates are extrapolated and the target does not count as reachable");
    return count;
}
