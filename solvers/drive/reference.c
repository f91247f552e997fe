#include "solvers/drive/reference.h"

/* Seconds at full speed; see situation_reach. */
static const double capture_time = 0.5; /* within this the controller takes over */
static const double lost_time = 2.3;    /* beyond this it gives up */
static const double behind_time = 0.25; /* beyond this, chasing the reference would cut corners */
static const double largest_offset = 0.12; /* m that the steered point may be from the origin */

/* Heading errors, in radians. */
static const double aligned = 0.06, roughly_aligned = 0.5, swerve = 1.2, lost_heading = 1.75;

static const double moving_over = 5; /* m of path for each metre of offset */
static const double fastest_shape_clock = 3;

enum {
    LAP_SAMPLES = 128
};

/* Tells trajectories apart, and the two forms of one. */
static uint32_t reference_fingerprint(const Trajectory *trajectory, const NmpcLimits *limits) {
    bool other_form = trajectory_path(trajectory, limits)->pieces != trajectory->paths[0].pieces;
    return (uint32_t)trajectory->fingerprint + other_form;
}

/* The point of the robot's centre line that is level with the turning centre, moved on by `share`
 * of the offset along `heading`. */
static PlanarPose steered_pose(const Situation *situation, double heading, double share) {
    PlanarPose pose = situation->origin;
    if (situation->plain)
        return pose;
    Vector2 shift =
        vector2_subtract(vector2_scale(direction_of(heading), share), direction_of(pose.theta));
    return (PlanarPose){pose.x + situation->offset.x * shift.x,
                        pose.y + situation->offset.x * shift.y, pose.theta};
}

/* The turning centre keeps to a path, since only it can stay put in a pivot. Towards the end it
 * moves over to where the origin will be on the goal, which takes longer before a final turn. */
static PlanarPose steered_on_path(const Progress *progress, const Situation *situation) {
    const Path *path = situation_path(situation);
    double turn = fabs(path->pieces[path->count - 1].turn);
    double span = moving_over * fabs(situation->offset.x) * (1 + turn);
    double share = clamp(1.5 - (progress->length - progress->travelled) / span, 0, 1);
    return steered_pose(situation, path_end(path).theta,
                        progress->travelled < progress->length ? share : 1);
}

/* On a timed reference it is the pose's origin that tracks, and in a bend that travels at an angle
 * to the robot's heading. */
static PlanarPose steered_by_clock(const Situation *situation, const Outlook *outlook) {
    Control now = outlook->now;
    double crab =
        situation->plain ? 0 : situation->offset.x * now.omega * now.v / (square(now.v) + 1e-4);
    crab = clamp(crab, -roughly_aligned, roughly_aligned);
    PlanarPose pose = steered_pose(situation, outlook->reference[0].theta - crab, 1);
    pose.theta += crab;
    return pose;
}

static void sample(const ReferenceGenerator *generator, const Situation *situation, bool on_path,
                   double step, size_t count, PlanarPose *poses) {
    if (on_path)
        speed_profile_sample(situation_path(situation), &situation->profile,
                             generator->progress.cursor, step * generator->share, count, poses);
    else
        trajectory_sample(situation->trajectory, &situation->config->limits,
                          situation->time - generator->late, step * generator->share, count, poses);
}

static void look_ahead(const ReferenceGenerator *generator, const Situation *situation,
                       Outlook *outlook) {
    const NmpcConfig *config = situation->config;
    sample(generator, situation, outlook->on_path, config->dt, config->horizon + 1,
           outlook->reference);
    PlanarPose own[3];
    const PlanarPose *near = outlook->reference;
    double step = config->dt;
    if (config->horizon < 2 || fabs(situation->period - step) > 1e-4 * step) {
        step = situation->period;
        sample(generator, situation, outlook->on_path, step, 3, own);
        near = own;
    }
    outlook->now = control_between(near[0], near[1], step);
    outlook->next = control_between(near[1], near[2], step);
}

