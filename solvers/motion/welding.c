#include "solvers/motion/welding.h"

#include "base/budget.h"
#include "solvers/motion/blend.h"
#include "solvers/motion/moves.h"
#include "solvers/motion/route.h"
#include "solvers/motion/stance.h"
#include "solvers/motion/trace.h"
#include "solvers/scalar.h"

enum {
    MOST_STANCES = 24, /* that are tried in full for one pass */
    MOST_TRANSFERS = 3,
    LEAD_TRIES = 4
};

static const double retractions[] = {0.05, 0.015, 0}; /* m: the first that there is room for */
static const double approach_speed = 0.1;             /* m/s */
static const double first_lead_time = 0.05;           /* s, at the welding speed */
static const double sharpest_corner = 100 * M_PI / 180, gentle_corner = 0.1;

/* How one seam has been welded. A stance is known once it is `surveyed`. */
typedef struct {
    Stance last;        /* at the end of the latest pass */
    Stance openings[2]; /* at the start of the latest layer in each direction */
} SeamHistory;

typedef struct {
    MotionPlanner *planner;
    const WeldProgram *program;
    SeamPass pass;
    SeamHistory *history;
    const Sweeper *transfer_sweeper;
    size_t transfers_left; /* failed ones, since each takes long */
} Welder;

/* Moves the torch along its wire; backward, below zero. */
static bool move_along_wire(MotionPlanner *planner, const IkProblem *problem, const Frame *from,
                            double distance) {
    Frame to = *from;
    frame_shift(&to, (Vector3){0, 0, distance});
    ToolPath line = tool_path_line(from, &to);
    ToolTrace trace = {.pose = tool_path_pose,
                       .path = &line,
                       .to = line.length,
                       .problem = problem,
                       .oriented = true,
                       .pace = approach_speed};
    size_t first = planner->spline.count;
    return distance == 0 || (trace_tool(planner, &trace) && planner_prove_spans(planner, first));
}

/* Starts `own` as a new motion, drawn back from the pose, and brings it there. */
static bool approach(const Welder *welder, MotionPlanner *own, const IkProblem *problem,
                     const Stance *stance, const Frame *pose) {
    for (size_t i = 0; i < COUNT_OF(retractions); i++) {
        IkTarget back = {*pose, true};
        frame_shift(&back.pose, (Vector3){0, 0, -retractions[i]});
        double joints[CHAIN_MAX_JOINTS];
        memcpy(joints, stance->joints, sizeof joints);
        bool reached = trace_settle(problem, &back, joints);
        planner_release(own);
        bool is_free = planner_start(own, &welder->planner->setup, joints, welder->planner->task);
        own->move = welder->planner->move;
        if (reached && is_free && move_along_wire(own, problem, &back.pose, retractions[i]))
            return true;
        if (!reached)
            planner_fail(own, MOTION_OUT_OF_REACH, joints);
    }
    if (own->failure.cause == MOTION_START_COLLIDES)
        own->failure.cause = MOTION_PATH_COLLIDES;
    own->failure.distance = welder->pass.start;
    return false;
}

static bool retract(MotionPlanner *own, const IkProblem *problem, const Frame *pose) {
    MotionMark mark = planner_mark(own);
    for (size_t i = 0;
         i < COUNT_OF(retractions) && !move_along_wire(own, problem, pose, -retractions[i]); i++)
        planner_rewind(own, mark);
    return !task_cancelled(own->task) ||
           planner_fail(own, MOTION_GAVE_UP, planner_waypoint(own, 0));
}

static bool trace_part(const Welder *welder, MotionPlanner *own, const IkProblem *problem,
                       const SeamPart *part, Range along, PaceRule rule) {
    return trace_tool(own, &(ToolTrace){.pose = seam_part_pose,
                                        .path = part,
                                        .from = along.lower,
                                        .to = along.upper,
                                        .problem = problem,
                                        .oriented = true,
                                        .continues = along.lower >= welder->pass.start,
                                        .pace = welder->program->speed,
                                        .rule = rule});
}

