"""Array types, and tables of numbers as CSV."""

import csv
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Random = np.random.Generator


def csv_rows(values: Floats, row_format: str) -> bytes:
    return ((row_format + "\n") * len(values) % tuple(values.ravel().tolist())).encode()


def csv_table(names: Sequence[str], values: Floats) -> bytes:
    """Every number keeps ten significant digits."""
    return (",".join(names) + "\n").encode() + csv_rows(values, ",".join(["%.10g"] * len(names)))


def csv_records(body: bytearray) -> list[dict[str, str]]:
    return list(csv.DictReader(body.decode().splitlines()))


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
