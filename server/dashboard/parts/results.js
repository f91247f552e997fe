/** What a result is drawn from, and the place where it is shown. */
import { box, element, fill, paragraph } from "./dom.js";

/** @import { Json } from "./api.js" */
/** @import { Child } from "./dom.js" */

/** A finished run, as pictures take it. `file` is its body, of that `type`, if it was not JSON.
 * @template [Result=any]
 * @typedef {{label: string, request: Json, result: Result, file?: Blob, type?: string}} Outcome */
/** @template [Result=any] @typedef {[Outcome<Result>, ...Outcome<Result>[]]} Outcomes */
/** Draws one run, or lays several over each other.
 * @template [Result=any]
 * @typedef {(outcomes: Outcomes<Result>) => Child[] | Promise<Child[]>} Picture */

/** @param {Json} result @param {(text: string) => string} [reword] */
export const warningsOf = (result, reword = String) =>
  /** @type {string[]} */ (result.warnings ?? []).map((text) => paragraph("notice", reword(text)));

/** @param {string} text */
export const emptyState = (text) => paragraph("card empty", text);

/** Dims what it shows, and says why, once that no longer answers the form. @param {Child[]} opening */
export function resultsPane(opening) {
  const results = box("stack results", ...opening);
  const reason = element("span");
  const flag = element("p", { className: "outdated", role: "status", hidden: true }, reason);
  return {
    element: box("", flag, results),
    /** @param {Child[]} content */
    show: (content) => fill(results, ...content),
    /** @param {string} why it is out of date, or "" @param {boolean} busy */
    mark(why, busy) {
      reason.textContent = why;
      flag.hidden = !why;
      results.classList.toggle("stale", Boolean(why));
      results.ariaBusy = String(busy);
    },
  };
}
