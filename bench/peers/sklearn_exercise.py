"""Trains the default exercise model and labels a recording, with pandas, NumPy and scikit-learn.

usage: sklearn_exercise.py TRAINING.csv RECORDING.csv
Prints JSON: the CPU seconds of each job, with whichever CSV engine is faster, and the labels.

The features are the daemon's spreads, which are what it chooses for these signals. Left out, in the
peer's favour: that choice, augmentation, dropout, the guard against unfamiliar signals, counting
repetitions, and unsorted rows and gaps.
"""

import warnings
from importlib.util import find_spec
from typing import Any

import numpy as np
import sklearn  # type: ignore[import]
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier  # type: ignore[import]

from exercise_timing import print_best_times, smoothed_winners

Floats = NDArray[np.float32]
CHANNELS = 36  # in triads, after the time
HOP = 0.5
HOPS_A_WINDOW = 5


def window_features(table: Any) -> Floats:
    """Each sample is reduced once, into its hop, and a window joins five hops."""
    times = table["time"].to_numpy()
    raw = table.iloc[:, 1:1 + CHANNELS].to_numpy(np.float32).T
    a, b, c = raw[:, :-2], raw[:, 1:-1], raw[:, 2:]
    values = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))
    values -= values.mean(axis=1, keepdims=True)
    starts = np.searchsorted(times[1:-1], np.arange(times[0], times[-2], HOP))
    count = len(starts) - HOPS_A_WINDOW

    def by_window(join: Any, samples: Floats) -> Floats:
        hops = join.reduceat(samples, starts, axis=1)
        return np.asarray(join.reduce([hops[:, i:i + count] for i in range(HOPS_A_WINDOW)]))

    sizes = (starts[HOPS_A_WINDOW:] - starts[:count]).astype(np.float32)
    partner = np.roll(np.arange(CHANNELS).reshape(-1, 3), -1, axis=1).ravel()
    mean = by_window(np.add, values) / sizes
    deviation = np.sqrt(by_window(np.add, values * values) / sizes - mean * mean)
    covariance = by_window(np.add, values * values[partner]) / sizes - mean * mean[partner]
    return np.vstack([deviation, by_window(np.maximum, values) - by_window(np.minimum, values),
                      covariance / (deviation * deviation[partner])]).T


class Model:
    def __init__(self, table: Any) -> None:
        sets = [(label, window_features(rows))
                for (_, label), rows in table.groupby(["subject", "label"])]
        features = np.vstack([windows for _, windows in sets])
        self.names, labels = np.unique([label for label, windows in sets for _ in windows],
                                       return_inverse=True)
        self.floors = 0.1 * features[:, :2 * CHANNELS].mean(axis=0)
        logs = self.logarithms(features)
        self.mean, self.deviation = logs.mean(axis=0), logs.std(axis=0)
        inputs = self.inputs(features)
        self.networks = [MLPClassifier((32,), alpha=1, batch_size=64, learning_rate_init=0.003,
                                       max_iter=40, n_iter_no_change=40, random_state=seed)
                         .fit(inputs, labels) for seed in range(5)]

    def logarithms(self, features: Floats) -> Floats:
        return np.hstack([np.log(features[:, :2 * CHANNELS] + self.floors),
                          features[:, 2 * CHANNELS:]])

    def inputs(self, features: Floats) -> Floats:
        return np.asarray(np.clip((self.logarithms(features) - self.mean) / self.deviation, -3, 3))

    def labels(self, table: Any) -> list[str]:
        inputs = self.inputs(window_features(table))
        votes = sum(network.predict_proba(inputs) for network in self.networks)
        return list(self.names[smoothed_winners(votes)])


def main() -> None:
    warnings.simplefilter("ignore", sklearn.exceptions.ConvergenceWarning)
    shortcuts = {"assume_finite", "skip_parameter_validation"}  # the second came with 1.3
    sklearn.set_config(**dict.fromkeys(shortcuts & sklearn.get_config().keys(), True))
    print_best_times(Model, 3 * ["c", "pyarrow" if find_spec("pyarrow") else "c"])


if __name__ == "__main__":
    main()
