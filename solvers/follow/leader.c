#include "solvers/follow/leader.h"

#include "solvers/follow/predictor.h"

#define FASTEST_WALK 3.0 /* m/s */
#define BODY_WIDTH 0.25  /* how far a detector's idea of the same person may jump */

bool leader_stranger(const Leader *leader, Vector2 *place) {
    Vector2 offset = {leader->stranger[0], leader->stranger[1]};
    *place = vector2_add(leader->tracker.seen, offset);
    return vector2_squared(offset) > 0;
}

/* A repeated sighting does not postpone the time at which a new one is due. */
static double last_news(const Leader *leader) {
    return fmin(leader->feed.changed, leader->heard);
}

bool leader_is_overdue(const Leader *leader, double t) {
    return t > leader->heard &&
           t - last_news(leader) - leader->excused > feed_patience(&leader->feed);
}

/* A walker's reach grows while they are unseen, and would in the end take in a bystander. So a
 * sighting that fits a refused one better than it fits the person is refused too. */
static bool is_same_person(const Leader *leader, double unseen, Vector2 seen) {
    const Tracker *tracker = &leader->tracker;
    double blur = BODY_WIDTH + 5 * leader_noise(leader);
    Vector2 velocity = tracker_velocity(tracker, FILTER_MAIN), stranger;
    double top_speed = fmax(FASTEST_WALK, 1.2 * vector2_length(velocity));
    if (vector2_distance(seen, tracker->seen) > top_speed * unseen + blur)
        return false;
    Vector2 expected = vector2_step(tracker_position(tracker, FILTER_MAIN), unseen, velocity);
    double miss = vector2_distance(seen, expected);
    return !leader_stranger(leader, &stranger) || miss < blur ||
           miss < vector2_distance(seen, stranger);
}

double leader_time_made(const Leader *leader, const Sighting *sighting, double t) {
    return sighting->stamped    ? sighting->time
           : sighting->relative ? t - leader->estimate.latency
                                : t;
}

Vector2 leader_place(const Leader *leader, const Sighting *sighting, double t) {
    if (!sighting->relative)
        return sighting->position;
    return pose_log_place(&leader->poses, leader_time_made(leader, sighting, t),
                          sighting->position);
}

/* A new estimate of the latency moves the whole track, and not the person along it. */
static void revise_latency(Leader *leader, const LeaderInput *input, bool fresh, Vector2 *seen) {
    const Sighting *sighting = input->sighting;
    leader->latency = 0;
    if (!sighting->relative || sighting->stamped)
        return;
    latency_observe(&leader->estimate, &leader->poses, input->t, sighting->position, fresh);
    Vector2 revised = leader_place(leader, sighting, input->t);
    leader->tracker.seen = vector2_add(leader->tracker.seen, vector2_subtract(revised, *seen));
    leader->latency = leader->estimate.latency;
    *seen = revised;
}

/* `held` is how long the sighting before this one may have been out of date. */
static SightingFate take(Leader *leader, const LeaderInput *input, double held) {
    Tracker *tracker = &leader->tracker;
    Vector2 seen = leader_place(leader, input->sighting, input->t);
    double time = input->sighting->stamped ? input->sighting->time : input->t;
    double unseen = fmax(time - tracker->t, input->was_stale ? FOLLOW_LOST_AFTER : held);
    bool same = leader->state == LEADER_TRACKED && is_same_person(leader, unseen, seen);
    if (!same && leader->state != LEADER_AWAITED && !input->reacquire) {
        leader->stranger[0] = (float)(seen.x - tracker->seen.x);
        leader->stranger[1] = (float)(seen.y - tracker->seen.y);
        return leader->state == LEADER_TRACKED ? SIGHTING_REFUSED : SIGHTING_NONE;
    }
    bool fresh = !same || input->was_stale;
    if (fresh || time > tracker->t) {
        revise_latency(leader, input, fresh, &seen);
        (fresh ? tracker_start : tracker_update)(tracker, input->tracker, time, seen);
    }
    if (!same)
        leader->trail.count = 0;
    trail_extend(&leader->trail, tracker_position(tracker, FILTER_QUICK),
                 (Vector2){input->robot.x, input->robot.y});
    leader->state = LEADER_TRACKED;
    leader->heard = input->t;
    leader->lateness = (float)clamp(leader_age(leader, input->t), 0, LONGEST_LATENCY);
    leader->excused = leader->stranger[0] = leader->stranger[1] = 0;
    return SIGHTING_TAKEN;
}

/* A slow detector's sighting is missing only from the call at which it was due. */
static double time_lost(const Leader *leader, const LeaderInput *input) {
    double due = last_news(leader) + feed_interval(&leader->feed) - input->period;
    return fmax(leader->heard, due) + leader->excused + FOLLOW_LOST_AFTER;
}

SightingFate leader_observe(Leader *leader, const LeaderInput *input) {
    const Sighting *sighting = input->sighting;
    double t = input->t;
    if (leader->poses.count || input->relative)
        pose_log_add(&leader->poses, t, input->robot);
    bool too_old = sighting && sighting->stamped && t - sighting->time > LONGEST_LATENCY;
    /* A person who sets off covers about half a walker's reach before a slow detector shows it. */
    double held = fmin(t - leader->feed.changed, feed_patience(&leader->feed)) / 2;
    FeedVerdict verdict = feed_take(&leader->feed, sighting, t, input->robot, input->driving);

    bool tracked = leader->state == LEADER_TRACKED;
    if (tracked) {
        trail_advance(&leader->trail, (Vector2){input->robot.x, input->robot.y});
        bool missing =
            !sighting && t + input->period - last_news(leader) > feed_patience(&leader->feed);
        if (missing && trail_turns_corner(&leader->trail, leader->tracker.seen))
            leader->excused = (float)fmin(leader->excused + input->elapsed, LONGEST_CORNER);
        if (!input->was_stale && t > time_lost(leader, input) + TIME_ROUNDING)
            leader->state = LEADER_LOST;
    }
    Vector2 stranger;
    if (verdict == FEED_REPEAT && leader->state == LEADER_TRACKED &&
        !leader_stranger(leader, &stranger))
        leader->heard = t;
    /* While the clock stands still, no walk can be judged. */
    bool informs = verdict == FEED_NEWS || verdict == FEED_CONFIRMATION;
    bool judges = tracked ? informs && t > leader->heard : !leader->feed.frozen;
    SightingFate fate = too_old ? SIGHTING_TOO_OLD : SIGHTING_NONE;
    if (sighting && !too_old && (judges || (input->reacquire && verdict != FEED_NOTHING)))
        fate = take(leader, input, held);
    if (leader->state == LEADER_TRACKED && !leader->feed.frozen &&
        t > time_lost(leader, input) - TIME_ROUNDING)
        leader->state = LEADER_LOST;
    return fate;
}
