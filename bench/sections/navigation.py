"""Steps among obstacles, and routes across maps."""

import gzip
import math
from collections.abc import Iterator

import numpy as np

from bench.client import Client, Reply, expect, post, put
from bench.daemon import Daemon, serve
from bench.inputs.arrays import Floats, Random
from bench.inputs.driving import DT, move
from bench.inputs.floors import (BEAMS, CELL, POST_RADIUS, ROOM_CELLS, building_pgm, laser_scan,
                                 post_field)
from bench.measure import Fixed, measure
from bench.report import Row, at_most, duration, noted, times
from bench.sections.control import FLAT

STEPS = 500
HALF_LENGTH, HALF_WIDTH = 0.25, 0.2
CONFIG = {"v_max": 1.0, "omega_max": 2.0, "accel_max": 1.5, "alpha_max": 4.0,
          "footprint": [[HALF_LENGTH, HALF_WIDTH], [-HALF_LENGTH, HALF_WIDTH],
                        [-HALF_LENGTH, -HALF_WIDTH], [HALF_LENGTH, -HALF_WIDTH]]}


class Journey:
    """A robot on its way to a goal, which scans the posts if there are any."""

    beams = BEAMS

    def __init__(self, random: Random, start: list[float], goal: list[float],
                 posts: Floats | None = None, **fields: object) -> None:
        self.random, self.pose, self.posts = random, start, posts
        self.fields = {"trajectory": {"points": [goal]}, "config": CONFIG, **fields}
        self.memory, self.steps, self.driven = "", 0, 0.0

    def act(self, client: Client) -> Reply:
        scan = (None if self.posts is None
                else laser_scan(self.random, self.pose, self.posts, self.beams))
        return self.obey(client.send(post("nmpc/step", t=DT * self.steps, state=self.pose,
                                          scan=scan, memory=self.memory, **self.fields)))

    def obey(self, reply: Reply) -> Reply:
        command = reply.json()
        self.pose = move(self.pose, command["v"], command["omega"])
        self.memory = command["memory"]
        self.steps += 1
        self.driven += DT * command["v"]
        expect(self.posts is None or self.gap(self.posts) > 0, "the robot touched a post")
        return reply

    def gap(self, posts: Floats) -> float:
        cos, sin = math.cos(self.pose[2]), math.sin(self.pose[2])
        offsets = np.abs((posts - self.pose[:2]) @ np.array([[cos, -sin], [sin, cos]]))
        outside = np.maximum(offsets - [HALF_LENGTH, HALF_WIDTH], 0)
        return float(np.hypot(*outside.T).min()) - POST_RADIUS

    def check(self, _: Reply) -> None:
        expect(self.driven > 0.5 * DT * self.steps, "the robot did not get on")


class Escort(Journey):
    """A robot that follows a person between two rows of the posts."""

    def act(self, client: Client) -> Reply:
        assert self.posts is not None
        t = DT * self.steps
        person = [2 + 0.8 * t, 0.65]
        scan = laser_scan(self.random, self.pose, np.vstack([self.posts, person]), self.beams)
        return self.obey(client.send(post("follow/step", t=t, state=self.pose, person=person,
                                          scan=scan, config=CONFIG, memory=self.memory)))


def put_building(daemon: Daemon, seed: int, side: int) -> None:
    daemon.send(put(f"maps/building?resolution={CELL}", gzip.compress(building_pgm(seed, side), 1),
                    "application/gzip"))


def room_centre(cells: int) -> list[float]:
    """Of the last whole room on the diagonal of a building of that side."""
    return [CELL * ROOM_CELLS * (cells // ROOM_CELLS - 0.5)] * 2


def scanning(random: Random) -> Iterator[Row]:
    length = 1.2 * DT * STEPS
    journey = Journey(random, [0, 0, 0], [length, 0], post_field(random, length))
    with serve() as daemon:
        cost = measure(daemon, journey, budget=0, least=STEPS)
        escort = Escort(random, [0, 0.65, 0], [length, 0], journey.posts)
        following = measure(daemon, escort, budget=0, least=STEPS)
    yield at_most("`nmpc/step` among posts, 720 beams: CPU for the whole request", cost.cpu, 500e-6)
    yield at_most("`follow/step` among the same posts", following.cpu, 500e-6)


def map_sizes(random: Random) -> Iterator[Row]:
    """The first step, which searches the whole map, is not counted."""
    seed, cpu = int(random.integers(1 << 62)), []
    for side in (1000, 10_000):
        with serve() as daemon:
            put_building(daemon, seed, side)
            journey = Journey(random, [2, 2, 0], room_centre(1000), map="building")
            cpu.append(measure(daemon, journey, budget=0, least=STEPS).cpu)
    yield noted("`nmpc/step` in a map of 1,000 / 10,000 cells a side: CPU",
                " / ".join(map(duration, cpu)))
    yield at_most("The large map over the small", cpu[1] / cpu[0], FLAT, times)


def route(random: Random) -> Iterator[Row]:
    request = post("nmpc/plan", map="building", start=[2, 2], goal=room_centre(2000), config=CONFIG)
    with serve() as daemon:
        put_building(daemon, int(random.integers(1 << 62)), 2000)
        cost = measure(daemon, Fixed(request, lambda reply: expect(
            reply.json()["status"] == "planned", "no route was found")))
    yield at_most("`nmpc/plan` across 2,000 x 2,000 cells, 625 rooms: CPU", cost.cpu, 20e-3)


PARTS = [scanning, map_sizes, route]
