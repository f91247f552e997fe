#include "solvers/learn/trainer.h"

#include "base/budget.h"
#include "solvers/dispatch.h"
#include "solvers/learn/kernel.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    CACHE_LINE_FLOATS = 16,
    CHUNK = 64 /* samples that go through the layers together */
};

#define ADAM_FIRST_DECAY 0.9F
#define ADAM_SECOND_DECAY 0.999F
#define ADAM_EPSILON 1e-8F
/* Smaller numbers become zero: left to decay into subnormals, they would slow every step. */
#define NEGLIGIBLE 1e-15F

/* Every array is padded for the kernels. */
typedef struct {
    const Network *network;
    float *values[NETWORK_MAX_LAYERS + 1]; /* a chunk's scaled inputs, then each layer's outputs */
    float *targets, *deltas[2], *transposed;
    float *gradient; /* summed over samples */
    float *first_moment, *second_moment;
    float *block;
} Workspace;

static float *carve(float *block, size_t *used, size_t count) {
    float *start = block ? block + *used : NULL;
    *used += (count + 2 * (size_t)KERNEL_SLACK) / KERNEL_SLACK * KERNEL_SLACK;
    return start;
}

/* Returns the floats needed, and sets the pointers once there is a block. */
static size_t lay_out(Workspace *work) {
    const Network *network = work->network;
    size_t used = 0, widest = 0;
    for (size_t i = 0; i <= network->shape.layer_count; i++) {
        size_t width = network_layer_inputs(&network->shape, i);
        work->values[i] = carve(work->block, &used, CHUNK * width);
        widest = i && width > widest ? width : widest;
    }
    work->targets = carve(work->block, &used, CHUNK * network->outputs);
    work->deltas[0] = carve(work->block, &used, CHUNK * widest);
    work->deltas[1] = carve(work->block, &used, CHUNK * widest);
    work->transposed = carve(work->block, &used, widest * widest);
    work->gradient = carve(work->block, &used, network->weight_count);
    work->first_moment = carve(work->block, &used, network->weight_count);
    work->second_moment = carve(work->block, &used, network->weight_count);
    return used;
}

static bool workspace_create(Workspace *work, const Network *network) {
    *work = (Workspace){.network = network};
    size_t size = lay_out(work) * sizeof(float);
    void *block = budget_aligned_alloc(64, size);
    if (!block)
        return false;
    work->block = memset(block, 0, size);
    lay_out(work);
    return true;
}

static Activation last_activation(const Network *network) {
    return network->shape.layers[network->shape.layer_count - 1].activation;
}

static double summed_loss(const Network *network, Loss loss, const float *outputs,
                          const float *targets, size_t rows) {
    bool binary = last_activation(network) == ACTIVATION_SIGMOID;
    double sum = 0;
    for (size_t i = 0; i < rows * network->outputs; i++) {
        float output = outputs[i], target = targets[i];
        if (loss == LOSS_SQUARED) {
            sum += (output - target) * (output - target);
            continue;
        }
        if (target > 0)
            sum -= target * logf(output + NEGLIGIBLE);
        if (binary && target < 1)
            sum -= (1 - target) * logf(1 - output + NEGLIGIBLE);
    }
    return sum;
}

/* Multiplies the deltas by the activation's derivative. */
VECTORISED static void apply_slope(Activation activation, const float *outputs,
                                   float *restrict deltas, size_t count) {
    if (activation == ACTIVATION_RELU)
        for (size_t i = 0; i < count; i++)
            deltas[i] = outputs[i] > 0 ? deltas[i] : 0;
    if (activation == ACTIVATION_TANH)
        for (size_t i = 0; i < count; i++)
            deltas[i] *= 1 - outputs[i] * outputs[i];
    if (activation == ACTIVATION_SIGMOID)
        for (size_t i = 0; i < count; i++)
            deltas[i] *= outputs[i] * (1 - outputs[i]);
}

