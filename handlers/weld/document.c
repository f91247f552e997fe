#include "handlers/weld/document.h"

#include "base/budget.h"
#include "handlers/operations.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

static const double parameter_limit = 1e100;

const char *const weld_method_names[] = {
    [WELD_AUTO] = "auto", [WELD_MK_SVR] = "mk_svr", [WELD_SVR] = "svr"};
const char *const weld_trend_names[] = {[TREND_MEAN] = "mean",
                                        [TREND_LINEAR] = "linear",
                                        [TREND_POWER_LAW] = "power_law",
                                        [TREND_LOG_LINEAR] = "log_linear"};
static const char *const kernel_names[] = {[KERNEL_GAUSSIAN] = "gaussian",
                                           [KERNEL_POLYNOMIAL] = "polynomial",
                                           [KERNEL_MATERN] = "matern",
                                           [KERNEL_ADDITIVE] = "additive_matern"};
static const char *const parameter_names[] = {[KERNEL_GAUSSIAN] = "sigma",
                                              [KERNEL_POLYNOMIAL] = "degree",
                                              [KERNEL_MATERN] = "smoothness",
                                              [KERNEL_ADDITIVE] = "smoothness"};

static void write_span(Buffer *out, const char *name, double low, double high) {
    write_text(out, "name", name);
    write_number(out, "min", low);
    write_number(out, "max", high);
}

static void write_categories(Buffer *out, const NamedModel *named, size_t input) {
    write_text(out, "name", named->inputs.names[input]);
    write_array(out, "categories");
    for (size_t k = 0; k < named->model.region.ranges.levels[input]; k++)
        write_text(out, NULL, weld_categories(named, input)[k]);
    write_array_end(out);
}

void weld_write_inputs(Buffer *out, const NamedModel *named) {
    const Ranges *ranges = &named->model.region.ranges;
    write_array(out, "inputs");
    for (size_t i = 0; i < named->inputs.count; i++) {
        write_object(out, NULL);
        if (ranges->levels[i])
            write_categories(out, named, i);
        else
            write_span(out, named->inputs.names[i], ranges->low[i], ranges->high[i]);
        if (*named->units[i])
            write_text(out, "unit", named->units[i]);
        if (named->steps[i])
            write_number(out, "step", named->steps[i]);
        write_object_end(out);
    }
    write_array_end(out);
}

void weld_write_kernels(Buffer *out, const char *key, const Regressor *regressor) {
    write_array(out, key);
    for (size_t m = 0; m < regressor->kernel_count; m++) {
        const Kernel *kernel = &regressor->kernels[m];
        write_object(out, NULL);
        write_text(out, "type", kernel_names[kernel->type]);
        write_number(out, parameter_names[kernel->type], kernel->parameter);
        write_number(out, "weight", kernel->weight);
        write_number(out, "divisor", kernel->divisor);
        write_object_end(out);
    }
    write_array_end(out);
}

void weld_write_trend(Buffer *out, const Regressor *regressor) {
    const Trend *trend = &regressor->trend;
    const size_t categories = first_category(trend->levels, trend->inputs);
    write_object(out, "trend");
    write_text(out, "type", weld_trend_names[trend->type]);
    write_number(out, "intercept", trend->intercept);
    write_numbers(out, "slopes", trend->slopes, trend->inputs);
    if (categories)
        write_numbers(out, "offsets", trend->offsets, categories);
    write_object_end(out);
    if (regressor->support.has_lengths)
        write_numbers(out, "length_scales", regressor->support.lengths, trend->inputs);
}

void weld_write_held_out(Buffer *out, const Names *outputs, const WeldTraining *training,
                         const WeldOutcome *outcomes) {
    write_object(out, "held_out");
    for (size_t i = 0; i < outputs->count; i++) {
        const Sample *sample = &training->samples[i];
        write_object(out, outputs->names[i]);
        write_numbers(out, "measured", sample->measured, sample->rows);
        write_numbers(out, "predicted", outcomes[i].held_out, sample->rows);
        write_object_end(out);
    }
    write_object_end(out);
}

