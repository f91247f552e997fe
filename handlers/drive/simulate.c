/* nmpc/simulate: the control loop against a simulated robot. */
#include "handlers/drive/setup.h"
#include "handlers/drive/simulation.h"
#include "handlers/navigation/surroundings.h"
#include "handlers/navigation/world.h"
#include "handlers/nmpc/controllers.h"
#include "handlers/operations.h"

static const double trace_cost_us = 0.5; /* a step */

static const char *const trace_names[] = {"t",     "x",           "y",           "theta", "v",
                                          "omega", "reference_x", "reference_y", "error"};

enum {
    TRACE_COLUMNS = COUNT_OF(trace_names)
};

typedef struct {
    double *values; /* column after column */
    uint8_t *statuses;
    size_t capacity;
    ScanLog *scans; /* or NULL */
} Trace;

static void record_step(void *context, const SimulatedStep *step) {
    Trace *trace = context;
    const double row[TRACE_COLUMNS] = {step->time,
                                       step->pose.x,
                                       step->pose.y,
                                       step->pose.theta,
                                       step->result.command.v + 0.0, /* never -0 */
                                       step->result.command.omega + 0.0,
                                       step->reference.x,
                                       step->reference.y,
                                       step->error};
    for (size_t column = 0; column < TRACE_COLUMNS; column++)
        trace->values[column * trace->capacity + step->index] = row[column];
    trace->statuses[step->index] = (uint8_t)step->result.status;
    if (trace->scans)
        scan_log_add(trace->scans, step->index, step->from);
}

static void write_summary(Buffer *out, const SimulationSummary *summary) {
    write_number(out, "mean_error", summary->mean_error);
    write_number(out, "max_error", summary->max_error);
    write_number(out, "final_error", summary->final_error);
    write_text(out, "status", drive_status_names[summary->status]);
    if (drive_is_parked(summary->status))
        write_goal_error(out, summary->miss);
    write_integer(out, "steps", (int64_t)summary->steps);
    write_number(out, "mean_iterations", summary->mean_iterations);
    write_number(out, "fallback_rate", summary->fallback_rate);
    write_number(out, "v_change", summary->command_change.v);
    write_number(out, "omega_change", summary->command_change.omega);
}

static void write_trace(Buffer *out, const Trace *trace, size_t steps) {
    write_object(out, "trace");
    for (size_t column = 0; column < TRACE_COLUMNS; column++)
        write_numbers(out, trace_names[column], trace->values + column * trace->capacity, steps);
    write_array(out, "status");
    for (size_t step = 0; step < steps; step++)
        write_text(out, NULL, drive_status_names[trace->statuses[step]]);
    write_array_end(out);
    write_object_end(out);
}

static void warn_of_run(Call *call, const Simulation *simulation,
                        const SimulationSummary *summary) {
    Excess excesses[DEMAND_KINDS];
    feasibility_scan(simulation->drive.trajectory, &simulation->drive.config, summary->steps,
                     excesses);
    warn_of_excesses(call, excesses, true);
    warn_of_skipping(call, summary->skipped);
    if (summary->failures)
        call_warn(call, "the solver failed in %zu steps, where the robot braked",
                  summary->failures);
    if (simulation->stops_on_arrival && summary->status == DRIVE_TRACKING)
        call_warn(call,
                  "the robot had not arrived after %zu steps; give a duration to go on longer",
                  summary->steps);
}

typedef struct {
    ControllerChoice choice;
    Simulation simulation;
    bool traced;
} SimulateJob;

static void *prepare(Call *call) {
    const Field *request =
        call_fields(call, "trajectory controller config solver model plant state duration trace "
                          "noise estimate_noise delay speed tolerance max_deviation goal_tolerance "
                          "map obstacles laser known_map");
    SimulateJob job = {.choice = read_controller(request)};
    job.traced = field_bool_or(field_at(request, "trace"), true);
    job.simulation = (Simulation){.drive.config = job.choice.config, .seed = call_seed(call)};
    read_drive_bounds(request, &job.simulation.drive);
    SimulatedWorld *world = job.simulation.world = read_world(request, job.simulation.seed);
    if (world) {
        job.simulation.drive.surroundings = &world->told;
        job.simulation.drive.navigator = new_navigator(call);
    }
    if (!read_simulation(request, NULL, job.choice.kind == CONTROLLER_ADAPTIVE, &job.simulation))
        return NULL;
    double step_cost_us =
        controller_step_cost_us(&job.choice) + path_step_cost_us(&job.simulation.drive) +
        (job.traced ? trace_cost_us : 0) + (world ? world_step_cost_us(world) : 0);
    return call_estimate(call, call_copy(call, &job, sizeof job),
                         (double)job.simulation.steps * step_cost_us);
}

static bool run(Call *call, void *prepared) {
    const SimulateJob *job = prepared;
    Simulation simulation = job->simulation;
    if (!open_controller(call, &job->choice, &simulation.drive.controller))
        return false;
    Trace trace = {.capacity = simulation.steps};
    if (job->traced) {
        trace.values = arena_alloc(&call->arena, trace.capacity * TRACE_COLUMNS * sizeof(double));
        trace.statuses = arena_alloc(&call->arena, trace.capacity);
        if (!trace.values || !trace.statuses)
            return call_out_of_memory(call);
        if (simulation.world && !(trace.scans = new_scan_log(call, simulation.world)))
            return false;
        simulation.observe = record_step;
        simulation.context = &trace;
    }
    SimulationSummary summary;
    if (!simulation_run(&simulation, &call->task, &summary))
        return false;
    warn_of_run(call, &simulation, &summary);
    write_summary(&call->reply, &summary);
    if (simulation.world)
        write_world(call, simulation.world, trace.scans);
    if (job->traced)
        write_trace(&call->reply, &trace, summary.steps);
    return call_ok(call);
}

const Handler nmpc_simulate_handler = {prepare, run};
