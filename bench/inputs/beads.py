"""Synthetic weld beads: power laws with a ripple, measured with 1% of noise."""

import numpy as np

from bench.inputs.arrays import Floats, Random

INPUTS = ["wire_feed_m_min", "travel_speed_cm_min", "voltage_v", "nozzle_distance_mm"]
OUTPUTS = ["width_mm", "height_mm"]
LOWEST, HIGHEST = np.array([3.6, 22.5, 17.5, 9]), np.array([5.2, 37.5, 20.5, 15])
EXPONENTS = np.array([[0.5, 0.4], [-0.4, -0.45], [0.5, -0.6], [-0.05, 0.1]])


def settings(random: Random, count: int) -> Floats:
    return np.round(random.uniform(LOWEST, HIGHEST, (count, len(INPUTS))), 2)


def beads(random: Random, count: int) -> Floats:
    """Rows of INPUTS, then OUTPUTS."""
    inputs = settings(random, count)
    logs = np.log(2 * inputs / (LOWEST + HIGHEST))
    ripple = 0.02 * np.sin(10 * logs[:, :2])
    sizes = [9.0, 3.0] * np.exp(logs @ EXPONENTS + ripple + random.normal(0, 0.01, (count, 2)))
    return np.hstack([inputs, np.round(sizes, 3)])
