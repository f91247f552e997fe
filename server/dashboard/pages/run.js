/** One run. */
import { download, isActive, watchRun } from "../parts/api.js";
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
  reportingButton,
} from "../parts/dom.js";
import { duration, moment, prettyJson } from "../parts/format.js";
import { storedLink, trainedNotice } from "../parts/links.js";
import { hasJsonBody, isBulk, loadRun, outcomeOf, queryOf } from "../parts/logged.js";
import { heading } from "../parts/page.js";
import { pinned } from "../parts/pins.js";
import { warningsOf } from "../parts/results.js";
import { runButtons, statusOf } from "../parts/run_controls.js";
import { pictures } from "../pictures/index.js";

/** @import { Run } from "../parts/logged.js" */

const MOST_CHARACTERS = 20000;

/** @param {Run} run @param {Run} [other] of the same operation @param {string} [label] of a lone run */
export async function pictureOf(run, other, label = "") {
  const picture = pictures[run.operation];
  if (!picture || run.status !== "succeeded" || isBulk(run)) return [];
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

/** It names the versions that the run used. A request too long for a command is replayed instead.
 * @param {Run} run */
function commandOf(run) {
  const fields = pinned({ ...queryOf(run), ...run.request }, run);
  // `input` lists the file's name, if it has one, before the resources other than models.
  const others = run.resources.filter((pin) => !pin.startsWith("models/")).length;
  const name = run.input
    ?.split(", ")
    .slice(0, -others || undefined)
    .join(", ");
  const body = hasJsonBody(run)
    ? {}
    : {
        file: new File([], name || `request-${run.id}`),
        type: run.content_type.replace(/; name=".*"/, ""),
      };
  const command = (run.request || body.file) && curlCommand(run.operation, { fields, ...body });
  return command && command.length <= MOST_CHARACTERS
    ? command
    : curlCommand(`runs/${run.id}/replay`, { fields: {} });
}

/** @param {Run} run */
const resourceLinks = ({ resources }) =>
  resources.length
    ? element(
        "div",
        { className: "row" },
        ...resources.map((pin) => storedLink(pin.replace(/\/.*/, ""), pin.replace(/.*\//, ""))),
      )
    : "–";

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
  const curl = curlCard();
  curl.show(commandOf(run));
  const saveRequest = reportingButton(notices, "Download", () =>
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
        ["Resources", resourceLinks(run)],
      ],
      "plain",
    ),
    run.error && failure(run.error.detail),
    trainedNotice(run.operation, run.result ?? {}, run.model ?? ""),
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
    curl.element,
  ];
}

/** @param {string} id @param {AbortSignal} signal */
export async function runPage(id, signal) {
  const [buttons, status, notices, details] = [
    box(""),
    box(""),
    box("stack"),
    box("stack results"),
  ];
  /** @param {Run} run */
  async function show(run) {
    fill(
      buttons,
      runButtons(run, notices, {
        replayed: (replay) => (location.hash = `#/runs/${replay}`),
        deleted: () => location.replace("#/runs"),
      }),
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