static void write_output(Buffer *out, const char *name, const WeldOutput *output) {
    const Regressor *regressor = &output->regressor;
    const Points *support = &regressor->support;
    write_object(out, NULL);
    write_span(out, name, output->low, output->high);
    write_number(out, "half_width", output->half_width);
    weld_write_trend(out, regressor);
    weld_write_kernels(out, "kernels", regressor);
    write_number(out, "bias", regressor->bias);
    write_numbers(out, "coefficients", regressor->coefficients, support->count);
    write_matrix(out, "support", support->values, support->inputs, support->count);
    write_object_end(out);
}

void weld_write_model(Buffer *out, const NamedModel *named, const WeldTraining *training,
                      const WeldOutcome *outcomes) {
    const Region *region = &named->model.region;
    write_text(out, "method", weld_method_names[training->plans->method]);
    weld_write_inputs(out, named);
    write_object(out, "region");
    write_numbers(out, "centre", region->centre, named->inputs.count);
    write_array(out, "shape");
    for (size_t i = 0; i < named->inputs.count; i++)
        write_numbers(out, NULL, region->shape[i], named->inputs.count);
    write_array_end(out);
    write_array(out, "category_spans");
    for (size_t k = 0; k < first_category(region->ranges.levels, named->inputs.count); k++)
        write_matrix(out, NULL, (const double *)region->category_spans[k], named->inputs.count, 2);
    write_array_end(out);
    write_object_end(out);
    write_array(out, "outputs");
    for (size_t i = 0; i < named->outputs.count; i++)
        write_output(out, named->outputs.names[i], &named->model.outputs[i]);
    write_array_end(out);
    weld_write_held_out(out, &named->outputs, training, outcomes);
}

typedef struct {
    NamedModel named;
    char texts[WELD_MAX_INPUTS + WELD_MAX_OUTPUTS][TABLE_MAX_NAME + 1];
    Buffer category_texts;
} StoredModel;

static double read_parameter(const Field *object, const char *key) {
    return field_number(field_at(object, key), -parameter_limit, parameter_limit);
}

static void read_parameters(Field field, double *values, size_t count) {
    field_numbers(field, values, count, -parameter_limit, parameter_limit);
}

static void read_span(const Field *object, double *low, double *high) {
    *low = field_number(field_at(object, "min"), -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT);
    *high = field_number(field_at(object, "max"), *low, WELD_VALUE_LIMIT);
}

static void read_input(Field input, size_t index, NamedModel *named) {
    Ranges *ranges = &named->model.region.ranges;
    Field categories = field_at(&input, "categories");
    field_object(input, field_given(categories) ? "name categories" : "name min max unit step");
    names_add(&named->inputs, &named->outputs, field_at(&input, "name"));
    if (!field_given(categories)) {
        read_span(&input, &ranges->low[index], &ranges->high[index]);
        named->steps[index] =
            field_number_or(field_at(&input, "step"), 0, WELD_LEAST_STEP, WELD_VALUE_LIMIT);
        const char *unit = field_text_or(field_at(&input, "unit"), "");
        if (snprintf(named->units[index], sizeof named->units[index], "%s", unit) > WELD_MAX_UNIT)
            field_fail(field_at(&input, "unit"), "may be at most %d bytes long", WELD_MAX_UNIT);
        return;
    }
    const size_t first = first_category(ranges->levels, index);
    ranges->levels[index] = (uint8_t)field_array(categories, 1, WELD_MAX_CATEGORIES - first);
    ranges->high[index] = ranges->levels[index] - 1;
    for (size_t k = 0; k < ranges->levels[index]; k++)
        named->categories[first + k] = field_text(field_item(&categories, k));
}

