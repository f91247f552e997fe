/** The live list of runs. */
import { getJson, Problem, save, send } from "../parts/api.js";
import {
  box,
  button,
  element,
  failure,
  fill,
  paragraph,
  reportingButton,
  table,
} from "../parts/dom.js";
import { duration, moment } from "../parts/format.js";
import { heading } from "../parts/page.js";
import { runButtons, statusOf } from "../parts/run_controls.js";
import { mayCompute, me } from "../parts/session.js";
import { comparisonPage } from "./comparison.js";
import { drivePage } from "./drive.js";
import { filters } from "./run_filters.js";
import { runPage } from "./run.js";

/** @import { Page } from "../parts/page.js" */
/** @import { RunSummary } from "../parts/run_controls.js" */

const POLL_MS = 1000,
  LONGEST_PAGE = 1000;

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
  const made = table(
    ["", "Run", "Operation", "Model and input", "Status", "Computed in", "Owner", ""],
    [],
  );
  made.classList.add("runs");
  const body = /** @type {HTMLElement} */ (made.querySelector("tbody"));

  /** @param {RunSummary} run */
  function rowOf(run) {
    const [uses, status, time, actions] = [
      box("uses"),
      element("td"),
      element("td"),
      element("td"),
    ];
    /** @param {...(Node | string)} content */
    const cell = (...content) => element("td", {}, ...content);
    const row = element(
      "tr",
      {},
      cell(checkbox(run.id)),
      cell(
        element("a", { href: `#/runs/${run.id}` }, run.id),
        paragraph("hint", moment(run.created_at)),
      ),
      cell(element("code", {}, run.operation)),
      cell(uses),
      status,
      time,
      cell(run.owner),
      actions,
    );
    let shownButtons = "";
    /** @param {RunSummary} now */
    const update = (now) => {
      const names = [now.model, now.input].filter(Boolean).join("\n");
      if (uses.title !== names) uses.title = uses.textContent = names;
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

/** The filters, without the place in the list. @param {URLSearchParams} query */
const filtersOf = (query) => new URLSearchParams([...query].filter(([name]) => name !== "before"));

/** Saves every run that the filters let through. @param {URLSearchParams} query @param {"csv" | "json"} form */
async function saveList(query, form) {
  const [type, filter] = [form === "csv" ? "text/csv" : "application/json", filtersOf(query)];
  filter.set("limit", `${LONGEST_PAGE}`);
  /** @type {string[]} */
  const rows = [];
  let header = "";
  for (let isFull = true; isFull;) {
    const response = await send(`v1/runs?${filter}`, { headers: { Accept: type } });
    const page =
      form === "csv"
        ? (await response.text()).split("\n").filter(Boolean)
        : [
            "",
            ...(await response.json()).runs.map((/** @type {RunSummary} */ run) =>
              JSON.stringify(run),
            ),
          ];
    const first = page.shift() ?? "";
    header ||= first;
    rows.push(...page);
    isFull = page.length === LONGEST_PAGE;
    // In either form a row begins with its run's id.
    filter.set("before", /\d+/.exec(page.at(-1) ?? "")?.[0] ?? "");
  }
  const text =
    form === "csv" ? [header, ...rows, ""].join("\n") : `{"runs":[\n${rows.join(",\n")}\n]}\n`;
  save(new Blob([text], { type }), "runs");
}

/** @param {URLSearchParams} query @param {HTMLElement} notices */
async function deleteListed(query, notices) {
  const filter = filtersOf(query);
  const which = [...filter].map(([name, value]) => `${name} ${value}`).join(", ");
  const whose = me.role === "admin" ? "every user's" : "your";
  if (
    !confirm(
      `Delete all of ${whose} ended runs${which && ` with ${which}`}, on every page, for good?`,
    )
  )
    return;
  filter.set("all", "true");
  const { deleted } = await (await send(`v1/runs?${filter}`, { method: "DELETE" })).json();
  fill(notices, paragraph("notice good", `Runs deleted: ${deleted}.`));
}

/** @type {Page} */
async function listPage({ query, signal }) {
  const [notices, trouble] = [box("stack"), box("stack")];
  const { compare, checkbox } = selection();
  const list = runTable(checkbox, (run) =>
    runButtons(run, notices, { replayed: refresh, deleted: refresh }),
  );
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
      list.element.classList.remove("stale");
    } catch (error) {
      if (turn !== latest) return;
      fill(trouble, failure(error));
      list.element.classList.add("stale");
      if (error instanceof Problem && error.status === 401) live.checked = false;
    }
    timer = setTimeout(poll, POLL_MS);
  }

  await refresh();
  const tools = box(
    "row",
    element("label", { className: "choice" }, live, "Live"),
    compare,
    reportingButton(notices, "List as CSV", () => saveList(query, "csv")),
    reportingButton(notices, "List as JSON", () => saveList(query, "json")),
    mayCompute() &&
      reportingButton(notices, "Delete all these", () =>
        deleteListed(query, notices).then(refresh),
      ),
  );
  return [
    heading(
      "Runs",
      "Every call of an operation, newest first. Tick two to lay them over each other.",
      tools,
    ),
    box(
      "stack",
      trouble,
      notices,
      box("card", box("row filters", ...filters(query, change)), list.element, empty),
      box("row", newest, older),
    ),
  ];
}

/** @type {Page} */
export function runsPage(visit) {
  const [first, second] = visit.path;
  if (first && second === "drive") return drivePage(first, visit.signal);
  if (first && second) return comparisonPage(first, second);
  return first ? runPage(first, visit.signal) : listPage(visit);
}