/* Sideways from a reference that is near, or else from the nearest point of a lap. */
static double shape_deviation(const ReferenceGenerator *generator, const Situation *situation,
                              PlanarPose wanted) {
    const PathShape *shape = &situation->trajectory->shape;
    Vector2 offset = pose_offset(wanted, situation->origin);
    double least = vector2_length(offset);
    if (least < situation_reach(situation, behind_time))
        return fabs(vector2_cross(direction_of(wanted.theta), offset));
    PlanarPose lap[LAP_SAMPLES + 1];
    shape_sample(shape, fmax(0, situation->time - generator->late - shape->period / 2),
                 shape->period / LAP_SAMPLES, LAP_SAMPLES + 1, lap);
    for (size_t k = 0; k < LAP_SAMPLES; k++)
        least = fmin(least, vector2_length(pose_off_leg(lap[k], lap[k + 1], situation->origin)));
    return least;
}

/* A shape waits for a robot that is stopped, and then runs fast until it is on time again. */
static void follow_shape(ReferenceGenerator *generator, Situation *situation, Outlook *outlook) {
    const PathShape *shape = &situation->trajectory->shape;
    double late = generator->late + situation->elapsed - generator->share * situation->driven;
    late = outlook->joined || late < 1e-3 ? 0 : clamp(late, 0, fmax(situation->time, 0));
    generator->late = (float)(shape->kind == SHAPE_S_CURVE ? late : fmod(late, shape->period));
    generator->share = 1;
    look_ahead(generator, situation, outlook);
    if (generator->late > 0) {
        double most = fmin(situation->profile.forward / fabs(outlook->now.v),
                           situation->profile.turning / fabs(outlook->now.omega));
        generator->share = (float)clamp(fmin(most, 1 + generator->late), 1, fastest_shape_clock);
        look_ahead(generator, situation, outlook);
    }
    situation->pose = steered_by_clock(situation, outlook);
    outlook->remaining = outlook->to_go = INFINITY;
    outlook->deviation = shape_deviation(generator, situation, outlook->reference[0]);
}

static void measure_from(Cursor nearest, const Situation *situation, Outlook *outlook) {
    const Path *path = situation_path(situation);
    bool is_goal = situation->trajectory->given_points == 1;
    outlook->deviation = is_goal ? 0 : pose_distance(situation->origin, path_pose(path, nearest));
    outlook->to_go = path_length(path) - path_distance(path, nearest);
}

/* Moves the cursor to a robot that was pushed along the path, or carried to another part of it. */
static void find_robot(Progress *progress, const Situation *situation, double furthest,
                       Outlook *outlook) {
    const Path *path = situation_path(situation);
    Cursor nearest = progress_nearest(progress, situation);
    measure_from(nearest, situation, outlook);
    if (outlook->deviation > situation->max_deviation) {
        Progress anew = {0};
        progress_join(&anew, situation, furthest, false);
        nearest = progress_nearest(&anew, situation);
        measure_from(nearest, situation, outlook);
        if (outlook->deviation > situation->max_deviation)
            return;
        outlook->skipped = path_distance(path, nearest) - path_distance(path, progress->cursor);
    }
    double astray = pose_distance(situation->origin, path_pose(path, progress->cursor));
    if (path_length(path) > 0 &&
        astray > outlook->deviation + largest_offset + 3 * situation->spread +
                     situation_reach(situation, behind_time) +
                     (path_is_done(path, progress->cursor) ? situation->tolerance.position : 0)) {
        progress->cursor = nearest;
        outlook->joined = true;
    }
}

static void look_along_path(ReferenceGenerator *generator, const Situation *situation,
                            Outlook *outlook) {
    const Path *path = situation_path(situation);
    Progress *progress = &generator->progress;
    /* The final turn is parking's. */
    if (progress->cursor.piece + 1 == path->count)
        progress->cursor = path_end_cursor(path);
    generator->share =
        generator->phase == PHASE_TRACK ? (float)progress_keep_pace(progress, situation) : 0;
    outlook->on_path = true;
    outlook->remaining = path_length(path) - path_distance(path, progress->cursor);
    outlook->ended = path_is_done(path, progress->cursor);
    look_ahead(generator, situation, outlook);
}

