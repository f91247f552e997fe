#include "handlers/exercise/guard_json.h"

#include <float.h>

static void write_sensors(Buffer *out, const FormModel *form) {
    write_array(out, "sensors");
    for (size_t i = 0; i < sensor_count(form->channels); i++) {
        const SensorLimits *limits = &form->guard.sensors[i];
        write_object(out, NULL);
        write_number(out, "least_magnitude", limits->least_magnitude);
        write_number(out, "most_magnitude", limits->most_magnitude);
        write_number(out, "least_offset", limits->least_offset);
        write_number(out, "most_roughness", limits->most_roughness);
        write_number(out, "usual_motion", limits->usual_motion);
        write_integer(out, "partner", (int64_t)limits->partner);
        write_number(out, "least_share", limits->least_share);
        write_object_end(out);
    }
    write_array_end(out);
}

void guards_write(Buffer *out, const FormModel *form) {
    const Pattern *pattern = &form->pattern;
    size_t count = motion_channels(form->channels);
    write_sensors(out, form);
    write_object(out, "pattern");
    write_floats(out, "floors", pattern->floors, count);
    write_floats(out, "unseen", pattern->unseen, count);
    write_floats(out, "centre", pattern->centre, count);
    write_floats(out, "precision", pattern->precision, count * count);
    write_floats(out, "limits", pattern->limits, pattern_test_count(form->channels));
    write_object_end(out);
}

static float read_level(const Field *sensor, const char *key) {
    return (float)field_number(field_at(sensor, key), 0, FLT_MAX);
}

static void read_sensors(Field list, FormModel *form) {
    size_t sensors = sensor_count(form->channels);
    for (size_t i = 0, count = field_array(list, sensors, sensors); i < count; i++) {
        Field sensor = field_item(&list, i);
        field_object(sensor, "least_magnitude most_magnitude least_offset most_roughness "
                             "usual_motion partner least_share");
        SensorLimits *limits = &form->guard.sensors[i];
        limits->least_magnitude = read_level(&sensor, "least_magnitude");
        limits->most_magnitude = read_level(&sensor, "most_magnitude");
        limits->least_offset = read_level(&sensor, "least_offset");
        limits->most_roughness = read_level(&sensor, "most_roughness");
        limits->usual_motion = read_level(&sensor, "usual_motion");
        limits->partner =
            (size_t)field_integer(field_at(&sensor, "partner"), 0, (int64_t)sensors - 1);
        limits->least_share = read_level(&sensor, "least_share");
    }
}

void guards_read(const Field *object, FormModel *form) {
    Pattern *pattern = &form->pattern;
    size_t count = motion_channels(form->channels);
    Field stored = field_at(object, "pattern");
    read_sensors(field_at(object, "sensors"), form);
    field_object(stored, "floors unseen centre precision limits");
    field_floats(field_at(&stored, "floors"), pattern->floors, count);
    field_floats(field_at(&stored, "unseen"), pattern->unseen, count);
    field_floats(field_at(&stored, "centre"), pattern->centre, count);
    field_floats(field_at(&stored, "precision"), pattern->precision, count * count);
    field_floats(field_at(&stored, "limits"), pattern->limits, pattern_test_count(form->channels));
}
