#include "solvers/follow/samples.h"

#include "solvers/scalar.h"

enum {
    LEAST_SIGHTINGS = 4
};

#define LEAST_FUTURE 1.2
#define LEAST_SPACING 0.1

/* The robot that the paper's form is trained with: it pursues the sighting before the latest. */
#define PURSUER_START 1.2
#define PURSUER_RANGE 0.8
#define PURSUER_GAIN 2.5 /* 1/s */
#define PURSUER_SPEED 2.0
#define PURSUER_TURN_RATE 2.0

/* Walks along a track and finds its moments. Start from {track}. */
typedef struct {
    const Track *track;
    size_t first, last; /* the unbroken stretch around the present point */
    double next_moment;
} Cursor;

/* Call it for each index in turn. */
static bool cursor_is_moment(Cursor *cursor, size_t index) {
    const double *t = cursor->track->t;
    if (index == 0 || index > cursor->last) {
        cursor->first = cursor->last = index;
        cursor->next_moment = t[index];
        while (cursor->last + 1 < cursor->track->count &&
               t[cursor->last + 1] - t[cursor->last] <= FOLLOW_LOST_AFTER + TIME_ROUNDING)
            cursor->last++;
    }
    if (index + 1 < cursor->first + LEAST_SIGHTINGS || t[index] < cursor->next_moment ||
        t[index] + LEAST_FUTURE > t[cursor->last] + TIME_ROUNDING)
        return false;
    cursor->next_moment = t[index] + LEAST_SPACING - TIME_ROUNDING;
    return true;
}

size_t track_moments(const Track *track) {
    Cursor cursor = {.track = track};
    size_t count = 0;
    for (size_t i = 0; i < track->count; i++)
        count += cursor_is_moment(&cursor, i);
    return count;
}

static Vector2 replayed_point(const Track *track, const Replay *replay, size_t index) {
    return (Vector2){track->x[index], replay->mirrored ? -track->y[index] : track->y[index]};
}

static Vector2 future_point(const Cursor *cursor, const Replay *replay, size_t index,
                            double horizon) {
    const double *t = cursor->track->t;
    double when = t[index] + horizon;
    size_t before = index, after = cursor->last;
    if (when > t[after] + TIME_ROUNDING)
        return (Vector2){NAN, NAN};
    while (after - before > 1) {
        size_t middle = before + (after - before) / 2;
        *(t[middle] < when ? &before : &after) = middle;
    }
    return vector2_between(replayed_point(cursor->track, replay, before),
                           replayed_point(cursor->track, replay, after),
                           clamp((when - t[before]) / (t[after] - t[before]), 0, 1));
}

static Observer pursuer_start(Vector2 first, Vector2 second) {
    Vector2 ahead = vector2_unit(vector2_subtract(second, first), (Vector2){1, 0});
    Vector2 start = vector2_step(first, -PURSUER_START, ahead);
    return (Observer){.pose = {start.x, start.y, vector2_angle(ahead)}};
}

static void pursue(Observer *robot, Vector2 seen, double dt) {
    PlanarPose *pose = &robot->pose;
    double bearing = bearing_from(*pose, seen);
    double turn = clamp(bearing, -PURSUER_TURN_RATE * dt, PURSUER_TURN_RATE * dt);
    double gap = vector2_distance(seen, (Vector2){pose->x, pose->y}) - PURSUER_RANGE;
    robot->speed =
        clamp(gap * fmin(PURSUER_GAIN, 1 / dt), 0, PURSUER_SPEED) * fmax(cos(bearing - turn), 0);
    pose->theta += turn;
    pose->x += robot->speed * dt * cos(pose->theta);
    pose->y += robot->speed * dt * sin(pose->theta);
}

size_t track_replay(const Track *track, const FollowModel *model, Replay *replay,
                    FollowSample *samples) {
    Cursor cursor = {.track = track};
    Tracker tracker = {0};
    Observer robot = {0};
    size_t count = 0;
    for (size_t i = 0; i < track->count; i++) {
        bool is_moment = cursor_is_moment(&cursor, i);
        Vector2 seen = replayed_point(track, replay, i);
        if (replay->noise > 0) {
            seen.x += replay->noise * random_normal(&replay->random);
            seen.y += replay->noise * random_normal(&replay->random);
        }
        if (i == cursor.first) {
            robot = pursuer_start(replayed_point(track, replay, i),
                                  replayed_point(track, replay, i + (i < cursor.last)));
            tracker_start(&tracker, model->tracker, track->t[i], seen);
            continue;
        }
        if (model->form == FORM_ROBOT)
            pursue(&robot, tracker.seen, track->t[i] - tracker.t);
        tracker_update(&tracker, model->tracker, track->t[i], seen);
        if (!is_moment || replay->phase++ % replay->stride != 0)
            continue;

        FollowSample *sample = &samples[count++];
        *sample = (FollowSample){.forecast = forecast_from(model, &tracker, &robot),
                                 .seen = seen,
                                 .filtered = tracker_position(&tracker, FILTER_MAIN),
                                 .filtered_velocity = tracker_velocity(&tracker, FILTER_MAIN),
                                 .noise_variance = tracker.scatter};
        for (int k = 0; k < FOLLOW_HORIZONS; k++)
            sample->future[k] = future_point(&cursor, replay, i, follow_horizons[k]);
    }
    return count;
}

double tracks_mean_speed(const Track *tracks, size_t count) {
    double sum = 0, spans = 0;
    for (const Track *track = tracks; track < tracks + count; track++)
        for (size_t from = 0, to = 1; to < track->count; to++) {
            double duration = track->t[to] - track->t[from];
            if (duration < 0.5)
                continue;
            sum += vector2_distance(track_point(track, from), track_point(track, to)) / duration;
            spans++;
            from = to;
        }
    return spans > 0 ? sum / spans : 0;
}

void track_filter(const Track *track, TrackerSettings settings, Tracker *tracker) {
    tracker_start(tracker, settings, track->t[0], track_point(track, 0));
    for (size_t i = 1; i < track->count; i++)
        tracker_update(tracker, settings, track->t[i], track_point(track, i));
}
