#include "solvers/follow/tracker.h"

#include "solvers/dispatch.h"
#include "solvers/scalar.h"

#define UNKNOWN_VELOCITY 4.0 /* variance of a newcomer's velocity, m^2/s^2 */
#define SWAY 5e-4            /* how fast a standing person's position wanders, m^2/s */
#define SWITCH_RATE 0.2      /* starts or stops a second */
#define STANDING_SPEED 0.1
#define BRISK_SPEED 0.5 /* above it, standing is not worth testing for */
#define LEAST_STILLNESS 1e-9F
#define FIRST_UNREST 0.01
#define UNREST_TIME 3.0
#define MOST_SWERVE 1.0

/* A body sways with each stride, and a fast, exact sensor sees that. To ride it out, the filters
 * assume a noise variance of at least this over the interval. In m^2 s. */
#define STRIDE_NOISE 1.5e-4

/* For telling noise from motion: the agility of a usual and a lively walker. */
#define USUAL_AGILITY 0.05
#define LIVELY_AGILITY 0.3
#define FIRST_EVIDENCE 1.0
#define MOST_EVIDENCE 200.0

static const double agility_factors[FILTER_COUNT] = {
    [FILTER_CALM] = 0.2, [FILTER_MAIN] = 1, [FILTER_QUICK] = 8};

TrackFilter track_filter_start(double noise_variance) {
    return (TrackFilter){.pp = (float)noise_variance, .vv = UNKNOWN_VELOCITY};
}

void tracker_start(Tracker *tracker, TrackerSettings settings, double t, Vector2 seen) {
    float variance = (float)square(settings.noise);
    *tracker = (Tracker){.t = t,
                         .seen = seen,
                         .rest_variance = variance,
                         .stillness = 0.5F,
                         .scatter = variance,
                         .evidence = FIRST_EVIDENCE,
                         .variance = variance,
                         .unrest = FIRST_UNREST};
    for (int kind = 0; kind < FILTER_COUNT; kind++)
        tracker->filters[kind] = track_filter_start(variance);
}

/* Measures noise by how far the last sighting lies off the line through its two neighbours. The
 * slower the sensor, the more of that is real motion, and the less a sample counts. */
static void measure_unevenness(Tracker *tracker, TrackerSettings settings, double dt,
                               Vector2 moved) {
    double before_dt = tracker->before_dt, share = before_dt / (before_dt + dt);
    Vector2 off = vector2_between((Vector2){tracker->before_x, tracker->before_y}, moved, share);
    tracker->swerve = (float)clamp(vector2_squared(off) / square(before_dt * dt / 2),
                                   tracker->swerve * UNREST_TIME / (dt + UNREST_TIME), MOST_SWERVE);
    double gain = 1 + square(share) + square(1 - share);
    double motion = square(before_dt * dt) / (3 * (before_dt + dt) * gain); /* for each unit of q */
    double sample = vector2_squared(off) / (2 * gain) - USUAL_AGILITY * motion;
    double scale = clamp(tracker->scatter, USUAL_VARIANCE, INFINITY);
    double weight = square(scale / (scale + LIVELY_AGILITY * motion));

    /* One wild sighting, or a sharp turn, must not pass for a bad sensor. */
    sample = clamp(sample, -scale, 20 * scale);
    double evidence = clamp(tracker->evidence + weight, FIRST_EVIDENCE, MOST_EVIDENCE);
    double scatter = tracker->scatter + weight / evidence * (sample - tracker->scatter);
    scatter = clamp(scatter, square(TRACKER_LEAST_NOISE), square(TRACKER_MOST_NOISE));

    /* Keep to the stated noise while it lies within the measurement's margin of error. */
    double margin = 1 + 2 / sqrt(evidence);
    tracker->variance = (float)clamp(square(settings.noise), scatter / margin, scatter * margin);
    tracker->scatter = (float)scatter;
    tracker->evidence = (float)evidence;
}

Innovation track_filter_update(TrackFilter *filter, double agility, double noise_variance,
                               double dt, Vector2 moved) {
    double pp = filter->pp + dt * (2 * filter->pv + dt * (filter->vv + agility * dt / 3));
    double pv = filter->pv + dt * (filter->vv + agility * dt / 2);
    double vv = filter->vv + agility * dt;
    Vector2 miss = {moved.x - filter->x - dt * filter->vx, moved.y - filter->y - dt * filter->vy};
    double variance = pp + noise_variance;
    double kept = noise_variance / variance, velocity_gain = pv / variance;
    *filter = (TrackFilter){.x = (float)(-kept * miss.x),
                            .y = (float)(-kept * miss.y),
                            .vx = (float)(filter->vx + velocity_gain * miss.x),
                            .vy = (float)(filter->vy + velocity_gain * miss.y),
                            .pp = (float)(kept * pp),
                            .pv = (float)(kept * pv),
                            .vv = (float)(vv - velocity_gain * pv)};
    return (Innovation){vector2_squared(miss), variance};
}

