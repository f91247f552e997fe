#include "solvers/navigation/looking.h"

#include "solvers/drive/limits.h"
#include "solvers/drive/planar_codec.h"
#include "solvers/drive/unicycle.h"
#include "solvers/navigation/braking.h"

enum {
    MOST_LOOKS = 8 /* from one place */
};

static const double probe_move = 0.12; /* m that the outline is moved, to find what stops it */
static const double spot_move = 0.05,
                    spot_room = 0.03; /* m: likewise for the turning circle, and its margin */
static const double drive_step = 0.03, longest_drive = 4; /* m, and the robot's radii */
static const double first_turn = 0.025;                   /* rad; later steps are longer */
static const double wall_gap = 0.04, turning_room = 0.02; /* m */
/* Radians inside the field of view. A mere glimpse may leave the target's neighbours unseen. */
static const double glimpse = 0.1, good_view = 0.4;
static const double glimpse_cost = 3; /* radii */
static const double backing_cost = 3; /* for each metre, where turning or driving on costs 1 */
static const double cramped_cost = 4; /* radii, for ending where there is still no room to turn */
static const double look_speed = 0.4, look_turn_rate = 1; /* m/s and rad/s */
static const double setting_off = 0.05;                   /* m/s */
static const double settling_time = 0.2;                  /* s */
static const double near_enough = 0.01, facing = 0.012;   /* m and rad */
static const double longest_look = 30;                    /* s */

typedef struct {
    const LocalView *view;
    Vector2 target;      /* the unseen point that is in the way */
    bool is_out_of_view; /* else it is hidden behind something */
    double wall, unseen; /* m: the gaps to keep from each */
    double cost;         /* of the best look so far, in m that the outline moves */
    PlanarPose end;
} Search;

/* The gap to the nearest of a cloud's points, and that point if the gap is under `limit`. */
static double find_nearest(const PointCloud *cloud, const Footprint *outline, PlanarPose pose,
                           double limit, Vector2 *point) {
    Vector2 heading = direction_of(pose.theta);
    NearestPoint nearest[QUADRANTS];
    double least = cloud_nearest(cloud, outline, pose_place(pose), heading, limit, nearest);
    for (int i = 0; least < limit && i < QUADRANTS; i++)
        if (nearest[i].outline.gap == least)
            *point = vector2_add(pose_place(pose), vector2_turned(nearest[i].point, heading));
    return least;
}

/* The unseen point that the body would meet first if it went on as wanted, or else one that its
 * turning circle would. */
static bool find_target(const LocalView *view, Control wanted, Vector2 *target) {
    const Footprint *footprint = &view->surroundings->footprint;
    PlanarPose start = view->robot->pose;
    double margin = view_frontier_margin(view);
    double time = margin / (fabs(wanted.v) + fabs(wanted.omega) * footprint->radius + 1e-9);
    double limit = view_frontier_gap(view, start, margin) - 1e-6;
    for (int i = 1; i * margin <= fmax(probe_move, 3 * margin); i++) {
        PlanarPose pose = pose_after_arc(start, i * time * wanted.v, i * time * wanted.omega);
        double gap = find_nearest(&view->frontier, footprint, pose, limit, target);
        if (gap >= limit)
            continue;
        /* The inside of a wall is unseen too, and no use looking at. */
        if (gap < view_gap(view, pose, 0, margin))
            return true;
        break;
    }
    Footprint circle;
    footprint_of_disc(&circle, footprint->radius);
    PlanarPose ahead = pose_after_arc(start, wanted.v != 0 ? copysign(spot_move, wanted.v) : 0, 0);
    limit = margin + spot_room;
    return find_nearest(&view->blind_spots, &circle, ahead, limit, target) < limit;
}

/* Whether the target would lie `inset` radians within the field of view from `pose`. */
static bool faces_target(const Search *search, PlanarPose pose, double inset) {
    const LocalView *view = search->view;
    PlanarPose scanned = view->memory->scan_pose;
    Vector2 offset = vector2_turned(vector2_subtract(search->target, pose_place(pose)),
                                    direction_of(pose_turn(pose, scanned)));
    Vector2 sensor = view->sight.sensor;
    offset = vector2_subtract(vector2_add(pose_place(scanned), offset), sensor);
    for (int side = -1; side <= 1; side += 2) {
        Vector2 point = vector2_add(sensor, vector2_turned(offset, direction_of(side * inset)));
        if (!is_in_view(sight_of(&view->sight, point)))
            return false;
    }
    return true;
}

static bool is_clear(const Search *search, PlanarPose pose) {
    return view_frontier_gap(search->view, pose, search->unseen) >= search->unseen &&
           view_gap(search->view, pose, 0, search->wall) >= search->wall;
}

static void offer(Search *search, PlanarPose end, double cost) {
    if (cost < search->cost) {
        search->cost = cost;
        search->end = end;
    }
}

static void offer_view(Search *search, PlanarPose end, double cost) {
    double radius = search->view->surroundings->footprint.radius;
    if (search->is_out_of_view && faces_target(search, end, glimpse))
        offer(search, end,
              cost + (faces_target(search, end, good_view) ? 0 : glimpse_cost * radius));
}

