/** What pages have in common. */
import { box, card, element, paragraph } from "./dom.js";
import { mayCompute, me, roleTable } from "./session.js";

/** `path` follows the page's name in the address; `signal` aborts when the user leaves.
 * @typedef {{path: string[], query: URLSearchParams, signal: AbortSignal}} Visit */
/** @typedef {(visit: Visit) => Promise<Node[]>} Page */
/** A tab's content, which is built once and then kept, with all that the user has put into it.
 * @typedef {{element: HTMLElement, visit: (query: URLSearchParams) => Promise<void>}} View */
/** @typedef {{name: string, rebuild: () => void}} Slot */
/** @typedef {[name: string, label: string, build: (slot: Slot) => Promise<View>]} Tab */

/** @param {string} title @param {string} purpose @param {import("./dom.js").Child} [aside] */
export const heading = (title, purpose, aside) =>
  box("heading", box("", element("h1", {}, title), paragraph("muted", purpose)), aside);

/** @param {string} title @param {string} page @param {[string, string, ...unknown[]][]} tabs
 * @param {string} current */
export const tabBar = (title, page, tabs, current) =>
  element(
    "nav",
    { className: "tabs", ariaLabel: title },
    ...tabs.map(([tab, label]) =>
      element(
        "a",
        { href: `#/${page}/${tab}`, ariaCurrent: tab === current ? "page" : null },
        label,
      ),
    ),
  );

export const revisit = () => dispatchEvent(new Event("hashchange"));

/** @type {Page} */
export const rolesPage = async () => [
  heading("Roles", `You are ${me.user}, with the role ${me.role}.`),
  card("What each role may do", null, roleTable()),
];

const computingRefused = () =>
  card(
    `A ${me.role}'s token cannot compute`,
    me.role === "viewer" && element("a", { href: "#/runs" }, "See the runs"),
    paragraph("muted", "This page needs the role user or admin."),
    roleTable(),
  );

/** A job's page. @param {string} name in the address @param {string} title @param {string} purpose
 * @param {[Tab, ...Tab[]]} tabs @returns {Page} */
export function tabbedPage(name, title, purpose, tabs) {
  /** @type {Map<string, View>} */
  const views = new Map();
  let last = tabs[0];
  return async ({ path, query, signal }) => {
    if (!mayCompute()) return [heading(title, purpose), computingRefused()];
    const [current, , build] = (last = tabs.find(([tab]) => tab === path[0]) ?? last);
    const rebuild = () => {
      views.delete(current);
      revisit();
    };
    const view = views.get(current) ?? (await build({ name: `${name}/${current}`, rebuild }));
    if (signal.aborted) return [];
    views.set(current, view);
    // The query has been taken into the form, and must not overwrite it again on the way back.
    history.replaceState(null, "", `#/${name}/${current}`);
    await view.visit(query);
    return [heading(title, purpose, tabBar(title, name, tabs, current)), view.element];
  };
}