static void read_category_spans(Field list, Region *region) {
    const size_t inputs = region->ranges.inputs,
                 count = first_category(region->ranges.levels, inputs);
    if (count || field_given(list))
        field_array(list, count, count);
    for (size_t k = 0; k < count; k++) {
        Field spans = field_item(&list, k);
        field_array(spans, inputs, inputs);
        for (size_t i = 0; i < inputs; i++)
            field_numbers(field_item(&spans, i), region->category_spans[k][i], 2,
                          region->ranges.low[i], region->ranges.high[i]);
    }
}

static void read_region(const Field *document, NamedModel *named) {
    Region *region = &named->model.region;
    Field inputs = field_at(document, "inputs"), ellipsoid = field_at(document, "region");
    const size_t count = region->ranges.inputs = field_array(inputs, 1, WELD_MAX_INPUTS);
    field_object(ellipsoid, "centre shape category_spans");
    Field shape = field_at(&ellipsoid, "shape");
    field_array(shape, count, count);
    field_numbers(field_at(&ellipsoid, "centre"), region->centre, count, -1, 1);
    for (size_t i = 0; i < count; i++) {
        read_input(field_item(&inputs, i), i, named);
        read_parameters(field_item(&shape, i), region->shape[i], count);
    }
    read_category_spans(field_at(&ellipsoid, "category_spans"), region);
}

static Kernel read_kernel(Field field, bool has_lengths) {
    Kernel kernel = {.type = field_choice(field_at(&field, "type"), kernel_names,
                                          has_lengths ? COUNT_OF(kernel_names) : KERNEL_MATERN)};
    Field parameter = field_at(&field, parameter_names[kernel.type]);
    char names[48];
    snprintf(names, sizeof names, "type %s weight divisor", parameter_names[kernel.type]);
    field_object(field, names);
    kernel.parameter = kernel.type == KERNEL_GAUSSIAN     ? field_number(parameter, 1e-3, 1e3)
                       : kernel.type == KERNEL_POLYNOMIAL ? (double)field_integer(parameter, 1, 3)
                       : kernel.type == KERNEL_MATERN     ? field_number(parameter, 0.5, 2.5)
                                                          : field_number(parameter, 1.5, 1.5);
    if (kernel.type == KERNEL_MATERN && fmod(kernel.parameter, 1) != 0.5)
        field_fail(parameter, "must be 0.5, 1.5 or 2.5");
    kernel.weight = field_number(field_at(&field, "weight"), 0, 1 + 1e-6);
    kernel.divisor = field_number(field_at(&field, "divisor"), 1, parameter_limit);
    return kernel;
}

static Trend read_trend(Field field, const Ranges *ranges, bool has_lengths) {
    const size_t categories = first_category(ranges->levels, ranges->inputs);
    field_object(field, categories ? "type intercept slopes offsets" : "type intercept slopes");
    Trend trend = trend_flat(
        field_choice(field_at(&field, "type"), weld_trend_names, TREND_TYPE_COUNT), ranges);
    trend.intercept = read_parameter(&field, "intercept");
    read_parameters(field_at(&field, "slopes"), trend.slopes, trend.inputs);
    if (categories)
        read_parameters(field_at(&field, "offsets"), trend.offsets, categories);
    /* In format 1 the kernels took no logarithms, so only a slope called for one. */
    for (size_t i = 0; !has_lengths && i < trend.inputs; i++)
        trend.logged[i] = trend.type == TREND_POWER_LAW && trend.slopes[i] != 0;
    return trend;
}

