/** The picture of exercise/classify. */
import { legend, plotBox, plotCard, scalesOf } from "../parts/charts.js";
import { box, card, element, figures, fill, paragraph, table } from "../parts/dom.js";
import { number, percent, span } from "../parts/format.js";
import { color, seriesColor } from "../parts/theme.js";
import { recordingOf } from "./signals.js";

/** @import { Chart } from "chart.js" */
/** @import { Outcome } from "../parts/results.js" */

/** Whose it is, where a table has several recordings. @typedef {{subject?: string, set?: string}} Source */
/** @typedef {Source & {start: number, end: number, status: string, label: string | null,
 *   probabilities: Record<string, number> | null, worn?: string, channel?: string, reason?: string}} Window */
/** @typedef {Record<string, {windows: number, seconds?: number, repetitions?: number}>} Totals */
/** @typedef {{labels: Totals, statuses: Totals, repetitions?: number}} Summary */
/** @typedef {{windows: Window[], repetitions: (Source & {label: string})[], summary: Summary,
 *   score?: {accuracy: number | null, windows: number, f1: Record<string, number | null>}}} Classification */

/** Such a label comes first, and so is green. */
const CORRECT = /^(standard|correct)$/i;
const LABEL_COLORS = [2, 1, 3, 0, 5, 4, 6, 7].map(seriesColor);

/** Windows overlap, so each is painted one hop wide, about its middle.
 * @param {Window[]} windows @param {string[]} labels @returns {(chart: Chart) => void} */
const windowPainter = (windows, labels) => (chart) => {
  const { ctx, chartArea: area } = chart;
  const [first, second] = windows;
  if (!first) return;
  const overlap = second ? Math.max(0, first.end - second.start) / 2 : 0;
  const colors = LABEL_COLORS.map(color),
    refused = color("edge");
  /** @param {number} time */
  const pixel = (time) => Math.round(scalesOf(chart).x.getPixelForValue(time - first.start));
  for (const { start, end, label } of windows) {
    const [left, right] = [pixel(start + overlap), pixel(end - overlap)];
    ctx.fillStyle =
      label === null ? refused : (colors[labels.indexOf(label) % colors.length] ?? refused);
    ctx.globalAlpha = 0.16;
    ctx.fillRect(left, area.top, right - left, area.height);
    ctx.globalAlpha = 1;
    ctx.fillRect(left, area.top, right - left, 7);
  }
};

/** @param {string[]} labels */
const labelKey = (labels) =>
  labels.map((label, i) => ({ label, color: LABEL_COLORS[i % LABEL_COLORS.length] ?? "" }));

/** @param {Window[]} windows @param {string[]} labels @param {[number, number]} xRange */
const probabilityCard = (windows, labels, xRange) =>
  plotCard("Probability of each label", {
    x: "Time from the first sample (s)",
    y: "Probability",
    size: "short",
    xRange,
    yRange: [-0.04, 1.04],
    series: labelKey(labels).map((entry) => ({
      ...entry,
      points: windows.map(({ start, end, probabilities }) => ({
        x: (start + end) / 2 - (windows[0]?.start ?? 0),
        y: probabilities?.[entry.label] ?? NaN,
      })),
    })),
  });

/** @param {string} label @param {string[]} choices @param {() => void} onchange */
const chooser = (label, choices, onchange) =>
  element(
    "select",
    { ariaLabel: label, onchange, hidden: choices.length < 2 },
    ...choices.map((choice) => new Option(choice, choice)),
  );

/** @param {Source} source */
const nameOf = ({ subject, set }) => [subject, set].filter(Boolean).join(", ");

/** One recording's share of the summary, which covers them all.
 * @param {Classification} result @param {string} name @returns {Summary} */
function summaryOf({ windows, repetitions, summary }, name) {
  if (!name) return summary;
  const own = windows.filter((window) => nameOf(window) === name);
  const counted = repetitions.filter((repetition) => nameOf(repetition) === name);
  const length = span(own.map(({ start, end }) => end - start))[0];
  /** @param {Totals} totals @param {"label" | "status"} by @returns {Totals} */
  const share = (totals, by) =>
    Object.fromEntries(
      Object.entries(totals).map(([key, total]) => {
        const hop = (total.seconds ?? NaN) / total.windows || 0;
        // A long gap is one entry that stands for many windows.
        const count = own
          .filter((window) => window[by] === key)
          .reduce(
            (sum, { start, end }) => sum + 1 + (hop && Math.round((end - start - length) / hop)),
            0,
          );
        const done =
          by === "label" ? counted.filter(({ label }) => label === key).length : undefined;
        return [key, { windows: count, seconds: count * hop, repetitions: done }];
      }),
    );
  return {
    labels: share(summary.labels, "label"),
    statuses: share(summary.statuses, "status"),
    repetitions: counted.length,
  };
}

