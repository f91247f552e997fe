#include "solvers/navigation/steering.h"

#include "solvers/drive/limits.h"
#include "solvers/drive/unicycle.h"
#include "solvers/navigation/braking.h"
#include "solvers/nmpc/solver.h"

enum {
    N = STEERING_HORIZON,
    SOLVER_BYTES = 640 * (N + 2),
    TRIAL_STEPS = 2, /* from each guess */
    FINAL_STEPS = 3  /* from the best of them */
};

/* Costs are in units of a squared metre from the reference. The clearance is a wish, which gives
 * way in a narrow place. The safe gap is all but a constraint, and is wider than the margin of the
 * braking check, which would otherwise keep stopping the plan. */
static const double clearance_cost = 0.25, safety_weight = 400, walker_weight = 80;
static const double safe_gap = 0.05; /* m */
static const double barred_gap = 0.03, barred_weight = 15000;
static const double frontier_room = 0.025; /* m beyond the braking check's margin */
static const double berth_pull = 20;
static const double safe_gap_time = 0.025; /* s of travel that are added to it */
static const double walker_room = 0.4;     /* m beyond the clearance, */
static const double walker_drift = 0.25;   /* and m/s by which that grows over the horizon */

/* The pursuit aims this many of the robot's radii and seconds of its travel ahead. It slows from
 * the first heading error on, and at the second turns on the spot. */
static const double aim_radii = 1.3, aim_time = 0.22;
static const double slowing_error = 0.4, pivot_error = 1.1; /* rad */
static const double turning_time = 0.25;                    /* s in which it would mend an error */
static const double least_backing = 0.06;                   /* m that are worth backing up */
static const double reference_lead = 0.5;                   /* of the distance to its aim */

typedef struct {
    const LocalView *view;
    const SteeringTask *task;
    NmpcProblem problem;
    PlanarPose reference[N + 1];
    double safe_gaps[N + 1];
    const PlanarPose *on_path[N + 1]; /* nearest to each reference, if the task has a path */
    double offset; /* m from the turning centre, which is steered, to the origin */
    size_t disc_count;
    const MovingDisc *discs[SURROUNDINGS_MAX_DISCS]; /* those that come near */
    bool reverses;
    Footprint circle; /* that the robot sweeps as it turns on the spot */
} Steering;

double steering_look_ahead(const NmpcLimits *limits, const Footprint *footprint) {
    NmpcLimits real = braking_limits(limits);
    double speed = fmax(real.v_max, 1e-3);
    return clamp(fmax(1.5 * speed / limits_decel(&real), 3 * footprint->radius / speed), 2, 6);
}

/* Adds weight lack^2 if that is above 0; `slope` is the lack's, by x, y and theta. */
static void add_lack(PoseCost *cost, double lack, const double slope[3], double weight) {
    if (lack <= 0)
        return;
    cost->value += weight * square(lack);
    for (int i = 0; i < 3; i++) {
        cost->slope[i] += 2 * weight * lack * slope[i];
        for (int j = i; j < 3; j++)
            cost->curvature[i][j] += 2 * weight * slope[i] * slope[j];
    }
}

/* For a point of the robot's frame that is nearer than wanted. */
static void repel(const Steering *steering, PoseCost *cost, const NearestPoint *near,
                  Vector2 heading, double wanted, double weight) {
    if (near->outline.gap >= wanted)
        return;
    Vector2 towards = vector2_turned(near->outline.normal, heading);
    Vector2 lever = {near->point.x + steering->offset, near->point.y};
    add_lack(cost, wanted - near->outline.gap,
             (double[]){towards.x, towards.y, vector2_cross(lever, near->outline.normal)}, weight);
}

static void keep_near_path(const Steering *steering, PoseCost *cost, size_t node, Vector2 place) {
    const PlanarPose *nearest = steering->on_path[node];
    double allowed = usable_deviation(steering->task->path);
    Vector2 offset = vector2_subtract(place, pose_place(*nearest));
    if (vector2_squared(offset) < square(allowed))
        return;
    Vector2 way = direction_of(nearest->theta);
    offset = vector2_step(offset, -clamp(vector2_dot(offset, way), -allowed - 1, allowed + 1), way);
    Vector2 away = vector2_unit(offset, way);
    add_lack(cost, vector2_length(offset) - allowed, (double[]){away.x, away.y, 0},
             4 * safety_weight);
}

