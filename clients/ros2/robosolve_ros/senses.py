"""The robot's pose, speed, scan and person, from tf and topics, as a step's fields."""

import math
from collections.abc import Mapping
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import LaserScan
from tf2_ros import Buffer, TransformException, TransformListener

from robosolve_ros.messages import (Pose, compose, is_upside_down, planar, scan_fields, seconds,
                                    seen_from)
from robosolve_ros.pilot import FOLLOWING, Mission, Stale

KEPT_MESSAGES = 50  # of each topic, for a tf that lags behind a fast sensor


def pose_of(transform: Any) -> Pose:
    return planar(transform.transform.translation, transform.transform.rotation)


class Senses:
    """The executor stores messages, and the control thread reads them."""

    def __init__(self, node: Any, settings: Mapping[str, Any]) -> None:
        self._clock, self._settings = node.get_clock(), settings
        self._tf = Buffer()
        self._listener = TransformListener(self._tf, node)
        self._recent: dict[str, tuple[Any, ...]] = {"odom": (), "scan": (), "person": ()}
        self._pose_time = self._person_time = 0.0
        for kind, topic in ((Odometry, "odom"), (LaserScan, "scan"), (PoseStamped, "person")):
            node.create_subscription(kind, topic, lambda message, topic=topic: self._keep(
                topic, message), qos_profile_sensor_data)

    def _keep(self, topic: str, message: Any) -> None:
        self._recent[topic] = (message, *self._recent[topic][:KEPT_MESSAGES - 1])

    def _age(self, message: Any) -> float:
        return float(self._clock.now().nanoseconds * 1e-9 - seconds(message.header.stamp))

    def _transform(self, frame: str, when: Any) -> Any:
        return self._tf.lookup_transform(self._settings["global_frame"], frame, when)

    def _placed(self, topic: str, until: float = math.inf) -> tuple[Any, Any] | None:
        """The newest fresh message that tf has caught up with, and its frame at that moment."""
        for message in self._recent[topic]:
            fresh = abs(self._age(message)) <= self._settings["max_age"]
            if fresh and seconds(message.header.stamp) <= until:
                try:
                    return message, self._transform(message.header.frame_id,
                                                    Time.from_msg(message.header.stamp))
                except TransformException:
                    continue
        return None

    def points(self, frame: str, poses: list[Any]) -> list[Pose]:
        """PoseStamped messages in the global frame. It may raise TransformException."""
        origin = pose_of(self._transform(frame or self._settings["global_frame"], Time()))
        return [compose(origin, planar(one.pose.position, one.pose.orientation)) for one in poses]

    def read(self, mission: Mission) -> dict[str, object] | None:
        """As Pilot.step takes it."""
        try:
            base = self._transform(self._settings["base_frame"], Time())
        except TransformException as error:
            raise Stale("stale_tf", str(error)) from None
        age, t, pose = self._age(base), seconds(base.header.stamp), pose_of(base)
        if abs(age) > self._settings["max_age"]:
            raise Stale("stale_tf", f"the robot's pose is {age:.1f} s old; check the clocks too")
        fields: dict[str, object] = {"t": t, "state": pose,
                                     "delay": self._settings["delay"] + max(age, 0)}
        if self._settings["use_scan"]:
            if not (placed := self._placed("scan")):
                raise Stale("stale_scan", "there is no recent scan whose frame tf knows")
            scan, sensor = placed
            fields["scan"] = scan_fields(scan, seen_from(pose, pose_of(sensor)),
                                         is_upside_down(sensor.transform.rotation))
        if t == self._pose_time:
            return None
        self._pose_time = t
        for odometry in self._recent["odom"][:1]:
            if abs(self._age(odometry)) <= self._settings["max_age"]:
                fields["velocity"] = [odometry.twist.twist.linear.x, odometry.twist.twist.angular.z]
        return fields | (self._sighting(t) if mission.operation == FOLLOWING else {})

    def _sighting(self, t: float) -> dict[str, object]:
        """Each is sent once, and not before the pose has reached its time."""
        if placed := self._placed("person", until=t):
            person, frame = placed
            seen_at = seconds(person.header.stamp)
            if seen_at != self._person_time:
                self._person_time = seen_at
                place = compose(pose_of(frame), (person.pose.position.x, person.pose.position.y, 0))
                return {"person": place[:2], "person_time": seen_at}
        return {}
