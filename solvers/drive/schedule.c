#include "solvers/drive/schedule.h"

static const double rest_speed = 1e-3; /* m/s; a slower and very short leg has no direction */

static double leg_time(const SchedulePoint *stop) {
    return stop[1].time - stop[0].time;
}

static Vector2 leg_chord(const SchedulePoint *stop) {
    return vector2_subtract(stop[1].place, stop[0].place);
}

static void lay_straight_legs(SchedulePoint *stops, const Waypoint *points, size_t count,
                              bool reversing, double tolerance) {
    Vector2 earlier = {0, 0};
    bool reversed = false;
    double distance = 0;
    for (size_t i = 0; i < count; i++) {
        bool last = i + 1 == count;
        Vector2 leg = last ? (Vector2){0, 0} : waypoints_leg(&points[i]);
        double length = vector2_length(leg), time = last ? 1 : points[i + 1].time - points[i].time;
        bool rests = length < fmin(tolerance / 2, rest_speed * time);
        if (!rests) {
            reversed = reversing && waypoints_reversed(&points[i], earlier, reversed);
            earlier = leg;
        }
        stops[i] = (SchedulePoint){.time = points[i].time,
                                   .distance = distance,
                                   .place = {points[i].pose.x, points[i].pose.y},
                                   .leaving = leg,
                                   .arriving = leg,
                                   .rests = rests,
                                   .reversed = reversed};
        distance += length;
    }
}

/* Whether a cubic may end with this velocity: it must keep its direction, and near its chord. */
static bool suits(const SchedulePoint *stop, Vector2 velocity, double tolerance) {
    Vector2 chord = leg_chord(stop);
    double bend = vector2_length(vector2_subtract(vector2_scale(velocity, leg_time(stop)), chord));
    return !stop->rests && bend <= 0.6 * vector2_length(chord) && bend <= 3 * tolerance;
}

/* Gives both legs at `stop` the velocity of the parabola through it and its neighbours. */
static bool smooth_at(SchedulePoint *stop, double tolerance) {
    SchedulePoint *before = stop - 1;
    double earlier = leg_time(before), later = leg_time(stop);
    Vector2 velocity = vector2_scale(vector2_add(vector2_scale(leg_chord(before), later / earlier),
                                                 vector2_scale(leg_chord(stop), earlier / later)),
                                     1 / (earlier + later));
    if (!suits(before, velocity, tolerance) || !suits(stop, velocity, tolerance))
        return false;
    before->arriving = vector2_scale(velocity, earlier);
    stop->leaving = vector2_scale(velocity, later);
    return true;
}

/* A leg that is smooth at one end only becomes a parabola, unless its other end is a corner. */
static void smooth_legs(SchedulePoint *stops, size_t count, double tolerance) {
    for (size_t i = 1; i + 1 < count; i++) {
        if (!smooth_at(&stops[i], tolerance))
            continue;
        if (i == 1)
            stops[0].leaving =
                vector2_subtract(vector2_scale(leg_chord(stops), 2), stops[0].arriving);
        if (i + 2 == count)
            stops[i].arriving =
                vector2_subtract(vector2_scale(leg_chord(&stops[i]), 2), stops[i].leaving);
    }
}

static double heading_on_arrival(const SchedulePoint *stop) {
    return stop->rests ? stop->heading + stop->turn : leg_heading(stop->arriving, stop->reversed);
}

/* A rest turns between the given headings or, without them, from the last leg's to the next's. */
static void set_headings(SchedulePoint *stops, const Waypoint *points, size_t count) {
    double next = NAN;
    for (size_t i = count; i-- > 0;) {
        SchedulePoint *stop = &stops[i];
        double given = points[i].pose.theta;
        if (!stop->rests)
            stop->heading = leg_heading(stop->leaving, stop->reversed);
        else if (!isnan(given))
            stop->heading = given;
        else
            stop->heading = i && !stop[-1].rests ? heading_on_arrival(stop - 1) : next;
        next = stop->heading;
    }
    for (size_t i = 0; i < count; i++) {
        if (isnan(stops[i].heading))
            stops[i].heading = i ? stops[i - 1].heading : 0;
        if (i && stops[i - 1].rests)
            stops[i - 1].turn = wrap_angle(stops[i].heading - stops[i - 1].heading);
    }
}

