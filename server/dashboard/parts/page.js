/** What pages have in common. */
import { box, element, paragraph } from "./dom.js";

/** `path` follows the page's name in the address; `signal` aborts when the user leaves.
 * @typedef {{path: string[], query: URLSearchParams, signal: AbortSignal}} Visit */
/** @typedef {(visit: Visit) => Promise<Node[]>} Page */
/** @typedef {[name: string, label: string, build: (visit: Visit) => Promise<Node>]} Tab */

/** @param {string} title @param {string} purpose @param {import("./dom.js").Child} [aside] */
export const heading = (title, purpose, aside) =>
  box("heading", box("", element("h1", {}, title), paragraph("muted", purpose)), aside);

/** @param {string} name in the address @param {string} title @param {string} purpose
 * @param {[Tab, ...Tab[]]} tabs @returns {Page} */
export const tabbedPage = (name, title, purpose, tabs) => async (visit) => {
  const [current, , build] = tabs.find(([tab]) => tab === visit.path[0]) ?? tabs[0];
  const links = tabs.map(([tab, label]) =>
    element("a", { href: `#/${name}/${tab}`, ariaCurrent: tab === current ? "page" : null }, label),
  );
  return [
    heading(title, purpose, element("nav", { className: "tabs", ariaLabel: title }, ...links)),
    await build(visit),
  ];
};
