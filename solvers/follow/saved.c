/* The follower's state as bytes. Parts that are not in use take no room. */
#include "solvers/follow/follower.h"

#define LARGEST 1e30 /* for what only has to be finite */

static void lay_out_double(Codec *codec, double *value) {
    codec_doubles(codec, value, 1, -LARGEST, LARGEST);
}

static void lay_out_float(Codec *codec, float *value) {
    codec_floats(codec, value, 1, -LARGEST, LARGEST);
}

static void lay_out_size(Codec *codec, float *value) {
    codec_floats(codec, value, 1, 0, LARGEST);
}

static void lay_out_point(Codec *codec, Vector2 *point) {
    lay_out_double(codec, &point->x);
    lay_out_double(codec, &point->y);
}

/* In half the room, for a value that is close to one which is already known. */
static void lay_out_near(Codec *codec, double *value, double known) {
    float offset = (float)(*value - known);
    lay_out_float(codec, &offset);
    if (!codec->out)
        *value = known + offset;
}

static void lay_out_point_near(Codec *codec, Vector2 *point, Vector2 known) {
    lay_out_near(codec, &point->x, known.x);
    lay_out_near(codec, &point->y, known.y);
}

static void lay_out_pose_near(Codec *codec, PlanarPose *pose, PlanarPose known) {
    lay_out_near(codec, &pose->x, known.x);
    lay_out_near(codec, &pose->y, known.y);
    lay_out_near(codec, &pose->theta, known.theta);
}

static void lay_out_filter(Codec *codec, TrackFilter *filter) {
    float *members[] = {&filter->x,  &filter->y,  &filter->vx, &filter->vy,
                        &filter->pp, &filter->pv, &filter->vv};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        lay_out_float(codec, members[i]);
}

static void lay_out_tracker(Codec *codec, Tracker *tracker) {
    lay_out_double(codec, &tracker->t);
    lay_out_point(codec, &tracker->seen);
    codec_doubles(codec, &tracker->unrest, 1, 0, LARGEST);
    for (int kind = 0; kind < FILTER_COUNT; kind++)
        lay_out_filter(codec, &tracker->filters[kind]);
    float *members[] = {&tracker->rest_x,    &tracker->rest_y,   &tracker->rest_variance,
                        &tracker->stillness, &tracker->before_x, &tracker->before_y,
                        &tracker->before_dt, &tracker->scatter,  &tracker->evidence,
                        &tracker->variance,  &tracker->swerve};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        lay_out_float(codec, members[i]);
}

static void lay_out_feed(Codec *codec, Feed *feed, const Follower *follower) {
    CODEC_UNSIGNED(codec, &feed->started, 1);
    CODEC_UNSIGNED(codec, &feed->frozen, 1);
    CODEC_UNSIGNED(codec, &feed->skipped, 1);
    lay_out_point(codec, &feed->position);
    lay_out_double(codec, &feed->time);
    lay_out_near(codec, &feed->came, follower->t);
    lay_out_near(codec, &feed->changed, follower->t);
    lay_out_pose_near(codec, &feed->robot, follower->watchdog.measured);
    codec_floats(codec, feed->gaps, COUNT_OF(feed->gaps), 0, FEED_LONGEST_INTERVAL);
}

static void lay_out_poses(Codec *codec, PoseLog *log, const Follower *follower) {
    CODEC_UNSIGNED(codec, &log->count, POSE_LOG_CAPACITY);
    for (int i = 0; i < log->count; i++) {
        lay_out_near(codec, &log->times[i], follower->t);
        lay_out_pose_near(codec, &log->poses[i], follower->watchdog.measured);
    }
}

static void lay_out_estimate(Codec *codec, LatencyEstimate *estimate, const Follower *follower) {
    lay_out_size(codec, &estimate->samples);
    if (estimate->samples == 0)
        return;
    PlanarPose robot = follower->watchdog.measured;
    lay_out_near(codec, &estimate->t, follower->t);
    codec_floats(codec, &estimate->latency, 1, 0, LONGEST_LATENCY);
    for (int i = 0; i < LATENCY_GUESSES; i++) {
        lay_out_point_near(codec, &estimate->guesses[i].seen, (Vector2){robot.x, robot.y});
        lay_out_filter(codec, &estimate->guesses[i].filter);
        lay_out_size(codec, &estimate->guesses[i].misses);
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
    codec_floats(codec, leader->stranger, 2, -LARGEST, LARGEST);
    CODEC_UNSIGNED(codec, &leader->trail.count, TRAIL_CAPACITY);
    for (int i = 0; i < leader->trail.count; i++)
        lay_out_point_near(codec, &leader->trail.points[i], leader->tracker.seen);
}

static void lay_out_history(Codec *codec, History *history) {
    CODEC_UNSIGNED(codec, &history->count, HISTORY_CAPACITY);
    for (Sent *sent = history->sent; sent < history->sent + history->count; sent++) {
        lay_out_float(codec, &sent->v);
        lay_out_float(codec, &sent->omega);
        lay_out_size(codec, &sent->age);
    }
}

static void lay_out_clock(Codec *codec, Follower *follower) {
    lay_out_double(codec, &follower->t);
    lay_out_double(codec, &follower->command.v);
    lay_out_double(codec, &follower->command.omega);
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
    codec_floats(codec, leader->stranger, 2, -LARGEST, LARGEST);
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
        lay_out_clock(codec, follower);
        codec_floats(codec, &follower->period, 1, 0, FOLLOW_LOST_AFTER);
        lay_out_history(codec, &follower->history);
        watchdog_lay_out(codec, &follower->watchdog);
        codec_bytes(codec, &follower->target, sizeof follower->target);
        lay_out_leader(codec, &follower->leader, follower);
    }
    codec->failed |= leader->state == LEADER_TRACKED &&
                     !(tracker_is_sound(&leader->tracker) && leader->tracker.t <= follower->t);
}
