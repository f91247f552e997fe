#include "handlers/follow/model.h"
#include "handlers/follow/tracks.h"
#include "handlers/requests/planar.h"

enum {
    MAX_HORIZONS = 64,
    MAX_PREDICTIONS = 1000000,
    LEAST_POINTS = 2
};

typedef struct {
    const FollowModel *model;
    TrackerSettings tracker;
    Tracks tracks;
    double horizons[MAX_HORIZONS];
    size_t horizon_count;
    double now; /* NaN for each track's last time */
    bool has_robot;
    Observer robot; /* a speed of NaN stands for the person's own */
} Query;

static void read_horizons(Field field, Query *query) {
    if (!field_given(field)) {
        query->horizons[0] = 0.4;
        query->horizons[1] = 1.2;
        query->horizon_count = 2;
        return;
    }
    query->horizon_count = field_array(field, 1, MAX_HORIZONS);
    field_numbers(field, query->horizons, query->horizon_count, 0, FOLLOW_MAX_HORIZON);
}

static void read_robot(const Field *request, Query *query) {
    Field pose = field_at(request, "robot"), speed = field_at(request, "robot_speed");
    query->has_robot = field_given(pose);
    if (query->has_robot)
        query->robot.pose = read_planar_pose(pose);
    else if (query->model->form == FORM_ROBOT)
        field_fail(pose, "is required, as [x, y, theta], by a model of the robot form");
    query->robot.speed = field_given(speed) ? field_number(speed, -100, 100) : NAN;
}

static void read_now(Field field, Query *query) {
    query->now = field_given(field) ? field_number(field, -TIME_LIMIT, TIME_LIMIT) : NAN;
    for (size_t i = 0; i < query->tracks.count; i++) {
        const Track *track = &query->tracks.items[i];
        double last = track->t[track->count - 1];
        if (query->now < last - TIME_ROUNDING) {
            field_fail(field, "is %.15g, before tracks[%zu].t[%zu], %.15g; use the tracks' clock",
                       query->now, i, track->count - 1, last);
            return;
        }
    }
}

static Tracks read_any_tracks(Call *call, Field field) {
    if (call->body_type != BODY_CSV) {
        Field unit = field_at(&call->root, "time_unit");
        if (field_given(unit))
            field_fail(unit, "applies only to a table; tracks in JSON are in seconds");
        return read_tracks(field, LEAST_POINTS);
    }
    if (field_given(field))
        field_fail(field, "cannot be given beside a CSV body");
    const Table *table = call_body_table(call);
    return table ? read_table_tracks(call, table, LEAST_POINTS) : (Tracks){0};
}

static void write_predictions(Buffer *out, const Query *query, const Forecast *forecast,
                              double age) {
    write_array(out, "predictions");
    for (size_t h = 0; h < query->horizon_count; h++) {
        double ahead = age + query->horizons[h];
        Vector2 position = forecast_position(forecast, ahead);
        write_object(out, NULL);
        write_number(out, "horizon", query->horizons[h]);
        write_number(out, "x", position.x);
        write_number(out, "y", position.y);
        write_number(out, "radius", forecast_radius(query->model, forecast, ahead));
        if (query->has_robot)
            write_number(out, "bearing", bearing_from(query->robot.pose, position));
        write_object_end(out);
    }
    write_array_end(out);
}

static void write_result(Call *call, const Query *query, size_t index) {
    Buffer *out = &call->reply;
    const Track *track = &query->tracks.items[index];
    double age = isnan(query->now) ? 0 : fmax(query->now - track->t[track->count - 1], 0);
    if (age > FOLLOW_LOST_AFTER + TIME_ROUNDING) {
        write_text(out, "status", "lost");
        write_raw(out, "predictions", "[]", 2);
        return;
    }
    Tracker tracker;
    track_filter(track, query->tracker, &tracker);
    Observer robot = query->robot;
    if (isnan(robot.speed))
        robot.speed = vector2_length(tracker_velocity(&tracker, FILTER_MAIN));
    Forecast forecast = forecast_from(query->model, &tracker, &robot);
    forecast_correct(query->model, &forecast);

    double speed = vector2_length(forecast.velocity);
    if (speed > IMPLAUSIBLE_SPEED)
        call_warn(call, "tracks[%zu] moves at %.3g m/s; check that it is in metres and seconds",
                  index, speed);
    if (tracker.before_dt == 0)
        call_warn(call,
                  "tracks[%zu] ends with one point after a gap of over %g s, so its motion "
                  "is unknown; check that t is in seconds, or give a table's time_unit",
                  index, TRACKER_RESTART_GAP);
    write_text(out, "status", forecast.standing ? "standing" : "moving");
    write_number(out, "speed", speed);
    if (!forecast.standing)
        write_number(out, "heading", vector2_angle(forecast.velocity));
    write_predictions(out, query, &forecast, age);
}

static void *prepare(Call *call) {
    const Field *request =
        call_fields(call, "model tracks horizons now robot robot_speed noise time_unit date_order");
    Query query = {.model = call_model(field_at(request, "model"), &follow_model_kind)};
    if (!query.model)
        return NULL;
    query.tracker = read_tracker_settings(field_at(request, "noise"), query.model);
    read_horizons(field_at(request, "horizons"), &query);
    read_robot(request, &query);
    query.tracks = read_any_tracks(call, field_at(request, "tracks"));
    read_now(field_at(request, "now"), &query);
    size_t predictions = query.tracks.count * query.horizon_count;
    if (predictions > MAX_PREDICTIONS)
        call_fail(call, STATUS_TOO_LARGE, "tracks times horizons is %zu, but may be at most %d",
                  predictions, MAX_PREDICTIONS);
    return call_estimate(call, call_copy(call, &query, sizeof query),
                         0.1 * (double)query.tracks.points + (double)predictions);
}

static bool run(Call *call, void *job) {
    const Query *query = job;
    write_array(&call->reply, "results");
    for (size_t i = 0; i < query->tracks.count; i++) {
        if (!task_report(&call->task, (double)i / (double)query->tracks.count))
            return false;
        write_object(&call->reply, NULL);
        if (query->tracks.names)
            write_text(&call->reply, "track", query->tracks.names[i]);
        write_result(call, query, i);
        write_object_end(&call->reply);
    }
    write_array_end(&call->reply);
    return true;
}

const Handler follow_predict_handler = {prepare, run};
