/** Two runs, laid over each other. */
import { differences } from "../parts/differences.js";
import { box, card, element, failure, paragraph, table } from "../parts/dom.js";
import { isBulk, loadBody, loadRun, outcomeOf } from "../parts/logged.js";
import { heading } from "../parts/page.js";
import { pictureOf } from "./run.js";

/** @import { Json } from "../parts/api.js" */
/** @import { Run } from "../parts/logged.js" */

const MOST_CHARACTERS = 160;

/** @param {unknown} value */
function brief(value) {
  const text =
    typeof value === "string" ? value : (JSON.stringify(value)?.replaceAll(",", ", ") ?? "–");
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}

/** @param {string} title @param {Json} first @param {Json} second */
function differenceCard(title, first, second) {
  const rows = differences(first, second).map(({ pattern, count, total, path, a, b }) => [
    box(
      "",
      element("code", {}, total > 1 ? pattern : path),
      total > 1 && paragraph("hint", `${count} of ${total} differ, the first at ${path}`),
    ),
    brief(a),
    brief(b),
  ]);
  const content = rows.length ? table(["Field", "A", "B"], rows) : paragraph("muted", "Nowhere.");
  content.classList.add("wrapping");
  return card(title, null, content);
}

/** Says of two bodies that are not JSON whether they are the same. @param {(Blob | undefined)[]} bodies */
async function bodyNotes(bodies) {
  const [a, b] = await Promise.all(
    bodies.map(async (body) => body && new Uint8Array(await body.arrayBuffer())),
  );
  const areSame = a && b && a.length === b.length && a.every((byte, i) => byte === b[i]);
  return [a, b].map((bytes, i) =>
    bytes && !areSame ? `${"AB"[i]}'s own, of ${bytes.length} bytes` : undefined,
  );
}

/** @param {Run[]} runs */
async function differenceCards(runs) {
  const outcomes = await Promise.all(runs.map((run) => outcomeOf(run, "")));
  const files = await bodyNotes(outcomes.map(({ file }) => file));
  const replies = await bodyNotes(
    await Promise.all(
      runs.map((run) =>
        isBulk(run) && run.status === "succeeded" ? loadBody(run, "result") : undefined,
      ),
    ),
  );
  const [askedA = {}, askedB = {}] = runs.map(({ operation, resources }, i) => ({
    operation,
    ...outcomes[i]?.request,
    file: files[i],
    resources,
  }));
  const [answerA = {}, answerB = {}] = runs.map(({ status, error }, i) => ({
    run_status: status,
    ...(outcomes[i]?.result ?? error),
    body: replies[i],
    run_id: null,
    compute_us: null,
  }));
  return [
    differenceCard("Where the requests differ", askedA, askedB),
    differenceCard("Where the results differ", answerA, answerB),
  ];
}

/** @param {string} firstId @param {string} secondId */
export async function comparisonPage(firstId, secondId) {
  const [a, b] = await Promise.all([loadRun(firstId), loadRun(secondId)]);
  const alike = a.operation === b.operation && a.status === b.status && ![a, b].some(isBulk);
  const drawn = alike
    ? await pictureOf(a, b)
    : [...(await pictureOf(a, undefined, "A")), ...(await pictureOf(b, undefined, "B"))];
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
      "stack results",
      ...drawn,
      ...(await differenceCards([a, b]).catch((error) => [failure(error)])),
    ),
  ];
}
