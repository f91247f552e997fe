"""Exercise form."""

import statistics
from collections.abc import Iterable

from bench.client import CSV, Client, Reply, Request, expect, post, post_file
from bench.daemon import Daemon
from bench.inputs.arrays import Floats, Random
from bench.inputs.curls import (CHANNELS, LABELS, RATE_HZ, SET_SECONDS, Exercise, label_at,
                                recording_csv)
from bench.measure import Fixed

MODEL = "curls"
WINDOW, HOP = 2.5, 0.5  # the defaults, in seconds
SMOOTHING = 2.0  # that of the peers
SUBJECTS = 6
LEAST_RIGHT = 0.4  # chance is 0.2
LEAST_SCORED = 300  # windows; fewer come from too few sets to judge a model by


def right_share(labels: Iterable[str | None]) -> float:
    """Scores a recording's windows, but for those that draw on two sets."""
    right = [label == LABELS[label_at(HOP * index)] for index, label in enumerate(labels)
             if SMOOTHING <= HOP * index % SET_SECONDS <= SET_SECONDS - WINDOW]
    share = statistics.mean(right)
    expect(len(right) < LEAST_SCORED or share > LEAST_RIGHT, f"only {share:.0%} are right")
    return share


def classify_request(request: Request, seconds: int) -> Fixed:
    def judge(reply: Reply) -> float:
        windows = reply.json()["windows"]
        expect(len(windows) >= (seconds - WINDOW) / HOP - 1, "windows are missing")
        expect(statistics.mean(window["status"] == "ok" for window in windows) > 0.9,
               "windows were refused")
        return right_share(window["label"] for window in windows)

    return Fixed(request, judge)


def classify_table(table: bytes, seconds: int) -> Fixed:
    return classify_request(post_file("exercise/classify", table, CSV, model=MODEL), seconds)


def train_on(daemon: Daemon, exercise: Exercise, table: bytes, **fields: object) -> Fixed:
    """Its accuracy is the share of right windows in a new recording."""
    def judge(_: Reply) -> float | None:
        unseen = classify_table(recording_csv(exercise.recording(300)), 300)
        return unseen.check(daemon.send(unseen.request))

    return Fixed(post_file("exercise/train", table, CSV, name=MODEL, **fields), judge)


def learnt(daemon: Daemon, random: Random) -> Exercise:
    """A new exercise, with a model of it on the daemon."""
    exercise = Exercise(random)
    daemon.send(train_on(daemon, exercise, exercise.training_csv(SUBJECTS), validate=False).request)
    return exercise


def columns(recording: Floats) -> dict[str, list[float]]:
    return dict(zip(["time", *CHANNELS], recording.T.tolist()))


def classify(daemon: Daemon, random: Random, seconds: int) -> Fixed:
    samples = columns(learnt(daemon, random).recording(seconds))
    return classify_request(post("exercise/classify", model=MODEL, samples=samples), seconds)


def classify_csv(daemon: Daemon, random: Random, seconds: int) -> Fixed:
    return classify_table(recording_csv(learnt(daemon, random).recording(seconds)), seconds)


class Live:
    """Streams a set again and again, a few samples a request."""

    def __init__(self, daemon: Daemon, random: Random, samples: int) -> None:
        self.recording = learnt(daemon, random).recording(SET_SECONDS)
        self.samples, self.sent, self.windows = samples, 0, 0
        self.memory: dict[str, str] = {}

    def act(self, client: Client) -> Reply:
        indices = range(self.sent, self.sent + self.samples)
        batch = columns(self.recording.take(indices, axis=0, mode="wrap"))
        batch["time"] = [index / RATE_HZ for index in indices]
        reply = client.send(post("exercise/classify", model=MODEL, samples=batch, **self.memory))
        result = reply.json()
        self.memory = {"memory": result["memory"]}
        self.sent += self.samples
        self.windows += sum(window["status"] == "ok" for window in result["windows"])
        return reply

    def check(self, reply: Reply) -> None:
        expect(self.windows >= (self.sent / RATE_HZ - WINDOW) / HOP - 1, "windows are missing")


def train(daemon: Daemon, random: Random, subjects: int) -> Fixed:
    exercise = Exercise(random)
    return train_on(daemon, exercise, exercise.training_csv(subjects))


def train_ibka(daemon: Daemon, random: Random, subjects: int) -> Fixed:
    exercise = Exercise(random)
    return train_on(daemon, exercise, exercise.training_csv(subjects), method="ibka_bpnn",
                    validate=False)
