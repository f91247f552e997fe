/** Weld beads: predict, recommend, plan, train. The forms follow the chosen model's own columns. */
import { example } from "../parts/api.js";
import { describe } from "../parts/catalogue.js";
import { paragraph } from "../parts/dom.js";
import {
  across,
  checklistField,
  choiceField,
  folded,
  group,
  jsonField,
  numberField,
} from "../parts/fields.js";
import { tabbedPage } from "../parts/page.js";
import { resourceField, tableField } from "../parts/resources.js";
import { usualModel } from "../parts/schema.js";
import { builtInHint, offerColumns, trainingOn } from "../parts/training.js";
import { workbench } from "../parts/workbench.js";
import { sectionCard } from "../pictures/bead.js";
import { planPicture } from "../pictures/motion.js";
import {
  heldOutCards,
  predictionFigures,
  recommendationPicture,
  weldTrainingPicture,
} from "../pictures/weld.js";
import { weldMaps } from "../pictures/weld_map.js";
import { cellIdentity, robotField, surroundingFields } from "./arm_fields.js";
import {
  constraintField,
  fixedField,
  modelFields,
  settingField,
  speedFields,
  stepField,
  wantedField,
} from "./weld_fields.js";

const predict = workbench(async () => {
  const { model, columns, rebuild, bead } = await modelFields(({ inputs }) =>
    inputs.map((input) => settingField(["inputs", "0", input.name], input)),
  );
  const maps = weldMaps((setting) => {
    const changed = columns.entries().filter(({ keys }) => Object.hasOwn(setting, keys[2] ?? ""));
    for (const entry of changed) entry.set(setting[entry.keys[2] ?? ""]);
    changed[0]?.announce();
  });
  return {
    operation: "weld/predict",
    action: "Predict",
    runs: "live",
    example: await example("weld-predict"),
    subject: () => model.name,
    fields: [model, columns],
    dependents: [rebuild],
    async picture([{ request, result }]) {
      const [prediction] = result.predictions;
      return [
        predictionFigures(prediction),
        sectionCard("Cross-section", [{ label: "", prediction }], bead().outputs),
        await maps(request.model, bead(), request.inputs[0]),
      ];
    },
  };
});

const recommend = workbench(async () => {
  const { model, columns, rebuild } = await modelFields(({ inputs, outputs }) => [
    ...outputs.map((output) => wantedField("target", output)),
    group(paragraph("hint", "What is left empty is free."), []),
    ...inputs.map(constraintField),
    folded("The machine's steps", ...inputs.filter(({ categories }) => !categories).map(stepField)),
  ]);
  return {
    operation: "weld/recommend",
    action: "Recommend",
    runs: "live",
    example: await example("weld-recommend"),
    subject: () => model.name,
    fields: [model, columns],
    dependents: [rebuild],
    picture: recommendationPicture,
  };
});

const plan = workbench(async () => {
  const [robot, surroundings] = [await robotField(), await surroundingFields()];
  const { model, columns, rebuild } = await modelFields(({ inputs, outputs }) => [
    ...outputs.map((output) => wantedField("bead", output)),
    folded("Fixed settings", ...inputs.map(fixedField)),
    ...speedFields(inputs),
  ]);
  return {
    operation: "weld/plan",
    action: "Plan",
    runs: "live",
    example: await example("weld-plan"),
    // The seams and the torch belong to the cell, and stay with another bead model.
    subject: cellIdentity(robot, surroundings.scene),
    fields: [
      model,
      columns,
      robot,
      jsonField("seams", "Seams", { unit: "JSON, m", rows: 6 }),
      across(
        numberField("layers", "Layers"),
        numberField("layer_height", "Layer height", { unit: "m", placeholder: "the bead's" }),
      ),
      across(
        numberField("standoff", "Stand-off", { unit: "m", placeholder: "the setting" }),
        numberField("dt", "Step", { unit: "s" }),
      ),
      ...Object.values(surroundings),
    ],
    dependents: [rebuild],
    picture: planPicture,
  };
});

const train = workbench(async () => {
  const [request, { model }] = await Promise.all([
    example("weld-train"),
    describe("models", usualModel("weld/predict")),
  ]);
  const table = await tableField("Measured beads");
  const inputs = checklistField("inputs", "Columns of settings", { needed: true });
  const outputs = checklistField("outputs", "Columns of measurements", { needed: true });
  const fields = [
    inputs,
    outputs,
    across(choiceField("method", "Method"), choiceField("preset", "Preset")),
    await resourceField("test_dataset", "Test beads", "datasets", { blank: "none" }),
  ];
  const offer = offerColumns(table, { any: [inputs], numeric: [outputs] });
  return {
    ...trainingOn("weld/train", request, table, fields, [offer]),
    opening: [builtInHint(), heldOutCards([{ label: "", result: model }])],
    picture: weldTrainingPicture,
  };
});

export const weldPage = tabbedPage(
  "weld",
  "Weld beads",
  "The bead that a setting gives, and the setting that gives a bead.",
  [
    ["predict", "Predict", predict],
    ["recommend", "Recommend", recommend],
    ["plan", "Plan a weld", plan],
    ["train", "Train", train],
  ],
);
