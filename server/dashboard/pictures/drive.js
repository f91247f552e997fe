/** A robot's floor, and a drive across it to step through. */
import { legend, plotBox, plotCard, pointsOf } from "../parts/charts.js";
import { badge, box, card, element, fill, paragraph } from "../parts/dom.js";
import { number, span } from "../parts/format.js";
import { player } from "../parts/player.js";
import { cornersOf, placed, planePainter } from "./plane.js";

/** @import { Chart } from "chart.js" */
/** @import { Plot, Point, Series } from "../parts/charts.js" */
/** @import { Disc, MapDescription } from "./plane.js" */

/** Columns, with a row for each step.
 * @typedef {Record<"t" | "x" | "y" | "theta" | "v" | "omega", number[]> & {status?: string[]}} Steps */
/** What the robot saw at one step.
 * @typedef {{hits?: Point[], obstacles?: Disc[], people?: Disc[], path?: Point[]}} Sight */
/**
 * @typedef {object} Floor
 * @property {Series[]} series
 * @property {MapDescription} [map]
 * @property {Point[]} [view] what must be in sight; by default the map and the series
 * @property {number} [margin] round that, in metres
 * @property {Steps} [steps]
 * @property {Point[]} [outline] of the robot, in its own frame
 * @property {(step: number) => Sight | Promise<Sight>} [sightAt]
 */

const MOST_FOOTPRINTS = 300,
  MOST_CHANGES = 60,
  ARROW_PIXELS = 11;

/** @param {Steps} steps @param {number} i */
const poseAt = ({ x, y, theta }, i) => [x[i] ?? NaN, y[i] ?? NaN, theta[i] ?? NaN];

/** The poses at which to draw the outline: a third of its size apart. @param {Floor} floor */
function footprintPoses({ steps, outline }) {
  if (!steps || !outline) return [];
  const size = Math.max(...outline.map(({ x, y }) => Math.hypot(x, y)));
  const poses = [poseAt(steps, 0)];
  steps.t.forEach((_, i) => {
    const [[x = 0, y = 0, heading = 0], [lastX = 0, lastY = 0, lastHeading = 0]] = [
      poseAt(steps, i),
      poses.at(-1) ?? [],
    ];
    if (Math.hypot(x - lastX, y - lastY) + size * Math.abs(heading - lastHeading) > (2 * size) / 3)
      poses.push([x, y, heading]);
  });
  return poses.filter((_, i) => i % Math.ceil(poses.length / MOST_FOOTPRINTS) === 0);
}

/** A button for each change of status. @param {Steps} steps @param {(step: number) => void} seek */
function statusChanges({ t, status = [] }, seek) {
  const changes = status.flatMap((name, step) => (name === status[step - 1] ? [] : { name, step }));
  return box(
    "row changes",
    changes.length > MOST_CHANGES &&
      paragraph("hint", `The last ${MOST_CHANGES} of ${changes.length} changes:`),
    ...changes
      .slice(-MOST_CHANGES)
      .map(({ name, step }) =>
        element(
          "button",
          { type: "button", onclick: () => seek(step) },
          badge(name),
          ` from ${t[step]?.toFixed(2)} s`,
        ),
      ),
  );
}

/** @param {Steps} steps @param {number} i */
const readoutOf = ({ t, v, omega, status }, i) =>
  [
    `${t[i]?.toFixed(2)} s`,
    status?.[i]?.replaceAll("_", " "),
    `${number(v[i])} m/s`,
    `${number(omega[i])} rad/s`,
  ]
    .filter(Boolean)
    .join(" · ");

/** @param {string} title
 * @param {{description?: string, onPoint?: (point: Point) => void, tools?: HTMLElement}} [options] */
