/** Inverse kinematics: solve for a target, plan a motion, train a network. */
import { example } from "../parts/api.js";
import { actionButton, messageOf } from "../parts/dom.js";
import {
  across,
  choiceField,
  folded,
  jsonField,
  numberField,
  numbersField,
  vectorField,
} from "../parts/fields.js";
import { valuesOf, whenChanged } from "../parts/form.js";
import { rounded } from "../parts/format.js";
import { tabbedPage } from "../parts/page.js";
import { modelField } from "../parts/resources.js";
import { emptyState } from "../parts/results.js";
import { nameField, suggestName } from "../parts/training.js";
import { workbench } from "../parts/workbench.js";
import { composed, frameOf, linkFrames } from "../pictures/frames.js";
import { armPicture, kinematicsTrainingPicture } from "../pictures/kinematics.js";
import { planPicture } from "../pictures/motion.js";
import { anglesOf, anglesOfAxes } from "../pictures/rotation.js";
import { cellIdentity, robotField, surroundingFields } from "./arm_fields.js";

/** @import { Field } from "../parts/entry.js" */
/** @import { ResourceEntry } from "../parts/resources.js" */

const FREE_POSE_JOINTS = 6;

/** The pose of joints a little away from home, where an arm is neither stretched nor in its own way.
 * An arm of few joints reaches only some poses, so rounding must not move it off them.
 * @param {ResourceEntry} robot @param {number} spread in radians or metres
 * @param {import("../pictures/frames.js").Pose} tool */
async function reachablePose(robot, spread, tool) {
  /** @type {import("../pictures/frames.js").Chain & {home: number[], joints: {lower: number | null, upper: number | null}[]}} */
  const description = await robot.description();
  const joints = description.joints.map(({ lower, upper }, i) => {
    const home = description.home[i] ?? 0;
    const [low, high] = [
      Math.max(lower ?? -Infinity, home - spread),
      Math.min(upper ?? Infinity, home + spread),
    ];
    return low + (0.1 + 0.8 * Math.random()) * (high - low);
  });
  const { position, axes } = composed(
    linkFrames(description, joints).at(-1) ?? frameOf(),
    frameOf(tool),
  );
  /** @param {number} value */
  const round = (value) => rounded(value, joints.length < FREE_POSE_JOINTS ? 8 : 4);
  return { position: position.map(round), rpy: anglesOfAxes(axes).map(round) };
}

/** @param {ResourceEntry} robot @param {Field} tool @param {() => string} cell its identity */
function targetFields(robot, tool, cell) {
  const position = vectorField("targets[0].position", "Target position", ["x", "y", "z"], {
    unit: "m",
  });
  const orientation = vectorField(
    "targets[0].rpy",
    "Target orientation",
    ["roll", "pitch", "yaw"],
    {
      unit: "rad",
      hint: "Any, if left empty.",
    },
  );
  /** @param {string} source */
  async function pick(source) {
    const pose = await reachablePose(
      robot,
      source === "user" ? 0.8 : 0.3,
      valuesOf(tool.entries()).tool,
    );
    position.set(pose.position, source);
    orientation.set(pose.rpy, source);
  }
  // Position and orientation go together: once the user edits one, the other is kept too.
  for (const [entry, other] of [
    [position, orientation],
    [orientation, position],
  ])
    entry?.element.addEventListener(
      "input",
      () => other?.source !== "user" && other?.set(other.kept()),
    );
  const pickButton = actionButton("Pick a reachable target", () =>
    pick("user").then(
      () => position.announce(),
      (error) => robot.showError(messageOf(error)),
    ),
  );
  orientation.element.append(pickButton);
  const lendTarget = whenChanged(
    cell,
    () => !robot.file && !["user", "example"].includes(position.source) && pick("robot"),
  );
  return { fields: [position, orientation], lendTarget };
}

const solve = workbench(async () => {
  const [robot, model, method] = [
    await robotField(),
    await modelField("ik"),
    choiceField("method", "Method"),
  ];
  const { scene, objects, tool } = await surroundingFields();
  const cell = cellIdentity(robot, scene);
  const target = targetFields(robot, tool, cell);
  const request = await example("ik-solve.scene");
  const [first] = request.targets;
  const rpy = anglesOf(first)?.map((angle) => rounded(angle, 6));
  // The default method has no network, and takes no model.
  const lendMethod = whenChanged(
    () => Boolean(model.kept()),
    (chosen) => (chosen ? method.lend("hybrid", "model") : method.withdraw("model")),
  );
  return {
    operation: "ik/solve",
    action: "Solve",
    runs: "live",
    example: { ...request, all_solutions: undefined, targets: [{ position: first.position, rpy }] },
    subject: cell,
    fields: [
      robot,
      ...target.fields,
      scene,
      objects,
      tool,
      folded(
        "Method, tolerance and start",
        method,
        model,
        numberField("tolerance", "Tolerance", { unit: "m, rad" }),
        numbersField("initial_joints", "Initial joints", { unit: "rad or m" }),
      ),
    ],
    dependents: [target.lendTarget, lendMethod],
    adjust({ fields }) {
      if (!fields.method && !fields.path) fields.all_solutions ??= true;
    },
    picture: armPicture,
  };
});

const move = workbench(async () => {
  const robot = await robotField();
  const start = numbersField("start", "Start", { unit: "rad or m" });
  const moves = jsonField("moves", "Moves", {
    unit: "JSON",
    hint: 'A move has "to", and may have "path" (free, line or arc), "via" and "speed".',
  });
  const surroundings = await surroundingFields();
  const cell = cellIdentity(robot, surroundings.scene);
  const lendMove = whenChanged(cell, async () => {
    if (robot.file || start.source === "example") return;
    start.lend((await robot.description()).home, "robot");
    moves.lend([{ to: await reachablePose(robot, 0.5, {}) }], "robot");
  });
  return {
    operation: "motion/plan",
    action: "Plan",
    runs: "live",
    example: await example("motion-plan"),
    subject: cell,
    fields: [robot, start, moves, ...Object.values(surroundings)],
    dependents: [lendMove],
    picture: planPicture,
  };
});

const train = workbench(async () => {
  const [name, robot] = [nameField(), await robotField()];
  return {
    operation: "ik/train",
    action: "Train",
    runs: "asked",
    example: await example("ik-train"),
    subject: () => robot.identity(),
    fields: [
      name,
      robot,
      numbersField("center", "Centre of the region", {
        unit: "rad or m",
        hint: "A value for each joint.",
      }),
      numberField("half_width", "Half width", { unit: "rad or m" }),
      across(
        numberField("hidden_units", "Hidden units"),
        numberField("generations", "Generations"),
      ),
    ],
    dependents: [suggestName(name, robot)],
    opening: [
      emptyState(
        "Train a network for the methods mlp_bbo and hybrid, in a small region of the joints. Its errors will appear here.",
      ),
    ],
    picture: kinematicsTrainingPicture,
  };
});

export const kinematicsPage = tabbedPage(
  "kinematics",
  "Inverse kinematics",
  "The joint values that put an arm's tool at a target, and the motions that take it there.",
  [
    ["solve", "Solve", solve],
    ["motion", "Plan a motion", move],
    ["train", "Train", train],
  ],
);
