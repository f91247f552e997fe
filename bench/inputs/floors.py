"""Synthetic floors: a field of posts for a laser to scan, and a building of rooms as a map."""

import math
from collections.abc import Sequence

import numpy as np

from bench.inputs.arrays import Floats, Random

BEAMS = 720
FIELD_OF_VIEW = 1.5 * math.pi
RANGE_MAX = 10.0
POST_RADIUS = 0.1
CELL = 0.05
ROOM_CELLS = 80


def post_field(random: Random, length: float) -> Floats:
    """Posts about 1.3 m apart between two rows of them, from x = 2 on."""
    x, y = np.meshgrid(np.arange(2, length, 1.3), np.arange(-2.6, 2.7, 1.3))
    posts = np.column_stack([x.ravel(), y.ravel()]) + random.uniform(-0.25, 0.25, (x.size, 2))
    along = np.arange(-1, length, 2 * POST_RADIUS)
    rows = [np.column_stack([along, np.full_like(along, side)]) for side in (-3.4, 3.4)]
    return np.vstack([posts, *rows])


def laser_scan(random: Random, pose: Sequence[float], posts: Floats,
               beams: int = BEAMS) -> dict[str, object]:
    offsets = posts - pose[:2]
    offsets = offsets[np.hypot(*offsets.T) < RANGE_MAX]
    angles = pose[2] + np.linspace(-FIELD_OF_VIEW / 2, FIELD_OF_VIEW / 2, beams)
    along = np.column_stack([np.cos(angles), np.sin(angles)]) @ offsets.T
    chords = POST_RADIUS ** 2 - np.sum(offsets ** 2, axis=1) + along ** 2
    hits = np.where((chords > 0) & (along > 0), along - np.sqrt(np.abs(chords)), 2 * RANGE_MAX)
    ranges = hits.min(axis=1, initial=2 * RANGE_MAX) + random.normal(0, 0.01, beams)
    return {"angle_min": -FIELD_OF_VIEW / 2, "angle_increment": FIELD_OF_VIEW / (beams - 1),
            "range_max": RANGE_MAX, "ranges": np.minimum(ranges, RANGE_MAX).round(3).tolist()}


def building_pgm(seed: int, side: int) -> bytes:
    """Rooms of 4 m, each with a door to the left or below, and some with both.

    From one seed, a large building has a small one in its lower left corner.
    """
    cells = np.full((side, side), 254, np.uint8)
    for line in range(0, side, ROOM_CELLS):
        cells[line:line + 3] = cells[:, line:line + 3] = 0
    for y in range(0, side, ROOM_CELLS):
        random = np.random.default_rng([seed, y])
        for x in range(0, side, ROOM_CELLS):
            doors, left, below = random.integers(5), *random.integers(8, ROOM_CELLS - 26, 2)
            if x and (doors < 3 or not y):
                cells[y + left:y + left + 18, x:x + 3] = 254
            if y and (doors > 1 or not x):
                cells[y:y + 3, x + below:x + below + 18] = 254
    return b"P5 %d %d 255\n" % (side, side) + cells[::-1].tobytes()