static void follow_path(ReferenceGenerator *generator, Situation *situation, double furthest,
                        Outlook *outlook) {
    Progress *progress = &generator->progress;
    situation->pose = steered_on_path(progress, situation);
    if (outlook->joined) {
        outlook->skipped =
            progress_join(progress, situation, furthest, generator->phase == PHASE_PARK);
    } else {
        progress->cursor =
            speed_profile_advance(situation_path(situation), &situation->profile, progress->cursor,
                                  generator->share * situation->driven);
        if (situation->stopped)
            progress->cursor.speed = 0;
    }
    find_robot(progress, situation, furthest, outlook);
    look_along_path(generator, situation, outlook);
}

/* The point of the path that timed points are due at. Its corners are rounded, so it is shorter. */
static Cursor due_cursor(const Situation *situation, PlanarPose near, double range) {
    const Path *path = situation_path(situation);
    const Schedule *schedule =
        trajectory_schedule(situation->trajectory, &situation->config->limits);
    double whole = schedule->stops[schedule->count - 1].distance;
    double due = whole - schedule_remaining(schedule, situation->time);
    PathSearch search = {.pose = near,
                         .from = due - fabs(whole - path_length(path)) - range - 1e-3,
                         .to = due + range + 1e-3};
    return path_find(path, &search);
}

/* Follows the clock while the robot is near its reference. One that is left behind drives the path
 * as fast as it may, until it can slow into the reference's own pace. */
static void follow_schedule(ReferenceGenerator *generator, Situation *situation, Outlook *outlook) {
    const Trajectory *trajectory = situation->trajectory;
    const Path *path = situation_path(situation);
    Progress *progress = &generator->progress;
    ReferenceGenerator timed = {.share = 1};
    look_ahead(&timed, situation, outlook);
    double behind = situation_reach(situation, situation->plain ? lost_time : behind_time) +
                    trajectory->tolerance + 3 * situation->spread;
    double miss = pose_distance(situation->origin, outlook->reference[0]);
    /* The time includes the estimated motor lag, so it can go back a little. */
    bool over = situation->time >= trajectory->end - (generator->phase == PHASE_PARK ? 0.5 : 1e-6);
    if (generator->catching_up || miss > behind) {
        double due = path_distance(path, due_cursor(situation, outlook->reference[0], 0));
        double spare = fmax(0, fabs(situation->previous.v) - fabs(outlook->now.v));
        double slowing = square(spare) / (2 * situation->profile.accel);
        if (!generator->catching_up) {
            progress->cursor.speed = (float)fabs(situation->previous.v);
            generator->share = 0;
        }
        follow_path(generator, situation, due, outlook);
        double gap = due - path_distance(path, progress->cursor) - slowing;
        generator->catching_up = generator->catching_up ? over || gap > behind / 4 : gap > behind;
        if (generator->catching_up)
            return;
        outlook->on_path = false;
        look_ahead(&timed, situation, outlook);
    } else {
        progress->cursor = due_cursor(situation, situation->origin, 1.5 * miss);
        measure_from(progress->cursor, situation, outlook);
    }
    situation->pose = steered_by_clock(situation, outlook);
    outlook->remaining = schedule_remaining(
        trajectory_schedule(trajectory, &situation->config->limits), situation->time);
    outlook->ended = over;
}

/* The heading error allowed for setting off. The cross-track error that follows grows with its
 * square. */
static double aligned_enough(const Situation *situation) {
    double looseness = situation->trajectory->tolerance / TRAJECTORY_DEFAULT_TOLERANCE;
    return clamp(aligned * sqrt(looseness), aligned, roughly_aligned);
}

