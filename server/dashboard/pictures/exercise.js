/** Pictures of the exercise operations. */
import { resourcePath, send } from "../parts/api.js";
import { barCard, curveOf, legend, plotBox, plotCard, scalesOf } from "../parts/charts.js";
import { columnNamed, numberOf, readColumns } from "../parts/columns.js";
import { box, card, element, figures, fill, paragraph, table } from "../parts/dom.js";
import { number, percent, span } from "../parts/format.js";
import { color, seriesColor } from "../parts/theme.js";

/** @import { Chart } from "chart.js" */
/** @import { Columns } from "../parts/columns.js" */
/** @import { Outcome, Picture } from "../parts/workbench.js" */

/** @typedef {{subject?: string, start: number, end: number, status: string, label: string | null,
 *   probabilities: Record<string, number> | null, channel?: string, reason?: string}} Window */
/** @typedef {Record<string, {windows: number, seconds?: number, repetitions?: number}>} Totals */
/** @typedef {{windows: Window[], summary: {labels: Totals, statuses: Totals, repetitions?: number}}} Classification */
/** @typedef {{accuracy: number | null, refused: number | null, windows: number, held_out: string,
 *   subjects?: {subject: string | null, accuracy: number | null}[], confusion: number[][]}} Validation */
/** @typedef {{labels: string[], channels: string[], validation: Validation | null, convergence: number[], search_convergence?: number[]}} Training */

/** Such a label comes first, and so is green. */
const CORRECT = /^(standard|correct)$/i;
const LABEL_COLORS = [2, 1, 3, 0, 5, 4, 6, 7].map(seriesColor);
const SIGNAL_COLORS = ["text", "series-0", "series-7"];

/** @param {Outcome} outcome @returns {Promise<Columns>} */
async function samplesOf({ request, file }) {
  const stored =
    request.dataset &&
    (await (await send(`${resourcePath("datasets", request.dataset)}/source`)).blob());
  const source = file ?? stored;
  return source
    ? readColumns(source, request.time_column ?? "time")
    : Object.entries(request.samples ?? {});
}

/** The numeric columns by sensor: `gyro_x`, `gyro_y` and `gyro_z` go together.
 * @param {Columns} columns @param {unknown[]} clock @returns {Map<string, Columns>} */
function sensorsOf(columns, clock) {
  const sensors = new Map();
  for (const [name, cells] of columns) {
    if (cells === clock || Number.isNaN(numberOf(cells[0] ?? ""))) continue;
    const sensor = name.replace(/[_. ][xyz]$/i, "");
    sensors.set(sensor, [...(sensors.get(sensor) ?? []), [name, cells]]);
  }
  return sensors;
}

/** Windows overlap, so each is painted about its middle, as far as the next one's start is from its own.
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

/** @param {Outcome<Classification>} outcome @param {Columns} columns @param {string[]} labels */
function signalCards({ label, request, result }, columns, labels) {
  const clock = columnNamed(columns, request.time_column ?? "time");
  const owners = columnNamed(columns, request.subject_column ?? "subject");
  const sensors = sensorsOf(columns, clock);
  const names = [...sensors.keys()];
  const [signals, probabilities] = [box("stack"), box("stack")];
  const subject = chooser(
    "Subject",
    [...new Set(result.windows.flatMap((window) => window.subject ?? []))],
    show,
  );
  const sensor = chooser("Sensor", names, show);
  sensor.value = names.findLast((name) => /gyro/i.test(name)) ?? sensor.value;

  function show() {
    const windows = result.windows.filter((window) => (window.subject ?? "") === subject.value);
    const rows = clock
      .flatMap((cell, row) =>
        !subject.value || String(owners[row]) === subject.value
          ? { row, time: numberOf(cell) }
          : [],
      )
      .sort((a, b) => a.time - b.time);
    const [first, last] = span(rows.map(({ time }) => time));
    /** @type {[number, number]} */
    const xRange = [
      0,
      rows.length ? last - first : (windows.at(-1)?.end ?? 1) - (windows[0]?.start ?? 0),
    ];
    const series = (sensors.get(sensor.value) ?? []).map(([name, cells], i) => ({
      label: name,
      color: SIGNAL_COLORS[i] ?? "muted",
      style: /** @type {const} */ ("thin"),
      points: rows.map(({ row, time }) => ({ x: time - first, y: numberOf(cells[row] ?? "") })),
    }));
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
        : paragraph("hint", "Signals are drawn for samples in time, up to 32 MiB."),
    );
    fill(probabilities, probabilityCard(windows, labels, xRange));
  }
  show();
  return [
    card(`${label} Signals and labelled windows`, box("across", subject, sensor), signals),
    probabilities,
  ];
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

/** @param {Outcome<Classification>} outcome */
async function classificationCards(outcome) {
  const { windows, summary } = outcome.result;
  const labels = Object.keys(
    windows.find(({ probabilities }) => probabilities)?.probabilities ?? {},
  ).sort((a, b) => Number(CORRECT.test(b)) - Number(CORRECT.test(a)));
  const totals = [
    ...Object.entries(summary.labels),
    ...Object.entries(summary.statuses).filter(
      ([status, total]) => status !== "ok" && total.windows,
    ),
  ];
  return [
    figures([
      ["Repetitions", number(summary.repetitions)],
      ["Windows", number(windows.length)],
      [
        "Labelled",
        percent(
          windows.length
            ? windows.filter(({ status }) => status === "ok").length / windows.length
            : null,
        ),
      ],
    ]),
    refusalNotice(windows),
    ...signalCards(outcome, await samplesOf(outcome), labels),
    card(
      "Totals",
      null,
      table(
        ["Label", "Repetitions", "Seconds", "Windows"],
        totals.map(([name, total]) => [
          name,
          number(total.repetitions),
          number(total.seconds),
          number(total.windows),
        ]),
      ),
    ),
  ];
}

/** @param {Outcome<Classification>[]} outcomes */
export const classificationPicture = async (outcomes) =>
  (await Promise.all(outcomes.map(classificationCards))).flat();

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
