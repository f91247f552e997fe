/** The picture of exercise/classify. */
import { resourcePath, send } from "../parts/api.js";
import { describe } from "../parts/catalogue.js";
import { legend, plotBox, plotCard, scalesOf } from "../parts/charts.js";
import { columnNamed, numberOf, readColumns } from "../parts/columns.js";
import { box, card, element, figures, fill, paragraph, table } from "../parts/dom.js";
import { number, percent, span } from "../parts/format.js";
import { color, seriesColor } from "../parts/theme.js";

/** @import { Chart } from "chart.js" */
/** @import { Columns } from "../parts/columns.js" */
/** @import { Outcome } from "../parts/results.js" */

/** @typedef {{subject?: string, start: number, end: number, status: string, label: string | null,
 *   probabilities: Record<string, number> | null, channel?: string, reason?: string}} Window */
/** @typedef {Record<string, {windows: number, seconds?: number, repetitions?: number}>} Totals */
/** @typedef {{windows: Window[], repetitions: {subject?: string, label: string}[], time_column?: string | null,
 *   time_unit?: string | null, subject_column?: string | null, summary: {labels: Totals, statuses: Totals, repetitions?: number}}} Classification */

/** Such a label comes first, and so is green. */
const CORRECT = /^(standard|correct)$/i;
const LABEL_COLORS = [2, 1, 3, 0, 5, 4, 6, 7].map(seriesColor);
const SIGNAL_COLORS = ["text", "series-0", "series-7"];

/** @type {Record<string, number>} */
const SECONDS_PER_UNIT = { ms: 1e-3, us: 1e-6, ns: 1e-9 };

/** @typedef {{times: number[], subjects: unknown[], sensors: Map<string, Columns>}} Recording */

/** @param {Outcome<Classification>} outcome @returns {Promise<Recording>} */
async function recordingOf({ request, result, file, type }) {
  const clockName =
    result.time_column ??
    request.time_column ??
    (await describe("models", request.model)).model.windows?.time_column ??
    "time";
  const stored =
    request.dataset &&
    (await (await send(`${resourcePath("datasets", request.dataset)}/source`)).blob());
  const source = file ?? stored;
  const columns = source
    ? await readColumns(source, clockName, type)
    : Object.entries(request.samples ?? {});
  const clock = columnNamed(columns, clockName);
  const subjects = columnNamed(
    columns,
    result.subject_column ?? request.subject_column ?? "subject",
  );
  const unit = SECONDS_PER_UNIT[result.time_unit ?? ""] ?? 1;
  return {
    times: clock.map((cell) => numberOf(cell) * unit),
    subjects,
    sensors: sensorsOf(columns.filter(([, cells]) => cells !== clock && cells !== subjects)),
  };
}

/** The numeric columns by sensor: `gyro_x`, `gyro_y` and `gyro_z` go together.
 * @param {Columns} columns @returns {Map<string, Columns>} */
function sensorsOf(columns) {
  const sensors = new Map();
  for (const [name, cells] of columns) {
    if (!cells.slice(0, 100).some((cell) => Number.isFinite(numberOf(cell)))) continue;
    const sensor = name.replace(/[_. ][xyz](?=$| ?[([])/i, "");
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

/** @param {Recording} recording @param {string} subject @param {string} sensor */
function signalsOf({ times, subjects, sensors }, subject, sensor) {
  const rows = times
    .flatMap((time, row) =>
      Number.isFinite(time) && (!subject || String(subjects[row]) === subject) ? { row, time } : [],
    )
    .sort((a, b) => a.time - b.time);
  const first = rows[0]?.time ?? 0;
  return (sensors.get(sensor) ?? [])
    .map(([name, cells], i) => ({
      label: name,
      color: SIGNAL_COLORS[i] ?? "muted",
      style: /** @type {const} */ ("thin"),
      points: rows
        .map(({ row, time }) => ({ x: time - first, y: numberOf(cells[row] ?? "") }))
        .filter(({ y }) => Number.isFinite(y)),
    }))
    .filter(({ points }) => points.length);
}

/** One subject's share of the summary, which covers them all.
 * @param {Classification} result @param {string} subject @returns {Classification["summary"]} */
function summaryOf({ windows, repetitions, summary }, subject) {
  if (!subject) return summary;
  const [own, counted] = [
    windows.filter((window) => window.subject === subject),
    repetitions.filter((one) => one.subject === subject),
  ];
  const length = span(own.map(({ start, end }) => end - start))[0];
  /** @param {Totals} totals @param {"label" | "status"} by @returns {Totals} */
  const share = (totals, by) =>
    Object.fromEntries(
      Object.entries(totals).map(([name, total]) => {
        const hop = (total.seconds ?? NaN) / total.windows || 0;
        // A long gap is one entry that stands for many windows.
        const count = own
          .filter((window) => window[by] === name)
          .reduce(
            (sum, { start, end }) => sum + 1 + (hop && Math.round((end - start - length) / hop)),
            0,
          );
        const done =
          by === "label" ? counted.filter(({ label }) => label === name).length : undefined;
        return [name, { windows: count, seconds: count * hop, repetitions: done }];
      }),
    );
  return {
    labels: share(summary.labels, "label"),
    statuses: share(summary.statuses, "status"),
    repetitions: counted.length,
  };
}

/** @param {Classification["summary"]} summary */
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

/** @param {Classification["summary"]} summary */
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

/** @param {Outcome<Classification>} outcome */
async function classificationCards(outcome) {
  const { label, result } = outcome;
  const labels = Object.keys(
    result.windows.find(({ probabilities }) => probabilities)?.probabilities ?? {},
  ).sort((a, b) => Number(CORRECT.test(b)) - Number(CORRECT.test(a)));
  const recording = await recordingOf(outcome);
  const [above, signals, below] = [box("stack"), box("stack"), box("stack")];
  const subject = chooser(
    "Subject",
    [...new Set(result.windows.flatMap((window) => window.subject ?? []))],
    show,
  );
  const names = [...recording.sensors.keys()];
  const sensor = chooser("Sensor", names, show);
  sensor.value = names.findLast((name) => /gyro/i.test(name)) ?? sensor.value;

  function show() {
    const windows = result.windows.filter((window) => (window.subject ?? "") === subject.value);
    const summary = summaryOf(result, subject.value);
    const series = signalsOf(recording, subject.value, sensor.value);
    const labelled = (windows.at(-1)?.end ?? 1) - (windows[0]?.start ?? 0);
    /** @type {[number, number]} */
    const xRange = [0, Math.max(labelled, series[0]?.points.at(-1)?.x ?? 0)];
    fill(
      above,
      subject.value && paragraph("muted", `Subject ${subject.value}, one of ${subject.length}`),
      summaryFigures(summary),
      refusalNotice(windows),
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
        : paragraph("hint", "Signals are drawn from a CSV of up to 32 MiB that has a clock."),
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
  ];
}

/** @param {Outcome<Classification>[]} outcomes */
export const classificationPicture = async (outcomes) =>
  (await Promise.all(outcomes.map(classificationCards))).flat();
