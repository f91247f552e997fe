/** Where two JSON values differ, to the last item and the last digit. */

/** The items of a list count together: `count` of `total` differ, and `path` is the first.
 * @typedef {{pattern: string, count: number, total: number, path: string, a: unknown, b: unknown}} Difference */

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isNested = (value) => typeof value === "object" && value !== null;

const SHORT_LIST = 8;

/** A pose or a joint vector reads best whole. @param {unknown} value */
const isShortList = (value) =>
  Array.isArray(value) && value.length <= SHORT_LIST && !value.some(isNested);

/** @param {unknown} first @param {unknown} second */
export function differences(first, second) {
  /** @type {Map<string, Difference>} */
  const found = new Map();
  /** @param {unknown} a @param {unknown} b @param {string} path @param {string} pattern */
  function note(a, b, path, pattern) {
    const entry = found.get(pattern) ?? { pattern, count: 0, total: 0, path, a, b };
    found.set(pattern, entry);
    entry.total++;
    if (a !== b && JSON.stringify(a) !== JSON.stringify(b) && !entry.count++)
      Object.assign(entry, { path, a, b });
  }
  /** @param {unknown} a @param {unknown} b @param {string} path @param {string} pattern */
  function walk(a, b, path, pattern) {
    if (Array.isArray(a) && Array.isArray(b) && !(isShortList(a) && isShortList(b))) {
      note(a.length, b.length, `${path} (length)`, `${pattern} (length)`);
      for (let i = 0; i < Math.min(a.length, b.length); i++)
        walk(a[i], b[i], `${path}[${i}]`, `${pattern}[]`);
    } else if (isNested(a) && isNested(b) && !Array.isArray(a) && !Array.isArray(b)) {
      const dot = path && ".";
      for (const key of new Set([...Object.keys(a), ...Object.keys(b)]))
        walk(a[key], b[key], path + dot + key, pattern + dot + key);
    } else note(a, b, path, pattern);
  }
  walk(first, second, "", "");
  return [...found.values()].filter(({ count }) => count);
}
