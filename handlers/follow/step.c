#include "handlers/drive/setup.h"
#include "handlers/follow/model.h"
#include "handlers/follow/people.h"
#include "handlers/follow/tracks.h"
#include "handlers/navigation/surroundings.h"
#include "handlers/nmpc/config.h"
#include "handlers/requests/memory.h"
#include "handlers/requests/planar.h"
#include "solvers/follow/follower.h"
#include "solvers/navigation/map_route.h"

#define USUAL_RADIUS 0.3 /* m; of a robot among `people` that gives no footprint */

static const MemoryLayout memory_layout = {"follow/step", FOLLOWER_LAYOUT};

static const char *const status_names[] = {
    [FOLLOW_FOLLOWING] = "following", [FOLLOW_WAITING] = "waiting", [FOLLOW_LOST] = "lost"};

typedef struct {
    Follower follower;
    FollowSettings settings;
    FollowInput input;
    Navigator *navigator; /* from `memory`, or NULL */
} StepJob;

static void restore(Call *call, StepJob *job) {
    Memory memory = memory_read(call, &memory_layout);
    if (!memory.bytes)
        return;
    Codec codec = {.version = memory.version, .in = memory.bytes, .left = memory.size};
    follower_lay_out(&codec, &job->follower);
    if (job->follower.navigates && (job->navigator = new_navigator(call)))
        navigator_lay_out(&codec, &job->navigator->memory);
    if (!codec_is_complete(&codec))
        memory_refuse(call);
}

static void save(Call *call, StepJob *job) {
    Buffer bytes = {0};
    Codec codec = {.version = memory_layout.version, .out = &bytes};
    follower_lay_out(&codec, &job->follower);
    if (job->follower.navigates)
        navigator_save(&codec, &job->input.navigator->memory);
    if (bytes.failed)
        call_out_of_memory(call);
    else
        memory_write(call, &memory_layout, bytes.data, bytes.size);
    buffer_free(&bytes);
}

/* `people` needs no footprint, and a laser or a bystander that has dropped out for a step still
 * counts. */
static void read_obstacles(const Field *request, StepJob *job) {
    Call *call = request->call;
    FollowInput *input = &job->input;
    size_t spare = follower_spare_discs(&input->people);
    bool wanted = input->people.other_count || job->follower.crowd.count ||
                  (job->navigator && job->navigator->memory.perception.has_laser);
    input->surroundings = read_surroundings(request, wanted && has_footprint(request), spare);
    if (wanted && !input->surroundings &&
        (input->surroundings = call_alloc(call, 1, sizeof(Surroundings)))) {
        footprint_of_disc(&input->surroundings->footprint, USUAL_RADIUS);
        input->surroundings->clearance = DEFAULT_CLEARANCE;
        input->surroundings->discs = call_alloc(call, spare, sizeof(MovingDisc));
    }
    if (input->surroundings)
        input->navigator = job->navigator ? job->navigator : new_navigator(call);
}

/* Against the acceleration limits, the solver's iterations grow with the horizon too. */
static double cost_us(const StepJob *job) {
    const NmpcConfig *config = &job->settings.config;
    const Surroundings *surroundings = job->input.surroundings;
    double cost =
        nmpc_solve_cost_us(SOLVER_RICCATI, config) + 0.25 * square((double)config->horizon);
    if (!surroundings)
        return cost;
    bool searches_map = surroundings->map && job->follower.detour.seeks;
    return cost + surroundings_cost_us(surroundings) +
           (searches_map ? map_route_cost_us(surroundings->map) : 0);
}

static FollowSettings read_settings(const Field *request, const FollowModel *model) {
    NmpcConfig defaults = follower_default_config();
    Field config = field_at(request, "config");
    FollowSettings settings = {.model = model};
    settings.tracker = read_tracker_settings(field_at(request, "noise"), model);
    settings.config = read_loop_config(config, &defaults);
    settings.distance = field_number_or(field_at(request, "distance"), 1.2, 0.1, 50);
    settings.predicts = field_bool_or(field_at(request, "predict"), true);
    settings.delay = field_number_or(field_at(request, "delay"), 0, 0, FOLLOW_MAX_DELAY);
    settings.max_deviation = field_number_or(field_at(request, "max_deviation"), 3, 0, 1e9);
    if (settings.config.limits.v_min > 0)
        field_fail(field_at(&config, "v_min"), "must not be above 0: a follower has to stop");
    return settings;
}

static FollowInput read_input(const Field *request, const Follower *follower) {
    FollowInput input = {.t = field_number(field_at(request, "t"), -TIME_LIMIT, TIME_LIMIT)};
    if (follower->started && input.t < follower->t)
        field_fail(field_at(request, "t"),
                   "must not go back: it is %.15g, and was %.15g at the last step", input.t,
                   follower->t);
    input.robot = read_planar_pose(field_at(request, "state"));
    input.velocity = read_velocity(field_at(request, "velocity"));
    input.people = read_people(request, input.t);
    input.reacquire = field_bool_or(field_at(request, "reacquire"), false);
    input.pause = field_bool_or(field_at(request, "pause"), false);
    input.resume = field_bool_or(field_at(request, "resume"), false);
    return input;
}

static void write_output(Call *call, const FollowSettings *settings, const FollowOutput *output) {
    Buffer *out = &call->reply;
    write_number(out, "v", output->command.v + 0.0); /* never -0 */
    write_number(out, "omega", output->command.omega + 0.0);
    write_number(out, "valid_for", round(output->valid_for * 1000) / 1000);
    write_text(out, "status",
               output->status == FOLLOW_HALTED ? drive_status_names[output->halt]
                                               : status_names[output->status]);
    if (output->located) {
        write_number(out, "range", output->range);
        write_number(out, "bearing", output->bearing);
    }
    if (output->sighting == SIGHTING_TOO_OLD)
        call_warn(call,
                  "person_time is more than %g s before t, so the sighting was ignored; the two "
                  "must be on one clock",
                  LONGEST_LATENCY);
    if (output->sighting == SIGHTING_REFUSED)
        call_warn(call, "person is not where the one being followed could have walked, and was "
                        "ignored; send reacquire to follow them instead");
    warn_of_scan(call, output->scan);
    if (output->outpaced)
        call_warn(call,
                  "the person's speed, %.2f m/s, is faster than the robot's limit, "
                  "config.v_max = %g m/s",
                  output->person_speed, settings->config.limits.v_max);
}

static void *prepare(Call *call) {
    const Field *request = call_fields(
        call, "t state velocity person people target person_frame person_time distance delay "
              "map scan obstacles max_deviation reacquire pause resume predict noise config model "
              "memory");
    StepJob *job = call_alloc(call, 1, sizeof *job);
    if (!job)
        return NULL;
    restore(call, job);
    const FollowModel *model = call_model(field_at(request, "model"), &follow_model_kind);
    if (!model)
        return NULL;
    job->settings = read_settings(request, model);
    job->input = read_input(request, &job->follower);
    read_obstacles(request, job);
    return call_estimate(call, job, cost_us(job));
}

static bool run(Call *call, void *prepared) {
    StepJob *job = prepared;
    void *workspace = call_alloc(call, follower_workspace_size(job->settings.config.horizon), 1);
    if (!workspace)
        return false;
    FollowOutput output = follower_step(&job->follower, &job->settings, &job->input, workspace);
    write_output(call, &job->settings, &output);
    save(call, job);
    return call_ok(call);
}

const Handler follow_step_handler = {prepare, run};
