"""The node under real ROS 2, with the real daemon and a simulated base in simulated time.

It runs on loopback in a network namespace of its own, and is skipped without ROS or namespaces.
"""

import math
import os
import signal
import subprocess
import sys
import time
import unittest

from rig import ROOT, Base, Daemon, wait_for

SKIPPED = 77
try:
    import rclpy
    from action_msgs.msg import GoalStatus
    from geometry_msgs.msg import PoseStamped, TransformStamped, Twist, TwistStamped
    from nav2_msgs.action import FollowPath
    from nav_msgs.msg import Odometry, Path
    from rclpy.action import ActionClient
    from rclpy.time import Time
    from rosgraph_msgs.msg import Clock
    from sensor_msgs.msg import LaserScan
    from std_msgs.msg import String
    from std_srvs.srv import SetBool
    from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(SKIPPED)

TICK = 0.025
SCAN_TICKS = 8  # 5 Hz, as a TurtleBot3's
POST = (1.0, 0.02, 0.12)
MAP_ORIGIN = (5.0, -3.0)  # of odom, in the frame that goals are given in
WALLS = [(x / 2, y, 0.2) for x in range(-2, 10) for y in (-2, 2)]


def transform(parent, child, stamp, x, y, theta):
    link = TransformStamped(child_frame_id=child)
    link.header.frame_id, link.header.stamp = parent, stamp
    link.transform.translation.x, link.transform.translation.y = x, y
    link.transform.rotation.z, link.transform.rotation.w = math.sin(theta / 2), math.cos(theta / 2)
    return link


def pose_in_map(x, y):
    pose = PoseStamped()
    pose.header.frame_id = "map"
    pose.pose.position.x, pose.pose.position.y = x + MAP_ORIGIN[0], y + MAP_ORIGIN[1]
    return pose


class World:
    def __init__(self, node, stamped):
        self.node, self.base, self.ticks = node, Base(), 0
        self.base.t = 100.0
        self.silent, self.statuses, self.plans, self.person = set(), [""], [], None
        self.nearest, self.laser = math.inf, "laser"
        self.tf_lag, self.lagging = 0, []  # in ticks
        self.topics = {name: node.create_publisher(kind, name, 10) for name, kind in (
            ("clock", Clock), ("odom", Odometry), ("scan", LaserScan), ("goal_pose", PoseStamped),
            ("person", PoseStamped), ("robosolve/path", Path))}
        self.tf, self.fixed = TransformBroadcaster(node), StaticTransformBroadcaster(node)
        self.fixed.sendTransform([
            transform("map", "odom", Time().to_msg(), *MAP_ORIGIN, 0.0),
            transform("base_footprint", "laser", Time().to_msg(), 0.0, 0.0, math.pi / 2)])
        node.create_subscription(TwistStamped if stamped else Twist, "cmd_vel", self.obey, 1)
        node.create_subscription(String, "robosolve/status",
                                 lambda status: self.statuses.append(status.data), 10)
        node.create_subscription(Path, "robosolve/local_plan", self.plans.append, 1)

    def obey(self, message):
        twist = getattr(message, "twist", message)
        self.base.drive(twist.linear.x, twist.angular.z)

    def tick(self):
        self.base.advance(TICK)
        self.ticks += 1
        self.nearest = min(self.nearest, math.dist(self.base.pose[:2], POST[:2]) - POST[2])
        stamp = Time(nanoseconds=round(self.base.t * 1e9)).to_msg()
        self.topics["clock"].publish(Clock(clock=stamp))
        if "tf" not in self.silent:
            self.lagging.append(transform("odom", "base_footprint", stamp, *self.base.pose))
        if len(self.lagging) > self.tf_lag:
            self.tf.sendTransform(self.lagging.pop(0))
        odometry = Odometry()
        odometry.header.stamp = stamp
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = self.base.command
        self.topics["odom"].publish(odometry)
        if self.ticks % SCAN_TICKS == 0 and "scan" not in self.silent:
            scan = LaserScan(angle_min=-math.pi / 2, angle_increment=math.tau / 180, range_min=0.05,
                             range_max=3.5, ranges=self.base.ranges([POST, *WALLS], 180))
            scan.header.frame_id, scan.header.stamp = self.laser, stamp
            self.topics["scan"].publish(scan)
        if self.person:
            self.person.header.stamp = stamp
            self.topics["person"].publish(self.person)
        end = time.monotonic() + TICK
        while (left := end - time.monotonic()) > 0:
            rclpy.spin_once(self.node, timeout_sec=left)

    def until(self, condition, seconds):
        end = self.base.t + seconds
        while not condition():
            assert self.base.t < end, f"{self.statuses}, at {self.base.pose}"
            self.tick()

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.tick()


