#include "solvers/navigation/braking.h"

#include "solvers/drive/history.h"
#include "solvers/drive/limits.h"

enum {
    EDGE_PARTS = 12,
    MAX_SAMPLES = 2000 /* of one stop; a longer one is not allowed */
};

typedef enum {
    STEER_ON_ARC,
    STEER_STRAIGHT,
    STEER_LEFT,
    STEER_RIGHT,
    STEERINGS
} BrakeSteering;

/* The margin is the least at a crawl, and has some seconds of the outline's speed added, up to a
 * limit. It grows with what may go wrong on the way: by shares of the distance driven, and of how
 * far turning has carried the robot aside. */
static const double least_margin = 0.015, most_speed_margin = 0.02; /* m */
static const double margin_time = 0.05;                             /* s */
static const double driving_doubt = 0.015, turning_doubt = 0.1;
static const double escape_slope = 0.1; /* m that a gap under the margin must gain for each moved */
static const double touching_gap = 0.005, frontier_play = 0.002; /* m */
/* A box beside a wall can leave it only by creeping along, with its tail swinging a little nearer.
 */
static const double edging_gap = 0.025, edging_speed = 0.12; /* m and m/s */
static const double abeam = 0.98;         /* the sine of the bearing of what counts as beside it */
static const double corner_step = 0.025;  /* m that turning moves a corner between two samples */
static const double swerve_radius = 0.8;  /* s: the radius of a swerve over the highest speed */
static const double walker_accel = 0.6;   /* m/s^2 at which a moving disc may change its velocity */
static const double walker_margin = 0.03; /* m */
static const double resting_speed = 0.02; /* m/s */
/* When no way of braking is clear, entering unseen space or a walker's possible path counts for
 * less than touching a wall. */
static const double unseen_slack = -1e-3, walker_share = 0.02;

NmpcLimits braking_limits(const NmpcLimits *limits) {
    NmpcLimits real = *limits;
    real.accel_max = isinf(real.accel_max) ? 2.5 : real.accel_max;
    real.alpha_max = isinf(real.alpha_max) ? 8 : real.alpha_max;
    return real;
}

/* The robot at one moment of a stop. */
typedef struct {
    PlanarPose pose;
    Vector2 heading;
    Control velocity;
    double time;               /* s from now */
    double margins[QUADRANTS]; /* m */
    double margin;             /* the widest of them */
    bool edges_away;        /* from a wall at its side, which then needs only not to be touched */
    double frontier_margin; /* m to keep from unseen space */
} Sample;

static Vector2 in_frame_of(const Sample *sample, Vector2 point) {
    return vector2_into(vector2_subtract(point, pose_place(sample->pose)), sample->heading);
}

/* The gap less the margin, capped at 0. A disc that walks into a robot which is not driving towards
 * it is not the robot's doing. */
static double disc_slack(const Footprint *footprint, const MovingDisc *disc, const Sample *before,
                         const Sample *now, double v) {
    bool walks = !disc_stands(disc);
    double doubt = walks ? walker_accel / 2 * square(now->time) + walker_margin : 0;
    double radius = disc->radius + doubt + fmax(now->margin, 0);
    Vector2 place = disc_position(disc, now->time), centre = in_frame_of(now, place);
    if (vector2_squared(centre) > square(footprint->radius + radius))
        return 0;
    double gap = footprint_gap(footprint, centre).gap;
    bool nears = gap < footprint_gap(footprint, in_frame_of(before, place)).gap - 1e-9;
    bool faces = walks && v != 0 && (v > 0 ? centre.x : -centre.x) > -doubt;
    return nears || faces ? fmin(gap - radius, 0) * (walks ? walker_share : 1) : 0;
}

static Vector2 in_world(const Sample *sample, Vector2 point) {
    return vector2_add(pose_place(sample->pose), vector2_turned(point, sample->heading));
}

