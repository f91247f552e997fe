/* Each target gets a list of starts, the nearest to its reference first: the closed form's
 * candidates, or else seeds. They are tried in turn until none that is left could beat the best
 * free answer. A target that none reaches goes to the plain search. Where the nearest solution
 * collides, starts ever further from it look for a way round. As in the search, each round is one
 * list of descents for all targets. */
#include "solvers/ik/nearest.h"

#include "solvers/dispatch.h"
#include "solvers/geometry/vector2.h"
#include "solvers/ik/closed_form.h"
#include "solvers/random.h"

#include <string.h>

enum {
    BLIND_STARTS = 6,
    /* An arm with a closed form has no homely seeds. */
    MAX_STARTS = 2 + CLOSED_FORM_MAX_CANDIDATES + SEEDS_PER_CELL + BLIND_STARTS,
    MAX_GOALS = 64,
    START_VALUES = MAX_GOALS * MAX_STARTS * 7, /* arms with more joints go fewer at a time */
    ESCAPE_WIDTH = 8,
    NEARBY_ESCAPES = 4, /* rounds that start round the posture that collides */
    ESCAPE_ROUNDS = 16
};

/* In radians: how much nearer than its seed an answer may turn out, and a distance within which
 * there is no other branch to look for. */
static const double seed_doubt = 0.5, own_branch = 0.3;

static const Effort polish = {.damping = 0.5, .gain = 0.5, .patience = 2, .steps = 20};
static const Effort plain = {.damping = 0.03, .gain = 0.8, .patience = 3, .steps = 40};
static const Effort drawn = {.damping = 0.1, .gain = 0.8, .patience = 2, .steps = 40, .pulls = 5};
static const Effort careful = {.damping = 0.5, .gain = 0.95, .patience = 5, .steps = 100};
static const Effort careful_drawn = {
    .damping = 0.5, .gain = 0.95, .patience = 5, .steps = 100, .pulls = 8};

typedef struct {
    double least; /* the distance that its answer will have, at best */
    const Effort *effort;
    const double *joints;
} Start;

typedef struct {
    const IkQuery *query;
    const double *reference;
    Frame view;
    IkFit *fit;
    double distance; /* of the fit, once it is solved or collides */
    double blocked[CHAIN_MAX_JOINTS], blocked_distance; /* the nearest solution that collides */
    bool is_redundant;
    bool is_complete; /* its starts lead to every solution */
    double *spare;    /* where its next start's joints go */
    size_t start_count, tried;
    Start starts[MAX_STARTS];
} Goal;

static double distance_between(const IkProblem *problem, const double *a, const double *b) {
    double sum = 0;
    for (size_t j = 0; j < problem->arm->chain.joint_count; j++)
        sum += square(a[j] - b[j]);
    return sqrt(sum);
}

/* From the reference, at the nearest turns within the bounds; infinite if it is outside them by
 * more than `slack`. */
static double start_distance(const IkProblem *problem, const double *reference,
                             const double *joints, double slack) {
    double sum = 0;
    for (size_t j = 0; j < problem->arm->chain.joint_count; j++) {
        Range bounds = {problem->bounds[j].lower - slack, problem->bounds[j].upper + slack};
        double value = joints[j];
        if (problem->arm->chain.joints[j].periodic) {
            double aim = clamp(reference[j], bounds.lower, bounds.upper);
            value += 2 * M_PI * rint((aim - value) * (M_1_PI / 2));
            value += 2 * M_PI * ((value < bounds.lower) - (value > bounds.upper));
        }
        bool outside = (value < bounds.lower) | (value > bounds.upper);
        sum += outside ? INFINITY : square(value - reference[j]);
    }
    return sqrt(sum);
}

/* Takes the joints at `goal->spare`. */
static void add_start(const IkProblem *problem, Goal *goal, double least, const Effort *effort) {
    if (isinf(least))
        return;
    size_t place = goal->start_count++;
    for (; place && goal->starts[place - 1].least > least; place--)
        goal->starts[place] = goal->starts[place - 1];
    goal->starts[place] = (Start){least, effort, goal->spare};
    goal->spare += problem->arm->chain.joint_count;
}

static void add_candidates(const IkProblem *problem, Goal *goal) {
    Candidates candidates;
    closed_form_solve(problem, &goal->query->target.pose, &candidates);
    goal->is_complete = !candidates.singular;
    for (size_t i = 0; i < candidates.count; i++) {
        memcpy(goal->spare, candidates.joints[i], sizeof candidates.joints[i]);
        add_start(problem, goal, start_distance(problem, goal->reference, goal->spare, 1e-3),
                  &polish);
    }
}

/* The reference, spun about the first axis to face the target. */
static void add_facing(const IkProblem *problem, Goal *goal) {
    const Chain *chain = &problem->arm->chain;
    const Axis *first = &chain->axes[0];
    if (first->prismatic || first->rate == 0)
        return;
    Frame tip = chain_forward(chain, goal->reference, NULL);
    Vector3 from = frame_between(&chain->base, &tip).origin;
    Vector3 to = frame_between(&chain->base, &goal->query->target.pose).origin;
    memcpy(goal->spare, goal->reference, chain->joint_count * sizeof(double));
    goal->spare[first->joint] +=
        vector2_angle(vector2_into((Vector2){to.x, to.y}, (Vector2){from.x, from.y})) / first->rate;
    add_start(problem, goal, own_branch, goal->is_redundant ? &careful_drawn : &careful);
}

