"""A differential-drive robot, courses for it, and the paper's tracking cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.inputs.arrays import Floats, Random

DT = 0.1
NOISE = 0.005  # of a measured pose, in m and rad
PAPER_CONFIG = {"horizon": 20, "dt": DT, "v_min": 0.0, "v_max": 0.22, "omega_max": 1.5,
                "q_position": 50.0, "q_heading_cos": 10.0, "q_heading_sin": 5.0, "r_v": 0.1,
                "r_omega": 0.5, "r_omega_rate": 5.0, "q_terminal": 100.0}


def move(pose: Sequence[float], v: float, omega: float) -> list[float]:
    """One RK4 step, in closed form."""
    x, y, theta = pose
    length, heading = DT * v * (2 + math.cos(DT * omega / 2)) / 3, theta + DT * omega / 2
    return [x + length * math.cos(heading), y + length * math.sin(heading), theta + DT * omega]


def paper_cost(state: Sequence[float], reference: Floats, controls: Floats) -> float:
    poses = [list(state)]
    for v, omega in controls:
        poses.append(move(poses[-1], v, omega))
    errors, weight = np.array(poses) - reference, PAPER_CONFIG
    squares = np.sum(errors[:, :2] ** 2, axis=1)
    return float(weight["q_position"] * squares[:-1].sum() + weight["q_terminal"] * squares[-1]
                 + weight["q_heading_cos"] * np.sum(1 - np.cos(errors[:, 2]))
                 + weight["q_heading_sin"] * np.sum(np.sin(errors[:, 2]) ** 2)
                 + np.sum(controls ** 2 * [weight["r_v"], weight["r_omega"]])
                 + weight["r_omega_rate"] * np.sum(np.diff(controls[:, 1]) ** 2))


@dataclass(frozen=True)
class Course:
    """A figure of eight of about the paper's size, and a robot whose wheels are a little off."""

    width: float
    period: float
    gain: float

    @staticmethod
    def draw(random: Random) -> "Course":
        return Course(random.uniform(0.5, 0.7), random.uniform(26, 34), random.uniform(0.9, 1.1))

    def trajectory(self) -> dict[str, object]:
        return {"shape": "figure_eight", "width": self.width, "height": self.width / 2,
                "period": self.period}

    def poses(self, first_step: int, count: int) -> Floats:
        angle = 2 * np.pi * DT * np.arange(first_step, first_step + count) / self.period
        return np.column_stack([self.width / 2 * np.sin(angle), self.width / 4 * np.sin(2 * angle),
                                np.unwrap(np.arctan2(np.cos(2 * angle), np.cos(angle)))])


def winding_path(random: Random, count: int) -> Floats:
    """Points 5 cm apart, from the origin and along x at first."""
    along = 0.05 * np.arange(count)
    heading = sum(random.uniform(0.2, 0.4) * np.sin(along / random.uniform(0.7, 3))
                  for _ in range(3))
    points = np.cumsum(0.05 * np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
    return np.asarray(points - points[0]).round(5)
