/* Synthetic recordings of a wrist sensor during curls, and ways to send them. */
#pragma once

#include "tests/support/daemon.h"

#define GATE "{'channels':['gyro_x','gyro_y','gyro_z'],'below':0.3}"
#define CURL_SECONDS 2.4

enum {
    AXES = 6, /* accel_x, _y, _z, then gyro_x, _y, _z */
    RATE = 25,
    MOST_ROWS = 8000
};

typedef enum {
    FORM_CORRECT,
    FORM_HALF,
    FORM_TWIST,
    FORM_REST
} Form;

extern const char *const form_names[], *const axis_names[AXES];

typedef struct {
    double time, values[AXES];
    int wearer;
    Form form;
} Row;

typedef struct {
    Row rows[MOST_ROWS];
    size_t count;
    double clock;
} Session;

/* Empties and returns the one session, which tests share. */
Session *session_start(void);
void session_add(Session *session, int wearer, Form form, double seconds);
/* Fifteen seconds of each form from each wearer, whose clock starts at zero. */
Session *session_of_wearers(int wearers);
void session_remove(Session *session, size_t first, size_t count);
void session_shuffle(Session *session);

/* These texts last until the next call of either. */
const char *session_csv(const Session *session, bool labelled);
const char *session_columns(const Session *session, size_t first, size_t end);

const Reply *send_csv(Daemon *daemon, const char *method, const char *path, const char *csv);
const Reply *post_session(Daemon *daemon, const char *path, const Session *session, bool labelled);

/* The share of a reply's windows whose `key` is that text. */
double window_share(const json_t *reply, const char *key, const char *text);
