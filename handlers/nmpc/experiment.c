#include "handlers/nmpc/experiment.h"

#include "handlers/drive/simulation.h"

#include <string.h>

static const struct {
    const char *name, *trajectory;
    double gain, noise;
} paper_experiments[] = {
    {"circle", "circle", 1, 0},
    {"circle_gain_0.9", "circle", 0.9, 0},
    {"circle_gain_1.1", "circle", 1.1, 0},
    {"circle_noise_0.005", "circle", 1, 0.005},
    {"circle_noise_0.01", "circle", 1, 0.01},
    {"circle_noise_0.02", "circle", 1, 0.02},
    {"figure_eight", "figure_eight", 1, 0},
    {"lemniscate", "lemniscate", 1, 0},
    {"s_curve", "s_curve", 1, 0},
    {"waypoints", "waypoints", 1, 0},
};

/* The object that a name stands for: one of the paper's, or else a trajectory with no more said. */
static json_t *spell_out(const char *name) {
    for (size_t i = 0; i < COUNT_OF(paper_experiments); i++)
        if (!strcmp(name, paper_experiments[i].name))
            return json_pack("{ss ss s{sf sf}}", "name", name, "trajectory",
                             paper_experiments[i].trajectory, "plant", "gain",
                             paper_experiments[i].gain, "noise", paper_experiments[i].noise);
    return json_pack("{ss ss}", "name", name, "trajectory", name);
}

static const char *read_name(const Field *item, const Experiments *experiments, size_t index) {
    Field name = field_at(item, "name");
    const char *text = field_given(name)
                           ? field_text(name)
                           : json_string_value(json_sprintf("experiment_%zu", index + 1));
    if (!text) {
        call_out_of_memory(item->call);
        return "";
    }
    for (size_t i = 0; i < index; i++)
        if (!strcmp(text, experiments->names[i]))
            field_fail(name, "is \"%.64s\", like that of experiment %zu; each needs its own", text,
                       i + 1);
    return text;
}

void read_experiments(const Field *request, const NmpcConfig *config, Experiments *experiments) {
    Field list = field_at(request, "experiments");
    if (!field_given(list)) {
        list.json = json_array();
        for (size_t i = 0; i < COUNT_OF(paper_experiments); i++)
            json_array_append_new(list.json, json_string(paper_experiments[i].name));
    }
    experiments->count = field_batch(list, MAX_EXPERIMENTS);
    for (size_t i = 0; i < experiments->count; i++) {
        Field item = field_item(&list, i);
        if (json_is_string(item.json))
            item.json = spell_out(field_text(item));
        field_object(item, "name trajectory plant state duration noise estimate_noise");
        experiments->names[i] = read_name(&item, experiments, i);
        Simulation *simulation = &experiments->simulations[i];
        *simulation = (Simulation){.drive.config = *config, .plant.integrator = INTEGRATOR_EULER};
        read_simulation(&item, NULL, true, simulation);
    }
}
