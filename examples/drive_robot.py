#!/usr/bin/env python3
"""Drives a simulated robot along a path, with the Python client (docs/python.md).

usage: PYTHONPATH=clients/python examples/drive_robot.py [http://127.0.0.1:8080]

For a real robot, replace SimulatedRobot with a class that has the same two methods. For one that
runs ROS 2, use the node in clients/ros2.
"""

import math
import random
import sys

from robosolve import ApiError, Client, ControlLoop

PATH = {"points": [[0, 0], [1, 0], [1.4, 0.4], [1.4, 1], [0.5, 1, math.pi / 2]], "speed": 0.18}
LIMITS = {"v_max": 0.22, "omega_max": 1.5, "accel_max": 0.5, "alpha_max": 3}
PERIOD = 0.05  # seconds between calls
PATIENCE = 120  # seconds


class SimulatedRobot:
    """Its wheels are 10% weak and its sensor has 3 mm of noise. The controller is told neither."""

    def __init__(self) -> None:
        self.t = self.v = self.omega = 0.0
        self.pose = (-0.2, 0.1, 2.5)
        self.random = random.Random(1)

    def next_pose(self) -> tuple[float, list[float]]:
        """Waits for the next measurement, and returns its time and [x, y, theta]."""
        x, y, theta = self.pose
        distance, turn = 0.9 * PERIOD * self.v, 0.9 * PERIOD * self.omega
        self.pose = (x + distance * math.cos(theta + turn / 2),
                     y + distance * math.sin(theta + turn / 2), theta + turn)
        self.t += PERIOD
        return self.t, [self.random.gauss(value, 0.003) for value in self.pose]

    def drive(self, v: float, omega: float) -> None:
        self.v, self.omega = v, omega


def follow_path(client: Client, robot: SimulatedRobot) -> str:
    """Returns the last status. The loop stops the robot whatever happens."""
    with ControlLoop(client, "nmpc/step", robot.drive, trajectory=PATH, config=LIMITS) as loop:
        for call in range(round(PATIENCE / PERIOD)):
            t, pose = robot.next_pose()
            reply = loop.step(t=t, state=pose)
            if not reply:
                return f"no command from {client.url}: {loop.outage}"
            if call % 40 == 0 or reply["status"] != "tracking":
                print(f"{t:5.1f} s  at ({pose[0]:6.3f}, {pose[1]:6.3f})  v {reply['v']:5.3f}  "
                      f"omega {reply['omega']:6.3f}  {reply['status']}")
            if reply["status"] != "tracking":
                return str(reply["status"])
    return f"not there after {PATIENCE} s"


def main() -> None:
    try:
        status = follow_path(Client(*sys.argv[1:2]), SimulatedRobot())
    except ApiError as error:
        status = error.detail
    if status != "arrived":
        sys.exit(f"stopped: {status}")


if __name__ == "__main__":
    main()
