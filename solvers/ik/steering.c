/* Gradient projection: each step slides down a potential, within the Jacobian's null space, at a
 * rate that goes by the joints' own travel. So the result does not depend on how finely the path is
 * sampled. Lengths count in levers, so that they compare with radians. */
#include "solvers/ik/steering.h"

#include "solvers/dispatch.h"
#include "solvers/random.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    RANK_SAMPLES = 3
};

static const double settling_travel = 0.1, most_gain = 0.25;
static const double limit_margin = 0.5, limit_weight = 4;
/* Least singular values: where a singularity starts to repel, and where it is reported. */
static const double singular_margin = 0.3, singular_weight = 2, singular_report = 0.05;

/* The Jacobian's rows, in the tip's frame, as L Q with Q's rows orthonormal. */
typedef struct {
    Frame tip;
    size_t rank, order[POSE_AXES];
    double l[POSE_AXES][POSE_AXES]; /* by the row's own number */
    double q[POSE_AXES][CHAIN_MAX_JOINTS];
} Factors;

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += a[j] * b[j];
    return sum;
}

static Frame find_jacobian(const IkProblem *problem, const double *joints,
                           double rows[POSE_AXES][CHAIN_MAX_JOINTS]) {
    const Chain *chain = &problem->arm->chain;
    Frame frames[CHAIN_MAX_AXES];
    chain_forward(chain, joints, frames);
    Frame tip = frame_compose(&frames[chain->axis_count - 1], &problem->tip);
    double lever = ik_lever(problem);
    for (size_t row = 0; row < POSE_AXES; row++)
        memset(rows[row], 0, chain->joint_count * sizeof(double));
    for (size_t i = 0; i < chain->axis_count; i++) {
        const Axis *axis = &chain->axes[i];
        Vector3 z = vector3_scale(frame_unrotate(&tip, frames[i].z),
                                  axis->rate * ik_joint_unit(problem, axis->joint));
        Vector3 arm = frame_unrotate(&tip, vector3_subtract(tip.origin, frames[i].origin));
        Vector3 shift = vector3_scale(axis->prismatic ? z : vector3_cross(z, arm), 1 / lever);
        Vector3 turn = axis->prismatic ? (Vector3){0} : z;
        const double twist[POSE_AXES] = {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
        for (size_t row = 0; row < POSE_AXES; row++)
            rows[row][axis->joint] += twist[row];
    }
    return tip;
}

/* Gram-Schmidt, taking the longest row that is left each time, up to `most` rows. */
VECTORISED static void factorise(const IkProblem *problem, const double *joints, bool oriented,
                                 size_t most, Factors *f) {
    size_t n = problem->arm->chain.joint_count, rows = ik_task_size(problem, oriented);
    f->tip = find_jacobian(problem, joints, f->q);
    for (size_t row = 0; row < POSE_AXES; row++)
        f->order[row] = row;
    for (f->rank = 0; f->rank < most && f->rank < rows; f->rank++) {
        size_t k = f->rank, longest = k;
        double squared = 0;
        for (size_t i = k; i < rows; i++) {
            double own = dot(f->q[f->order[i]], f->q[f->order[i]], n);
            longest = own > squared ? i : longest;
            squared = own > squared ? own : squared;
        }
        if (squared < 1e-8)
            return;
        size_t pivot = f->order[longest];
        f->order[longest] = f->order[k];
        f->order[k] = pivot;
        f->l[pivot][k] = sqrt(squared);
        for (size_t j = 0; j < n; j++)
            f->q[pivot][j] /= f->l[pivot][k];
        for (size_t i = k + 1; i < rows; i++) {
            size_t row = f->order[i];
            f->l[row][k] = dot(f->q[row], f->q[pivot], n);
            for (size_t j = 0; j < n; j++)
                f->q[row][j] -= f->l[row][k] * f->q[pivot][j];
        }
    }
}

/* The squared length of the least joint move that gives a twist of the tip. */
static double squared_move(const Factors *f, const double twist[POSE_AXES]) {
    double y[POSE_AXES];
    for (size_t k = 0; k < f->rank; k++) {
        const double *row = f->l[f->order[k]];
        y[k] = (twist[f->order[k]] - dot(row, y, k)) / row[k];
    }
    return dot(y, y, f->rank);
}

/* A smooth lower bound on the least singular value, and close to it when that is small. */
static double mobility(const Factors *f, size_t full_rank) {
    double sum = 1e-12;
    for (size_t k = 0; k < f->rank; k++) {
        double twist[POSE_AXES] = {0};
        twist[f->order[k]] = 1;
        sum += squared_move(f, twist);
    }
    return f->rank < full_rank ? 1e-4 : 1 / sqrt(sum);
}

static double mobility_at(const Steering *steering, const double *joints, bool oriented) {
    Factors f;
    factorise(steering->problem, joints, oriented, steering->ranks[oriented], &f);
    return mobility(&f, steering->ranks[oriented]);
}

void steering_init(Steering *steering, const IkProblem *problem) {
    const Chain *chain = &problem->arm->chain;
    *steering = (Steering){.problem = problem};
    Random random = {1};
    for (size_t sample = 0; sample < 2 * (size_t)RANK_SAMPLES; sample++) {
        double joints[CHAIN_MAX_JOINTS];
        for (size_t j = 0; j < chain->joint_count; j++)
            joints[j] = random_between(&random, -2, 2) * ik_joint_unit(problem, j);
        Factors f;
        factorise(problem, joints, sample % 2, POSE_AXES, &f);
        size_t *rank = &steering->ranks[sample % 2];
        *rank = f.rank > *rank ? f.rank : *rank;
    }
}

void steering_anchor(Steering *steering, const double *joints) {
    memcpy(steering->anchor, joints, steering->problem->arm->chain.joint_count * sizeof *joints);
    steering->is_anchored = true;
}

/* The way down the potential of the anchor and the limits. */
static double posture_force(const Steering *steering, size_t j, double value) {
    const IkProblem *problem = steering->problem;
    Range limits = problem->bounds[j];
    double unit = ik_joint_unit(problem, j), way = (steering->anchor[j] - value) / unit;
    if (isinf(limits.upper))
        return problem->arm->chain.joints[j].periodic ? sin(way) : way;
    double margin = fmin(limit_margin * unit, (limits.upper - limits.lower) / 4) + 1e-9;
    return way + limit_weight * (square(clamp(1 - (value - limits.lower) / margin, 0, 1)) -
                                 square(clamp(1 - (limits.upper - value) / margin, 0, 1)));
}

/* Takes out of a joint move all that would move the tip. */
static void project(const Factors *f, size_t count, double *move) {
    for (size_t k = 0; k < f->rank; k++) {
        const double *row = f->q[f->order[k]];
        double along = dot(row, move, count);
        for (size_t j = 0; j < count; j++)
            move[j] -= along * row[j];
    }
}

/* The slope is measured along each direction of the null space. */
static void add_singular_force(const Steering *steering, const Factors *f, const double *joints,
                               bool oriented, double *force) {
    const double probe = 1e-4;
    size_t n = steering->problem->arm->chain.joint_count, found = 0;
    double here = mobility(f, steering->ranks[oriented]), basis[CHAIN_MAX_JOINTS][CHAIN_MAX_JOINTS];
    for (size_t axis = 0; here < singular_margin && axis < n && f->rank + found < n; axis++) {
        double *way = memset(basis[found], 0, n * sizeof(double)), moved[CHAIN_MAX_JOINTS];
        way[axis] = 1;
        project(f, n, way);
        for (size_t k = 0; k < found; k++)
            for (size_t j = 0; j < n; j++)
                way[j] -= basis[k][axis] * basis[k][j];
        double length = sqrt(dot(way, way, n));
        if (length < 1e-3)
            continue;
        for (size_t j = 0; j < n; j++) {
            way[j] /= length;
            moved[j] = joints[j] + probe * way[j] * ik_joint_unit(steering->problem, j);
        }
        double slope = log(mobility_at(steering, moved, oriented) / here) / probe;
        for (size_t j = 0; j < n; j++)
            force[j] += singular_weight * log(singular_margin / here) * slope * way[j];
        found++;
    }
}

static double travel_to(const IkProblem *problem, const Factors *f, const IkTarget *target) {
    Frame way = frame_between(&f->tip, &target->pose);
    Vector3 shift = vector3_scale(way.origin, 1 / ik_lever(problem));
    Vector3 turn =
        problem->free_tool_axis ? (Vector3){-way.z.y, way.z.x, 0} : frame_rotation_vector(&way);
    return sqrt(squared_move(f, (double[]){shift.x, shift.y, shift.z, turn.x, turn.y, turn.z}));
}

bool steering_lead(const Steering *steering, const double *joints, const IkTarget *target,
                   double *start) {
    const IkProblem *problem = steering->problem;
    size_t n = problem->arm->chain.joint_count, rank = steering->ranks[target->oriented];
    if (rank >= n)
        return false;
    Factors f;
    factorise(problem, joints, target->oriented, rank, &f);
    double force[CHAIN_MAX_JOINTS];
    for (size_t j = 0; j < n; j++)
        force[j] = posture_force(steering, j, joints[j]);
    project(&f, n, force);
    add_singular_force(steering, &f, joints, target->oriented, force);
    double travel = fmin(travel_to(problem, &f, target), 0.2);
    double gain = fmin(fmin(travel / settling_travel, most_gain),
                       travel / sqrt(dot(force, force, n) + 1e-12));
    for (size_t j = 0; j < n; j++)
        start[j] = joints[j] + gain * force[j] * ik_joint_unit(problem, j);
    return true;
}

void steering_project(const Steering *steering, const double *joints, bool oriented, double *move) {
    Factors f;
    factorise(steering->problem, joints, oriented, steering->ranks[oriented], &f);
    project(&f, steering->problem->arm->chain.joint_count, move);
}

bool steering_is_near_singularity(const Steering *steering, const double *joints, bool oriented) {
    return mobility_at(steering, joints, oriented) < singular_report;
}
