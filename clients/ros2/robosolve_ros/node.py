"""The controller node. Steps run on a thread of their own, so no callback waits for the daemon."""

import math
import signal
import threading
import time
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Path
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger
from tf2_ros import TransformException

from robosolve import Client
from robosolve_ros.messages import nested
from robosolve_ros.pilot import FOLLOWING, TRACKING, Mission, Pilot
from robosolve_ros.senses import Senses

DEFAULTS = {"url": "", "cafile": "", "global_frame": "odom", "base_frame": "base_link",
            "stamped_cmd_vel": True, "use_scan": True, "map": "", "rate": 20.0, "max_age": 0.5,
            "delay": 0.0, "patience": 10.0}


class Controller:
    def __init__(self, node: Any) -> None:
        self.node = node
        for name, value in DEFAULTS.items():
            if not node.has_parameter(name):
                node.declare_parameter(name, value)
        self.settings = {name: node.get_parameter(name).value for name in DEFAULTS}
        self.senses = Senses(node, self.settings)
        self.cmd_vel = node.create_publisher(
            TwistStamped if self.settings["stamped_cmd_vel"] else Twist, "cmd_vel", 1)
        self.status = node.create_publisher(
            String, "~/status", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
        self.local_plan = node.create_publisher(Path, "~/local_plan", 1)
        simulated = node.get_parameter("use_sim_time").value
        self.pilot = Pilot(Client(self.settings["url"], cafile=self.settings["cafile"] or None),
                           self.drive, self.simulated_time if simulated else time.monotonic,
                           self.settings["patience"])
        node.create_subscription(Path, "~/path", self.start_path, 1)
        node.create_subscription(PoseStamped, "goal_pose", lambda goal: self.start_path(
            Path(header=goal.header, poses=[goal])), 1)
        node.create_service(SetBool, "~/follow", self.serve_follow)
        node.create_service(Trigger, "~/stop", self.serve_stop)
        try:
            from robosolve_ros.follow_path import FollowPathServer
            self.action: Any = FollowPathServer(node, self.pilot, self.start_path)
        except ImportError:
            self.action = None
        self.published = ("", "")
        self.due = threading.Event()
        node.create_timer(1 / self.settings["rate"], self.tick)

    def simulated_time(self) -> float:
        return float(self.node.get_clock().now().nanoseconds * 1e-9)

    def group(self, prefix: str) -> dict[str, Any]:
        parameters = self.node.get_parameters_by_prefix(prefix)
        return nested({name: parameter.value for name, parameter in parameters.items()})

    def start(self, operation: str, group: str, **fields: object) -> Mission:
        common = {"config": self.group("config"), "map": self.settings["map"] or None}
        return self.pilot.start(operation, **(common | self.group(group) | fields))

    def start_path(self, path: Any) -> Mission:
        frame = path.header.frame_id or next((one.header.frame_id for one in path.poses), "")
        try:
            points = self.senses.points(frame, path.poses)
        except TransformException as error:
            self.pilot.end(self.pilot.mission, "replaced")
            self.pilot.mission = Mission(TRACKING, {}, "stale_tf", str(error), ended=True)
            return self.pilot.mission
        trajectory = self.group("tracking").get("trajectory", {}) | {"points": points}
        return self.start(TRACKING, "tracking", trajectory=trajectory, predict=True)

    def serve_follow(self, request: Any, response: Any) -> Any:
        if not request.data:
            return self.serve_stop(request, response)
        self.start(FOLLOWING, "following")
        response.success = True
        return response

    def serve_stop(self, _: Any, response: Any) -> Any:
        self.pilot.end(self.pilot.mission, "cancelled")
        response.success = True
        return response

    def drive(self, v: float, omega: float) -> None:
        stamped = TwistStamped()
        stamped.header.stamp = self.node.get_clock().now().to_msg()
        stamped.header.frame_id = self.settings["base_frame"]
        stamped.twist.linear.x, stamped.twist.angular.z = float(v), float(omega)
        self.cmd_vel.publish(stamped if self.settings["stamped_cmd_vel"] else stamped.twist)

    def tick(self) -> None:
        self.due.set()
        if self.action:
            self.action.tick()
        mission = self.pilot.mission
        status, detail = mission.status, mission.detail  # once: the stepping thread changes them
        if status != self.published[0]:
            self.status.publish(String(data=status))
        if detail and (status, detail[:20]) != self.published:
            self.node.get_logger().warning(f"{status}: {detail}")
        self.published = (status, detail[:20])
        if not mission.ended and self.local_plan.get_subscription_count():
            self.publish_plan(mission.reply.get("predicted", []))

    def publish_plan(self, poses: list[list[float]]) -> None:
        path = Path()
        path.header.stamp = self.node.get_clock().now().to_msg()
        path.header.frame_id = self.settings["global_frame"]
        for x, y, theta in poses:
            path.poses.append(one := PoseStamped(header=path.header))
            one.pose.position.x, one.pose.position.y = float(x), float(y)
            one.pose.orientation.z = math.sin(theta / 2)
            one.pose.orientation.w = math.cos(theta / 2)
        self.local_plan.publish(path)

    def keep_stepping(self) -> None:
        while self.due.wait():
            self.due.clear()
            self.pilot.step(self.senses.read)


def main() -> None:
    # rclpy's own handlers would close the context before the last command could go out.
    ending = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: ending.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("robosolve", automatically_declare_parameters_from_overrides=True)
    controller, executor = Controller(node), SingleThreadedExecutor()
    executor.add_node(node)
    stepper = threading.Thread(target=controller.keep_stepping, daemon=True)
    stepper.start()
    try:
        while stepper.is_alive() and not ending.is_set():
            executor.spin_once(timeout_sec=0.05)
    finally:
        controller.pilot.end(controller.pilot.mission, "shut_down")
        controller.cmd_vel.wait_for_all_acked(Duration(seconds=1))
        rclpy.shutdown()


if __name__ == "__main__":
    main()
