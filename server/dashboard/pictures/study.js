/** The picture of nmpc/study: who won, whether that is significant, and each experiment. */
import { barCard } from "../parts/charts.js";
import { card, paragraph, table } from "../parts/dom.js";
import { distance, number, percent } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";

/** @import { Outcome, Picture } from "../parts/results.js" */

/** @typedef {{experiment: string, controller: string, mean_error: number, sd: number, p_value: number | null,
 *   mean_iterations: number, fallback_rate: number}} Row */
/** @typedef {{controller: string, mean_error: number, p_value?: number | null}} Place */
/** @typedef {{rows: Row[], mean_errors: Record<string, number>, ranking?: Place[]}} Study */

/** The level that the paper uses. */
const SIGNIFICANT = 0.01;

/** @param {Place} place */
const isBeaten = ({ p_value: p }) => typeof p === "number" && p < SIGNIFICANT;

/** @param {Place} place */
const withP = ({ controller, p_value: p }) =>
  typeof p === "number" ? `${controller} (p = ${number(p, 2)})` : controller;

/** @param {Place[]} ranking */
function verdictOf([winner, ...others]) {
  if (!winner) return "";
  const error = `a mean error of ${distance(winner.mean_error)}`;
  if (!others.length) return `${winner.controller} ran alone, with ${error}.`;
  if (others.every(({ p_value: p }) => p === null))
    return `${winner.controller} won, with ${error}. There is no test of significance, which needs noise and several seeds.`;
  const level = others.filter((place) => !isBeaten(place));
  const lead = level.length
    ? `Its lead is not significant over ${level.map(withP).join(", ")}${level.length < others.length ? ", but is over the rest" : ""}`
    : `Its lead is significant over every other controller, the nearest being ${others.slice(0, 1).map(withP)}`;
  return `${winner.controller} won, with ${error}. ${lead}.`;
}

/** @param {Outcome<Study>} outcome */
function rankingCard({ label, result: { ranking, rows, mean_errors: means } }) {
  const places =
    ranking ??
    Object.entries(means)
      .map(([controller, error]) => ({ controller, mean_error: error }))
      .sort((a, b) => a.mean_error - b.mean_error);
  /** @param {Row} row */
  const isBest = (row) =>
    !rows.some((other) => other.experiment === row.experiment && other.mean_error < row.mean_error);
  return card(
    `${label} Ranking`,
    paragraph("hint", `Wilcoxon tests, paired by seed; significant below p = ${SIGNIFICANT}`),
    paragraph(
      "verdict",
      ranking
        ? verdictOf(ranking)
        : "This run has no tests against its winner. Replay it to get them.",
    ),
    table(
      ["Place", "Controller", "Mean error (mm)", "Experiments won", "p against the winner"],
      places.map((/** @type {Place} */ place, i) => [
        `${i + 1}`,
        place.controller,
        number(1000 * place.mean_error),
        `${rows.filter((row) => row.controller === place.controller && isBest(row)).length}`,
        number(place.p_value, 2),
      ]),
    ),
  );
}

/** @type {Picture<Study>} */
export function studyPicture(outcomes) {
  const rows = outcomes.flatMap(({ label, result }) =>
    result.rows.map((row) => ({ ...row, controller: `${label} ${row.controller}`.trim() })),
  );
  const experiments = [...new Set(rows.map((row) => row.experiment))];
  const bars = [...new Set(rows.map((row) => row.controller))].map((controller, i) => ({
    label: controller,
    color: seriesColor(i),
    values: experiments.map((experiment) => {
      const row = rows.find(
        (other) => other.controller === controller && other.experiment === experiment,
      );
      return row ? 1000 * row.mean_error : null;
    }),
  }));
  const cells = experiments.flatMap((experiment) =>
    rows
      .filter((row) => row.experiment === experiment)
      .sort((a, b) => a.mean_error - b.mean_error)
      .map((row, place) => [
        place ? "" : experiment,
        row.controller,
        number(1000 * row.mean_error),
        number(1000 * row.sd, 2),
        number(row.p_value, 2),
        number(row.mean_iterations),
        percent(row.fallback_rate),
      ]),
  );
  const headings = [
    "Experiment",
    "Controller",
    "Mean error (mm)",
    "SD (mm)",
    "p against rk4",
    "Iterations",
    "Fallback",
  ];
  return [
    ...outcomes.map(rankingCard),
    barCard("Mean tracking error", "mm", experiments, bars),
    card("By experiment", paragraph("hint", "Best first"), table(headings, cells, Infinity)),
  ];
}
