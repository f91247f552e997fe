/* weld/plan: the machine's settings for a bead, and the motion that lays it along seams. */
#include "handlers/motion/motion.h"
#include "handlers/motion/seams.h"
#include "handlers/operations.h"
#include "handlers/weld/goal.h"
#include "handlers/weld/setting.h"
#include "solvers/motion/welding.h"

enum {
    MAX_LAYERS = 10000
};

static const double pass_cost_us = 2000, metre_cost_us = 10000;
static const double least_speed = 1e-5, most_speed = 10;                /* m/s */
static const double usual_bead_width = 0.01, usual_bead_height = 0.003; /* m */

#define GOAL_OPTIONS "tolerance fixed bounds steps"

typedef struct {
    MotionRequest motion;
    WeldProgram program;
    Seam *seams;
    double length; /* of all layers */

    const NamedModel *named;
    bool has_goal;
    WeldGoal goal;
    WeldCandidate bead;
    /* Among the model's names; their count where it has none. */
    size_t speed_input, standoff_input, height_output;
    double speed_unit; /* m/s */
} WeldJob;

static size_t find_name(const Names *names, const char *name) {
    size_t i = 0;
    while (i < names->count && strcmp(names->names[i], name) != 0)
        i++;
    return i;
}

static void read_speed_input(Field field, WeldJob *job) {
    static const char *const units[] = {"m/s",    "cm/s",   "mm/s",  "m/min",
                                        "cm/min", "mm/min", "in/min"};
    static const double factors[] = {1, 0.01, 0.001, 1.0 / 60, 0.01 / 60, 0.001 / 60, 0.0254 / 60};
    const Names *inputs = &job->named->inputs;
    if (field_given(field) && field_object(field, "name unit")) {
        job->speed_input =
            (size_t)field_choice(field_at(&field, "name"), inputs->names, inputs->count);
        job->speed_unit = factors[field_choice(field_at(&field, "unit"), units, COUNT_OF(units))];
        if (job->named->model.region.ranges.levels[job->speed_input])
            field_fail(field_at(&field, "name"), "is a category, and so no speed");
        return;
    }
    job->speed_input = find_name(inputs, "travel_speed_cm_min");
    job->speed_unit = 0.01 / 60;
    if (job->speed_input == inputs->count)
        field_fail(field, "is required, as {name, unit}, since the model has no input called "
                          "travel_speed_cm_min");
}

/* What the seams and layers take from the model unless the request gives it. */
static void find_lengths(const Field *request, WeldJob *job) {
    const NamedModel *named = job->named;
    job->standoff_input = find_name(&named->inputs, "nozzle_distance_mm");
    for (size_t i = 0; i < job->program.seam_count; i++)
        if (isnan(job->seams[i].standoff) && job->standoff_input == named->inputs.count)
            field_fail(field_at(request, "standoff"),
                       "is required, since the model has no input called nozzle_distance_mm");
    Field height = field_at(request, "layer_height");
    job->height_output = find_name(&named->outputs, "height_mm");
    job->program.layer_height = field_number_or(height, NAN, 1e-5, 1);
    if (job->program.layers > 1 && !field_given(height) &&
        job->height_output == named->outputs.count)
        field_fail(height,
                   "is required for layers, since the model has no output called height_mm");
}

static void read_bead(const Field *request, WeldJob *job) {
    static const char *const options[] = {"tolerance", "fixed", "bounds", "steps"};
    Field bead = field_at(request, "bead"), settings = field_at(request, "settings");
    job->has_goal = field_given(bead);
    if (job->has_goal == field_given(settings)) {
        field_fail(bead, job->has_goal ? "and settings exclude each other; give one of them"
                                       : "or settings is required");
    } else if (job->has_goal) {
        weld_read_goal(bead, request, job->named, &job->goal);
    } else {
        for (size_t i = 0; i < COUNT_OF(options); i++)
            if (field_given(field_at(request, options[i])))
                field_fail(field_at(request, options[i]), "goes with bead, and not with settings");
        weld_predict_setting(settings, job->named, job->bead.setting, &job->bead.prediction);
    }
}

