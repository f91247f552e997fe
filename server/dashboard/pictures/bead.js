/** A weld bead's cross-section to scale. Only its width and height are predicted; the parabola is a convention. */
import { shape, tinted } from "../parts/dom.js";
import { number } from "../parts/format.js";

/** @typedef {{value: number, low: number, high: number}} Estimate */
/** @typedef {{width: Estimate, height: Estimate, color: string}} Bead */

const WIDTH = 640,
  MIDDLE = 300,
  PLATE = 180,
  PLATE_DEPTH = 22;

/** @param {number} width @param {number} height in the drawing's units */
const parabola = (width, height) =>
  `M${MIDDLE - width / 2} ${PLATE}q${width / 2} ${-2 * height} ${width} 0z`;

/** @param {Bead} bead @param {number} scale @param {string} unit */
function dimensions({ width, height }, scale, unit) {
  const [half, top, below] = [
    (scale * width.value) / 2,
    PLATE - scale * height.value,
    PLATE + PLATE_DEPTH + 14,
  ];
  const beside = MIDDLE + (scale * width.high) / 2 + 18;
  return [
    shape("path", {
      class: "rule",
      d: `M${MIDDLE - half} ${below - 5}v10m0 -5h${2 * half}m0 -5v10`,
    }),
    shape("text", { x: MIDDLE, y: below + 20 }, `${number(width.value)} ${unit}`),
    shape("path", { class: "rule", d: `M${beside - 5} ${top}h10m-5 0V${PLATE}` }),
    shape("text", { x: beside + 36, y: (top + PLATE) / 2 + 4 }, `${number(height.value)} ${unit}`),
  ];
}

/** @param {[Bead, ...Bead[]]} beads @param {string} unit
 * @param {{width: number, height: number}} room the least to allow for, so that the scale holds still */
export function beadFigure(beads, unit, room) {
  const widest = Math.max(room.width, ...beads.map(({ width }) => width.high));
  const tallest = Math.max(room.height, ...beads.map(({ height }) => height.high));
  const scale = Math.min(480 / widest, (PLATE - 10) / tallest);
  /** @param {Bead} bead @param {keyof Estimate} part */
  const outline = (bead, part) =>
    parabola(scale * Math.max(0, bead.width[part]), scale * Math.max(0, bead.height[part]));
  return shape(
    "svg",
    {
      class: "drawing bead",
      viewBox: `0 0 ${WIDTH} 244`,
      role: "img",
      "aria-label": "The bead's cross-section, with its 90% interval",
    },
    shape("rect", {
      class: "plate",
      x: 10,
      y: PLATE,
      width: WIDTH - 20,
      height: PLATE_DEPTH,
      rx: 3,
    }),
    ...beads.map((bead) =>
      tinted(
        shape(
          "g",
          {},
          shape("path", { class: "interval", d: outline(bead, "high") + outline(bead, "low") }),
          shape("path", { class: "section", d: outline(bead, "value") }),
        ),
        bead.color,
      ),
    ),
    ...(beads.length === 1 ? dimensions(beads[0], scale, unit) : []),
  );
}
