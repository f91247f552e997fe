#include "handlers/ik/options.h"

#include "handlers/operations.h"
#include "handlers/robot/pose.h"
#include "handlers/robot/robot.h"

static const double least_tolerance = 1e-10, most_tolerance = 1e3;
static const double usual_step = 0.5, least_step = 1e-6, most_step = 1e3;

/* One number bounds the error's length; three bound it axis by axis. */
static void read_tolerance_part(Field field, double *length, double *axes) {
    if (json_is_array(field.json)) {
        *length = INFINITY;
        field_numbers(field, axes, 3, least_tolerance, most_tolerance);
    } else {
        *length = field_number_or(field, *length, least_tolerance, most_tolerance);
    }
}

static void read_tolerance(Field field, IkProblem *problem) {
    Tolerance *tolerance = &problem->tolerance;
    if (!json_is_object(field.json)) {
        tolerance->position = tolerance->rotation =
            field_number_or(field, tolerance->position, least_tolerance, most_tolerance);
        return;
    }
    field_object(field, "position rotation");
    read_tolerance_part(field_at(&field, "position"), &tolerance->position, tolerance->axes);
    read_tolerance_part(field_at(&field, "rotation"), &tolerance->rotation, tolerance->axes + 3);
    double about_tool = tolerance->axes[POSE_AXES - 1];
    problem->free_tool_axis |= isfinite(about_tool) && about_tool >= M_PI;
}

/* Bounds only ever narrow the robot's limits. */
static void read_bounds(Field field, const Robot *robot, Range *bounds) {
    if (!field_given(field) || !field_object(field, "lower upper"))
        return;
    const Chain *chain = &robot->arm.chain;
    double lower[CHAIN_MAX_JOINTS], upper[CHAIN_MAX_JOINTS];
    field_numbers(field_at(&field, "lower"), lower, chain->joint_count, -KINEMATIC_LIMIT,
                  KINEMATIC_LIMIT);
    field_numbers(field_at(&field, "upper"), upper, chain->joint_count, -KINEMATIC_LIMIT,
                  KINEMATIC_LIMIT);
    for (size_t j = 0; j < chain->joint_count; j++) {
        Range limits = bounds[j];
        bounds[j] = (Range){fmax(lower[j], limits.lower), fmin(upper[j], limits.upper)};
        if (lower[j] > upper[j])
            field_fail(field, "has lower[%zu] above upper[%zu]: %g > %g", j, j, lower[j], upper[j]);
        else if (bounds[j].lower > bounds[j].upper)
            field_fail(field, "puts joint '%.80s' at %g to %g, outside its limits of %g to %g",
                       robot->joint_names[j], lower[j], upper[j], limits.lower, limits.upper);
    }
}

static IkMethod read_method(const Field *request, const Chain *chain) {
    static const char *const names[] = {
        [IK_AUTO] = "auto", [IK_AIS] = "ais", [IK_MLP_BBO] = "mlp_bbo", [IK_HYBRID] = "hybrid"};
    Field model = field_at(request, "model");
    IkMethod method = {
        field_choice_or(field_at(request, "method"), IK_AUTO, names, COUNT_OF(names)), NULL};
    if (method.kind == IK_MLP_BBO || method.kind == IK_HYBRID)
        method.mlp = call_model(model, &ik_model_kind);
    else if (strcmp(field_text_or(model, ik_model_kind.builtin), ik_model_kind.builtin) != 0)
        field_fail(model, "is used only with method mlp_bbo or hybrid; set one of them");
    if (method.mlp && !mlp_suits(method.mlp, chain))
        field_fail(model, "'%.80s' was trained for another robot; train one with /v1/ik/train",
                   field_text_or(model, ik_model_kind.builtin));
    return method;
}

static void read_joint_steps(Field field, IkBatch *batch) {
    size_t count = batch->problem.arm->chain.joint_count;
    if (json_is_array(field.json)) {
        field_numbers(field, batch->max_joint_steps, count, least_step, most_step);
        return;
    }
    double step = field_number_or(field, usual_step, least_step, most_step);
    for (size_t j = 0; j < count; j++)
        batch->max_joint_steps[j] = step;
}

static void read_modes(const Field *request, IkBatch *batch) {
    Field all = field_at(request, "all_solutions"), step = field_at(request, "max_joint_step");
    batch->all_solutions = field_bool_or(all, false);
    batch->path = field_bool_or(field_at(request, "path"), false);
    read_joint_steps(step, batch);
    if (batch->all_solutions && (batch->path || batch->method.kind != IK_AUTO))
        field_fail(all, "goes only with method auto, and not with path");
    if (batch->all_solutions && request->call->body_type == BODY_BINARY)
        field_fail(all, "needs a JSON request: the bulk form has one row for each target");
    if (field_given(step) && !batch->path && json_number_value(step.json) != usual_step)
        field_fail(step, "limits nothing without path; set path to true");
}

bool ik_options_read(const Field *request, const Cell *cell, IkBatch *batch,
                     double start[CHAIN_MAX_JOINTS]) {
    const Robot *robot = cell->robot;
    IkProblem *problem = &batch->problem;
    ik_problem_init(problem, &robot->arm);
    problem->seed = call_seed(request->call);
    problem->free_tool_axis = field_bool_or(field_at(request, "free_tool_axis"), false);
    problem->tip = cell->tip;
    problem->checker = cell->checker;
    read_tolerance(field_at(request, "tolerance"), problem);
    read_bounds(field_at(request, "bounds"), robot, problem->bounds);
    Field initial = field_at(request, "initial_joints");
    if (field_given(initial) && joints_read(initial, &robot->arm.chain, start)) {
        batch->start = start;
        problem->turn_rounding = ik_turn_rounding(problem, start);
    }
    batch->method = read_method(request, &robot->arm.chain);
    read_modes(request, batch);
    return call_ok(request->call);
}
