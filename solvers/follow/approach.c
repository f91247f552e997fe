#include "solvers/follow/approach.h"

#include "solvers/drive/unicycle.h"

#define STOP_BY (FOLLOW_LOST_AFTER - LATE_CALL) /* seconds unseen */
#define LEAST_VALIDITY 0.3

#define NOISE_MARGIN 3       /* standard deviations */
#define UNREST_MARGIN 0.4    /* seconds of the person's unexpected velocity */
#define SURE_PACE 0.8        /* the share of their speed that they are counted on to keep */
#define USUAL_MOTOR_TIME 0.2 /* s for which a base rolls on */

#define CLEARANCE_SHARE 0.5  /* of the wanted distance: what must remain after an emergency stop */
#define CORNER_CLEARANCE 0.6 /* m; from further back, the robot may not see round the corner */
#define HEEL 0.4             /* m behind a walker's centre, with a gap to spare */

double approach_validity(double period) {
    return fmax(1.5 * period, LEAST_VALIDITY);
}

static double clearance_of(const Approach *now) {
    double clearance = CLEARANCE_SHARE * now->settings->distance;
    if (now->leader->excused > 0)
        clearance = fmin(clearance, CORNER_CLEARANCE);
    return now->nose > 0 ? fmax(clearance, fmin(now->nose + HEEL, now->settings->distance))
                         : clearance;
}

/* The robot may not advance on a sighting inside the wanted distance. Aiming at that very distance
 * would have it stop and start, so it keeps back by what the sensor and the person's changes of
 * pace may take off the range. For the same reason it keeps far enough back not to have to brake
 * while it waits for a late or slow sighting. */
double approach_aim(const Approach *now) {
    const Leader *leader = now->leader;
    double distance = now->settings->distance, noise = leader_noise(leader);
    if (now->forecast.standing)
        return distance + noise;
    double margin = hypot(NOISE_MARGIN * noise, UNREST_MARGIN * sqrt(leader->tracker.unrest));
    double pace = fmax(now->receding, 0);
    double blind =
        leader->lateness + now->settings->delay + fmax(feed_interval(&leader->feed), now->period);
    double stopping = pace * blind + square(pace) / (2 * now->decel);
    return margin + fmax(distance, clearance_of(now) + stopping);
}

double approach_time_left(const Approach *now) {
    const Leader *leader = now->leader;
    double unseen =
        leader->feed.frozen ? now->t - leader->feed.changed : leader_unseen(leader, now->t);
    /* The slowest supported detectors take about as long as that from one sighting to the next. */
    double interval = feed_interval(&leader->feed);
    bool slow = interval > 1.5 * now->period;
    return fmax(STOP_BY, slow ? feed_patience(&leader->feed) : 0) - unseen;
}

/* The speed from which the robot comes down to the person's pace outside the wanted distance. The
 * filters lag a person who slows, so that pace is taken low. */
static double pacing_speed(const Approach *now, double decel) {
    Vector2 robot = {now->robot.x, now->robot.y};
    Vector2 seen = vector2_step(now->leader->tracker.seen, now->age, now->forecast.velocity);
    double range = fmin(now->range, vector2_distance(seen, robot));
    double pace = fmin(SURE_PACE * now->receding, now->receding);
    double held = now->period + (now->forecast.standing ? USUAL_MOTOR_TIME : 0);
    return fmax(0, pace + braking_speed(range - now->settings->distance, decel, held));
}

/* The robot could stop clear of the person if they halted where last seen, and short of them even
 * if no further command came. It has braked by the time that they count as lost. */
double approach_speed(const Approach *now, double v) {
    const Leader *leader = now->leader;
    double decel = now->decel;
    double range = vector2_distance(leader->tracker.seen, (Vector2){now->robot.x, now->robot.y});
    double validity = approach_validity(now->period);
    bool overdue = leader_is_overdue(leader, now->t);
    v = fmin(v, pacing_speed(now, decel));
    v = fmin(v, braking_speed(range - clearance_of(now), decel, overdue ? validity : now->period));
    v = fmin(v, braking_speed(range, decel, validity));
    double most = 0.999 * decel * fmax(approach_time_left(now) - now->period, 1e-9);
    return overdue ? clamp(v, -most, most) : v;
}

bool approach_intrudes(const FollowSettings *settings, PlanarPose robot, Vector2 place, double v) {
    Vector2 offset = vector2_subtract(place, (Vector2){robot.x, robot.y});
    return vector2_squared(offset) < square(settings->distance) &&
           v * vector2_dot(offset, direction_of(robot.theta)) >= 0;
}
