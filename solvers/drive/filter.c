#include "solvers/drive/filter.h"

#include "solvers/drive/history.h"
#include "solvers/drive/planar_codec.h"
#include "solvers/drive/unicycle.h"

enum {
    X,
    Y,
    THETA,
    GAIN_V,
    GAIN_OMEGA,
    VEER,
    LAG,
    MOTOR_TIME,
    AHEAD,
    LEFT,
    MEASURED = GAIN_V
};

typedef double Covariance[FILTER_STATES][FILTER_STATES];

/* Standard deviations: at the start, once the model has failed, and gained in one second. */
static const double first_doubt[FILTER_STATES] = {
    [GAIN_V] = 0.06,     [GAIN_OMEGA] = 0.06, [VEER] = 0.05, [LAG] = 0.03,
    [MOTOR_TIME] = 0.06, [AHEAD] = 0.002,     [LEFT] = 0.002};
static const double wide_doubt[FILTER_STATES] = {
    [GAIN_V] = 0.2, [GAIN_OMEGA] = 0.3, [MOTOR_TIME] = 0.15, [AHEAD] = 0.07, [LEFT] = 0.07};
static const double drift[FILTER_STATES] = {2.5e-4, 2.5e-4, 1e-3, 2.5e-3, 2.5e-3, 1e-3, 3e-4, 1e-3};
static const double slip = 0.005;        /* likewise, as a share of the speed or the turn rate */
static const double motor_doubt = 0.05;  /* likewise, of a recent change of command */
static const double longest_drift = 600; /* s; a pause leaves the robot no stranger than at first */

static const double offset_drift = 0.004;                   /* m in a tight turn of one radian */
static const double tight_radius = 0.15, scrub_lever = 0.3; /* m */
static const double most_roughness = 100, calming_distance = 10; /* m or rad */

/* Wheels may ignore less than `creep_speed` (m/s); omega counts by half a small robot's track. */
static const double creep_speed = 0.06, creep_lever = 0.15, creep_doubt = 0.3;

static const double least_gain = 0.3, most_gain = 2, most_veer = 0.5, most_offset = 0.3;
static const double slow_motor_time = 0.2;                                           /* s */
static const double most_lag = 0.2, least_motor_time = -0.05, most_motor_time = 0.6; /* s */
static const double implausible = 35; /* squared normalised innovation: one in ten million */
static const double bias_weight = 0.15, biased = 22; /* likewise of their mean: one in 15,000 */

static void unpack(const PoseFilter *filter, Covariance p) {
    const float *value = filter->covariance;
    for (int i = 0; i < FILTER_STATES; i++)
        for (int j = 0; j <= i; j++)
            p[i][j] = p[j][i] = *value++;
}

static void pack(PoseFilter *filter, Covariance p) {
    float *value = filter->covariance;
    for (int i = 0; i < FILTER_STATES; i++)
        for (int j = 0; j <= i; j++)
            *value++ = (float)p[i][j];
}

/* `widening` scales the doubt about all that is not measured. */
static void restart_pose(PoseFilter *filter, PlanarPose measured, Noise noise, double widening) {
    Covariance p = {{0}};
    for (int i = 0; i < FILTER_STATES; i++)
        p[i][i] = square(i < THETA    ? noise.position
                         : i == THETA ? noise.heading
                                      : widening * first_doubt[i]);
    pack(filter, p);
    filter->bias[X] = filter->bias[Y] = filter->bias[THETA] = 0;
    filter->pose = (PlanarPose){measured.x, measured.y, wrap_angle(measured.theta)};
    filter->noise[0] = (float)noise.position;
    filter->noise[1] = (float)noise.heading;
}

void filter_start(PoseFilter *filter, PlanarPose measured, Noise noise) {
    *filter = (PoseFilter){.gain_v = 1, .gain_omega = 1};
    restart_pose(filter, measured, noise, 1);
}

void filter_set_moving(PoseFilter *filter, Control command) {
    filter->driving = (Motor){.speed = (float)command.v, .sluggish = (float)command.v};
    filter->turning = (Motor){.speed = (float)command.omega, .sluggish = (float)command.omega};
}