/* Keeps the turning circle in seen space, so that the robot can always turn to look. */
static void shun_unseen(const Steering *steering, PoseCost *cost, Vector2 place, Vector2 heading) {
    const LocalView *view = steering->view;
    double wanted = view_frontier_margin(view) + frontier_room;
    NearestPoint nearest[QUADRANTS];
    const Footprint *outline =
        steering->task->squeezes ? &view->surroundings->footprint : &steering->circle;
    if (cloud_nearest(&view->blind_spots, outline, place, heading, wanted, nearest) >= wanted)
        return;
    for (int i = 0; i < QUADRANTS; i++)
        repel(steering, cost, &nearest[i], heading, wanted, safety_weight);
    /* A wall on the other side would keep it from turning just as well. */
    cloud_nearest(&view->thinned, outline, place, heading, wanted, nearest);
    for (int i = 0; i < QUADRANTS; i++)
        repel(steering, cost, &nearest[i], heading, wanted, safety_weight);
}

static void obstacle_cost(void *context, size_t node, Vector2 place, Vector2 heading,
                          PoseCost *cost) {
    const Steering *steering = context;
    const LocalView *view = steering->view;
    const Footprint *footprint = &view->surroundings->footprint;
    double safe = steering->safe_gaps[node];
    double wished = fmax(1.2 * view->surroundings->clearance, safe);
    if (steering->task->tightest > 0) {
        wished = fmin(wished, steering->task->tightest);
        safe = fmin(safe, wished);
    }
    /* However wide the clearance, giving it up costs the same, and so never bars a narrow door. */
    double wish_weight = clearance_cost / square(fmax(wished, DEFAULT_CLEARANCE));
    place = vector2_step(vector2_add(place, pose_place(steering->problem.state)), steering->offset,
                         heading);
    *cost = (PoseCost){0};
    if (steering->task->path)
        keep_near_path(steering, cost, node, place);
    NearestPoint nearest[QUADRANTS];
    if (cloud_nearest(&view->thinned, footprint, place, heading, wished, nearest) < wished)
        for (int i = 0; i < QUADRANTS; i++) {
            repel(steering, cost, &nearest[i], heading, wished, wish_weight);
            repel(steering, cost, &nearest[i], heading, safe, safety_weight);
            repel(steering, cost, &nearest[i], heading, barred_gap, barred_weight);
        }
    if (node <= N / 2 && view->memory->has_laser)
        shun_unseen(steering, cost, place, heading);
    double time = view->robot->lead + (double)node * steering->problem.config.dt;
    for (size_t i = 0; i < steering->disc_count; i++) {
        const MovingDisc *disc = steering->discs[i];
        bool stands = disc_stands(disc);
        double room = stands ? wished : wished + walker_room + walker_drift * time;
        Vector2 offset = vector2_subtract(disc_position(disc, time), place);
        if (vector2_squared(offset) > square(footprint->radius + disc->radius + room))
            continue;
        NearestPoint near = {.point = vector2_into(offset, heading)};
        near.outline = footprint_gap(footprint, near.point);
        near.outline.gap -= disc->radius;
        repel(steering, cost, &near, heading, room, stands ? wish_weight : walker_weight);
        if (stands)
            repel(steering, cost, &near, heading, safe + 0.02, safety_weight);
    }
}

/* Returns whether any of them walks. */
static bool choose_discs(Steering *steering) {
    const Surroundings *surroundings = steering->view->surroundings;
    const NmpcConfig *config = &steering->problem.config;
    double time = N * config->dt, own = time * config->limits.v_max + surroundings->clearance + 1;
    bool walks = false;
    steering->disc_count = 0;
    for (size_t i = 0; i < surroundings->disc_count; i++) {
        const MovingDisc *disc = &surroundings->discs[i];
        double apart = vector2_distance(disc->position, pose_place(steering->problem.state)) -
                       disc->radius - surroundings->footprint.radius;
        if (!disc->leads && apart < own + time * vector2_length(disc->velocity)) {
            steering->discs[steering->disc_count++] = disc;
            walks |= !disc_stands(disc);
        }
    }
    return walks;
}

static double route_end(const SteeringTask *task, double time) {
    return fmax(0, task->stop_at + task->stop_speed * time);
}

/* How far ahead along the route the robot aims. */
static double aim_distance(const Steering *steering, double v) {
    return aim_radii * steering->view->surroundings->footprint.radius + aim_time * fabs(v);
}

/* Pure pursuit of the route, moved `aside` metres to its left: a guess that starts the solver in
 * the right valley. Notes how far along the route each pose is. */
