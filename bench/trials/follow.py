"""Person following."""

import math
import statistics

import numpy as np

from bench.client import CSV, Client, Reply, Request, expect, post, post_file
from bench.daemon import Daemon
from bench.inputs.arrays import Floats, Random
from bench.inputs.driving import DT, move
from bench.inputs.walks import NOISE, walks, walks_csv
from bench.measure import Fixed

AHEAD = 3  # sightings in the last horizon, of 1.2 s
SEEN = 8  # sightings that a prediction is given
MOST_MEDIAN_ERROR = 0.9  # m; staying at the last sighting scores about 1.4
SAMPLES_A_TRACK = 25
DISTANCE = 1.2  # m; the default


def predict_request(request: Request, tracks: Floats) -> Fixed:
    def judge(reply: Reply) -> None:
        lasts = [result["predictions"][-1] for result in reply.json()["results"]]
        expect(len(lasts) == len(tracks), "results are missing")
        errors = np.array([[last["x"], last["y"]] for last in lasts]) - tracks[:, -1, 1:]
        expect(np.median(np.linalg.norm(errors, axis=1)) < MOST_MEDIAN_ERROR, "predictions are off")

    return Fixed(request, judge)


def predict(_: Daemon, random: Random, count: int) -> Fixed:
    tracks = walks(random, count, SEEN + AHEAD)
    seen = [dict(zip("txy", track[:SEEN].T.tolist())) for track in tracks]
    return predict_request(post("follow/predict", tracks=seen), tracks)


def predict_csv(_: Daemon, random: Random, count: int) -> Fixed:
    tracks = walks(random, count, SEEN + AHEAD)
    return predict_request(post_file("follow/predict", walks_csv(tracks[:, :SEEN]), CSV), tracks)


class Pursuit:
    """A simulated robot that follows a person around a circle through follow/step."""

    def __init__(self, _: Daemon, random: Random, horizon: int) -> None:
        self.random, self.horizon = random, horizon
        self.radius, self.speed = random.uniform(4, 8), random.uniform(0.7, 1.1)
        self.pose = [-DISTANCE, 0.0, 0.0]
        self.memory: dict[str, str] = {}
        self.ranges: list[float] = []
        self.requests: list[Request] = []

    def act(self, client: Client) -> Reply:
        t = DT * len(self.ranges)
        angle = self.speed * t / self.radius
        person = [self.radius * math.sin(angle), self.radius * (1 - math.cos(angle))]
        seen = (self.random.normal(0, NOISE, 2) + person).tolist()
        self.requests.append(post("follow/step", t=t, state=self.pose, person=seen,
                                  config={"v_max": 1.5, "horizon": self.horizon}, **self.memory))
        reply = client.send(self.requests[-1])
        command = reply.json()
        self.ranges.append(math.dist(self.pose[:2], person))
        self.pose = move(self.pose, command["v"], command["omega"])
        self.memory = {"memory": command["memory"]}
        return reply

    def check(self, reply: Reply) -> None:
        expect(reply.json()["status"] != "lost", "the person was lost")
        expect(abs(statistics.median(self.ranges) - DISTANCE) < 0.6, "the distance was not kept")


def train(_: Daemon, random: Random, samples: int) -> Fixed:
    def judge(reply: Reply) -> None:
        result = reply.json()
        expect(result["samples"] >= samples, f"only {result['samples']} samples were used")
        scores = result["validation"][1]
        expect(scores["model_rmse"] < scores["persistence_rmse"] / 2, "the model learnt nothing")

    tracks = walks(random, samples // SAMPLES_A_TRACK, 3 + SAMPLES_A_TRACK + AHEAD)
    return Fixed(post_file("follow/train", walks_csv(tracks), CSV, name="walkers"), judge)
