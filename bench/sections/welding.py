"""What a weld program costs, and how that grows with the seam and the layers."""

from collections.abc import Iterator

import numpy as np

from bench.client import Reply, expect, post
from bench.daemon import Daemon, serve
from bench.inputs.arrays import Random
from bench.measure import Fixed, measure
from bench.report import Row, at_most, times

TORCH = {"tool": {"position": [0, 0, 0.2]},
         "attached": [{"cylinder": {"radius": 0.008, "length": 0.2}, "position": [0, 0, 0.1]}]}
TABLE = {"floor": 0, "objects": [{"box": [0.5, 1.4, 0.1], "position": [0.55, 0, 0.05]}]}
STARTS = {"ur5": [0, -1.8, 1.4, -1.17, -1.57, 0], "iiwa14": [0, 0.2, 0, -1.3, 0, 1.6, 0]}


def seam_trial(robot: str, across: float, length: float, layers: int = 1) -> Fixed:
    def judge(reply: Reply) -> None:
        answer = reply.json()
        expect(answer["status"] == "planned", answer.get("reason", ""))
        metres = np.sum(answer["trajectory"]["arc"]) * 0.01 * (
            answer["settings"]["travel_speed_cm_min"] / 6000)
        expect(abs(metres / (length * layers) - 1) < 0.01, f"{metres} m were welded")

    seam = {"points": [[across, -length / 2, 0.1], [across, length / 2, 0.1]], "normal": [0, 0, 1],
            "travel_angle": 0.15}
    request = post("weld/plan", robot=robot, start=STARTS[robot], scene=TABLE, seams=[seam],
                   layers=layers, bead={"width_mm": 9.5, "height_mm": 3}, **TORCH)
    return Fixed(request, judge)


def seam_cpu(daemon: Daemon, robot: str, across: float, length: float, layers: int = 1) -> float:
    return measure(daemon, seam_trial(robot, across, length, layers), least=3).cpu


def programs(random: Random) -> Iterator[Row]:
    across = float(random.uniform(0.4, 0.5))
    with serve() as daemon:
        for robot in STARTS:
            yield at_most(f"Weld program for a 1 m seam, {robot}, CPU",
                          seam_cpu(daemon, robot, across, 1), 0.02)
        short = seam_cpu(daemon, "ur5", across, 0.1)
        yield at_most("Its CPU for 10 times the length", seam_cpu(daemon, "ur5", across, 1) / short,
                      12, times)
        yield at_most("Its CPU for 30 times the layers",
                      seam_cpu(daemon, "ur5", across, 0.1, 30) / short, 36, times)
