/* How a recording's channels group into sensors.
 *
 * Three channels whose names differ only in an x, a y and a z are one sensor, a triad; any other
 * channel is a sensor by itself. Samples hold every triad's x, then every y, then every z, then
 * the single channels, so that work across triads runs in vector lanes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_CHANNELS = 128
};

typedef struct {
    size_t count, triads;
} Channels;

static inline size_t sensor_count(Channels channels) {
    return channels.count - 2 * channels.triads;
}

static inline size_t sensor_axes(Channels channels, size_t sensor) {
    return sensor < channels.triads ? 3 : 1;
}

static inline size_t sensor_channel(Channels channels, size_t sensor, size_t axis) {
    return sensor + (sensor < channels.triads ? axis : 2) * channels.triads;
}

static inline size_t channel_sensor(Channels channels, size_t channel) {
    return channel < 3 * channels.triads ? channel % channels.triads
                                         : channel - 2 * channels.triads;
}

/* The y for an x, the z for a y, and the x for a z. */
static inline size_t next_axis(Channels channels, size_t channel) {
    return channel < 2 * channels.triads ? channel + channels.triads
                                         : channel - 2 * channels.triads;
}

/* How many sensors, from the first, show the body's movement. Where there are triads, single
 * channels are left out: angles among them wrap. */
static inline size_t motion_sensors(Channels channels) {
    return channels.triads ? channels.triads : channels.count;
}

static inline size_t motion_channels(Channels channels) {
    return motion_sensors(channels) * sensor_axes(channels, 0);
}

/* Whether a word of the name, as in "num_window" or "trialId", is one of these. */
bool channel_name_has_word(const char *name, const char *const *words, size_t count);

/* Whether the name is that of an Euler angle. */
bool channel_is_angle(const char *name);

/* Whether the name is that of a gyroscope's x axis. */
bool channel_is_gyroscope(const char *name);

/* Sorts names without regard to case, so that the order of a file's columns changes nothing. */
void channels_sort(const char **names, size_t count);

/* Puts up to MAX_CHANNELS names, which differ in more than case, in the order that samples have. */
Channels channels_arrange(const char **names, size_t count);
