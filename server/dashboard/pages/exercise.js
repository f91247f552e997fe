/** Exercise form: classify a recording, train. */
import { example } from "../parts/api.js";
import {
  across,
  checklistField,
  choiceField,
  folded,
  jsonField,
  numberField,
} from "../parts/fields.js";
import { tabbedPage } from "../parts/page.js";
import { modelField, resourceField, tableField } from "../parts/resources.js";
import { emptyState } from "../parts/results.js";
import {
  columnField,
  dateOrderField,
  offerColumns,
  timeUnitField,
  trainingOn,
} from "../parts/training.js";
import { workbench } from "../parts/workbench.js";
import { classificationPicture } from "../pictures/classification.js";
import { exerciseTrainingPicture } from "../pictures/exercise.js";

const clockFields = () => [
  across(timeUnitField(), numberField("rate", "Rate", { unit: "Hz", placeholder: "by the clock" })),
  dateOrderField(),
];

const classify = workbench(async () => {
  const request = await example("exercise-classify.dataset");
  const table = await tableField("Recording", request.dataset);
  const columns = ["time", "subject", "set", "label"].map(columnField);
  return {
    operation: "exercise/classify",
    action: "Classify",
    runs: "live",
    example: request,
    subject: () => table.identity(),
    fields: [
      table,
      await modelField("exercise"),
      await resourceField("calibration", "Calibration", "datasets", {
        blank: "none",
        prompt: "Drop the wearer's correct repetitions here, to store and use them",
        files: "stored",
      }),
      folded(
        "Columns",
        ...columns,
        ...clockFields(),
        jsonField("columns", "Renamed columns", { unit: "JSON", rows: 2 }),
      ),
    ],
    dependents: [offerColumns(table, { any: columns })],
    picture: classificationPicture,
  };
});

const train = workbench(async () => {
  const request = await example("exercise-train");
  const table = await tableField("Labelled recordings", request.dataset);
  const columns = ["time", "subject", "label", "set"].map(columnField);
  const channels = checklistField("channels", "Channels", {
    hint: "Every sensor's, if none is ticked.",
  });
  const idle = checklistField("idle.channels", "Idle channels", {
    hint: "Never idle, if none is ticked.",
  });
  const fields = [
    across(choiceField("method", "Method"), choiceField("wearer", "Wearer")),
    across(
      numberField("window", "Window", { unit: "s", placeholder: "chosen" }),
      numberField("hop", "Hop", { unit: "s", placeholder: "chosen" }),
    ),
    folded("Columns", ...columns, ...clockFields(), channels),
    folded("Rest between sets", idle, numberField("idle.below", "Idle level")),
  ];
  const offer = offerColumns(table, { any: columns, numeric: [channels, idle] });
  return {
    ...trainingOn("exercise/train", request, table, fields, [offer]),
    opening: [
      emptyState(
        "Train on labelled recordings. The confusion matrix on held-out subjects and the convergence curve will appear here.",
      ),
    ],
    picture: exerciseTrainingPicture,
  };
});

export const exercisePage = tabbedPage(
  "exercise",
  "Exercise form",
  "How each repetition was done, from worn motion sensors.",
  [
    ["classify", "Classify", classify],
    ["train", "Train", train],
  ],
);
