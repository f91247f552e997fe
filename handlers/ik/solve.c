/* POST /v1/ik/solve */
#include "handlers/ik/options.h"
#include "handlers/ik/targets.h"
#include "handlers/operations.h"

#include <string.h>

enum {
    MAX_TARGETS = 250000,
    MAX_LISTED_TARGETS = 10000 /* with all_solutions */
};

#define OPTION_NAMES                                                                               \
    CELL_FIELDS " frame method model initial_joints bounds tolerance free_tool_axis "              \
                "all_solutions path max_joint_step"

/* What a warning may say of a target. */
typedef enum {
    NOTE_OUTSIDE_REGION,
    NOTE_NEAR_MISS,
    NOTE_NEAR_SINGULARITY,
    NOTE_COLLIDES,
    NOTE_COUNT
} Note;

static const char *const note_texts[NOTE_COUNT][2] = {
    [NOTE_OUTSIDE_REGION] = {"lie outside the region that the model was trained on",
                             "the network only guesses there"},
    [NOTE_NEAR_MISS] = {"are missed by less than 0.001 m and rad",
                        "an arm with under six joints needs a wider `tolerance` if its file, or "
                        "the target, rounds pi/2"},
    [NOTE_NEAR_SINGULARITY] = {"are near a singularity", "joints may have to move fast there"},
    [NOTE_COLLIDES] = {"are reached only in collision", "a JSON request names what collides"}};

static const double near_miss = 1e-3;

typedef struct {
    Call *call;
    Cell cell;
    Targets targets;
    IkBatch batch;
    double start[CHAIN_MAX_JOINTS];
    size_t joint_count, block_size;
    uint8_t *notes; /* a set of Note for each target */
    Buffer *blocks; /* JSON: each block's results, so that workers print them too */
    char *rows;     /* bulk */
} Solve;

static void take_notes(Solve *solve, size_t index, const IkAnswer *answer) {
    const IkFit *fit = answer->fit;
    bool nearly = answer->status == IK_NOT_FOUND && solve->joint_count < POSE_AXES &&
                  fit->position_error < near_miss && fit->rotation_error < near_miss;
    solve->notes[index] =
        (uint8_t)(answer->outside_region << NOTE_OUTSIDE_REGION | nearly << NOTE_NEAR_MISS |
                  answer->near_singularity << NOTE_NEAR_SINGULARITY |
                  (solve->rows && answer->status == IK_COLLISION) << NOTE_COLLIDES);
}

static void warn_of_notes(const Solve *solve) {
    size_t counts[NOTE_COUNT] = {0}, firsts[NOTE_COUNT] = {0};
    for (size_t i = 0; i < solve->batch.count; i++)
        for (size_t note = 0; solve->notes[i] >> note && note < NOTE_COUNT; note++)
            if (solve->notes[i] >> note & 1 && !counts[note]++)
                firsts[note] = i;
    for (size_t note = 0; note < NOTE_COUNT; note++)
        if (counts[note])
            call_warn(solve->call, "%zu of %zu targets %s (the first is targets[%zu]); %s",
                      counts[note], solve->batch.count, note_texts[note][0], firsts[note],
                      note_texts[note][1]);
}

static IkTarget get_target(void *context, size_t index) {
    return targets_get(&((const Solve *)context)->targets, index);
}

static void write_row(void *context, size_t index, const IkAnswer *answer) {
    Solve *solve = context;
    char *out = solve->rows + index * solve->joint_count * sizeof(double);
    for (size_t j = 0; j < solve->joint_count; j++) {
        double value = answer->status == IK_SOLVED ? answer->fit->joints[j] : NAN;
        memcpy(out + j * sizeof value, &value, sizeof value);
    }
    take_notes(solve, index, answer);
}

static bool solve_bulk(Solve *solve) {
    Call *call = solve->call;
    solve->rows = call_reply_binary(call, solve->batch.count * solve->joint_count * sizeof(double));
    return solve->rows && (ik_solve(&solve->batch, &call->task) || call_gave_up(call));
}

