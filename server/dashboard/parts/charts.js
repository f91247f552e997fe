/** Charts, drawn by Chart.js in the theme's colours. */
import { box, card, element, failure, tinted } from "./dom.js";
import { number, span } from "./format.js";
import { color } from "./theme.js";

/** @import { Chart, ChartConfiguration, ChartDataset, Plugin, Scale } from "chart.js" */

/** @typedef {{x: number, y: number}} Point */
/**
 * @typedef {object} Series
 * @property {string} [label] for the legend
 * @property {string} color a name from the theme
 * @property {Point[]} points
 * @property {keyof typeof STYLES} [style]
 */
/**
 * @typedef {object} Plot
 * @property {string} x the axis's title
 * @property {string} y
 * @property {Series[]} series
 * @property {"short" | "tall" | "large"} [size]
 * @property {boolean} [equal] draws both axes to one scale
 * @property {boolean} [logarithmic] in y
 * @property {boolean} [fromZero] in y
 * @property {[number, number]} [xRange]
 * @property {[number, number]} [yRange]
 * @property {(chart: Chart) => void} [underlay] paints beneath the series
 * @property {(chart: Chart) => void} [overlay] paints above them
 * @property {(point: Point) => void} [onPoint] takes clicks
 */

const STYLES = {
  line: { showLine: true, borderWidth: 2, pointRadius: 0 },
  thin: { showLine: true, borderWidth: 1.25, pointRadius: 0 },
  dashed: { showLine: true, borderWidth: 1.5, pointRadius: 0, borderDash: [5, 4] },
  track: { showLine: true, borderWidth: 1.5, pointRadius: 2.5 },
  dots: { showLine: false, borderWidth: 0, pointRadius: 4 },
  marks: { showLine: false, borderWidth: 2, pointRadius: 6 },
};

/* Fixed margins, in pixels, line up stacked charts and make the plotting area known in advance. */
const MARGIN = { left: 66, right: 14, top: 8, bottom: 44 };
const MOST_PATH_POINTS = 20000;

const library = () => /** @type {{Chart?: typeof import("chart.js").Chart}} */ (globalThis).Chart;

/** Owns a chart for as long as it is on the page. */
class ChartBox extends HTMLElement {
  /** @type {Chart | undefined} */
  #chart;
  #canvas = element("canvas", { role: "img" });
  #configure;

  /** @param {string} description @param {() => ChartConfiguration} configure */
  constructor(description, configure) {
    super();
    this.#canvas.ariaLabel = description;
    this.#configure = configure;
  }

  redraw = () => {
    const Library = library();
    if (!this.isConnected || !Library) return;
    Library.defaults.color = color("muted");
    Library.defaults.font.family = getComputedStyle(this).fontFamily;
    Library.defaults.font.size = 11;
    this.#chart?.destroy();
    this.#chart = new Library(this.#canvas, this.#configure());
  };

  /** Enough, when only an underlay or overlay has changed. */
  repaint() {
    this.#chart?.draw();
  }

  connectedCallback() {
    this.replaceChildren(
      library()
        ? this.#canvas
        : failure("For charts, install the package libjs-chart.js and build robosolve again."),
    );
    addEventListener("themechange", this.redraw);
    this.redraw();
  }

  disconnectedCallback() {
    removeEventListener("themechange", this.redraw);
    this.#chart?.destroy();
    this.#chart = undefined;
  }
}
customElements.define("chart-box", ChartBox);

/** @param {number[]} xs @param {number[]} ys @returns {Point[]} */
export const pointsOf = (xs, ys) => xs.map((x, i) => ({ x, y: ys[i] ?? NaN }));

/** Values against their count from 1. @param {number[]} values */
export const curveOf = (values) => values.map((y, i) => ({ x: i + 1, y }));

/** @param {Point[]} points of a path, of which a screen cannot show more than some thousands */
export function thinned(points) {
  const stride = Math.ceil(points.length / MOST_PATH_POINTS);
  return points.filter((_, i) => i % stride === 0 || i === points.length - 1);
}

/** @param {string} title */
const axis = (title) => ({
  title: { display: Boolean(title), text: title },
  ticks: {
    maxRotation: 0,
    autoSkipPadding: 8,
    callback: (/** @type {number | string} */ value) => number(Number(value), 8),
  },
  grid: { color: color("line"), drawBorder: false, tickLength: 6, tickColor: "transparent" },
});

/** @param {Scale} scale */
const pixelsOf = ({ axis: name, chart }) =>
  name === "x"
    ? chart.width - MARGIN.left - MARGIN.right
    : chart.height - MARGIN.top - MARGIN.bottom;

/** Chart.js counts ticks from the end of a fitted range, which is no round number.
 * @param {Scale} scale @param {number} leastPixels between two */
function roundTicks(scale, leastPixels) {
  const least = ((scale.max - scale.min) * leastPixels) / pixelsOf(scale);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const first = Math.ceil(scale.min / step - 1e-9);
  const length = Math.floor(scale.max / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => ({ value: (first + i) * step }));
}

/** Widens the data's extent until a unit is as long on one axis as on the other.
 * @param {Plot} plot @param {Scale} scale */