static void pursue(const Steering *steering, double aside, Control *controls, double *progress) {
    const NmpcProblem *problem = &steering->problem;
    const NmpcLimits *limits = &problem->config.limits;
    const SteeringTask *task = steering->task;
    double dt = problem->config.dt, sign = steering->reverses ? -1 : 1;
    double top = steering->reverses ? -limits->v_min : limits->v_max;
    Knot knot = knot_at(problem->state);
    knot.control = problem->previous;
    progress[0] = 0;
    for (size_t k = 0; k < N; k++) {
        Vector2 place = pose_place(knot.pose), beside = polyline_at(task->route, progress[k]);
        double ahead = aim_distance(steering, knot.control.v),
               end = route_end(task, (double)k * dt);
        Vector2 aim = polyline_at(task->route, fmin(progress[k] + ahead, end));
        Vector2 way = vector2_unit(vector2_subtract(aim, beside), knot.heading);
        aim = vector2_step(aim, aside, (Vector2){-way.y, way.x});
        Vector2 offset = vector2_into(vector2_subtract(aim, place), knot.heading);
        double room = fmax(end - progress[k] - ahead, 0) + vector2_length(offset);
        double error = room > 0.02 ? vector2_angle(vector2_scale(offset, sign)) : 0;
        double turn = fmin(fabs(error) / fmax(turning_time, 2 * dt),
                           braking_speed(fabs(error), limits->alpha_max, dt));
        double speed = task->stop_speed + braking_speed(room, 0.7 * limits->accel_max, 2 * dt);
        speed = fmin(
            speed, top * clamp((pivot_error - fabs(error)) / (pivot_error - slowing_error), 0, 1));
        controls[k] =
            nmpc_limit(limits, (Control){sign * speed, copysign(turn, error)}, &knot.control, dt);
        knot = motion_advance(&held_control, &knot, controls[k], dt);
        double most = progress[k] + 2 * dt * fabs(controls[k].v);
        progress[k + 1] =
            polyline_foot(task->route, pose_place(knot.pose), progress[k], most).along;
    }
}

/* Each reference pose lies ahead of the pure-pursuit guess, which pulls the plan forwards. */
static void lay_reference(Steering *steering, const Control *controls, const double *progress) {
    const SteeringTask *task = steering->task;
    const NmpcConfig *config = &steering->problem.config;
    Vector2 way = direction_of(steering->problem.state.theta + (steering->reverses ? M_PI : 0));
    for (size_t k = 0; k <= N; k++) {
        double v = fabs(controls[k < N ? k : N - 1].v),
               end = route_end(task, (double)k * config->dt);
        double ahead = aim_distance(steering, v),
               along = fmin(progress[k] + reference_lead * ahead, end);
        Vector2 place = polyline_at(task->route, along);
        Vector2 aim = polyline_at(task->route, fmin(progress[k] + ahead, end));
        way = vector2_unit(vector2_subtract(aim, polyline_at(task->route, progress[k])), way);
        steering->reference[k] =
            (PlanarPose){place.x, place.y, vector2_angle(way) + (steering->reverses ? M_PI : 0)};
        steering->safe_gaps[k] = safe_gap + safe_gap_time * v;
    }
}

static void match_path(Steering *steering) {
    const PathAhead *path = steering->task->path;
    const PlanarPose *nearest = path->poses;
    for (size_t k = 0; k <= N; k++) {
        PlanarPose wanted = steering->reference[k];
        while (nearest + 1 < path->poses + path->count &&
               vector2_squared(pose_offset(nearest[1], wanted)) <=
                   vector2_squared(pose_offset(*nearest, wanted)))
            nearest++;
        steering->on_path[k] = nearest;
    }
}

/* The robot may back up only into space that it knows. It backs along the route when that leads
 * behind it and there is no room to turn. */
static void choose_direction(Steering *steering) {
    const LocalView *view = steering->view;
    const Footprint *footprint = &view->surroundings->footprint;
    NmpcLimits *limits = &steering->problem.config.limits;
    PlanarPose pose = view->robot->pose;
    Vector2 place = pose_place(pose), heading = direction_of(pose.theta);
    const double sides[] = {0, footprint->low.y, footprint->high.y};
    for (size_t i = 0; i < (footprint->count ? COUNT_OF(sides) : 1); i++) {
        Vector2 behind =
            vector2_turned((Vector2){footprint->low.x - least_backing, sides[i]}, heading);
        limits->v_min = view_has_seen(view, vector2_add(place, behind)) ? limits->v_min : 0;
    }
    Vector2 aim = polyline_at(steering->task->route, 2 * footprint->radius);
    steering->reverses = false;
    if (limits->v_min < 0 && vector2_dot(vector2_subtract(aim, place), heading) < 0)
        for (int i = 1; i < 12 && !steering->reverses; i++) {
            pose.theta += M_PI / 6;
            steering->reverses = view_gap(view, pose, 0, safe_gap) < safe_gap;
        }
}

/* The problem is posed in the robot's real speeds, with the lower of accel_max and decel_max for
 * both. */
