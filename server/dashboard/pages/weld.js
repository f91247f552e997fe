/** Weld beads: predict, recommend, train. The forms follow the chosen model's own columns. */
import { example, getJson, resourcePath } from "../parts/api.js";
import { box, element, paragraph } from "../parts/dom.js";
import {
  across,
  choiceField,
  frame,
  group,
  listField,
  numberField,
  sliderField,
  textField,
  vectorField,
} from "../parts/fields.js";
import { number, quantity } from "../parts/format.js";
import { tabbedPage } from "../parts/page.js";
import { announceChange, resourceField, tableField } from "../parts/resources.js";
import { workbench } from "../parts/workbench.js";
import {
  heldOutCards,
  predictionFigures,
  recommendationPicture,
  sectionCard,
  weldTrainingPicture,
} from "../pictures/weld.js";
import { mapCards } from "../pictures/weld_map.js";

/** @import { Visit } from "../parts/page.js" */
/** @import { HeldOut, Range } from "../pictures/weld.js" */

/** @typedef {{inputs: Range[], outputs: Range[], held_out?: HeldOut}} Model */

const BUILT_IN = "weld_xiong2014";

/** @param {string} name @returns {Promise<{name: string, version: number, model: Model}>} */
const loadModel = (name) => getJson(resourcePath("models", name));

/** The model is in the address, since another model means another form.
 * @param {Visit} visit @param {string} tab */
async function openModel({ query }, tab) {
  const name = query.get("model") ?? BUILT_IN;
  const [stored, field, request] = await Promise.all([
    loadModel(name),
    resourceField("model", "Model", "models", { kind: "weld" }),
    name === BUILT_IN ? example(`weld-${tab}`) : {},
  ]);
  field.select.oninput = (event) => event.stopPropagation();
  field.select.onchange = () =>
    (location.hash = `#/weld/${tab}?${new URLSearchParams({ model: field.select.value })}`);
  return {
    ...stored.model,
    pinned: `${stored.name}@${stored.version}`,
    field,
    request: { ...request, model: name },
  };
}

/** @param {string} label @param {Range[]} inputs @param {number} selectedIndex */
function axisChoice(label, inputs, selectedIndex) {
  const select = element(
    "select",
    {},
    ...inputs.map(({ name }) => new Option(quantity(name).label, name)),
  );
  select.selectedIndex = selectedIndex;
  return { element: frame(label, select), input: () => inputs[select.selectedIndex] };
}

/** @param {Visit} visit */
async function predict(visit) {
  const { inputs, outputs, pinned, field, request } = await openModel(visit, "predict");
  const sliders = new Map(
    inputs.map((input) => {
      const { label, unit } = quantity(input.name);
      return [input, sliderField(["inputs", "0", input.name], label, input, { unit })];
    }),
  );
  const varied = inputs.filter(({ min, max }) => min < max);
  const [horizontal, vertical] = [
    axisChoice("Map across", varied, 0),
    axisChoice("Map up", varied, 1),
  ];

  /** @param {Record<string, number>} setting */
  async function maps(setting) {
    const [x, y] = [horizontal.input(), vertical.input()];
    if (!x || !y || x === y) return [paragraph("notice", "A map needs two different inputs.")];
    const cards = await mapCards(pinned, outputs, setting, [x, y], (point) => {
      sliders.get(x)?.set(point.x);
      sliders.get(y)?.set(point.y);
      announceChange(horizontal.element);
    });
    return [
      box("columns", ...cards),
      paragraph(
        "hint",
        "Click a map to take that setting. Hatching is outside the measured beads.",
      ),
    ];
  }

  return workbench({
    operation: "weld/predict",
    action: "Predict",
    runs: "live",
    signal: visit.signal,
    request,
    fields: [
      field,
      ...sliders.values(),
      group(box("across", horizontal.element, vertical.element), []),
    ],
    async picture([
      {
        request: sent,
        result: {
          predictions: [prediction],
        },
      },
    ]) {
      return [
        predictionFigures(prediction),
        sectionCard("Cross-section", [{ label: "", prediction }], outputs),
        ...(await maps(sent.inputs[0])),
      ];
    },
  });
}

/** One value holds an input, and two bound it. @param {Range} input */
function constraintField({ name, min, max }) {
  const { label, unit } = quantity(name);
  const field = across(
    numberField(["fixed", name], label, { unit, placeholder: `${number(min)} to ${number(max)}` }),
    vectorField(["bounds", name], "or between", ["low", "high"]),
  );
  Object.assign(field.element, { role: "group", ariaLabel: label });
  return field;
}

/** @param {Visit} visit */
async function recommend(visit) {
  const { inputs, outputs, field, request } = await openModel(visit, "recommend");
  return workbench({
    operation: "weld/recommend",
    action: "Recommend",
    runs: "live",
    signal: visit.signal,
    request,
    fields: [
      field,
      ...outputs.map((output) =>
        sliderField(
          ["target", output.name],
          `Wanted ${quantity(output.name).label.toLowerCase()}`,
          output,
          quantity(output.name),
        ),
      ),
      group(paragraph("hint", "Settings that are left empty are free."), []),
      ...inputs.map(constraintField),
    ],
    picture: recommendationPicture,
  });
}

/** @param {Visit} visit */
async function train({ signal }) {
  const [request, { model }] = await Promise.all([example("weld-train"), loadModel(BUILT_IN)]);
  /** @param {Range[]} ranges */
  const names = (ranges) => ranges.map(({ name }) => name).join(", ");
  return workbench({
    operation: "weld/train",
    action: "Train",
    runs: "asked",
    signal,
    request,
    fields: [
      textField("name", "Name of the model"),
      await tableField("Measured beads", request),
      listField("inputs", "Columns of settings", String, { placeholder: names(model.inputs) }),
      listField("outputs", "Columns of measurements", String, {
        placeholder: names(model.outputs),
      }),
      across(
        choiceField("method", "Method", ["auto", "mk_svr", "svr"]),
        choiceField("preset", "Preset", ["", "paper"]),
      ),
      await resourceField("test_dataset", "Test beads", "datasets", { blank: "none" }),
    ],
    adjust({ fields }) {
      if (fields.method === "auto") delete fields.method;
    },
    opening: [
      paragraph("hint", "Until you train, this shows the built-in model."),
      heldOutCards([{ label: "", result: model }]),
    ],
    picture: weldTrainingPicture,
  });
}

export const weldPage = tabbedPage(
  "weld",
  "Weld beads",
  "The bead that a setting gives, and the setting that gives a bead.",
  [
    ["predict", "Predict", predict],
    ["recommend", "Recommend", recommend],
    ["train", "Train", train],
  ],
);
