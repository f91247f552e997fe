/** Each output of a bead model over two of its inputs, with the rest held. */
import { compute } from "../parts/api.js";
import { plotBox } from "../parts/charts.js";
import { box, card, element, failure, fill, paragraph } from "../parts/dom.js";
import { columnTitle, decimalsFor, number, quantity, rounded, span } from "../parts/format.js";

/** @import { Point } from "../parts/charts.js" */
/** @import { BeadModel, Prediction, Range } from "./weld.js" */

const NODES = 21,
  PIXELS = 480;
/** Even steps of lightness, so that the order reads in either theme and without hue. */
const BANDS = [
  [38, 42, 110],
  [45, 68, 148],
  [44, 99, 168],
  [38, 130, 172],
  [42, 159, 166],
  [78, 185, 152],
  [138, 206, 136],
  [203, 222, 134],
  [250, 235, 160],
];

/** @type {{key: string, predictions: Prediction[]}} */
let cached = { key: "", predictions: [] };

/** Rows of the grid from the top. Moving along either axis asks for the same grid again.
 * @param {string} model @param {Record<string, number>} setting @param {Range} x @param {Range} y */
async function predictGrid(model, setting, x, y) {
  const inputs = Array.from({ length: NODES * NODES }, (_, i) => ({
    ...setting,
    [x.name]: x.min + ((x.max - x.min) * (i % NODES)) / (NODES - 1),
    [y.name]: y.max - ((y.max - y.min) * Math.floor(i / NODES)) / (NODES - 1),
  }));
  const key = JSON.stringify([model, inputs]);
  if (key !== cached.key)
    cached = { key, predictions: (await compute("weld/predict", { model, inputs })).predictions };
  return cached.predictions;
}

/** @param {number[]} grid @param {number} column @param {number} row both fractional */
function interpolate(grid, column, row) {
  const corner = Math.floor(row) * NODES + Math.floor(column);
  /** @param {number} node */
  const along = (node) =>
    (grid[node] ?? 0) * (1 - (column % 1)) + (grid[node + 1] ?? 0) * (column % 1);
  return along(corner) * (1 - (row % 1)) + along(corner + NODES) * (row % 1);
}

/** @param {number[]} values @param {number[]} outside 1 where extrapolated, which is hatched */
function paintBands(values, outside) {
  const [low, high] = span(values);
  const image = new ImageData(PIXELS, PIXELS);
  for (let pixel = 0; pixel < PIXELS * PIXELS; pixel++) {
    const [across, down] = [pixel % PIXELS, Math.floor(pixel / PIXELS)];
    const [column, row] = [(across * (NODES - 1)) / PIXELS, (down * (NODES - 1)) / PIXELS];
    const share = (interpolate(values, column, row) - low) / (high - low) || 0;
    image.data.set(
      BANDS[Math.max(0, Math.min(BANDS.length - 1, Math.floor(share * BANDS.length)))] ?? [],
      4 * pixel,
    );
    image.data[4 * pixel + 3] =
      (across + 2 * down) % 14 < 4 && interpolate(outside, column, row) > 0.5 ? 110 : 255;
  }
  const canvas = element("canvas", { width: PIXELS, height: PIXELS });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** @param {number[]} values */
function ramp(values) {
  const [low, high] = span(values).map((end) => element("span", {}, number(end)));
  const swatches = BANDS.map((band) => {
    const swatch = element("i");
    swatch.style.setProperty("--color", `rgb(${band})`);
    return swatch;
  });
  return box("ramp", low, ...swatches, high);
}

/** @param {string} model as name@version @param {Range[]} outputs @param {Record<string, number>} setting
 * @param {[Range, Range]} axes @param {(point: Point) => void} onPoint */
async function mapCards(model, outputs, setting, [x, y], onPoint) {
  const predictions = await predictGrid(model, setting, x, y);
  const outside = predictions.map(({ extrapolated }) => Number(extrapolated));
  return outputs.map(({ name }) => {
    const values = predictions.map((prediction) => Number(prediction[name]));
    const bands = paintBands(values, outside);
    return card(
      columnTitle(name),
      ramp(values),
      plotBox(`Map of ${name}`, {
        x: columnTitle(x.name),
        y: columnTitle(y.name),
        xRange: [x.min, x.max],
        yRange: [y.min, y.max],
        onPoint,
        series: [
          {
            color: "text",
            style: "marks",
            points: [{ x: setting[x.name] ?? x.min, y: setting[y.name] ?? y.min }],
          },
        ],
        underlay: ({ ctx, chartArea: area }) =>
          ctx.drawImage(bands, area.left, area.top, area.width, area.height),
      }),
    );
  });
}

/** Draws the maps, along axes that stay as the user chose them.
 * @param {(setting: Record<string, number>) => void} onClick */
export function weldMaps(onClick) {
  const axes = ["", ""];
  /** @param {string} model as name@version @param {BeadModel} bead @param {Record<string, number>} setting */
  return async (model, { inputs, outputs }, setting) => {
    const varied = inputs.filter(({ min, max }) => min < max);
    if (varied.length < 2) return null;
    const maps = box("columns");
    const selects = axes.map((name, axis) => {
      const select = element(
        "select",
        {},
        ...varied.map((input) => new Option(quantity(input.name).label, input.name)),
      );
      select.selectedIndex = axis;
      if (varied.some((input) => input.name === name)) select.value = name;
      select.onchange = () => {
        axes[axis] = select.value;
        draw().catch((error) => fill(maps, failure(error)));
      };
      return select;
    });
    const chosen = () => selects.map((select) => varied[select.selectedIndex]);
    async function draw() {
      const [x, y] = chosen();
      if (!x || !y || x === y)
        return fill(maps, paragraph("notice", "A map needs two different inputs."));
      const cards = await mapCards(model, outputs, setting, [x, y], (point) =>
        onClick({
          [x.name]: rounded(point.x, decimalsFor(x)),
          [y.name]: rounded(point.y, decimalsFor(y)),
        }),
      );
      if (chosen().every((input, axis) => input === [x, y][axis])) fill(maps, ...cards);
    }
    await draw();
    const labels = ["Map across", "Map up"].map((text, axis) =>
      element("label", { className: "choice hint" }, text, selects[axis]),
    );
    return box(
      "stack",
      maps,
      box(
        "row",
        ...labels,
        paragraph(
          "hint",
          "Click a map to take that setting. Hatching is outside the measured beads.",
        ),
      ),
    );
  };
}
