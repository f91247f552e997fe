/* POST /v1/motion/check */
#include "handlers/operations.h"
#include "handlers/robot/cell.h"
#include "handlers/robot/joint_rows.h"
#include "solvers/motion/sweep.h"

typedef struct {
    Cell cell;
    JointRows rows;
    bool path;
} PostureCheck;

/* The joints' whole travel. The proof of a move holds only while slides are within their limits. */
static double measure_path(Field list, const PostureCheck *check) {
    const Chain *chain = &check->cell.robot->arm.chain;
    double travel = 0;
    for (size_t i = 0; i < check->rows.count; i++) {
        const double *to = joint_row(&check->rows, i),
                     *from = i ? joint_row(&check->rows, i - 1) : to;
        for (size_t j = 0; j < chain->joint_count; j++) {
            const Joint *joint = &chain->joints[j];
            if (joint->prismatic && (to[j] < joint->limits.lower || to[j] > joint->limits.upper))
                field_fail(field_item(&list, i), "has '%.80s' at %g, which a path cannot reach",
                           check->cell.robot->joint_names[j], to[j]);
            travel += fabs(to[j] - from[j]);
        }
    }
    return travel;
}

static void *prepare(Call *call) {
    const Field *request = call_fields(call, CELL_FIELDS " joints path");
    PostureCheck check;
    if (!cell_read(request, &check.cell) ||
        !joint_rows_read(field_at(request, "joints"), check.cell.robot, &check.rows))
        return NULL;
    check.path = field_bool_or(field_at(request, "path"), false);
    double travel = check.path ? measure_path(field_at(request, "joints"), &check) : 0;
    return call_estimate(call, call_copy(call, &check, sizeof check),
                         3 * (double)check.rows.count + 20 * travel);
}

/* `collision` is the posture's own, or NULL. */
static void write_result(Buffer *out, const PostureCheck *check, size_t index,
                         const Collision *collision, Sweeper *sweeper) {
    SweepContact contact = {0};
    bool blocked = !collision && check->path && index &&
                   !sweep_move(sweeper, joint_row(&check->rows, index - 1),
                               joint_row(&check->rows, index), &contact);
    write_object(out, NULL);
    write_bool(out, "free", !collision && !blocked);
    if (collision || blocked)
        collision_write(out, collision ? *collision : contact.collision);
    if (blocked)
        write_number(out, "fraction", contact.fraction);
    write_object_end(out);
}

static bool run(Call *call, void *job) {
    const PostureCheck *check = job;
    const JointRows *rows = &check->rows;
    Buffer *out = &call->reply;
    Sweeper sweeper;
    sweeper_init(&sweeper, check->cell.checker, &call->task);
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
        for (size_t i = 0; i < count; i++)
            write_result(out, check, first + i, hit >> i & 1 ? &collisions[i] : NULL, &sweeper);
    }
    write_array_end(out);
    cell_write_checked(out, &check->cell);
    return !task_cancelled(&call->task);
}

const Handler motion_check_handler = {prepare, run};
