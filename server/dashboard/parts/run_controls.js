/** What the list of runs and the page of one run both show. */
import { cancelRun, download, IN_BACKGROUND, isActive, send } from "./api.js";
import { badge, box, button, element, failure, fill } from "./dom.js";

/** @typedef {import("./api.js").Progress & {operation: string, created_at: string, compute_us: number,
 *   owner: string, worker: string | null}} RunSummary */

/** @param {import("./api.js").Progress} run */
export const statusOf = (run) =>
  box(
    "",
    badge(run.status),
    isActive(run) && element("progress", { value: run.progress, ariaLabel: "Progress" }),
  );

/** A button whose failure is shown. @param {HTMLElement} notices @param {string} label @param {() => Promise<unknown>} act */
export const actionButton = (notices, label, act) =>
  button(label, () =>
    act().then(
      () => fill(notices),
      (error) => fill(notices, failure(error)),
    ),
  );

/** @param {RunSummary} run @param {HTMLElement} notices @param {(id: string) => void} onReplay */
export function runButtons(run, notices, onReplay) {
  const path = `v1/runs/${run.id}`;
  if (isActive(run))
    return box(
      "row",
      actionButton(notices, "Cancel", () => cancelRun(run.id)),
    );
  const succeeded = run.status === "succeeded";
  return box(
    "row",
    succeeded &&
      actionButton(notices, "CSV", () => download(`${path}/result`, `run-${run.id}`, "text/csv")),
    actionButton(notices, "JSON", () =>
      download(succeeded ? `${path}/result` : path, `run-${run.id}`),
    ),
    actionButton(notices, "Replay", async () => {
      const response = await send(`${path}/replay`, { method: "POST", headers: IN_BACKGROUND });
      onReplay((await response.json()).run_id);
    }),
  );
}
