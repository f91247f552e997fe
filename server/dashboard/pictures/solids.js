/** The API's shapes as spheres and triangles. */
import { composed, frameOf, placed } from "./frames.js";

/** @import { Frame, Pose, Vector } from "./frames.js" */

/** A robot's body, or a scene's object.
 * @typedef {Pose & {name?: string, sphere?: number, spheres?: number[][], box?: Vector, triangles?: number[][],
 *   cylinder?: {radius: number, length: number}, bounds?: {centre: Vector, size: Vector}}} Shape */
/** `corners` has three for each triangle.
 * @typedef {{name: string, spheres: {centre: Vector, radius: number}[], corners: Vector[]}} Solid */

const CYLINDER_SIDES = 24;

/** @param {[number, number][]} outline convex @param {number} height @returns {Vector[]} */
function prism(outline, height) {
  const [low, high] = [-height / 2, height / 2];
  return outline.flatMap((a, i) => {
    const b = outline[(i + 1) % outline.length] ?? a;
    return /** @type {Vector[]} */ ([
      ...[
        [...a, low],
        [...b, low],
        [...b, high],
      ],
      ...[
        [...a, low],
        [...b, high],
        [...a, high],
      ],
      ...[low, high].flatMap((z) => [
        [0, 0, z],
        [...a, z],
        [...b, z],
      ]),
    ]);
  });
}

/** @param {Vector} size */
const cuboid = ([x, y, z]) =>
  prism(
    [
      [x / 2, y / 2],
      [-x / 2, y / 2],
      [-x / 2, -y / 2],
      [x / 2, -y / 2],
    ],
    z,
  );

/** In the shape's own frame. A mesh that came without its triangles is its box. @param {Shape} shape */
function cornersOf({ box, cylinder, triangles, bounds }) {
  if (box) return cuboid(box);
  if (triangles) return triangles.flatMap((nine) => [0, 3, 6].map((at) => nine.slice(at, at + 3)));
  if (bounds)
    return cuboid(bounds.size).map((corner) =>
      placed(frameOf({ position: bounds.centre }), corner),
    );
  if (!cylinder) return [];
  const turns = Array.from(
    { length: CYLINDER_SIDES },
    (_, i) => (2 * Math.PI * i) / CYLINDER_SIDES,
  );
  return prism(
    turns.map((turn) => [cylinder.radius * Math.cos(turn), cylinder.radius * Math.sin(turn)]),
    cylinder.length,
  );
}

/** @param {Shape} shape @param {string} name if it has none @param {Frame} [parent] @returns {Solid} */
export function solidOf(shape, name, parent = frameOf()) {
  const frame = composed(parent, frameOf(shape));
  const spheres = shape.spheres ?? (shape.sphere ? [[0, 0, 0, shape.sphere]] : []);
  return {
    name: shape.name ?? name,
    spheres: spheres.map((sphere) => ({ centre: placed(frame, sphere), radius: sphere[3] ?? 0 })),
    corners: cornersOf(shape).map((corner) => placed(frame, corner)),
  };
}
