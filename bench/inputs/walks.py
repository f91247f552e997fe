"""Synthetic people who walk in gentle curves."""

import numpy as np

from bench.inputs.arrays import Floats, Random, csv_table

PERIOD = 0.4  # seconds between sightings
NOISE = 0.03  # m


def walks(random: Random, count: int, points: int) -> Floats:
    """Sightings, indexed by track, by point, and by t, x or y."""
    turn = random.normal(0, 0.05, (count, 1)) + random.normal(0, 0.05, (count, points))
    heading = random.uniform(-np.pi, np.pi, (count, 1)) + np.cumsum(turn, axis=1)
    stride = PERIOD * random.uniform(0.8, 1.5, (count, 1))
    strides = stride * np.array([np.cos(heading), np.sin(heading)])
    x, y = np.cumsum(strides, axis=2) + random.normal(0, NOISE, strides.shape)
    t = np.broadcast_to(PERIOD * np.arange(points), heading.shape)
    return np.asarray(np.stack([t, x, y], axis=2).round(3))


def walks_csv(tracks: Floats) -> bytes:
    numbers = np.repeat(np.arange(len(tracks)), tracks.shape[1])
    return csv_table(["track", "t", "x", "y"], np.column_stack([numbers, tracks.reshape(-1, 3)]))
