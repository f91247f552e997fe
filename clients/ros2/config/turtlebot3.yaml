# A TurtleBot3 Burger under Jazzy. docs/ros2.md lists the parameters.
robosolve:
  ros__parameters:
    base_frame: base_footprint
    stamped_cmd_vel: true
    config:
      v_max: 0.22
      omega_max: 1.5
      accel_max: 0.5
      alpha_max: 3.0
      wheel_track: 0.16
      wheel_speed_max: 0.22
      footprint: "[[0.04, 0.09], [-0.105, 0.09], [-0.105, -0.09], [0.04, -0.09]]"
    tracking:
      goal_tolerance: {position: 0.05, heading: 0.1}
    following:
      distance: 0.8
