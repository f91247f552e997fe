#include "solvers/drive/reference.h"

/* Distances are given as seconds at full speed, so that they suit a robot of any size. */
static const double capture_time = 0.5; /* within this the controller takes over */
static const double lost_time = 2.3;    /* beyond this it gives up */
static const double least_scale = 0.2;  /* m/s */

/* Heading errors, in radians. */
static const double aligned = 0.06, roughly_aligned = 0.5, swerve = 1.2, lost_heading = 1.75;
static const double final_heading_tolerance = 0.02;

/* Seconds at the goal: for a noisy estimate to settle, or the last millimetres to close. */
static const double longest_wait = 3;
static const double longest_stray = 0.5; /* s */

static double reach(const Situation *situation, double time) {
    return time * fmax(situation->config->limits.v_max, least_scale);
}

static const Path *path_of(const Situation *situation) {
    return trajectory_path(situation->trajectory, &situation->config->limits);
}

/* Tells trajectories apart, and the two forms of one. */
static uint32_t reference_fingerprint(const Trajectory *trajectory, const NmpcLimits *limits) {
    bool other_form = trajectory_path(trajectory, limits)->pieces != trajectory->paths[0].pieces;
    return (uint32_t)trajectory->fingerprint + other_form;
}

/* A new path is joined at its nearest point. At the start, that must not be the far end of a loop,
 * so an earlier pass wins unless it is much further off. In mid-drive the heading tells the two
 * ways of a corridor apart. */
static void join_path(ReferenceGenerator *generator, const Situation *situation) {
    bool moving = generator->v != 0 || generator->omega != 0;
    PathSearch search = {.pose = situation->pose,
                         .heading_weight = moving ? reach(situation, 1) : 0,
                         .to = INFINITY,
                         .slack = reach(situation, moving ? 0.1 : 0.5) + 3 * situation->spread,
                         .share = moving ? 0 : 1};
    const Path *path = path_of(situation);
    generator->cursor = path_find(path, &search);
    /* The nearest point only ever approaches the end, so the last millimetres are for parking. */
    double left = path_length(path) - path_distance(path, generator->cursor);
    if (generator->cursor.piece + 2 == path->count && left < situation->trajectory->tolerance / 2)
        generator->cursor = (Cursor){.offset = piece_extent(&path->pieces[path->count - 1]),
                                     .piece = generator->cursor.piece + 1};
    const Piece *piece = &path->pieces[generator->cursor.piece];
    float speed = piece_is_pivot(piece) ? (piece->turn < 0 ? -generator->omega : generator->omega)
                                        : (piece->length < 0 ? -generator->v : generator->v);
    generator->cursor.speed = speed > 0 ? speed : 0;
}

/* After a push or a jump of the map: the nearest point that is not far along the path either way.
 */
static void rejoin_path(ReferenceGenerator *generator, const Situation *situation,
                        double distance) {
    double at = path_distance(path_of(situation), generator->cursor);
    PathSearch search = {.pose = situation->pose,
                         .from = at - 1.5 * distance,
                         .to = at + 1.5 * distance,
                         .slack = reach(situation, 0.1)};
    generator->cursor = path_find(path_of(situation), &search);
}

/* The cursor slows once the robot trails it by a margin, and waits at three times that. */
static double share_of_time(const ReferenceGenerator *generator, const Situation *situation) {
    const Piece *piece = &path_of(situation)->pieces[generator->cursor.piece];
    PlanarPose wanted = piece_pose(piece, generator->cursor.offset);
    double lag, margin;
    if (piece_is_pivot(piece)) {
        lag = copysign(1, piece->turn) * pose_turn(situation->pose, wanted);
        margin = 0.1 + 0.05 * generator->cursor.speed;
    } else {
        lag = copysign(1, piece->length) *
              vector2_dot(pose_offset(situation->pose, wanted), direction_of(wanted.theta));
        margin = 0.01 + 0.05 * generator->cursor.speed + situation->spread;
    }
    return clamp(1.5 - lag / (2 * margin), 0, 1);
}

static void sample(const ReferenceGenerator *generator, const Situation *situation, double step,
                   size_t count, PlanarPose *poses) {
    if (situation->trajectory->kind == TRAJECTORY_UNTIMED)
        speed_profile_sample(path_of(situation), &situation->profile, generator->cursor,
                             step * generator->share, count, poses);
    else
        trajectory_sample(situation->trajectory, &situation->config->limits, situation->time, step,
                          count, poses);
}

