#include "solvers/follow/pursuit.h"

#include "solvers/drive/limits.h"
#include "solvers/nmpc/solver.h"
#include "solvers/scalar.h"

#define MOST_LEAD 0.6 /* m; a farther reference would outweigh facing the person */
/* A long drawbar is steadier, and a short one cuts corners less. */
#define SHORTEST_DRAWBAR 0.55
#define LONGEST_DRAWBAR 1.5
#define CATCH_UP_TIME 1.0
#define TURN_SHARE 0.8
#define GUESS_TURN_TIME 0.4

size_t pursuit_workspace_size(size_t horizon) {
    return (horizon + 1) * (sizeof(PlanarPose) + 2 * sizeof(Control)) + nmpc_solver_size(horizon);
}

/* The speed at which the robot can take a curve, with some turn rate to spare. */
static double cornering_speed(const NmpcLimits *limits, double curvature) {
    double v = limits->v_max;
    if (v * curvature > TURN_SHARE * limits->omega_max)
        v = TURN_SHARE * limits->omega_max / curvature;
    return limits_cap(limits, (Control){v, v * curvature}).v;
}

/* The robot is taken to move like a trailer whose drawbar is pulled along the person's trail. The
 * reference lies ahead of that trailer by what it has to catch up, and shares its heading: with the
 * heading of a place further on, the robot would turn early and cut corners. */
static void trail_person(const Pursuit *pursuit, PlanarPose *reference, Control *feedforward) {
    const NmpcConfig *config = &pursuit->config;
    const NmpcLimits *limits = &config->limits;
    Vector2 place = {pursuit->robot.x, pursuit->robot.y};
    Vector2 facing = direction_of(pursuit->robot.theta);
    TrailCursor cursor = {0};
    double dt = config->dt, speed = pursuit->previous.v, lead = 0;
    double shortest = fmax(SHORTEST_DRAWBAR, 2 * dt * vector2_length(pursuit->person->velocity));
    double straight = trail_straight_length(pursuit->trail, place,
                                            forecast_position(pursuit->person, pursuit->age),
                                            pursuit->tolerance, 2 * LONGEST_DRAWBAR);
    for (size_t k = 0; k <= config->horizon; k++) {
        double ahead = fmin((double)k * dt, FOLLOW_MAX_HORIZON);
        Vector2 person = forecast_position(pursuit->person, pursuit->age + ahead);
        double drawbar = fmax(fmin(straight, LONGEST_DRAWBAR), shortest);
        Vector2 hitch = trail_look_ahead(pursuit->trail, &cursor, place, drawbar, person);
        Vector2 before = facing;
        facing = vector2_unit(vector2_subtract(hitch, place), facing);
        double gap = vector2_distance(person, place) - pursuit->distance, pace = 0;
        if (k == 0) {
            lead = clamp(clamp(gap, limits->v_min, limits->v_max), -MOST_LEAD, MOST_LEAD);
        } else {
            double curvature = fabs(vector2_cross(before, facing)) / (fabs(speed) * dt + 0.01);
            double fastest = cornering_speed(limits, fmin(curvature, 1 / drawbar));
            pace = clamp((gap - lead) / dt, limits->v_min, fastest);
            speed = clamp(clamp(pace + lead / fmax(CATCH_UP_TIME, dt), limits->v_min, fastest),
                          speed - limits_decel(limits) * dt, speed + limits->accel_max * dt);
            lead = clamp(lead + (pace - speed) * dt, -MOST_LEAD, MOST_LEAD);
            place = vector2_step(place, speed * dt, facing);
            straight -= speed * dt;
        }
        Vector2 led = vector2_step(place, lead, facing);
        reference[k] = (PlanarPose){led.x, led.y, vector2_angle(facing)};
        if (k == 0)
            continue;
        double turn_rate = wrap_angle(reference[k].theta - reference[k - 1].theta) / dt;
        feedforward[k - 1] = nmpc_limit(limits, (Control){pace, turn_rate}, NULL, dt);
    }
}

/* Turns the short way to the person, so that the solver starts in that valley of the cost. */
static void guess_controls(const NmpcProblem *problem, Control *controls) {
    const NmpcConfig *config = &problem->config;
    double heading = problem->state.theta, turn_time = fmax(GUESS_TURN_TIME, config->dt);
    for (size_t k = 0; k < config->horizon; k++) {
        double error = wrap_angle(problem->reference[k].theta - heading);
        Control wanted = {problem->feedforward[k].v * clamp(1 - square(error) / 2, 0, 1),
                          problem->feedforward[k].omega + error / turn_time};
        controls[k] = nmpc_limit(&config->limits, wanted,
                                 k > 0 ? &controls[k - 1] : &problem->previous, config->dt);
        heading += controls[k].omega * config->dt;
    }
}

Control pursuit_plan(const Pursuit *pursuit, void *workspace) {
    size_t horizon = pursuit->config.horizon;
    PlanarPose *reference = workspace;
    Control *feedforward = (Control *)(reference + horizon + 1);
    Control *controls = feedforward + horizon + 1;
    NmpcSolver *solver = nmpc_solver_init(controls + horizon + 1, horizon, SOLVER_RICCATI, NULL);

    trail_person(pursuit, reference, feedforward);
    /* The feed-forward jumps with each sighting, so the first rate cost is on the command itself.
     */
    NmpcProblem problem = {.config = pursuit->config,
                           .state = pursuit->robot,
                           .reference = reference,
                           .feedforward = feedforward,
                           .has_previous = true,
                           .previous = pursuit->previous,
                           .previous_feedforward = feedforward[0],
                           .tolerance = 1e-3};
    guess_controls(&problem, controls);
    return nmpc_solve(solver, &problem, controls).status == NMPC_FAILED ? (Control){0}
                                                                        : controls[0];
}
