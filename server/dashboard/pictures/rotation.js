/** The API's two forms of an orientation. */

/** @import { Vector } from "./frames.js" */

/** Roll, pitch and yaw about the fixed x, y and z, or undefined for a bare position.
 * @param {{rpy?: Vector, quaternion_xyzw?: number[]}} pose @returns {Vector | undefined} */
export function anglesOf({ rpy, quaternion_xyzw: quaternion }) {
  if (!quaternion) return rpy;
  const [x = 0, y = 0, z = 0, w = 1] = quaternion;
  // Half the sum and half the difference of yaw and roll stay exact with the pitch at a right angle.
  const sum = Math.atan2(z + x, w - y);
  const difference = Math.atan2(z - x, w + y);
  const pitch = 2 * Math.atan2(Math.hypot(w + y, z - x), Math.hypot(w - y, z + x)) - Math.PI / 2;
  return [wrapped(sum - difference), pitch, wrapped(sum + difference)];
}

/** @param {number} angle */
const wrapped = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

/** The turned x, y and z axes. @param {Vector} angles @returns {Vector[]} */
export function axesOf([roll, pitch, yaw]) {
  const [sr, sp, sy] = [Math.sin(roll), Math.sin(pitch), Math.sin(yaw)];
  const [cr, cp, cy] = [Math.cos(roll), Math.cos(pitch), Math.cos(yaw)];
  return [
    [cy * cp, sy * cp, -sp],
    [cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, cp * sr],
    [cy * sp * cr + sy * sr, sy * sp * cr - cy * sr, cp * cr],
  ];
}

/** The inverse of axesOf. @param {Vector[]} axes @returns {Vector} */
export function anglesOfAxes([
  [xx, xy, xz] = [1, 0, 0],
  [yx, yy] = [0, 1, 0],
  [zx, zy] = [0, 0, 1],
]) {
  const yaw = Math.atan2(xy, xx);
  // Roll is read with the yaw undone, so that it makes up for any yaw at a pitch of a right angle.
  const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
  return [
    Math.atan2(zx * sin - zy * cos, yy * cos - yx * sin),
    Math.atan2(-xz, Math.hypot(xx, xy)),
    yaw,
  ];
}