static void add_seeds(const IkProblem *problem, Goal *goal, const Frame *wrist, bool is_guided) {
    const SeedTable *table = problem->arm->seeds;
    SeedKey key = seeds_locate(table, wrist);
    for (size_t i = 0; i < HOMELY_SEEDS + (is_guided ? 0 : SEEDS_PER_CELL); i++) {
        if (i < HOMELY_SEEDS
                ? !seeds_get_homely(table, &key, i, goal->spare)
                : !seeds_get(table, &key, i - HOMELY_SEEDS, problem->bounds, goal->spare))
            continue;
        double distance = start_distance(problem, goal->reference, goal->spare, 0.5);
        add_start(problem, goal, is_guided ? distance - seed_doubt : fmax(distance / 2, own_branch),
                  goal->is_redundant ? &drawn : &plain);
    }
}

static void add_guesses(const IkProblem *problem, Goal *goal, const Frame *wrist) {
    const IkQuery *query = goal->query;
    bool is_seeded = problem->arm->seeds && query->target.oriented;
    /* Seeds are nearest to home over a redundant arm's whole freedom, and so need little help. */
    bool is_guided = is_seeded && goal->is_redundant && !problem->free_tool_axis;
    if (query->start || !is_guided) {
        memcpy(goal->spare, goal->reference, problem->arm->chain.joint_count * sizeof(double));
        add_start(problem, goal, -1, goal->is_redundant ? &careful_drawn : &careful);
        add_facing(problem, goal);
    }
    if (is_seeded)
        add_seeds(problem, goal, wrist, is_guided);
    for (size_t i = 0; !is_guided && i < BLIND_STARTS; i++) {
        search_random_start(problem, query->index, i, goal->spare);
        add_start(problem, goal, goal->is_redundant ? 2 : own_branch,
                  goal->is_redundant ? &drawn : &plain);
    }
}

static void open_goal(const IkProblem *problem, Goal *goal) {
    const IkTarget *target = &goal->query->target;
    size_t task_size = ik_task_size(problem, target->oriented);
    goal->reference = ik_reference(problem, goal->query->start);
    goal->view = ik_view(problem, target);
    goal->is_redundant = problem->arm->chain.joint_count > task_size;
    goal->is_complete = false;
    goal->distance = goal->blocked_distance = INFINITY;
    goal->start_count = goal->tried = 0;
    goal->fit->solved = goal->fit->collides = false;
    if (problem->arm->closed_form && task_size == POSE_AXES)
        add_candidates(problem, goal);
    if (goal->is_complete)
        return;
    Frame wrist = ik_wrist(problem, &goal->view);
    if (!ik_beyond_reach(problem, target, &wrist))
        add_guesses(problem, goal, &wrist);
}

/* A free answer beats one that collides, and of two alike the nearer wins. */
static void offer(const IkProblem *problem, Goal *goal, const IkFit *fit, double distance) {
    if (fit->collides && distance < goal->blocked_distance) {
        memcpy(goal->blocked, fit->joints, problem->arm->chain.joint_count * sizeof(double));
        goal->blocked_distance = distance;
    }
    IkFit *best = goal->fit;
    int rank = 2 * fit->solved + fit->collides, best_rank = 2 * best->solved + best->collides;
    if (rank > best_rank || (rank && rank == best_rank && distance < goal->distance)) {
        memcpy(best, fit,
               offsetof(IkFit, joints) + problem->arm->chain.joint_count * sizeof(double));
        goal->distance = distance;
    }
}

/* Runs descents whose starts are set, and offers each one's fit to its goal. */
static void run_round(const IkProblem *problem, Goal *const *goals, Descent *descents,
                      size_t count) {
    descents_run(problem, descents, count);
    IkFit *promising[MAX_GOALS];
    double distances[MAX_GOALS];
    size_t promising_count = 0;
    for (size_t i = 0; i < count; i++) {
        IkFit *fit = &descents[i].fit;
        ik_nearest_turns(problem, goals[i]->reference, fit->joints);
        distances[i] = distance_between(problem, fit->joints, goals[i]->reference);
        if (!goals[i]->fit->solved || distances[i] < goals[i]->distance)
            promising[promising_count++] = fit;
    }
    ik_check_fits(problem, promising, promising_count);
    for (size_t i = 0; i < count; i++)
        offer(problem, goals[i], &descents[i].fit, distances[i]);
}

static void aim(Descent *descent, const Goal *goal, const Effort *effort) {
    descent_aim(descent, &goal->view, &goal->query->target, effort);
    descent->reference = goal->reference;
}

