"""Uploads of bodies, scenes and maps, and bases that find their way among obstacles."""

import math
import struct
import zlib
from contextlib import closing
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from bench.client import Client, Reply, encode, expect, post, put
from bench.daemon import Daemon
from bench.inputs.arrays import Floats, Random
from bench.inputs.floors import CELL, building_pgm, post_field
from bench.inputs.meshes import GZIP, archive, binary_stl, ellipsoid
from bench.measure import Fixed
from bench.sections.navigation import CONFIG, Escort, Journey, put_building, room_centre
from bench.trials.storage import upload

Cells = NDArray[np.uint8]
Driven = TypeVar("Driven", bound=Journey)

FIELD_LENGTH = 100  # m
STEPS_TO_FULL_SPEED = 30
ONE_LINK = b"""<robot name="arm"><link name="base"/>
<link name="bar"><collision><geometry><mesh filename="package://arm/bar.stl"/></geometry>
</collision></link><joint name="hinge" type="continuous"><parent link="base"/><child link="bar"/>
</joint></robot>"""


def arm_reaches(daemon: Daemon, x: float) -> bool:
    reply = daemon.send(post("motion/check", robot="arm", joints=[[0]],
                             scene={"objects": [{"sphere": 0, "position": [x, 0, 0]}]}))
    return not reply.json()["results"][0]["free"]


def link_sizes(random: Random) -> Floats:
    return random.uniform([0.15, 0.04, 0.04], [0.2, 0.06, 0.06])


def upload_package(daemon: Daemon, random: Random, triangles: int) -> Fixed:
    half = link_sizes(random)
    body = archive({"arm/arm.urdf": ONE_LINK,
                    "arm/bar.stl": binary_stl(ellipsoid(half, triangles))})
    return Fixed(put("robots/arm", body, GZIP), lambda _: expect(
        arm_reaches(daemon, 0.9 * half[0]) and not arm_reaches(daemon, half[0] + 0.005),
        "the link has the wrong length"))


def upload_scene(_: Daemon, random: Random, count: int) -> Fixed:
    boxes = [{"box": row[:3], "position": row[3:6], "rpy": row[6:]}
             for row in random.uniform(0, 1, (count, 9)).round(4).tolist()]
    return upload("scenes/cell", encode({"objects": boxes}), "application/json", "objects", count)


def upload_scene_mesh(_: Daemon, random: Random, triangles: int) -> Fixed:
    mesh = ellipsoid(link_sizes(random), triangles)
    body = archive({"part.stl": binary_stl(mesh), "scene.json": encode(
        {"objects": [{"mesh": "part.stl", "position": [1, 0, 0]}]})})
    return Fixed(put("scenes/cell", body, GZIP), lambda reply: expect(
        np.allclose(reply.json()["objects"][0]["bounds"]["size"], np.ptp(mesh, axis=(0, 1)),
                    atol=1e-5), "the mesh has the wrong size"))


def building(random: Random, count: int) -> tuple[bytes, Cells]:
    """A square one of about that many cells, as a PGM file and as its grey values."""
    side = math.isqrt(count)
    pgm = building_pgm(int(random.integers(1 << 62)), side)
    return pgm, np.frombuffer(pgm[-side * side:], np.uint8).reshape(side, side)


def png(cells: Cells) -> bytes:
    def chunk(content: bytes) -> bytes:
        return (struct.pack(">I", len(content) - 4) + content
                + struct.pack(">I", zlib.crc32(content)))

    unfiltered_rows = np.pad(cells, ((0, 0), (1, 0))).tobytes()
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [
        b"IHDR" + struct.pack(">IIB4x", cells.shape[1], cells.shape[0], 8),
        b"IDAT" + zlib.compress(unfiltered_rows), b"IEND"]))


def map_upload(query: str, body: bytes, content_type: str, cells: Cells) -> Fixed:
    walls = np.count_nonzero(cells == 0)
    counts = {"free": cells.size - walls, "occupied": walls, "unknown": 0}
    return Fixed(put(f"maps/building{query}", body, content_type),
                 lambda reply: expect(reply.json()["cells"] == counts, "the cells differ"))


def upload_map_json(_: Daemon, random: Random, count: int) -> Fixed:
    cells = building(random, count)[1]
    grid = {"resolution": CELL, "width": len(cells), "height": len(cells),
            "data": np.where(cells[::-1], 0, 100).ravel().tolist()}
    return map_upload("", encode(grid), "application/json", cells)


def upload_map_pgm(_: Daemon, random: Random, count: int) -> Fixed:
    pgm, cells = building(random, count)
    return map_upload(f"?resolution={CELL}", pgm, "image/x-portable-graymap", cells)


def upload_map_png(_: Daemon, random: Random, count: int) -> Fixed:
    cells = building(random, count)[1]
    return map_upload(f"?resolution={CELL}", png(cells), "image/png", cells)


def upload_map_archive(_: Daemon, random: Random, count: int) -> Fixed:
    pgm, cells = building(random, count)
    yaml = (f"image: lab.pgm\nresolution: {CELL}\norigin: [0, 0, 0]\nnegate: 0\n"
            "occupied_thresh: 0.65\nfree_thresh: 0.196\n")
    return map_upload("", archive({"lab.yaml": yaml.encode(), "lab.pgm": pgm}), GZIP, cells)


def route(daemon: Daemon, random: Random, count: int) -> Fixed:
    side, seed = math.isqrt(count), int(random.integers(1 << 62))
    put_building(daemon, seed, side)
    cells = np.frombuffer(building_pgm(seed, side)[-side * side:], np.uint8).reshape(side, side)

    def judge(reply: Reply) -> None:
        expect(reply.json()["status"] == "planned", "no route was found")
        points = np.array(reply.json()["points"])[:, :2]
        expect(math.dist(points[-1], room_centre(side)) < CELL, "the route ends elsewhere")
        x, y = (np.linspace(points[:-1], points[1:], 200) / CELL).astype(int).T
        expect(cells[::-1][y, x].all(), "the route goes through a wall")

    return Fixed(post("nmpc/plan", map="building", start=[2, 2], goal=room_centre(side),
                      config=CONFIG), judge)


def under_way(daemon: Daemon, journey: Driven, beams: int) -> Driven:
    journey.beams = beams
    with closing(Client(daemon.port)) as client:
        for _ in range(STEPS_TO_FULL_SPEED):
            journey.act(client)
    return journey


def step_with_scan(daemon: Daemon, random: Random, beams: int) -> Journey:
    posts = post_field(random, FIELD_LENGTH)
    return under_way(daemon, Journey(random, [0, 0, 0], [FIELD_LENGTH, 0], posts), beams)


def follow_with_scan(daemon: Daemon, random: Random, beams: int) -> Escort:
    posts = post_field(random, FIELD_LENGTH)
    return under_way(daemon, Escort(random, [0, 0.65, 0], [FIELD_LENGTH, 0], posts), beams)
