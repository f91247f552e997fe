/* Decides whether a window deserves a label. A network's own confidence cannot: it is as sure of a
 * still arm, or of a gyroscope in the wrong units, as of a good curl. */
#pragma once

#include "solvers/exercise/window.h"

typedef enum {
    WINDOW_OK,
    WINDOW_IDLE,
    WINDOW_OUT_OF_RANGE,
    WINDOW_GAP,
    WINDOW_STATUS_COUNT
} WindowStatus;

typedef enum {
    FAULT_TOO_LARGE,
    FAULT_TOO_SMALL,
    FAULT_NO_OFFSET, /* as when gravity has been taken out */
    FAULT_TOO_STILL, /* beside the sensor that it moves with */
    FAULT_TOO_NOISY,
    FAULT_TOO_LIVELY, /* this and the next are found by the pattern alone */
    FAULT_UNFAMILIAR,
    FAULT_FROZEN, /* this and the next are found by the model */
    FAULT_LOW_RATE,
    FAULT_COUNT
} Fault;

typedef struct {
    WindowStatus status;
    Fault fault; /* these two for WINDOW_OUT_OF_RANGE */
    size_t channel;
} Verdict;

/* A window is idle when the norm of these channels' deviations is below a level. */
typedef struct {
    bool channels[MAX_CHANNELS];
    float below; /* 0 for no gate */
} IdleGate;

/* One sensor over one window. Each is a norm over its axes, which no mounting changes. */
typedef struct {
    float magnitude, offset, motion; /* of the RMS, the mean and the deviation */
    float roughness;                 /* of the step, over the motion: white noise has about 1 */
} Level;

typedef struct {
    float least_magnitude, most_magnitude, least_offset, most_roughness;
    float usual_motion;
    size_t partner;    /* the sensor whose motion best predicts this one's */
    float least_share; /* this one's motion over the partner's */
} SensorLimits;

typedef struct {
    SensorLimits sensors[MAX_CHANNELS];
} Guard;

bool gate_is_idle(const IdleGate *gate, Channels channels, const Summary *summary);

void guard_measure(Channels channels, const Summary *summary, Level *levels);

/* `levels` has a row of sensors for each window; learns from the `count` rows listed, which come
 * from so many `subjects`. */
void guard_learn(Guard *guard, Channels channels, const Level *levels, const size_t *rows,
                 size_t count, size_t subjects);

/* Whether fewer than half of the sensors move. */
bool guard_is_resting(const Guard *guard, Channels channels, const Level *levels);

/* Gives any status but WINDOW_GAP. `gate` is the gate that found the window idle, or NULL. */
Verdict guard_judge(const Guard *guard, Channels channels, const Level *levels, bool resting,
                    const IdleGate *gate);
