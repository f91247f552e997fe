#include "solvers/motion/stance.h"

#include "solvers/ik/branches.h"
#include "solvers/motion/trace.h"
#include "solvers/scalar.h"

enum {
    ROLLS = 12,
    LEAST_STATIONS = 8,
    CIRCLE_STATIONS = 16,
    MOST_STATIONS = 64,
    SEARCH_TRIES = 60
};

static const double station_gap = 0.08; /* m */
static const double limit_margin = 0.3; /* rad: nearer to a limit than this has a cost */

static const double same_branch = 0.01;

/* Costs, in radians of joint motion. A free roll cannot be repeated exactly, so it comes last. */
static const double free_roll_cost = 50, collision_cost = 1e3, dead_end_cost = 1e4;
static const double good_cost = 5; /* below it, no other branches are looked for */

IkProblem stance_problem(const MotionPlanner *planner, RollRule rule) {
    IkProblem problem = planner->setup.problem;
    problem.free_tool_axis = rule == ROLL_FREE;
    problem.checker = NULL;
    return problem;
}

static IkTarget station(const SeamPass *pass, TorchRoll roll, double fraction) {
    size_t parts = seam_part_count(pass);
    double place = fraction * (double)parts, index = fmin(floor(place), (double)parts - 1);
    SeamPart part = seam_part(pass, roll, (size_t)index, 0);
    return (IkTarget){seam_part_pose(&part, (place - index) * part.to), true};
}

static void add_stance(StanceQueue *queue, TorchRoll roll, const double *here, const IkFit *fit) {
    Stance stance = {.roll = roll};
    memcpy(stance.joints, fit->joints, sizeof stance.joints);
    stance.cost = joint_distance(here, stance.joints, queue->planner->joint_count) +
                  (roll.rule == ROLL_FREE ? free_roll_cost : 0);
    buffer_append(&queue->stances, &stance, sizeof stance);
    if (roll.rule == ROLL_STEADY && !queue->pass->seam->points) {
        stance.roll.rule = ROLL_TURNING;
        buffer_append(&queue->stances, &stance, sizeof stance);
    }
}

/* Adds the solution that is found from where the arm is, or once `widened` all the others. Returns
 * the first, or the attempt that came closest. */
static IkFit add_roll(StanceQueue *queue, TorchRoll roll) {
    const MotionPlanner *planner = queue->planner;
    IkProblem problem = stance_problem(planner, roll.rule);
    double here[CHAIN_MAX_JOINTS];
    planner_position(planner, here);
    IkQuery query = {station(queue->pass, roll, 0), here, planner->move};
    IkFit fit;
    search_run(&problem, &query, 1, SEARCH_TRIES, &fit);
    ik_nearest_turns(&problem, here, fit.joints);
    if (!queue->widened) {
        if (fit.solved)
            add_stance(queue, roll, here, &fit);
        return fit;
    }
    Branches branches;
    branches_find(&problem, &query, &fit, &branches);
    for (size_t i = 0; i < branches.count; i++)
        if (joint_distance(branches.fits[i].joints, fit.joints, planner->joint_count) > same_branch)
            add_stance(queue, roll, here, &branches.fits[i]);
    return fit;
}

static IkFit add_rolls(StanceQueue *queue) {
    for (size_t i = 0; i < ROLLS; i++)
        add_roll(queue, (TorchRoll){ROLL_STEADY, 2 * M_PI * (double)i / ROLLS});
    return add_roll(queue, (TorchRoll){ROLL_FREE, 0});
}

bool stances_find(StanceQueue *queue, MotionPlanner *planner, const SeamPass *pass) {
    *queue = (StanceQueue){.planner = planner, .pass = pass};
    IkFit closest = add_rolls(queue);
    if (queue->stances.size && !queue->stances.failed)
        return true;
    planner_fail(planner, queue->stances.failed ? MOTION_GAVE_UP : MOTION_OUT_OF_REACH,
                 closest.joints);
    planner->failure.distance = pass->start;
    return false;
}

void stances_release(StanceQueue *queue) {
    buffer_free(&queue->stances);
}

typedef struct {
    size_t count;
    double joints[MOST_STATIONS + 1][CHAIN_MAX_JOINTS];
} Stations;

static bool can_wind(const IkProblem *problem, size_t j) {
    return problem->arm->chain.joints[j].periodic &&
           problem->bounds[j].upper - problem->bounds[j].lower > 2 * M_PI;
}

