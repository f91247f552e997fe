#include "handlers/exercise/rhythm_json.h"

#include <float.h>

void rhythms_write(Buffer *out, const FormModel *form) {
    write_array(out, "rhythms");
    for (const Rhythm *rhythm = form->rhythms; rhythm < form->rhythms + form->classifier.labels;
         rhythm++) {
        if (rhythm->period == 0) {
            write_null(out, NULL);
            continue;
        }
        write_object(out, NULL);
        write_number(out, "period", rhythm->period);
        write_number(out, "smoothing", rhythm->smoothing);
        write_number(out, "least_swing", rhythm->least_swing);
        write_number(out, "least_share", rhythm->least_share);
        write_floats(out, "direction", rhythm->direction, signal_count(form->channels));
        write_object_end(out);
    }
    write_array_end(out);
}

void rhythms_read(Field list, FormModel *form) {
    size_t labels = form->classifier.labels;
    form->has_rhythms = true;
    for (size_t i = 0, count = field_array(list, labels, labels); i < count; i++) {
        Field item = field_item(&list, i);
        if (!field_given(item) ||
            !field_object(item, "period smoothing least_swing least_share direction"))
            continue;
        Rhythm *rhythm = &form->rhythms[i];
        rhythm->period = (float)field_number(field_at(&item, "period"), LEAST_PERIOD, MOST_PERIOD);
        rhythm->smoothing = (float)field_number(field_at(&item, "smoothing"), 0, 1);
        rhythm->least_swing = (float)field_number(field_at(&item, "least_swing"), 0, FLT_MAX);
        rhythm->least_share = (float)field_number_or(field_at(&item, "least_share"), 0, 0, 1);
        field_floats(field_at(&item, "direction"), rhythm->direction, signal_count(form->channels));
    }
}