/* One step of an interacting-multiple-model filter, in which a person who stands either stood
 * before or has just stopped where `walker` had them. Only the slow can stop at once. */
static void update_rest(Tracker *tracker, const TrackFilter *walker, Innovation walking,
                        double noise_variance, double dt, Vector2 moved) {
    double squared_speed = vector2_squared((Vector2){walker->vx, walker->vy});
    if (squared_speed > square(BRISK_SPEED) + 9 * walker->vv) {
        tracker->stillness = LEAST_STILLNESS;
        tracker->rest_x = tracker->rest_y = 0;
        return;
    }
    double switching = SWITCH_RATE * dt, slowness = 1 / square(1 + 2 * squared_speed);
    double stopped = (1 - tracker->stillness) * switching * slowness;
    double prior = tracker->stillness * (1 - switching) + stopped, share = stopped / prior;

    Vector2 rest = {tracker->rest_x, tracker->rest_y}, stop = {walker->x, walker->y};
    double spread = (1 - share) * tracker->rest_variance + share * walker->pp + SWAY * dt +
                    share * (1 - share) * vector2_squared(vector2_subtract(rest, stop)) / 2;
    Vector2 miss = vector2_subtract(moved, vector2_between(rest, stop, share));
    double variance = spread + noise_variance, kept = noise_variance / variance;
    tracker->rest_x = (float)(-kept * miss.x);
    tracker->rest_y = (float)(-kept * miss.y);
    tracker->rest_variance = (float)(kept * spread);

    double surprise = vector2_squared(miss) / variance - walking.squared_miss / walking.variance;
    double odds_against = expf((float)clamp(surprise / 2, -30, 30)) * variance / walking.variance;
    tracker->stillness =
        (float)clamp(prior / (prior + (1 - prior) * odds_against), LEAST_STILLNESS, 1);
}

VECTORISED void tracker_update(Tracker *tracker, TrackerSettings settings, double t, Vector2 seen) {
    double dt = t - tracker->t;
    if (dt > TRACKER_RESTART_GAP) {
        tracker_start(tracker, settings, t, seen);
        return;
    }
    Vector2 moved = vector2_subtract(seen, tracker->seen);
    if (tracker->before_dt > 0)
        measure_unevenness(tracker, settings, dt, moved);

    double noise_variance = clamp(STRIDE_NOISE / dt, tracker->variance, square(TRACKER_MOST_NOISE));
    TrackFilter walker = tracker->filters[FILTER_MAIN];
    Innovation innovations[FILTER_COUNT];
    for (int kind = 0; kind < FILTER_COUNT; kind++)
        innovations[kind] =
            track_filter_update(&tracker->filters[kind], agility_factors[kind] * settings.agility,
                                noise_variance, dt, moved);
    update_rest(tracker, &walker, innovations[FILTER_MAIN], noise_variance, dt, moved);

    double unrest = vector2_squared(vector2_subtract(tracker_velocity(tracker, FILTER_QUICK),
                                                     tracker_velocity(tracker, FILTER_CALM)));
    tracker->unrest += dt / (dt + UNREST_TIME) * (unrest - tracker->unrest);
    tracker->before_x = (float)-moved.x;
    tracker->before_y = (float)-moved.y;
    tracker->before_dt = (float)dt;
    tracker->seen = seen;
    tracker->t = t;
}

bool tracker_is_sound(const Tracker *tracker) {
    double sum = tracker->t + tracker->seen.x + tracker->seen.y + tracker->rest_x +
                 tracker->rest_y + tracker->rest_variance + tracker->before_x + tracker->before_y +
                 tracker->before_dt + tracker->scatter + tracker->evidence + tracker->variance +
                 tracker->unrest + tracker->swerve;
    for (int kind = 0; kind < FILTER_COUNT; kind++) {
        const TrackFilter *filter = &tracker->filters[kind];
        sum += (double)filter->x + filter->y + filter->vx + filter->vy + filter->pp + filter->pv +
               filter->vv;
    }
    return isfinite(sum) && tracker->variance > 0 && tracker->stillness > 0 &&
           tracker->stillness <= 1;
}

/* A walker who seems to pause for one sighting still has speed in the main filter. */
bool tracker_is_standing(const Tracker *tracker) {
    double doubt = sqrt((double)tracker->filters[FILTER_MAIN].vv);
    return tracker->stillness >= 0.5 &&
           vector2_length(tracker_velocity(tracker, FILTER_MAIN)) < STANDING_SPEED + doubt;
}