/* Only ranks the points, with a jump at a corner spread over a usual control step. */
static void find_hardest(Schedule *schedule) {
    const double step = 0.1;
    double most[DEMAND_KINDS] = {0}, arrival = 0;
    Control last = {0, 0};
    for (size_t i = 0; i + 1 < schedule->count; i++) {
        const SchedulePoint *stop = &schedule->stops[i];
        double time = leg_time(stop), jump = i ? fabs(wrap_angle(stop->heading - arrival)) : 0;
        double span = i ? fmax(step, fmin(time, leg_time(stop - 1))) : INFINITY;
        arrival = heading_on_arrival(stop);
        Control now = {(stop->reversed ? -1 : 1) * (stop[1].distance - stop->distance) / time,
                       wrap_angle(arrival - stop->heading) / time};
        bool smooth = stop->leaving.x != stop->arriving.x || stop->leaving.y != stop->arriving.y;
        span = smooth ? span : i ? step : INFINITY;
        const double demands[] = {now.v, -now.v, fabs(now.omega) + jump / step,
                                  fabs(now.v - last.v) / span,
                                  fabs(now.omega - last.omega) / span + jump / square(step)};
        for (int demand = 0; demand < DEMAND_KINDS; demand++) {
            if (i == 0 || demands[demand] > most[demand]) {
                most[demand] = demands[demand];
                schedule->hardest[demand] = stop->time;
            }
        }
        last = now;
    }
}

bool schedule_build(Schedule *schedule, Arena *arena, const Waypoint *points, size_t count,
                    bool reversing, double tolerance) {
    *schedule =
        (Schedule){.stops = arena_alloc(arena, count * sizeof(SchedulePoint)), .count = count};
    if (!schedule->stops)
        return false;
    lay_straight_legs(schedule->stops, points, count, reversing, tolerance);
    smooth_legs(schedule->stops, count, tolerance);
    set_headings(schedule->stops, points, count);
    find_hardest(schedule);
    return true;
}

/* The last stop that is not after `time`, searching onwards from `low` in growing strides. */
static size_t stop_before(const Schedule *schedule, size_t low, double time) {
    size_t stride = 1;
    for (; low + stride < schedule->count && schedule->stops[low + stride].time <= time;
         stride *= 2)
        low += stride;
    while (stride /= 2)
        if (low + stride < schedule->count && schedule->stops[low + stride].time <= time)
            low += stride;
    return low;
}

static double share_of_leg(const SchedulePoint *stop, double time) {
    return clamp((time - stop->time) / leg_time(stop), 0, 1);
}

static PlanarPose pose_on_leg(const SchedulePoint *stop, double time) {
    double share = share_of_leg(stop, time);
    Moving at = cubic_between((Moving){stop->place, stop->leaving},
                              (Moving){stop[1].place, stop->arriving}, share);
    double heading =
        stop->rests ? stop->heading + share * stop->turn : leg_heading(at.velocity, stop->reversed);
    return (PlanarPose){at.place.x, at.place.y, heading};
}

void schedule_sample(const Schedule *schedule, double time, double step, size_t count,
                     PlanarPose *poses) {
    size_t index = 0;
    for (size_t k = 0; k < count; k++) {
        double now = time + (double)k * step;
        index = stop_before(schedule, index, now);
        const SchedulePoint *stop = &schedule->stops[index];
        poses[k] = index + 1 < schedule->count
                       ? pose_on_leg(stop, now)
                       : (PlanarPose){stop->place.x, stop->place.y, stop->heading};
    }
}

double schedule_remaining(const Schedule *schedule, double time) {
    const SchedulePoint *stop = &schedule->stops[stop_before(schedule, 0, time)];
    const SchedulePoint *last = &schedule->stops[schedule->count - 1];
    if (stop == last)
        return 0;
    return last->distance - stop->distance -
           share_of_leg(stop, time) * (stop[1].distance - stop->distance);
}
