#include "handlers/weld/document.h"

#include "base/budget.h"
#include "handlers/operations.h"

#include <string.h>

static const double parameter_limit = 1e100;

const char *const weld_method_names[] = {
    [WELD_AUTO] = "auto", [WELD_MK_SVR] = "mk_svr", [WELD_SVR] = "svr"};
const char *const weld_trend_names[] = {
    [TREND_MEAN] = "mean", [TREND_LINEAR] = "linear", [TREND_POWER_LAW] = "power_law"};
static const char *const kernel_names[] = {
    [KERNEL_GAUSSIAN] = "gaussian", [KERNEL_POLYNOMIAL] = "polynomial"};

static void write_span(Buffer *out, const char *name, double low, double high) {
    write_text(out, "name", name);
    write_number(out, "min", low);
    write_number(out, "max", high);
}

void weld_write_inputs(Buffer *out, const NamedModel *named) {
    const Ranges *ranges = &named->model.region.ranges;
    write_array(out, "inputs");
    for (size_t i = 0; i < named->inputs.count; i++) {
        write_object(out, NULL);
        write_span(out, named->inputs.names[i], ranges->low[i], ranges->high[i]);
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
        write_number(out, kernel->type == KERNEL_GAUSSIAN ? "sigma" : "degree", kernel->parameter);
        write_number(out, "weight", kernel->weight);
        write_number(out, "divisor", kernel->divisor);
        write_object_end(out);
    }
    write_array_end(out);
}

void weld_write_trend(Buffer *out, const Trend *trend) {
    write_object(out, "trend");
    write_text(out, "type", weld_trend_names[trend->type]);
    write_number(out, "intercept", trend->intercept);
    write_numbers(out, "slopes", trend->slopes, trend->inputs);
    write_object_end(out);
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
    weld_write_trend(out, &regressor->trend);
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

static void read_region(const Field *document, NamedModel *named) {
    Region *region = &named->model.region;
    Field inputs = field_at(document, "inputs"), ellipsoid = field_at(document, "region");
    const size_t count = region->ranges.inputs = field_array(inputs, 1, WELD_MAX_INPUTS);
    field_object(ellipsoid, "centre shape");
    Field shape = field_at(&ellipsoid, "shape");
    field_array(shape, count, count);
    field_numbers(field_at(&ellipsoid, "centre"), region->centre, count, -1, 1);
    for (size_t i = 0; i < count; i++) {
        Field input = field_item(&inputs, i);
        field_object(input, "name min max");
        names_add(&named->inputs, &named->outputs, field_at(&input, "name"));
        read_span(&input, &region->ranges.low[i], &region->ranges.high[i]);
        read_parameters(field_item(&shape, i), region->shape[i], count);
    }
}

static Kernel read_kernel(Field field) {
    Kernel kernel = {
        .type = field_choice(field_at(&field, "type"), kernel_names, COUNT_OF(kernel_names))};
    bool gaussian = kernel.type == KERNEL_GAUSSIAN;
    field_object(field, gaussian ? "type sigma weight divisor" : "type degree weight divisor");
    kernel.parameter = gaussian ? field_number(field_at(&field, "sigma"), 1e-3, 1e3)
                                : (double)field_integer(field_at(&field, "degree"), 1, 3);
    kernel.weight = field_number(field_at(&field, "weight"), 0, 1 + 1e-6);
    kernel.divisor = field_number(field_at(&field, "divisor"), 1, parameter_limit);
    return kernel;
}

static Trend read_trend(Field field, size_t inputs) {
    field_object(field, "type intercept slopes");
    Trend trend = {.inputs = inputs};
    trend.type = field_choice(field_at(&field, "type"), weld_trend_names, TREND_TYPE_COUNT);
    trend.intercept = read_parameter(&field, "intercept");
    read_parameters(field_at(&field, "slopes"), trend.slopes, inputs);
    return trend;
}

static void read_regressor(const Field *output, const Ranges *ranges, Regressor *regressor) {
    Field kernels = field_at(output, "kernels"), coefficients = field_at(output, "coefficients");
    Field support = field_at(output, "support");
    regressor->ranges = *ranges;
    regressor->trend = read_trend(field_at(output, "trend"), ranges->inputs);
    regressor->bias = read_parameter(output, "bias");
    regressor->kernel_count = field_array(kernels, 1, BANK_MAX_KERNELS);
    const size_t count = field_array(coefficients, 0, WELD_MAX_ROWS);
    regressor->support = (Points){.count = count, .inputs = ranges->inputs};
    if (!regressor_allocate(regressor)) {
        call_out_of_memory(output->call);
        return;
    }
    for (size_t m = 0; m < regressor->kernel_count; m++)
        regressor->kernels[m] = read_kernel(field_item(&kernels, m));
    read_parameters(coefficients, regressor->coefficients, count);
    field_array(support, ranges->inputs, ranges->inputs);
    for (size_t i = 0; i < ranges->inputs; i++)
        field_numbers(field_item(&support, i), regressor->support.values + i * count, count, -1, 1);
}

static void read_outputs(Field outputs, NamedModel *named) {
    WeldModel *model = &named->model;
    model->output_count = field_array(outputs, 1, WELD_MAX_OUTPUTS);
    for (size_t i = 0; i < model->output_count; i++) {
        Field field = field_item(&outputs, i);
        WeldOutput *output = &model->outputs[i];
        field_object(field, "name min max half_width trend kernels bias coefficients support");
        names_add(&named->outputs, &named->inputs, field_at(&field, "name"));
        read_span(&field, &output->low, &output->high);
        output->half_width = field_number(field_at(&field, "half_width"), 0, parameter_limit);
        read_regressor(&field, &model->region.ranges, &output->regressor);
    }
}

static void keep_names(Names *names, char (*texts)[TABLE_MAX_NAME + 1]) {
    for (size_t i = 0; i < names->count; i++)
        names->names[i] = memcpy(texts[i], names->names[i], strlen(names->names[i]) + 1);
}

static void destroy_model(void *value) {
    weld_model_free(&((StoredModel *)value)->named.model);
    budget_free(value);
}

/* `method` and `held_out` are there for people and plots; predictions do not need them. */
static void *load_model(const Field *document, int format) {
    (void)format;
    StoredModel *stored = budget_calloc(1, sizeof *stored);
    if (!stored) {
        call_out_of_memory(document->call);
        return NULL;
    }
    field_object(*document, "method inputs region outputs held_out");
    read_region(document, &stored->named);
    read_outputs(field_at(document, "outputs"), &stored->named);
    keep_names(&stored->named.inputs, stored->texts);
    keep_names(&stored->named.outputs, stored->texts + WELD_MAX_INPUTS);
    if (call_ok(document->call))
        return stored;
    destroy_model(stored);
    return NULL;
}

static size_t size_model(const void *value) {
    const WeldModel *model = &((const StoredModel *)value)->named.model;
    size_t bytes = sizeof(StoredModel);
    for (size_t i = 0; i < model->output_count; i++) {
        const Regressor *regressor = &model->outputs[i].regressor;
        bytes += budget_size_of(regressor->kernels) + budget_size_of(regressor->coefficients) +
                 budget_size_of(regressor->support.values);
    }
    return bytes;
}

const ModelKind weld_model_kind = {"weld",        1,         "weld_xiong2014", load_model,
                                   destroy_model, size_model};
