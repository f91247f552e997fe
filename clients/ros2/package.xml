<?xml version="1.0"?>
<package format="3">
  <name>robosolve_ros</name>
  <version>0.2.0</version>
  <description>Drives a differential-drive base along paths, to goals and after people, through robosolve.</description>
  <maintainer email="maintainers@robosolve.invalid">The robosolve maintainers</maintainer>
  <license>MIT</license>

  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_ros_py</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
