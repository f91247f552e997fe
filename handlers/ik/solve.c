/* POST /v1/ik/solve, with its targets in JSON or as rows of float64. */
#include "handlers/ik/options.h"
#include "handlers/operations.h"
#include "handlers/robot/pose.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bulk rows are copied as they are");

enum {
    MAX_JSON_TARGETS = 250000,
    MAX_LISTED_TARGETS = 10000, /* with all_solutions */
    MAX_BULK_TARGETS = 4000000,

    ROW_NUMBERS = 7,
    ROW_BYTES = ROW_NUMBERS * sizeof(double)
};

#define OPTION_NAMES                                                                               \
    "robot method model initial_joints bounds tolerance tool free_tool_axis all_solutions path "   \
    "max_joint_step"

typedef struct {
    Call *call;
    IkBatch batch;
    double start[CHAIN_MAX_JOINTS];
    size_t joint_count, block_size;
    bool *outside;     /* for each target, with a network */
    IkTarget *targets; /* JSON */
    Buffer *blocks;    /* JSON: each block's results, so that workers print them too */
    char *rows;        /* bulk */
} Solve;

static void warn_of_region(const Solve *solve) {
    size_t count = 0, first = 0;
    for (size_t i = 0; solve->outside && i < solve->batch.count; i++)
        if (solve->outside[i] && !count++)
            first = i;
    if (count)
        call_warn(solve->call,
                  "%zu of %zu targets lie outside the region that the model was trained on (the "
                  "first is targets[%zu]); the network only guesses there",
                  count, solve->batch.count, first);
}

static void read_row(const Solve *solve, size_t index, double row[ROW_NUMBERS]) {
    memcpy(row, solve->call->request.body + index * ROW_BYTES, ROW_BYTES);
}

static bool check_rows(Solve *solve) {
    for (size_t i = 0; i < solve->batch.count; i++) {
        double row[ROW_NUMBERS];
        read_row(solve, i, row);
        for (size_t k = 0; k < ROW_NUMBERS; k++)
            if (!(fabs(row[k]) <= KINEMATIC_LIMIT))
                return call_fail(solve->call, STATUS_INVALID,
                                 "row %zu, column %zu is %g; expected a little-endian float64 from "
                                 "%g to %g",
                                 i + 1, k + 1, row[k], -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
        if (!quaternion_is_usable(row + 3))
            return call_fail(solve->call, STATUS_INVALID,
                             "row %zu has a zero quaternion; the identity is 0 0 0 1", i + 1);
    }
    return true;
}

static IkTarget row_target(void *context, size_t index) {
    double row[ROW_NUMBERS];
    read_row(context, index, row);
    return (IkTarget){frame_from_quaternion((Vector3){row[0], row[1], row[2]}, row + 3), true};
}

static void write_row(void *context, size_t index, const IkAnswer *answer) {
    Solve *solve = context;
    char *out = solve->rows + index * solve->joint_count * sizeof(double);
    for (size_t j = 0; j < solve->joint_count; j++) {
        double value = answer->status == IK_SOLVED ? answer->fit->joints[j] : NAN;
        memcpy(out + j * sizeof value, &value, sizeof value);
    }
    if (solve->outside)
        solve->outside[index] = answer->outside_region;
}

static bool read_bulk(Solve *solve) {
    Call *call = solve->call;
    IkBatch *batch = &solve->batch;
    batch->count = call->request.size / ROW_BYTES;
    batch->read = row_target;
    batch->write = write_row;
    if (!batch->count || call->request.size % ROW_BYTES)
        return call_fail(call, STATUS_INVALID,
                         "the body has %zu bytes; expected rows of %d: x y z qx qy qz qw as "
                         "little-endian float64",
                         call->request.size, ROW_BYTES);
    if (batch->count > MAX_BULK_TARGETS)
        return call_fail(call, STATUS_TOO_LARGE,
                         "the body has %zu rows, and the limit is %d; send it in parts",
                         batch->count, MAX_BULK_TARGETS);
    return check_rows(solve);
}

static bool solve_bulk(Solve *solve) {
    Call *call = solve->call;
    solve->rows = call_reply_binary(call, solve->batch.count * solve->joint_count * sizeof(double));
    return solve->rows && (ik_solve(&solve->batch, &call->task) || call_gave_up(call));
}

static bool read_targets(Solve *solve) {
    Field list = field_at(&solve->call->root, "targets");
    solve->targets = call_alloc(solve->call, solve->batch.count, sizeof *solve->targets);
    for (size_t i = 0; i < solve->batch.count && call_ok(solve->call); i++) {
        solve->targets[i] = pose_read(field_item(&list, i));
        if (solve->batch.method.mlp && !solve->targets[i].oriented)
            field_fail(field_item(&list, i), "has no orientation, which a network needs; add "
                                             "quaternion_xyzw or rpy, or use method auto");
    }
    return call_ok(solve->call);
}

static IkTarget listed_target(void *context, size_t index) {
    return ((const Solve *)context)->targets[index];
}

static void write_result(void *context, size_t index, const IkAnswer *answer) {
    static const char *const statuses[] = {
        [IK_SOLVED] = "solved", [IK_NOT_FOUND] = "not_found", [IK_JUMP] = "jump"};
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
    if (solve->outside) {
        solve->outside[index] = answer->outside_region;
        write_bool(out, "outside_region", answer->outside_region);
    }
    write_object_end(out);
}

static bool read_json(Solve *solve) {
    Call *call = solve->call;
    IkBatch *batch = &solve->batch;
    batch->count = field_batch(field_at(&call->root, "targets"),
                               batch->all_solutions ? MAX_LISTED_TARGETS : MAX_JSON_TARGETS);
    batch->read = listed_target;
    batch->write = write_result;
    return batch->count && read_targets(solve);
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
    if (!ik_options_read(request, batch, solve->start) ||
        !(bulk ? read_bulk(solve) : read_json(solve)))
        return NULL;
    const Chain *chain = &batch->problem.arm->chain;
    solve->joint_count = chain->joint_count;
    solve->block_size = ik_block_size(batch);
    if (batch->method.mlp)
        solve->outside = call_alloc(call, batch->count, sizeof *solve->outside);
    double each_us = method_cost_us(&batch->method, chain) * (batch->path            ? 3
                                                              : batch->all_solutions ? 2
                                                                                     : 1);
    return call_estimate(call, solve, (double)batch->count * each_us);
}

static bool run(Call *call, void *job) {
    if (!(call->body_type == BODY_BINARY ? solve_bulk(job) : solve_json(job)))
        return false;
    warn_of_region(job);
    return true;
}

const Handler ik_solve_handler = {prepare, run};
