/** One run, and two laid over each other. */
import { download, getJson, isActive, send, watchRun } from "../parts/api.js";
import { curlCard, curlCommand } from "../parts/curl.js";
import {
  box,
  card,
  codeBlock,
  element,
  failure,
  figures,
  fill,
  paragraph,
  table,
} from "../parts/dom.js";
import { duration, moment, prettyJson } from "../parts/format.js";
import { heading } from "../parts/page.js";
import { actionButton, runButtons, statusOf } from "../parts/run_controls.js";
import { warningsOf } from "../parts/workbench.js";
import { pictures } from "../pictures/index.js";

/** @import { Json } from "../parts/api.js" */
/** @import { Outcome } from "../parts/workbench.js" */

/** @typedef {import("../parts/run_controls.js").RunSummary & {request: Json | null, result: Json | null,
 *   error: {detail: string} | null, query: Json | null, content_type: string, resources: string[], build: string}} Run */

const MOST_BYTES = 32 * 2 ** 20,
  MOST_CHARACTERS = 20000;

/** @param {string} id @returns {Promise<Run>} */
const loadRun = (id) => getJson(`v1/runs/${encodeURIComponent(id)}`);

/** A body that was too large to come with the run. @param {Run} run @param {string} part */
async function loadBody(run, part) {
  const response = await send(`v1/runs/${run.id}/${part}`);
  if (Number(response.headers.get("Content-Length")) <= MOST_BYTES) return response.blob();
  response.body?.cancel();
  throw new Error(`The ${part} is too large to draw. Download it instead.`);
}

/** The query's fields, of which the nested ones came as JSON. @param {Run} run @returns {Json} */
const queryOf = ({ query }) =>
  Object.fromEntries(
    Object.entries(query ?? {}).map(([name, value]) => [
      name,
      /^[[{]/.test(value) && typeof value === "string" ? JSON.parse(value) : value,
    ]),
  );

/** With the robot and the dataset at the versions that the run used. @param {Json} request @param {Run} run */
function pinned(request, { resources }) {
  /** @param {string} name */
  const pin = (name) =>
    resources
      .find((resource) => resource.includes(`/${request[name]}@`) && resource.startsWith(name))
      ?.split("/")[1];
  return {
    ...request,
    ...Object.fromEntries(["robot", "dataset"].filter(pin).map((name) => [name, pin(name)])),
  };
}

/** @param {Run} run @param {string} label @returns {Promise<Outcome>} */
async function outcomeOf(run, label) {
  const body = run.request ? undefined : await loadBody(run, "request");
  const file = /json/.test(run.content_type) ? undefined : body;
  const request = run.request ?? (file ? queryOf(run) : JSON.parse((await body?.text()) || "{}"));
  const result = run.result ?? JSON.parse(await (await loadBody(run, "result")).text());
  return { label, request: pinned(request, run), result, file };
}

/** @param {Run} run @param {Run} [other] of the same operation @param {string} [label] of a lone run */
async function pictureOf(run, other, label = "") {
  const picture = pictures[run.operation];
  if (!picture || run.status !== "succeeded" || /octet-stream/.test(run.content_type)) return [];
  try {
    return await picture(
      other
        ? [await outcomeOf(run, "A"), await outcomeOf(other, "B")]
        : [await outcomeOf(run, label)],
    );
  } catch (error) {
    return [failure(error)];
  }
}

/** @param {unknown} value */
function jsonBlock(value) {
  if (!value) return paragraph("hint", "It is large or not JSON. Download it to see it.");
  const text = prettyJson(value);
  return codeBlock(
    text.length > MOST_CHARACTERS
      ? `${text.slice(0, MOST_CHARACTERS)}\n… The download has all of it.`
      : text,
  );
}

/** @param {Run} run @param {HTMLElement} status @param {HTMLElement} notices */
async function runDetails(run, status, notices) {
  const command = run.request && curlCommand(run.operation, { fields: run.request });
  const saveRequest = actionButton(notices, "Download", () =>
    download(`v1/runs/${run.id}/request`, `request-${run.id}`, "*/*"),
  );
  return [
    figures(
      [
        ["Status", status],
        ["Created", moment(run.created_at)],
        ["Computed in", isActive(run) ? "–" : duration(run.compute_us)],
        ["Owner", run.owner],
        ["Worker", run.worker ?? "–"],
        ["Resources", run.resources.join(" ") || "–"],
      ],
      "plain",
    ),
    run.error && failure(run.error.detail),
    ...warningsOf(run.result ?? {}),
    ...(await pictureOf(run)),
    box(
      "columns",
      card(
        "Request",
        saveRequest,
        jsonBlock(run.request ?? (run.query && Object.keys(run.query).length && run.query)),
      ),
      run.status === "succeeded" && card("Result", null, jsonBlock(run.result)),
    ),
    command && command.length <= MOST_CHARACTERS && curlCard(command).element,
  ];
}

/** @param {string} id @param {AbortSignal} signal */
export async function runPage(id, signal) {
  const [buttons, status, notices, details] = [box(""), box(""), box("stack"), box("stack")];
  /** @param {Run} run */
  async function show(run) {
    fill(
      buttons,
      runButtons(run, notices, (replay) => (location.hash = `#/runs/${replay}`)),
    );
    fill(status, statusOf(run));
    fill(details, ...(await runDetails(run, status, notices)));
  }
  const run = await loadRun(id);
  await show(run);
  if (isActive(run))
    watchRun(run.id, (progress) => fill(status, statusOf(progress)), signal)
      .then(() => loadRun(id))
      .then(show, (error) => fill(notices, failure(error)));
  return [heading(run.operation, `Run ${run.id}`, buttons), box("stack", notices, details)];
}

const MOST_LISTED_ITEMS = 8;

/** The leaves of a value by path. A list of numbers, or a long one, is one leaf.
 * @param {any} value @param {string} path @returns {[string, unknown][]} */
function leavesOf(value, path = "") {
  const isList = Array.isArray(value);
  if (
    typeof value !== "object" ||
    !value ||
    (isList && (value.length > MOST_LISTED_ITEMS || typeof value[0] !== "object"))
  )
    return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) =>
    leavesOf(item, isList ? `${path}[${key}]` : path ? `${path}.${key}` : key),
  );
}