/* Plans all of the pass but the transfer to it, as a motion of its own. */
static bool plan_pass(const Welder *welder, MotionPlanner *own, const Stance *stance, double lead) {
    const SeamPass *pass = &welder->pass;
    IkProblem problem = stance_problem(welder->planner, stance->roll.rule);
    SeamPart part = seam_part(pass, stance->roll, 0, pass->start);
    Frame pose = seam_part_pose(&part, part.from - lead);
    if (!approach(welder, own, &problem, stance, &pose))
        return false;
    size_t first = own->spline.count;
    if (!trace_part(welder, own, &problem, &part, (Range){part.from - lead, part.from},
                    PACE_CEILING))
        return false;
    for (size_t i = 0; i < seam_part_count(pass); i++) {
        if (i)
            part = seam_part(pass, stance->roll, i, part.to);
        if (!trace_part(welder, own, &problem, &part, (Range){part.from, part.to}, PACE_WELD))
            return false;
    }
    pose = seam_part_pose(&part, part.to + lead);
    return trace_part(welder, own, &problem, &part, (Range){part.to, part.to + lead},
                      PACE_CEILING) &&
           planner_prove_spans(own, first) && planner_time_spans(own, first) &&
           retract(own, &problem, &pose);
}

/* The lead-in and run-out are kept short, since a seam often ends at a wall. */
static bool plan_pass_with_lead(const Welder *welder, MotionPlanner *own, const Stance *stance) {
    double speed = welder->program->speed, lead = speed * (first_lead_time + welder->program->dt);
    for (int tries = 1; !plan_pass(welder, own, stance, lead); tries++) {
        const MotionFailure *failure = &own->failure;
        if (tries == LEAD_TRIES || failure->cause != MOTION_TOO_FAST || !failure->shortfall.run_up)
            return false;
        lead *= 1.3 * fmin(square(speed / failure->shortfall.pace), 1e3);
    }
    return true;
}

/* Over a build, the torch goes straight from one retraction to the next where it can. */
static bool find_transfer(Welder *welder, const double *goal) {
    MotionPlanner *planner = welder->planner;
    MotionMark mark = planner_mark(planner);
    MotionMove line = {.kind = MOVE_LINE, .joints = goal, .speed = INFINITY};
    if (planner->move > 0 && welder->program->layers > 1 && move_along(planner, &line))
        return true;
    planner_rewind(planner, mark);
    if (route_find(planner, &goal, 1, 1.0 / MOST_TRANSFERS))
        return blend_waypoints(planner, mark.waypoints - 1, INFINITY);
    welder->transfers_left--;
    return false;
}

static bool transfer(Welder *welder, const double *goal) {
    MotionPlanner *planner = welder->planner;
    Sweeper usual = planner->sweeper;
    planner->sweeper = *welder->transfer_sweeper;
    size_t last = planner->waypoint_count - 1;
    bool found = planner_check_posture(planner, planner_waypoint(planner, last),
                                       last ? MOTION_PATH_COLLIDES : MOTION_START_COLLIDES) &&
                 planner_check_posture(planner, goal, MOTION_PATH_COLLIDES) &&
                 find_transfer(welder, goal);
    planner->sweeper = usual;
    return found;
}

static void remember(Welder *welder, const MotionPlanner *own, Stance stance) {
    memcpy(stance.joints, planner_waypoint(own, 0), own->joint_count * sizeof *stance.joints);
    if (welder->pass.first == 0)
        welder->history->openings[welder->pass.reversed] = stance;
    planner_position(own, stance.joints);
    welder->history->last = stance;
}

static bool weld_in_stance(Welder *welder, const Stance *stance) {
    MotionPlanner *planner = welder->planner, own = {0};
    MotionMark mark = planner_mark(planner);
    bool planned = plan_pass_with_lead(welder, &own, stance);
    if (!planned) {
        planner->failure = own.failure;
        planner->failure.move = planner->move;
    }
    planned =
        planned && transfer(welder, planner_waypoint(&own, 0)) && planner_append(planner, &own);
    if (planned)
        remember(welder, &own, *stance);
    else
        planner_rewind(planner, mark);
    planner_release(&own);
    return planned;
}

static bool is_final(MotionCause cause) {
    return cause == MOTION_GAVE_UP || cause == MOTION_TOO_LONG;
}

