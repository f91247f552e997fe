"""Trains MiniRocket with a ridge classifier on the daemon's windows, and labels a recording.

usage: minirocket_exercise.py TRAINING.csv RECORDING.csv
Prints JSON: the CPU seconds of each job, and the labels.

In the peer's favour: 1,680 kernels where the default is 10,000, one ridge penalty and no
cross-validation of it, and numba's compilation done beforehand.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import RidgeClassifier  # type: ignore[import]
from sklearn.pipeline import make_pipeline  # type: ignore[import]
from sklearn.preprocessing import StandardScaler  # type: ignore[import]
from sktime.transformations.panel.rocket import MiniRocketMultivariate  # type: ignore[import]

from exercise_timing import print_best_times, smoothed_winners

Floats = NDArray[np.float32]
WINDOW, HOP = 2.5, 0.5
POINTS = 50  # of a window
KERNELS = 1680
PENALTY = 100.0


def windows_of(table: Any) -> Floats:
    """By window, channel and point, on an even grid."""
    times = table["time"].to_numpy()
    grid = np.arange(times[0], times[-1], WINDOW / POINTS)
    channels = table.columns.drop(["time", "subject", "set", "label"], errors="ignore")
    even = np.array([np.interp(grid, times, table[name]) for name in channels], np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(even, POINTS, axis=1)
    return np.ascontiguousarray(windows[:, ::round(HOP / WINDOW * POINTS)].transpose(1, 0, 2))


class Model:
    def __init__(self, table: Any) -> None:
        keys = [name for name in ("label", "subject", "set") if name in table]
        sets = [(key[0], windows_of(rows)) for key, rows in table.groupby(keys)]
        windows = np.concatenate([windows for _, windows in sets])
        self.scales = windows.std(axis=(0, 2), keepdims=True)
        self.pipeline = make_pipeline(MiniRocketMultivariate(KERNELS, random_state=0),
                                      StandardScaler(), RidgeClassifier(PENALTY))
        self.pipeline.fit(windows / self.scales,
                          [label for label, windows in sets for _ in windows])

    def labels(self, table: Any) -> list[str]:
        votes = self.pipeline.decision_function(windows_of(table) / self.scales)
        return list(self.pipeline.classes_[smoothed_winners(votes)])


if __name__ == "__main__":
    print_best_times(Model, 2 * ["c"])