static void look_ahead(ReferenceGenerator *generator, const Situation *situation,
                       Outlook *outlook) {
    const Trajectory *trajectory = situation->trajectory;
    const NmpcConfig *config = situation->config;
    outlook->remaining = INFINITY;
    if (trajectory->kind == TRAJECTORY_UNTIMED) {
        const Path *path = path_of(situation);
        generator->share =
            generator->phase == PHASE_TRACK ? (float)share_of_time(generator, situation) : 0;
        outlook->remaining = path_length(path) - path_distance(path, generator->cursor);
        outlook->ended = path_is_done(path, generator->cursor);
    } else if (trajectory->kind == TRAJECTORY_TIMED) {
        const Schedule *schedule = trajectory_schedule(trajectory, &config->limits);
        outlook->remaining = schedule_remaining(schedule, situation->time);
        /* The time includes what is learned of the motors, so it can slip back a little. */
        double slack = generator->phase == PHASE_ARRIVED ? 0.5 : 1e-6;
        outlook->ended = situation->time >= trajectory->end - slack;
    }
    sample(generator, situation, config->dt, config->horizon + 1, outlook->reference);

    PlanarPose own[3];
    const PlanarPose *near = outlook->reference;
    double step = config->dt;
    if (config->horizon < 2 || fabs(situation->period - step) > 1e-4 * step) {
        step = situation->period;
        sample(generator, situation, step, 3, own);
        near = own;
    }
    outlook->now = control_between(near[0], near[1], step);
    outlook->next = control_between(near[1], near[2], step);
}

/* How far the robot is from the reference. */
typedef struct {
    Vector2 offset; /* forwards and to the left of the robot */
    double distance, turn;
} Miss;

static Miss miss_of(const Situation *situation, PlanarPose wanted) {
    Vector2 offset =
        vector2_turned(pose_offset(situation->pose, wanted), direction_of(-situation->pose.theta));
    return (Miss){offset, vector2_length(offset), fabs(pose_turn(situation->pose, wanted))};
}

/* A stray measurement must not set a parked robot going, but one that was moved has not arrived. */
static bool stays_arrived(ReferenceGenerator *generator, const Situation *situation,
                          double distance) {
    double margin =
        1.5 * situation->trajectory->tolerance + 2 * situation->spread + situation->noise;
    generator->waited = distance < margin ? 0 : generator->waited + (float)situation->elapsed;
    return distance < 5 * margin && generator->waited < longest_stray;
}

static DrivePhase phase_at_goal(ReferenceGenerator *generator, const Situation *situation,
                                Outlook *outlook, Miss miss) {
    double tolerance = situation->trajectory->tolerance, spread = situation->spread;
    if (generator->phase == PHASE_ARRIVED && stays_arrived(generator, situation, miss.distance))
        return PHASE_ARRIVED;
    /* Driving straight mends what lies ahead, and what lies behind if the robot may reverse. */
    bool mendable = miss.offset.x > 0 || limits_allow_reversing(&situation->config->limits);
    bool seeks = (generator->phase == PHASE_SEEK && miss.distance > 0.3 * tolerance + spread / 2) ||
                 (mendable ? fabs(miss.offset.y) : miss.distance) > 0.5 * tolerance + spread;
    /* Real wheels ignore a small enough command, so in the end the tolerance has to do. */
    bool within = miss.distance + 2 * spread < tolerance;
    if (miss.distance > tolerance + 3 * spread)
        generator->waited = 0;
    else if (!seeks || within)
        generator->waited += (float)situation->elapsed;
    outlook->placed = within && generator->waited > longest_wait;
    if (seeks && !outlook->placed)
        return PHASE_SEEK;
    bool there = (outlook->placed || !mendable || fabs(miss.offset.x) < 0.2 * tolerance) &&
                 (!situation->trajectory->ends_facing || miss.turn < final_heading_tolerance);
    bool sure = spread < 0.2 * tolerance || generator->waited > longest_wait;
    /* Until delayed commands and slow motors have run out, being there is only a forecast. */
    bool rests = pose_distance(situation->present, situation->pose) < 0.2 * tolerance &&
                 fabs(pose_turn(situation->present, situation->pose)) < final_heading_tolerance;
    if (!there || !sure || !rests || !situation->can_stop)
        return PHASE_SETTLE;
    generator->waited = 0;
    return PHASE_ARRIVED;
}

