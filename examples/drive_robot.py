#!/usr/bin/env python3
"""Drives a simulated robot along a path through robosolve's nmpc/step.

usage: examples/drive_robot.py [http://127.0.0.1:8080]

To drive a real robot, replace SimulatedRobot with a class that has the same three methods. The
comments there say what each does in ROS 2. ROBOSOLVE_TOKEN is sent if it is set.
"""

import http.client
import json
import math
import os
import random
import sys
import urllib.parse
from typing import Any, NamedTuple

PATH = {"points": [[0, 0], [1, 0], [1.4, 0.4], [1.4, 1], [0.5, 1, math.pi / 2]], "speed": 0.18}
LIMITS = {"v_max": 0.22, "omega_max": 1.5, "accel_max": 0.5, "alpha_max": 3}
PERIOD = 0.05  # seconds between calls
PATIENCE = 120  # seconds


class Odometry(NamedTuple):
    t: float
    x: float
    y: float
    theta: float


class Command(NamedTuple):
    v: float
    omega: float
    valid_for: float
    status: str


class Tracker:
    """One control loop. It keeps its connection open, and carries `memory` from call to call."""

    def __init__(self, url: str) -> None:
        address = urllib.parse.urlsplit(url)
        secure = address.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        self.connection = connect(address.netloc, timeout=10)
        token = os.environ.get("ROBOSOLVE_TOKEN")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.memory = ""

    def step(self, trajectory: str | dict[str, Any], odometry: Odometry) -> Command:
        request = {
            "trajectory": trajectory,
            "config": LIMITS,
            "t": odometry.t,
            "state": [odometry.x, odometry.y, odometry.theta],
            "memory": self.memory,
        }
        self.connection.request("POST", "/v1/nmpc/step", json.dumps(request), self.headers)
        response = self.connection.getresponse()
        reply = json.load(response)
        if response.status != 200:
            raise RuntimeError(reply["detail"])
        for warning in reply.get("warnings", []):
            print("warning:", warning, file=sys.stderr)
        self.memory = reply["memory"]
        return Command(reply["v"], reply["omega"], reply["valid_for"], reply["status"])


class SimulatedRobot:
    """Its wheels are 10% weak and its sensor has 3 mm of noise. The controller is told neither."""

    def __init__(self) -> None:
        self.truth = Odometry(0, -0.2, 0.1, 2.5)
        self.v = self.omega = self.deadline = 0.0
        self.random = random.Random(1)

    def next_odometry(self) -> Odometry:
        # ROS 2: wait for the next nav_msgs/Odometry on /odom. With p and q its
        # pose.pose.position and pose.pose.orientation, and s its header.stamp, return
        #   Odometry(s.sec + s.nanosec * 1e-9, p.x, p.y, 2 * math.atan2(q.z, q.w))
        t, x, y, theta = self.truth
        moving = 0.9 * min(PERIOD, max(0.0, self.deadline - t))
        middle = theta + moving * self.omega / 2
        self.truth = Odometry(
            t + PERIOD,
            x + moving * self.v * math.cos(middle),
            y + moving * self.v * math.sin(middle),
            theta + moving * self.omega,
        )
        x, y, theta = (self.random.gauss(value, 0.003) for value in self.truth[1:])
        return Odometry(self.truth.t, x, y, theta)

    def drive(self, command: Command) -> None:
        # ROS 2: publish a geometry_msgs/Twist on /cmd_vel with linear.x = command.v and
        # angular.z = command.omega, and restart a timer that calls stop() after
        # command.valid_for seconds.
        self.v, self.omega = command.v, command.omega
        self.deadline = self.truth.t + command.valid_for

    def stop(self) -> None:
        # ROS 2: publish an empty Twist on /cmd_vel.
        self.v = self.omega = 0.0


def follow(tracker: Tracker, robot: SimulatedRobot) -> bool:
    """Drives until the robot arrives or time runs out, and stops it whatever happens."""
    try:
        for call in range(round(PATIENCE / PERIOD)):
            odometry = robot.next_odometry()
            command = tracker.step(PATH, odometry)
            robot.drive(command)
            if call % 40 == 0 or command.status == "arrived":
                print(
                    f"{odometry.t:5.1f} s  at ({odometry.x:6.3f}, {odometry.y:6.3f})  "
                    f"v {command.v:5.3f}  omega {command.omega:6.3f}  {command.status}"
                )
            if command.status == "arrived":
                return True
        return False
    finally:
        robot.stop()


def main() -> None:
    url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8080"
    try:
        arrived = follow(Tracker(url), SimulatedRobot())
    except (OSError, RuntimeError, http.client.HTTPException) as error:
        sys.exit(f"stopped: {url}: {error}")
    if not arrived:
        sys.exit(f"the robot did not arrive within {PATIENCE} s")


if __name__ == "__main__":
    main()
