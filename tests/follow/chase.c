#include "tests/follow/chase.h"

Chase chase_start(const FollowModel *model, double period, double noise, uint64_t seed) {
    Chase chase = {.settings = {.model = model,
                                .tracker = model->tracker,
                                .config = follower_default_config(),
                                .distance = 1.2,
                                .predicts = true},
                   .period = period,
                   .noise = noise,
                   .random = random_stream(seed, 0)};
    chase.settings.config.limits.v_max = 1.5;
    return chase;
}

Chase chase_start_real(double period, double noise, uint64_t seed) {
    Chase chase = chase_start(builtin_model(), period, noise, seed);
    chase.settings.config.limits.accel_max = 1.2;
    chase.settings.config.limits.alpha_max = 3;
    chase.lag = 0.12;
    return chase;
}

static People detect(Chase *chase, const Vector2 *person) {
    const Detector *detector = &chase->detector;
    Vector2 seen = person ? with_noise(*person, chase->noise, &chase->random) : (Vector2){0};
    if (detector->relative)
        seen = vector2_into(vector2_subtract(seen, (Vector2){chase->robot.x, chase->robot.y}),
                            direction_of(chase->robot.theta));
    chase->frames[chase->calls % CHASE_QUEUE] = (People){
        .has_target = person, .sighting = {seen, detector->relative, detector->stamped, chase->t}};
    int frame = chase->calls - detector->late;
    bool arrives = frame >= 0 && frame % (detector->skips + 1) == 0;
    if (arrives && !detector->hung)
        chase->delivered = chase->frames[frame % CHASE_QUEUE];
    return arrives || detector->holds ? chase->delivered : (People){0};
}

static void save_and_restore(Chase *chase) {
    Buffer bytes = {0};
    follower_lay_out(&(Codec){.version = FOLLOWER_LAYOUT, .out = &bytes}, &chase->follower);
    Codec reader = {.version = FOLLOWER_LAYOUT, .in = (void *)bytes.data, .left = bytes.size};
    chase->follower = (Follower){0};
    follower_lay_out(&reader, &chase->follower);
    assert_true(codec_is_complete(&reader));
    if (bytes.size > chase->largest_memory)
        chase->largest_memory = bytes.size;
    buffer_free(&bytes);
}

static void move_robot(Chase *chase) {
    int sent =
        chase->calls - (chase->period > 0 ? (int)lround(chase->settings.delay / chase->period) : 0);
    chase->commands[chase->calls % CHASE_QUEUE] = chase->output.command;
    Control command = sent < 0 ? (Control){0} : chase->commands[sent % CHASE_QUEUE];
    double left = command.v - 0.15 * command.omega, right = command.v + 0.15 * command.omega;
    left *= fabs(left) >= chase->dead_band;
    right *= fabs(right) >= chase->dead_band;
    if (chase->dead_band > 0)
        command = (Control){(left + right) / 2, (right - left) / 0.3};
    int ticks = chase->lag > 0 ? 5 : 1;
    double tick = fmin(chase->period, chase->output.valid_for) / ticks;
    double response = chase->lag > 0 ? 1 - exp(-tick / chase->lag) : 1;
    Control *motion = &chase->motion;
    for (int i = 0; i < ticks; i++) {
        motion->v += response * (command.v - motion->v);
        motion->omega += response * (command.omega - motion->omega);
        if (chase->jammed)
            *motion = (Control){0};
        chase->robot = nmpc_rk4_step(chase->robot, *motion, tick);
        chase->turned += fabs(motion->omega) * tick;
    }
}

void chase_step(Chase *chase, const Vector2 *person) {
    static double workspace[4096];
    assert_true(follower_workspace_size(chase->settings.config.horizon) <= sizeof workspace);
    FollowInput input = {.t = chase->t,
                         .robot = chase->robot,
                         .velocity = chase->calls ? (Control){0} : chase->motion,
                         .people = detect(chase, person),
                         .reacquire = chase->reacquire,
                         .pause = chase->pause,
                         .resume = chase->resume};
    chase->output = follower_step(&chase->follower, &chase->settings, &input, workspace);
    save_and_restore(chase);

    const NmpcLimits *limits = &chase->settings.config.limits;
    const Detector *detector = &chase->detector;
    Control command = chase->output.command;
    Vector2 seen = input.people.sighting.position;
    assert_between(
        command.v, limits->v_min,
        fmax(limits->v_max, chase->commands[(chase->calls + CHASE_QUEUE - 1) % CHASE_QUEUE].v));
    assert_between(command.omega, -limits->omega_max, limits->omega_max);
    bool prompt = !(detector->relative || detector->late || detector->skips || detector->hung);
    if (person && prompt && chase_range(chase, seen) < chase->settings.distance)
        assert_true(command.v * cos(bearing_from(chase->robot, seen)) <= 0);

    move_robot(chase);
    chase->t += chase->period;
    chase->calls++;
}

void chase_walk(Chase *chase, Vector2 *person, Vector2 velocity, double duration) {
    for (double end = chase->t + duration - 1e-6; chase->t < end;) {
        chase_step(chase, person);
        *person = vector2_step(*person, chase->period, velocity);
    }
}

double chase_range(const Chase *chase, Vector2 person) {
    return vector2_distance(person, (Vector2){chase->robot.x, chase->robot.y});
}
