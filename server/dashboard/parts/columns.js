/** Splits a table for drawing. The server has accepted it already, so nothing is checked here. */

/** @typedef {[name: string, cells: (string | number)[]][]} Columns */

const MOST_BYTES = 32 * 2 ** 20;
/** By their first byte. @type {Record<number, string>} */
const BYTE_ORDER_MARKS = { 0xff: "utf-16le", 0xfe: "utf-16be" };

/** @param {string} name */
const plainName = (name) => name.trim().toLowerCase().replaceAll(" ", "_");

/** @param {string} text @param {string} separator */
function* rowsOf(text, separator) {
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${separator}\n]*))(${separator}|\n)`, "g");
  let row = [];
  for (const [, quoted, bare = "", end] of text.matchAll(cell)) {
    row.push(quoted?.replaceAll('""', '"') ?? bare.trim());
    if (end === separator) continue;
    if (row.some(Boolean)) yield row;
    row = [];
  }
}

/** @param {Blob} file @param {(name: string) => boolean} isKnown of some name in its header, which may follow a title
 * @param {string} [type] its Content-Type @returns {Promise<Columns>} none, of a file that is too large or no CSV */
export async function readColumns(file, isKnown, type = file.type) {
  if (file.size > MOST_BYTES || /zip|tar|sheet/.test(type)) return [];
  const bytes = new Uint8Array(await file.arrayBuffer());
  const charset = BYTE_ORDER_MARKS[bytes[0] ?? 0] ?? /charset="?([\w-]+)/i.exec(type)?.[1];
  const text = `${new TextDecoder(charset).decode(bytes)}\n`.replace(/\r\n?/g, "\n");
  for (const separator of ",;\t") {
    const rows = [...rowsOf(text, separator)];
    const header = rows.findIndex((row) => row.length > 1 && row.some(isKnown));
    const body = rows.slice(header + 1);
    if (rows[header]) return rows[header].map((name, i) => [name, body.map((row) => row[i] ?? "")]);
  }
  return [];
}

/** As the server matches names, and with or without a unit, as in `x_m` or `x (m)`.
 * @param {string} wanted @returns {(name: string) => boolean} */
export const isNamed = (wanted) => (name) =>
  [name, name.replace(/(_m| ?[([].*)$/, "")].some((form) => plainName(form) === plainName(wanted));

/** @param {Columns} columns @param {string} wanted */
export const columnNamed = (columns, wanted) =>
  columns.find(([name]) => isNamed(wanted)(name))?.[1] ?? [];

/** The column that holds those names of subjects, sets or tracks, and no others.
 * @param {Columns} columns @param {Set<string>} names */
export const columnHolding = (columns, names) =>
  columns.find(
    ([, cells]) =>
      new Set(cells).size === names.size && cells.every((cell) => names.has(`${cell}`)),
  )?.[1];

/** A number, with a decimal point or comma; for a date or a time of day, its seconds. @param {string | number} cell */
export function numberOf(cell) {
  if (typeof cell === "number") return cell;
  const text = cell.replace(",", ".").replace("−", "-");
  if (/^\d+:\d\d/.test(text))
    return text.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
  return /^\d{4}-\d\d-/.test(text) ? Date.parse(text) / 1000 : Number(text || NaN);
}
