#include "solvers/nmpc/drive/filter.h"

#include "solvers/nmpc/drive/geometry.h"
#include "solvers/nmpc/drive/history.h"

enum {
    X,
    Y,
    THETA,
    GAIN_V,
    GAIN_OMEGA,
    LAG,
    MEASURED = GAIN_V
};

typedef double Covariance[FILTER_STATES][FILTER_STATES];

/* Standard deviations: at the start, and gained in one second. */
static const double first_doubt[FILTER_STATES] = {[GAIN_V] = 0.1, [GAIN_OMEGA] = 0.1, [LAG] = 0.03};
static const double drift[FILTER_STATES] = {4e-4, 4e-4, 1.5e-3, 3e-3, 3e-3, 3e-4};
static const double slip = 0.006; /* likewise, as a share of the speed or the turn rate */

/* Motors take a while to reach a new speed, and that must not be learned as a gain. */
static const double motor_time = 0.15, motor_doubt = 0.1;

static const double least_gain = 0.5, most_gain = 1.5, most_lag = 0.2;
static const double implausible = 35; /* squared normalised innovation: one in ten million */

static void unpack(const Filter *filter, Covariance p) {
    const float *value = filter->covariance;
    for (int i = 0; i < FILTER_STATES; i++)
        for (int j = 0; j <= i; j++)
            p[i][j] = p[j][i] = *value++;
}

static void pack(Filter *filter, Covariance p) {
    float *value = filter->covariance;
    for (int i = 0; i < FILTER_STATES; i++)
        for (int j = 0; j <= i; j++)
            *value++ = (float)p[i][j];
}

static void restart_pose(Filter *filter, PlanarPose measured, Noise noise) {
    Covariance p = {{0}};
    for (int i = 0; i < FILTER_STATES; i++)
        p[i][i] = square(i < THETA ? noise.position : i == THETA ? noise.heading : first_doubt[i]);
    pack(filter, p);
    filter->pose = (PlanarPose){measured.x, measured.y, wrap_angle(measured.theta)};
    filter->noise[0] = (float)noise.position;
    filter->noise[1] = (float)noise.heading;
}

void filter_start(Filter *filter, PlanarPose measured, Noise noise) {
    *filter = (Filter){.gain_v = 1, .gain_omega = 1};
    restart_pose(filter, measured, noise);
}

/* When the noise turns out higher than was assumed, so is the error of all that was learned. */
static void rescale(Filter *filter, Covariance p, Noise noise) {
    double growth[2] = {noise.position / filter->noise[0], noise.heading / filter->noise[1]};
    filter->noise[0] = (float)noise.position;
    filter->noise[1] = (float)noise.heading;
    if (growth[0] < 1.1 && growth[1] < 1.1)
        return;
    double factor[FILTER_STATES];
    for (int i = 0; i < FILTER_STATES; i++) {
        factor[i] = fmax(1, growth[i == THETA || i == GAIN_OMEGA]);
        if (i >= MEASURED)
            factor[i] = fmin(factor[i], first_doubt[i] / sqrt(p[i][i]));
    }
    for (int i = 0; i < FILTER_STATES; i++)
        for (int j = 0; j < FILTER_STATES; j++)
            p[i][j] *= factor[i] * factor[j];
}

/* P = F P F', where F is the identity plus `slope` in the pose's rows. */
static void propagate(Covariance p, const double slope[MEASURED][FILTER_STATES]) {
    for (int i = 0; i < MEASURED; i++)
        for (int k = i < THETA ? THETA : GAIN_V; k < FILTER_STATES; k++)
            for (int j = 0; j < FILTER_STATES; j++)
                p[i][j] += slope[i][k] * p[k][j];
    for (int j = 0; j < FILTER_STATES; j++)
        for (int i = 0; i < MEASURED; i++)
            for (int k = i < THETA ? THETA : GAIN_V; k < FILTER_STATES; k++)
                p[j][i] += slope[i][k] * p[j][k];
}

/* The variance, in m^2 or rad^2, that one channel's motion adds. */
static double motion_variance(float *settled, double command, double doubt, double time) {
    double gap = command - *settled;
    *settled += (float)(gap * time / (time + motor_time));
    return time * (square(slip * command) + square(motor_doubt * gap)) + square(doubt);
}

static void predict(Filter *filter, Covariance p, const Movement *movement) {
    Response response = filter_response(filter);
    Control command = movement->command;
    double time = movement->elapsed, lead = time / 2 - response.lag;
    double rate = response.gain.omega * command.omega;
    PlanarPose to = response_move(&response, filter->pose, command, time);
    Vector move = vector_between(filter->pose, to);
    const double slope[MEASURED][FILTER_STATES] = {
        {0, 0, -move.y, move.x / response.gain.v, -move.y * lead * command.omega, move.y * rate},
        {0, 0, move.x, move.y / response.gain.v, move.x * lead * command.omega, -move.x * rate},
        {0, 0, 0, 0, time * command.omega, 0}};
    propagate(p, slope);
    filter->pose = to;

    double along = motion_variance(&filter->settled[0], command.v, movement->doubt.v, time);
    double across = time * square(slip * command.v) + square(movement->doubt.v);
    Vector heading = direction_of(to.theta);
    p[X][X] += across + (along - across) * square(heading.x);
    p[Y][Y] += across + (along - across) * square(heading.y);
    p[X][Y] = p[Y][X] += (along - across) * heading.x * heading.y;
    p[THETA][THETA] +=
        motion_variance(&filter->settled[1], command.omega, movement->doubt.omega, time);
    for (int i = 0; i < FILTER_STATES; i++)
        p[i][i] += time * square(drift[i]);
}

/* Takes the three measurements in turn, which needs no inverse. Returns how implausible they are.
 */
static double correct(Covariance p, const double innovation[MEASURED], Noise noise,
                      double change[FILTER_STATES]) {
    double distance = 0;
    for (int m = 0; m < MEASURED; m++) {
        double weight = 1 / (p[m][m] + square(m == THETA ? noise.heading : noise.position));
        double error = innovation[m] - change[m], row[FILTER_STATES];
        distance += fabs(weight) * square(error);
        for (int i = 0; i < FILTER_STATES; i++)
            row[i] = p[m][i];
        for (int i = 0; i < FILTER_STATES; i++) {
            change[i] += weight * row[i] * error;
            for (int j = 0; j < FILTER_STATES; j++)
                p[i][j] -= weight * row[i] * row[j];
        }
    }
    return distance;
}

void filter_update(Filter *filter, const Movement *movement, PlanarPose measured, Noise noise) {
    Covariance p;
    unpack(filter, p);
    rescale(filter, p, noise);
    predict(filter, p, movement);

    PlanarPose *pose = &filter->pose;
    double innovation[] = {measured.x - pose->x, measured.y - pose->y, pose_turn(*pose, measured)};
    double change[FILTER_STATES] = {0};
    if (!(correct(p, innovation, noise, change) < implausible)) {
        restart_pose(filter, measured, noise);
        return;
    }
    *pose = (PlanarPose){pose->x + change[X], pose->y + change[Y],
                         wrap_angle(pose->theta + change[THETA])};
    filter->gain_v = (float)clamp(filter->gain_v + change[GAIN_V], least_gain, most_gain);
    filter->gain_omega =
        (float)clamp(filter->gain_omega + change[GAIN_OMEGA], least_gain, most_gain);
    filter->lag = (float)clamp(filter->lag + change[LAG], -most_lag, most_lag);
    pack(filter, p);
}

double filter_spread(const Filter *filter) {
    return sqrt(fabs((double)filter->covariance[0] + filter->covariance[2]) / 2);
}
