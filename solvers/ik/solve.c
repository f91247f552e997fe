#include "solvers/ik/solve.h"

#include "solvers/ik/path.h"

size_t ik_block_size(const IkBatch *batch) {
    static const size_t sizes[] = {
        [IK_AUTO] = 2 * SEARCH_MAX_TARGETS, [IK_AIS] = 1, [IK_MLP_BBO] = 128, [IK_HYBRID] = 4};
    if (batch->path)
        return batch->count;
    return batch->all_solutions ? 16 : sizes[batch->method.kind];
}

static void solve_together(const IkBatch *batch, size_t first, size_t count) {
    IkQuery queries[SEARCH_MAX_TARGETS];
    IkFit fits[SEARCH_MAX_TARGETS];
    bool outside[SEARCH_MAX_TARGETS];
    for (size_t i = 0; i < count; i++)
        queries[i] = (IkQuery){batch->read(batch->context, first + i), batch->start, first + i};
    method_run(&batch->method, &batch->problem, queries, count, SEARCH_ATTEMPTS, fits, outside);
    for (size_t i = 0; i < count; i++) {
        IkAnswer answer = {.fit = &fits[i], .outside_region = outside[i]};
        Branches branches;
        if (batch->all_solutions) {
            branches_find(&batch->problem, &queries[i], &fits[i], &branches);
            answer.branches = &branches;
            answer.fit = branches.count ? &branches.fits[0] : answer.fit;
        }
        answer.status = ik_status_of(answer.fit);
        batch->write(batch->context, first + i, &answer);
    }
}

static void solve_block(void *argument, size_t block) {
    const IkBatch *batch = argument;
    size_t size = ik_block_size(batch), first = block * size;
    size_t end = first + size < batch->count ? first + size : batch->count;
    for (; first < end; first += SEARCH_MAX_TARGETS)
        solve_together(batch, first,
                       end - first < SEARCH_MAX_TARGETS ? end - first : SEARCH_MAX_TARGETS);
}

bool ik_solve(const IkBatch *batch, const Task *task) {
    if (batch->path)
        return path_solve(batch, task);
    size_t size = ik_block_size(batch);
    return task_for_each(task, (batch->count + size - 1) / size, solve_block, (void *)batch);
}