/* `turned` is the cost of getting to `start`. */
static void try_driving(Search *search, PlanarPose start, double turned, double length) {
    const LocalView *view = search->view;
    double radius = view->surroundings->footprint.radius;
    double swept = radius + view_frontier_margin(view) + turning_room;
    bool bars_turning = vector2_distance(search->target, pose_place(start)) < swept;
    Footprint circle;
    footprint_of_disc(&circle, swept);
    for (int i = 1; i * drive_step <= fabs(length); i++) {
        double cost = turned + i * drive_step * (length < 0 ? backing_cost : 1);
        PlanarPose pose = pose_after_arc(start, copysign(i * drive_step, length), 0);
        Vector2 place = pose_place(pose);
        if (cost >= search->cost || !is_clear(search, pose))
            return;
        offer_view(search, pose, cost);
        if (bars_turning && vector2_distance(search->target, place) > swept) {
            bool is_roomy = cloud_gap(&view->frontier, &circle, place, (Vector2){1, 0}, 0) >= 0;
            offer(search, pose, cost + (is_roomy ? 0 : cramped_cost * radius));
        }
    }
}

bool look_plan(Look *look, const LocalView *view, Control wanted, double room, bool returns) {
    const RobotMotion *robot = view->robot;
    double radius = view->surroundings->footprint.radius;
    Search search = {.view = view, .cost = INFINITY};
    Vector2 place = pose_place(robot->pose);
    int count = look->count && vector2_distance(place, look->start) < radius / 2 ? look->count : 0;
    if (!view->surroundings->scan || count == MOST_LOOKS ||
        !find_target(view, wanted, &search.target))
        return false;
    search.wall = view_gap(view, robot->pose, 0, wall_gap) - 1e-9;
    search.unseen = view_frontier_gap(view, robot->pose, view_frontier_margin(view)) - 1e-9;
    search.is_out_of_view = !faces_target(&search, robot->pose, glimpse);
    double length = fmin(room, longest_drive * radius);
    for (int side = -1; side <= 1; side += 2) {
        double turn = side > 0 ? first_turn : 0;
        while (turn < M_PI && turn * radius < search.cost) {
            PlanarPose pose = pose_after_arc(robot->pose, 0, side * turn);
            if (!is_clear(&search, pose))
                break;
            offer_view(&search, pose, turn * radius);
            try_driving(&search, pose, turn * radius, length);
            if (robot->limits.v_min < 0)
                try_driving(&search, pose, turn * radius, -length);
            turn += clamp(turn / 2, first_turn, 4 * first_turn);
        }
    }
    if (isinf(search.cost))
        return false;
    double ahead =
        vector2_dot(pose_offset(robot->pose, search.end), direction_of(search.end.theta));
    bool looks_back = returns && (count > 0 || wanted.v < 0) && ahead > near_enough;
    double turn = fabs(pose_turn(robot->pose, search.end)) + (looks_back ? M_PI : 0);
    double time = turn / fmin(look_turn_rate, robot->limits.omega_max) +
                  fabs(ahead) / clamp(robot->limits.v_max, 1e-3, look_speed);
    *look = (Look){.time_left = (float)fmin(2 * time + 3, longest_look),
                   .end = search.end,
                   .start = count ? look->start : place,
                   .count = (uint8_t)(count + 1),
                   .looks_back = looks_back};
    return true;
}

bool look_is_due(const Look *look, const LocalView *view, Control wanted) {
    const RobotMotion *robot = view->robot;
    if (look->time_left > 0 || wanted.v <= 0 || fabs(robot->previous.v) > setting_off)
        return false;
    Footprint circle;
    footprint_of_disc(&circle, view->surroundings->footprint.radius);
    double margin = view_frontier_margin(view);
    Vector2 place = pose_place(robot->pose), heading = direction_of(robot->pose.theta);
    Vector2 ahead = vector2_step(place, spot_move, heading);
    Look trial = *look;
    return cloud_gap(&view->blind_spots, &circle, ahead, heading, margin) < 0.5 * margin &&
           cloud_gap(&view->blind_spots, &circle, place, heading, margin) >= 0.75 * margin &&
           view_frontier_gap(view, pose_after_arc(robot->pose, probe_move, 0), margin) <
               0.5 * margin &&
           look_plan(&trial, view, wanted, 0, false);
}

static double approach(double error, double most, double accel, double period) {
    double speed = braking_speed(fabs(error), accel / 2, fmax(settling_time, 2 * period));
    return copysign(fmin(speed, most), error);
}

Control look_command(Look *look, const LocalView *view) {
    const RobotMotion *robot = view->robot;
    NmpcLimits limits = braking_limits(&robot->limits);
    double turn = pose_turn(robot->pose, look->end);
    double ahead = vector2_dot(pose_offset(robot->pose, look->end), direction_of(look->end.theta));
    if (look->stage == LOOK_TURN && fabs(turn) < facing)
        look->stage = LOOK_DRIVE;
    if (look->stage == LOOK_DRIVE && fabs(ahead) < near_enough) {
        look->stage = LOOK_BACK;
        if (look->looks_back)
            look->end.theta += M_PI;
        else
            look->time_left = 0;
    } else if (look->stage == LOOK_BACK && fabs(turn) < glimpse) {
        look->time_left = 0;
    }
    double speed = approach(ahead, look_speed, limits_decel(&limits), robot->period);
    Control motion = {look->stage == LOOK_DRIVE ? speed : 0,
                      approach(turn, look_turn_rate, limits.alpha_max, robot->period)};
    return response_command(&robot->response, motion);
}

void look_lay_out(Codec *codec, Look *look) {
    codec_floats(codec, &look->time_left, 1, 0, longest_look);
    CODEC_UNSIGNED(codec, &look->count, MOST_LOOKS);
    if (look->count || look->time_left > 0)
        codec_point(codec, &look->start);
    if (look->time_left > 0) {
        codec_pose(codec, &look->end);
        CODEC_UNSIGNED(codec, &look->stage, LOOK_BACK);
        CODEC_UNSIGNED(codec, &look->looks_back, 1);
    }
}
