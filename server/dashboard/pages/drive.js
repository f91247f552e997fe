/** A logged drive, step by step: what the robot was told, what it saw, and why it stopped. */
import { describe } from "../parts/catalogue.js";
import { pointsOf, thinned } from "../parts/charts.js";
import { badge, box, card, element, failure, figures, fill, paragraph } from "../parts/dom.js";
import { driveOf } from "../parts/drives.js";
import { moment, number } from "../parts/format.js";
import { loadRun } from "../parts/logged.js";
import { heading } from "../parts/page.js";
import { pinned } from "../parts/pins.js";
import { warningsOf } from "../parts/results.js";
import { isControlStep } from "../parts/run_controls.js";
import { replySchema, schemaAt } from "../parts/schema.js";
import { commandCards, floorView } from "../pictures/drive.js";
import { hitsOf, outlineOf, placed, planePoints } from "../pictures/plane.js";
import { mapOf, obstaclesOf } from "../pictures/tracking.js";

/** @import { Json } from "../parts/api.js" */
/** @import { StepRun } from "../parts/drives.js" */
/** @import { Run } from "../parts/logged.js" */
/** @import { Sight, Steps } from "../pictures/drive.js" */

const PERSON_RADIUS = 0.2;
/** Metres round the drive, which take in a person who is followed and the walls nearby. */
const VIEW_MARGIN = 2.5;

/** The robot's own clock may be what has failed. @param {StepRun[]} runs */
const hasSoundClock = (runs) =>
  runs.every(
    ({ step }, i) =>
      step.status !== "stale" && (step.t ?? NaN) >= (runs[i - 1]?.step.t ?? -Infinity),
  );

/** @param {StepRun[]} runs @returns {Steps} */
function columnsOf(runs) {
  const times = hasSoundClock(runs)
    ? runs.map(({ step }) => step.t ?? 0)
    : runs.map((run) => Date.parse(run.created_at) / 1000);
  /** @param {(step: StepRun["step"]) => number | undefined} valueOf */
  const column = (valueOf) => runs.map(({ step }) => valueOf(step) ?? NaN);
  return {
    t: times.map((time) => time - (times[0] ?? 0)),
    x: column(({ state }) => state?.[0]),
    y: column(({ state }) => state?.[1]),
    theta: column(({ state }) => state?.[2]),
    v: column(({ v }) => v),
    omega: column(({ omega }) => omega),
    status: runs.map((run) => run.step.status ?? run.status),
  };
}

/** @param {Json} request of a step @returns {Sight} */
function sightOf(request) {
  const { scan, state, person, people, person_frame: frame } = request;
  /** @type {number[][] | undefined} */
  const positions = person ? [person] : people?.map((/** @type {Json} */ { position }) => position);
  return {
    hits: scan && hitsOf(scan, state),
    obstacles: obstaclesOf(request),
    people:
      positions &&
      planePoints(positions).map((point) => ({
        ...placed(frame === "robot" ? state : [], point),
        radius: PERSON_RADIUS,
      })),
  };
}

/** @param {Run} run */
function stepCard({ id, operation, request, result, error, created_at: created }) {
  /** @type {[string, unknown][]} */
  const numbers = Object.entries({ t: request?.t, ...result }).filter(
    ([name, value]) => typeof value === "number" && name !== "compute_us",
  );
  const meaning = schemaAt(replySchema(operation), ["status"]).description;
  return card(
    "This step",
    element("a", { href: `#/runs/${id}` }, `Run ${id}, ${moment(created)}`),
    box(
      "stack",
      error && failure(error.detail),
      ...warningsOf(result ?? {}),
      result &&
        figures(
          [
            ["status", badge(result.status)],
            ...numbers.map(
              ([name, value]) =>
                /** @type {[string, string]} */ ([
                  name,
                  name === "t" ? `${value}` : number(Number(value), 4),
                ]),
            ),
          ],
          "plain bare",
        ),
      result && paragraph("hint", meaning?.replaceAll("`", "")),
    ),
  );
}

/** The path that it was to follow, unless that is a shape given inline. @param {Json} request */
async function pathOf({ trajectory }) {
  // A stored path may have been deleted since.
  const stored =
    typeof trajectory === "string" &&
    (await describe("trajectories", trajectory).catch(() => ({}))).outline;
  const poses = trajectory?.poses
    ?.map((/** @type {Json} */ item) => (item.pose ?? item).position)
    .map((/** @type {Json} */ { x, y }) => [x, y]);
  return thinned(planePoints(stored || (trajectory?.points ?? poses ?? [])));
}

/** @param {Json} request @returns {Promise<Sight>} */
const surroundingsOf = async (request) => ({ ...sightOf(request), path: await pathOf(request) });

/** Loads one step at a time, and passes over those that the slider has left since.
 * @param {StepRun[]} runs @param {HTMLElement} place for its card */
function stepLoader(runs, place) {
  let wanted = 0;
  /** @type {Promise<Sight>} */
  let queue = Promise.resolve({});
  /** @param {number} index */
  async function load(index) {
    if (index !== wanted) return {};
    try {
      const run = await loadRun(runs[index]?.id ?? "");
      if (index !== wanted) return {};
      fill(place, stepCard(run));
      if (!run.request) return {};
      // A step may have been refused for the very field that is to be drawn.
      const sight = surroundingsOf(pinned(run.request, run));
      return await (run.result ? sight : sight.catch(() => ({})));
    } catch (error) {
      fill(place, failure(error));
      return {};
    } finally {
      if (index === wanted) place.classList.remove("stale");
    }
  }
  return (/** @type {number} */ index) => {
    wanted = index;
    place.classList.add("stale");
    return (queue = queue.then(() => load(index)));
  };
}

/** @param {string} id of any of its steps @param {AbortSignal} signal */
export async function drivePage(id, signal) {
  const run = await loadRun(id);
  if (!isControlStep(run)) throw new Error(`Run ${id} is no step of a control loop.`);
  const { steps: runs, index, isCutShort } = await driveOf(run, signal);
  const steps = columnsOf(runs);
  const answered = runs.slice(0, index + 1).findLast((other) => other.step.status);
  const model = answered && (await loadRun(answered.id));
  const request = model?.request ? pinned(model.request, model) : {};
  const [notices, details, floor] = [box("stack"), box("stack"), floorView("Drive")];
  const driven = thinned(pointsOf(steps.x, steps.y).filter(({ x }) => !Number.isNaN(x)));
  const seek = floor.show({
    map: await mapOf(request).catch((error) => void fill(notices, failure(error))),
    series: [{ label: "Driven", color: "series-0", points: driven }],
    view: [...driven, ...(await pathOf(request))],
    margin: VIEW_MARGIN,
    steps,
    outline: outlineOf(request.config),
    sightAt: stepLoader(runs, details),
  });
  seek?.(index);
  return [
    heading(
      "Drive",
      `${number(runs.length)} steps of ${run.operation} by ${run.owner}, from ${moment(runs[0]?.created_at ?? run.created_at)}. Times are by the ${hasSoundClock(runs) ? "robot" : "server"}'s clock.`,
    ),
    box(
      "stack results",
      notices,
      runs[0]?.step.follows &&
        paragraph(
          "notice",
          "This drive began earlier. Its steps before these are too many, too long ago, or not in the log.",
        ),
      isCutShort &&
        paragraph("notice", "This drive goes on. Open it from its last step here to see more."),
      box("beside", floor.element, details),
      box("columns", ...commandCards([{ label: "", color: "series-0", trace: steps }])),
    ),
  ];
}
