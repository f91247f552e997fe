#include "handlers/resources/network_json.h"

#include <float.h>

static const char *const activation_names[] = {[ACTIVATION_LINEAR] = "linear",
                                               [ACTIVATION_RELU] = "relu",
                                               [ACTIVATION_TANH] = "tanh",
                                               [ACTIVATION_SIGMOID] = "sigmoid",
                                               [ACTIVATION_SOFTMAX] = "softmax"};

static NetworkShape read_shape(const Field *layers, size_t inputs, size_t outputs) {
    NetworkShape shape = {.inputs = inputs,
                          .layer_count = field_array(*layers, 1, NETWORK_MAX_LAYERS)};
    for (size_t i = 0; i < shape.layer_count; i++) {
        bool last = i + 1 == shape.layer_count;
        Field layer = field_item(layers, i);
        field_object(layer, "activation units weights");
        shape.layers[i].units =
            (size_t)field_integer(field_at(&layer, "units"), last ? (int64_t)outputs : 1,
                                  last ? (int64_t)outputs : NETWORK_MAX_WIDTH);
        shape.layers[i].activation =
            (Activation)field_choice(field_at(&layer, "activation"), activation_names,
                                     last ? COUNT_OF(activation_names) : ACTIVATION_SOFTMAX);
    }
    return shape;
}

Network *network_read(Field field, size_t inputs, size_t outputs) {
    field_object(field, "offset scale clip layers");
    Field layers = field_at(&field, "layers");
    NetworkShape shape = read_shape(&layers, inputs, outputs);
    Network *network = call_ok(field.call) ? network_create(&shape) : NULL;
    if (!network) {
        call_out_of_memory(field.call);
        return NULL;
    }
    field_floats(field_at(&field, "offset"), network->offset, inputs);
    field_floats(field_at(&field, "scale"), network->scale, inputs);
    network->clip = (float)field_number_or(field_at(&field, "clip"), FLT_MAX, 0, FLT_MAX);
    for (size_t i = 0; i < shape.layer_count && call_ok(field.call); i++) {
        Field layer = field_item(&layers, i);
        size_t start = network_layer_start(&shape, i);
        field_floats(field_at(&layer, "weights"), network->weights + start,
                     network_layer_start(&shape, i + 1) - start);
    }
    if (call_ok(field.call))
        return network;
    network_destroy(network);
    return NULL;
}

void network_write(Buffer *out, const char *key, const Network *network) {
    const NetworkShape *shape = &network->shape;
    write_object(out, key);
    write_floats(out, "offset", network->offset, shape->inputs);
    write_floats(out, "scale", network->scale, shape->inputs);
    if (network->clip < FLT_MAX)
        write_number(out, "clip", network->clip);
    write_array(out, "layers");
    for (size_t i = 0; i < shape->layer_count; i++) {
        size_t start = network_layer_start(shape, i);
        write_object(out, NULL);
        write_text(out, "activation", activation_names[shape->layers[i].activation]);
        write_integer(out, "units", (int64_t)shape->layers[i].units);
        write_floats(out, "weights", network->weights + start,
                     network_layer_start(shape, i + 1) - start);
        write_object_end(out);
    }
    write_array_end(out);
    write_object_end(out);
}
