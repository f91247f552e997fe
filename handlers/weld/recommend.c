/* weld/recommend: settings for a wanted bead. */
#include "solvers/weld/recommend.h"

#include "handlers/operations.h"
#include "handlers/weld/document.h"

#include <math.h>
#include <sys/param.h>

enum {
    DEFAULT_CANDIDATES = 5,
    MAX_CANDIDATES = 20
};

static const double default_tolerance = 0.02; /* of the span of what was measured */
static const double least_tolerance = 1e-9;

static void read_target(const Field *request, const NamedModel *named, WeldGoal *goal) {
    Field target = field_at(request, "target"), tolerance = field_at(request, "tolerance");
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

static void read_bounds(const Field *request, const NamedModel *named, Ranges *ranges) {
    Field fixed = field_at(request, "fixed"), bounds = field_at(request, "bounds");
    if (field_given(fixed))
        names_check_members(&named->inputs, fixed);
    if (field_given(bounds))
        names_check_members(&named->inputs, bounds);
    *ranges = named->model.region.ranges;
    for (size_t i = 0; i < named->inputs.count; i++) {
        Field pair = field_at(&bounds, named->inputs.names[i]);
        Field value = field_at(&fixed, named->inputs.names[i]);
        double limits[2];
        if (field_given(pair) &&
            field_numbers(pair, limits, 2, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT))
            narrow(pair, limits, &ranges->low[i], &ranges->high[i]);
        if (field_given(value)) {
            limits[0] = limits[1] = field_number(value, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT);
            narrow(value, limits, &ranges->low[i], &ranges->high[i]);
        }
    }
}

static void write_candidate(Buffer *out, const NamedModel *named, const WeldCandidate *candidate) {
    write_object(out, NULL);
    write_object(out, "inputs");
    names_write_values(&named->inputs, candidate->setting, out);
    write_object_end(out);
    write_object(out, "predicted");
    names_write_values(&named->outputs, candidate->prediction.values, out);
    write_object_end(out);
    names_write_trust(&named->outputs, &candidate->prediction, out);
    write_object_end(out);
}

typedef struct {
    const NamedModel *named;
    WeldGoal goal;
    size_t most; /* candidates */
} RecommendJob;

static void *prepare(Call *call) {
    const Field *request = call_fields(call, "model target tolerance fixed bounds count");
    RecommendJob job = {.named = call_model(field_at(request, "model"), &weld_model_kind)};
    if (!job.named)
        return NULL;
    job.goal.seed = call_seed(call);
    read_target(request, job.named, &job.goal);
    read_bounds(request, job.named, &job.goal.bounds);
    job.most =
        (size_t)field_integer_or(field_at(request, "count"), DEFAULT_CANDIDATES, 1, MAX_CANDIDATES);
    return call_estimate(call, call_copy(call, &job, sizeof job),
                         weld_recommend_cost_us(&job.named->model));
}

static bool run(Call *call, void *prepared) {
    const RecommendJob *job = prepared;
    const NamedModel *named = job->named;
    WeldCandidate candidates[WELD_SEARCH_STARTS];
    size_t count = weld_recommend(&named->model, &job->goal, candidates, &call->task);
    if (!count)
        return false;
    if (!isfinite(candidates->miss))
        return field_fail(field_at(&call->root, "model"),
                          "predicts no finite bead within its ranges");
    if (candidates->prediction.extrapolated)
        call_warn(call,
                  "no bead was measured near this combination of fixed and bounded inputs, so "
                  "the candidates are extrapolated and the target does not count as reachable");
    Buffer *out = &call->reply;
    write_bool(out, "reachable", candidates->miss <= 1 && !candidates->prediction.extrapolated);
    write_object(out, "tolerance");
    for (size_t i = 0; i < named->outputs.count; i++)
        if (job->goal.wanted[i])
            write_number(out, named->outputs.names[i], job->goal.tolerances[i]);
    write_object_end(out);
    write_array(out, "candidates");
    for (size_t i = 0; i < MIN(count, job->most); i++)
        write_candidate(out, named, &candidates[i]);
    write_array_end(out);
    return true;
}

const Handler weld_recommend_handler = {prepare, run};
