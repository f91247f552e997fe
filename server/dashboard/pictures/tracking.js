/** Pictures of the nmpc operations. */
import { describe } from "../parts/catalogue.js";
import { plotCard, pointsOf, thinned } from "../parts/charts.js";
import { box, card, figures, paragraph, table } from "../parts/dom.js";
import { distance, number } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";
import { commandCards, floorView, timeCard } from "./drive.js";
import { outlineOf, planePoints } from "./plane.js";

/** @import { Json } from "../parts/api.js" */
/** @import { Series } from "../parts/charts.js" */
/** @import { Outcome, Outcomes, Picture } from "../parts/results.js" */
/** @import { Floor, Steps } from "./drive.js" */
/** @import { Disc, MapDescription } from "./plane.js" */

/** @typedef {Steps & Record<"reference_x" | "reference_y" | "error", number[]>} Trace */
/** @typedef {{mean_error: number, max_error: number, final_error: number, steps: number, status: string,
 *   min_clearance?: number, trace?: Trace, scans?: {step: number, points: number[]}[]}} Simulation */

/** @param {Outcome<Simulation>[]} outcomes */
const tracesOf = (outcomes) =>
  outcomes.flatMap(({ label, result: { trace } }, i) =>
    trace ? { label, trace, color: seriesColor(i) } : [],
  );

/** @param {Outcome<Simulation>[]} outcomes @returns {Series[]} */
const pathSeries = (outcomes) =>
  tracesOf(outcomes).flatMap(({ label, trace, color }) => [
    { color, style: "marks", points: pointsOf(trace.x.slice(0, 1), trace.y) },
    { label: label || "Driven", color, points: thinned(pointsOf(trace.x, trace.y)) },
    {
      label: `${label} Reference`.trim(),
      color: label ? color : "muted",
      style: "dashed",
      points: thinned(pointsOf(trace.reference_x, trace.reference_y)),
    },
  ]);

/** @param {Json} request @returns {Promise<MapDescription | undefined>} */
export const mapOf = async ({ map }) =>
  typeof map === "string" ? describe("maps", map) : undefined;

/** @param {Json} request @param {number} [seconds] for which they have moved @returns {Disc[]} */
export const obstaclesOf = ({ obstacles = [] }, seconds = 0) =>
  obstacles.map(
    (/** @type {Json} */ { position: [x, y], radius, velocity: [vx, vy] = [0, 0] }) => ({
      x: x + vx * seconds,
      y: y + vy * seconds,
      radius,
    }),
  );

/** Two runs share the first one's map, and are not stepped through.
 * @param {Outcomes<Simulation>} outcomes @returns {Promise<Floor>} */
export async function simulatedFloor(outcomes) {
  const [{ request, result }, other] = outcomes;
  const floor = { series: pathSeries(outcomes), map: await mapOf(request) };
  if (other) return floor;
  /** @param {number} step */
  function sightAt(step) {
    const points = result.scans?.findLast((scan) => scan.step <= step)?.points;
    return {
      hits:
        points &&
        pointsOf(
          points.filter((_, i) => i % 2 === 0),
          points.filter((_, i) => i % 2),
        ),
      obstacles: obstaclesOf(request, result.trace?.t[step]),
    };
  }
  return { ...floor, steps: result.trace, outline: outlineOf(request.config), sightAt };
}

/** With a single goal point, the "error" is just the distance left.
 * @param {Outcome} outcome */
const seeksGoal = ({ request }) => request.trajectory?.points?.length === 1;

/** @param {Outcome<Simulation>} outcome */
function simulationFigures(outcome) {
  const { label, result } = outcome;
  /** @type {[string, number | undefined][]} */
  const lengths = seeksGoal(outcome)
    ? [["From the goal", result.final_error]]
    : [
        ["Mean error", result.mean_error],
        ["Largest error", result.max_error],
        ["Final error", result.final_error],
      ];
  if (typeof result.min_clearance === "number")
    lengths.push(["Least clearance", result.min_clearance]);
  return figures([
    [label ? `${label}: status` : "Status", result.status.replaceAll("_", " ")],
    ...lengths.map(
      ([name, metres = NaN]) => /** @type {[string, string]} */ ([name, distance(metres)]),
    ),
    ["Steps", number(result.steps)],
  ]);
}

/** @param {Outcomes<Simulation>} outcomes */
function timeCards(outcomes) {
  const traces = tracesOf(outcomes);
  const errorCard = outcomes.every(seeksGoal)
    ? timeCard(traces, "Distance from the goal", "m", ({ error }) => error)
    : timeCard(traces, "Error", "mm", ({ error }) => error.map((metres) => 1000 * metres));
  return traces.length > 0 && box("columns narrow", errorCard, ...commandCards(traces));
}

/** All but the floor. @param {Outcomes<Simulation>} outcomes */
export const simulationDetails = (outcomes) => [
  ...outcomes.map(simulationFigures),
  timeCards(outcomes),
];

/** @param {Outcomes<Simulation>} outcomes */
export async function simulationPicture(outcomes) {
  const floor = floorView("Path");
  floor.show(await simulatedFloor(outcomes));
  return [
    ...outcomes.map(simulationFigures),
    tracesOf(outcomes).length > 0 && floor.element,
    timeCards(outcomes),
  ];
}

/** @param {Outcomes<{status: string, points?: number[][], length?: number, reason?: string}>} outcomes */
export async function routePicture(outcomes) {
  const floor = floorView("Route");
  floor.show({
    map: await mapOf(outcomes[0].request),
    series: outcomes.flatMap(({ label, request, result }, i) => [
      { label: label || "Route", color: seriesColor(i), points: planePoints(result.points ?? []) },
      { color: seriesColor(i), style: "marks", points: planePoints([request.start, request.goal]) },
    ]),
    sightAt: () => ({ obstacles: obstaclesOf(outcomes[0].request) }),
  });
  return [
    ...outcomes.flatMap(({ label, result: { status, length, reason } }) => [
      figures([
        [label ? `${label}: status` : "Status", status.replaceAll("_", " ")],
        ["Length", length ? distance(length) : "–"],
      ]),
      reason && paragraph("notice", reason),
    ]),
    floor.element,
  ];
}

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
        label: `${label} Reference`.trim(),
        color: label ? seriesColor(i) : "muted",
        style: "dashed",
        points: planePoints(request.reference),
      },
    ]),
  }),
];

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
