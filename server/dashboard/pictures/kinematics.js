/** Pictures of the ik operations. */
import { barCard, curveOf, legend, plotCard } from "../parts/charts.js";
import {
  badge,
  box,
  button,
  card,
  copyButton,
  figures,
  fill,
  paragraph,
  table,
} from "../parts/dom.js";
import { number } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";
import { armFigure } from "./arm.js";
import { cellOf, checkedNote, collisionText } from "./cell.js";
import { composed, frameOf } from "./frames.js";
import { anglesOf } from "./rotation.js";

/** @import { Outcome, Outcomes, Picture } from "../parts/results.js" */
/** @import { Cell } from "./cell.js" */
/** @import { Frame, Pose } from "./frames.js" */

/** @typedef {{status: string, joints?: number[], closest_joints?: number[], solutions?: number[][],
 *   collides?: string[], complete?: boolean, position_error: number, rotation_error: number}} Answer */
/** @typedef {{name: string, status: string, joints: number[], collides?: string[]}} Row */
/** @typedef {Row & import("./arm.js").Posture} Choice */

const MOST_POSTURES = 64,
  MOST_TRIADS = 4;
const GOOD = ["solved", "free"];

/** @param {Choice[]} choices @param {Cell} cell @param {() => void} draw */
function postureTable(choices, cell, draw) {
  const buttons = choices.map((choice) =>
    button(choice.name, () => {
      for (const other of choices) other.ghost = other !== choice;
      mark();
      draw();
    }),
  );
  const made = table(
    ["Show", "", "Status", ...cell.jointNames],
    choices.map(({ status, joints }, i) => [
      buttons[i],
      copyButton(() => JSON.stringify(joints)),
      badge(status),
      ...joints.map(String),
    ]),
  );
  const mark = () =>
    buttons.forEach((choice, i) => {
      choice.ariaPressed = String(!choices[i]?.ghost);
      choice.closest("tr")?.classList.toggle("chosen", !choices[i]?.ghost);
    });
  mark();
  made.classList.add("exact");
  return made;
}

/** The arm, and a table of postures to choose from for each run. The first at fault is chosen.
 * @param {Outcomes} outcomes @param {(outcome: Outcome) => Row[]} rowsOf @param {Frame[]} targets */
async function postureCards(outcomes, rowsOf, targets) {
  const runs = await Promise.all(
    outcomes.map(async (outcome, run) => {
      const [cell, rows] = [await cellOf(outcome.request), rowsOf(outcome)];
      const listed = rows.slice(0, MOST_POSTURES);
      const first = listed.find(({ status }) => !GOOD.includes(status)) ?? listed[0];
      const choices = listed.map((row) => ({
        ...row,
        cell,
        color: GOOD.includes(row.status) || row.collides ? seriesColor(2 * run) : "series-5",
        ghost: row !== first,
      }));
      return { label: outcome.label, cell, choices, count: rows.length };
    }),
  );
  const choices = runs.flatMap((run) => run.choices);
  const figure = armFigure(/** @type {Cell} */ (runs[0]?.cell), choices, { targets });
  const key = box("");
  function draw() {
    figure.show(choices);
    const chosen = runs.flatMap(({ label, choices: own }) =>
      own
        .filter(({ ghost }) => !ghost)
        .flatMap(({ status, color, collides }) => [
          {
            label: `${label} ${GOOD.includes(status) || collides ? "Posture" : "Closest attempt"}`,
            color,
          },
          { label: collisionText(collides), color: "collision" },
        ]),
    );
    fill(key, legend([...chosen, { label: targets.length ? "Target" : "", color: "series-1" }]));
  }
  draw();
  return [
    card(
      runs.length > 1 ? "Arms, in A's scene" : "Arm",
      key,
      figure.element,
      checkedNote(outcomes[0].result),
    ),
    ...runs.map(({ label, cell, choices: own, count }) =>
      card(
        `${label} Joint values`,
        paragraph(
          "hint",
          `${cell.name}, in rad or m${count > own.length ? `; the first ${own.length} of ${count}` : ""}`,
        ),
        postureTable(own, cell, draw),
      ),
    ),
  ];
}

/** @param {Outcome<{results: Answer[]}>} outcome */
function answerFigures({ label, result: { results } }) {
  const [first] = results;
  if (!first || results.length > 1)
    return figures([
      ["Targets", number(results.length)],
      ["Solved", number(results.filter(({ status }) => status === "solved").length)],
    ]);
  return figures([
    [label ? `${label}: status` : "Status", first.status.replace("_", " ")],
    [
      first.complete ? "Solutions, all there are" : "Solutions found",
      number(first.solutions?.length ?? Number(first.status === "solved")),
    ],
    ["Position error", `${number(first.position_error, 2)} m`],
    ["Rotation error", `${number(first.rotation_error, 2)} rad`],
  ]);
}

/** @param {Outcome<{results: Answer[]}>} outcome @returns {Row[]} */
const solutionsOf = ({ result: { results } }) =>
  results.flatMap(({ status, solutions, joints, closest_joints: closest, collides }, target) =>
    (solutions?.length ? solutions : [joints ?? closest ?? []]).map((values, i) => ({
      name: `${results.length > 1 ? `${target + 1}.` : ""}${i + 1}`,
      status,
      joints: values,
      collides,
    })),
  );

/** Targets that were sent as a table are not drawn.
 * @param {Outcome} outcome @returns {Frame[]} */
const targetsOf = ({ request: { targets, frame } }) =>
  /** @type {Pose[]} */ (Array.isArray(targets) ? targets : [])
    .slice(0, MOST_POSTURES)
    .map((pose, i) => {
      const { position, axes } = composed(frameOf(frame), frameOf(pose));
      return { position, axes: anglesOf(pose) && i < MOST_TRIADS ? axes : [] };
    });

/** @param {Outcomes<{results: Answer[]}>} outcomes */
export const armPicture = async (outcomes) => [
  ...outcomes.map(answerFigures),
  ...(await postureCards(outcomes, solutionsOf, outcomes.flatMap(targetsOf))),
];

/** @type {Picture<{results: {free: boolean, collides?: string[]}[]}>} */
export const checkPicture = (outcomes) =>
  postureCards(
    outcomes,
    ({ request, result }) =>
      /** @type {number[][]} */ (request.joints).map((joints, i) => ({
        name: `${i + 1}`,
        status: result.results[i].free ? "free" : "collision",
        joints,
        collides: result.results[i].collides,
      })),
    [],
  );

/** @type {Picture<{joint_mse: number[], linear_joint_mse: number[], convergence: number[]}>} */
export const kinematicsTrainingPicture = (outcomes) => [
  box(
    "columns",
    barCard(
      "Error of each joint",
      "Mean squared error",
      outcomes[0].result.joint_mse.map((_, i) => `Joint ${i + 1}`),
      outcomes.flatMap(({ label, result }, i) => [
        { label: `${label} Network`, color: seriesColor(i), values: result.joint_mse },
        {
          label: `${label} Linear fit`,
          color: i ? "muted" : "edge",
          values: result.linear_joint_mse,
        },
      ]),
    ),
    plotCard("Convergence", {
      x: "Generation",
      y: "Training error",
      logarithmic: true,
      series: outcomes.map(({ label, result }, i) => ({
        label,
        color: seriesColor(i),
        points: curveOf(result.convergence),
      })),
    }),
  ),
];
