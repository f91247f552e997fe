/** Rigid transforms, and where an arm's joints put its links. */
import { anglesOf, axesOf } from "./rotation.js";

/** @typedef {[number, number, number]} Vector */
/** @typedef {{position?: Vector, rpy?: Vector, quaternion_xyzw?: number[]}} Pose */
/** @typedef {{position: Vector, axes: Vector[]}} Frame */
/** @typedef {{frames: (Pose & {prismatic: boolean, joint: number, multiplier: number})[], tip_frame: Pose}} Chain */

/** @param {Pose} [pose] @returns {Frame} */
export const frameOf = (pose = {}) => ({
  position: pose.position ?? [0, 0, 0],
  axes: axesOf(anglesOf(pose) ?? [0, 0, 0]),
});

/** A point in the frame, seen from outside. @param {Frame} frame @param {ArrayLike<number>} point @returns {Vector} */
export function placed({ position, axes: [ex, ey, ez] }, point) {
  const [x, y, z] = [point[0] ?? 0, point[1] ?? 0, point[2] ?? 0];
  /** @param {0 | 1 | 2} i */
  const along = (i) => position[i] + x * (ex?.[i] ?? 0) + y * (ey?.[i] ?? 0) + z * (ez?.[i] ?? 0);
  return [along(0), along(1), along(2)];
}

/** @param {Frame} outer @param {Frame} inner @returns {Frame} */
export const composed = (outer, inner) => ({
  position: placed(outer, inner.position),
  axes: inner.axes.map((axis) => placed({ ...outer, position: [0, 0, 0] }, axis)),
});

/** The base, the link after each moving joint, and the tip. @param {Chain} chain @param {number[]} joints */
export function linkFrames({ frames, tip_frame: tip }, joints) {
  let frame = frameOf();
  const moved = frames.map((link) => {
    const value = link.multiplier * (joints[link.joint] ?? 0);
    const motion = frameOf(link.prismatic ? { position: [0, 0, value] } : { rpy: [0, 0, value] });
    return (frame = composed(composed(frame, frameOf(link)), motion));
  });
  return [frameOf(), ...moved, composed(frame, frameOf(tip))];
}
