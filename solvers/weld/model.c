#include "solvers/weld/model.h"

#include <math.h>

bool weld_predict(const WeldModel *model, const double *setting, WeldPrediction *prediction) {
    prediction->extrapolated = !region_contains(&model->region, setting);
    /* Held-out errors say little about what lies past the data; there the interval grows. */
    double growth =
        prediction->extrapolated ? fmax(1, region_distance(&model->region, setting)) : 1;
    bool finite = true;
    for (size_t i = 0; i < model->output_count; i++) {
        const WeldOutput *output = &model->outputs[i];
        TrendType type = output->regressor.trend.type;
        double level = regressor_level_at(&output->regressor, setting);
        double *interval = prediction->intervals[i];
        prediction->values[i] = weld_output_floor(output, trend_value_of(type, level));
        interval[0] =
            weld_output_floor(output, trend_value_of(type, level - growth * output->half_width));
        interval[1] =
            weld_output_floor(output, trend_value_of(type, level + growth * output->half_width));
        finite &= isfinite(level) && isfinite(interval[0]) && isfinite(interval[1]);
    }
    return finite;
}

bool weld_needs_positive(const WeldModel *model, size_t input) {
    for (size_t i = 0; i < model->output_count; i++) {
        const Trend *trend = &model->outputs[i].regressor.trend;
        if (trend->logged[input])
            return true;
    }
    return false;
}

double weld_predict_cost_us(const WeldModel *model) {
    double cost = 0;
    for (size_t i = 0; i < model->output_count; i++) {
        const Regressor *regressor = &model->outputs[i].regressor;
        cost += 0.2 + 0.0005 * (double)(regressor->support.count *
                                        (4 * regressor->kernel_count +
                                         (regressor->support.has_lengths ? 6 : 1) *
                                             regressor->support.inputs));
    }
    return cost;
}

void weld_model_free(WeldModel *model) {
    for (size_t i = 0; i < model->output_count; i++)
        regressor_free(&model->outputs[i].regressor);
}
