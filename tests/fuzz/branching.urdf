<?xml version="1.0"?>
<!-- A made-up tree with every kind of joint, as a seed. -->
<robot name="seed">
  <link name="base"/><link name="left"/><link name="a"/><link name="b"/><link name="c"/>
  <link name="d"/><link name="tool"><visual><origin xyz="0 0 1"/></visual></link>
  <joint name="side" type="fixed"><parent link="base"/><child link="left"/><origin xyz="0 .2 0"/></joint>
  <joint name="turn" type="continuous"><parent link="base"/><child link="a"/><axis xyz="0 0 1"/></joint>
  <joint name="bend" type="revolute"><parent link="a"/><child link="b"/>
    <origin xyz="0.1 0 0.3" rpy="1.57 0 0"/><axis xyz="0 1 0"/><limit lower="-2" upper="2"/></joint>
  <joint name="slide" type="prismatic"><parent link="b"/><child link="c"/><limit lower="0" upper="0.5"/></joint>
  <joint name="copy" type="revolute"><parent link="c"/><child link="d"/><origin xyz="0.2 0 0"/>
    <limit lower="-3" upper="3"/><mimic joint="bend" multiplier="-1" offset="0.1"/></joint>
  <joint name="flange" type="fixed"><parent link="d"/><child link="tool"/><origin xyz="0 0 1e-1"/></joint>
  <link name="guard">
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.05" length="0.2"/></geometry></collision>
    <collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision>
    <collision><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="guard" type="revolute">
    <parent link="left"/><child link="guard"/><limit lower="0.1" upper="1" velocity="2"/>
    <safety_controller soft_lower_limit="0.2" soft_upper_limit="0.9"/>
  </joint>
</robot>
