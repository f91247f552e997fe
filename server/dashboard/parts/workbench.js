/** One operation: its form, the picture of its result, and its curl command. */
import { cancelRun, getJson, IN_BACKGROUND, Problem, submit, watchRun } from "./api.js";
import { curlCard, curlCommand } from "./curl.js";
import { box, button, element, fill, messageOf, paragraph } from "./dom.js";
import { clearErrors, elementsOf, group, remainderField, showError } from "./fields.js";
import { duration } from "./format.js";

/** @import { Draft, Json } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Field } from "./fields.js" */

/** A finished run, as pictures take it. `file` is its body, if that was not JSON.
 * @template [Result=any]
 * @typedef {{label: string, request: Json, result: Result, file?: Blob}} Outcome */
/** @template [Result=any] @typedef {[Outcome<Result>, ...Outcome<Result>[]]} Outcomes */
/** Draws one run, or lays several over each other.
 * @template [Result=any]
 * @typedef {(outcomes: Outcomes<Result>) => Child[] | Promise<Child[]>} Picture */

/**
 * @typedef {object} Bench
 * @property {string} operation
 * @property {string} action the button's label
 * @property {Field[]} fields
 * @property {Json} request that the form opens on
 * @property {Picture} picture
 * @property {"live" | "once" | "asked"} runs at every edit; at the start and when asked; or only
 *   when asked, as befits what stores a model. The last two run in the background, with progress.
 * @property {AbortSignal} signal
 * @property {Child[]} [opening] shown until there is a result
 * @property {Child} [stage] stays above the results
 * @property {(draft: Draft) => void} [adjust] has the last word on the request
 */

const TYPING_PAUSE_MS = 150;

/** @param {Json} result */
export const warningsOf = (result) =>
  /** @type {string[]} */ (result.warnings ?? []).map((text) => paragraph("notice", text));

/** @param {Bench} bench @param {Draft} draft @param {HTMLElement} status @returns {Promise<Json>} */
async function computeInBackground({ operation, signal }, draft, status) {
  const { run_id: id } = await submit("POST", `v1/${operation}`, draft, IN_BACKGROUND);
  const bar = element("progress", { value: 0, ariaLabel: "Progress" });
  const cancel = button("Cancel", () =>
    cancelRun(id).catch((error) => (cancel.title = messageOf(error))),
  );
  fill(status, bar, cancel);
  await watchRun(id, ({ progress }) => (bar.value = progress), signal);
  return getJson(`v1/runs/${id}/result`);
}

/** @param {Json} result */
const receipt = ({ run_id: id, compute_us: microseconds }) =>
  paragraph(
    "hint receipt",
    `Computed in ${duration(microseconds)}. `,
    id && element("a", { href: `#/runs/${id}` }, "Open this run"),
  );

/** @param {Json} result */
const storedNotice = ({ model, version }) =>
  version && paragraph("notice good", `The model is stored as ${model}.`);

/** @param {Bench} bench */
export function workbench(bench) {
  const { operation, runs, signal } = bench;
  const parts = [...bench.fields, remainderField()];
  const start = element("button", { className: "primary" }, bench.action);
  const status = element("div", { className: "stack", role: "status" });
  const generalError = element("p", { className: "error", role: "alert" });
  const form = element(
    "form",
    { className: "card stack", noValidate: true },
    ...elementsOf(parts),
    box("row", start),
    generalError,
    status,
  );
  const fields = group(form, parts);
  const results = box("stack results", ...(bench.opening ?? []));
  const curl = curlCard();
  let latest = 0;
  let timer = 0;

  function compose() {
    /** @type {Draft} */
    const draft = { fields: {} };
    fields.write(draft);
    bench.adjust?.(draft);
    curl.text.textContent = curlCommand(operation, draft);
    return draft;
  }

  /** @param {unknown} error @param {boolean} asked by the button, so the focus may move */
  function complain(error, asked) {
    const aboutInput =
      error instanceof Problem && (error.field || [400, 413, 422].includes(error.status));
    const blamed = aboutInput && fields.blame(error.field);
    if (blamed) showError(blamed, error.message);
    else generalError.textContent = messageOf(error);
    if (blamed && asked)
      /** @type {HTMLElement} */ (blamed.querySelector("input, select, textarea")).focus();
    results.classList.add("stale");
    fill(status);
  }

  async function run(asked = false) {
    clearTimeout(timer);
    timer = 0;
    const turn = ++latest;
    results.ariaBusy = "true";
    try {
      const draft = compose();
      const result = await (runs === "live"
        ? submit("POST", `v1/${operation}`, draft)
        : computeInBackground(bench, draft, status));
      if (turn !== latest) return;
      const picture = await bench.picture([
        { label: "", request: draft.fields, result, file: draft.file },
      ]);
      if (turn !== latest) return;
      clearErrors(form);
      results.classList.remove("stale");
      fill(results, storedNotice(result), ...warningsOf(result), ...picture);
      fill(status, receipt(result));
    } catch (error) {
      if (turn !== latest) return;
      clearErrors(form);
      complain(error, asked);
    }
    results.ariaBusy = String(timer !== 0);
  }

  /** Typing waits for a pause, but the picture keeps up with a slider. @param {Event} event */
  function runSoon({ target }) {
    if (timer && target instanceof HTMLInputElement && target.type === "range") return;
    clearTimeout(timer);
    results.ariaBusy = "true";
    timer = setTimeout(run, TYPING_PAUSE_MS);
  }

  function showCommand() {
    try {
      compose();
    } catch {
      curl.text.textContent = "# The form is incomplete.";
    }
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    if (runs === "live" || results.ariaBusy !== "true") run(true);
  };
  form.oninput = runs === "live" ? runSoon : showCommand;
  signal.addEventListener("abort", () => clearTimeout(timer));
  fields.take(structuredClone(bench.request));
  if (runs === "asked") showCommand();
  else if (!signal.aborted) run();
  return box("workbench", form, box("stack", bench.stage, results, curl.element));
}

/** @param {string} text */
export const emptyState = (text) => paragraph("card empty", text);