static void pose_problem(Steering *steering) {
    const RobotMotion *robot = steering->view->robot;
    const Footprint *footprint = &steering->view->surroundings->footprint;
    NmpcLimits limits = braking_limits(&robot->limits);
    limits = limits_scaled(&limits, robot->response.gain);
    limits.accel_max = fmin(limits.accel_max, limits_decel(&limits));
    limits.v_max = fmin(limits_cap(&limits, (Control){limits.v_max, 0}).v, steering->task->speed);
    limits.v_min = clamp(limits.v_min, -limits.v_max, 0);
    limits.omega_max = limits_cap(&limits, (Control){0, limits.omega_max}).omega;
    double dt = steering_look_ahead(&robot->limits, footprint) / N;
    double size = square(footprint->radius), pace = square(dt / 0.1);
    double pull = steering->task->tightest > 0 ? berth_pull : 1;
    NmpcWeights weights = {.position = pull,
                           .terminal = 2 * pull,
                           .heading_cos = 8 * size,
                           .v = 1e-3,
                           .omega = 0.1 * size * pace,
                           .v_rate = 0.5 * pace,
                           .omega_rate = 1 * size * pace};
    steering->offset = robot->response.offset.x;
    steering->problem =
        (NmpcProblem){.config = {N, dt, limits, weights},
                      .state = pose_after_arc(robot->pose, -steering->offset, 0),
                      .reference = steering->reference,
                      .has_previous = true,
                      .previous = response_motion(&robot->response, robot->previous),
                      .tolerance = 3e-3};
}

static void recall_plan(const SteeringPlan *plan, double steps, Control *controls) {
    for (size_t k = 0; k < N; k++) {
        double at = fmin((double)k + steps, N - 1), share = at - floor(at);
        const float *before = plan->controls[(int)at], *after = plan->controls[(int)ceil(at)];
        controls[k] = (Control){before[0] + share * (after[0] - before[0]),
                                before[1] + share * (after[1] - before[1])};
    }
}

typedef struct {
    NmpcSolver *solver;
    const NmpcProblem *problem;
    Control best[N];
    double cost;
    int iterations;
} Contest;

static void enter(Contest *contest, Control *guess, int steps) {
    NmpcResult result = nmpc_improve(contest->solver, contest->problem, steps, guess);
    contest->iterations += result.iterations;
    if (result.status != NMPC_FAILED && result.cost <= contest->cost) {
        contest->cost = result.cost;
        memmove(contest->best, guess, sizeof contest->best);
    }
}

/* The plan's first step is longer than a quick caller's period, who goes only part of the way. */
static Control first_command(const Steering *steering, Control first) {
    const RobotMotion *robot = steering->view->robot;
    Control last = steering->problem.previous;
    double share = fmin(1, robot->period / steering->problem.config.dt);
    return response_command(&robot->response,
                            (Control){last.v + share * (first.v - last.v),
                                      last.omega + share * (first.omega - last.omega)});
}

Control steering_solve(const LocalView *view, const SteeringTask *task, SteeringPlan *plan,
                       int *iterations) {
    Steering steering;
    steering.view = view;
    steering.task = task;
    footprint_of_disc(&steering.circle, view->surroundings->footprint.radius);
    pose_problem(&steering);
    choose_direction(&steering);
    bool among_walkers = choose_discs(&steering);
    PoseCost scratch[2 * N];
    steering.problem.penalty = &(NmpcPenalty){obstacle_cost, &steering, scratch};

    Control guess[N];
    double progress[N + 1];
    pursue(&steering, 0, guess, progress);
    lay_reference(&steering, guess, progress);
    if (task->path)
        match_path(&steering);
    _Alignas(32) char workspace[SOLVER_BYTES];
    Contest contest = {.solver = nmpc_solver_init(workspace, N, SOLVER_RICCATI, NULL),
                       .problem = &steering.problem,
                       .cost = INFINITY};
    enter(&contest, guess, TRIAL_STEPS);
    if (plan->exists) {
        recall_plan(plan, view->robot->elapsed / steering.problem.config.dt, guess);
        enter(&contest, guess, TRIAL_STEPS);
    }
    /* A walker can be passed on either side, or waited for, and the route does not say which. */
    for (int side = -1; among_walkers && side <= 1; side++) {
        memset(guess, 0, sizeof guess);
        if (side)
            pursue(&steering, side * (2 * view->surroundings->footprint.radius + 0.3), guess,
                   progress);
        enter(&contest, guess, TRIAL_STEPS);
    }
    plan->exists = isfinite(contest.cost);
    if (plan->exists)
        enter(&contest, contest.best, FINAL_STEPS);
    for (size_t k = 0; k < N; k++) {
        plan->controls[k][0] = (float)contest.best[k].v;
        plan->controls[k][1] = (float)contest.best[k].omega;
    }
    *iterations = contest.iterations;
    return plan->exists ? first_command(&steering, contest.best[0]) : (Control){0, 0};
}
