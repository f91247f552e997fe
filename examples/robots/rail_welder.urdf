<?xml version="1.0"?>
<!-- A made-up five-axis welding arm on a rail. -->
<robot name="rail_welder">
  <link name="floor"/>
  <link name="carriage"/>
  <link name="turret"/>
  <link name="upper_arm"/>
  <link name="forearm"/>
  <link name="wrist"/>
  <link name="flange"/>
  <link name="torch"/>

  <joint name="rail" type="prismatic">
    <parent link="floor"/>
    <child link="carriage"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" effort="900" velocity="1"/>
  </joint>
  <joint name="waist" type="revolute">
    <parent link="carriage"/>
    <child link="turret"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="300" velocity="3"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0.1 0 0.2"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="2" effort="300" velocity="3"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.5"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.4" upper="1.3" effort="150" velocity="3"/>
  </joint>
  <joint name="roll" type="continuous">
    <parent link="forearm"/>
    <child link="wrist"/>
    <origin xyz="0.2 0 0"/>
  </joint>
  <joint name="bend" type="revolute">
    <parent link="wrist"/>
    <child link="flange"/>
    <origin xyz="0.3 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.2" upper="2.2" effort="30" velocity="6"/>
  </joint>
  <joint name="torch_mount" type="fixed">
    <parent link="flange"/>
    <child link="torch"/>
    <origin xyz="0.25 0 0" rpy="0 1.5707963267948966 0"/>
  </joint>
</robot>
