#include "solvers/follow/train.h"

#include "handlers/follow/model.h"
#include "handlers/follow/tracks.h"

#define TRAINING_COST_US 2e6

/* A model trained on millimetres would drive a robot as if they were metres. */
static bool check_tracks(Call *call, const Tracks *tracks) {
    size_t moments = 0;
    for (size_t i = 0; i < tracks->count; i++)
        moments += track_moments(&tracks->items[i]);
    if (moments < FOLLOW_LEAST_MOMENTS)
        return call_fail(call, STATUS_INVALID,
                         "dataset has too few points: it gives %zu samples, and training needs %d. "
                         "A sample has 4 points of its track up to it and 1.2 s after it, with no "
                         "gap over %g s; t is in seconds, unless time_unit says otherwise",
                         moments, FOLLOW_LEAST_MOMENTS, FOLLOW_LOST_AFTER);
    double speed = tracks_mean_speed(tracks->items, tracks->count);
    if (speed > IMPLAUSIBLE_SPEED)
        return call_fail(call, STATUS_INVALID,
                         "dataset has people moving at %.3g m/s on average; x and y must be in "
                         "metres and t in seconds",
                         speed);
    return true;
}

static void write_validation(Buffer *out, const FollowReport *report) {
    write_array(out, "validation");
    for (int k = 0; k < FOLLOW_HORIZONS; k++) {
        const FollowScore *score = &report->scores[k];
        write_object(out, NULL);
        write_number(out, "horizon", follow_horizons[k]);
        write_integer(out, "samples", (int64_t)score->samples);
        write_number(out, "persistence_rmse", score->persistence);
        write_number(out, "kalman_rmse", score->kalman);
        write_number(out, "network_rmse", score->network);
        write_number(out, "model_rmse", score->model);
        write_number(out, "coverage", score->coverage);
        write_object_end(out);
    }
    write_array_end(out);
}

static void write_report(Buffer *out, const FollowModel *model, const FollowReport *report) {
    write_text(out, "form", follow_form_names[model->form]);
    write_text(out, "predictor", model->corrects ? "network" : "kalman");
    write_integer(out, "tracks", (int64_t)report->tracks);
    write_integer(out, "samples", (int64_t)report->samples);
    write_integer(out, "held_out_tracks", (int64_t)report->held_out_tracks);
    write_number(out, "process_noise", model->tracker.agility);
    write_number(out, "sensor_noise", model->tracker.noise);
    write_number(out, "ridge", report->ridge);
    write_validation(out, report);
    write_numbers(out, "adaptation", report->adaptation, COUNT_OF(report->adaptation));
    write_membership_functions(out, model);
}

static void *prepare(Call *call) {
    const Field *request = call_fields(call, "name dataset noise form time_unit date_order");
    call_model_name(call);
    FollowTraining training = {.seed = call_seed(call)};
    training.noise = field_number_or(field_at(request, "noise"), 0, 0, TRACKER_MOST_NOISE);
    training.form = (FollowForm)field_choice_or(field_at(request, "form"), FORM_WORLD,
                                                follow_form_names, FORM_COUNT);
    const Table *table = call_table(field_at(request, "dataset"));
    if (!table)
        return NULL;
    Tracks tracks = read_table_tracks(call, table, 1);
    if (!call_ok(call) || !check_tracks(call, &tracks))
        return NULL;
    training.tracks = tracks.items;
    training.track_count = tracks.count;
    return call_estimate(call, call_copy(call, &training, sizeof training), TRAINING_COST_US);
}

static bool run(Call *call, void *job) {
    const FollowTraining *training = job;
    FollowReport report;
    FollowModel *model = call_alloc(call, 1, sizeof *model);
    if (!model)
        return false;
    if (!follow_train(training, &call->task, model, &report))
        return call_gave_up(call);
    if (report.tracks < training->track_count)
        call_warn(call, "%zu of %zu tracks are too short to give a sample, and were not used",
                  training->track_count - report.tracks, training->track_count);
    if (report.tracks == 1)
        call_warn(call, "there is only one track, so its last fifth was held out for validation");
    write_report(&call->reply, model, &report);
    write_follow_model(call_model_begin(call), model);
    return true;
}

const Handler follow_train_handler = {prepare, run};
