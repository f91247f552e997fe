"""Robot arms, with forward kinematics that owe nothing to the daemon's."""

import json
from dataclasses import dataclass, replace

import numpy as np

from bench.daemon import PROJECT
from bench.inputs.arrays import Floats, Random

DH_FIELDS = ["a", "alpha", "d", "theta_offset", "lower", "upper"]
TOLERANCE = 1e-6  # m and rad


def multiply(p: Floats, q: Floats) -> Floats:
    """Products of quaternions, which are rows of x, y, z, w."""
    vector = p[:, 3:] * q[:, :3] + q[:, 3:] * p[:, :3] + np.cross(p[:, :3], q[:, :3])
    return np.column_stack([vector, p[:, 3] * q[:, 3] - np.sum(p[:, :3] * q[:, :3], axis=1)])


def rotate(q: Floats, vectors: Floats) -> Floats:
    twice = 2 * np.cross(q[:, :3], vectors)
    return np.asarray(vectors + q[:, 3:] * twice + np.cross(q[:, :3], twice))


def pose_errors(poses: Floats, targets: Floats) -> Floats:
    """For each row of x y z qx qy qz qw, the greater of its distance and its angle."""
    turn = multiply(poses[:, 3:], targets[:, 3:] * [-1, -1, -1, 1])
    return np.asarray(np.maximum(np.linalg.norm(poses[:, :3] - targets[:, :3], axis=1),
                                 2 * np.linalg.norm(turn[:, :3], axis=1)))


@dataclass(frozen=True)
class Arm:
    name: str
    dh: Floats  # standard convention: a row of DH_FIELDS for each revolute joint

    def random_joints(self, random: Random, count: int) -> Floats:
        return random.uniform(self.dh[:, 4], self.dh[:, 5], (count, len(self.dh)))

    def within_limits(self, joints: Floats) -> bool:
        return bool(np.all((joints >= self.dh[:, 4]) & (joints <= self.dh[:, 5])))

    def forward(self, joints: Floats) -> Floats:
        position, turn = np.zeros((len(joints), 3)), np.array([[0.0, 0, 0, 1]])
        for (a, alpha, d, offset, _, _), angles in zip(self.dh, joints.T):
            theta = angles + offset
            position += rotate(turn, np.column_stack(
                [a * np.cos(theta), a * np.sin(theta), np.full_like(theta, d)]))
            c, s = np.cos(theta / 2), np.sin(theta / 2)
            c_twist, s_twist = np.cos(alpha / 2), np.sin(alpha / 2)
            turn = multiply(turn, np.column_stack(
                [c * s_twist, s * s_twist, s * c_twist, c * c_twist]))
        return np.hstack([position, turn])

    def urdf(self) -> bytes:
        parts = ['<link name="link0"/>']

        def link(index: int, kind: str, details: str) -> str:
            return (f'<link name="link{index}"/><joint name="joint{index}" type="{kind}">'
                    f'<parent link="link{index - 1}"/><child link="link{index}"/>{details}</joint>')

        place, twist = "0 0 0", 0.0
        for index, (a, alpha, d, offset, lower, upper) in enumerate(self.dh.tolist(), 1):
            assert offset == 0, "an offset would need a general rpy"
            origin = f'<origin xyz="{place}" rpy="{twist} 0 0"/>'
            parts.append(link(index, "revolute", f'{origin}<axis xyz="0 0 1"/><limit '
                              f'lower="{lower}" upper="{upper}" effort="1" velocity="1"/>'))
            place, twist = f"{a} 0 {d}", alpha
        parts.append(link(len(self.dh) + 1, "fixed", f'<origin xyz="{place}" rpy="{twist} 0 0"/>'))
        return "\n".join([f'<robot name="{self.name}">', *parts, "</robot>"]).encode()


def built_in(name: str) -> Arm:
    rows = json.loads((PROJECT / "builtin" / "robots" / f"{name}.json").read_text())["dh"]
    return Arm(name, np.array([[row.get(field, 0.0) for field in DH_FIELDS] for row in rows]))


def resembling(name: str, random: Random) -> Arm:
    """An arm that the daemon has never seen: a built-in one with other link lengths."""
    arm = built_in(name)
    arm.dh[:, [0, 2]] *= random.uniform(0.8, 1.2, (len(arm.dh), 2))
    arm.dh[:, 3] = 0
    return replace(arm, name=f"like_{name}")
