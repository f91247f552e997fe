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
</robot>
