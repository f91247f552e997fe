"""Large requests, and what a second worker gains on them."""

from collections.abc import Iterator

from bench.daemon import serve
from bench.inputs.arrays import Random
from bench.measure import measure
from bench.report import Row, at_least, at_most, duration, megabytes, noted, times
from bench.trials import exercise, follow, ik, nmpc

MILLION = 1_000_000
LINEAR = 1.25  # the most that the cost of an item may grow in a batch ten times larger
LEAST_SPEED_UP = 1.7


def study(random: Random) -> Iterator[Row]:
    trial, costs = nmpc.paper_study(random), []
    for workers in (1, 2):
        with serve(workers) as daemon:
            costs.append(measure(daemon, trial, budget=2))
    yield at_most("The paper's study of 500 simulations: CPU", costs[1].cpu, 30)
    yield at_least("The study: two workers over one", costs[0].latency / costs[1].latency,
                   LEAST_SPEED_UP)


def million_targets(random: Random) -> Iterator[Row]:
    targets = ik.reachable(ik.PUMA, random, MILLION)
    trial = ik.solve_bulk(ik.PUMA, targets)
    with serve(1) as daemon:
        alone = measure(daemon, trial, least=2)
    with serve(2) as daemon:
        tenth = measure(daemon, ik.solve_bulk(ik.PUMA, targets[:MILLION // 10]))
        whole = measure(daemon, trial, least=2)
    yield noted("A million bulk IK targets: CPU / latency on two workers",
                f"{duration(whole.cpu)} / {duration(whole.latency)}")
    yield at_most("CPU a target, a million over 100,000", whole.cpu / tenth.cpu / 10, LINEAR, times)
    yield at_most("A million targets: peak memory, against four bodies", whole.peak_bytes,
                  4 * len(trial.request.body), megabytes)
    yield at_least("A million targets: two workers over one", alone.latency / whole.latency,
                   LEAST_SPEED_UP)


def ais(random: Random) -> Iterator[Row]:
    with serve() as daemon:
        cost = measure(daemon, ik.ais(daemon, random, 200))
    yield at_most("AIS on the paper's Box(0.5): CPU a target", cost.cpu / 200, 5e-3)


def hour_of_exercise(random: Random) -> Iterator[Row]:
    with serve() as daemon:
        cost = measure(daemon, exercise.classify_csv(daemon, random, 3600))
    yield at_most("Classifying an hour of 50 Hz, 36-channel CSV: CPU", cost.cpu, 1)
    yield at_most("The first such request, on fresh memory", cost.first_cpu, 1)


def predictions(random: Random) -> Iterator[Row]:
    tracks, horizons = 5000, 2
    with serve() as daemon:
        cost = measure(daemon, follow.predict(daemon, random, tracks))
    yield at_most("`follow/predict`: CPU a prediction, JSON and log included",
                  cost.cpu / tracks / horizons, 2e-6)


PARTS = [study, million_targets, ais, hour_of_exercise, predictions]
