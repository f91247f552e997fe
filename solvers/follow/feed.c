#include "solvers/follow/feed.h"

#define UNKNOWN_INTERVAL 0.5 /* s; the slowest detector that is allowed for before it is timed */
#define JITTER 1.25
#define LEAST_FREEZE 0.3 /* s; rounded sightings repeat for a while by chance */
#define LEAST_MOVE 0.05  /* m or rad that any working sensor would notice */

/* The median, so that one occlusion does not pass for a slow detector. */
double feed_interval(const Feed *feed) {
    const float *gaps = feed->gaps;
    return gaps[0] < gaps[1] ? clamp(gaps[2], gaps[0], gaps[1]) : clamp(gaps[2], gaps[1], gaps[0]);
}

double feed_patience(const Feed *feed) {
    double interval = feed_interval(feed);
    return JITTER * (interval > 0 ? interval : UNKNOWN_INTERVAL);
}

static void note_gap(Feed *feed, double gap) {
    if (gap <= 0 || gap > FEED_LONGEST_INTERVAL)
        return;
    bool first = feed->gaps[0] == 0;
    feed->gaps[2] = first ? (float)gap : feed->gaps[1];
    feed->gaps[1] = first ? (float)gap : feed->gaps[0];
    feed->gaps[0] = (float)gap;
}

static bool has_moved(const Feed *feed, PlanarPose robot) {
    return pose_distance(feed->robot, robot) + fabs(pose_turn(feed->robot, robot)) > LEAST_MOVE;
}

FeedVerdict feed_take(Feed *feed, const Sighting *sighting, double t, PlanarPose robot,
                      bool driving) {
    bool after_gap = feed->skipped;
    feed->skipped = !sighting;
    if (!sighting) {
        feed->frozen &= t - feed->came <= feed_patience(feed);
        return FEED_NOTHING;
    }
    bool same = feed->started && sighting->position.x == feed->position.x &&
                sighting->position.y == feed->position.y;
    bool old = feed->started && sighting->stamped && sighting->time <= feed->time;
    double waited = t - feed->changed;
    bool overdue = waited > feed_patience(feed);
    double interval = feed_interval(feed);
    bool keeps_up = interval > 0 && interval < JITTER * (t - feed->came); /* with the loop */
    feed->came = t;
    if (!old)
        feed->time = sighting->stamped ? sighting->time : t - FEED_LONGEST_INTERVAL;
    if (same && sighting->relative && (feed->frozen || (driving && has_moved(feed, robot)))) {
        feed->frozen |= overdue && waited > LEAST_FREEZE;
        return FEED_NOTHING;
    }
    if (old)
        return FEED_NOTHING;
    if (same && !after_gap)
        return overdue || keeps_up ? FEED_CONFIRMATION : FEED_REPEAT;
    if (feed->started)
        note_gap(feed, waited);
    if (!same)
        feed->robot = robot;
    feed->position = sighting->position;
    feed->changed = t;
    feed->started = true;
    feed->frozen = false;
    return FEED_NEWS;
}
