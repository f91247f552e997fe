"""`robosolve` is a link to the Python client, so that colcon alone installs all that is needed."""

from setuptools import setup

setup(
    name="robosolve_ros",
    version="0.2.0",
    packages=["robosolve_ros", "robosolve"],
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/robosolve_ros"]),
        ("share/robosolve_ros", ["package.xml"]),
        ("share/robosolve_ros/launch", ["launch/turtlebot3.launch.py"]),
        ("share/robosolve_ros/config", ["config/turtlebot3.yaml"]),
    ],
    entry_points={"console_scripts": ["controller = robosolve_ros.node:main"]},
)
