/* The follower's state as bytes. Parts that are not in use take no room. */
#include "solvers/follow/follower.h"

#include "solvers/drive/planar_codec.h"

/* In half the room, for up to four values that are close to ones which are already known. */
static void lay_out_offsets(Codec *codec, double *const *values, const double *known,
                            size_t count) {
    float offsets[4];
    for (size_t i = 0; i < count; i++)
        offsets[i] = (float)(*values[i] - known[i]);
    codec_finite_floats(codec, offsets, count);
    for (size_t i = 0; !codec->out && i < count; i++)
        *values[i] = known[i] + offsets[i];
}

static void lay_out_near(Codec *codec, double *value, double known) {
    lay_out_offsets(codec, &value, &known, 1);
}

static void lay_out_point_near(Codec *codec, Vector2 *point, Vector2 known) {
    lay_out_offsets(codec, (double *[]){&point->x, &point->y}, (double[]){known.x, known.y}, 2);
}

static void lay_out_recent_pose(Codec *codec, double *t, PlanarPose *pose,
                                const Follower *follower) {
    PlanarPose now = follower->watchdog.measured;
    lay_out_offsets(codec, (double *[]){t, &pose->x, &pose->y, &pose->theta},
                    (double[]){follower->t, now.x, now.y, now.theta}, 4);
}

/* Up to 12, in one call. */
static void lay_out_members(Codec *codec, float *const *members, size_t count) {
    float values[12];
    for (size_t i = 0; i < count; i++)
        values[i] = *members[i];
    codec_finite_floats(codec, values, count);
    for (size_t i = 0; i < count; i++)
        *members[i] = values[i];
}

static void lay_out_filter(Codec *codec, TrackFilter *filter) {
    float *members[] = {&filter->x,  &filter->y,  &filter->vx, &filter->vy,
                        &filter->pp, &filter->pv, &filter->vv};
    lay_out_members(codec, members, COUNT_OF(members));
}

static void lay_out_tracker(Codec *codec, Tracker *tracker) {
    codec_finite_double(codec, &tracker->t);
    codec_point(codec, &tracker->seen);
    codec_doubles(codec, &tracker->unrest, 1, 0, CODEC_LARGEST);
    for (int kind = 0; kind < FILTER_COUNT; kind++)
        lay_out_filter(codec, &tracker->filters[kind]);
    float *members[] = {&tracker->rest_x,    &tracker->rest_y,   &tracker->rest_variance,
                        &tracker->stillness, &tracker->before_x, &tracker->before_y,
                        &tracker->before_dt, &tracker->scatter,  &tracker->evidence,
                        &tracker->variance,  &tracker->swerve};
    lay_out_members(codec, members, COUNT_OF(members));
}

static void lay_out_feed(Codec *codec, Feed *feed, const Follower *follower) {
    CODEC_UNSIGNED(codec, &feed->started, 1);
    CODEC_UNSIGNED(codec, &feed->frozen, 1);
    CODEC_UNSIGNED(codec, &feed->skipped, 1);
    codec_point(codec, &feed->position);
    codec_finite_double(codec, &feed->time);
    lay_out_near(codec, &feed->came, follower->t);
    lay_out_recent_pose(codec, &feed->changed, &feed->robot, follower);
    codec_floats(codec, feed->gaps, COUNT_OF(feed->gaps), 0, FEED_LONGEST_INTERVAL);
}

static void lay_out_poses(Codec *codec, PoseLog *log, const Follower *follower) {
    CODEC_UNSIGNED(codec, &log->count, POSE_LOG_CAPACITY);
    for (int i = 0; i < log->count; i++)
        lay_out_recent_pose(codec, &log->times[i], &log->poses[i], follower);
}

static void lay_out_estimate(Codec *codec, LatencyEstimate *estimate, const Follower *follower) {
    codec_nonnegative(codec, &estimate->samples);
    if (estimate->samples == 0)
        return;
    PlanarPose robot = follower->watchdog.measured;
    lay_out_near(codec, &estimate->t, follower->t);
    codec_floats(codec, &estimate->latency, 1, 0, LONGEST_LATENCY);
    for (int i = 0; i < LATENCY_GUESSES; i++) {
        lay_out_point_near(codec, &estimate->guesses[i].seen, (Vector2){robot.x, robot.y});
        lay_out_filter(codec, &estimate->guesses[i].filter);
        codec_nonnegative(codec, &estimate->guesses[i].misses);
    }
}

