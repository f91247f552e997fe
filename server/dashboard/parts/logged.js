/** A run from the log, with its bodies. */
import { getJson, send } from "./api.js";
import { pinned } from "./pins.js";

/** @import { Json } from "./api.js" */
/** @import { Outcome } from "./results.js" */

/** @typedef {import("./run_controls.js").RunSummary & {request: Json | null, result: Json | null,
 *   error: {detail: string} | null, query: Json | null, content_type: string, resources: string[]}} Run */

const MOST_BYTES = 32 * 2 ** 20;

/** @param {string} id @returns {Promise<Run>} */
export const loadRun = (id) => getJson(`v1/runs/${encodeURIComponent(id)}`);

/** @param {Run} run */
export const hasJsonBody = (run) => /^application\/json/.test(run.content_type);

/** @param {Run} run */
export const isBulk = (run) => /octet-stream/.test(run.content_type);

/** A body that did not come with the run. @param {Run} run @param {"request" | "result"} part */
export async function loadBody(run, part) {
  const response = await send(`v1/runs/${run.id}/${part}`);
  if (Number(response.headers.get("Content-Length")) <= MOST_BYTES) return response.blob();
  response.body?.cancel();
  throw new Error(`The ${part} is too large to show. Download it instead.`);
}

/** The query's fields, of which the nested ones came as JSON. @param {Run} run @returns {Json} */
export const queryOf = ({ query }) =>
  Object.fromEntries(
    Object.entries(query ?? {}).map(([name, text]) => {
      try {
        return [name, /^[[{]/.test(text) ? JSON.parse(text) : text];
      } catch {
        return [name, text];
      }
    }),
  );

/** Its request names the versions that it used. @param {Run} run @param {string} label
 * @returns {Promise<Outcome>} */
export async function outcomeOf(run, label) {
  const body = run.request ? undefined : await loadBody(run, "request");
  const file = hasJsonBody(run) ? undefined : body;
  const fields = run.request ?? (file ? {} : JSON.parse((await body?.text()) || "{}"));
  const isLinked = !run.result && run.status === "succeeded" && !isBulk(run);
  const result = isLinked ? JSON.parse(await (await loadBody(run, "result")).text()) : run.result;
  return {
    label,
    request: pinned({ ...queryOf(run), ...fields }, run),
    result,
    file,
    type: run.content_type,
  };
}