static DrivePhase phase_on_the_way(DrivePhase phase, const Situation *situation,
                                   const Outlook *outlook, Miss miss) {
    const PlanarPose *reference = outlook->reference;
    bool timed = situation->trajectory->kind != TRAJECTORY_UNTIMED;
    double capture = reach(situation, capture_time) + 2 * situation->spread;
    double close = situation->trajectory->tolerance + situation->spread;
    bool near = miss.distance < capture, rests = !timed || fabs(outlook->now.v) < 1e-3;
    bool parked =
        timed && rests && pose_distance(reference[0], reference[situation->config->horizon]) == 0;
    if (timed && situation->plain)
        return PHASE_TRACK;
    if (phase == PHASE_SEEK) {
        if (near && miss.turn < roughly_aligned && !parked)
            return PHASE_TRACK;
        return rests && miss.distance < (parked ? close : capture / 4) ? PHASE_SETTLE : PHASE_SEEK;
    }
    if (phase == PHASE_SETTLE) {
        if (miss.distance > 1.5 * capture)
            return PHASE_SEEK;
        return miss.turn < (rests ? aligned : roughly_aligned) ? PHASE_TRACK : PHASE_SETTLE;
    }
    /* A robot that is already driving can swerve; one at rest does better to turn first. */
    double speed = fabs(situation->previous.v), farthest = reach(situation, lost_time);
    double widest = lost_heading;
    if (outlook->joined) {
        farthest = timed ? farthest : fmin(farthest, capture + 2 * speed);
        widest = timed ? roughly_aligned : 2 * aligned;
        widest += clamp(speed / reach(situation, 0.3), 0, 1) * (swerve - widest);
    }
    if (miss.distance > (parked ? 3 * close : farthest + 3 * situation->spread))
        return PHASE_SEEK;
    return miss.turn < widest ? PHASE_TRACK : near ? PHASE_SETTLE : PHASE_SEEK;
}

static void follow_trajectory(ReferenceGenerator *generator, const Situation *situation,
                              Outlook *outlook) {
    bool untimed = situation->trajectory->kind == TRAJECTORY_UNTIMED;
    uint32_t fingerprint = reference_fingerprint(situation->trajectory, &situation->config->limits);
    outlook->joined = situation->first || fingerprint != generator->fingerprint ||
                      (untimed && generator->cursor.piece >= path_of(situation)->count);
    if (outlook->joined) {
        generator->fingerprint = fingerprint;
        /* A manoeuvre goes on through a replan, or replanning at every call would never end it. */
        generator->phase = generator->phase == PHASE_ARRIVED ? PHASE_TRACK : generator->phase;
        if (untimed)
            join_path(generator, situation);
    } else if (untimed) {
        generator->cursor =
            speed_profile_advance(path_of(situation), &situation->profile, generator->cursor,
                                  generator->share * situation->driven);
        if (situation->stopped)
            generator->cursor.speed = 0;
    }
}

void reference_update(ReferenceGenerator *generator, const Situation *situation, Outlook *outlook) {
    follow_trajectory(generator, situation, outlook);
    look_ahead(generator, situation, outlook);
    Miss miss = miss_of(situation, outlook->reference[0]);
    generator->waited = outlook->ended ? generator->waited : 0;
    DrivePhase before = (DrivePhase)generator->phase;
    generator->phase = outlook->ended ? phase_at_goal(generator, situation, outlook, miss)
                                      : phase_on_the_way(before, situation, outlook, miss);
    bool tracks = generator->phase == PHASE_TRACK, tracked = before == PHASE_TRACK;
    if (tracks != tracked && !outlook->ended && situation->trajectory->kind == TRAJECTORY_UNTIMED) {
        if (!tracks && !outlook->joined && miss.distance > reach(situation, lost_time))
            rejoin_path(generator, situation, miss.distance);
        generator->cursor.speed =
            tracks && !piece_is_pivot(&path_of(situation)->pieces[generator->cursor.piece])
                ? (float)fabs(situation->previous.v)
                : 0;
        look_ahead(generator, situation, outlook);
    }
    outlook->joined |= tracks && !tracked;
    generator->v = (float)(outlook->now.v + outlook->next.v) / 2;
    generator->omega = (float)(outlook->now.omega + outlook->next.omega) / 2;
}
