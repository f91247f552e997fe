/** A recording's signals, read from its file again so that they can be drawn under its windows. */
import { resourcePath, send } from "../parts/api.js";
import { describe } from "../parts/catalogue.js";
import { columnHolding, isNamed, numberOf, readColumns } from "../parts/columns.js";
import { span } from "../parts/format.js";

/** @import { Series } from "../parts/charts.js" */
/** @import { Columns } from "../parts/columns.js" */
/** @import { Outcome } from "../parts/results.js" */
/** @import { Classification, Window } from "./classification.js" */

const SIGNAL_COLORS = ["text", "series-0", "series-7"];
const CLOCK_NAME = /time|epoch|elapsed|date|^t(?![a-z])/i;
const ROWS_TO_JUDGE = 100;

/** The numeric columns by sensor: `gyro_x`, `gyro_y` and `gyro_z` go together.
 * @param {Columns} columns @returns {Map<string, Columns>} */
function sensorsOf(columns) {
  const sensors = new Map();
  for (const [name, cells] of columns) {
    if (!cells.slice(0, ROWS_TO_JUDGE).some((cell) => Number.isFinite(numberOf(cell)))) continue;
    const sensor = name.replace(/[_. ][xyz](?=$| ?[([])/i, "");
    sensors.set(sensor, [...(sensors.get(sensor) ?? []), [name, cells]]);
  }
  return sensors;
}

/** The clock's unit in seconds: the one at which it spans the same time as the windows, if any.
 * @param {number[]} ticks @param {Window[]} windows */
function tickOf(ticks, windows) {
  const [first, last] = span(ticks);
  const covered = (windows.at(-1)?.end ?? NaN) - (windows[0]?.start ?? NaN);
  const slack = span(windows.map(({ start, end }) => end - start))[0];
  return [1, 1e-3, 1e-6, 1e-9].find((tick) => Math.abs((last - first) * tick - covered) <= slack);
}

/** @param {Outcome<Classification>} outcome */
export async function recordingOf({ request, result, file, type }) {
  const trained = request.model && (await describe("models", request.model)).model.windows;
  const isClock = (/** @type {string} */ name) =>
    request.time_column
      ? isNamed(request.time_column)(name)
      : CLOCK_NAME.test(name) || name === trained?.time_column;
  const stored =
    request.dataset &&
    (await (await send(`${resourcePath("datasets", request.dataset)}/source`)).blob());
  const source = file ?? stored;
  const isHeading = request.rate ? (/** @type {string} */ name) => /[a-z]/i.test(name) : isClock;
  /** @type {Columns} */
  const columns = source
    ? await readColumns(source, isHeading, type)
    : Object.entries(request.samples ?? {});
  const [subjects, sets] = /** @type {const} */ (["subject", "set"]).map((key) =>
    columnHolding(columns, new Set(result.windows.flatMap((window) => window[key] ?? []))),
  );
  const clocks = columns
    .filter(([name]) => !request.rate && isClock(name))
    .map(([, cells]) => cells);
  const sensors = sensorsOf(
    columns.filter(([, cells]) => ![...clocks, subjects, sets].includes(cells)),
  );

  /** Each row with its time from the first; none, unless a clock agrees with the windows.
   * @param {Window[]} windows of one subject and set */
  function timedRows(windows) {
    const [{ subject, set } = { subject: "", set: "" }] = windows;
    const rows = [...(columns[0]?.[1].keys() ?? [])].filter(
      (row) => (!subjects || `${subjects[row]}` === subject) && (!sets || `${sets[row]}` === set),
    );
    const readings = request.rate
      ? [rows.map((_, i) => i / request.rate)]
      : clocks.map((cells) => rows.map((row) => numberOf(cells[row] ?? "")));
    for (const times of readings) {
      const timed = rows
        .map((row, i) => ({ row, time: times[i] ?? NaN }))
        .filter(({ time }) => Number.isFinite(time));
      timed.sort((a, b) => a.time - b.time);
      const tick = tickOf(
        timed.map(({ time }) => time),
        windows,
      );
      if (tick)
        return timed.map(({ row, time }) => ({ row, time: (time - (timed[0]?.time ?? 0)) * tick }));
    }
    return [];
  }

  return {
    sensorNames: [...sensors.keys()],
    /** @param {Window[]} windows of one subject and set @param {string} sensor @returns {Series[]} */
    signals(windows, sensor) {
      const rows = timedRows(windows);
      return (rows.length ? (sensors.get(sensor) ?? []) : []).map(([label, cells], i) => ({
        label,
        color: SIGNAL_COLORS[i] ?? "muted",
        style: "thin",
        points: rows
          .map(({ row, time }) => ({ x: time, y: numberOf(cells[row] ?? "") }))
          .filter(({ y }) => Number.isFinite(y)),
      }));
    },
  };
}
