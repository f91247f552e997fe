#include "solvers/nmpc/demonstration.h"

#include "base/budget.h"
#include "solvers/drive/simulation.h"
#include "solvers/nmpc/paper.h"
#include "solvers/scalar.h"

#include <sys/param.h>

enum {
    MAX_TRACK_STEPS = 20000, /* of a longer trajectory, only the beginning is used */
};

static const PlanarPose start_deviation = {0.01, 0.01, 0.15};
static const double gain_spread = 0.1;
static const double noises[] = {0, 0.005, 0.01};

/* The reference at each step of one trajectory, and beyond its end for one more run. */
typedef struct {
    PlanarPose *poses;
    size_t starts; /* a run may begin at any pose before this one */
} Track;

/* One of the two transcriptions, with the plan that it carries from step to step. */
typedef struct {
    Controller controller;
    Control plan[NEURAL_MAX_HORIZON];
    bool has_plan;
} Teacher;

typedef struct {
    const NmpcConfig *config;
    Demonstrations *data;
    NetworkShape shapes[NET_COUNT];
    Teacher rk4, hermite_simpson;
} Recorder;

static void note_reference(void *track, const SimulatedStep *step) {
    ((Track *)track)->poses[step->index] = step->result.reference;
}

/* An untimed path gets its times only by being driven, so every kind of trajectory is simulated. */
static bool lay_track(Track *track, const Recorder *recorder, const Trajectory *trajectory,
                      const Task *task) {
    const NmpcConfig *config = recorder->config;
    size_t steps = simulation_steps(trajectory_duration(trajectory, &config->limits), config->dt);
    track->starts = MIN(steps, MAX_TRACK_STEPS);
    Simulation simulation = {.drive = {.trajectory = trajectory,
                                       .config = *config,
                                       .controller = recorder->rk4.controller},
                             .plant.gain = {1, 1},
                             .steps = track->starts + DEMONSTRATION_STEPS + config->horizon,
                             .observe = note_reference,
                             .context = track};
    track->poses = budget_malloc(simulation.steps * sizeof *track->poses);
    SimulationSummary summary;
    return track->poses && simulation_run(&simulation, task, &summary);
}

static Control ask(Teacher *teacher, const ControlRequest *request) {
    if (teacher->has_plan)
        nmpc_shift(teacher->plan, request->config->horizon);
    ControlAnswer answer = {.plan = teacher->plan, .has_plan = teacher->has_plan};
    teacher->controller.command(teacher->controller.context, request, &answer);
    teacher->has_plan = answer.has_plan;
    return answer.command;
}

static float *target_row(const Recorder *recorder, NetRole role, size_t sample) {
    return recorder->data->targets[role] + sample * neural_outputs(&recorder->shapes[role]);
}

static void write_sample(const Recorder *recorder, size_t sample, const ControlRequest *request,
                         bool collocation_wins) {
    NmpcProblem problem = paper_problem(request);
    for (NetRole role = 0; role < NET_COUNT; role++) {
        float inputs[NEURAL_MAX_INPUTS];
        size_t width = recorder->shapes[role].inputs;
        neural_inputs(role, &problem, request->noise, inputs);
        for (size_t i = 0; i < width; i++)
            recorder->data->inputs[role][sample * width + i] = inputs[i];
    }
    const Control *plan = recorder->rk4.plan;
    neural_encode_plan(&problem, plan, target_row(recorder, NET_WARM_START, sample));
    *target_row(recorder, NET_SELECTOR, sample) = collocation_wins;
    neural_encode_control(&problem.config.limits, plan[0],
                          target_row(recorder, NET_POLICY, sample));
}

static PlanarPose jitter(PlanarPose pose, PlanarPose deviation, Random *random) {
    pose.x += deviation.x * random_normal(random);
    pose.y += deviation.y * random_normal(random);
    pose.theta += deviation.theta * random_normal(random);
    return pose;
}

/* Keeps the curve's form, but slows its turns and then resizes it to a random top speed. Without
 * this the networks would know neither straight lines nor any speed but the trajectory's own. */
static void vary(PlanarPose *poses, size_t count, const NmpcConfig *config, Random *random) {
    double pace = random_between(random, 0.05, 1), longest = 0;
    for (size_t k = count - 1; k > 0; k--) {
        double place = pace * (double)k, share = place - floor(place);
        PlanarPose from = poses[(size_t)place], to = poses[(size_t)place + 1];
        poses[k] = (PlanarPose){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y),
                                from.theta + share * wrap_angle(to.theta - from.theta)};
        longest = fmax(longest, pace * pose_distance(from, to));
    }
    double step = random_between(random, 0.1, 1) * config->limits.v_max * config->dt;
    double size = longest > 1e-3 * step ? step / longest : 1;
    for (size_t k = 0; k < count; k++)
        poses[k] = (PlanarPose){size * poses[k].x, size * poses[k].y, poses[k].theta};
}

