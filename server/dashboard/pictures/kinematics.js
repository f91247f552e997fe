/** Pictures of the ik operations. */
import { compute, getJson, resourcePath } from "../parts/api.js";
import { barCard, curveOf, legend, plotCard } from "../parts/charts.js";
import { badge, box, button, card, figures, paragraph, table } from "../parts/dom.js";
import { number, rounded } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";
import { armFigure } from "./arm.js";
import { anglesOf, axesOf } from "./rotation.js";

/** @import { Outcome, Outcomes, Picture } from "../parts/workbench.js" */
/** @import { Stick, Vector } from "./arm.js" */

/** @typedef {{status: string, joints?: number[], closest_joints?: number[], solutions?: number[][],
 *   complete?: boolean, position_error: number, rotation_error: number}} Answer */
/** @typedef {Stick & {name: string, status: string, angles: number[], run: number}} Posture */

const MOST_POSTURES = 64;

/** A second call, because only the server knows where the joints of a robot lie.
 * @param {Outcome<{results: Answer[]}>} outcome @param {number} run @returns {Promise<Posture[]>} */
async function posturesOf({ label, request, result: { results } }, run) {
  const listed = results
    .slice(0, MOST_POSTURES)
    .flatMap((answer, target) =>
      (answer.solutions?.length
        ? answer.solutions
        : [answer.joints ?? answer.closest_joints ?? []]
      ).map((angles, i) => ({
        name: `${label} ${results.length > 1 ? `${target + 1}.` : ""}${i + 1}`.trim(),
        status: answer.status,
        angles,
      })),
    )
    .slice(0, MOST_POSTURES);
  /** @type {{poses: {origins: Vector[], position: Vector}[]}} */
  const { poses } = await compute("ik/forward", {
    robot: request.robot,
    tool: request.tool,
    joints: listed.map(({ angles }) => angles),
    origins: true,
  });
  return listed.map((entry, i) => {
    const { origins, position } = /** @type {typeof poses[0]} */ (poses[i]);
    return {
      ...entry,
      run,
      joints: [[0, 0, 0], ...origins, position],
      color: entry.status === "solved" ? seriesColor(2 * run) : "bad",
      ghost: i > 0,
    };
  });
}

/** @param {Posture[]} postures @param {string[]} jointNames @param {() => void} draw */
function solutionTable(postures, jointNames, draw) {
  const buttons = postures.map((posture) =>
    button(posture.name, () => {
      for (const other of postures) if (other.run === posture.run) other.ghost = other !== posture;
      mark();
      draw();
    }),
  );
  const made = table(
    ["Show", "Status", ...jointNames],
    postures.map(({ status, angles }, i) => [
      buttons[i],
      badge(status),
      ...angles.map((angle) => rounded(angle, 3).toFixed(3)),
    ]),
  );
  const mark = () =>
    buttons.forEach((choice, i) => {
      choice.ariaPressed = String(!postures[i]?.ghost);
      choice.closest("tr")?.classList.toggle("chosen", !postures[i]?.ghost);
    });
  mark();
  return made;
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

/** @param {Outcomes<{results: Answer[]}>} outcomes */
export async function armPicture(outcomes) {
  /** @type {[{joints: {name: string}[]}, ...Posture[][]]} */
  const [robot, ...byRun] = await Promise.all([
    getJson(resourcePath("robots", outcomes[0].request.robot)),
    ...outcomes.map(posturesOf),
  ]);
  const postures = byRun.flat();
  const targets = outcomes
    .flatMap(({ request }) => request.targets.slice(0, MOST_POSTURES))
    .map((pose, i) => {
      const angles = anglesOf(pose);
      return { position: pose.position, axes: angles && i < 4 ? axesOf(angles) : [] };
    });
  const { drawing, draw, caption } = armFigure(postures, targets);
  const key = postures
    .filter(({ ghost }) => !ghost)
    .map(({ run, status, color }) => ({
      label: `${outcomes[run]?.label} ${status === "solved" ? "Solution" : "Closest attempt"}`,
      color,
    }));
  return [
    ...outcomes.map(answerFigures),
    card(
      "Arm",
      legend([...key, { label: "Target", color: "series-1" }]),
      drawing,
      paragraph("hint", caption),
    ),
    card(
      "Joint values",
      paragraph(
        "hint",
        `rad or m${postures.length >= MOST_POSTURES ? `; the first ${MOST_POSTURES}` : ""}`,
      ),
      solutionTable(
        postures,
        robot.joints.map(({ name }) => name),
        draw,
      ),
    ),
  ];
}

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