static void write_result(void *context, size_t index, const IkAnswer *answer) {
    static const char *const statuses[] = {[IK_SOLVED] = "solved",
                                           [IK_NOT_FOUND] = "not_found",
                                           [IK_COLLISION] = "collision",
                                           [IK_JUMP] = "jump"};
    Solve *solve = context;
    size_t block = index / solve->block_size;
    Buffer *out = block ? &solve->blocks[block] : &solve->call->reply;
    write_object(out, NULL);
    write_text(out, "status", statuses[answer->status]);
    write_numbers(out, answer->status == IK_SOLVED ? "joints" : "closest_joints",
                  answer->fit->joints, solve->joint_count);
    write_number(out, "position_error", answer->fit->position_error);
    write_number(out, "rotation_error", answer->fit->rotation_error);
    if (answer->branches) {
        write_array(out, "solutions");
        for (size_t i = 0; i < answer->branches->count; i++)
            write_numbers(out, NULL, answer->branches->fits[i].joints, solve->joint_count);
        write_array_end(out);
        write_bool(out, "complete", answer->branches->complete);
    }
    if (answer->status == IK_COLLISION)
        collision_write(out, answer->fit->collision);
    if (answer->near_singularity)
        write_bool(out, "near_singularity", true);
    if (solve->batch.method.mlp)
        write_bool(out, "outside_region", answer->outside_region);
    write_object_end(out);
    take_notes(solve, index, answer);
}

static bool solve_json(Solve *solve) {
    Call *call = solve->call;
    size_t block_count = (solve->batch.count - 1) / solve->block_size + 1;
    solve->blocks = call_alloc(call, block_count, sizeof *solve->blocks);
    if (!solve->blocks)
        return false;
    write_array(&call->reply, "results");
    bool finished = ik_solve(&solve->batch, &call->task) || call_gave_up(call);
    for (size_t i = 1; i < block_count; i++) {
        if (solve->blocks[i].failed)
            finished = call_out_of_memory(call);
        write_raw(&call->reply, NULL, solve->blocks[i].data, solve->blocks[i].size);
        buffer_free(&solve->blocks[i]);
    }
    write_array_end(&call->reply);
    cell_write_checked(&call->reply, &solve->cell);
    return finished;
}

static void *prepare(Call *call) {
    bool bulk = call->body_type == BODY_BINARY;
    const Field *request = call_fields(call, bulk ? OPTION_NAMES : "targets " OPTION_NAMES);
    Solve *solve = call_alloc(call, 1, sizeof *solve);
    if (!solve)
        return NULL;
    IkBatch *batch = &solve->batch;
    solve->call = call;
    batch->context = solve;
    if (!cell_read(request, &solve->cell) ||
        !ik_options_read(request, &solve->cell, batch, solve->start) ||
        !targets_read(request, batch->all_solutions ? MAX_LISTED_TARGETS : MAX_TARGETS,
                      batch->method.mlp, &solve->targets))
        return NULL;
    const Chain *chain = &batch->problem.arm->chain;
    batch->count = solve->targets.count;
    batch->read = get_target;
    batch->write = bulk ? write_row : write_result;
    solve->joint_count = chain->joint_count;
    solve->block_size = ik_block_size(batch);
    solve->notes = call_alloc(call, batch->count, sizeof *solve->notes);
    double each_us = method_cost_us(&batch->method, chain) * (batch->path            ? 3
                                                              : batch->all_solutions ? 2
                                                                                     : 1);
    return call_estimate(call, solve, (double)batch->count * each_us);
}

static bool run(Call *call, void *job) {
    if (!(call->body_type == BODY_BINARY ? solve_bulk(job) : solve_json(job)))
        return false;
    warn_of_notes(job);
    return true;
}

const Handler ik_solve_handler = {prepare, run};