static void draw_reference(const Track *track, const NmpcConfig *config, Random *random,
                           PlanarPose *poses) {
    size_t count = DEMONSTRATION_STEPS + config->horizon;
    const PlanarPose *from = track->poses + random_below(random, track->starts);
    double mirror = random_below(random, 2) ? -1 : 1;
    for (size_t k = 0; k < count; k++)
        poses[k] = (PlanarPose){from[k].x - from->x, mirror * (from[k].y - from->y),
                                mirror * from[k].theta};
    if (random_below(random, 2))
        vary(poses, count, config, random);
}

static void record_run(Recorder *recorder, const Track *track, size_t run, Random *random) {
    const NmpcConfig *config = recorder->config;
    PlanarPose reference[DEMONSTRATION_STEPS + NEURAL_MAX_HORIZON] = {0};
    draw_reference(track, config, random, reference);
    double gain = 1 + random_between(random, -gain_spread, gain_spread);
    double noise = noises[random_below(random, sizeof noises / sizeof *noises)];
    const Plant plant = {.integrator = INTEGRATOR_EULER, .gain = {gain, gain}};
    PlanarPose pose = jitter(reference[0], start_deviation, random);
    ControlRequest request = {.config = config, .noise = noise};
    recorder->rk4.has_plan = recorder->hermite_simpson.has_plan = false;
    for (size_t i = 0; i < DEMONSTRATION_STEPS; i++) {
        request.reference = reference + i;
        request.pose = jitter(pose, (PlanarPose){noise, noise, noise}, random);
        Control command = ask(&recorder->rk4, &request);
        PlanarPose rival =
            plant_move(&plant, pose, ask(&recorder->hermite_simpson, &request), config->dt);
        pose = plant_move(&plant, pose, command, config->dt);
        write_sample(recorder, run * DEMONSTRATION_STEPS + i, &request,
                     pose_distance(rival, reference[i + 1]) <
                         pose_distance(pose, reference[i + 1]));
        request.has_previous = true;
        request.previous = command;
    }
}

/* Runs take the trajectories in turn, so that any tail of them holds some of each. */
static bool record_all(Recorder *recorder, const Curriculum *curriculum, const Task *task) {
    size_t count = curriculum->trajectory_count, done = 0;
    Task cancel_only = task_part(task, 0, 0);
    bool ok = true;
    for (size_t t = 0; ok && t < count; t++) {
        Track track;
        ok = lay_track(&track, recorder, curriculum->trajectories[t], &cancel_only);
        for (size_t run = t; ok && run < curriculum->runs; run += count) {
            Random random = random_stream(curriculum->seed, NET_COUNT + run);
            record_run(recorder, &track, run, &random);
            ok = task_report(task, (double)++done / (double)curriculum->runs);
        }
        budget_free(track.poses);
    }
    return ok;
}

bool demonstrations_record(Demonstrations *data, const Curriculum *curriculum, const Task *task) {
    *data = (Demonstrations){.count = curriculum->runs * DEMONSTRATION_STEPS};
    Recorder recorder = {.config = &curriculum->config, .data = data};
    ControllerChoice choice = {.kind = CONTROLLER_RK4, .config = curriculum->config};
    void *memory[2] = {budget_malloc(controller_size(&choice)),
                       budget_malloc(controller_size(&choice))};
    bool ok = memory[0] && memory[1];
    for (NetRole role = 0; role < NET_COUNT; role++) {
        NetworkShape shape = recorder.shapes[role] = neural_shape(role, choice.config.horizon);
        data->inputs[role] = budget_calloc(data->count, shape.inputs * sizeof(float));
        data->targets[role] = budget_calloc(data->count, neural_outputs(&shape) * sizeof(float));
        ok = ok && data->inputs[role] && data->targets[role];
    }
    if (ok) {
        recorder.rk4.controller = controller_init(memory[0], &choice, NULL);
        choice.kind = CONTROLLER_HERMITE_SIMPSON;
        recorder.hermite_simpson.controller = controller_init(memory[1], &choice, NULL);
        ok = record_all(&recorder, curriculum, task);
    }
    budget_free(memory[0]);
    budget_free(memory[1]);
    return ok;
}

void demonstrations_free(Demonstrations *data) {
    for (int role = 0; role < NET_COUNT; role++) {
        budget_free(data->inputs[role]);
        budget_free(data->targets[role]);
    }
}
