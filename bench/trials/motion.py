"""Motion plans and weld programs."""

import numpy as np

from bench.client import CSV, Reply, expect, post
from bench.daemon import Daemon
from bench.inputs.arrays import Floats, Random, csv_records
from bench.measure import Fixed
from bench.sections.welding import seam_trial
from bench.trials.ik import BOX_CENTER, PUMA

SPEED = 2.0  # rad/s
DT = 0.01
POSTS = {"objects": [{"box": [0.1, 0.1, 1], "position": [x, y, -0.3]}
                     for x in (-0.5, 0.5) for y in (-0.5, 0.5)]}


def free_postures(daemon: Daemon, random: Random, count: int) -> Floats:
    joints = BOX_CENTER + random.uniform(-0.75, 0.75, (4 * count + 20, 6))
    reply = daemon.send(post("motion/check", robot=PUMA.name, scene=POSTS, clearance=0.01,
                             joints=joints.tolist()))
    return np.asarray(joints[[result["free"] for result in reply.json()["results"]]][:count])


def check_samples(daemon: Daemon, samples: Floats, goals: Floats) -> None:
    expect(PUMA.within_limits(samples), "the trajectory leaves the limits")
    expect(np.abs(np.diff(samples, axis=0)).max() <= SPEED * DT, "a joint is too fast")
    expect(all(np.abs(samples - goal).max(axis=1).min() < 1e-3 for goal in goals),
           "a goal is not visited")
    reply = daemon.send(post("motion/check", robot=PUMA.name, scene=POSTS,
                             joints=samples.tolist()))
    expect(all(result["free"] for result in reply.json()["results"]), "the trajectory collides")


def positions(reply: Reply) -> Floats:
    answer = reply.json()
    expect(answer["status"] == "planned", answer.get("reason", ""))
    return np.array(answer["trajectory"]["positions"])


def csv_positions(reply: Reply) -> Floats:
    return np.array([[float(row[f"positions.{j}"]) for j in range(6)]
                     for row in csv_records(reply.body)])


def free_moves(daemon: Daemon, random: Random, count: int, as_csv: bool = False) -> Fixed:
    goals = free_postures(daemon, random, count + 1)
    request = post("motion/plan", robot=PUMA.name, scene=POSTS, start=goals[0].tolist(),
                   limits={"velocity": SPEED},
                   moves=[{"to": {"joints": goal}} for goal in goals[1:].tolist()])
    read = csv_positions if as_csv else positions
    return Fixed(request.with_header("Accept", CSV) if as_csv else request,
                 lambda reply: check_samples(daemon, read(reply), goals))


def free_moves_csv(daemon: Daemon, random: Random, count: int) -> Fixed:
    return free_moves(daemon, random, count, as_csv=True)


def lines(_: Daemon, random: Random, count: int) -> Fixed:
    first = PUMA.forward(BOX_CENTER[None])[0, :3]
    corners = np.vstack([first, first + random.uniform(-0.06, 0.06, (count, 3))])

    def judge(reply: Reply) -> None:
        samples = positions(reply)
        tool = PUMA.forward(samples[::-1][::1 + len(samples) // 500])[:, :3]
        offsets, steps = tool[:, None] - corners[:-1], np.diff(corners, axis=0)
        along = np.clip(np.sum(offsets * steps, axis=2) / np.sum(steps ** 2, axis=1), 0, 1)
        gaps = np.linalg.norm(offsets - along[:, :, None] * steps, axis=2).min(axis=1)
        expect(gaps.max() < 1e-4, "the tool leaves its lines")
        expect(np.linalg.norm(tool[0] - corners[-1]) < 1e-4, "the tool does not arrive")

    moves = [{"path": "line", "to": {"position": corner}} for corner in corners[1:].tolist()]
    return Fixed(post("motion/plan", robot=PUMA.name, start=BOX_CENTER.tolist(), moves=moves,
                      limits={"velocity": SPEED}), judge)


def check_path(daemon: Daemon, random: Random, count: int) -> Fixed:
    """The waypoints of a plan, all of whose moves are free."""
    waypoints = daemon.send(free_moves(daemon, random, count).request).json()["waypoints"]
    return Fixed(post("motion/check", robot=PUMA.name, scene=POSTS, joints=waypoints[:count + 1],
                      path=True),
                 lambda reply: expect(sum(result["free"] for result in reply.json()["results"])
                                      == count + 1, "a planned move is not free"))


def seam(_: Daemon, random: Random, centimetres: int) -> Fixed:
    return seam_trial("ur5", random.uniform(0.4, 0.5), centimetres / 100)


def layers(_: Daemon, random: Random, count: int) -> Fixed:
    return seam_trial("ur5", random.uniform(0.4, 0.5), 0.1, count)


def seam_csv(daemon: Daemon, random: Random, centimetres: int) -> Fixed:
    trial = seam(daemon, random, centimetres)
    in_json = daemon.send(trial.request)
    trial.check(in_json)
    return Fixed(trial.request.with_header("Accept", CSV), lambda reply: expect(
        np.allclose(csv_positions(reply), positions(in_json), atol=1e-5), "the table differs"))
