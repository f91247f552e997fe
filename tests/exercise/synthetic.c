#include "tests/exercise/synthetic.h"

#include "solvers/random.h"

#include <math.h>
#include <string.h>

const char *const form_names[] = {"correct", "half", "twist", "rest"};
const char *const axis_names[AXES] = {"accel_x", "accel_y", "accel_z",
                                      "gyro_x",  "gyro_y",  "gyro_z"};

static Buffer text;

Session *session_start(void) {
    static Session session;
    session.count = 0;
    session.clock = 0;
    return &session;
}

void session_add(Session *session, int wearer, Form form, double seconds) {
    static const double sweeps[] = {1, 0.45, 1, 0}, twists[] = {0.1, 0.1, 0.7, 0};
    Random body = random_stream(1, (uint64_t)wearer), noise = random_stream(2, session->count);
    double tilt = random_between(&body, -0.1, 0.1),
           sweep = sweeps[form] * random_between(&body, 0.9, 1.1);
    double pace = 2 * M_PI / CURL_SECONDS;
    for (long i = 0; i < lround(seconds * RATE); i++) {
        double phase = pace * (double)i / RATE, lift = sweep * pace * sin(phase);
        double elbow = tilt + sweep * (1 - cos(phase)), wrist = tilt + twists[form] * sin(phase);
        assert_true(session->count < MOST_ROWS);
        Row *row = &session->rows[session->count++];
        *row = (Row){session->clock + (double)i / RATE,
                     {9.81 * cos(elbow), 9.81 * sin(elbow) * cos(wrist),
                      9.81 * sin(elbow) * sin(wrist), twists[form] * pace * cos(phase),
                      lift * sin(wrist), lift * cos(wrist)},
                     wearer,
                     form};
        for (size_t axis = 0; axis < AXES; axis++)
            row->values[axis] += (axis < 3 ? 0.2 : 0.04) * random_normal(&noise);
    }
    session->clock += seconds;
}

Session *session_of_wearers(int wearers) {
    Session *session = session_start();
    for (int wearer = 0; wearer < wearers; wearer++) {
        session->clock = 0;
        for (Form form = 0; form < FORM_REST; form++)
            session_add(session, wearer, form, 15);
    }
    return session;
}

void session_remove(Session *session, size_t first, size_t count) {
    session->count -= count;
    memmove(session->rows + first, session->rows + first + count,
            (session->count - first) * sizeof(Row));
}

void session_shuffle(Session *session) {
    Random random = random_stream(3, 0);
    for (size_t i = session->count; i > 1; i--) {
        Row *other = &session->rows[random_below(&random, i)], last = session->rows[i - 1];
        session->rows[i - 1] = *other;
        *other = last;
    }
}

const char *session_csv(const Session *session, bool labelled) {
    text.size = 0;
    buffer_append_text(&text, labelled ? "subject,label,time" : "time");
    for (size_t axis = 0; axis < AXES; axis++)
        buffer_printf(&text, ",%s", axis_names[axis]);
    for (const Row *row = session->rows; row < session->rows + session->count; row++) {
        buffer_append_text(&text, "\n");
        if (labelled)
            buffer_printf(&text, "wearer%d,%s,", row->wearer, form_names[row->form]);
        buffer_printf(&text, "%.4f", row->time);
        for (size_t axis = 0; axis < AXES; axis++)
            buffer_printf(&text, ",%.4f", row->values[axis]);
    }
    return buffer_text(&text);
}

const char *session_columns(const Session *session, size_t first, size_t end) {
    text.size = 0;
    for (size_t column = 0; column <= AXES; column++) {
        buffer_printf(&text, "%s'%s':[", column ? "]," : "{",
                      column ? axis_names[column - 1] : "time");
        for (size_t i = first; i < end && i < session->count; i++)
            buffer_printf(&text, "%s%.4f", i > first ? "," : "",
                          column ? session->rows[i].values[column - 1] : session->rows[i].time);
    }
    buffer_append_text(&text, "]}");
    return buffer_text(&text);
}

const Reply *send_csv(Daemon *daemon, const char *method, const char *path, const char *csv) {
    return http_send(daemon, method, path, "Content-Type: text/csv", csv, strlen(csv));
}

const Reply *post_session(Daemon *daemon, const char *path, const Session *session, bool labelled) {
    return send_csv(daemon, "POST", path, session_csv(session, labelled));
}

double window_share(const json_t *reply, const char *key, const char *wanted) {
    const json_t *windows = json_at(reply, "windows");
    double matches = 0;
    for (size_t i = 0; i < json_array_size(windows); i++) {
        const char *value = json_string_value(json_object_get(json_array_get(windows, i), key));
        matches += value && strcmp(value, wanted) == 0;
    }
    return matches / (double)json_array_size(windows);
}