/** @param {unknown} leaf @returns {string} */
function brief(leaf) {
  if (Array.isArray(leaf))
    return leaf.length > MOST_LISTED_ITEMS
      ? `a list of ${leaf.length}`
      : leaf.map(brief).join(", ");
  const text = typeof leaf === "number" ? String(Number(leaf.toPrecision(6))) : String(leaf ?? "–");
  return text.length > 32 ? `${text.slice(0, 31)}…` : text;
}

/** @param {string} title @param {Json} first @param {Json} second */
function differenceCard(title, first, second) {
  const [a, b] = [new Map(leavesOf(first)), new Map(leavesOf(second))];
  const paths = [...new Set([...a.keys(), ...b.keys()])].filter(
    (path) => JSON.stringify(a.get(path)) !== JSON.stringify(b.get(path)),
  );
  return card(
    title,
    null,
    paths.length
      ? table(
          ["Field", "A", "B"],
          paths.map((path) => [element("code", {}, path), brief(a.get(path)), brief(b.get(path))]),
        )
      : paragraph("muted", "Nowhere."),
  );
}

/** @param {string} firstId @param {string} secondId */
export async function comparisonPage(firstId, secondId) {
  const [a, b] = await Promise.all([loadRun(firstId), loadRun(secondId)]);
  const alike =
    a.operation === b.operation &&
    a.status === b.status &&
    ![a, b].some((run) => /octet-stream/.test(run.content_type));
  const drawn = alike
    ? await pictureOf(a, b)
    : [...(await pictureOf(a, undefined, "A")), ...(await pictureOf(b, undefined, "B"))];
  /** @param {Run} run */
  const asked = (run) => ({
    operation: run.operation,
    ...(run.request ?? run.query),
    resources: run.resources,
  });
  /** @param {Run} run */
  const answered = (run) => ({
    run_status: run.status,
    ...(run.result ?? run.error),
    run_id: null,
  });
  const partial = [a, b].some((run) => !run.request || !(run.result ?? run.error));
  const links = [a, b].map((run, i) =>
    element("a", { href: `#/runs/${run.id}` }, `${"AB"[i]}: ${run.id}`),
  );
  return [
    heading(
      "Two runs",
      a.operation === b.operation ? a.operation : `${a.operation} and ${b.operation}`,
      box("tabs", ...links),
    ),
    box(
      "stack",
      ...drawn,
      box(
        "columns",
        differenceCard("Where the requests differ", asked(a), asked(b)),
        differenceCard("Where the results differ", answered(a), answered(b)),
      ),
      partial &&
        paragraph("notice", "Bodies that are large or not JSON are left out of these two tables."),
    ),
  ];
}
