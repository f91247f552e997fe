/** The picture of exercise/train. */
import { barCard, curveOf, plotCard } from "../parts/charts.js";
import { box, card, element, figures, paragraph } from "../parts/dom.js";
import { number, percent } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";

/** @import { Outcome, Picture } from "../parts/results.js" */

/** @typedef {{accuracy: number | null, refused: number | null, windows: number, held_out: string,
 *   subjects?: {subject: string | null, accuracy: number | null}[], confusion: number[][]}} Validation */
/** @typedef {{labels: string[], channels: string[], validation: Validation | null, convergence: number[], search_convergence?: number[]}} Training */

/** @param {string[]} labels @param {number[][]} counts */
function confusionTable(labels, counts) {
  const rows = counts.map((row, i) => {
    const total = row.reduce((sum, count) => sum + count, 0) || 1;
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, labels[i]),
      ...row.map((count) => {
        const cell = element(
          "td",
          { className: count / total > 0.7 ? "strong" : "", title: percent(count / total) },
          String(count),
        );
        cell.style.setProperty("--share", String(count / total));
        return cell;
      }),
    );
  });
  return box(
    "scroll",
    element(
      "table",
      { className: "confusion" },
      element(
        "thead",
        {},
        element(
          "tr",
          {},
          element("th"),
          ...labels.map((label) => element("th", { scope: "col" }, label)),
        ),
      ),
      element("tbody", {}, ...rows),
    ),
  );
}

/** @param {Outcome<Training>[]} outcomes @param {string} title @param {string} x @param {"convergence" | "search_convergence"} curve */
const convergenceCard = (outcomes, title, x, curve) =>
  outcomes.some(({ result }) => result[curve]) &&
  plotCard(title, {
    x,
    y: "Training loss",
    series: outcomes.map(({ label, result }, i) => ({
      label,
      color: seriesColor(i),
      points: curveOf(result[curve] ?? []),
    })),
  });

/** @param {Outcome<Training>[]} outcomes */
function subjectCard(outcomes) {
  const scores = outcomes.map(
    ({ result }) =>
      new Map(
        result.validation?.subjects?.map(({ subject, accuracy }) => [
          subject ?? "",
          100 * (accuracy ?? NaN),
        ]),
      ),
  );
  const subjects = [...new Set(scores.flatMap((bySubject) => [...bySubject.keys()]))];
  return (
    subjects.length > 1 &&
    barCard(
      "Accuracy by subject",
      "%",
      subjects,
      outcomes.map(({ label }, i) => ({
        label,
        color: seriesColor(i),
        values: subjects.map((subject) => scores[i]?.get(subject) ?? null),
      })),
    )
  );
}

/** @type {Picture<Training>} */
export const exerciseTrainingPicture = (outcomes) => [
  ...outcomes.map(
    ({ label, result: { validation, channels } }) =>
      validation &&
      figures([
        [label ? `${label}: accuracy` : "Accuracy", percent(validation.accuracy)],
        ["Held out", validation.held_out.replace("_", " ")],
        ["Windows scored", number(validation.windows)],
        ["Out of range", percent(validation.refused)],
        ["Channels", number(channels.length)],
      ]),
  ),
  box(
    "columns",
    ...outcomes.map(
      ({ label, result: { validation, labels } }) =>
        validation &&
        card(
          `${label} Confusion matrix`,
          paragraph("hint", "Rows are true labels, columns the given ones"),
          confusionTable(labels, validation.confusion),
        ),
    ),
    convergenceCard(outcomes, "Convergence", "Epoch", "convergence"),
    convergenceCard(outcomes, "Search for the first weights", "Iteration", "search_convergence"),
  ),
  subjectCard(outcomes),
];
