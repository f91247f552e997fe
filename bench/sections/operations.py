"""Every operation and resource route, in each form, at three sizes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench.client import AsyncClient
from bench.daemon import Daemon, serve
from bench.inputs.arrays import Random
from bench.measure import Trial, measure
from bench.report import Row, digits, duration, times
from bench.trials import exercise, follow, ik, motion, nmpc, storage, surroundings, weld

BUDGET_S = 0.1
COLUMNS = ["Request", "Sizes", "Daemon CPU", "Latency", "Peak MB", "Growth"]
ASYNC_COLUMN = "Async CPU / latency"


@dataclass(frozen=True)
class Case:
    name: str
    trial: Callable[[Daemon, Random, int], Trial]
    small: int
    usual: int
    unit: str
    operation: bool = True

    def __call__(self, random: Random) -> Iterator[Row]:
        sizes = [self.small, self.usual, 10 * self.usual]
        costs, asynchronous = [], []
        for size in sizes:
            with serve() as daemon:
                trial = self.trial(daemon, random, size)
                costs.append(measure(daemon, trial, BUDGET_S))
                if self.operation and size == self.usual:
                    cost = measure(daemon, trial, BUDGET_S, client_type=AsyncClient)
                    asynchronous.append(f"{duration(cost.cpu)} / {duration(cost.latency)}")
        yield [self.name, " / ".join(f"{size:,}" for size in sizes) + f" {self.unit}",
               " / ".join(duration(cost.cpu) for cost in costs),
               " / ".join(duration(cost.latency) for cost in costs),
               " / ".join(digits(cost.peak_bytes / 1e6) for cost in costs),
               times(costs[2].cpu / costs[1].cpu), *asynchronous]


NMPC = [
    Case("`nmpc/solve`", nmpc.solve, 5, 20, "stages"),
    Case("`nmpc/step`", nmpc.step, 5, 20, "stages"),
    Case("`nmpc/simulate`", nmpc.simulate, 20, 300, "steps"),
    Case("`nmpc/simulate`, CSV both ways", nmpc.simulate_csv, 10, 200, "points"),
    Case("`nmpc/study`, 5 controllers", nmpc.study, 1, 10, "seeds"),
    Case("`nmpc/train`", nmpc.train, 50, 120, "runs"),
    Case("`nmpc/step`, with a scan", surroundings.step_with_scan, 180, 720, "beams"),
    Case("`nmpc/plan`", surroundings.route, 40_000, 1_000_000, "cells"),
]
IK = [
    Case("`ik/forward`", ik.forward, 1, 1000, "poses"),
    Case("`ik/solve`", ik.batch, 1, 1000, "targets"),
    Case("`ik/solve`, CSV both ways", ik.batch_csv, 1, 1000, "targets"),
    Case("`ik/solve`, bulk", ik.bulk, 1, 10_000, "targets"),
    Case("`ik/solve`, all solutions", ik.all_solutions, 1, 100, "targets"),
    Case("`ik/solve`, path", ik.path, 2, 1000, "targets"),
    Case("`ik/solve`, `ais`", ik.ais, 1, 10, "targets"),
    Case("`ik/solve`, `mlp_bbo`", ik.mlp_bbo, 1, 1000, "targets"),
    Case("`ik/solve`, `hybrid`", ik.hybrid, 1, 100, "targets"),
    Case("`motion/check`, 20 objects", ik.check, 1, 1000, "postures"),
    Case("`ik/train`", ik.train, 50, 500, "generations"),
    Case("`motion/check`, path", motion.check_path, 1, 100, "moves"),
    Case("`motion/plan`, free moves", motion.free_moves, 1, 30, "moves"),
    Case("`motion/plan`, CSV reply", motion.free_moves_csv, 1, 30, "moves"),
    Case("`motion/plan`, lines", motion.lines, 1, 30, "moves"),
]
WELD = [
    Case("`weld/predict`", weld.predict, 1, 1000, "settings"),
    Case("`weld/predict`, CSV both ways", weld.predict_csv, 1, 1000, "settings"),
    Case("`weld/recommend`", weld.recommend, 1, 2, "candidates"),
    Case("`weld/train`, CSV", weld.train, 15, 43, "beads"),
    Case("`weld/plan`", motion.seam, 2, 10, "cm"),
    Case("`weld/plan`, CSV reply", motion.seam_csv, 2, 10, "cm"),
    Case("`weld/plan`, a wall of 10 cm", motion.layers, 2, 5, "layers"),
]
EXERCISE = [
    Case("`exercise/classify`", exercise.classify, 10, 30, "s"),
    Case("`exercise/classify`, CSV", exercise.classify_csv, 10, 60, "s"),
    Case("`exercise/classify`, live", exercise.Live, 1, 25, "samples"),
    Case("`exercise/train`, CSV", exercise.train, 2, 4, "subjects"),
    Case("`exercise/train`, `ibka_bpnn` unvalidated", exercise.train_ibka, 2, 3, "subjects"),
]
FOLLOW = [
    Case("`follow/predict`", follow.predict, 1, 100, "tracks"),
    Case("`follow/predict`, CSV", follow.predict_csv, 1, 100, "tracks"),
    Case("`follow/step`", follow.Pursuit, 10, 20, "stages"),
    Case("`follow/step`, with a scan", surroundings.follow_with_scan, 180, 720, "beams"),
    Case("`follow/train`, CSV", follow.train, 500, 5000, "samples"),
]
STORAGE = [
    Case("Upload a robot, DH", storage.upload_dh, 1, 3, "joints", False),
    Case("Upload a robot, URDF", storage.upload_urdf, 1, 3, "joints", False),
    Case("Upload a robot, package", surroundings.upload_package, 200, 10_000, "triangles", False),
    Case("Upload a scene", surroundings.upload_scene, 1, 1000, "objects", False),
    Case("Upload a scene, STL", surroundings.upload_scene_mesh, 200, 40_000, "triangles", False),
    Case("Upload a map, JSON", surroundings.upload_map_json, 10_000, 100_000, "cells", False),
    Case("Upload a map, PGM", surroundings.upload_map_pgm, 10_000, 1_000_000, "cells", False),
    Case("Upload a map, PNG", surroundings.upload_map_png, 10_000, 1_000_000, "cells", False),
    Case("Upload a map, archive", surroundings.upload_map_archive, 10_000, 1_000_000, "cells",
         False),
    Case("Upload a trajectory", storage.upload_path, 10, 10_000, "points", False),
    Case("Upload a trajectory, CSV", storage.upload_path_csv, 10, 10_000, "points", False),
    Case("Upload a dataset of 37 columns", storage.upload_dataset, 50, 10_000, "rows", False),
    Case("Upload a weld model", storage.import_model, 8, 15, "beads", False),
    Case("List runs", storage.list_runs, 1, 50, "runs", False),
    Case("List robots", storage.list_robots, 1, 10, "uploads", False),
    Case("Export a dataset", storage.export_dataset, 50, 10_000, "rows", False),
    Case("Export a weld model", storage.export_model, 8, 15, "beads", False),
    Case("Export a run's result", storage.export_result, 1, 1000, "IK targets", False),
]