/** @param {Summary} summary */
function totalsTable({ labels, statuses }) {
  const refused = Object.entries(statuses).filter(
    ([status, total]) => status !== "ok" && total.windows,
  );
  return table(
    ["Label", "Repetitions", "Seconds", "Windows"],
    [...Object.entries(labels), ...refused].map(([name, total]) => [
      name,
      number(total.repetitions),
      number(total.seconds, 6),
      number(total.windows),
    ]),
  );
}

/** @param {Summary} summary */
function summaryFigures({ statuses, repetitions }) {
  const count = Object.values(statuses).reduce((sum, { windows }) => sum + windows, 0);
  return figures([
    ["Repetitions", number(repetitions)],
    ["Windows", number(count)],
    ["Labelled", percent(count ? (statuses.ok?.windows ?? 0) / count : null)],
  ]);
}

/** @param {Window[]} windows */
function refusalNotice(windows) {
  const refused = windows.find(({ reason }) => reason);
  return (
    refused &&
    paragraph(
      "notice",
      `Some windows are out of range, the first at ${number(refused.start, 6)} s. ${refused.channel}: ${refused.reason}`,
    )
  );
}

/** @param {Window[]} windows */
function wornNotice(windows) {
  const odd = windows.filter(({ worn }) => worn);
  const how = odd[0]?.worn === "turned" ? "turned round" : "on the other wrist";
  return (
    odd.length > 0 &&
    paragraph(
      "notice",
      `In ${odd.length} windows the band seems to be ${how}. The labels allow for it.`,
    )
  );
}

/** @param {Classification} result */
const scoreCard = ({ score }) =>
  score &&
  card(
    `Against the table's own labels: ${percent(score.accuracy)} right`,
    paragraph("hint", `${number(score.windows)} windows, of the whole table`),
    table(
      ["Label", "F1"],
      Object.entries(score.f1).map(([label, f1]) => [label, number(f1)]),
    ),
  );

/** @param {Outcome<Classification>} outcome */
async function classificationCards(outcome) {
  const { label, result } = outcome;
  const labels = Object.keys(
    result.windows.find(({ probabilities }) => probabilities)?.probabilities ?? {},
  ).sort((a, b) => Number(CORRECT.test(b)) - Number(CORRECT.test(a)));
  const recording = await recordingOf(outcome);
  const [above, signals, below] = [box("stack"), box("stack"), box("stack")];
  const subject = chooser("Subject", [...new Set(result.windows.map(nameOf))], show);
  const names = recording.sensorNames;
  const sensor = chooser("Sensor", names, show);
  sensor.value = names.findLast((name) => /gyro/i.test(name)) ?? sensor.value;

  function show() {
    const windows = result.windows.filter((window) => nameOf(window) === subject.value);
    const summary = summaryOf(result, subject.value);
    const series = recording.signals(windows, sensor.value);
    const labelled = (windows.at(-1)?.end ?? 1) - (windows[0]?.start ?? 0);
    /** @type {[number, number]} */
    const xRange = [0, Math.max(labelled, series[0]?.points.at(-1)?.x ?? 0)];
    fill(
      above,
      subject.value &&
        paragraph("muted", `Shown is ${subject.value}, one of ${subject.length} recordings.`),
      summaryFigures(summary),
      refusalNotice(windows),
      wornNotice(windows),
    );
    fill(
      signals,
      legend([...labelKey(labels), { label: "no label", color: "edge" }]),
      plotBox("Signals and labelled windows", {
        x: "Time from the first sample (s)",
        y: sensor.value,
        xRange,
        series,
        underlay: windowPainter(windows, labels),
      }),
      series.length
        ? legend(series)
        : paragraph(
            "hint",
            "No signals are drawn: that takes a CSV of up to 32 MiB with a plain clock.",
          ),
    );
    fill(
      below,
      probabilityCard(windows, labels, xRange),
      card(subject.value ? `Totals of ${subject.value}` : "Totals", null, totalsTable(summary)),
    );
  }
  show();
  return [
    above,
    card(`${label} Signals and labelled windows`, box("across", subject, sensor), signals),
    below,
    scoreCard(result),
  ];
}

/** @param {Outcome<Classification>[]} outcomes */
export const classificationPicture = async (outcomes) =>
  (await Promise.all(outcomes.map(classificationCards))).flat();
