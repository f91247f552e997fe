#include "handlers/follow/model.h"
#include "handlers/follow/tracks.h"
#include "handlers/nmpc/config.h"
#include "handlers/requests/memory.h"
#include "handlers/requests/planar.h"
#include "solvers/follow/follower.h"

#include <string.h>

static const MemoryLayout memory_layout = {"follow/step", 1};

static const char *const status_names[] = {
    [FOLLOW_FOLLOWING] = "following", [FOLLOW_WAITING] = "waiting", [FOLLOW_LOST] = "lost"};

static Follower read_follower(Call *call) {
    Follower follower = {0};
    Memory memory = memory_read(call, &memory_layout);
    if (memory.size == sizeof follower)
        memcpy(&follower, memory.bytes, sizeof follower);
    if (memory.bytes && (memory.size != sizeof follower || !follower_is_sound(&follower)))
        memory_refuse(call);
    return follower;
}

static FollowSettings read_settings(const Field *request, const FollowModel *model) {
    NmpcConfig defaults = follower_default_config();
    Field config = field_at(request, "config");
    FollowSettings settings = {.model = model};
    settings.tracker = read_tracker_settings(field_at(request, "noise"), model);
    settings.config = read_nmpc_config(config, &defaults);
    settings.distance = field_number_or(field_at(request, "distance"), 1.2, 0.1, 50);
    settings.predicts = field_bool_or(field_at(request, "predict"), true);
    if (settings.config.limits.v_min > 0)
        field_fail(field_at(&config, "v_min"), "must not be above 0: a follower has to stop");
    return settings;
}

/* In the frame of the robot's state; false if nobody is seen. */
static bool read_person(const Field *request, PlanarPose robot, Vector2 *seen) {
    Field person = field_at(request, "person");
    FollowForm frame = (FollowForm)field_choice_or(field_at(request, "person_frame"), FORM_WORLD,
                                                   follow_form_names, FORM_COUNT);
    double xy[2];
    if (!field_given(person) || !field_numbers(person, xy, 2, -POSE_LIMIT, POSE_LIMIT))
        return false;
    *seen = (Vector2){xy[0], xy[1]};
    if (frame == FORM_ROBOT)
        *seen = vector2_step((Vector2){robot.x, robot.y}, 1,
                             vector2_turned(*seen, direction_of(robot.theta)));
    return true;
}

static void write_output(Call *call, const FollowSettings *settings, const FollowOutput *output) {
    Buffer *out = &call->reply;
    write_number(out, "v", output->command.v);
    write_number(out, "omega", output->command.omega);
    write_number(out, "valid_for", round(output->valid_for * 1000) / 1000);
    write_text(out, "status", status_names[output->status]);
    if (output->located) {
        write_number(out, "range", output->range);
        write_number(out, "bearing", output->bearing);
    }
    if (output->refused_sighting)
        call_warn(call, "person is not where the one being followed could have walked, and was "
                        "ignored; send reacquire to follow them instead");
    if (output->outpaced)
        call_warn(call,
                  "the person's speed, %.2f m/s, is faster than the robot's limit, "
                  "config.v_max = %g m/s",
                  output->person_speed, settings->config.limits.v_max);
}

typedef struct {
    Follower follower;
    FollowSettings settings;
    FollowInput input;
    Vector2 seen; /* what `input` may point to */
} StepJob;

static void *prepare(Call *call) {
    const Field *request = call_fields(
        call, "t state person person_frame distance reacquire predict noise config model memory");
    StepJob *job = call_alloc(call, 1, sizeof *job);
    if (!job)
        return NULL;
    job->follower = read_follower(call);
    const FollowModel *model = call_model(field_at(request, "model"), &follow_model_kind);
    if (!model)
        return NULL;
    job->settings = read_settings(request, model);
    FollowInput *input = &job->input;
    input->t = field_number(field_at(request, "t"), -TIME_LIMIT, TIME_LIMIT);
    if (job->follower.phase != PHASE_NEW && input->t < job->follower.t)
        field_fail(field_at(request, "t"),
                   "must not go back: it is %.15g, and was %.15g at the last step", input->t,
                   job->follower.t);
    input->robot = read_planar_pose(field_at(request, "state"));
    input->reacquire = field_bool_or(field_at(request, "reacquire"), false);
    input->seen = read_person(request, input->robot, &job->seen) ? &job->seen : NULL;
    /* Against the acceleration limits, the solver's iterations grow with the horizon too. */
    const NmpcConfig *config = &job->settings.config;
    return call_estimate(call, job,
                         nmpc_solve_cost_us(SOLVER_RICCATI, config) +
                             0.25 * square((double)config->horizon));
}

static bool run(Call *call, void *prepared) {
    StepJob *job = prepared;
    void *workspace = call_alloc(call, follower_workspace_size(job->settings.config.horizon), 1);
    if (!workspace)
        return false;
    FollowOutput output = follower_step(&job->follower, &job->settings, &job->input, workspace);
    write_output(call, &job->settings, &output);
    memory_write(call, &memory_layout, &job->follower, sizeof job->follower);
    return call_ok(call);
}

const Handler follow_step_handler = {prepare, run};
