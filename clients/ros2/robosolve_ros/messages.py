"""Turns ROS messages and parameters into robosolve's fields. It imports nothing of ROS."""

import json
import math
from collections.abc import Mapping
from typing import Any

Pose = tuple[float, float, float]


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def planar(position: Any, quaternion: Any) -> Pose:
    """The heading is that of the frame's x axis on the floor."""
    x, y, z, w = quaternion.x, quaternion.y, quaternion.z, quaternion.w
    return position.x, position.y, math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def is_upside_down(quaternion: Any) -> bool:
    return bool(quaternion.x**2 + quaternion.y**2 > quaternion.z**2 + quaternion.w**2)


def compose(frame: Pose, pose: Pose) -> Pose:
    cosine, sine = math.cos(frame[2]), math.sin(frame[2])
    return (frame[0] + cosine * pose[0] - sine * pose[1],
            frame[1] + sine * pose[0] + cosine * pose[1], frame[2] + pose[2])


def seen_from(frame: Pose, pose: Pose) -> Pose:
    return compose((0, 0, -frame[2]), (pose[0] - frame[0], pose[1] - frame[1], pose[2]))


def scan_fields(scan: Any, sensor: Pose, upside_down: bool) -> dict[str, object]:
    """REP 117: +inf met nothing, -inf is too near to measure, and NaN is a failed reading."""
    nearest = max(scan.range_min, 0.001)
    sign = -1 if upside_down else 1
    ranges = [round(value, 4) if math.isfinite(value) else
              None if value > 0 else nearest + 0.001 if value < 0 else 0 for value in scan.ranges]
    return {"angle_min": sign * scan.angle_min, "angle_increment": sign * scan.angle_increment,
            "range_min": nearest, "range_max": scan.range_max, "ranges": ranges, "pose": sensor}


def nested(parameters: Mapping[str, object]) -> dict[str, Any]:
    """Dotted names as objects. A parameter cannot hold lists of lists, so those come as JSON."""
    fields: dict[str, Any] = {}
    for name, value in parameters.items():
        *parents, last = name.split(".")
        place = fields
        for parent in parents:
            place = place.setdefault(parent, {})
        place[last] = json.loads(value) if isinstance(value, str) and value[:1] == "[" else value
    return fields