/* Joints that can make a whole turn are followed past their limits, and wound back later. */
static bool visit_stations(const StanceQueue *queue, const Stance *stance, Stations *stations) {
    IkProblem problem = stance_problem(queue->planner, stance->roll.rule);
    for (size_t j = 0; j < queue->planner->joint_count; j++)
        if (can_wind(&problem, j))
            problem.bounds[j] = (Range){-INFINITY, INFINITY};
    double steps =
        clamp(ceil(seam_pass_length(queue->pass) / station_gap),
              queue->pass->seam->points ? LEAST_STATIONS : CIRCLE_STATIONS, MOST_STATIONS);
    memcpy(stations->joints[0], stance->joints, sizeof stance->joints);
    for (stations->count = 1; stations->count <= (size_t)steps; stations->count++) {
        double *joints = stations->joints[stations->count];
        memcpy(joints, stations->joints[stations->count - 1], sizeof stance->joints);
        IkTarget target = station(queue->pass, stance->roll, (double)stations->count / steps);
        if (!trace_settle(&problem, &target, joints))
            return false;
    }
    return true;
}

/* Winds one joint by the whole turns that suit it best, and returns the cost of its limits. */
static double fit_joint(const IkProblem *problem, size_t j, double here, Stance *stance,
                        const Stations *stations) {
    Range used = {INFINITY, -INFINITY}, bounds = problem->bounds[j];
    for (size_t i = 0; i < stations->count; i++)
        used = (Range){fmin(used.lower, stations->joints[i][j]),
                       fmax(used.upper, stations->joints[i][j])};
    double start = stance->joints[j], best = INFINITY, best_cost = 0;
    for (int turns = -can_wind(problem, j); turns <= can_wind(problem, j); turns++) {
        double shift = 2 * M_PI * turns;
        double room = fmin(used.lower + shift - bounds.lower, bounds.upper - used.upper - shift);
        double cost = room < 0 ? dead_end_cost : 2 * fmax(1 - room / limit_margin, 0);
        bool starts_inside = start + shift >= bounds.lower && start + shift <= bounds.upper;
        if (starts_inside && cost + fabs(start + shift - here) < best) {
            best = cost + fabs(start + shift - here);
            best_cost = cost;
            stance->joints[j] = start + shift;
        }
    }
    return best_cost;
}

static bool any_collides(const CollisionChecker *checker, const Stations *stations) {
    for (size_t first = 0; checker && first < stations->count; first += FLOAT_LANES) {
        const double *joints[FLOAT_LANES];
        size_t count = 0;
        for (; count < FLOAT_LANES && first + count < stations->count; count++)
            joints[count] = stations->joints[first + count];
        if (collision_each(checker, joints, count, NULL))
            return true;
    }
    return false;
}

static void survey(const StanceQueue *queue, Stance *stance) {
    const MotionPlanner *planner = queue->planner;
    size_t n = planner->joint_count;
    Stations stations;
    double here[CHAIN_MAX_JOINTS], squares = 0;
    planner_position(planner, here);
    /* Of those that cannot finish, the one that gets furthest explains the failure best. */
    double cost = visit_stations(queue, stance, &stations)
                      ? 0
                      : dead_end_cost * (1 + 1 / (double)stations.count);
    for (size_t j = 0; j < n; j++)
        cost += fit_joint(&planner->setup.problem, j, here[j], stance, &stations);
    for (size_t i = 1; i < stations.count; i++)
        squares += square(joint_distance(stations.joints[i - 1], stations.joints[i], n));
    stance->cost = cost + joint_distance(here, stance->joints, n) +
                   sqrt(squares * (double)(stations.count - 1)) +
                   (any_collides(planner->sweeper.checker, &stations) ? collision_cost : 0) +
                   (stance->roll.rule == ROLL_FREE ? free_roll_cost : 0);
    stance->surveyed = true;
}

/* NULL if there is none. */
static Stance *cheapest(const StanceQueue *queue) {
    Stance *stances = (Stance *)queue->stances.data, *best = NULL;
    for (size_t i = 0; i < queue->stances.size / sizeof *stances; i++)
        best = !best || stances[i].cost < best->cost ? &stances[i] : best;
    return best;
}

bool stances_take(StanceQueue *queue, Stance *stance) {
    for (;;) {
        Stance *best = cheapest(queue);
        if (!queue->widened && (!best || best->cost > good_cost)) {
            queue->widened = true;
            add_rolls(queue);
        } else if (!best) {
            return false;
        } else if (!best->surveyed) {
            survey(queue, best);
        } else {
            *stance = *best;
            queue->stances.size -= sizeof *best;
            memmove(best, queue->stances.data + queue->stances.size, sizeof *best);
            return true;
        }
    }
}
