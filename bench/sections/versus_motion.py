"""Motion planning beside VAMP, on the MotionBenchMaker problems."""

import gzip
import json
import os
import statistics
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from bench import installed
from bench.client import Client, expect, post, put
from bench.daemon import PROJECT, Daemon, scratch_folder, serve
from bench.inputs.arrays import Floats, Random
from bench.report import Row, Side, compared

Problem = dict[str, Any]

DATA = Path(os.environ.get("ROBOSOLVE_TEST_DATA", PROJECT.parent / "shared" / "data"), "arms")
ROBOTS = {"Panda": ("panda", "panda_link8"), "UR5": ("ur5", "tool0")}
# The suffix of the URDF file, and the ratios that must be reached and that are aimed at.
BODIES = {"spheres": ("_spherized", 1, 2), "true meshes": ("", 0.33, 1)}
RUNS = 3  # of which the least counts, as in the driver
VAMP_FLAGS = ("-std=c++17 -O3 -march=native -w -fno-math-errno -fno-signed-zeros "
              "-fno-trapping-math -ffp-contract=fast -fassociative-math").split()


def compile_driver(folder: Path) -> Path | None:
    if "VAMP_SOURCE_DIR" not in os.environ:
        return None
    root = Path(os.environ["VAMP_SOURCE_DIR"]).resolve()
    includes = [root / "src" / "impl", *(found.parent for found in root.rglob("pdqsort.h")),
                *(found.parent.parent for found in root.rglob("nigh_forward.hpp"))]
    eigen, _ = installed.run(["pkg-config", "--cflags", "eigen3"], folder)
    installed.run(["g++", *VAMP_FLAGS, *eigen.split(), *(f"-I{path}" for path in includes),
                   installed.DRIVERS / "vamp_plan.cpp", "-o", "vamp_plan"], folder)
    return folder / "vamp_plan"


def vamp_words(problem: Problem) -> Iterator[object]:
    """As in VAMP's own evaluation, a cylinder is a capsule, but in the box scenes a box."""
    yield from (*problem["start"], *problem["goal"], len(problem["scene"]["objects"]))
    for item in problem["scene"]["objects"]:
        if "box" in item:
            kind, half = "box", [size / 2 for size in item["box"]]
        else:
            kind = "box" if problem["name"].startswith("box/") else "capsule"
            half = [item["cylinder"]["radius"]] * 2 + [item["cylinder"]["length"] / 2]
        yield from (kind, *item["position"], *item["quaternion_xyzw"], *half)


def vamp_plans(driver: Path, robot: str, problems: list[Problem]) -> Floats:
    """The seconds and the length of each plan."""
    words = [len(problems), *(word for problem in problems for word in vamp_words(problem))]
    output, _ = installed.run([driver, robot], driver.parent, " ".join(map(str, words)))
    return np.loadtxt(output.splitlines())


def our_side(daemon: Daemon, problems: list[Problem], seed: int) -> Side:
    requests = [post("motion/plan", robot="arm", scene=problem["scene"], start=problem["start"],
                     moves=[{"to": {"joints": problem["goal"]}}], timed=False, random_seed=seed)
                for problem in problems]
    cpu = float("inf")
    with closing(Client(daemon.port)) as client:
        for _ in range(RUNS):
            before = daemon.process.cpu_seconds()
            replies = [client.send(request) for request in requests]
            cpu = min(cpu, daemon.process.cpu_seconds() - before)
    lengths = [np.linalg.norm(np.diff(answer["waypoints"], axis=0), axis=1).sum()
               / problem["reference_length"]
               for problem, answer in zip(problems, (reply.json() for reply in replies))
               if answer["status"] == "planned"]
    expect(len(lengths) >= 0.95 * len(problems), "over 5% of the problems were not planned")
    return Side(cpu / len(problems), f"{len(lengths) / len(problems):.1%} planned, "
                                     f"length x{statistics.median(lengths):.2f}")


def planning(random: Random) -> Iterator[Row]:
    if not DATA.is_dir():
        return
    with scratch_folder() as folder, serve() as daemon:
        driver = compile_driver(folder)
        for title, (robot, tip) in ROBOTS.items():
            listed = json.loads(gzip.decompress((DATA / f"{robot}_problems.json.gz").read_bytes()))
            problems = [problem for problem in listed if problem["reference_length"]]
            theirs = None
            if driver:
                seconds, lengths = vamp_plans(driver, robot, problems).T
                ratios = lengths / [problem["reference_length"] for problem in problems]
                theirs = Side(float(np.nanmean(seconds)),
                              f"{np.isfinite(seconds).mean():.1%} planned, "
                              f"length x{np.nanmedian(ratios):.2f}")
            for body, (suffix, must, aim) in BODIES.items():
                daemon.send(put(f"robots/arm?urdf={robot}{suffix}.urdf&tip={tip}",
                                (DATA / f"{robot}.tar.gz").read_bytes(), "application/gzip"))
                ours = our_side(daemon, problems, int(random.integers(1_000_000)))
                yield compared(f"Motion plan, {title}, {body}", ours, "VAMP RRT-Connect, spheres",
                               theirs, must, aim)