export function floorView(title, { description = title, onPoint, tools } = {}) {
  /** @type {Floor} */
  let floor = { series: [] };
  /** @type {Sight} */
  let sight = {};
  /** @type {number[][]} */
  let footprints = [];
  let step = 0;

  /** @param {Chart} chart */
  function paintFloor(chart) {
    const painter = planePainter(chart);
    if (floor.map) painter.map(floor.map);
    for (const pose of footprints)
      painter.polygon(
        floor.outline?.map((corner) => placed(pose, corner)) ?? [],
        "series-0",
        0.03,
        0.25,
      );
  }
  /** @param {Chart} chart */
  function paintMoment(chart) {
    const painter = planePainter(chart);
    for (const disc of sight.obstacles ?? []) painter.disc(disc, "text");
    for (const disc of sight.people ?? []) painter.disc(disc, "series-3");
    painter.path(sight.path ?? [], "series-1");
    painter.dots(sight.hits ?? [], "series-7");
    if (!floor.steps) return;
    const pose = poseAt(floor.steps, step);
    const arrow = [0, 2.5, -2.5].map((turn) =>
      placed([0, 0, turn], { x: ARROW_PIXELS / painter.pixelsPerMetre, y: 0 }),
    );
    painter.polygon(floor.outline?.map((corner) => placed(pose, corner)) ?? [], "series-0", 0.3, 1);
    painter.polygon(
      arrow.map((corner) => placed(pose, corner)),
      "text",
      0.85,
      1,
    );
  }

  /** @type {Plot} */
  const plot = {
    x: "x (m)",
    y: "y (m)",
    size: "tall",
    equal: true,
    series: [],
    onPoint,
    underlay: paintFloor,
    overlay: paintMoment,
  };
  const chart = plotBox(description, plot);
  const [key, controls] = [box("row"), box("stack")];

  function showKey() {
    const seen = [
      { label: sight.path?.length ? "Asked for" : "", color: "series-1" },
      { label: sight.hits && "Laser", color: "series-7" },
      { label: sight.people && "People", color: "series-3" },
      { label: sight.obstacles?.length ? "Obstacles" : "", color: "text" },
    ];
    fill(key, legend([...floor.series, ...seen]));
  }

  /** @param {number} wanted */
  async function showStep(wanted) {
    const shown = floor;
    [step, sight] = [wanted, {}];
    const seen = shown.sightAt?.(wanted) ?? {};
    if (seen instanceof Promise) chart.repaint();
    const found = await seen;
    if (shown !== floor || wanted !== step) return;
    sight = found;
    showKey();
    chart.repaint();
  }

  /** @param {Floor} next */
  function show(next) {
    [floor, sight, footprints] = [next, {}, footprintPoses(next)];
    const { steps, series, map, margin = 0 } = next;
    const view = next.view ?? [
      ...(map ? cornersOf(map) : []),
      ...series.flatMap(({ points }) => points),
    ];
    plot.series = series;
    /** @param {"x" | "y"} axis */
    const range = (axis) =>
      span(view.flatMap((point) => [point[axis] - margin, point[axis] + margin]));
    if (view.length) [plot.xRange, plot.yRange] = [range("x"), range("y")];
    chart.redraw();
    showKey();
    if (!steps?.t.length) {
      fill(controls);
      return void showStep(0);
    }
    const { element: slider, seek } = player(steps.t, (i) => {
      showStep(i);
      return readoutOf(steps, i);
    });
    fill(controls, slider, statusChanges(steps, seek));
    seek(steps.t.length - 1);
    return seek;
  }
  return { element: card(title, box("row", key, tools), chart, controls), show };
}

/** @template {Steps} Columns
 * @param {{label: string, color: string, trace: Columns}[]} traces @param {string} title @param {string} unit
 * @param {(trace: Columns) => number[]} column */
export const timeCard = (traces, title, unit, column) =>
  plotCard(title, {
    x: "Time (s)",
    y: unit,
    fromZero: true,
    size: "short",
    series: traces.map(({ label, trace, color }) => ({
      label,
      color,
      style: "thin",
      points: pointsOf(trace.t, column(trace)),
    })),
  });

/** @param {{label: string, color: string, trace: Steps}[]} traces */
export const commandCards = (traces) => [
  timeCard(traces, "Speed command", "m/s", ({ v }) => v),
  timeCard(traces, "Turn command", "rad/s", ({ omega }) => omega),
];
