/* The commands that have been sent and may still be acting, or yet to act. */
#pragma once

#include "base/codec.h"
#include "solvers/drive/controller.h"

#include <stdint.h>

enum {
    HISTORY_CAPACITY = 24
};

typedef struct {
    float v, omega;
    float age; /* s since it was sent */
} Sent;

/* Newest first. Before the oldest, the robot was at rest. */
typedef struct {
    uint32_t count;
    Sent sent[HISTORY_CAPACITY];
} History;

void history_wait(History *history, double elapsed);

/* When full, it merges the two briefest neighbours, which keeps the distance and the turn. */
void history_add(History *history, Control command, double age);

/* Forgets the commands that were replaced more than `delay` ago. */
void history_trim(History *history, double delay);

/* The mean command between `age + span` and `age` seconds ago. */
Control history_mean(const History *history, double age, double span);

/* Where the commands of the last `delay` seconds will have taken the robot. */
PlanarPose history_forecast(const History *history, PlanarPose pose, const BaseResponse *response,
                            double delay);

void history_lay_out(Codec *codec, History *history);

/* The motion that the filter and the forecast assume. */
PlanarPose response_move(const BaseResponse *response, PlanarPose pose, Control command,
                         double time);
