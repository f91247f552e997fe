"""How long models take to train."""

from collections.abc import Iterator

from bench.daemon import serve
from bench.inputs.arrays import Random
from bench.inputs.beads import beads
from bench.inputs.curls import Exercise
from bench.measure import measure
from bench.report import Row, at_most, duration, noted
from bench.trials import exercise, follow, weld


def paper_weld(random: Random) -> Iterator[Row]:
    with serve() as daemon:
        cost = measure(daemon, weld.train_on(daemon, beads(random, 31), beads(random, 200),
                                             ["width_mm"], preset="paper"))
    yield at_most("The paper's 401-kernel model on 31 beads, with 5-fold validation: CPU",
                  cost.cpu, 20e-3)


def auto_weld(random: Random) -> Iterator[Row]:
    for count, limit in ((43, 1), (2000, 60)):
        with serve() as daemon:
            cost = measure(daemon, weld.train(daemon, random, count))
        yield at_most(f"Weld `auto` on {count:,} beads, with validation: CPU", cost.cpu, limit)


def curls(random: Random) -> Iterator[Row]:
    """Each fold fits the model to the usual number of subjects, on windows already augmented."""
    movement, folds = Exercise(random), exercise.SUBJECTS + 1
    table = movement.training_csv(folds)
    with serve() as daemon:
        alone, validated = (
            measure(daemon, exercise.train_on(daemon, movement, table, validate=validate))
            for validate in (False, True))
    yield at_most("Validating the default exercise model: CPU a fold of 1,050 windows",
                  (validated.cpu - alone.cpu) / folds, 0.1)
    yield noted(f"The whole training on {folds} subjects, from CSV and with validation: CPU",
                duration(validated.cpu))


def walkers(random: Random) -> Iterator[Row]:
    with serve() as daemon:
        cost = measure(daemon, follow.train(daemon, random, 50_000))
    yield at_most("`follow/train` on 50,000 samples: CPU", cost.cpu, 3)


PARTS = [paper_weld, auto_weld, curls, walkers]