/* With the tip's whole pose given, no other joints take the hand out of an obstacle. */
static bool is_hopeless(const IkProblem *problem, const Goal *goal) {
    return goal->fit->collides && goal->fit->collision.tip_alone &&
           ik_task_size(problem, goal->query->target.oriented) == POSE_AXES;
}

static bool wants_next_start(const IkProblem *problem, const Goal *goal) {
    return goal->tried < goal->start_count && !is_hopeless(problem, goal) &&
           (!goal->fit->solved || goal->starts[goal->tried].least < goal->distance);
}

static void try_starts(const IkProblem *problem, Goal *goals, size_t count) {
    Descent descents[MAX_GOALS];
    Goal *open[MAX_GOALS];
    for (size_t i = 0; i < count; i++)
        open[i] = &goals[i];
    while (count) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            Goal *goal = open[i];
            if (!wants_next_start(problem, goal))
                continue;
            const Start *start = &goal->starts[goal->tried++];
            memcpy(descents[left].fit.joints, start->joints,
                   problem->arm->chain.joint_count * sizeof(double));
            aim(&descents[left], goal, start->effort);
            open[left++] = goal;
        }
        count = left;
        if (count)
            run_round(problem, open, descents, count);
    }
}

/* Leaves the closest pose for a target that nothing reaches. */
static void search_unreached(const IkProblem *problem, Goal *goals, size_t count, size_t attempts) {
    IkQuery queries[MAX_GOALS];
    IkFit fits[MAX_GOALS], *kept[MAX_GOALS];
    Goal *open[MAX_GOALS];
    size_t left = 0;
    for (Goal *goal = goals; goal < goals + count; goal++) {
        if (!goal->fit->solved && !goal->fit->collides) {
            queries[left] = *goal->query;
            open[left++] = goal;
        }
    }
    if (!left)
        return;
    search_any(problem, queries, left, attempts, fits);
    for (size_t i = 0; i < left; i++) {
        kept[i] = &fits[i];
        ik_nearest_turns(problem, open[i]->reference, fits[i].joints);
    }
    ik_check_fits(problem, kept, left);
    for (size_t i = 0; i < left; i++) {
        *open[i]->fit = fits[i];
        if (fits[i].solved || fits[i].collides)
            open[i]->distance = distance_between(problem, fits[i].joints, open[i]->reference);
        offer(problem, open[i], &fits[i], open[i]->distance);
    }
}

static double escape_width(size_t round) {
    return 0.15 * (double)(1U << round);
}

static void escape_start(const IkProblem *problem, const Goal *goal, size_t round, size_t lane,
                         double *joints) {
    const Chain *chain = &problem->arm->chain;
    size_t attempt = SEARCH_ATTEMPTS + round * ESCAPE_WIDTH + lane;
    if (!goal->is_redundant || round >= NEARBY_ESCAPES) {
        search_random_start(problem, goal->query->index, 2 * attempt, joints);
        return;
    }
    Random random = random_stream(problem->seed, (uint64_t)goal->query->index << 16 | attempt);
    double width = escape_width(round);
    for (size_t j = 0; j < chain->joint_count; j++)
        joints[j] =
            goal->blocked[j] + random_between(&random, -width, width) * ik_joint_unit(problem, j);
}

static void escape(const IkProblem *problem, Goal *goal, size_t attempts) {
    Descent descents[ESCAPE_WIDTH];
    Goal *goals[ESCAPE_WIDTH];
    for (size_t round = 0; round < ESCAPE_ROUNDS && round * ESCAPE_WIDTH < attempts; round++) {
        bool may_be_nearer = goal->is_redundant && round < NEARBY_ESCAPES &&
                             goal->blocked_distance + escape_width(round) < goal->distance;
        if (!(goal->fit->collides || may_be_nearer) || goal->is_complete ||
            is_hopeless(problem, goal))
            return;
        for (size_t lane = 0; lane < ESCAPE_WIDTH; lane++) {
            goals[lane] = goal;
            escape_start(problem, goal, round, lane, descents[lane].fit.joints);
            aim(&descents[lane], goal, &plain);
        }
        run_round(problem, goals, descents, ESCAPE_WIDTH);
    }
}

VECTORISED void nearest_run(const IkProblem *problem, const IkQuery *queries, size_t count,
                            size_t attempts, IkFit *fits) {
    Goal goals[MAX_GOALS];
    double values[START_VALUES];
    size_t stride = MAX_STARTS * problem->arm->chain.joint_count;
    size_t most = START_VALUES / stride < MAX_GOALS ? START_VALUES / stride : MAX_GOALS;
    size_t chunks = (count + most - 1) / most;
    for (size_t first = 0; first < count; chunks--) {
        size_t size = (count - first + chunks - 1) / chunks;
        for (size_t i = 0; i < size; i++) {
            goals[i].query = &queries[first + i];
            goals[i].fit = &fits[first + i];
            goals[i].spare = &values[i * stride];
            open_goal(problem, &goals[i]);
        }
        try_starts(problem, goals, size);
        search_unreached(problem, goals, size, attempts);
        for (size_t i = 0; i < size; i++)
            escape(problem, &goals[i], attempts);
        first += size;
    }
}
