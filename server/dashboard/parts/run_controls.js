/** What the list of runs and the page of one run both show. */
import { cancelRun, download, IN_BACKGROUND, isActive, send } from "./api.js";
import { badge, box, element, reportingButton } from "./dom.js";
import { repliesWithTable } from "./schema.js";
import { mayChange, mayCompute } from "./session.js";

/** @typedef {import("./api.js").Progress & {operation: string, created_at: string, compute_us: number,
 *   owner: string, worker: string | null, model: string | null, input: string | null}} RunSummary */

/** @param {import("./api.js").Progress} run */
export const statusOf = (run) =>
  box(
    "",
    badge(run.status),
    isActive(run) && element("progress", { value: run.progress, ariaLabel: "Progress" }),
  );

/** @param {{operation: string}} run */
export const isControlStep = ({ operation }) => operation.endsWith("/step");

/** Only what the user may do. @param {RunSummary} run @param {HTMLElement} notices
 * @param {{replayed: (id: string) => void, deleted: () => void}} after */
export function runButtons(run, notices, after) {
  const path = `v1/runs/${run.id}`;
  /** @param {string} label @param {() => Promise<unknown>} act */
  const action = (label, act) => reportingButton(notices, label, act);
  if (isActive(run)) return box("row", mayChange(run) && action("Cancel", () => cancelRun(run.id)));
  const succeeded = run.status === "succeeded";
  return box(
    "row",
    isControlStep(run) &&
      element("a", { href: `#/runs/${run.id}/drive`, className: "button" }, "Drive"),
    succeeded &&
      repliesWithTable(run.operation) &&
      action("CSV", () => download(`${path}/result`, `run-${run.id}`, "text/csv")),
    action("JSON", () => download(succeeded ? `${path}/result` : path, `run-${run.id}`)),
    mayCompute() &&
      action("Replay", async () => {
        const response = await send(`${path}/replay`, { method: "POST", headers: IN_BACKGROUND });
        after.replayed((await response.json()).run_id);
      }),
    mayChange(run) &&
      action("Delete", async () => {
        if (!confirm(`Delete run ${run.id} for good?`)) return;
        await send(path, { method: "DELETE" });
        after.deleted();
      }),
  );
}