/* Adds a layer's part of the gradient and, below the first, passes the deltas down. */
static void propagate_back(Workspace *work, size_t layer, size_t rows) {
    static const float one = 1;
    const NetworkShape *shape = &work->network->shape;
    size_t inputs = network_layer_inputs(shape, layer), units = shape->layers[layer].units;
    size_t start = network_layer_start(shape, layer);
    const float *deltas = work->deltas[layer % 2], *values = work->values[layer];
    float *by_weight = work->gradient + start, *by_bias = by_weight + inputs * units;
    kernel_multiply(&(Product){inputs, rows, units, {values, 1, inputs}, deltas, by_weight, units},
                    by_weight);
    kernel_multiply(&(Product){1, rows, units, {&one, 0, 0}, deltas, by_bias, 0}, by_bias);
    if (layer == 0)
        return;
    const float *weights = work->network->weights + start;
    for (size_t i = 0; i < inputs; i++)
        for (size_t unit = 0; unit < units; unit++)
            work->transposed[unit * inputs + i] = weights[i * units + unit];
    float *below = work->deltas[(layer - 1) % 2];
    kernel_multiply(&(Product){rows, units, inputs, {deltas, units, 1}, work->transposed, NULL, 0},
                    below);
    apply_slope(shape->layers[layer - 1].activation, values, below, rows * inputs);
}

/* Adds the gradient of the chunk in `values[0]` and `targets`, and returns its summed loss. */
static double accumulate(Workspace *work, Loss loss, size_t rows) {
    const Network *network = work->network;
    size_t layers = network->shape.layer_count, count = rows * network->outputs;
    for (size_t layer = 0; layer < layers; layer++)
        kernel_layer(network, layer, work->values[layer], rows, work->values[layer + 1]);
    const float *outputs = work->values[layers];
    float *deltas = work->deltas[(layers - 1) % 2], factor = loss == LOSS_SQUARED ? 2 : 1;
    for (size_t i = 0; i < count; i++)
        deltas[i] = factor * (outputs[i] - work->targets[i]);
    /* Cross-entropy cancels the slope of its activation. */
    if (loss == LOSS_SQUARED)
        apply_slope(last_activation(network), outputs, deltas, count);
    for (size_t layer = layers; layer-- > 0;)
        propagate_back(work, layer, rows);
    return summed_loss(network, loss, outputs, work->targets, rows);
}

/* `samples` lists the batch, or is NULL for all in order. Shuffled rows are not in the cache, so
 * the whole chunk is asked for before any of it is read. */
static void load_chunk(Workspace *work, const Examples *examples, const size_t *samples,
                       size_t first, size_t rows, Random *random) {
    size_t inputs = work->network->shape.inputs, outputs = work->network->outputs;
    const float *sources[CHUNK];
    for (size_t row = 0; row < rows; row++) {
        size_t sample = samples ? samples[first + row] : first + row;
        size_t copy = random_below(random, examples->copies);
        sources[row] = examples->inputs + (copy * examples->count + sample) * inputs;
        for (size_t i = 0; i < inputs; i += CACHE_LINE_FLOATS)
            __builtin_prefetch(sources[row] + i);
        memcpy(work->targets + row * outputs, examples->targets + sample * outputs,
               outputs * sizeof(float));
    }
    for (size_t row = 0; row < rows; row++)
        kernel_scale(work->network, sources[row], 1, work->values[0] + row * inputs);
}

/* The random numbers are hashes of a counter, which vectorise where a generator does not. */
VECTORISED static void drop_out(float *values, uint32_t count, double chance, uint32_t key) {
    int32_t threshold = (int32_t)(chance * INT32_MAX);
    float gain = (float)(1 / (1 - chance));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = (key + i) * UINT32_C(0x9E3779B1);
        bits = (bits ^ bits >> 16) * UINT32_C(0x85EBCA6B);
        bits = (bits ^ bits >> 13) * UINT32_C(0xC2B2AE35);
        values[i] *= (int32_t)(bits >> 1) < threshold ? 0 : gain;
    }
}

/* Turns the summed gradient into that of the mean loss and its penalty. */
VECTORISED static void finish_gradient(Workspace *work, size_t samples, float penalty) {
    const NetworkShape *shape = &work->network->shape;
    const float *weights = work->network->weights;
    float *restrict gradient = work->gradient, share = 1 / (float)samples;
    for (size_t layer = 0, i = 0; layer < shape->layer_count; layer++) {
        size_t end = network_layer_start(shape, layer + 1);
        for (; i < end - shape->layers[layer].units; i++)
            gradient[i] = gradient[i] * share + penalty * weights[i];
        for (; i < end; i++)
            gradient[i] *= share;
    }
}

static inline float unless_negligible(float value) {
    return fabsf(value) < NEGLIGIBLE ? 0 : value;
}

