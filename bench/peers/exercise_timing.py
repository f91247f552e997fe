"""What the exercise drivers share: timing a peer from CSV to a model, and from CSV to labels."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, Protocol

import pandas as pd  # type: ignore[import]

SMOOTHED_WINDOWS = 5


class Classifier(Protocol):
    def labels(self, table: Any) -> list[str]:
        """One for each window of a recording."""


def smoothed_winners(votes: Any) -> Any:
    """Each window's best class, by its own votes and those of the windows just before it."""
    summed = pd.DataFrame(votes).rolling(SMOOTHED_WINDOWS, min_periods=1).sum()
    return summed.to_numpy().argmax(axis=1)


def print_best_times(train: Callable[[Any], Classifier], engines: Iterable[str]) -> None:
    """Runs once with each of pandas' CSV engines, on the two files of the command line."""
    training, classifying = [], []
    for engine in engines:
        start = time.process_time()
        model = train(pd.read_csv(sys.argv[1], engine=engine))
        trained = time.process_time()
        labels = model.labels(pd.read_csv(sys.argv[2], engine=engine))
        classifying.append(time.process_time() - trained)
        training.append(trained - start)
    print(json.dumps({"train_cpu": min(training), "classify_cpu": min(classifying),
                      "labels": labels}))
