/** Trajectory tracking: simulate, draw a path, drive in a map, compare controllers, train. */
import { example } from "../parts/api.js";
import { listResources } from "../parts/catalogue.js";
import {
  across,
  checklistField,
  choiceField,
  folded,
  numberField,
  vectorField,
} from "../parts/fields.js";
import { tabbedPage } from "../parts/page.js";
import { resourceField } from "../parts/resources.js";
import { emptyState } from "../parts/results.js";
import { nameField } from "../parts/training.js";
import { workbench } from "../parts/workbench.js";
import { studyPicture } from "../pictures/study.js";
import {
  simulatedFloor,
  simulationDetails,
  simulationPicture,
  trackingTrainingPicture,
} from "../pictures/tracking.js";
import { limitFields, modelWithConfig, withRobot } from "./drive_fields.js";
import { mapBench } from "./map_bench.js";
import { pathEditor, pathStore } from "./path_editor.js";

const startField = () =>
  vectorField("state", "Start", ["x", "y", "θ"], {
    unit: "m, rad",
    hint: "On the path, if left empty.",
  });

const simulate = workbench(async () => {
  const trajectory = await resourceField("trajectory", "Trajectory", "trajectories", {
    prompt: "Drop a file of points, or choose one",
    files: "sent",
  });
  return {
    ...(await withRobot([trajectory, startField()])),
    example: await example("nmpc-simulate"),
    subject: () => trajectory.identity(),
    picture: simulationPicture,
  };
});

const draw = workbench(async () => {
  const { points, stage, show } = pathEditor();
  const timing = across(
    numberField("trajectory.speed", "Speed", { unit: "m/s" }),
    numberField("trajectory.tolerance", "Tolerance", { unit: "m" }),
  );
  return {
    ...(await withRobot([points, timing, pathStore([points, ...timing.entries()]), startField()])),
    example: await example("nmpc-simulate.path"),
    // The example's values stay for as long as the path keeps its first two points.
    subject: () => JSON.stringify(points.kept()?.slice(0, 2)),
    stage,
    async picture(outcomes) {
      show(await simulatedFloor(outcomes));
      return simulationDetails(outcomes);
    },
  };
});

const study = workbench(async () => {
  const limits = limitFields();
  const { model, lendLimits, complete } = await modelWithConfig(limits);
  return {
    operation: "nmpc/study",
    action: "Run the study",
    runs: "once",
    example: await example("nmpc-study"),
    fields: [
      checklistField("experiments", "Experiments", { needed: true }),
      checklistField("controllers", "Controllers", { needed: true }),
      across(numberField("seeds", "Seeds"), choiceField("solver", "Solver")),
      folded("Model and limits", model, ...limits),
    ],
    dependents: [lendLimits],
    adjust: complete,
    picture: studyPicture,
  };
});

const train = workbench(async () => {
  const trajectories = checklistField("trajectories", "Trajectories", { needed: true });
  trajectories.refresh = async () =>
    trajectories.offer((await listResources("trajectories")).map(({ name }) => name));
  await trajectories.refresh();
  return {
    operation: "nmpc/train",
    action: "Train",
    runs: "asked",
    example: await example("nmpc-train"),
    fields: [
      nameField(),
      trajectories,
      across(numberField("runs", "Runs"), numberField("epochs", "Epochs")),
      ...limitFields(),
    ],
    opening: [
      emptyState(
        "Train the three neural controllers for your robot's limits. Their losses will appear here.",
      ),
    ],
    picture: trackingTrainingPicture,
  };
});

export const trackingPage = tabbedPage(
  "tracking",
  "Trajectory tracking",
  "Predictive control of a differential-drive robot, against a simulated one.",
  [
    ["simulate", "Simulate", simulate],
    ["draw", "Draw a path", draw],
    ["map", "In a map", mapBench],
    ["study", "Study", study],
    ["train", "Train", train],
  ],
);
