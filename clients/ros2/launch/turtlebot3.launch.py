"""Starts the controller with a TurtleBot3 Burger's parameters."""

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

ARGUMENTS = {"url": "http://127.0.0.1:8080", "global_frame": "odom", "use_sim_time": "false"}


def generate_launch_description() -> LaunchDescription:
    defaults = get_package_share_path("robosolve_ros") / "config" / "turtlebot3.yaml"
    given = {name: LaunchConfiguration(name) for name in ARGUMENTS}
    return LaunchDescription([
        *(DeclareLaunchArgument(name, default_value=value) for name, value in ARGUMENTS.items()),
        Node(package="robosolve_ros", executable="controller", name="robosolve",
             parameters=[defaults, given], output="screen"),
    ])
