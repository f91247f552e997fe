/** Numbers, names and JSON for people to read. */

/** @param {number | null | undefined} value @param {number} [digits] significant */
export function number(value, digits = 3) {
  if (typeof value !== "number" || Number.isNaN(value)) return "–";
  if (Math.abs(value) >= 10 ** digits) return Math.round(value).toLocaleString("en");
  return value && Math.abs(value) < 1e-4
    ? value.toExponential(1)
    : String(Number(value.toPrecision(digits)));
}

/** @param {number} value @param {number} decimals */
export const rounded = (value, decimals) => Number(value.toFixed(decimals));

/** The decimals that split a range into some hundred steps. @param {{min: number, max: number}} range */
export const decimalsFor = ({ min, max }) =>
  Math.max(0, 2 - Math.round(Math.log10(max - min || 1)));

/** @param {number | null | undefined} share */
export const percent = (share) => (typeof share === "number" ? `${number(100 * share)}%` : "–");

/** @param {number} metres */
export const distance = (metres) =>
  metres < 1 ? `${number(1000 * metres)} mm` : `${number(metres)} m`;

/** @param {number} microseconds */
export function duration(microseconds) {
  if (microseconds < 1e3) return `${number(microseconds)} µs`;
  return microseconds < 1e6
    ? `${number(microseconds / 1e3)} ms`
    : `${number(microseconds / 1e6)} s`;
}

/** @param {number} bytes */
export const byteSize = (bytes) =>
  bytes < 2 ** 20 ? `${number(bytes / 2 ** 10)} KiB` : `${number(bytes / 2 ** 20)} MiB`;

/** @param {string} instant */
export const moment = (instant) =>
  new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** Splits a column's name, such as `wire_feed_m_min` or `Width, mm`, into label and unit.
 * @param {string} column */
export function quantity(column) {
  const [, stem = column, unit = ""] =
    /^(.+?)(?:_|, ?| )([cm]?m[_/]min|mm[_/]s|[cmuµ]m|v|a)$/i.exec(column) ??
    /^(.+?) ?[([](.+)[)\]]$/.exec(column) ??
    [];
  const label = stem.charAt(0).toUpperCase() + stem.slice(1).replaceAll("_", " ");
  return { label, unit: /^[va]$/.test(unit) ? unit.toUpperCase() : unit.replace("_", "/") };
}

/** @param {string} column */
export function columnTitle(column) {
  const { label, unit } = quantity(column);
  return unit ? `${label} (${unit})` : label;
}

const LINE_WIDTH = 80;

/** Indented JSON in which short members and lists of numbers keep to one line.
 * @param {unknown} value @param {string} [indent] @returns {string} */
export function prettyJson(value, indent = "") {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const items = Object.entries(value).map(
    ([key, item]) => (isList ? "" : `${JSON.stringify(key)}: `) + prettyJson(item, inner),
  );
  const [open, close] = isList ? "[]" : "{}";
  const line = `${open}${items.join(", ")}${close}`;
  if (line.length + indent.length <= LINE_WIDTH || (isList && typeof value[0] === "number"))
    return line;
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** The least and the greatest, of more values than can be spread into a call.
 * @param {number[]} values @returns {[number, number]} */
export const span = (values) => [
  values.reduce((a, b) => Math.min(a, b), Infinity),
  values.reduce((a, b) => Math.max(a, b), -Infinity),
];
