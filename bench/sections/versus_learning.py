"""Training and classifying beside scikit-learn and MiniRocket."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bench import installed
from bench.daemon import scratch_folder, serve
from bench.inputs.arrays import Random, csv_table
from bench.inputs.beads import INPUTS, OUTPUTS, beads
from bench.inputs.curls import Exercise, recording_csv
from bench.measure import measure
from bench.report import Row, Side, compared
from bench.trials import exercise, weld

HOUR = 3600


def run_driver(name: str, imports: str, *tables: bytes) -> Any:
    """What a driver prints for these CSV files, or None without its libraries."""
    if not installed.python_runs(f"import {imports}"):
        return None
    with scratch_folder() as folder:
        paths = [folder / f"{index}.csv" for index in range(len(tables))]
        for path, table in zip(paths, tables):
            path.write_bytes(table)
        output, _ = installed.run([installed.PYTHON, installed.DRIVERS / name, *paths], folder)
    return json.loads(output)


def weld_training(random: Random) -> Iterator[Row]:
    rows, unseen = beads(random, 31), beads(random, 1000)
    with serve() as daemon:
        cost = measure(daemon, weld.train_on(daemon, rows, unseen, OUTPUTS, preset="paper"))
    peer = run_driver("sklearn_weld.py", "sklearn",
                      *(csv_table(INPUTS + OUTPUTS, table) for table in (rows, unseen)))
    yield compared("Weld training: the paper's two models, 31 beads, 5 folds",
                   Side(cost.cpu, f"RMSE {cost.accuracy:.3f} mm"), "scikit-learn SVR in SimpleMKL",
                   peer and Side(peer["cpu"], f"RMSE {peer['rmse']:.3f} mm"), 4, 10)


def weld_auto(random: Random) -> Iterator[Row]:
    for count in (43, 300):
        rows, unseen = beads(random, count), beads(random, 1000)
        with serve() as daemon:
            cost = measure(daemon, weld.train_on(daemon, rows, unseen, OUTPUTS, folds=5))
        peer = run_driver("sklearn_gp.py", "sklearn",
                          *(csv_table(INPUTS + OUTPUTS, table) for table in (rows, unseen)))
        yield compared(f"Weld training: `auto`, {count} beads, 5 folds",
                       Side(cost.cpu, f"RMSE {cost.accuracy:.3f} mm"),
                       "scikit-learn Gaussian process",
                       peer and Side(peer["cpu"], f"RMSE {peer['rmse']:.3f} mm"), 2, 10)


def exercise_form(random: Random) -> Iterator[Row]:
    movement = Exercise(random)
    table, hour = movement.training_csv(exercise.SUBJECTS), recording_csv(movement.recording(HOUR))
    with serve() as daemon:
        training = measure(daemon, exercise.train_on(daemon, movement, table, validate=False))
        labelling = measure(daemon, exercise.classify_table(hour, HOUR), least=5)
    ours = Side(labelling.cpu, f"{labelling.accuracy:.1%} right")
    peer = run_driver("sklearn_exercise.py", "pandas, sklearn", table, hour)
    theirs = peer and Side(peer["classify_cpu"],
                           f"{exercise.right_share(peer['labels']):.1%} right")
    yield compared("Exercise training: CSV to a model", replace(ours, cpu=training.cpu),
                   "pandas + NumPy + scikit-learn",
                   theirs and replace(theirs, cpu=peer["train_cpu"]), 4, 10)
    yield compared("Exercise: an hour of CSV to labels", ours, "pandas + NumPy + scikit-learn",
                   theirs, 2, 4)


def exercise_minirocket(random: Random) -> Iterator[Row]:
    """MiniRocket is one fit, so the row without validation is the like for like."""
    movement = Exercise(random)
    table, hour = movement.training_csv(exercise.SUBJECTS), recording_csv(movement.recording(HOUR))
    with serve() as daemon:
        validated, alone = (
            measure(daemon, exercise.train_on(daemon, movement, table, validate=validate))
            for validate in (True, False))
        labelling = measure(daemon, exercise.classify_table(hour, HOUR), least=5)
    ours = Side(labelling.cpu, f"{labelling.accuracy:.1%} right")
    peer = run_driver("minirocket_exercise.py", "numba, sktime", table, hour)
    theirs = peer and Side(peer["classify_cpu"],
                           f"{exercise.right_share(peer['labels']):.1%} right")
    for work, cost in ("Exercise training", alone), ("The same, with validation", validated):
        yield compared(work, replace(ours, cpu=cost.cpu), "MiniRocket + ridge, one fit",
                       theirs and replace(theirs, cpu=peer["train_cpu"]), 2, 4)
    yield compared("Exercise: an hour of CSV to labels", ours, "MiniRocket + ridge", theirs, 2, 4)
