/** Inverse kinematics: solve for a target, train a network. */
import { compute, example, getJson, resourcePath } from "../parts/api.js";
import { button, messageOf } from "../parts/dom.js";
import {
  across,
  choiceField,
  folded,
  listField,
  numberField,
  parseNumber,
  showError,
  textField,
  vectorField,
} from "../parts/fields.js";
import { rounded } from "../parts/format.js";
import { tabbedPage } from "../parts/page.js";
import { announceChange, modelField, resourceField } from "../parts/resources.js";
import { emptyState, workbench } from "../parts/workbench.js";
import { armPicture, kinematicsTrainingPicture } from "../pictures/kinematics.js";
import { anglesOf } from "../pictures/rotation.js";

/** @import { Visit } from "../parts/page.js" */

const FREE_POSE_JOINTS = 6;

const robotField = () =>
  resourceField("robot", "Robot", "robots", {
    upload: "Drop a URDF here, or choose one",
    uploadFields: () => [
      across(
        textField("base", "Base link", { placeholder: "the root" }),
        textField("tip", "Tip link", { placeholder: "the only one" }),
      ),
    ],
  });

/** The pose of random joints, away from their limits and from the middle, where arms lie stretched.
 * An arm of few joints reaches only some poses, so rounding must not move it off them.
 * @param {string} robot */
async function reachablePose(robot) {
  /** @type {{joints: {lower: number | null, upper: number | null}[]}} */
  const { joints } = await getJson(resourcePath("robots", robot));
  const values = joints.map(({ lower, upper }) => {
    const [low, high] = [lower ?? -Math.PI, upper ?? Math.PI];
    const side = Math.random() < 0.5 ? -1 : 1;
    return low + (0.5 + side * (0.1 + 0.2 * Math.random())) * (high - low);
  });
  const [pose] = (await compute("ik/forward", { robot, joints: [values] })).poses;
  /** @param {number} value */
  const round = (value) => rounded(value, joints.length < FREE_POSE_JOINTS ? 8 : 4);
  return { position: pose.position.map(round), rpy: anglesOf(pose)?.map(round) };
}

/** @param {Visit} visit */
async function solve({ signal }) {
  const robot = await robotField();
  const position = vectorField("targets[0].position", "Target position", ["x", "y", "z"], {
    unit: "m",
  });
  const orientation = vectorField(
    "targets[0].rpy",
    "Target orientation",
    ["roll", "pitch", "yaw"],
    { unit: "rad", hint: "Any, if left empty." },
  );
  async function pickTarget() {
    try {
      const pose = await reachablePose(robot.select.value);
      position.set(pose.position);
      orientation.set(pose.rpy);
      announceChange(position.element);
    } catch (error) {
      showError(robot.element, messageOf(error));
    }
  }
  // The last robot's target is no use to the next, so the solve waits for a new one.
  robot.select.oninput = (event) => event.stopPropagation();
  robot.select.onchange = pickTarget;
  orientation.element.append(button("Pick a reachable target", pickTarget));

  const {
    robot: name,
    targets: [first],
  } = await example("ik-solve.all_solutions");
  return workbench({
    operation: "ik/solve",
    action: "Solve",
    runs: "live",
    signal,
    request: {
      robot: name,
      targets: [
        { position: first.position, rpy: anglesOf(first)?.map((angle) => rounded(angle, 4)) },
      ],
    },
    fields: [
      robot,
      position,
      orientation,
      choiceField("method", "Method", ["auto", "ais", "mlp_bbo", "hybrid"]),
      folded(
        "Tolerance, start and model",
        numberField("tolerance", "Tolerance", { unit: "m, rad", placeholder: "0.000001" }),
        listField("initial_joints", "Initial joints", parseNumber, { unit: "rad or m" }),
        await modelField("ik"),
      ),
    ],
    adjust({ fields }) {
      if (fields.method === "auto" && !fields.path) fields.all_solutions ??= true;
    },
    picture: armPicture,
  });
}

/** @param {Visit} visit */
const train = async ({ signal }) =>
  workbench({
    operation: "ik/train",
    action: "Train",
    runs: "asked",
    signal,
    request: await example("ik-train"),
    fields: [
      textField("name", "Name of the model"),
      await robotField(),
      listField("center", "Centre of the region", parseNumber, {
        unit: "rad or m",
        hint: "A value for each joint.",
      }),
      numberField("half_width", "Half width", { unit: "rad or m" }),
      across(
        numberField("hidden_units", "Hidden units", { placeholder: "18" }),
        numberField("generations", "Generations", { placeholder: "500" }),
      ),
    ],
    opening: [
      emptyState(
        "Train a network for the methods mlp_bbo and hybrid, in a small region of the joints. Its errors will appear here.",
      ),
    ],
    picture: kinematicsTrainingPicture,
  });

export const kinematicsPage = tabbedPage(
  "kinematics",
  "Inverse kinematics",
  "The joint values that put an arm's tool at a target.",
  [
    ["solve", "Solve", solve],
    ["train", "Train", train],
  ],
);
