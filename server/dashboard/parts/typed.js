/** Numbers as people type them, with either decimal mark. */

/** @param {string} text */
function parseNumber(text) {
  const value = Number(text.replace(",", ".").replace("−", "-") || NaN);
  if (!Number.isFinite(value)) throw new Error(`"${text}" is not a number.`);
  return value;
}

/** Commas part the numbers, unless semicolons or spaces do: then a comma is a decimal mark.
 * @param {string} line */
export function parseNumbers(line) {
  const text = line.trim().replace(/^\[\s*|\s*\]$|\s*[,;]$/g, "");
  if (text.includes(";")) return text.split(/\s*;\s*/).map(parseNumber);
  const spaced = text.split(/\s*,\s+|\s+,?/);
  if (spaced.length === 1) return text.split(",").map(parseNumber);
  if (/\S,\S/.test(text) && /,\s|\s,|\./.test(text))
    throw new Error(`"${text}" can be read in two ways. Put semicolons between the numbers.`);
  return spaced.map(parseNumber);
}

/** A point on each line. @param {string} text */
export const parsePoints = (text) =>
  text
    .split("\n")
    .filter((line) => line.trim())
    .map(parseNumbers);
