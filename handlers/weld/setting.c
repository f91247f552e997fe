#include "handlers/weld/setting.h"

const char *weld_refusal(const NamedModel *named, const double *setting, size_t *input) {
    for (*input = 0; *input < named->inputs.count; ++*input)
        if (setting[*input] <= 0 && weld_needs_positive(&named->model, *input))
            return "must be above 0, as the model follows a power law";
    *input = WELD_MAX_INPUTS;
    return "lies too far outside the measured beads for any prediction";
}

bool weld_predict_setting(Field object, const NamedModel *named, double *setting,
                          WeldPrediction *prediction) {
    const Names *names = &named->inputs;
    const Ranges *ranges = &named->model.region.ranges;
    names_check_members(names, object);
    for (size_t i = 0; i < names->count; i++) {
        Field field = field_at(&object, names->names[i]);
        setting[i] = field_given(field) || ranges_varied(ranges, i)
                         ? field_number(field, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT)
                         : ranges->low[i];
    }
    if (!call_ok(object.call))
        return false;
    if (weld_predict(&named->model, setting, prediction))
        return true;
    size_t input;
    const char *reason = weld_refusal(named, setting, &input);
    return field_fail(input < names->count ? field_at(&object, names->names[input]) : object, "%s",
                      reason);
}

void weld_write_setting(Buffer *out, const char *key, const NamedModel *named,
                        const double *setting) {
    write_object(out, key);
    names_write_values(&named->inputs, setting, out);
    write_object_end(out);
}
