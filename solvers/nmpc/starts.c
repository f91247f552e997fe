#include "solvers/nmpc/starts.h"

#include "solvers/nmpc/motion.h"

typedef enum {
    THEN_FOLLOW,  /* the reference's own motion, with feedback on the error */
    THEN_CHASE,   /* head for a point ahead on the reference */
    THEN_REVERSE, /* back towards that point */
    THEN_REST,
} Ending;

/* A turn at the full rate, and what follows it. */
typedef struct {
    double angle;
    double speed; /* during the turn: 1 for v_max, -1 for v_min */
    Ending ending;
} Manoeuvre;

static const Manoeuvre manoeuvres[START_COUNT] = {
    {0, 0, THEN_FOLLOW},     {0, 0, THEN_REST},      {0, 0, THEN_CHASE},
    {0, 0, THEN_REVERSE},    {1, 1, THEN_FOLLOW},    {-1, 1, THEN_FOLLOW},
    {M_PI, 1, THEN_CHASE},   {-M_PI, 1, THEN_CHASE}, {M_PI, 0, THEN_FOLLOW},
    {-M_PI, 0, THEN_FOLLOW}, {1.5, -1, THEN_FOLLOW}, {-1.5, -1, THEN_FOLLOW},
};

/* Reference k as the robot sees it: x ahead, y to the left. */
static Vector2 seen_from(const NmpcProblem *problem, const Knot *robot, size_t k) {
    Vector2 offset = {problem->reference[k].x - problem->state.x - robot->pose.x,
                      problem->reference[k].y - problem->state.y - robot->pose.y};
    return (Vector2){vector2_dot(robot->heading, offset), vector2_cross(robot->heading, offset)};
}

/* Errors are closed over about this many seconds. */
static double settling_time(const NmpcConfig *config) {
    return config->dt > 0.25 ? 2 * config->dt : 0.5;
}

static Control follow(const NmpcProblem *problem, const Knot *robot, size_t k) {
    const PlanarPose *reference = &problem->reference[k];
    double dt = problem->config.dt, settling = settling_time(&problem->config);
    Vector2 error = seen_from(problem, robot, k);
    Vector2 move = {reference[1].x - reference[0].x, reference[1].y - reference[0].y};
    double v = vector2_dot(robot->heading, move) / dt;
    double approach = clamp(error.y * v / (2 * settling * v * v + 1e-3), -0.7, 0.7);
    return (Control){v + error.x / settling,
                     wrap_angle(reference[1].theta - reference[0].theta) / dt +
                         (wrap_angle(reference->theta - robot->pose.theta) + approach) / settling};
}

static Control chase(const NmpcProblem *problem, const Knot *robot, size_t k, double direction) {
    const NmpcConfig *config = &problem->config;
    double settling = settling_time(config);
    size_t ahead = k + (size_t)ceil(settling / config->dt);
    Vector2 goal = seen_from(problem, robot, ahead < config->horizon ? ahead : config->horizon);
    return (Control){goal.x / settling,
                     2 * atan2(direction * goal.y, direction * goal.x) / settling};
}

static Control end_with(Ending ending, const NmpcProblem *problem, const Knot *robot, size_t k) {
    switch (ending) {
    case THEN_FOLLOW:
        return follow(problem, robot, k);
    case THEN_CHASE:
        return chase(problem, robot, k, 1);
    case THEN_REVERSE:
        return chase(problem, robot, k, -1);
    default:
        return (Control){0, 0};
    }
}

bool start_controls(const NmpcProblem *problem, int start, Control *controls) {
    const Manoeuvre *manoeuvre = &manoeuvres[start];
    const NmpcConfig *config = &problem->config;
    const NmpcLimits *limits = &config->limits;
    if ((manoeuvre->speed < 0 || manoeuvre->ending == THEN_REVERSE) && limits->v_min >= 0)
        return false;

    Control turn = {manoeuvre->speed * (manoeuvre->speed < 0 ? -limits->v_min : limits->v_max),
                    copysign(limits->omega_max, manoeuvre->angle)};
    double turn_left = fabs(manoeuvre->angle);
    Knot robot = knot_at((PlanarPose){0, 0, problem->state.theta});
    const Control *previous = problem->has_previous ? &problem->previous : NULL;
    for (size_t k = 0; k < config->horizon; k++) {
        Control wanted = turn_left > 0 ? turn : end_with(manoeuvre->ending, problem, &robot, k);
        controls[k] = nmpc_limit(limits, wanted, previous, config->dt);
        previous = &controls[k];
        turn_left -= fabs(controls[k].omega) * config->dt;
        robot = motion_advance(&held_control, &robot, controls[k], config->dt);
    }
    return true;
}

/* A better minimum needs a large turn, which pays only when the position error is large. A standing
 * robot is trapped more easily, since turning does not move it. The thresholds are below the least
 * errors at which random problems had a better minimum. */
bool start_suffices(const NmpcProblem *problem, const Control *controls) {
    const NmpcConfig *config = &problem->config;
    const NmpcWeights *weights = &config->weights;
    double farthest = 0;
    size_t standing = 0;
    Knot node = knot_at((PlanarPose){0, 0, problem->state.theta});
    for (size_t k = 0; k < config->horizon; k++) {
        node = motion_next_node(problem, &node, controls, k);
        if (fabs(wrap_angle(node.pose.theta - problem->reference[k + 1].theta)) > 1.2)
            return false;
        Vector2 error = seen_from(problem, &node, k + 1);
        farthest = fmax(farthest, vector2_dot(error, error));
        standing += fabs(controls[k].v) < 0.1 * config->limits.v_max;
    }
    double pull = farthest * fmax(weights->position, weights->terminal / 2);
    return pull <= (10 * standing < config->horizon ? 2.5 : 0.1) * weights->heading_cos;
}