class Node(unittest.TestCase):
    def start(self, stamped=True):
        self.daemon = Daemon(self)
        rclpy.init()
        self.addCleanup(rclpy.shutdown)
        node = rclpy.create_node("world")
        self.addCleanup(node.destroy_node)
        self.world, self.base = (world := World(node, stamped)), world.base
        self.controller = subprocess.Popen([
            sys.executable, "-m", "robosolve_ros.node", "--ros-args",
            "--params-file", ROOT / "clients/ros2/config/turtlebot3.yaml",
            "-p", f"robosolve:url:={self.daemon.url}", "-p", "robosolve:use_sim_time:=true",
            "-p", f"robosolve:stamped_cmd_vel:={str(stamped).lower()}"])
        self.addCleanup(self.controller.wait)
        self.addCleanup(self.controller.terminate)
        self.action = ActionClient(node, FollowPath, "follow_path")
        world.until(lambda: self.action.server_is_ready() and node.count_publishers("cmd_vel") and
                    world.topics["goal_pose"].get_subscription_count(), 100)
        world.run(1)
        return world

    def under_way(self):
        self.world.until(lambda: self.base.command[0] > 0.1, 10)

    def assert_stops(self, within):
        self.world.until(lambda: self.base.command == (0, 0), within)
        place = list(self.base.pose)
        self.world.run(1)
        self.assertEqual(self.base.pose, place)

    def send_path(self, length, feedback=None):
        path = Path(poses=[pose_in_map(x / 10, 0) for x in range(round(10 * length) + 1)])
        path.header.frame_id = "map"
        accepted = self.action.send_goal_async(FollowPath.Goal(path=path), feedback)
        self.world.until(accepted.done, 10)
        return accepted.result()

    def test_it_reaches_a_goal_past_an_obstacle(self):
        world = self.start()
        world.topics["goal_pose"].publish(pose_in_map(1.8, 0))
        world.until(lambda: world.statuses[-1] == "arrived", 60)
        self.assertLess(math.dist(self.base.pose[:2], (1.8, 0)), 0.06)
        self.assertGreater(world.nearest, 0.09)
        self.assertTrue(any(len(plan.poses) > 2 for plan in world.plans))
        self.assert_stops(0.5)

    def test_the_action_gives_feedback_is_cancelled_and_succeeds(self):
        world, feedback = self.start(stamped=False), []
        goal = self.send_path(0.6, lambda message: feedback.append(message.feedback))
        self.under_way()
        world.until(lambda: any(one.speed > 0.1 for one in feedback), 2)
        self.assertAlmostEqual(feedback[0].distance_to_goal, 0.6, delta=0.1)
        goal.cancel_goal_async()
        self.assert_stops(1)
        for wanted in (GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_SUCCEEDED):
            result = goal.get_result_async()
            world.until(result.done, 30)
            self.assertEqual(result.result().status, wanted)
            goal = self.send_path(0.6)

    def test_each_fault_stops_the_robot(self):
        world = self.start()
        world.topics["goal_pose"].publish(pose_in_map(3.5, 0))
        for topic in ("scan", "tf"):
            self.under_way()
            world.silent = {topic}
            self.assert_stops(1)
            self.assertEqual(world.statuses[-1], f"stale_{topic}")
            world.silent = set()
        self.under_way()
        world.laser = ""
        self.assert_stops(1)
        self.assertEqual(world.statuses[-1], "stale_scan")
        world.laser = "laser"
        self.under_way()
        self.daemon.freeze()
        self.assert_stops(1)
        world.until(lambda: world.statuses[-1] == "no_daemon", 5)
        self.daemon.thaw()
        self.under_way()
        self.controller.send_signal(signal.SIGINT)
        self.assert_stops(1)
        self.assertEqual(self.controller.wait(), 0)

    def test_it_follows_a_person_whose_sightings_are_ahead_of_tf(self):
        world = self.start()
        world.person, world.tf_lag = pose_in_map(0.5, -1.4), 6
        service = world.node.create_client(SetBool, "robosolve/follow")
        wait_for(service.service_is_ready)
        service.call_async(SetBool.Request(data=True))
        world.until(lambda: math.dist(self.base.pose[:2], (0.5, -1.4)) < 1.0, 30)
        service.call_async(SetBool.Request(data=False))
        self.assert_stops(1)


def in_own_network():
    if os.environ.get("ROBOSOLVE_ISOLATED"):
        return unittest.main()
    if subprocess.run("unshare -rn ip link set lo up", shell=True).returncode:
        sys.exit(SKIPPED)
    os.environ["ROBOSOLVE_ISOLATED"] = "1"
    os.execvp("unshare", ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh",
                          sys.executable, *sys.argv])


if __name__ == "__main__":
    in_own_network()
