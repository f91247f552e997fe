/** The live list of runs. */
import { download, getJson, Problem } from "../parts/api.js";
import { box, button, element, failure, fill, paragraph, table } from "../parts/dom.js";
import { frame } from "../parts/fields.js";
import { duration, moment } from "../parts/format.js";
import { heading } from "../parts/page.js";
import { actionButton, runButtons, statusOf } from "../parts/run_controls.js";
import { pictures } from "../pictures/index.js";
import { comparisonPage, runPage } from "./run.js";

/** @import { Page } from "../parts/page.js" */
/** @import { RunSummary } from "../parts/run_controls.js" */

const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"];
const POLL_MS = 1000;

/** The runs ticked for comparing: the last two. */
function selection() {
  /** @type {string[]} */
  let ids = [];
  const compare = button("Compare two", () => (location.hash = `#/runs/${ids.join("/")}`));
  compare.disabled = true;
  /** @param {string} id */
  const checkbox = (id) => {
    const check = element("input", {
      type: "checkbox",
      value: id,
      checked: ids.includes(id),
      ariaLabel: `Compare run ${id}`,
    });
    check.onchange = () => {
      ids = check.checked ? [...ids.slice(-1), id] : ids.filter((other) => other !== id);
      for (const other of check.closest("table")?.querySelectorAll("input") ?? [])
        other.checked = ids.includes(other.value);
      compare.disabled = ids.length < 2;
    };
    return check;
  };
  return { compare, checkbox };
}

/** Rows are updated in place, so that polling takes no focus away.
 * @param {(id: string) => HTMLElement} checkbox @param {(run: RunSummary) => HTMLElement} buttons */
function runTable(checkbox, buttons) {
  const made = table(["", "Run", "Operation", "Status", "Created", "Computed in", "Owner", ""], []);
  made.classList.add("runs");
  const body = /** @type {HTMLElement} */ (made.querySelector("tbody"));

  /** @param {RunSummary} run */
  function rowOf(run) {
    const [status, time, actions] = [element("td"), element("td"), element("td")];
    /** @param {Node | string} content */
    const cell = (content) => element("td", {}, content);
    const row = element(
      "tr",
      {},
      cell(checkbox(run.id)),
      cell(element("a", { href: `#/runs/${run.id}` }, run.id)),
      cell(element("code", {}, run.operation)),
      status,
      cell(moment(run.created_at)),
      time,
      cell(run.owner),
      actions,
    );
    let shownButtons = "";
    /** @param {RunSummary} now */
    const update = (now) => {
      fill(status, statusOf(now));
      fill(time, now.compute_us > 0 && duration(now.compute_us));
      const wanted = buttons(now);
      if (wanted.textContent !== shownButtons) fill(actions, wanted);
      shownButtons = wanted.textContent ?? "";
    };
    return { row, update };
  }

  /** @type {Map<string, ReturnType<typeof rowOf>>} */
  let shown = new Map();
  /** @param {RunSummary[]} runs */
  function show(runs) {
    const kept = new Map(runs.map((run) => [run.id, shown.get(run.id) ?? rowOf(run)]));
    for (const [id, { row }] of shown) if (!kept.has(id)) row.remove();
    shown = kept;
    runs.forEach((run, i) => {
      const { row, update } = /** @type {ReturnType<typeof rowOf>} */ (kept.get(run.id));
      update(run);
      if (body.children[i] !== row) body.insertBefore(row, body.children[i] ?? null);
    });
  }
  return { element: made, show };
}

/** @param {URLSearchParams} query @param {(name: string, value: string) => void} change */
function filters(query, change) {
  /** @param {string[]} choices */
  const choice = (choices) =>
    element("select", {}, new Option("all", ""), ...choices.map((name) => new Option(name, name)));
  const controls = {
    Operation: choice(Object.keys(pictures)),
    Status: choice(STATUSES),
    Owner: element("input", { placeholder: "anyone" }),
  };
  return Object.entries(controls).map(([label, control]) => {
    control.value = query.get(label.toLowerCase()) ?? "";
    control.oninput = () => change(label.toLowerCase(), control.value.trim());
    return frame(label, control);
  });
}

/** @type {Page} */
async function listPage({ query, signal }) {
  const [notices, trouble] = [box("stack"), box("stack")];
  const { compare, checkbox } = selection();
  const list = runTable(checkbox, (run) => runButtons(run, notices, refresh));
  const empty = paragraph(
    "empty",
    "There are no such runs. Every call of an operation, from here or anywhere, will be listed.",
  );
  const live = element("input", { type: "checkbox", checked: true });
  let next = "",
    latest = 0,
    timer = 0;
  const newest = button("Newest", () => change("before", ""));
  const older = button("Older", () => change("before", next));

  /** @param {string} name @param {string} value */
  function change(name, value) {
    query.delete("before");
    if (value) query.set(name, value);
    else query.delete(name);
    history.replaceState(null, "", `#/runs?${query}`);
    refresh();
  }

  function poll() {
    if (signal.aborted) return;
    if (live.checked && !document.hidden) refresh();
    else timer = setTimeout(poll, POLL_MS);
  }

  async function refresh() {
    clearTimeout(timer);
    const turn = ++latest;
    try {
      const page = await getJson(`v1/runs?${query}`);
      if (turn !== latest) return;
      list.show(page.runs);
      next = page.next;
      empty.hidden = page.runs.length > 0;
      older.disabled = !next;
      newest.disabled = !query.has("before");
      fill(trouble);
    } catch (error) {
      if (turn !== latest) return;
      fill(trouble, failure(error));
      if (error instanceof Problem && error.status === 401) live.checked = false;
    }
    timer = setTimeout(poll, POLL_MS);
  }

  await refresh();
  const tools = box(
    "row",
    element("label", { className: "choice" }, live, "Live"),
    compare,
    actionButton(notices, "List as CSV", () => download(`v1/runs?${query}`, "runs", "text/csv")),
    actionButton(notices, "List as JSON", () => download(`v1/runs?${query}`, "runs")),
  );
  return [
    heading(
      "Runs",
      "Every call of an operation, newest first. Tick two to lay them over each other.",
    ),
    box(
      "stack",
      trouble,
      notices,
      box("card", box("row filters", ...filters(query, change), tools), list.element, empty),
      box("row", newest, older),
    ),
  ];
}

/** @type {Page} */
export function runsPage(visit) {
  const [first, second] = visit.path;
  if (first && second) return comparisonPage(first, second);
  return first ? runPage(first, visit.signal) : listPage(visit);
}