static void read_regressor(const Field *output, const Ranges *ranges, Regressor *regressor) {
    Field kernels = field_at(output, "kernels"), coefficients = field_at(output, "coefficients");
    Field support = field_at(output, "support"), lengths = field_at(output, "length_scales");
    const Trend trend = read_trend(field_at(output, "trend"), ranges, field_given(lengths));
    regressor_begin(regressor, &trend, ranges, field_given(lengths));
    if (field_given(lengths))
        field_numbers(lengths, regressor->support.lengths, ranges->inputs, 1 / parameter_limit,
                      parameter_limit);
    regressor->bias = read_parameter(output, "bias");
    regressor->kernel_count = field_array(kernels, 1, BANK_MAX_KERNELS);
    const size_t count = regressor->support.count = field_array(coefficients, 0, WELD_MAX_ROWS);
    if (!regressor_allocate(regressor)) {
        call_out_of_memory(output->call);
        return;
    }
    for (size_t m = 0; m < regressor->kernel_count; m++)
        regressor->kernels[m] = read_kernel(field_item(&kernels, m), field_given(lengths));
    read_parameters(coefficients, regressor->coefficients, count);
    field_array(support, ranges->inputs, ranges->inputs);
    for (size_t i = 0; i < ranges->inputs; i++)
        field_numbers(field_item(&support, i), regressor->support.values + i * count, count, -1,
                      MAX(ranges->levels[i], 1));
}

static void read_outputs(Field outputs, int format, NamedModel *named) {
    WeldModel *model = &named->model;
    model->output_count = field_array(outputs, 1, WELD_MAX_OUTPUTS);
    for (size_t i = 0; i < model->output_count; i++) {
        Field field = field_item(&outputs, i);
        WeldOutput *output = &model->outputs[i];
        field_object(
            field, "name min max half_width trend length_scales kernels bias coefficients support");
        names_add(&named->outputs, &named->inputs, field_at(&field, "name"));
        read_span(&field, &output->low, &output->high);
        output->half_width = field_number(field_at(&field, "half_width"), 0, parameter_limit);
        read_regressor(&field, &model->region.ranges, &output->regressor);
        regressor_bound(&output->regressor, output->low, output->high);
        output->is_size = format > 1 && output->low >= 0;
    }
}

static void keep_names(Names *names, char (*texts)[TABLE_MAX_NAME + 1]) {
    for (size_t i = 0; i < names->count; i++)
        names->names[i] = memcpy(texts[i], names->names[i], strlen(names->names[i]) + 1);
}

static bool keep_categories(NamedModel *named, Buffer *texts) {
    const size_t count = first_category(named->model.region.ranges.levels, WELD_MAX_INPUTS);
    for (size_t k = 0; k < count; k++)
        buffer_append(texts, named->categories[k], strlen(named->categories[k]) + 1);
    for (size_t k = 0, at = 0; k < count && !texts->failed;
         at += strlen(named->categories[k++]) + 1)
        named->categories[k] = texts->data + at;
    return !texts->failed;
}

static void destroy_model(void *value) {
    buffer_free(&((StoredModel *)value)->category_texts);
    weld_model_free(&((StoredModel *)value)->named.model);
    budget_free(value);
}

/* `method` and `held_out` are there for people and plots; predictions do not need them. */
static void *load_model(const Field *document, int format) {
    StoredModel *stored = budget_calloc(1, sizeof *stored);
    if (!stored) {
        call_out_of_memory(document->call);
        return NULL;
    }
    field_object(*document, "method inputs region outputs held_out");
    read_region(document, &stored->named);
    read_outputs(field_at(document, "outputs"), format, &stored->named);
    keep_names(&stored->named.inputs, stored->texts);
    keep_names(&stored->named.outputs, stored->texts + WELD_MAX_INPUTS);
    if (!keep_categories(&stored->named, &stored->category_texts))
        call_out_of_memory(document->call);
    if (call_ok(document->call))
        return stored;
    destroy_model(stored);
    return NULL;
}

static size_t size_model(const void *value) {
    const WeldModel *model = &((const StoredModel *)value)->named.model;
    size_t bytes = sizeof(StoredModel) + ((const StoredModel *)value)->category_texts.capacity;
    for (size_t i = 0; i < model->output_count; i++) {
        const Regressor *regressor = &model->outputs[i].regressor;
        bytes += budget_size_of(regressor->kernels) + budget_size_of(regressor->coefficients) +
                 budget_size_of(regressor->support.values);
    }
    return bytes;
}

const ModelKind weld_model_kind = {"weld",        2,         "weld_xiong2014", load_model,
                                   destroy_model, size_model};
