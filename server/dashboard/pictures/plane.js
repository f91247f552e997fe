/** What stands on a robot's floor, painted beneath a chart's series. */
import { scalesOf } from "../parts/charts.js";
import { element } from "../parts/dom.js";
import { color } from "../parts/theme.js";

/** @import { Chart } from "chart.js" */
/** @import { Json } from "../parts/api.js" */
/** @import { Point } from "../parts/charts.js" */

/** @typedef {{origin: number[], resolution: number, width: number, height: number,
 *   preview: {resolution: number, width: number, height: number, runs: number[]}}} MapDescription */
/** @typedef {Point & {radius: number}} Disc */

/** @param {number[][]} poses @returns {Point[]} */
export const planePoints = (poses) => poses.map(([x = 0, y = 0]) => ({ x, y }));

/** A point in the frame of a pose, seen from outside. @param {number[]} pose @param {Point} point */
export const placed = ([x = 0, y = 0, heading = 0], point) => ({
  x: x + point.x * Math.cos(heading) - point.y * Math.sin(heading),
  y: y + point.x * Math.sin(heading) + point.y * Math.cos(heading),
});

/** @param {Json} [config] @returns {Point[] | undefined} in the robot's frame */
export function outlineOf({ footprint, radius } = {}) {
  if (footprint) return planePoints(footprint);
  const rim = (/** @type {unknown} */ _, /** @type {number} */ i) =>
    placed([0, 0, (i * Math.PI) / 16], { x: radius, y: 0 });
  return radius && Array.from({ length: 32 }, rim);
}

/** Where the beams of a LaserScan met something. @param {Json} scan @param {number[]} pose the robot's */
export const hitsOf = (
  {
    angle_min: first,
    angle_increment: step,
    ranges,
    range_min: least = 0,
    range_max: most,
    pose: mount = [],
  },
  pose,
) =>
  /** @type {(number | null)[]} */ (ranges).flatMap((range, beam) =>
    range === null || range < least || range >= most
      ? []
      : placed(pose, placed(mount, placed([0, 0, first + beam * step], { x: range, y: 0 }))),
  );

/** @param {MapDescription} map */
export const cornersOf = ({ origin, resolution, width, height }) =>
  [0, width].flatMap((column) =>
    [0, height].map((row) => placed(origin, { x: column * resolution, y: row * resolution })),
  );

/** @type {WeakMap<MapDescription, HTMLCanvasElement>} */
const images = new WeakMap();

/** In a grey that reads on either theme. @param {MapDescription} map */
function imageOf(map) {
  if (images.has(map)) return /** @type {HTMLCanvasElement} */ (images.get(map));
  const { width, height, runs } = map.preview;
  const image = new ImageData(width, height);
  for (let run = 0, cell = 0; run < runs.length; run += 2) {
    const [value = 0, count = 0] = runs.slice(run, run + 2);
    const pixel = [108, 116, 136, value < 0 ? 60 : value && 255];
    for (const end = cell + count; cell < end; cell++) image.data.set(pixel, 4 * cell);
  }
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  images.set(map, canvas);
  return canvas;
}

/** Paints in metres. Colours are the theme's, by name. @param {Chart} chart */
export function planePainter(chart) {
  const { ctx } = chart;
  const { x: across, y: up } = scalesOf(chart);
  const pixelsPerMetre = across.width / (across.max - across.min);
  /** @param {Point} point @returns {[number, number]} */
  const pixel = ({ x, y }) => [across.getPixelForValue(x), up.getPixelForValue(y)];
  /** @param {string} name @param {number} opacity of the inside @param {number} edgeOpacity */
  function finish(name, opacity, edgeOpacity) {
    ctx.fillStyle = ctx.strokeStyle = color(name);
    ctx.globalAlpha = opacity;
    ctx.fill();
    ctx.globalAlpha = edgeOpacity;
    ctx.stroke();
    ctx.globalAlpha = 1;
  }
  return {
    pixelsPerMetre,
    /** @param {MapDescription} map */
    map(map) {
      const [x = 0, y = 0, yaw = 0] = map.origin;
      const cell = pixelsPerMetre * map.preview.resolution;
      ctx.save();
      ctx.translate(...pixel({ x, y }));
      ctx.rotate(-yaw);
      ctx.scale(cell, -cell);
      ctx.imageSmoothingEnabled = cell < 1;
      ctx.drawImage(imageOf(map), 0, 0);
      ctx.restore();
    },
    /** @param {Point[]} corners @param {string} name @param {number} opacity @param {number} edgeOpacity */
    polygon(corners, name, opacity, edgeOpacity) {
      ctx.beginPath();
      for (const corner of corners) ctx.lineTo(...pixel(corner));
      ctx.closePath();
      finish(name, opacity, edgeOpacity);
    },
    /** @param {Disc} disc @param {string} name */
    disc(disc, name) {
      ctx.beginPath();
      ctx.arc(...pixel(disc), disc.radius * pixelsPerMetre, 0, 2 * Math.PI);
      finish(name, 0.11, 0.45);
    },
    /** A dashed line, with a ring at its end. @param {Point[]} points @param {string} name */
    path(points, name) {
      ctx.beginPath();
      for (const point of points) ctx.lineTo(...pixel(point));
      ctx.setLineDash([5, 4]);
      finish(name, 0, 1);
      ctx.setLineDash([]);
      for (const end of points.slice(-1)) this.disc({ ...end, radius: 5 / pixelsPerMetre }, name);
    },
    /** @param {Point[]} points @param {string} name */
    dots(points, name) {
      ctx.fillStyle = color(name);
      for (const [x, y] of points.map(pixel)) ctx.fillRect(x - 2, y - 2, 4, 4);
    },
  };
}
