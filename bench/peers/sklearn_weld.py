"""Trains the paper's two weld models, with 5-fold validation, by SimpleMKL over scikit-learn.

usage: sklearn_weld.py TRAINING.csv UNSEEN.csv
Prints JSON: the CPU seconds of the faster of two trainings, and the RMSE on the unseen beads.
"""

import json
import sys
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn  # type: ignore[import]
from numpy.typing import NDArray
from sklearn.svm import SVR  # type: ignore[import]

Floats = NDArray[np.float64]
INPUTS = 4
FOLDS = 5
GAP = 0.01
MOST_SOLVES = 2000


@dataclass(frozen=True)
class Recipe:
    sigmas: Floats
    degrees: list[int]
    penalty: float
    epsilon: float

    def kernels(self, left: Floats, right: Floats) -> Floats:
        squares = np.sum((left[:, np.newaxis] - right) ** 2, axis=2)
        gaussians = np.exp(np.multiply.outer(-0.5 / self.sigmas ** 2, squares))
        return np.concatenate([*([(left @ right.T + 1) ** p] for p in self.degrees), gaussians])


RECIPES = [Recipe(np.arange(800, 1201) / 100, [], 7100, 0.009),
           Recipe(np.arange(20, 101) / 100, [1, 2, 3], 100, 0.01)]


@dataclass(frozen=True)
class Solution:
    weights: Floats
    objective: float
    gradient: Floats
    svr: Any


class SimpleMkl:
    def __init__(self, recipe: Recipe, kernels: Floats, targets: Floats) -> None:
        self.recipe, self.kernels, self.targets, self.solves = recipe, kernels, targets, 0

    def solve(self, weights: Floats) -> Solution:
        self.solves += 1
        weights = np.where(weights > 1e-12, weights, 0)
        svr = SVR(kernel="precomputed", C=self.recipe.penalty, epsilon=self.recipe.epsilon)
        svr.fit(np.tensordot(weights, self.kernels, 1), self.targets)
        beta = np.zeros(len(self.targets))
        beta[svr.support_] = svr.dual_coef_[0]
        gradient = -0.5 * self.kernels.reshape(len(weights), -1) @ np.outer(beta, beta).ravel()
        linear = self.targets @ beta - self.recipe.epsilon * np.abs(beta).sum()
        return Solution(weights, float(linear + weights @ gradient), gradient, svr)

    def step(self, best: Solution) -> Solution:
        """Follows the reduced gradient, dropping kernels for as long as the objective falls."""
        pivot = best.weights.argmax()
        rates = best.gradient[pivot] - best.gradient
        while best.weights[pivot] > 0:
            rates[(best.weights == 0) & (rates < 0)] = rates[pivot] = 0
            rates[pivot] = -rates.sum()
            if not np.any(rates < 0):
                break
            length = np.min(-best.weights[rates < 0] / rates[rates < 0])
            trial = self.solve(best.weights + length * rates)
            if trial.objective >= best.objective:
                shorter = (self.solve(best.weights + length / 3 ** n * rates) for n in range(1, 11))
                return next((one for one in shorter if one.objective < best.objective), best)
            best = trial
        return best

    def descend(self) -> Solution:
        best = self.solve(np.full(len(self.kernels), 1 / len(self.kernels)))
        while (best.weights @ best.gradient - best.gradient.min() > GAP * best.objective
               and self.solves < MOST_SOLVES):
            last, best = best, self.step(best)
            if best is last:
                break
        return best


def fit_and_predict(rows: Floats, unseen: Floats) -> Floats:
    low, half = rows.min(axis=0), np.ptp(rows, axis=0) / 2
    known, asked = ((table - low) / half - 1 for table in (rows, unseen))
    inputs, outputs = known[:, :INPUTS], []
    for recipe, targets in zip(RECIPES, known[:, INPUTS:].T):
        kernels = recipe.kernels(inputs, inputs)
        traces = np.trace(kernels, axis1=1, axis2=2)
        best = SimpleMkl(recipe, kernels / traces[:, np.newaxis, np.newaxis], targets).descend()
        mixed = np.tensordot(best.weights / traces, recipe.kernels(asked[:, :INPUTS], inputs), 1)
        outputs.append(best.svr.predict(mixed))
    return np.asarray((np.column_stack(outputs) + 1) * half[INPUTS:] + low[INPUTS:])


def training_cpu(rows: Floats) -> float:
    start, folds = time.process_time(), np.arange(len(rows)) % FOLDS
    for fold in range(FOLDS):
        fit_and_predict(rows[folds != fold], rows[folds == fold])
    fit_and_predict(rows, rows[:1])
    return time.process_time() - start


def main() -> None:
    shortcuts = {"assume_finite", "skip_parameter_validation"}  # the second came with 1.3
    sklearn.set_config(**dict.fromkeys(shortcuts & sklearn.get_config().keys(), True))
    rows, unseen = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:])
    errors = fit_and_predict(rows, unseen) - unseen[:, INPUTS:]
    print(json.dumps({"cpu": min(training_cpu(rows) for _ in range(2)),
                      "rmse": float(np.sqrt(np.mean(errors ** 2)))}))


if __name__ == "__main__":
    main()
