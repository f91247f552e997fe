#include "solvers/follow/latency.h"

#include <string.h>

#define POSE_SPACING 0.045 /* s; the log's capacity covers LONGEST_LATENCY at this */
#define GUESS_SPACING 0.1

/* A calmer filter would lag a person who turns. The robot turns after them, and that would pass
 * for latency. */
#define AGILITY 2.0
#define LEAST_VARIANCE 1e-4 /* m^2; smaller misses prove nothing */
#define EVIDENCE_TIME 20.0  /* s */
#define FIRST_DOUBT 3.0     /* the log-likelihood that any latency must gain over none */

void pose_log_add(PoseLog *log, double t, PlanarPose pose) {
    bool crowded = log->count > 1 && log->times[0] - log->times[1] < POSE_SPACING;
    if (!log->count || (!crowded && t > log->times[0])) {
        log->count += log->count < POSE_LOG_CAPACITY;
        memmove(log->times + 1, log->times, (log->count - 1U) * sizeof *log->times);
        memmove(log->poses + 1, log->poses, (log->count - 1U) * sizeof *log->poses);
    }
    log->times[0] = t;
    log->poses[0] = pose;
    while (log->count > 1 && t - log->times[log->count - 2] >= LONGEST_LATENCY)
        log->count--;
}

Vector2 pose_log_place(const PoseLog *log, double t, Vector2 point) {
    int older = 0;
    while (older + 1 < log->count && log->times[older] > t)
        older++;
    PlanarPose from = log->poses[older];
    Vector2 origin = {from.x, from.y};
    if (older > 0) {
        PlanarPose to = log->poses[older - 1];
        double share =
            clamp((t - log->times[older]) / (log->times[older - 1] - log->times[older]), 0, 1);
        origin = vector2_step(origin, share, pose_offset(from, to));
        from.theta += share * pose_turn(from, to);
    }
    return vector2_add(origin, vector2_turned(point, direction_of(from.theta)));
}

static int best_guess(const LatencyEstimate *estimate) {
    int best = 0;
    for (int i = 1; i < LATENCY_GUESSES; i++)
        if (estimate->guesses[i].misses < estimate->guesses[best].misses)
            best = i;
    return best;
}

static double likeliest_latency(const LatencyEstimate *estimate) {
    const LatencyGuess *guesses = estimate->guesses;
    int best = best_guess(estimate);
    double least = guesses[best].misses;
    double variance = least / (2 * estimate->samples) + LEAST_VARIANCE;
    if (best == 0 || (guesses[0].misses - least) / (2 * variance) < FIRST_DOUBT)
        return 0;
    if (best == LATENCY_GUESSES - 1)
        return best * GUESS_SPACING;
    /* The lowest point of the parabola through its neighbours. */
    double before = guesses[best - 1].misses - least, after = guesses[best + 1].misses - least;
    return (best + (before - after) / (2 * (before + after))) * GUESS_SPACING;
}

void latency_observe(LatencyEstimate *estimate, const PoseLog *log, double t, Vector2 point,
                     bool fresh) {
    double dt = t - estimate->t;
    fresh |= estimate->samples == 0 || !(dt > 0 && dt < TRACKER_RESTART_GAP);
    double kept = fresh ? 1 : EVIDENCE_TIME / (EVIDENCE_TIME + dt);
    for (int i = 0; i < LATENCY_GUESSES; i++) {
        LatencyGuess *guess = &estimate->guesses[i];
        Vector2 seen = pose_log_place(log, t - i * GUESS_SPACING, point);
        if (fresh) {
            guess->filter = track_filter_start(USUAL_VARIANCE);
        } else {
            Innovation met = track_filter_update(&guess->filter, AGILITY, USUAL_VARIANCE, dt,
                                                 vector2_subtract(seen, guess->seen));
            guess->misses =
                (float)(kept * guess->misses + met.squared_miss * USUAL_VARIANCE / met.variance);
        }
        guess->seen = seen;
    }
    estimate->t = t;
    estimate->samples = (float)(kept * estimate->samples + 1);
    estimate->latency = (float)likeliest_latency(estimate);
}
