"""A ROS 2 node that drives a base through robosolve."""
