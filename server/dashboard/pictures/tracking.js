/** Pictures of the nmpc operations. */
import { barCard, plotCard, pointsOf, thinned } from "../parts/charts.js";
import { box, card, figures, table } from "../parts/dom.js";
import { distance, number, percent } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";

/** @import { Series } from "../parts/charts.js" */
/** @import { Outcome, Picture } from "../parts/workbench.js" */

/** @typedef {Record<"t" | "x" | "y" | "v" | "omega" | "reference_x" | "reference_y" | "error", number[]>} Trace */
/** @typedef {{mean_error: number, max_error: number, final_error: number, steps: number, status: string, trace?: Trace}} Simulation */
/** @typedef {{experiment: string, controller: string, mean_error: number, sd: number, p_value: number | null,
 *   mean_iterations: number, fallback_rate: number}} StudyRow */

/** @param {Outcome<Simulation>[]} outcomes */
const tracesOf = (outcomes) =>
  outcomes.flatMap(({ label, result: { trace } }, i) =>
    trace ? { label, trace, color: seriesColor(i) } : [],
  );

/** @param {Outcome<Simulation>[]} outcomes @returns {Series[]} */
export const pathSeries = (outcomes) =>
  tracesOf(outcomes).flatMap(({ label, trace, color }, i) => [
    { color, style: "marks", points: pointsOf(trace.x.slice(0, 1), trace.y) },
    { label: label || "Driven", color, points: thinned(pointsOf(trace.x, trace.y)) },
    {
      label: i ? "" : "Reference",
      color: "muted",
      style: "dashed",
      points: thinned(pointsOf(trace.reference_x, trace.reference_y)),
    },
  ]);

/** @param {Outcome<Simulation>[]} outcomes @param {string} title @param {string} unit
 * @param {(trace: Trace) => number[]} column */
const timeCard = (outcomes, title, unit, column) =>
  plotCard(title, {
    x: "Time (s)",
    y: unit,
    fromZero: true,
    size: "short",
    series: tracesOf(outcomes).map(({ label, trace, color }) => ({
      label,
      color,
      style: "thin",
      points: pointsOf(trace.t, column(trace)),
    })),
  });

/** @param {Outcome<Simulation>[]} outcomes */
export const timeCards = (outcomes) => [
  timeCard(outcomes, "Error", "mm", ({ error }) => error.map((metres) => 1000 * metres)),
  timeCard(outcomes, "Speed command", "m/s", ({ v }) => v),
  timeCard(outcomes, "Turn command", "rad/s", ({ omega }) => omega),
];

/** @param {Outcome<Simulation>[]} outcomes */
export const simulationFigures = (outcomes) =>
  outcomes.map(({ label, result }) =>
    figures([
      [label ? `${label}: mean error` : "Mean error", distance(result.mean_error)],
      ["Largest error", distance(result.max_error)],
      ["Final error", distance(result.final_error)],
      ["Steps", number(result.steps)],
      ["Status", result.status],
    ]),
  );

/** @type {Picture<Simulation>} */
export function simulationPicture(outcomes) {
  if (!tracesOf(outcomes).length) return simulationFigures(outcomes);
  return [
    ...simulationFigures(outcomes),
    plotCard("Path", {
      x: "x (m)",
      y: "y (m)",
      size: "tall",
      equal: true,
      series: pathSeries(outcomes),
    }),
    box("columns narrow", ...timeCards(outcomes)),
  ];
}

/** @param {number[][]} poses */
export const planePoints = (poses) => poses.map(([x = 0, y = 0]) => ({ x, y }));

/** @type {Picture<{states: number[][]}>} */
export const solvePicture = (outcomes) => [
  plotCard("Planned path", {
    x: "x (m)",
    y: "y (m)",
    size: "tall",
    equal: true,
    series: outcomes.flatMap(({ label, request, result }, i) => [
      {
        label: label || "Planned",
        color: seriesColor(i),
        style: "track",
        points: planePoints(result.states),
      },
      {
        label: i ? "" : "Reference",
        color: "muted",
        style: "dashed",
        points: planePoints(request.reference),
      },
    ]),
  }),
];

/** @type {Picture<{rows: StudyRow[]}>} */
export function studyPicture(outcomes) {
  const rows = outcomes.flatMap(({ label, result }) =>
    result.rows.map((row) => ({ ...row, controller: `${label} ${row.controller}`.trim() })),
  );
  const experiments = [...new Set(rows.map((row) => row.experiment))];
  const bars = [...new Set(rows.map((row) => row.controller))].map((controller, i) => ({
    label: controller,
    color: seriesColor(i),
    values: experiments.map((experiment) => {
      const row = rows.find(
        (other) => other.controller === controller && other.experiment === experiment,
      );
      return row ? 1000 * row.mean_error : null;
    }),
  }));
  return [
    barCard("Mean tracking error", "mm", experiments, bars),
    card(
      "By experiment and controller",
      null,
      table(
        [
          "Experiment",
          "Controller",
          "Mean error (mm)",
          "SD (mm)",
          "p against rk4",
          "Iterations",
          "Fallback",
        ],
        rows.map((row) => [
          row.experiment,
          row.controller,
          number(1000 * row.mean_error),
          number(1000 * row.sd, 2),
          number(row.p_value, 2),
          number(row.mean_iterations),
          percent(row.fallback_rate),
        ]),
      ),
    ),
  ];
}

/** @type {Picture<{losses: Record<string, {training: number, validation: number}>}>} */
export const trackingTrainingPicture = (outcomes) => [
  card(
    "Loss of each network",
    null,
    table(
      ["Network", "Training", "Validation"],
      outcomes.flatMap(({ label, result }) =>
        Object.entries(result.losses).map(([name, loss]) => [
          `${label} ${name}`,
          number(loss.training),
          number(loss.validation),
        ]),
      ),
    ),
  ),
];