/* Something dark or very near returns no beam, and may be narrower than the robot. */
static bool meets_silence(const LocalView *view, const Sample *now, double v) {
    const Footprint *footprint = &view->surroundings->footprint;
    if (!view->surroundings->scan || !view->sight.has_gaps || v < 1e-3)
        return false;
    double width = footprint->high.y - footprint->low.y;
    for (int i = 1; i < EDGE_PARTS; i++) {
        double y = footprint->low.y + width * i / EDGE_PARTS;
        double x = footprint->count ? footprint->high.x : sqrt(square(width / 2) - square(y));
        if (view_of(view, in_world(now, (Vector2){x, y})) == SIGHT_SILENT)
            return true;
    }
    return false;
}

/* The frontier is known only near the robot, and what was seen earlier may have filled since. So
 * the leading edge must also be where the laser sees no obstacle now, or cannot look. */
static bool leads_into_sight(const LocalView *view, const Sample *now, double v) {
    const Footprint *footprint = &view->surroundings->footprint;
    double lead = v > 0 ? footprint->high.x : footprint->low.x, flank = footprint->count ? lead : 0;
    const Vector2 probes[] = {{lead, 0}, {flank, footprint->low.y}, {flank, footprint->high.y}};
    for (size_t i = 0; fabs(v) > 1e-3 && i < COUNT_OF(probes); i++)
        if (!view_has_seen(view, in_world(now, probes[i])))
            return false;
    return !meets_silence(view, now, v);
}

static Control brake(const NmpcLimits *limits, Control command, BrakeSteering steering, double dt) {
    if (steering == STEER_ON_ARC)
        return limits_brake(limits, command, dt);
    double v = limits_command(limits, (Control){0, 0}, command, dt).v;
    double side = steering == STEER_LEFT ? 1 : steering == STEER_RIGHT ? -1 : 0;
    Control wanted = {v, side * v / (swerve_radius * limits->v_max)};
    return (Control){v, limits_command(limits, wanted, command, dt).omega};
}

/* The least gap less its margin at the end of one short move, capped at 0. */
static double slack_at(const LocalView *view, const Sample *before, const Sample *now, double v) {
    const Surroundings *surroundings = view->surroundings;
    const Footprint *footprint = &surroundings->footprint;
    const PointCloud *cloud = &view->complete;
    Vector2 place = pose_place(now->pose);
    NearestPoint nearest[QUADRANTS];
    cloud_nearest(cloud, footprint, place, now->heading, now->margin, nearest);
    double slack = 0;
    for (int i = 0; i < QUADRANTS; i++) {
        OutlineGap outline = nearest[i].outline;
        bool slides =
            now->edges_away && outline.gap < now->margin && fabs(outline.normal.y) > abeam;
        slack = fmin(slack, outline.gap -
                                (slides ? fmin(now->margins[i], touching_gap) : now->margins[i]));
    }
    for (size_t i = 0; i < surroundings->disc_count; i++)
        slack = fmin(slack, disc_slack(footprint, &surroundings->discs[i], before, now, v));
    double extent = vector2_distance(place, cloud->centre) + footprint->radius + now->margin;
    bool is_seen = extent < cloud->reach && leads_into_sight(view, now, v) &&
                   view_frontier_gap(view, now->pose, now->frontier_margin) >= now->frontier_margin;
    return is_seen ? slack : fmin(slack, unseen_slack);
}

/* The robot may not set off towards a walker who touches it now, though they will soon be gone. */
static double present_slack(const LocalView *view, double v) {
    const Surroundings *surroundings = view->surroundings;
    Sample now = {.pose = view->robot->present,
                  .heading = direction_of(view->robot->present.theta)};
    double slack = 0;
    for (size_t i = 0; i < surroundings->disc_count; i++)
        slack = fmin(slack,
                     disc_slack(&surroundings->footprint, &surroundings->discs[i], &now, &now, v));
    return slack;
}