VECTORISED static void step_adam(Workspace *work, float *restrict weights, float rate) {
    const float *gradient = work->gradient;
    float *restrict first = work->first_moment, *restrict second = work->second_moment;
    for (size_t i = 0, count = work->network->weight_count; i < count; i++) {
        float slope = gradient[i], size = fabsf(slope) + NEGLIGIBLE;
        float mean = unless_negligible(first[i] + (1 - ADAM_FIRST_DECAY) * (slope - first[i]));
        float power = second[i] + (1 - ADAM_SECOND_DECAY) * (size * size - second[i]);
        first[i] = mean;
        second[i] = power;
        weights[i] = unless_negligible(weights[i] - rate * mean / (sqrtf(power) + ADAM_EPSILON));
    }
}

/* Takes step number `step` (from 1), which is `progress` of the way through the training. */
static void descend(Workspace *work, float *weights, const Training *training, double step,
                    double progress) {
    double rate = training->rate;
    if (training->final_rate > 0)
        rate += (training->final_rate - rate) * (1 - cos(M_PI * progress)) / 2;
    if (training->plain_descent) {
        for (size_t i = 0; i < work->network->weight_count; i++)
            weights[i] -= (float)rate * work->gradient[i];
        return;
    }
    rate *= sqrt(1 - pow(ADAM_SECOND_DECAY, step)) / (1 - pow(ADAM_FIRST_DECAY, step));
    step_adam(work, weights, (float)rate);
}

/* Leaves the batch's gradient in the workspace, and returns its summed loss. */
static double learn_batch(Workspace *work, const Examples *examples, const Training *training,
                          const size_t *samples, size_t count, Random *random) {
    double loss = 0;
    memset(work->gradient, 0, work->network->weight_count * sizeof(float));
    for (size_t done = 0; done < count; done += CHUNK) {
        size_t rows = MIN(CHUNK, count - done);
        load_chunk(work, examples, samples, done, rows, random);
        if (training->input_dropout > 0)
            drop_out(work->values[0], (uint32_t)(rows * work->network->shape.inputs),
                     training->input_dropout, (uint32_t)random_bits(random));
        loss += accumulate(work, training->loss, rows);
    }
    finish_gradient(work, count, (float)training->penalty);
    return loss;
}

bool network_train(Network *network, const Examples *examples, const Training *training,
                   const Task *task, double *curve) {
    size_t count = examples->count, batch = training->batch ? training->batch : count;
    size_t steps = training->epochs * ((count + batch - 1) / batch), step = 0;
    size_t *order = batch < count ? budget_malloc(count * sizeof *order) : NULL;
    Random random = random_stream(training->seed, 0);
    Workspace work;
    bool going = workspace_create(&work, network) && (order || batch >= count);
    for (size_t epoch = 0; going && epoch < training->epochs; epoch++) {
        double loss = 0;
        if (order)
            random_permutation(&random, order, count);
        for (size_t done = 0; going && done < count; done += batch) {
            loss += learn_batch(&work, examples, training, order ? order + done : NULL,
                                MIN(batch, count - done), &random);
            double progress = (double)++step / (double)steps;
            descend(&work, network->weights, training, (double)step, progress);
            going = task_report(task, progress);
        }
        if (curve)
            curve[epoch] = loss / (double)count;
    }
    budget_free(work.block);
    budget_free(order);
    return going;
}

double network_loss(const Network *network, const Examples *examples, Loss loss) {
    float outputs[NETWORK_MAX_WIDTH];
    size_t block = NETWORK_MAX_WIDTH / network->outputs;
    double sum = 0;
    for (size_t done = 0; done < examples->count; done += block) {
        size_t rows = MIN(block, examples->count - done);
        network_forward_batch(network, examples->inputs + done * network->shape.inputs, rows,
                              outputs);
        sum +=
            summed_loss(network, loss, outputs, examples->targets + done * network->outputs, rows);
    }
    return sum / (double)examples->count;
}

bool network_gradient(const Network *network, const Examples *examples, Loss loss,
                      float *gradient) {
    Workspace work;
    if (!workspace_create(&work, network))
        return false;
    Examples first_copy = {examples->inputs, examples->targets, examples->count, 1};
    learn_batch(&work, &first_copy, &(Training){.loss = loss}, NULL, examples->count, &(Random){0});
    memcpy(gradient, work.gradient, network->weight_count * sizeof *gradient);
    budget_free(work.block);
    return true;
}