/* A stance that failed only on speed reached the whole seam, so it is more worth reporting than one
 * that met a joint limit. */
static bool explains_more(MotionCause cause, MotionCause earlier) {
    return is_final(cause) || (cause == MOTION_TOO_FAST && earlier == MOTION_JOINT_LIMIT);
}

/* A layer starts as the one two below it did, so that a redundant arm does not drift. The failure
 * that is reported is that of the most promising stance. */
static bool weld_pass(Welder *welder) {
    MotionPlanner *planner = welder->planner;
    welder->transfers_left = MOST_TRANSFERS;
    const Stance *known = &welder->history->openings[welder->pass.reversed];
    if (welder->pass.first > 0 || !known->surveyed)
        known = &welder->history->last;
    if (known->surveyed && weld_in_stance(welder, known))
        return true;
    StanceQueue queue;
    Stance stance;
    MotionFailure first = {.cause = MOTION_OK};
    bool found = stances_find(&queue, planner, &welder->pass), planned = false;
    for (size_t tried = 0; found && !planned && tried < MOST_STANCES && welder->transfers_left &&
                           !is_final(first.cause) && stances_take(&queue, &stance);
         tried++) {
        planned = weld_in_stance(welder, &stance);
        if (!planned && (!tried || explains_more(planner->failure.cause, first.cause)))
            first = planner->failure;
    }
    stances_release(&queue);
    if (found && !planned)
        planner->failure = first;
    return planned;
}

/* Where the limits do not let the torch round a corner at speed, the pass ends there instead. */
static bool weld_layer(Welder *welder) {
    SeamPass *pass = &welder->pass;
    const MotionFailure *failure = &welder->planner->failure;
    double sharpest = sharpest_corner;
    do {
        double turn = seam_end_pass(pass, sharpest);
        if (weld_pass(welder)) {
            pass->start += seam_pass_length(pass);
            pass->first = pass->last;
        } else if (failure->cause == MOTION_TOO_FAST && failure->shortfall.acceleration &&
                   turn > gentle_corner) {
            sharpest = 0.7 * turn;
        } else {
            return false;
        }
    } while (pass->first + 1 < pass->seam->point_count);
    return true;
}

static bool weld_layers(MotionPlanner *planner, const WeldProgram *program,
                        SeamHistory *histories) {
    Workpiece *workpiece = planner->workpiece;
    Sweeper sweeper;
    sweeper_init(&sweeper, workpiece ? &workpiece->in_transfer : NULL, planner->task);
    size_t moves = program->layers * program->seam_count;
    bool planned = true;
    for (size_t move = 0; planned && move < moves; move++) {
        size_t seam = move % program->seam_count, layer = move / program->seam_count;
        Welder welder = {.planner = planner,
                         .program = program,
                         .pass = {&program->seams[seam], (double)layer * program->layer_height,
                                  .reversed = layer % 2},
                         .history = &histories[seam],
                         .transfer_sweeper = &sweeper};
        planner->move = move;
        if (workpiece)
            workpiece_set_move(workpiece, move);
        planned = task_report(planner->task, (double)move / (double)moves)
                      ? weld_layer(&welder)
                      : planner_fail(planner, MOTION_GAVE_UP, planner_waypoint(planner, 0));
    }
    return planned;
}

/* From here on, all that the planner checks includes the beads. */
static bool add_workpiece(MotionPlanner *planner, const WeldProgram *program) {
    IkProblem *problem = &planner->setup.problem;
    planner->workpiece = workpiece_create(problem->checker, problem->tip.origin, program);
    if (!planner->workpiece)
        return false;
    problem->checker = &planner->workpiece->in_weld;
    sweeper_init(&planner->sweeper, problem->checker, planner->task);
    return true;
}

bool welding_plan(MotionPlanner *planner, const WeldProgram *program) {
    SeamHistory *histories = budget_calloc(program->seam_count, sizeof *histories);
    bool ready = histories && (!planner->sweeper.checker || add_workpiece(planner, program));
    bool planned = ready ? weld_layers(planner, program, histories)
                         : planner_fail(planner, MOTION_GAVE_UP, planner_waypoint(planner, 0));
    budget_free(histories);
    return planned;
}
