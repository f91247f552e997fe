/** Puts the server's messages, which are written for callers of the API, in a form's own words. */

/** @import { Entry } from "./entry.js" */

/** @type {[RegExp, string][]} */
const ADVICE = [
  [/declare its encoding, as in .*/, "choose its Encoding"],
  [/; GET \/v1\/\w+ lists them/, ""],
  [/speed_input is required, as .*/, "Choose which setting is the travel speed, and its unit."],
  [/ with \w+\/train\b/, " under Train"],
];

/** @param {string} text */
const escaped = (text) => text.replace(/[^\w\s]/g, "\\$&");

/** A field's path and, where that could not be an ordinary word, its last name alone.
 * @param {Entry} entry */
function patternOf({ keys, path }) {
  const whole = keys
    .map((key, i) => (/^\d+$/.test(key) ? `\\[${key}\\]` : (i ? "\\." : "") + escaped(key)))
    .join("");
  const last = keys.at(-1) ?? "";
  const forms = /[._]/.test(path)
    ? [whole, ...(last.includes("_") ? [escaped(last)] : [])]
    : [`^${whole}`];
  return new RegExp(
    `(?<![\\w.?])\`?(?:${forms.join("|")})(?:\\[(\\d+)\\])?\`?(?![\\w=]|\\.\\w)`,
    "g",
  );
}

/** What stands in quotes is the user's own text, and stays.
 * @param {string} message @param {Entry[]} entries the first that fits a name wins */
export function inFormWords(message, entries) {
  const advised = ADVICE.reduce((text, [from, to]) => text.replace(from, to), message);
  /** @param {string} text @param {Entry} entry */
  const relabel = (text, entry) =>
    text.replace(patternOf(entry), (_, index) =>
      index
        ? `${entry.label} ${entry.control.parts?.[index] ?? `no. ${Number(index) + 1}`}`
        : entry.label,
    );
  return advised
    .split(/((?<!\w)'.*?'(?!\w))/)
    .map((piece, i) => (i % 2 ? piece : entries.reduce(relabel, piece)))
    .join("");
}