static DrivePhase phase_on_the_way(DrivePhase phase, const Situation *situation,
                                   const Outlook *outlook) {
    const PlanarPose *reference = outlook->reference;
    double distance = pose_distance(situation->pose, reference[0]);
    double turn = fabs(pose_turn(situation->pose, reference[0]));
    double capture = situation_reach(situation, capture_time) + 2 * situation->spread;
    double close = situation->trajectory->tolerance + situation->spread;
    bool timed = !outlook->on_path;
    bool near = distance < capture, rests = !timed || fabs(outlook->now.v) < 1e-3;
    bool parked =
        timed && rests && pose_distance(reference[0], reference[situation->config->horizon]) == 0;
    if (timed && situation->plain)
        return PHASE_TRACK;
    if (phase == PHASE_SEEK) {
        if (near && turn < roughly_aligned && !parked)
            return PHASE_TRACK;
        return rests && distance < (parked ? close : capture / 4) ? PHASE_ALIGN : PHASE_SEEK;
    }
    if (phase == PHASE_ALIGN) {
        if (distance > 1.5 * capture)
            return PHASE_SEEK;
        return turn < (rests ? aligned_enough(situation) : roughly_aligned) ? PHASE_TRACK
                                                                            : PHASE_ALIGN;
    }
    /* A robot that is already driving can swerve; one at rest does better to turn first. */
    double speed = fabs(situation->previous.v), farthest = situation_reach(situation, lost_time);
    double widest = lost_heading;
    if (outlook->joined) {
        farthest = timed ? farthest : fmin(farthest, capture + 2 * speed);
        widest = timed ? roughly_aligned : fmin(2 * aligned_enough(situation), roughly_aligned);
        widest += clamp(speed / situation_reach(situation, 0.3), 0, 1) * (swerve - widest);
    }
    double offset = vector2_length(situation->offset);
    if (distance > (parked ? 3 * close + 2 * offset : farthest + 3 * situation->spread))
        return PHASE_SEEK;
    return turn < widest ? PHASE_TRACK : near ? PHASE_ALIGN : PHASE_SEEK;
}

static void choose_phase(ReferenceGenerator *generator, Situation *situation, Outlook *outlook) {
    DrivePhase before = (DrivePhase)generator->phase;
    if (outlook->ended) {
        if (before != PHASE_PARK)
            generator->parking = parking_start(outlook->reference[0]);
        generator->phase = PHASE_PARK;
        situation->pose = situation->origin;
        outlook->to_go = pose_distance(situation->origin, outlook->reference[0]);
        return;
    }
    /* A manoeuvre goes on through a replan, or replanning at every call would never end it. */
    generator->phase =
        phase_on_the_way(before == PHASE_PARK ? PHASE_TRACK : before, situation, outlook);
    bool tracks = generator->phase == PHASE_TRACK, tracked = before == PHASE_TRACK;
    if (tracks != tracked && outlook->on_path) {
        Cursor *cursor = &generator->progress.cursor;
        bool drives = tracks && !piece_is_pivot(&situation_path(situation)->pieces[cursor->piece]);
        cursor->speed = drives ? (float)fabs(situation->previous.v) : 0;
        look_along_path(generator, situation, outlook);
    }
    outlook->joined |= tracks && !tracked;
}

void reference_update(ReferenceGenerator *generator, Situation *situation, Outlook *outlook) {
    const Trajectory *trajectory = situation->trajectory;
    Progress *progress = &generator->progress;
    uint32_t fingerprint = reference_fingerprint(trajectory, &situation->config->limits);
    bool has_path = trajectory->kind != TRAJECTORY_SHAPE;
    outlook->joined = situation->first || fingerprint != generator->fingerprint ||
                      (has_path && progress->cursor.piece >= situation_path(situation)->count);
    outlook->replanned = outlook->joined;
    generator->fingerprint = fingerprint;
    generator->catching_up &= trajectory->kind == TRAJECTORY_TIMED;
    if (trajectory->kind == TRAJECTORY_UNTIMED)
        follow_path(generator, situation, INFINITY, outlook);
    else if (has_path)
        follow_schedule(generator, situation, outlook);
    else
        follow_shape(generator, situation, outlook);

    outlook->joined |= situation->stopped;
    choose_phase(generator, situation, outlook);
    progress->length = has_path ? (float)path_length(situation_path(situation)) : 0;
    progress->travelled =
        has_path ? (float)path_distance(situation_path(situation), progress->cursor) : 0;
    progress->v = (float)(outlook->now.v + outlook->next.v) / 2;
    progress->omega = (float)(outlook->now.omega + outlook->next.omega) / 2;
}
