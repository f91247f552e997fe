/** Pictures of the weld operations. A model's inputs and outputs have the names of its user's columns. */
import { plotCard, pointsOf } from "../parts/charts.js";
import { badge, box, card, element, figures, paragraph, table } from "../parts/dom.js";
import { columnTitle, number, quantity, span } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";
import { estimateOf, sectionCard } from "./bead.js";

/** @import { Outcome, Picture } from "../parts/results.js" */

/** @typedef {{name: string, min: number, max: number, categories?: string[]}} Range */
/** @typedef {{inputs: Range[], outputs: Range[]}} BeadModel */
/** @typedef {Record<string, unknown> & {intervals: Record<string, [number, number]>, extrapolated: boolean}} Prediction */
/** @typedef {Prediction & {inputs: Record<string, number | string>, predicted: Record<string, number>}} Candidate */
/** @typedef {Record<string, {measured: number[], predicted: number[]}>} HeldOut */
/** @typedef {{rmse: number, baselines: Record<string, {rmse: number}>}} Score */

/** @param {Prediction} prediction */
export const predictionFigures = (prediction) =>
  figures([
    ...Object.keys(prediction.intervals).flatMap((name) => {
      const { value, low, high } = estimateOf(prediction, name);
      const { label, unit } = quantity(name);
      return /** @type {[string, string][]} */ ([
        [label, `${number(value)} ${unit}`],
        ["90% interval", `${number(low)} – ${number(high)}`],
      ]);
    }),
    ["Measured region", prediction.extrapolated ? "outside" : "inside"],
  ]);

/** @param {Prediction} prediction */
const estimateCells = (prediction) => [
  ...Object.keys(prediction.intervals).map((name) => {
    const { value, low, high } = estimateOf(prediction, name);
    return box(
      "",
      number(value),
      element("span", { className: "unit" }, ` ${number(low)}–${number(high)}`),
    );
  }),
  prediction.extrapolated && badge("extrapolated"),
];

/** @param {Prediction | undefined} prediction */
const estimateHeadings = (prediction) => [
  ...Object.keys(prediction?.intervals ?? {}).map(columnTitle),
  "",
];

/** @type {Picture<{predictions: Prediction[]}>} */
export const predictionPicture = (outcomes) => [
  sectionCard(
    "Cross-section of the first bead",
    outcomes.flatMap(({ label, result }) =>
      result.predictions.slice(0, 1).map((prediction) => ({ label, prediction })),
    ),
  ),
  ...outcomes.map(({ label, result: { predictions } }) =>
    card(
      `${label} Predictions`,
      null,
      table(estimateHeadings(predictions[0]), predictions.map(estimateCells)),
    ),
  ),
];

/** @param {Candidate} candidate @returns {Prediction} */
const predictionOf = ({ predicted, intervals, extrapolated }) => ({
  ...predicted,
  intervals,
  extrapolated,
});

/** @type {Picture<{reachable: boolean, candidates: Candidate[]}>} */
export const recommendationPicture = (outcomes) => [
  ...outcomes.flatMap(({ label, result: { reachable, candidates } }) => [
    !reachable &&
      paragraph("notice", "No setting in the measured region gives this bead. These come nearest."),
    card(
      `${label} ${reachable ? "Recommended" : "Nearest"} settings`,
      paragraph("hint", "Best first, with 90% intervals"),
      table(
        [
          ...Object.keys(candidates[0]?.inputs ?? {}).map(columnTitle),
          ...estimateHeadings(candidates[0]),
        ],
        candidates.map((candidate) => [
          ...Object.values(candidate.inputs).map((value) =>
            typeof value === "string" ? value : number(value, 4),
          ),
          ...estimateCells(predictionOf(candidate)),
        ]),
      ),
    ),
  ]),
  sectionCard(
    "Cross-section of the best",
    outcomes.flatMap(({ label, result }) =>
      result.candidates.slice(0, 1).map((best) => ({ label, prediction: predictionOf(best) })),
    ),
  ),
];

/** @param {{label: string, result: {held_out?: HeldOut}}[]} outcomes */
export const heldOutCards = (outcomes) =>
  box(
    "columns",
    ...Object.entries(outcomes[0]?.result.held_out ?? {}).map(([name, { measured }]) =>
      plotCard(`${columnTitle(name)}: predicted against measured`, {
        x: "Measured",
        y: "Predicted while held out",
        size: "tall",
        equal: true,
        series: [
          ...outcomes.map(({ label, result }, i) => {
            const beads = result.held_out?.[name];
            return {
              label,
              color: seriesColor(i),
              style: /** @type {const} */ ("dots"),
              points: beads ? pointsOf(beads.measured, beads.predicted) : [],
            };
          }),
          { color: "muted", style: "dashed", points: pointsOf(span(measured), span(measured)) },
        ],
      }),
    ),
  );

/** @typedef {{held_out: HeldOut} & Partial<Record<"validation" | "test", {outputs: Record<string, Score>}>>} Training */

/** @param {Outcome<Training>} outcome @param {"validation" | "test"} part */
const scoreRows = ({ label, result }, part) =>
  Object.entries(result[part]?.outputs ?? {}).map(([name, { rmse, baselines }]) => [
    `${label} ${columnTitle(name)}`,
    part,
    ...[rmse, baselines.power_law?.rmse, baselines.linear?.rmse, baselines.mean?.rmse].map(
      (error) => number(error),
    ),
  ]);

/** @type {Picture<Training>} */
export const weldTrainingPicture = (outcomes) => [
  heldOutCards(outcomes),
  card(
    "Root mean squared error on unseen beads",
    null,
    table(
      ["Output", "Beads", "This model", "Power law", "Linear", "Mean"],
      outcomes.flatMap((outcome) => [
        ...scoreRows(outcome, "validation"),
        ...scoreRows(outcome, "test"),
      ]),
    ),
  ),
];