/* When the noise turns out higher than was assumed, so is the error of all that was learned. */
static void rescale(PoseFilter *filter, Covariance p, Noise noise) {
    double growth[2] = {noise.position / filter->noise[0], noise.heading / filter->noise[1]};
    filter->noise[0] = (float)noise.position;
    filter->noise[1] = (float)noise.heading;
    if (growth[0] < 1.1 && growth[1] < 1.1)
        return;
    /* What surprised it was the sensor. */
    filter->roughness = 0;
    double factor[FILTER_STATES];
    for (int i = 0; i < FILTER_STATES; i++) {
        factor[i] = fmax(1, growth[i == THETA || i == GAIN_OMEGA || i == VEER]);
        if (i >= MEASURED)
            factor[i] = clamp(first_doubt[i] / sqrt(p[i][i]), 1, factor[i]);
    }
    for (int i = 0; i < FILTER_STATES; i++)
        for (int j = 0; j < FILTER_STATES; j++)
            p[i][j] *= factor[i] * factor[j];
}

/* P = F P F', where F is the identity plus `slope` in the pose's rows. */
static void propagate(Covariance p, double slope[MEASURED][FILTER_STATES]) {
    for (int i = 0; i < MEASURED; i++)
        for (int k = i < THETA ? THETA : GAIN_V; k < FILTER_STATES; k++)
            for (int j = 0; j < FILTER_STATES; j++)
                p[i][j] += slope[i][k] * p[k][j];
    for (int j = 0; j < FILTER_STATES; j++)
        for (int i = 0; i < MEASURED; i++)
            for (int k = i < THETA ? THETA : GAIN_V; k < FILTER_STATES; k++)
                p[j][i] += slope[i][k] * p[j][k];
}

/* What one motor did with a command, before its gain. */
typedef struct {
    double speed;    /* the mean */
    double slope;    /* the derivative of the distance by the motors' time */
    double variance; /* that the distance adds, in m^2 or rad^2 */
} Travel;

/* A negative time constant means that the client overstated its delay; there is then no exponential
 * lag. */
static Travel run_motor(Motor *motor, double constant, double command, double time) {
    double gap = command - motor->speed;
    double left = 20 * constant > time ? exp(-time / constant) : 0;
    Motor after = {.speed = (float)(command - gap * left)};
    double change = command - motor->sluggish;
    after.sluggish = (float)(motor->sluggish + change * time / (time + slow_motor_time));
    if (left > 0)
        after.sensitivity = (float)(left * (motor->sensitivity - gap * time / square(constant)));
    double gained = after.speed - motor->speed;
    Travel travel = {command - constant * gained / time,
                     -gained - constant * (after.sensitivity - motor->sensitivity),
                     time * (square(slip * command) + square(motor_doubt * change))};
    *motor = after;
    return travel;
}

