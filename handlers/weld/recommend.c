/* weld/recommend: settings for a wanted bead. */
#include "handlers/operations.h"
#include "handlers/weld/goal.h"
#include "handlers/weld/setting.h"

#include <sys/param.h>

enum {
    DEFAULT_CANDIDATES = 5,
    MAX_CANDIDATES = 20
};

static void write_candidate(Buffer *out, const NamedModel *named, const WeldCandidate *candidate) {
    write_object(out, NULL);
    weld_write_setting(out, "inputs", named, candidate->setting);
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
    const Field *request = call_fields(call, "model target tolerance fixed bounds steps count");
    RecommendJob job = {.named = call_model(field_at(request, "model"), &weld_model_kind)};
    if (!job.named)
        return NULL;
    weld_read_goal(field_at(request, "target"), request, job.named, &job.goal);
    job.most =
        (size_t)field_integer_or(field_at(request, "count"), DEFAULT_CANDIDATES, 1, MAX_CANDIDATES);
    return call_estimate(call, call_copy(call, &job, sizeof job),
                         weld_recommend_cost_us(&job.named->model));
}

static bool run(Call *call, void *prepared) {
    const RecommendJob *job = prepared;
    const NamedModel *named = job->named;
    WeldCandidate candidates[WELD_SEARCH_STARTS];
    size_t count = weld_find_candidates(call, named, &job->goal, candidates);
    if (!count)
        return false;
    Buffer *out = &call->reply;
    write_bool(out, "reachable", weld_reaches_goal(candidates));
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
