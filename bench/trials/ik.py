"""Kinematics."""

import numpy as np

from bench.client import BINARY, CSV, Reply, expect, post, post_file
from bench.daemon import Daemon
from bench.inputs.arms import TOLERANCE, Arm, built_in, pose_errors
from bench.inputs.arrays import Floats, Random, csv_records, csv_table
from bench.measure import Fixed

PUMA = built_in("puma560")
BOX_CENTER = np.array([0, np.pi / 4, -np.pi, 0, np.pi / 4, 0])  # of the paper's regions
LEAST_SOLVED = 0.99
MOST_CHECKED = 100_000  # forward passes for one reply, spread evenly over it


def reachable(arm: Arm, random: Random, count: int) -> Floats:
    return arm.forward(arm.random_joints(random, count))


def free_targets(daemon: Daemon, arm: Arm, random: Random, count: int) -> Floats:
    """Poses of postures that the daemon calls free."""
    kept = np.empty((0, len(arm.dh)))
    while len(kept) < count:
        joints = arm.random_joints(random, min(count + 10, 50_000))
        reply = daemon.send(post("motion/check", robot=arm.name, joints=joints.tolist()))
        kept = np.vstack([kept, joints[[result["free"] for result in reply.json()["results"]]]])
    return arm.forward(kept[:count])


def in_box(random: Random, half_width: float, count: int) -> Floats:
    return PUMA.forward(BOX_CENTER + random.uniform(-half_width, half_width, (count, 6)))


def solved_share(arm: Arm, targets: Floats, joints: Floats, tolerance: float = TOLERANCE,
                 least: float = LEAST_SOLVED) -> float:
    """Rows of NaN are unsolved; the others must reach their targets within the limits."""
    expect(len(joints) == len(targets), "results are missing")
    solved = np.flatnonzero(~np.isnan(joints[:, 0]))
    share = len(solved) / len(targets)
    expect(len(solved) >= int(least * len(targets)), f"only {share:.1%} were solved")
    checked = solved[::1 + len(solved) // MOST_CHECKED]
    errors = pose_errors(arm.forward(joints[checked]), targets[checked])
    expect(np.all(errors <= 1.001 * tolerance), "solved joints miss their target")
    expect(arm.within_limits(joints[solved]), "solved joints are outside their limits")
    return share


def solve_bulk(arm: Arm, targets: Floats, collisions: bool = False) -> Fixed:
    def judge(reply: Reply) -> float:
        return solved_share(arm, targets, np.frombuffer(reply.body, "<f8").reshape(-1, len(arm.dh)))

    return Fixed(post_file("ik/solve", targets.astype("<f8").tobytes(), BINARY, robot=arm.name,
                           collisions=str(collisions).lower()), judge)


def solve_json(arm: Arm, targets: Floats, tolerance: float = TOLERANCE,
               least: float = LEAST_SOLVED, **fields: object) -> Fixed:
    def judge(reply: Reply) -> float:
        joints = [result["joints"] if result["status"] == "solved" else [np.nan] * len(arm.dh)
                  for result in reply.json()["results"]]
        return solved_share(arm, targets, np.array(joints), tolerance, least)

    poses = [{"position": row[:3], "quaternion_xyzw": row[3:]} for row in targets.tolist()]
    return Fixed(post("ik/solve", robot=arm.name, targets=poses, tolerance=tolerance, **fields),
                 judge)


def forward(_: Daemon, random: Random, count: int) -> Fixed:
    joints = PUMA.random_joints(random, count)

    def judge(reply: Reply) -> None:
        poses = [pose["position"] + pose["quaternion_xyzw"] for pose in reply.json()["poses"]]
        expect(pose_errors(np.array(poses), PUMA.forward(joints)).max() < 1e-9, "a pose is wrong")

    return Fixed(post("ik/forward", robot=PUMA.name, joints=joints.tolist()), judge)


def check(_: Daemon, random: Random, count: int) -> Fixed:
    arm = built_in("ur5")
    boxes = [{"box": [0.1, 0.2, 0.3], "position": position}
             for position in random.uniform(-1, 1, (20, 3)).tolist()]

    def judge(reply: Reply) -> None:
        expect(len(reply.json()["results"]) == count, "results are missing")

    return Fixed(post("motion/check", robot=arm.name, scene={"objects": boxes},
                      joints=arm.random_joints(random, count).tolist()), judge)


def bulk(daemon: Daemon, random: Random, count: int) -> Fixed:
    return solve_bulk(PUMA, free_targets(daemon, PUMA, random, count), collisions=True)


def batch(daemon: Daemon, random: Random, count: int) -> Fixed:
    return solve_json(PUMA, free_targets(daemon, PUMA, random, count))


def batch_csv(daemon: Daemon, random: Random, count: int) -> Fixed:
    targets = free_targets(daemon, PUMA, random, count)

    def judge(reply: Reply) -> float:
        joints = [[float(row[f"joints.{j}"] or "nan") for j in range(6)]
                  for row in csv_records(reply.body)]
        return solved_share(PUMA, targets, np.array(joints))

    table = csv_table(["x", "y", "z", "qx", "qy", "qz", "qw"], targets)
    return Fixed(post_file("ik/solve", table, CSV, robot=PUMA.name).with_header("Accept", CSV),
                 judge)


def all_solutions(daemon: Daemon, random: Random, count: int) -> Fixed:
    return solve_json(PUMA, free_targets(daemon, PUMA, random, count), all_solutions=True)


def path(_: Daemon, random: Random, count: int) -> Fixed:
    joints = BOX_CENTER + 0.5 * np.sin(np.outer(np.arange(count), random.uniform(0.01, 0.05, 6)))
    return solve_json(PUMA, PUMA.forward(joints), path=True, initial_joints=BOX_CENTER.tolist())


def ais(_: Daemon, random: Random, count: int) -> Fixed:
    bounds = {"lower": (BOX_CENTER - 0.5).tolist(), "upper": (BOX_CENTER + 0.5).tolist()}
    return solve_json(PUMA, in_box(random, 0.5, count), least=0.9, method="ais", bounds=bounds)


def mlp_bbo(_: Daemon, random: Random, count: int) -> Fixed:
    return solve_json(PUMA, in_box(random, 0.1, count), 0.005, least=0.9, method="mlp_bbo")


def hybrid(_: Daemon, random: Random, count: int) -> Fixed:
    return solve_json(PUMA, in_box(random, 0.1, count), method="hybrid")


def train(_: Daemon, random: Random, generations: int) -> Fixed:
    def judge(reply: Reply) -> None:
        result = reply.json()
        expect(sum(result["joint_mse"]) < sum(result["linear_joint_mse"]), "a linear fit is better")

    center = BOX_CENTER + random.uniform(-0.1, 0.1, 6)
    return Fixed(post("ik/train", name="patch", robot=PUMA.name, center=center.tolist(),
                      half_width=0.1, generations=generations), judge)
