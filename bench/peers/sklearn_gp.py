"""Trains a Gaussian process for each bead size, with 5-fold validation, in scikit-learn.

usage: sklearn_gp.py TRAINING.csv UNSEEN.csv
Prints JSON: the CPU seconds of the training, and the RMSE on the unseen beads.
"""

import json
import sys
import time
import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn import gaussian_process  # type: ignore[import]

Floats = NDArray[np.float64]
INPUTS = 4
FOLDS = 5


def fit_and_predict(rows: Floats, unseen: Floats) -> Floats:
    """Matern 5/2 with a length scale for each input, on logged inputs and outputs."""
    logs, kernels = np.log(rows), gaussian_process.kernels
    mean, deviation = logs[:, :INPUTS].mean(axis=0), logs[:, :INPUTS].std(axis=0)
    known, asked = ((np.log(table[:, :INPUTS]) - mean) / deviation for table in (rows, unseen))
    kernel = (kernels.ConstantKernel() * kernels.Matern(np.ones(INPUTS), (1e-2, 1e3), nu=2.5)
              + kernels.WhiteKernel(0.1))
    process = gaussian_process.GaussianProcessRegressor(kernel, normalize_y=True)
    return np.asarray(np.exp([process.fit(known, sizes).predict(asked)
                              for sizes in logs[:, INPUTS:].T]).T)


def main() -> None:
    warnings.simplefilter("ignore")
    rows, unseen = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:])
    start, folds = time.process_time(), np.arange(len(rows)) % FOLDS
    for fold in range(FOLDS):
        fit_and_predict(rows[folds != fold], rows[folds == fold])
    errors = fit_and_predict(rows, unseen) - unseen[:, INPUTS:]
    print(json.dumps({"cpu": time.process_time() - start,
                      "rmse": float(np.sqrt(np.mean(errors ** 2)))}))


if __name__ == "__main__":
    main()