function equalise(plot, scale) {
  const points = plot.series.flatMap((series) => series.points);
  const [left, right] = plot.xRange ?? span(points.map(({ x }) => x));
  const [bottom, top] = plot.yRange ?? span(points.map(({ y }) => y));
  const width = scale.chart.width - MARGIN.left - MARGIN.right;
  const height = scale.chart.height - MARGIN.top - MARGIN.bottom;
  const unitsPerPixel =
    1.12 * Math.max((right - left) / width, (top - bottom) / height) || 1 / height;
  const middle = scale.axis === "x" ? (left + right) / 2 : (bottom + top) / 2;
  const pixels = pixelsOf(scale);
  scale.min = middle - (unitsPerPixel * pixels) / 2;
  scale.max = middle + (unitsPerPixel * pixels) / 2;
}

/** @param {Plot} plot @param {"x" | "y"} name */
function plotAxis(plot, name) {
  const range = name === "x" ? plot.xRange : plot.yRange;
  const logarithmic = name === "y" && plot.logarithmic;
  return {
    ...axis(plot[name]),
    beginAtZero: name === "y" && plot.fromZero,
    type: logarithmic ? "logarithmic" : "linear",
    bounds: plot.equal || range || name === "x" ? "data" : "ticks",

    afterDataLimits(/** @type {Scale} */ scale) {
      if (plot.equal) equalise(plot, scale);
      else if (range) [scale.min, scale.max] = range;
    },
    afterBuildTicks(/** @type {Scale} */ scale) {
      if (!logarithmic) scale.ticks = roundTicks(scale, plot.equal || name === "x" ? 48 : 24);
    },
    afterFit(/** @type {Scale} */ scale) {
      Object.assign(scale, { paddingLeft: 0, paddingRight: 0, paddingTop: 0, paddingBottom: 0 });
      if (name === "y") scale.width = MARGIN.left;
      else scale.height = MARGIN.bottom;
    },
  };
}

/** @param {Series} series @returns {ChartDataset<"line">} */
const datasetOf = (series) => ({
  label: series.label ?? "",
  data: series.points,
  borderColor: color(series.color),
  backgroundColor: color(series.style === "marks" ? "card" : series.color),
  borderJoinStyle: "round",
  pointHitRadius: 6,
  ...STYLES[series.style ?? "line"],
});

/** @param {Chart} chart @param {Plot["underlay"]} paint */
function paintClipped(chart, paint) {
  const { ctx, chartArea: area } = chart;
  ctx.save();
  ctx.beginPath();
  ctx.rect(area.left, area.top, area.width, area.height);
  ctx.clip();
  paint?.(chart);
  ctx.restore();
}

/** @param {Plot} plot @returns {Plugin} */
const layersPlugin = ({ underlay, overlay }) => ({
  id: "layers",
  beforeDatasetsDraw: (chart) => paintClipped(chart, underlay),
  afterDatasetsDraw: (chart) => paintClipped(chart, overlay),
});

/** @param {Chart} chart */
export const scalesOf = (chart) => /** @type {{x: Scale, y: Scale}} */ (chart.scales);

/** @param {Plot} plot @returns {ChartConfiguration} */
const plotConfiguration = (plot) => ({
  type: "line",
  data: { datasets: plot.series.map(datasetOf) },
  plugins: [layersPlugin(plot)],
  options: {
    animation: false,
    maintainAspectRatio: false,
    // Unparsed points must rise in x, which those of a path do not. Decimation needs them unparsed.
    ...(!plot.equal && { parsing: false }),
    layout: { autoPadding: false, padding: { top: MARGIN.top, right: MARGIN.right } },
    scales: /** @type {{}} */ ({ x: plotAxis(plot, "x"), y: plotAxis(plot, "y") }),
    plugins: {
      legend: { display: false },
      decimation: { enabled: !plot.equal, algorithm: "min-max" },
      tooltip: {
        callbacks: {
          title: () => "",
          label: ({ dataset, parsed }) =>
            `${dataset.label} ${number(parsed.x, 4)}, ${number(parsed.y, 4)}`,
        },
      },
    },
  },
});

/** @param {string} description @param {Plot} plot read again at each redraw */
export function plotBox(description, plot) {
  const made = new ChartBox(description, () => plotConfiguration(plot));
  made.className = `${plot.size ?? ""} ${plot.onPoint ? "pointable" : ""}`;
  made.onclick = ({ offsetX, offsetY, target }) => {
    const chart = target instanceof HTMLCanvasElement && library()?.getChart(target);
    if (!chart || offsetX < chart.chartArea.left || offsetY > chart.chartArea.bottom) return;
    const { x, y } = scalesOf(chart);
    plot.onPoint?.({ x: x.getValueForPixel(offsetX) ?? 0, y: y.getValueForPixel(offsetY) ?? 0 });
  };
  return made;
}

/** @param {{label?: string, color: string}[]} entries */
export const legend = (entries) =>
  box(
    "legend",
    ...entries.map((entry) => entry.label && tinted(element("span", {}, entry.label), entry.color)),
  );

/** @param {string} title @param {Plot} plot */
export const plotCard = (title, plot) => card(title, legend(plot.series), plotBox(title, plot));

/** @param {string} title @param {string} unit @param {string[]} groups
 * @param {{label: string, color: string, values: (number | null)[]}[]} bars */
export function barCard(title, unit, groups, bars) {
  const chart = new ChartBox(title, () => ({
    type: "bar",
    data: {
      labels: groups,
      datasets: bars.map((bar) => ({
        label: bar.label,
        data: bar.values,
        backgroundColor: color(bar.color),
        borderRadius: 3,
        maxBarThickness: 36,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: { x: { grid: { display: false } }, y: axis(unit) },
      plugins: { legend: { display: false } },
    },
  }));
  return card(title, legend(bars), chart);
}
