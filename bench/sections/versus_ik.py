"""Inverse kinematics beside Orocos KDL."""

from collections.abc import Iterator
from pathlib import Path

from bench import installed
from bench.client import put
from bench.daemon import Daemon, scratch_folder, serve
from bench.inputs.arms import Arm, built_in, resembling
from bench.inputs.arrays import Floats, Random
from bench.measure import Fixed, measure
from bench.report import Row, Side, compared
from bench.trials import ik
from bench.trials.storage import XML

TARGETS = 10_000
PEER = "KDL LMA with restarts"


def compile_driver(folder: Path) -> Path | None:
    source = installed.peer_file("kdl_ik.cpp")
    if not source or not installed.succeeds("pkg-config", "--exists", "orocos-kdl"):
        return None
    flags, _ = installed.run(["pkg-config", "--cflags", "--libs", "orocos-kdl", "eigen3"], folder)
    installed.run(["g++", "-O2", source, "-o", "kdl_ik", *flags.split()], folder)
    return folder / "kdl_ik"


def kdl_side(driver: Path, arm: Arm, targets: Floats) -> Side:
    numbers = [len(arm.dh), *arm.dh.ravel().tolist(), len(targets), *targets.ravel().tolist()]
    output, _ = installed.run([driver], driver.parent, " ".join(map(str, numbers)))
    figures = dict(pair.split("=") for pair in output.split())
    return Side(float(figures["mean_cpu_us"]) / 1e6, f"{float(figures['solve_rate']):.2%} solved")


def our_side(daemon: Daemon, trial: Fixed) -> Side:
    cost = measure(daemon, trial)
    return Side(cost.cpu / TARGETS, f"{cost.accuracy:.2%} solved")


def kinematics(random: Random) -> Iterator[Row]:
    arms = {"PUMA 560": ik.PUMA, "uploaded 6-joint arm": resembling("ur5", random),
            "uploaded 7-joint arm": resembling("iiwa14", random)}
    with scratch_folder() as folder, serve() as daemon:
        driver = compile_driver(folder)
        for name, arm in arms.items():
            if arm is not ik.PUMA:
                daemon.send(put(f"robots/{arm.name}", arm.urdf(), XML))
            targets = ik.reachable(arm, random, TARGETS)
            theirs = kdl_side(driver, arm, targets) if driver else None
            trials = (("bulk", ik.solve_bulk(arm, targets), 120, 120),
                      ("JSON", ik.solve_json(arm, targets, collisions=False), 60, 80))
            for form, trial, must, aim in trials:
                yield compared(f"IK target, {form}, {name}", our_side(daemon, trial), PEER, theirs,
                               must, aim)
        for name, arm in (("PUMA 560", ik.PUMA), ("UR5", built_in("ur5")),
                          ("iiwa 14", built_in("iiwa14"))):
            targets = ik.free_targets(daemon, arm, random, TARGETS)
            ours = our_side(daemon, ik.solve_bulk(arm, targets, collisions=True))
            yield compared(f"Collision-free IK target, bulk, {name}", ours, f"{PEER}, unchecked",
                           kdl_side(driver, arm, targets) if driver else None, 25, 50)
