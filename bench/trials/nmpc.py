"""Trajectory tracking."""

import math
import statistics
from collections.abc import Callable

import numpy as np

from bench.client import CSV, Client, Reply, encode, expect, post, post_file, put
from bench.daemon import Daemon
from bench.inputs.arrays import Floats, Random, csv_records, csv_table
from bench.inputs.driving import DT, NOISE, Course, move, paper_cost, winding_path
from bench.measure import Fixed

MOST_MEAN_ERROR = 0.03  # m


def tracking_error(mean: float) -> float:
    expect(mean < MOST_MEAN_ERROR, f"the robot was {mean:.3f} m off its trajectory")
    return mean


def solve_from(state: Floats, reference: Floats) -> Fixed:
    def judge(reply: Reply) -> float:
        result = reply.json()
        cost = paper_cost(state.tolist(), reference, np.array(result["controls"]))
        expect(result["status"] == "converged", f"the solve is {result['status']}")
        expect(math.isclose(cost, result["cost"], rel_tol=1e-6), "the cost is not the controls'")
        return cost

    return Fixed(post("nmpc/solve", state=state.tolist(), reference=reference.tolist(),
                      config={"horizon": len(reference) - 1}), judge)


def solve(_: Daemon, random: Random, horizon: int) -> Fixed:
    reference = Course.draw(random).poses(int(random.integers(300)), horizon + 1).round(6)
    return solve_from((reference[0] + random.normal(0, NOISE, 3)).round(6), reference)


class Drive:
    """A simulated robot that posts its noisy pose to nmpc/step, and obeys the reply."""

    def __init__(self, random: Random, pose: list[float], gain: float, **fields: object) -> None:
        self.random, self.pose, self.gain, self.fields = random, pose, gain, fields
        self.memory = ""
        self.errors: list[float] = []

    def act(self, client: Client) -> Reply:
        state = (self.random.normal(0, NOISE, 3) + self.pose).tolist()
        reply = client.send(post("nmpc/step", t=DT * len(self.errors), state=state,
                                 memory=self.memory, **self.fields))
        command = reply.json()
        self.errors.append(math.dist(self.pose[:2], command["reference"][:2]))
        self.pose = move(self.pose, self.gain * command["v"], self.gain * command["omega"])
        self.memory = command["memory"]
        return reply

    def check(self, reply: Reply) -> float:
        expect(reply.json()["status"] == "tracking", f"the robot is {reply.json()['status']}")
        return tracking_error(statistics.mean(self.errors))


def step(_: Daemon, random: Random, horizon: int) -> Drive:
    course = Course.draw(random)
    return Drive(random, course.poses(0, 1)[0].tolist(), course.gain,
                 trajectory=course.trajectory(), config={"horizon": horizon})


def step_on_path(daemon: Daemon, random: Random, points: int) -> Drive:
    """The robot needs five steps for each point, so a short path lasts few calls."""
    path = {"points": winding_path(random, points).tolist(), "speed": 0.1}
    daemon.send(put("trajectories/path", encode(path)))
    return Drive(random, [0, 0, 0], 1, trajectory="path")


def simulate_course(course: Course, steps: int, noise: float, **fields: object) -> Fixed:
    def judge(reply: Reply) -> float:
        expect(reply.json()["steps"] == steps, "the simulation has the wrong length")
        return tracking_error(reply.json()["mean_error"])

    return Fixed(post("nmpc/simulate", trajectory=course.trajectory(), duration=steps * DT,
                      plant={"gain": course.gain, "noise": noise}, **fields), judge)


def simulate(_: Daemon, random: Random, steps: int) -> Fixed:
    return simulate_course(Course.draw(random), steps, NOISE)


def simulate_csv(_: Daemon, random: Random, points: int) -> Fixed:
    path = winding_path(random, points)

    def judge(reply: Reply) -> None:
        end = csv_records(reply.body)[-1]
        expect(math.dist([float(end["x"]), float(end["y"])], path[-1]) < 0.02, "it did not arrive")

    request = post_file("nmpc/simulate", csv_table(["x", "y"], path), CSV)
    return Fixed(request.with_header("Accept", CSV), judge)


def study_judge(simulations: int) -> Callable[[Reply], float]:
    def judge(reply: Reply) -> float:
        expect(reply.json()["simulations"] == simulations, "simulations are missing")
        return tracking_error(max(reply.json()["mean_errors"].values()))

    return judge


def study(_: Daemon, random: Random, seeds: int) -> Fixed:
    experiment = {"trajectory": Course.draw(random).trajectory(), "plant": {"noise": NOISE}}
    return Fixed(post("nmpc/study", experiments=[experiment], seeds=seeds), study_judge(5 * seeds))


def paper_study(random: Random) -> Fixed:
    return Fixed(post("nmpc/study", random_seed=int(random.integers(1 << 30))), study_judge(500))


def train(daemon: Daemon, random: Random, runs: int) -> Fixed:
    trajectory = Course.draw(random).trajectory()

    def judge(reply: Reply) -> float:
        run = daemon.send(post("nmpc/simulate", trajectory=trajectory, controller="neural_policy",
                               model=reply.json()["model"], trace=False))
        return tracking_error(run.json()["mean_error"])

    return Fixed(post("nmpc/train", name="tracker", trajectories=[trajectory], runs=runs), judge)
