/** The public API. Paths are relative, so the dashboard also works under a proxy's prefix. */
import { element, fill, required } from "./dom.js";
import { askForToken, storedToken } from "./token.js";

/** @typedef {Record<string, any>} Json */
/** A request. With a file as its body, the fields go in the query string.
 * @typedef {{fields: Json, file?: File, type?: string}} Draft */
/** @typedef {{id: string, status: string, progress: number}} Progress */

/** A refusal, with the path of the field at fault if there is one. */
export class Problem extends Error {
  /** @param {string} detail @param {string} [field] @param {number} [status] */
  constructor(detail, field = "", status = 0) {
    super(detail);
    this.field = field;
    this.status = status;
  }
}

/** Everything on the page is marked as old while the server is silent. @param {boolean} answers */
function noteServer(answers) {
  if (answers !== document.body.classList.contains("offline")) return;
  const warning = "The server does not answer. What you see may be out of date.";
  fill(required("#offline"), !answers && element("span", { className: "notice bad" }, warning));
  document.body.classList.toggle("offline", !answers);
}

/** What a proxy says in place of a server that is down. */
const GATEWAY_FAILURES = [502, 504];

/** Asks for a token for as long as the server wants one.
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} [options]
 * @returns {Promise<Response>} a successful one */
export async function send(path, options = {}) {
  const token = storedToken();
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    if (!options.signal?.aborted && !(options.body instanceof File)) noteServer(false);
    throw new Problem(
      options.body instanceof File
        ? "The file could not be sent: it has changed since it was chosen, or the server does not answer."
        : "The server does not answer.",
    );
  });
  noteServer(!GATEWAY_FAILURES.includes(response.status));
  if (response.ok) return response;
  const { detail, field } = await response
    .json()
    .catch(() => ({ detail: `The server answered ${response.status}.` }));
  if (
    response.status === 401 &&
    (token !== storedToken() || (await askForToken(token ? detail : "")))
  )
    return send(path, options);
  const advice = "This server needs a token. Reload the page to give one.";
  throw new Problem(response.status === 401 ? advice : detail, field, response.status);
}

/** @param {string} path @returns {Promise<any>} */
export const getJson = async (path) => (await send(path)).json();

/** @param {string} collection @param {string} name */
export const resourcePath = (collection, name) => `v1/${collection}/${encodeURIComponent(name)}`;

/** @param {string} name of a file in examples/, less `.json` */
export const example = (name) => getJson(`assets/examples/${name}.json`);

/** @param {string} path @param {Draft} draft */
export function addressOf(path, { fields, file }) {
  const query = Object.entries(file ? fields : {}).map(
    ([name, value]) =>
      `${encodeURIComponent(name)}=${encodeURIComponent(typeof value === "string" ? value : JSON.stringify(value))}`,
  );
  return query.length ? `${path}?${query.join("&")}` : path;
}

/** @param {string} method @param {string} path @param {Draft} draft @param {Record<string, string>} [headers]
 * @returns {Promise<any>} */
export async function submit(method, path, draft, headers) {
  // The log shows this name with the run.
  const name =
    method === "POST" && draft.file
      ? `; name="${encodeURIComponent(draft.file.name.replace(/.*\//, ""))}"`
      : "";
  const response = await send(addressOf(path, draft), {
    method,
    headers: { ...headers, "Content-Type": (draft.type ?? "application/json") + name },
    body: draft.file ?? JSON.stringify(draft.fields),
  });
  return response.json();
}

/** @param {string} operation @param {Json} fields */
export const compute = (operation, fields) => submit("POST", `v1/${operation}`, { fields });

export const IN_BACKGROUND = { Prefer: "respond-async" };

/** @param {{status: string}} run */
export const isActive = ({ status }) => status === "queued" || status === "running";

/** EventSource cannot send a token, hence fetch.
 * @param {string} id @param {AbortSignal} [signal] @returns {AsyncGenerator<Progress>} */
async function* eventsOf(id, signal) {
  const { body } = await send(`v1/runs/${id}/events`, { signal });
  const reader = /** @type {ReadableStream} */ (body)
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

const RECONNECT_MS = 1000;

/** Reports a run's progress until it ends, through restarts of the server.
 * @param {string} id @param {(progress: Progress) => void} report @param {AbortSignal} [signal] */
export async function watchRun(id, report, signal) {
  for (;;) {
    try {
      for await (const progress of eventsOf(id, signal)) {
        report(progress);
        if (!isActive(progress)) return;
      }
    } catch (error) {
      const isRefused = error instanceof Problem && error.status >= 400 && error.status < 500;
      if (isRefused || signal?.aborted) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/** @param {string} id */
export const cancelRun = (id) => send(`v1/runs/${id}/cancel`, { method: "POST" });

/** @param {Blob} content @param {string} stem of the file's name */
export function save(content, stem) {
  const extension =
    /csv|json|yaml|zip|tar|png|sheet$|xml$/.exec(content.type.replace(/;.*/, ""))?.[0] ?? "bin";
  const link = element("a", {
    href: URL.createObjectURL(content),
    download: `${stem}.${/gzip/.test(content.type) ? "gz" : extension.replace("sheet", "xlsx")}`,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** A plain link would not carry the token.
 * @param {string} path @param {string} stem of the file's name @param {string} [type] */
export const download = async (path, stem, type = "application/json") =>
  save(await (await send(path, { headers: { Accept: type } })).blob(), stem);