static void predict(PoseFilter *filter, Covariance p, const Movement *movement) {
    BaseResponse response = filter_response(filter);
    double time = movement->elapsed, lead = time / 2 - response.lag;
    Travel v = run_motor(&filter->driving, filter->motor_time, movement->command.v, time);
    Travel omega = run_motor(&filter->turning, filter->motor_time, movement->command.omega, time);
    Control gain = response.gain;
    Control mean = {v.speed, omega.speed};
    double rate = response_motion(&response, mean).omega;
    PlanarPose to = response_move(&response, filter->pose, mean, time);
    Vector2 move = pose_offset(filter->pose, to),
            heading = direction_of(filter->pose.theta + lead * rate);
    /* The Jacobian: each state rotates the move, scales it, shifts it sideways, or turns the robot.
     */
    const double swing[FILTER_STATES] = {
        [THETA] = 1, [GAIN_OMEGA] = lead * omega.speed, [VEER] = lead * v.speed, [LAG] = -rate};
    const double stretch[FILTER_STATES] = {
        [GAIN_V] = time * v.speed, [MOTOR_TIME] = gain.v * v.slope, [LEFT] = -time * rate};
    double slope[MEASURED][FILTER_STATES] = {[THETA] = {[GAIN_OMEGA] = time * omega.speed,
                                                        [VEER] = time * v.speed,
                                                        [MOTOR_TIME] = gain.omega * omega.slope}};
    for (int i = 0; i < FILTER_STATES; i++) {
        double sideways = i == AHEAD ? time * rate : response.offset.x * slope[THETA][i];
        slope[X][i] = stretch[i] * heading.x - swing[i] * move.y - sideways * heading.y;
        slope[Y][i] = stretch[i] * heading.y + swing[i] * move.x + sideways * heading.x;
    }
    propagate(p, slope);
    filter->pose = to;
    filter->driven = mean;

    /* Large innovations mean that the wheels slip and the turning centre wanders, so the process
     * noise grows with them. */
    double rough = clamp(filter->roughness, 1, INFINITY);
    double scrub = time * (rough - 1) * square(slip * scrub_lever * rate);
    Control ignored = {0, 0};
    if (fabs(v.speed) + creep_lever * fabs(omega.speed) < creep_speed)
        ignored = (Control){time * square(creep_doubt * v.speed),
                            time * square(creep_doubt * omega.speed)};
    double along = rough * v.variance + scrub + ignored.v + square(movement->doubt.v);
    double across =
        rough * time * square(slip * movement->command.v) + scrub + square(movement->doubt.v);
    double turned = fabs(rate) * time;
    filter->roughness *= (float)fmax(0, 1 - (turned + time * fabs(v.speed)) / calming_distance);
    /* The offset is observable only in a tight turn, so only there is its variance raised. */
    if (fabs(v.speed) < tight_radius * fabs(rate))
        for (int i = AHEAD; i <= LEFT; i++)
            p[i][i] += fmin(turned, 1) * square(offset_drift);
    p[X][X] += across + (along - across) * square(heading.x);
    p[Y][Y] += across + (along - across) * square(heading.y);
    p[X][Y] = p[Y][X] += (along - across) * heading.x * heading.y;
    p[THETA][THETA] += rough * omega.variance + ignored.omega + square(movement->doubt.omega);
    for (int i = 0; i < FILTER_STATES; i++)
        if (i < MEASURED || p[i][i] < square(first_doubt[i]))
            p[i][i] += fmin(time, longest_drift) * square(drift[i]) *
                       (i == GAIN_OMEGA || i == VEER ? 3 * rough - 2 : 1);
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

static bool is_moving(const PoseFilter *filter) {
    return fabsf(filter->driving.speed) + creep_lever * fabsf(filter->turning.speed) > creep_speed;
}

/* Called when measurements contradict the model. If the robot stood still, the localisation jumped.
 * A push looks the same, so the model is blamed only in a tight turn or after several such events.
 */
static void take_surprise(PoseFilter *filter, Covariance p) {
    double driving = fabsf(filter->driving.speed), turning = fabsf(filter->turning.speed);
    if (!is_moving(filter))
        return;
    bool suspected = driving < tight_radius * turning || filter->roughness > 5;
    for (int i = MEASURED; i < FILTER_STATES && suspected; i++)
        p[i][i] = fmax(p[i][i], square(wide_doubt[i] / 2));
    filter->roughness = (float)fmin(2 * filter->roughness + 1, most_roughness);
}

/* A push or a correction of the map may be too small to stand out of the noise at once, yet far
 * more than the drift allows for. It shows as innovations that keep one sign. */
static void admit_bias(PoseFilter *filter, Covariance p, const double innovation[MEASURED],
                       Noise noise) {
    double distance = 0;
    for (int m = 0; m < MEASURED; m++) {
        double variance = p[m][m] + square(m == THETA ? noise.heading : noise.position);
        filter->bias[m] += (float)(bias_weight * (innovation[m] - filter->bias[m]));
        distance += square(filter->bias[m]) / variance * (2 - bias_weight) / bias_weight;
    }
    if (!(distance > biased))
        return;
    take_surprise(filter, p);
    for (int m = 0; m < MEASURED; m++) {
        p[m][m] += square(filter->bias[m]);
        filter->bias[m] = 0;
    }
}

/* False if the measurement is implausible. `doubts_model` forgets how sure the filter was. */
static bool explain(PoseFilter *filter, Covariance p, const Movement *movement, PlanarPose measured,
                    Noise noise, bool doubts_model, double change[FILTER_STATES]) {
    unpack(filter, p);
    rescale(filter, p, noise);
    for (int i = 0; i < FILTER_STATES; i++) {
        change[i] = 0;
        p[i][i] += doubts_model ? square(wide_doubt[i]) : 0;
    }
    predict(filter, p, movement);
    const PlanarPose *pose = &filter->pose;
    double innovation[] = {measured.x - pose->x, measured.y - pose->y, pose_turn(*pose, measured)};
    if (!(correct(p, innovation, noise, change) < implausible))
        return false;
    admit_bias(filter, p, innovation, noise);
    return true;
}

void filter_coast(PoseFilter *filter, const Movement *movement) {
    Covariance p;
    unpack(filter, p);
    predict(filter, p, movement);
    pack(filter, p);
}

void filter_update(PoseFilter *filter, const Movement *movement, PlanarPose measured, Noise noise) {
    Covariance p;
    double change[FILTER_STATES];
    PoseFilter before = *filter;
    if (!explain(filter, p, movement, measured, noise, false, change)) {
        /* One outlier may be a jump of the localisation, and just resets the pose. Repeated ones
         * widen the covariance too, or a wrong model would never be corrected. */
        *filter = before;
        bool explained =
            explain(filter, p, movement, measured, noise, before.roughness > 0.5, change);
        if (!explained) {
            restart_pose(filter, measured, noise, 3);
            unpack(filter, p);
            take_surprise(filter, p);
            pack(filter, p);
            return;
        }
    }
    PlanarPose *pose = &filter->pose;
    *pose = (PlanarPose){pose->x + change[X], pose->y + change[Y],
                         wrap_angle(pose->theta + change[THETA])};
    filter->gain_v = (float)clamp(filter->gain_v + change[GAIN_V], least_gain, most_gain);
    filter->gain_omega =
        (float)clamp(filter->gain_omega + change[GAIN_OMEGA], least_gain, most_gain);
    filter->veer = (float)clamp(filter->veer + change[VEER], -most_veer, most_veer);
    filter->lag = (float)clamp(filter->lag + change[LAG], -most_lag, most_lag);
    filter->motor_time =
        (float)clamp(filter->motor_time + change[MOTOR_TIME], least_motor_time, most_motor_time);
    for (int i = 0; i < 2; i++)
        filter->offset[i] =
            (float)clamp(filter->offset[i] + change[AHEAD + i], -most_offset, most_offset);
    pack(filter, p);
}

PlanarPose filter_resting_pose(const PoseFilter *filter) {
    BaseResponse response = filter_response(filter);
    Control speed = {filter->driving.speed, filter->turning.speed};
    return response_move(&response, filter->pose, speed, filter->motor_time);
}

double filter_spread(const PoseFilter *filter) {
    return sqrt(fabs((double)filter->covariance[0] + filter->covariance[2]) / 2);
}

static void lay_out_motor(Codec *codec, Motor *motor) {
    codec_finite_floats(codec, &motor->speed, 1);
    codec_finite_floats(codec, &motor->sluggish, 1);
    codec_finite_floats(codec, &motor->sensitivity, 1);
}

void filter_lay_out(Codec *codec, PoseFilter *filter) {
    codec_pose(codec, &filter->pose);

    codec_floats(codec, &filter->gain_v, 1, 0.1, 10);
    codec_floats(codec, &filter->gain_omega, 1, 0.1, 10);
    codec_floats(codec, &filter->veer, 1, -1, 1);
    codec_floats(codec, &filter->lag, 1, -1, 1);
    codec_floats(codec, &filter->motor_time, 1, -1, 1);
    /* The offset's two rows come last, and grow from zero once the robot turns. */
    size_t states = codec->version >= 2 ? FILTER_STATES : FILTER_STATES - 2;
    codec_finite_floats(codec, filter->covariance, states * (states + 1) / 2);
    codec_finite_floats(codec, filter->noise, 2);
    codec_finite_floats(codec, filter->bias, 3);
    lay_out_motor(codec, &filter->driving);
    lay_out_motor(codec, &filter->turning);
    if (codec->version >= 2) {
        codec_floats(codec, filter->offset, 2, -1, 1);
        codec_floats(codec, &filter->roughness, 1, 0, most_roughness);
    }
}