static void *prepare(Call *call) {
    const Field *request =
        call_fields(call, MOTION_FIELDS " seams frame standoff layers layer_height model bead "
                                        "settings speed_input " GOAL_OPTIONS);
    WeldJob *job = call_alloc(call, 1, sizeof *job);
    if (!job || !motion_read(request, true, true, &job->motion))
        return NULL;
    WeldProgram *program = &job->program;
    program->seams = job->seams = seams_read(request, &program->seam_count);
    job->motion.seam_count = program->seam_count;
    job->named = call_model(field_at(request, "model"), &weld_model_kind);
    if (!job->seams || !job->named)
        return NULL;
    program->layers = (size_t)field_integer_or(field_at(request, "layers"), 1, 1, MAX_LAYERS);
    program->dt = job->motion.dt;
    read_bead(request, job);
    read_speed_input(field_at(request, "speed_input"), job);
    find_lengths(request, job);
    for (size_t i = 0; i < program->seam_count; i++)
        job->length += (double)program->layers * seam_length(&job->seams[i]);
    return call_estimate(call, job,
                         (double)(program->layers * program->seam_count) * pass_cost_us +
                             job->length * metre_cost_us +
                             (job->has_goal ? weld_recommend_cost_us(&job->named->model) : 0));
}

static void write_prediction(Buffer *out, const WeldJob *job) {
    write_object(out, "predicted");
    names_write_values(&job->named->outputs, job->bead.prediction.values, out);
    write_object_end(out);
    names_write_trust(&job->named->outputs, &job->bead.prediction, out);
}

static void write_refusal(Buffer *out, const WeldJob *job) {
    cell_write_checked(out, &job->motion.cell);
    write_text(out, "status", "unreachable");
    write_text(out, "cause", "bead");
    write_text(out, "reason",
               "no setting within the model's measured region gives this bead; `predicted` is the "
               "nearest that one does");
    weld_write_setting(out, "closest_settings", job->named, job->bead.setting);
    write_prediction(out, job);
}

static bool apply_standoff(Call *call, WeldJob *job) {
    if (job->standoff_input == job->named->inputs.count)
        return true;
    double set = job->bead.setting[job->standoff_input] / 1000, other = NAN;
    for (Seam *seam = job->seams; seam < job->seams + job->program.seam_count; seam++) {
        if (isnan(seam->standoff) && !(set >= 0 && set <= SEAM_MAX_STANDOFF))
            return call_fail(call, STATUS_INVALID, "nozzle_distance_mm is %g; expected 0 to %g",
                             1000 * set, 1000 * SEAM_MAX_STANDOFF);
        if (isnan(seam->standoff))
            seam->standoff = set;
        else if (fabs(seam->standoff - set) > 2e-4)
            other = seam->standoff;
    }
    if (!isnan(other))
        call_warn(call,
                  "a standoff is %g mm, but the bead is predicted for a nozzle_distance_mm of %g",
                  1000 * other, 1000 * set);
    return true;
}

/* Completes the program from the bead and its setting. */
static bool apply_bead(Call *call, WeldJob *job) {
    WeldProgram *program = &job->program;
    program->speed = job->bead.setting[job->speed_input] * job->speed_unit;
    if (!(program->speed >= least_speed && program->speed <= most_speed))
        return call_fail(call, STATUS_INVALID, "%s gives a speed of %g m/s; expected %g to %g",
                         job->named->inputs.names[job->speed_input], program->speed, least_speed,
                         most_speed);
    if (isnan(program->layer_height))
        program->layer_height = job->height_output < job->named->outputs.count
                                    ? job->bead.prediction.values[job->height_output] / 1000
                                    : usual_bead_height;
    if (program->layers > 1 && !(program->layer_height > 0))
        return call_fail(call, STATUS_INVALID,
                         "the predicted height_mm is %g, so no layer would lie on the last",
                         1000 * program->layer_height);
    program->layer_height = fmax(program->layer_height, 0);
    size_t width = find_name(&job->named->outputs, "width_mm");
    program->bead_width = width < job->named->outputs.count
                              ? fmax(job->bead.prediction.values[width] / 1000, 0)
                              : usual_bead_width;
    if (job->bead.prediction.extrapolated)
        call_warn(call, "no bead was measured near these settings, so `predicted` is extrapolated");
    return apply_standoff(call, job) &&
           motion_check_duration(call, &job->motion, job->length / program->speed);
}

static bool build(MotionPlanner *planner, const void *program) {
    return welding_plan(planner, program);
}

static bool run(Call *call, void *prepared) {
    WeldJob *job = prepared;
    if (job->has_goal) {
        WeldCandidate candidates[WELD_SEARCH_STARTS];
        if (!weld_find_candidates(call, job->named, &job->goal, candidates))
            return false;
        job->bead = candidates[0];
        if (!weld_reaches_goal(&job->bead)) {
            write_refusal(&call->reply, job);
            return true;
        }
    }
    bool planned;
    if (!apply_bead(call, job) || !motion_run(call, &job->motion, build, &job->program, &planned))
        return false;
    if (planned) {
        weld_write_setting(&call->reply, "settings", job->named, job->bead.setting);
        write_prediction(&call->reply, job);
    }
    return true;
}

const Handler weld_plan_handler = {prepare, run};