static void lay_out_leader(Codec *codec, Leader *leader, const Follower *follower) {
    CODEC_UNSIGNED(codec, &leader->state, LEADER_LOST);
    lay_out_feed(codec, &leader->feed, follower);
    lay_out_poses(codec, &leader->poses, follower);
    lay_out_estimate(codec, &leader->estimate, follower);
    if (leader->state != LEADER_TRACKED)
        return;
    lay_out_tracker(codec, &leader->tracker);
    lay_out_near(codec, &leader->heard, follower->t);
    codec_floats(codec, &leader->lateness, 1, 0, LONGEST_LATENCY);
    codec_floats(codec, &leader->latency, 1, 0, LONGEST_LATENCY);
    codec_floats(codec, &leader->excused, 1, 0, LONGEST_CORNER);
    codec_finite_floats(codec, leader->stranger, 2);
    CODEC_UNSIGNED(codec, &leader->trail.count, TRAIL_CAPACITY);
    for (int i = 0; i < leader->trail.count; i++)
        lay_out_point_near(codec, &leader->trail.points[i], leader->tracker.seen);
}

static void lay_out_crowd(Codec *codec, Crowd *crowd, Vector2 robot) {
    CODEC_UNSIGNED(codec, &crowd->count, CROWD_CAPACITY);
    codec_floats(codec, &crowd->lateness, 1, 0, LONGEST_LATENCY);
    for (Passerby *member = crowd->members; member < crowd->members + crowd->count; member++) {
        codec_bytes(codec, &member->id, sizeof member->id);
        codec_bytes(codec, &member->fingerprint, sizeof member->fingerprint);
        lay_out_point_near(codec, &member->seen, robot);
        lay_out_filter(codec, &member->filter);
        codec_floats(codec, &member->radius, 1, 0, WIDEST_BYSTANDER);
        codec_floats(codec, &member->age, 1, 0, CROWD_PATIENCE);
    }
}

static void lay_out_navigation(Codec *codec, Follower *follower) {
    CODEC_UNSIGNED(codec, &follower->navigates, 1);
    if (!follower->navigates)
        return;
    filter_lay_out(codec, &follower->filter);
    lay_out_crowd(codec, &follower->crowd, pose_place(follower->watchdog.measured));
    CODEC_UNSIGNED(codec, &follower->detour.seeks, 1);
    codec_floats(codec, &follower->detour.obstructed_for, 1, 0, DETOUR_RETRY_TIME);
}

static void lay_out_clock(Codec *codec, Follower *follower) {
    codec_finite_double(codec, &follower->t);
    codec_finite_double(codec, &follower->command.v);
    codec_finite_double(codec, &follower->command.omega);
}

/* Layout 1 knew only the tracker, and one phase for the whole loop. */
static void read_first_layout(Codec *codec, Follower *follower) {
    enum {
        NEW,
        SEARCHING,
        PURSUING,
        HOLDING,
        LOST
    };
    Leader *leader = &follower->leader;
    uint32_t phase = NEW;
    lay_out_tracker(codec, &leader->tracker);
    lay_out_clock(codec, follower);
    codec_finite_floats(codec, leader->stranger, 2);
    codec_floats(codec, &follower->period, 1, 0, FOLLOW_LOST_AFTER);
    CODEC_UNSIGNED(codec, &phase, LOST);
    follower->started = phase != NEW;
    follower->holding = phase == HOLDING;
    leader->state = phase == LOST       ? LEADER_LOST
                    : phase >= PURSUING ? LEADER_TRACKED
                                        : LEADER_AWAITED;
    leader->heard = leader->feed.changed = leader->tracker.t;
}

void follower_lay_out(Codec *codec, Follower *follower) {
    const Leader *leader = &follower->leader;
    if (codec->version == 1) {
        read_first_layout(codec, follower);
    } else {
        CODEC_UNSIGNED(codec, &follower->started, 1);
        CODEC_UNSIGNED(codec, &follower->holding, 1);
        CODEC_UNSIGNED(codec, &follower->settled, 1);
        lay_out_clock(codec, follower);
        codec_floats(codec, &follower->period, 1, 0, FOLLOW_LOST_AFTER);
        history_lay_out(codec, &follower->history);
        watchdog_lay_out(codec, &follower->watchdog);
        codec_bytes(codec, &follower->target, sizeof follower->target);
        lay_out_leader(codec, &follower->leader, follower);
        lay_out_navigation(codec, follower);
    }
    codec->failed |= leader->state == LEADER_TRACKED &&
                     !(tracker_is_sound(&leader->tracker) && leader->tracker.t <= follower->t);
}