/* Lets the motors answer a command for `dt`, and returns their mean velocity. */
static Control answer(Control *velocity, Control command, double motor_time, double dt) {
    Control lack = {velocity->v - command.v, velocity->omega - command.omega};
    double left = motor_time > 0 ? exp(-dt / motor_time) : 0, mean = (1 - left) * motor_time / dt;
    *velocity = (Control){command.v + left * lack.v, command.omega + left * lack.omega};
    return (Control){command.v + mean * lack.v, command.omega + mean * lack.omega};
}

/* The gap in each quadrant from which a robot that is already inside the margin must move away. An
 * overlap at one corner, as with a map's wall after an error of localisation, excuses no touch at
 * another. */
static void find_escapes(const LocalView *view, const Sample *start, double escapes[QUADRANTS]) {
    NearestPoint nearest[QUADRANTS];
    double least = cloud_nearest(&view->complete, &view->surroundings->footprint,
                                 pose_place(start->pose), start->heading, least_margin, nearest);
    for (int i = 0; i < QUADRANTS; i++)
        escapes[i] = least < least_margin ? fmax(least, fmin(nearest[i].outline.gap, touching_gap))
                                          : INFINITY;
}

/* Whether a wall is close beside the robot, and the command is slow and steers gently from it. */
static bool edges_away(const LocalView *view, const Sample *start, Control command) {
    const Footprint *footprint = &view->surroundings->footprint;
    double speed = fabs(command.v), sides[2] = {edging_gap, edging_gap};
    if (!footprint->count || speed == 0 || speed > edging_speed ||
        fabs(command.omega) * footprint->radius > speed)
        return false;
    NearestPoint nearest[QUADRANTS];
    cloud_nearest(&view->complete, footprint, pose_place(start->pose), start->heading, edging_gap,
                  nearest);
    for (int i = 0; i < QUADRANTS; i++)
        sides[i % 2] = fmin(sides[i % 2], nearest[i].outline.gap);
    return sides[0] != sides[1] && command.v * command.omega * (sides[0] - sides[1]) >= 0;
}

/* Noise can put a robot inside the frontier's margin, and it must still be able to turn away. */
static double frontier_margin_from(const LocalView *view, PlanarPose start) {
    double margin = view_frontier_margin(view), gap = view_frontier_gap(view, start, margin);
    return gap < margin ? fmax(gap - frontier_play, fmin(gap, 0.75 * margin) - 1e-9) : margin;
}

/* The least slack of a robot that holds the command and then brakes to rest: 0 if it stays clear.
 * The search ends once that is below `floor`. */
static double stopping_slack(const LocalView *view, Control command, double hold,
                             BrakeSteering steering, double floor) {
    const RobotMotion *robot = view->robot;
    const Footprint *footprint = &view->surroundings->footprint;
    NmpcLimits limits = braking_limits(&robot->limits);
    BaseResponse response = robot->response;
    response.gain.v = fmax(response.gain.v, 1);
    Sample now = {.pose =
                      response_move(&response, robot->pose, robot->velocity, -robot->motor_time),
                  .velocity = robot->velocity,
                  .time = robot->lead - robot->motor_time};
    now.heading = direction_of(now.pose.theta);
    now.edges_away = edges_away(view, &now, command);
    now.frontier_margin = frontier_margin_from(view, now.pose);
    double escapes[QUADRANTS], gained = 0;
    find_escapes(view, &now, escapes);
    double first_heading = now.pose.theta, doubt = 0, slack = present_slack(view, command.v);
    for (int i = 0; i < MAX_SAMPLES && slack >= floor; i++) {
        Control fastest = {fmax(fabs(command.v), fabs(now.velocity.v)),
                           fmax(fabs(command.omega), fabs(now.velocity.omega))};
        double corner_speed = fastest.omega * footprint->radius;
        double dt = 1 / fmax(fmax(fastest.v / footprint->stride, corner_speed / corner_step), 10);
        bool last =
            command.v == 0 && command.omega == 0 && fastest.v + corner_speed < resting_speed;
        Control sent = command;
        if (hold > 0) {
            dt = fmin(dt, hold);
            hold -= dt;
        } else {
            command = brake(&limits, command, steering, dt);
            sent = (Control){(sent.v + command.v) / 2, (sent.omega + command.omega) / 2};
        }
        Sample before = now;
        Control mean = answer(&now.velocity, sent, robot->motor_time, dt);
        now.pose = response_move(&response, now.pose, mean, dt);
        now.heading = direction_of(now.pose.theta);
        now.time += dt;
        double speed = fabs(mean.v) + fabs(mean.omega) * footprint->radius;
        doubt += dt * (driving_doubt * speed +
                       turning_doubt * fabs(mean.v * (now.pose.theta - first_heading)));
        gained += escape_slope * speed * dt;
        double usual = least_margin + fmin(margin_time * speed, most_speed_margin);
        now.margin = -INFINITY;
        for (int k = 0; k < QUADRANTS; k++) {
            now.margins[k] = fmin(escapes[k] + gained, usual) + doubt;
            now.margin = fmax(now.margin, now.margins[k]);
        }
        slack = fmin(slack, slack_at(view, &before, &now, mean.v));
        if (last)
            return slack;
    }
    return fmin(slack, unseen_slack);
}

