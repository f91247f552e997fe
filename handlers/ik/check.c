/* POST /v1/motion/check */
#include "handlers/operations.h"
#include "handlers/robot/cell.h"
#include "handlers/robot/joint_rows.h"

typedef struct {
    Cell cell;
    JointRows rows;
} PostureCheck;

static void *prepare(Call *call) {
    const Field *request = call_fields(call, CELL_FIELDS " joints");
    PostureCheck check;
    if (!cell_read(request, &check.cell) ||
        !joint_rows_read(field_at(request, "joints"), check.cell.robot, &check.rows))
        return NULL;
    return call_estimate(call, call_copy(call, &check, sizeof check), 3 * (double)check.rows.count);
}

static bool run(Call *call, void *job) {
    const PostureCheck *check = job;
    const JointRows *rows = &check->rows;
    Buffer *out = &call->reply;
    write_array(out, "results");
    for (size_t first = 0; first < rows->count; first += FLOAT_LANES) {
        if (!task_report(&call->task, (double)first / (double)rows->count))
            return false;
        size_t count = rows->count - first < FLOAT_LANES ? rows->count - first : FLOAT_LANES;
        const double *joints[FLOAT_LANES];
        Collision collisions[FLOAT_LANES];
        for (size_t i = 0; i < count; i++)
            joints[i] = joint_row(rows, first + i);
        const CollisionChecker *checker = check->cell.checker;
        unsigned hit = checker ? collision_each(checker, joints, count, collisions) : 0;
        for (size_t i = 0; i < count; i++) {
            write_object(out, NULL);
            write_bool(out, "free", !(hit >> i & 1));
            if (hit >> i & 1)
                collision_write(out, collisions[i]);
            write_object_end(out);
        }
    }
    write_array_end(out);
    cell_write_checked(out, &check->cell);
    return true;
}

const Handler motion_check_handler = {prepare, run};
