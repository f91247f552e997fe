#include "solvers/drive/history.h"

#include "solvers/drive/unicycle.h"

#include <string.h>

PlanarPose response_move(const BaseResponse *response, PlanarPose pose, Control command,
                         double time) {
    Control motion = response_motion(response, command);
    double trail = response->lag * motion.omega;
    double turn = motion.omega * time;
    /* The offset adds a sideways speed, so the origin too moves along an arc. */
    Vector2 velocity = {motion.v, response->offset.x * motion.omega};
    Vector2 move = vector2_turned(velocity, direction_of(pose.theta - trail + turn / 2));
    move = vector2_scale(move, time * chord_share(turn));
    return (PlanarPose){pose.x + move.x, pose.y + move.y, pose.theta + turn};
}

void history_wait(History *history, double elapsed) {
    for (uint32_t i = 0; i < history->count; i++)
        history->sent[i].age += (float)elapsed;
}

static void merge_briefest(History *history) {
    Sent *sent = history->sent;
    uint32_t best = 1;
    for (uint32_t i = 2; i + 1 < history->count; i++)
        if (sent[i + 1].age - sent[i - 1].age < sent[best + 1].age - sent[best - 1].age)
            best = i;
    Sent *newer = &sent[best], *older = newer + 1;
    float share = (float)clamp((newer->age - newer[-1].age) / (older->age - newer[-1].age), 0, 1);
    older->v += share * (newer->v - older->v);
    older->omega += share * (newer->omega - older->omega);
    memmove(newer, older, (--history->count - best) * sizeof *sent);
}

void history_add(History *history, Control command, double age) {
    if (history->count == HISTORY_CAPACITY)
        merge_briefest(history);
    memmove(history->sent + 1, history->sent, history->count++ * sizeof(Sent));
    history->sent[0] = (Sent){(float)command.v, (float)command.omega, (float)age};
}

void history_trim(History *history, double delay) {
    while (history->count > 1 && history->sent[history->count - 2].age >= delay)
        history->count--;
}

/* For how long command `i` was the newest, between two ages. */
static double time_in_force(const History *history, uint32_t i, double young, double old) {
    double replaced = i ? history->sent[i - 1].age : 0;
    return clamp(history->sent[i].age, young, old) - clamp(replaced, young, old);
}

Control history_mean(const History *history, double age, double span) {
    Control mean = {0, 0};
    for (uint32_t i = 0; i < history->count; i++) {
        double share = time_in_force(history, i, age, age + span) / span;
        mean.v += share * history->sent[i].v;
        mean.omega += share * history->sent[i].omega;
    }
    return mean;
}

PlanarPose history_forecast(const History *history, PlanarPose pose, const BaseResponse *response,
                            double delay) {
    for (uint32_t i = delay > 0 ? history->count : 0; i-- > 0;) {
        Control command = {history->sent[i].v, history->sent[i].omega};
        pose = response_move(response, pose, command, time_in_force(history, i, 0, delay));
    }
    return pose;
}

void history_lay_out(Codec *codec, History *history) {
    CODEC_UNSIGNED(codec, &history->count, HISTORY_CAPACITY);
    for (Sent *sent = history->sent; sent < history->sent + history->count; sent++) {
        codec_floats(codec, &sent->v, 1, -1e3, 1e3);
        codec_floats(codec, &sent->omega, 1, -1e3, 1e3);
        codec_nonnegative(codec, &sent->age);
    }
}
