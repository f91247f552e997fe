/** A weld bead's cross-section to scale. Only its width and height are predicted; the parabola is a convention. */
import { legend } from "../parts/charts.js";
import { box, card, element, fill, paragraph, shape, tinted } from "../parts/dom.js";
import { number, quantity } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";

/** @import { Prediction, Range } from "./weld.js" */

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
function beadFigure(beads, unit, room) {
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

/** @param {Prediction} prediction @param {string} name @returns {Estimate} */
export function estimateOf(prediction, name) {
  const [low, high] = prediction.intervals[name] ?? [NaN, NaN];
  return { value: Number(prediction[name]), low, high };
}

/** Only a name that can mean nothing else is taken unasked: `haz_width_mm` is not the bead's. */
const PLAIN_NAMES = {
  Width: /^(weld |bead |layer )*width$/i,
  Height: /^(weld |bead |layer )*(height|reinforcement( height)?)$/i,
};

/** The user's choices, by dimension and the outputs to choose from. @type {Map<string, string>} */
const chosenOutputs = new Map();

/** @param {keyof PLAIN_NAMES} dimension @param {string[]} names @param {() => void} draw */
function outputChoice(dimension, names, draw) {
  const key = JSON.stringify([dimension, names]);
  const plain = names.filter((name) => PLAIN_NAMES[dimension].test(quantity(name).label));
  const select = element(
    "select",
    {},
    new Option("choose", ""),
    ...names.map((name) => new Option(name, name)),
  );
  select.value = chosenOutputs.get(key) ?? (plain.length === 1 ? plain.join() : "");
  select.onchange = () => {
    chosenOutputs.set(key, select.value);
    draw();
  };
  return {
    select,
    element: element("label", { className: "choice hint" }, `${dimension} from`, select),
  };
}

/** Nothing, unless the predictions have two outputs in common.
 * @param {string} title @param {{label: string, prediction: Prediction}[]} entries @param {Range[]} [ranges] */
export function sectionCard(title, entries, ranges = []) {
  const names = Object.keys(entries[0]?.prediction.intervals ?? {}).filter((name) =>
    entries.every(({ prediction }) => name in prediction.intervals),
  );
  if (names.length < 2) return null;
  const [across, up] = [outputChoice("Width", names, draw), outputChoice("Height", names, draw)];
  const drawing = box("");
  /** @param {string} name */
  const room = (name) => 1.05 * (ranges.find((range) => range.name === name)?.max ?? 0);

  function draw() {
    const [width, height] = [across.select.value, up.select.value];
    const [first, ...rest] = entries.map(({ label, prediction }, i) => ({
      label,
      width: estimateOf(prediction, width),
      height: estimateOf(prediction, height),
      color: seriesColor(entries.length > 1 ? i : 1),
    }));
    const { unit } = quantity(width);
    if (!first || !width || !height || unit !== quantity(height).unit)
      return fill(
        drawing,
        paragraph("hint", "To draw the bead, choose its width and its height, in one unit."),
      );
    fill(
      drawing,
      beadFigure([first, ...rest], unit, { width: room(width), height: room(height) }),
      rest.length
        ? legend([first, ...rest])
        : paragraph("hint", "A parabola, to scale. The dashed band is the 90% interval."),
    );
  }
  draw();
  return card(title, box("row", across.element, up.element), drawing);
}
