/* The method `auto`: a trend, and a multiple-kernel SVR whose kernels the evidence has chosen. */
#pragma once

#include "solvers/weld/regressor.h"

/* `flat` is the trend's form, unless a line is clearly better. Leaves what it chose in `recipe`.
 * False if cancelled or out of memory. Free the regressor in any case. */
bool automatic_fit(const Sample *sample, const Trend *flat, Recipe *recipe, Regressor *regressor,
                   const Task *task);
