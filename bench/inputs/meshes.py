"""Synthetic meshes, and archives to upload them in."""

import io
import math
import struct
import tarfile
from collections.abc import Mapping

import numpy as np

from bench.inputs.arrays import Floats

GZIP = "application/gzip"


def archive(files: Mapping[str, bytes]) -> bytes:
    body = io.BytesIO()
    with tarfile.open(fileobj=body, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return body.getvalue()


def ellipsoid(half_sizes: Floats, triangles: int) -> Floats:
    """About that many, as three corners each. Those at the poles have no area."""
    rings = max(2, round(math.sqrt(triangles / 4)))
    polar, around = np.meshgrid(np.linspace(0, math.pi, rings + 1),
                                np.linspace(0, math.tau, 2 * rings, endpoint=False))
    points = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around),
                       np.cos(polar)], axis=2).round(9) * half_sizes
    beside = np.roll(points, -1, axis=0)
    a, b, c, d = points[:, :-1], points[:, 1:], beside[:, 1:], beside[:, :-1]
    return np.asarray(np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3))


def binary_stl(triangles: Floats) -> bytes:
    facets = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)),
                                       ("spare", "<u2")])
    facets["corners"] = triangles
    return bytes(80) + struct.pack("<I", len(triangles)) + facets.tobytes()