static bool stays_clear(const LocalView *view, Control command, double hold,
                        BrakeSteering steering) {
    return stopping_slack(view, command, hold, steering, 0) == 0;
}

static bool can_stop_after(const LocalView *view, Control command) {
    for (BrakeSteering steering = 0; steering < (command.v != 0 ? STEERINGS : 1); steering++)
        if (stays_clear(view, command, BRIEF_VALIDITY * view->robot->period, steering))
            return true;
    return false;
}

/* The way of braking that is clear, or else comes nearest to that. */
static Control best_braking(const LocalView *view) {
    const RobotMotion *robot = view->robot;
    Control best = {0, 0};
    double most = -INFINITY;
    for (BrakeSteering steering = 0; steering < STEERINGS && most < 0; steering++) {
        Control command = brake(&robot->limits, robot->previous, steering, robot->ramp);
        double slack = stopping_slack(view, command, robot->period / 2, steering, most);
        if (slack > most) {
            most = slack;
            best = command;
        }
    }
    return best;
}

CheckedCommand braking_check(const LocalView *view, Control wanted, double validity) {
    const RobotMotion *robot = view->robot;
    /* With a laser but no scan in this step, the robot may not speed up. */
    if (view->memory->has_laser && !view->surroundings->scan)
        wanted.v = clamp(wanted.v, fmin(robot->previous.v, 0), fmax(robot->previous.v, 0));
    if (wanted.v == 0 && wanted.omega == 0)
        return (CheckedCommand){wanted, .lasts = true};
    if (view->health == SCAN_USABLE && !view->in_wall) {
        if (stays_clear(view, wanted, validity, STEER_ON_ARC))
            return (CheckedCommand){wanted, .lasts = true};
        if (can_stop_after(view, wanted))
            return (CheckedCommand){.command = wanted};
        double slowest = brake(&robot->limits, robot->previous, STEER_STRAIGHT, robot->ramp).v;
        double spare = wanted.v - slowest, curvature = wanted.v != 0 ? wanted.omega / wanted.v : 0;
        double brisk = slowest + spare * 2 / 3, gentle = slowest + spare / 3;
        /* Slower on the same arc; then with the whole turn, which at rest is one on the spot; then
         * straighter, for a robot whose tail would swing into a wall. */
        const Control compromises[] = {{brisk, brisk * curvature},
                                       {gentle, gentle * curvature},
                                       {slowest, wanted.omega},
                                       {gentle, wanted.omega / 8},
                                       {gentle, 0}};
        for (size_t i = 0; i < COUNT_OF(compromises); i++) {
            Control milder =
                limits_command(&robot->limits, compromises[i], robot->previous, robot->ramp);
            if ((milder.v != 0 || milder.omega != 0) && can_stop_after(view, milder))
                return (CheckedCommand){milder, .slowed = true};
        }
    }
    return (CheckedCommand){best_braking(view), .slowed = true};
}
