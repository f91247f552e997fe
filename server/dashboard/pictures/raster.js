/** Shades solids with a depth buffer. It needs no WebGL, which a lab's thin clients often lack. */

/** @import { Vector } from "./frames.js" */
/** @import { Solid } from "./solids.js" */

/** From the world to pixels: across, down, and away from the eye.
 * @typedef {{project: (point: Vector) => Vector, scale: number}} View */
/** @typedef {Solid & {rgb: number[]}} ColoredSolid */

const [LIGHT_X, LIGHT_Y, LIGHT_Z] = [-0.36, -0.6, -0.71];
/** The scene's, where it stands before the arm. */
const SEE_THROUGH = 0.55;

/** A colour as ImageData holds it, on a surface with that unit normal.
 * @param {number[]} rgb @param {number} x @param {number} y @param {number} z */
function shaded(rgb, x, y, z) {
  const light = 0.55 + 0.45 * Math.max(0, x * LIGHT_X + y * LIGHT_Y + z * LIGHT_Z);
  return (
    ((rgb[0] ?? 0) * light) |
    (((rgb[1] ?? 0) * light) << 8) |
    (((rgb[2] ?? 0) * light) << 16) |
    (255 << 24)
  );
}

export class Layer {
  /** @param {number} width @param {number} height @param {View} view @param {ColoredSolid[]} solids */
  constructor(width, height, { project, scale }, solids) {
    this.width = width;
    this.height = height;
    this.colors = new Uint32Array(width * height);
    this.depths = new Float32Array(width * height).fill(Infinity);
    for (const { spheres, corners, rgb } of solids) {
      for (const { centre, radius } of spheres) this.#sphere(project(centre), radius * scale, rgb);
      const points = corners.map(project);
      for (let i = 0; i < points.length; i += 3)
        this.#triangle(/** @type {[Vector, Vector, Vector]} */ (points.slice(i, i + 3)), rgb);
    }
  }

  /** @param {Vector} centre @param {number} radius @param {number[]} rgb */
  #sphere([cx, cy, cz], radius, rgb) {
    const { width, height, colors, depths } = this;
    for (let y = Math.max(0, Math.ceil(cy - radius)); y <= Math.min(height - 1, cy + radius); y++)
      for (
        let x = Math.max(0, Math.ceil(cx - radius));
        x <= Math.min(width - 1, cx + radius);
        x++
      ) {
        const bulge = Math.sqrt(radius ** 2 - (x - cx) ** 2 - (y - cy) ** 2);
        const pixel = y * width + x;
        if (!(cz - bulge < (depths[pixel] ?? 0))) continue;
        depths[pixel] = cz - bulge;
        colors[pixel] = shaded(rgb, (x - cx) / radius, (y - cy) / radius, -bulge / radius);
      }
  }

  /** @param {[Vector, Vector, Vector]} corners @param {number[]} rgb */
  #triangle([[ax, ay, az], [bx, by, bz], [cx, cy, cz]], rgb) {
    const { width, height, colors, depths } = this;
    const [ux, uy, uz, vx, vy, vz] = [bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az];
    const [nx, ny, nz] = [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
    if (!nz) return;
    const toEye = -Math.sign(nz) / Math.hypot(nx, ny, nz);
    const color = shaded(rgb, nx * toEye, ny * toEye, nz * toEye);
    const [left, right] = [
      Math.max(0, Math.ceil(Math.min(ax, bx, cx))),
      Math.min(width - 1, Math.max(ax, bx, cx)),
    ];
    for (
      let y = Math.max(0, Math.ceil(Math.min(ay, by, cy)));
      y <= Math.min(height - 1, Math.max(ay, by, cy));
      y++
    )
      for (let x = left; x <= right; x++) {
        // The pixel's barycentric coordinates.
        const s = ((x - ax) * vy - (y - ay) * vx) / nz;
        const t = ((y - ay) * ux - (x - ax) * uy) / nz;
        const pixel = y * width + x;
        const depth = az + s * uz + t * vz;
        if (s < 0 || t < 0 || s + t > 1 || depth >= (depths[pixel] ?? 0)) continue;
        depths[pixel] = depth;
        colors[pixel] = color;
      }
  }

  /** Lays the scene over this layer, which stays visible behind a wall. @param {Layer} scene */
  within(scene) {
    const [own, others] = [
      new Uint8ClampedArray(this.colors.buffer),
      new Uint8ClampedArray(scene.colors.buffer),
    ];
    for (let pixel = 0; pixel < this.colors.length; pixel++) {
      if (!((scene.depths[pixel] ?? 0) < (this.depths[pixel] ?? 0))) continue;
      if (!this.colors[pixel]) this.colors[pixel] = scene.colors[pixel] ?? 0;
      else
        for (let byte = 4 * pixel; byte < 4 * pixel + 3; byte++)
          own[byte] = (1 - SEE_THROUGH) * (own[byte] ?? 0) + SEE_THROUGH * (others[byte] ?? 0);
    }
    return new ImageData(own, this.width, this.height);
  }
}
